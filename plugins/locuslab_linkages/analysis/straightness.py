"""The longest stretch of a joint's path that is straight to within a tolerance."""

from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats, Points

_SAMPLES = 120  # of the circuit
_COARSE, _FINE = 13, 241  # of a stretch
_SHORTEST = 2  # samples


class StraightStretch(NamedTuple):
    """A part of a joint's path that keeps within a band about a straight line."""

    points: Points
    arcs: tuple[float, float]
    """On a closed circuit the second may lie past the end."""
    length: float
    width: float
    """Of the band along its chord that holds it."""


def _widths(offsets: np.ndarray, chords: np.ndarray) -> Floats:
    """Return the width of the band along each chord that holds the offsets of the last axis. All are complex."""
    return np.ptp((offsets * chords.conj()).imag, axis=-1) / np.maximum(np.abs(chords[..., 0]), 1e-300)


def straightest(branch: Branch, joint: str, tolerance: float, through: complex | None = None) -> StraightStretch | None:
    """Find the longest stretch, or the longest that holds the path's nearest point to `through`.

    The `tolerance` is the band's width over its length. The ends are at two of 120 poses of the circuit.
    """
    arcs = np.linspace(0, branch.length, _SAMPLES + 1)
    path = branch.at_lengths(arcs)[f"joints.{joint}"] @ (1, 1j)
    counts, lap = np.arange(_SHORTEST, _SAMPLES), _SAMPLES if branch.closed else 2 * _SAMPLES
    runs = np.arange(_SAMPLES)[:, None, None] + np.outer(counts, np.linspace(0, 1, _COARSE)).round().astype(int)
    offsets = path[runs % _SAMPLES if branch.closed else runs.clip(max=_SAMPLES)] - path[:-1, None, None]
    lengths = np.abs(offsets[..., -1])
    fits = (_widths(offsets, offsets[..., -1:]) <= tolerance * lengths) & (branch.closed | (runs[..., -1] <= _SAMPLES))
    if through is not None:
        fits &= (np.abs(path - through).argmin() - runs[..., 0]) % lap <= counts
    lengths = np.where(fits & (lengths > 1e-10 * np.abs(path).max()), lengths, 0.0)  # a point at rest has no stretch
    for run in np.argsort(-lengths, axis=None, kind="stable")[: np.count_nonzero(lengths)].tolist():
        first, column = divmod(run, len(counts))
        length, whole = float(lengths[first, column]), path[(first + np.arange(counts[column] + 1)) % lap] - path[first]
        if _widths(whole, whole[-1:]) > tolerance * length:  # fewer samples can hide a bulge
            continue
        ends = float(arcs[first]), float(arcs[first] + counts[column] * arcs[1])
        points = branch.at_lengths(np.linspace(*ends, _FINE) % (branch.length if branch.closed else np.inf))
        offsets = points[f"joints.{joint}"] @ (1, 1j) - path[first]
        if (width := float(_widths(offsets, offsets[-1:]))) <= tolerance * length:
            return StraightStretch(points, ends, length, width)
    return None
