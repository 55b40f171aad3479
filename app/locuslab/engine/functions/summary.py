"""The peaks, the RMS values and the zeros of many functions along a branch, from a few evaluations of them all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..continuation.branch import Branch
from ..continuation.points import Points
from ..kernels.layout import Floats

_LEAST_PIECES, _GRID = 64, np.linspace(0, 1, 17)
_APPROACH, _ASIDE = np.array([1e-2, 1e-3, 1e-4]), 3  # shares of the branch, and steps of the grid
_ROUNDING = 1e-9  # of a function's peak
_SMOOTH = 0.5  # a true zero's bracket loses at least this share of its rise when it is narrowed, and a pole's gains


class Summary(NamedTuple):
    """What `summarise` found, with an entry for each function. NaN stands for one that is undefined throughout."""

    peaks: Floats
    """Each function's value of greatest size, with its sign."""
    peak_arcs: Floats
    """The arc lengths of the peaks."""
    rms: Floats
    """The root mean squares, over the parts of the branch on which each function is defined."""
    complete: np.ndarray
    """Whether each function is defined along the whole branch, but perhaps for single points."""
    zeros: Sequence[tuple[float, bool]]
    """The arc length of each zero of the chosen function, and whether the function rises there with the variable."""
    unbounded: np.ndarray
    """Whether each function grows without bound, at its peak or at one of the suspect places."""


def summarise(
    branch: Branch,
    functions: Callable[[Points], Floats],
    over: str,
    zeros_of: int | None = None,
    narrowings: int = 1,
    suspects: Sequence[float] = (),
) -> Summary:
    """Find the peaks and the RMS values of functions that are dear to evaluate, but cheap to evaluate together.

    They are sampled at the branch's points and between them, and then `narrowings` more times near their peaks. Each
    narrowing gains about two digits of a smooth peak's value. This is no proof: a spike between samples can be missed.

    Args:
        branch: A traced branch.
        functions: Gives a (functions, points) array for some `Points`.
        over: The variable over whose travel the RMS is taken, by Simpson's rule.
        zeros_of: The index of a function whose changes of sign are located too.
        narrowings: How many further evaluations are made. With none, a branch of many points is sampled at those
            alone, which gives two or three digits.
        suspects: Arc lengths at which a function may have a pole, such as those of folds.
    """
    points: Points = branch
    if narrowings or len(branch.arcs) < _LEAST_PIECES:
        edges = np.union1d(branch.arcs, np.linspace(0, branch.length, _LEAST_PIECES + 1))
        edges = edges[np.diff(edges, append=np.inf) > 1e-6 * branch.length]
        edges[0] = 0.0
        points = branch.at_lengths(np.interp(np.arange(2 * len(edges) - 1) / 2, np.arange(len(edges)), edges))
    arcs, values = points.arcs, functions(points)
    paired = np.arange(len(arcs) | 1).clip(max=len(arcs) - 1)
    rms, complete = _rms(values[:, paired], points[over][paired])

    count, each = len(values), np.arange(len(values))
    best = np.nan_to_num(np.abs(values), nan=-1.0).argmax(axis=1)
    peaks, peak_arcs = values[each, best], arcs[best]
    low, high = arcs[np.maximum(best - 1, 0)], arcs[np.minimum(best + 1, len(arcs) - 1)]
    starts, ends = _sign_changes(values[zeros_of], branch.closed) if zeros_of is not None else (each[:0], each[:0])
    brackets = np.array([arcs[starts], arcs[ends]])
    sides = values[zeros_of or 0, [starts, ends]]
    rises, first_rises = (sides[1] - sides[0]) * (points[over][ends] - points[over][starts]) > 0, np.ptp(sides, axis=0)
    unbounded, sharp = _grow(branch, functions, suspects, np.abs(peaks)), np.zeros(count, bool)
    for _ in range(narrowings):
        lows, highs = np.append(low, brackets[0]), np.append(high, brackets[1])
        grid = lows[:, None] + (highs - lows)[:, None] * _GRID
        distinct, back = np.unique(grid, return_inverse=True)
        found, back = functions(branch.at_lengths(distinct)), back.reshape(grid.shape)
        own = found[each[:, None], back[:count]]
        best = np.nan_to_num(np.abs(own), nan=-1.0).argmax(axis=1)
        peaks, peak_arcs = own[each, best], grid[each, best]
        sharp = _is_sharp(np.abs(own), best)
        low, high = grid[each, np.maximum(best - 1, 0)], grid[each, np.minimum(best + 1, len(_GRID) - 1)]
        if len(starts):
            own, rows = found[zeros_of, back[count:]], np.arange(len(starts))
            after = (own * own[:, :1] <= 0).argmax(axis=1).clip(1)
            brackets, sides = grid[count:][rows, [after - 1, after]], own[rows, [after - 1, after]]
    with np.errstate(all="ignore"):
        zeros = brackets[0] + (brackets[1] - brackets[0]) * np.nan_to_num(sides[0] / (sides[0] - sides[1])).clip(0, 1)
    true = np.ptp(sides, axis=0) <= (_SMOOTH if narrowings else 1.0) * first_rises
    return Summary(
        peaks,
        peak_arcs,
        rms,
        complete,
        list(zip(zeros[true].tolist(), rises[true].tolist())),
        unbounded | (sharp & (narrowings > 1)),
    )


def _is_sharp(sizes: Floats, best: np.ndarray) -> np.ndarray:
    """Tell for each row whether it falls steeply to both sides of its peak, as neither a hill nor a jump does."""
    padded = np.pad(np.nan_to_num(sizes), ((0, 0), (_ASIDE, _ASIDE)))
    beside = padded[np.arange(len(sizes))[:, None], best[:, None] + [0, 2 * _ASIDE]].max(axis=1)
    with np.errstate(invalid="ignore"):
        ordinary = np.nan_to_num(sizes).min(axis=1) > 0.02 * beside  # rounding about zero is not
        return np.asarray((beside < 0.7 * sizes[np.arange(len(sizes)), best]) & (beside > 0) & ordinary)


def _grow(branch: Branch, functions: Callable[[Points], Floats], places: Sequence[float], sizes: Floats) -> np.ndarray:
    """Tell for each function whether a tenfold approach to any of some places gains more than the one before."""
    if not len(places):
        return np.zeros(len(sizes), bool)
    arcs = np.add.outer(places, branch.length * np.outer([1, -1], _APPROACH))
    distinct, back = np.unique(
        arcs % branch.length if branch.closed else arcs.clip(0, branch.length), return_inverse=True
    )
    gains = np.abs(np.diff(functions(branch.at_lengths(distinct))[:, back.reshape(arcs.shape)]))
    with np.errstate(invalid="ignore"):
        return np.asarray((gains[..., 1] > 3 * gains[..., 0] + 1e-5 * sizes[:, None, None]).any(axis=(1, 2)))


def _rms(values: Floats, variable: Floats) -> tuple[Floats, np.ndarray]:
    """Return the RMS of each row, whose samples are at the ends and the middles of pieces, and whether it is whole."""
    steps = np.maximum(np.abs(np.diff(variable)), 1e-300)
    before, after = steps[::2], steps[1::2]
    skew = (after / before).clip(0.25, 4)  # beside a fold of the variable, the parabola would swing wide
    weights = (before + after) / 6 * np.array([2 - skew, 2 + skew + 1 / skew, 2 - 1 / skew])
    squares = values**2
    middles = squares[:, 1::2]
    ends = [np.where(np.isnan(each), middles, each) for each in (squares[:, :-1:2], squares[:, 2::2])]
    pieces = weights[0] * ends[0] + weights[1] * middles + weights[2] * ends[1]
    known = np.isfinite(pieces)
    with np.errstate(all="ignore"):
        return np.sqrt(np.abs(np.where(known, pieces, 0).sum(axis=1)) / (known @ (before + after))), known.all(axis=1)


def _sign_changes(values: Floats, closed: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the samples before and after each change of sign. Rounding has no sign."""
    sizes = np.nan_to_num(np.abs(values))
    signed = np.flatnonzero(sizes > _ROUNDING * sizes.max())
    changes = (values[signed[:-1]] * values[signed[1:]] < 0) & (np.diff(signed) <= 2)
    starts, ends = signed[:-1][changes], signed[1:][changes]
    if len(signed) and signed[0] == 1 and values[0] == values[0]:  # it begins on a zero
        starts, ends = np.append(0, starts), np.append(1, ends)
    if len(signed) and not closed and signed[-1] == len(values) - 2 and values[-1] == values[-1]:
        starts, ends = np.append(starts, signed[-1]), np.append(ends, signed[-1] + 1)
    return starts, ends
