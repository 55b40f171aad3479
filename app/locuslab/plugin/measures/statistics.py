"""The least, the greatest, the mean and the RMS of measures along a branch."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from locuslab.engine import Floats

from .extremes import Extreme, extremes
from .sampling import BESIDE, Sampler

# A piece of the branch is sampled at its ends and its three Gauss points. Simpson's rule checks Gauss's.
_SHARES = np.array([0, 0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15), 1])
_INWARD = np.array([1, 0, 0, 0, -1])
_GAUSS, _SIMPSON = np.array([5, 8, 5]) / 18, np.array([1, 4, 1]) / 6
_LEAST_PIECES, _MOST_PIECES, _HALVINGS = 96, 3000, 32
_AGREEMENT = 1e-7  # of the whole integral, between the two rules on one piece


class Statistics(NamedTuple):
    """A function along a branch. The mean and the RMS are NaN if it has a pole, or is undefined on a part."""

    least: Extreme
    greatest: Extreme
    mean: float
    rms: float


class _Pieces(NamedTuple):
    """Stretches of a branch, with the samples at their `_SHARES`."""

    arcs: Floats  # (pieces, 5)
    values: Floats  # (functions, pieces, 5)
    states: Floats  # (switches, pieces, 5)
    weights: Floats  # (pieces, 5): the rate of what a mean is over, by arc length


def statistics(sampler: Sampler, over: str | None) -> list[Statistics]:
    """Return the statistics of each measure. Means are over the travel of the variable `over`, or else the length."""
    branch = sampler.branch
    if over and np.ptp(branch[over]) <= 1e-10 * max(np.abs(branch[over]).max(), 1e-3 * branch.length):
        over = None  # it stands still, and its travel is only rounding

    def sampled(starts: Floats, ends: Floats) -> _Pieces:
        # The ends stand a little within the piece, since one may be a jump, or a 0/0 at a fold.
        arcs = starts[:, None] + np.outer(ends - starts, _SHARES)
        jet = sampler.jet(arcs + np.minimum(BESIDE * branch.length, 1e-3 * (ends - starts))[:, None] * _INWARD)
        with np.errstate(all="ignore"):
            weights = np.nan_to_num(np.abs(jet.value(over, 1) / jet.speed), posinf=0) if over else np.ones(arcs.size)
        values, states, _ = (each.reshape(len(each), *arcs.shape) for each in sampler.evaluate(jet))
        return _Pieces(arcs, values, states, weights.reshape(arcs.shape))

    edges = np.union1d(branch.arcs, np.linspace(0, branch.length, _LEAST_PIECES + 1))
    edges = np.union1d(edges, [fold.arc for fold in branch.folds(over)] if over else [])
    edges = edges[np.diff(edges, append=np.inf) > 1e-9 * branch.length]
    edges[0] = 0.0
    pieces = sampled(edges[:-1], edges[1:])
    arcs, values, states = (_along(each) for each in (pieces.arcs[None], pieces.values, pieces.states))
    switches, floors = sampler.switches(arcs[0], states), sampler.floors(arcs[0])
    found = extremes(sampler, arcs[0], values, switches, floors)
    bounded = np.array([math.isfinite(least.value - greatest.value) for least, greatest in found])
    bounded &= np.isfinite(values[:, 1:-1]).all(axis=1)
    peaks = [each.point.arc for pair, kept in zip(found, bounded) for each in pair if kept and each.point]
    means, squares = _moments(pieces, sampled, bounded, np.append(peaks, switches), floors)
    means[np.abs(means) < _AGREEMENT * np.sqrt(squares) + floors] = 0.0
    return [
        Statistics(
            least,
            greatest,
            *((least.value, abs(least.value)) if least.value == greatest.value and known else (mean, rms)),
        )
        for (least, greatest), mean, rms, known in zip(found, means.tolist(), np.sqrt(squares).tolist(), bounded)
    ]


def _along(samples: Floats) -> Floats:
    """Return (rows, pieces, 5) samples in order along the branch: those at its ends and at the Gauss points."""
    inner = samples[..., 1:4].reshape(len(samples), 3 * samples.shape[1])
    return np.hstack([samples[:, 0, :1], inner, samples[:, -1, 4:]])


def _moments(
    pieces: _Pieces, sampled: Callable[[Floats, Floats], _Pieces], bounded: np.ndarray, peaks: Floats, floors: Floats
) -> Floats:
    """Return the (2, functions) means and mean squares, with NaN for those that are not `bounded` or do not settle.

    A piece is halved until two rules agree on it. One that holds any of the arc lengths `peaks` is first cut there.
    `floors` has each measure's usual rounding.
    """
    holders = (pieces.arcs[:, 0].searchsorted(peaks, "right") - 1).clip(0)
    cuts = np.full(len(pieces.arcs), np.nan)
    cuts[holders] = peaks
    total, sizes, travel = np.zeros((2, len(bounded))), np.zeros((2, len(bounded))), 0.0
    spent = 0
    with np.errstate(all="ignore"):
        for halving in range(_HALVINGS + 1):
            lengths, values = np.ptp(pieces.arcs, axis=1), np.where(bounded[:, None, None], pieces.values, 0.0)
            terms = np.array([values, values**2]) * (pieces.weights * lengths[:, None])
            parts = terms[..., 1:4] @ _GAUSS
            whole = sizes + np.abs(parts).sum(axis=-1)
            # What is all rounding, such as the change of a constant, never settles and need not.
            noise = np.array([floors, floors**2])[..., None] * lengths * pieces.weights.max(axis=1)
            doubtful = np.abs(parts - terms[..., ::2] @ _SIMPSON) > _AGREEMENT * whole[..., None] + noise
            again = doubtful.any(axis=(0, 1)) | (cuts > pieces.arcs[:, 0]) & (cuts < pieces.arcs[:, 4])
            spent += 2 * int(again.sum())
            if halving == _HALVINGS or spent > _MOST_PIECES:
                bounded, again = bounded & ~doubtful.any(axis=(0, 2)), np.zeros_like(again)
            total += parts[..., ~again].sum(axis=-1)
            sizes += np.abs(parts[..., ~again]).sum(axis=-1)
            travel += float((lengths * (pieces.weights[:, 1:4] @ _GAUSS))[~again].sum())
            if not again.any():
                break
            starts, _, middles, _, ends = pieces.arcs[again].T
            middles = np.where(np.isnan(cuts[again]), middles, cuts[again])
            pieces = sampled(np.append(starts, middles), np.append(middles, ends))
            cuts = np.full(len(pieces.arcs), np.nan)
        return np.where(bounded, total / travel, np.nan)
