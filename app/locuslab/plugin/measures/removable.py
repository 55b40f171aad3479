"""Give a measure its limit where it is 0/0, as a ratio of two rates is where the drive turns back."""

import numpy as np

from locuslab.engine import Floats

from .sampling import Sampler

_SMALL = 1e-3  # of a divisor's usual size
_STEP = 1e-4  # of the branch's length
_AGREEMENT = 1e-2  # of a measure's size, among the points beside a 0/0. A jump or a pole spreads them further
_MARGIN = 100  # on an estimate of rounding
_USUAL = (np.arange(9) + 0.382) / 9  # shares of a branch, off any place of symmetry
# The steps to four points after, round and before a place, and the weights that give their cubic's value there.
_NODES = np.array([[1, 2, 3, 4], [-2, -1, 1, 2], [-1, -2, -3, -4]])
_WEIGHTS = np.array([[4, -6, 4, -1], [-1 / 6, 2 / 3, 2 / 3, -1 / 6], [4, -6, 4, -1]])


class RemovableSingularities:
    """Mends the values of measures at the places of one branch where a divisor vanishes but the quotient does not."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        usual = sampler.evaluate(sampler.jet(_USUAL * sampler.length))
        self._sizes, self._divisors = (
            np.median(np.nan_to_num(np.abs(each), posinf=0), axis=1, keepdims=True)
            for each in (usual.values, usual.divisors)
        )

    def mended(self, arcs: Floats, values: Floats, divisors: Floats) -> Floats:
        """Return the (measures, points) values, with a limit for each that is undefined or that rounding has spoilt."""
        suspects = np.flatnonzero((np.abs(divisors) < _SMALL * self._divisors).any(axis=0))
        if not len(suspects):
            return values
        sampler, arcs, own = self._sampler, arcs[suspects], values[:, suspects]
        step = _STEP * sampler.length
        side = (arcs >= 2 * step).astype(int) + (arcs > sampler.length - 2 * step)
        beside = sampler.values(arcs[:, None] + step * _NODES[side])
        with np.errstate(invalid="ignore"):
            limits = (beside * _WEIGHTS[side]).sum(axis=-1)
            continuous = np.ptp(beside, axis=-1) <= _AGREEMENT * np.maximum(self._sizes, np.abs(limits))
            again, rounding = sampler.with_rounding(arcs)
            rounding += np.abs(again - own)  # the same point, solved in another way
            sound = (np.abs(own - limits) > _MARGIN * rounding) | (rounding <= 1e-12 * self._sizes)
        mended = values.copy()
        mended[:, suspects] = np.where(continuous & ~(sound & np.isfinite(own)), limits, own)
        return mended
