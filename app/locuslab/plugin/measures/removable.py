"""Give a measure its limit where it is 0/0, as a ratio of two rates is where the drive turns back."""

from functools import cached_property

import numpy as np

from locuslab.engine import Floats
from locuslab.engine.functions.jets import Jet

from .sampling import Sampler

_SMALL = 1e-2  # of a divisor's usual size
_SPOILT, _SWAMPED = 1e-5, 1e-2  # rounding, as a share of a measure's size
_WORST_LIMIT = 1e-3  # likewise, its error
_BENT = 1e-3  # of a measure's change over some points: a smooth one strays less from a cubic, and a weak pole more
_MARGIN = 100  # on an estimate of rounding
_USUAL = (np.arange(9) + 0.382) / 9  # shares of a branch, off any place of symmetry
_NODES = np.multiply.outer(np.outer([-1, 1], [1e-4, 1e-3, 1e-2]), np.arange(1, 6))  # shares: (sides, steps, 5)
_NEARER, _FARTHER = np.array([4, -6, 4, -1, 0]), np.array([0, 10, -20, 15, -4])  # extrapolate four of them by a cubic


class RemovableSingularities:
    """Mends the values of measures at the places of one branch where a divisor vanishes but the quotient does not."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._divisors = _usual(sampler.evaluate(sampler.jet(_USUAL * sampler.length)).divisors)

    @cached_property
    def _sizes(self) -> Floats:
        """Each measure's usual size. That of one which is zero throughout is well above its rounding."""
        values, rounding = self._sampler.with_rounding(_USUAL * self._sampler.length)
        return _usual(values) + _usual(rounding) / _WORST_LIMIT**2

    @np.errstate(all="ignore")
    def values(self, jet: Jet, arcs: Floats) -> Floats:
        """Return the (measures, points) values of a jet at these arc lengths.

        One that is 0/0, or that rounding has spoilt, is its limit. If rounding swamps it and it has none, it is NaN.
        """
        values, _, divisors = self._sampler.evaluate(jet)
        if not (near := (np.abs(divisors) < _SMALL * self._divisors).any(axis=0)).any():
            return values
        rounding = np.abs(self._sampler.evaluate(jet, True).values - values)
        rounding[np.isnan(values) & (divisors == 0).any(axis=0)] = np.inf
        spoilt = near & (rounding > _SPOILT * np.fmax(self._sizes, np.abs(values)))
        mended = np.where(spoilt & (rounding > _SWAMPED * np.fmax(self._sizes, np.abs(values))), np.nan, values)
        if (chosen := (spoilt & ~_within_runs(np.isnan(values))).any(axis=0)).any():  # a dwell has no limits
            own, doubt = values[:, chosen], rounding[:, chosen]
            limits, errors = self._limits(arcs[chosen])
            gaps = np.abs(own - limits)
            usable = spoilt[:, chosen] & (errors < doubt) & ~(gaps > _MARGIN * doubt)
            mended[:, chosen] = np.where(usable, np.where(gaps <= errors, own, limits), mended[:, chosen])
        return mended

    def _limits(self, arcs: Floats) -> tuple[Floats, Floats]:
        """Return the (measures, points) limits and their errors, which are infinite at a jump or a pole.

        A side is passed over if the measure is undefined or all rounding there, as in a dwell or beyond an end.
        """
        beside, rounding = self._sampler.with_rounding(np.add.outer(arcs, _NODES * self._sampler.length))
        limits = beside @ _NEARER
        errors, noise = np.abs(beside @ _FARTHER - limits), _MARGIN * rounding.max(axis=-1)
        rough = errors > _BENT * np.ptp(beside, axis=-1) + noise
        errors[rough | ~(errors <= _WORST_LIMIT * np.fmax(self._sizes[..., None, None], np.abs(limits)))] = np.inf
        best = errors.argmin(axis=-1, keepdims=True)
        limits, errors, noise = (np.take_along_axis(each, best, -1)[..., 0] for each in (limits, errors, noise))
        jumps = np.ptp(limits, axis=-1) > _MARGIN * errors.sum(axis=-1) + noise.sum(axis=-1)
        side = errors.argmin(axis=-1, keepdims=True)
        limits, errors = (np.take_along_axis(each, side, -1)[..., 0] for each in (limits, errors))
        return limits, np.where(jumps | rough[..., 0].any(axis=-1), np.inf, errors)


def _usual(rows: Floats) -> Floats:
    """Return the median size of each row, as a column."""
    return np.median(np.nan_to_num(np.abs(rows), posinf=0), axis=1, keepdims=True)


def _within_runs(marked: np.ndarray) -> np.ndarray:
    """Tell which entries of each row are marked, as are both of their neighbours."""
    padded = np.pad(marked, ((0, 0), (1, 1)))
    return marked & padded[:, :-2] & padded[:, 2:]
