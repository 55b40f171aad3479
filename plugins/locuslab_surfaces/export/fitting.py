"""Fit cubic splines to traced curves, within a tolerance that is checked on solved points."""

import itertools

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline

from locuslab.plugin import Branch, CurveResult, Floats, StudyError

_USUAL = 1e-6  # of the curves' size
_CORNER = 0.9999  # the cosine between the two sides of a join
_CHECKS = np.linspace(0, 1, 6)[1:-1]
_MARGIN = 0.7  # of the tolerance, which the checked points must keep
_MOST_POINTS = 20_000


def tolerance_of(result: CurveResult) -> float:
    """Return the study's tolerance, or one that suits its curves. Raises `StudyError` if there is no curve."""
    if not result.branches:
        raise StudyError("the surfaces meet in no curve")
    size = np.ptp(np.vstack([branch["xyz"] for branch in result.branches]), axis=0).max()
    return result.settings.tolerance or float(f"{_USUAL * size:.1g}")


def _way(branch: Branch, arc: float, step: float) -> Floats:
    """Return the unit tangent at an arc length, as seen from the side to which `step` goes."""
    here, near, far = branch.at_lengths(np.sort(arc + step * np.array([1e-3, 1, 2])))["xyz"][:: 1 if step > 0 else -1]
    way = (4 * near - 3 * here - far) * np.sign(step)
    return way / np.linalg.norm(way)


def smooth_stretches(branch: Branch) -> list[tuple[float, float]]:
    """Return the arc lengths between which a branch has no corner. It has two points at each of its joins."""
    step = 1e-6 * branch.length
    joins = (
        arc
        for arc in np.unique(branch.arcs[1:][np.diff(branch.arcs) == 0])
        if 9 * step < arc < branch.length - 9 * step
    )
    corners = [arc for arc in joins if _way(branch, arc, -step) @ _way(branch, arc, step) < _CORNER]
    return list(itertools.pairwise([0.0, *corners, branch.length]))


def _fitted(branch: Branch, start: float, end: float, tolerance: float) -> BSpline:
    """Interpolate by arc length, and halve each span that strays."""
    arcs, step = np.linspace(start, end, 5), 1e-5 * (end - start)
    ends = [(1, _way(branch, start, step))], [(1, _way(branch, end, -step))]
    while len(arcs) < _MOST_POINTS:
        places = branch.at_lengths(arcs)["xyz"].copy()
        if branch.closed and (start, end) == (0, branch.length):
            places[-1] = places[0]
        spline = make_interp_spline(arcs, places, bc_type=ends)
        between = arcs[:-1, None] + np.diff(arcs)[:, None] * _CHECKS
        misses = np.linalg.norm(spline(between.ravel()) - branch.at_lengths(between.ravel())["xyz"], axis=1)
        if not (strays := ~(misses.reshape(between.shape).max(axis=1) <= _MARGIN * tolerance)).any():
            return spline
        arcs = np.union1d(arcs, between.mean(axis=1)[strays])
        if np.diff(arcs).min() < 1e-12 * branch.length:
            break
    raise StudyError(
        f"no spline of {_MOST_POINTS:,} points keeps within {tolerance:g}; choose a wider one", "tolerance"
    )


def splines_of(result: CurveResult) -> list[tuple[int, BSpline]]:
    """Return a cubic spline for each smooth stretch, with its branch's number. Raises `StudyError`."""
    tolerance = tolerance_of(result)
    stretches = ((branch, stretch) for branch in result.branches for stretch in smooth_stretches(branch))
    return [(branch.index + 1, _fitted(branch, *stretch, tolerance)) for branch, stretch in stretches]
