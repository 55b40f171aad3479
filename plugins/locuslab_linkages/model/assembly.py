"""Carry a pose along while the dimensions change, so that it stays on its assembly however far they go.

Assemblies are divided by the dead points, at which the Jacobian without the input is singular. So a step that changes
that matrix's orientation is refused, and where a dead point comes up to the pose, the input gives way before it.
"""

from collections.abc import Callable

import numpy as np

from locuslab.plugin import Floats

from .kinematics import Kinematics, least_squares

_LONGEST_STEP = 0.1  # of Newton's method, in radians or sizes of the linkage
_SHORTEST_SHARE = 1e-3  # of that: a path that needs shorter steps has run into a dead point
_MOST_STEPS = 200
_CLOSED = 1e-12  # of the size
_QUICK = 7  # Newton steps within which a stage must close
_LONGEST_STAGE = 0.25  # by which a stage may change a variable
_MOST_STAGES = 400
_SHORT_STRIDE, _LEAST_STRIDE = 0.02, 1e-5  # of the whole change: the input gives way before either is undercut
_RETREATS = (0.2, 0.05, 0.01)  # along the curve from a dead point


def carry(stages: Callable[[float], Kinematics], guess: Floats) -> Floats | None:
    """From a pose of `stages(0)` to that of `stages(1)`. The input keeps its value if it can.

    None if the assembly ceases to exist.
    """
    first, last = stages(0.0), stages(1.0)
    if not (last.structure.loops and last.structure.variables):
        return guess if np.abs(last.linearised(guess)[0]).max(initial=0) <= _CLOSED * last.size else None
    wanted = guess[last.input]
    start, closed = _newton(first, guess, wanted)
    if not closed:  # rounding has put it beyond a dead point, or it was written by hand
        start, closed = _newton(first, start, None)
    if not closed:
        return None
    if first is last:
        return start
    if not _drives(first, start):
        place, closed = _newton(last, start, None)
        return place if closed else None
    if (carried := _in_stages(stages, first, start)) is not None:
        driven, closed = _newton(last, carried, wanted)
        return driven if closed else carried
    # The assembly may exist again beyond a gap, as when the drawing is rough.
    place, closed = _newton(last, start, wanted)
    return place if closed and not _flips(last, first.jacobian(start), last.jacobian(place)) else None


def _drives(kinematics: Kinematics, place: Floats) -> bool:
    """Can the input move? In a rigid part, or right at a dead point, holding it would only stop the loops closing."""
    _, values, axes = np.linalg.svd(kinematics.jacobian(place) * kinematics.units)
    motions = axes[(values > 1e-7 * kinematics.size).sum() :]
    return bool(np.abs(motions[:, kinematics.input]).sum() > 1e-7)


def _in_stages(stages: Callable[[float], Kinematics], here: Kinematics, place: Floats) -> Floats | None:
    done, stride = 0.0, 1.0
    for _ in range(_MOST_STAGES):
        there = stages(min(done + stride, 1.0))
        moved, closed = _newton(there, place, place[here.input], _QUICK)
        near = np.abs((moved - place) / there.units).max() <= _LONGEST_STAGE
        if closed and near and not _flips(there, here.jacobian(place), there.jacobian(moved)):
            if done + stride >= 1:
                return moved
            here, place, done, stride = there, moved, done + stride, 2 * stride
        elif stride > _SHORT_STRIDE:
            stride /= 2
        elif (retreated := _away_from_dead_point(here, place)) is not None:
            place, stride = retreated, min(4 * stride, _SHORT_STRIDE)
        elif stride > _LEAST_STRIDE:
            stride /= 2
        else:
            break
    return None


def _away_from_dead_point(kinematics: Kinematics, place: Floats) -> Floats | None:
    """A pose further along the same stretch, if there is one that is less nearly dead."""
    jacobian = kinematics.jacobian(place)

    def margin(matrix: Floats) -> float:
        return float(
            np.linalg.svd((matrix * kinematics.units)[:, kinematics.followers], compute_uv=False).min(initial=np.inf)
        )

    tangent = np.linalg.svd(jacobian * kinematics.units).Vh[-1] * kinematics.units
    for distance in (sign * size for size in _RETREATS for sign in (1, -1)):
        moved, closed = _newton(kinematics, place + distance * tangent, None)
        there = kinematics.jacobian(moved)
        if closed and margin(there) > 1.01 * margin(jacobian) and not _flips(kinematics, jacobian, there):
            return moved
    return None


def _flips(kinematics: Kinematics, before: Floats, after: Floats) -> bool:
    """Does a dead point lie between two Jacobians? With loose links they have no orientation."""
    columns = kinematics.followers
    return len(before) >= len(columns) and np.linalg.slogdet(before[:, columns].T @ after[:, columns])[0] < 0


def _newton(kinematics: Kinematics, x: Floats, wanted: float | None, steps: int = _MOST_STEPS) -> tuple[Floats, bool]:
    """Where it ends, and whether the loops close there. A `wanted` input is one more equation."""
    units, column = kinematics.units, kinematics.input
    driving = np.zeros((0 if wanted is None else 1, len(x)))
    driving[:, column] = kinematics.size / units[column]

    def errors(place: Floats) -> tuple[Floats, Floats, float]:
        gaps, jacobian = kinematics.linearised(place)
        gaps = np.concatenate([gaps, driving[:, column] * (place[column] - (wanted or 0.0))])
        return gaps, jacobian, float(gaps @ gaps) ** 0.5

    gaps, jacobian, error = errors(x)
    for _ in range(steps):
        if error <= _CLOSED * kinematics.size:
            return x, True
        step = least_squares(np.concatenate([jacobian, driving]) * units, -gaps)
        longest = float(np.abs(step).max())
        step *= units * min(1.0, _LONGEST_STEP / longest) if longest else 0.0
        share = 1.0
        while True:
            new_gaps, new_jacobian, new_error = errors(x + share * step)
            sure = wanted is None or longest < 1e-4  # a step so short crosses nothing but rounding
            if new_error < error and (sure or not _flips(kinematics, jacobian, new_jacobian)):
                break
            share /= 2
            if share < _SHORTEST_SHARE:
                return x, False
        x, gaps, jacobian, error = x + share * step, new_gaps, new_jacobian, new_error
    return x, False
