"""Close the loops from a pose that no longer closes them, and stay on its assembly.

Newton's method in short steps follows the path on which every gap shrinks in proportion. Assemblies are divided by the
poses at which the Jacobian without the input is singular, so a step that changes its orientation is refused.
"""

import numpy as np

from locuslab.plugin import Floats

from .kinematics import Kinematics, least_squares

_LONGEST_STEP = 0.1  # radians, or sizes of the linkage
_SHORTEST_SHARE = 1e-3  # of that: a path that needs shorter steps has run into a dead point
_MOST_STEPS = 200
_CLOSED = 1e-12  # of the size
_CLEARANCES = (0.05, 0.1, 0.2, 0.4, 0.8)  # along the curve from a dead point


def assemble(kinematics: Kinematics, guess: Floats) -> Floats | None:
    """The input keeps its value if it can. None if no assembly lies this way."""
    if not kinematics.structure.loops:
        return guess
    if not kinematics.structure.variables:
        return guess if np.abs(kinematics.linearised(guess)[0]).max() <= _CLOSED * kinematics.size else None
    wanted = guess[kinematics.input]
    place, closed = _newton(kinematics, guess, wanted)
    if closed:
        return place
    place, closed = _newton(kinematics, place, None)
    if not closed:
        return None
    place = _on_side(kinematics, place, kinematics.jacobian(guess))
    driven, closed = _newton(kinematics, place, wanted)
    return driven if closed else place


def _flips(kinematics: Kinematics, before: Floats, after: Floats) -> bool:
    """Does a dead point lie between two Jacobians? With loose links they have no orientation."""
    columns = kinematics.followers
    return len(before) >= len(columns) and np.linalg.slogdet(before[:, columns].T @ after[:, columns])[0] < 0


def _newton(kinematics: Kinematics, x: Floats, wanted: float | None) -> tuple[Floats, bool]:
    """Where it ends, and whether the loops close there. A `wanted` input is one more equation."""
    units, column = kinematics.units, kinematics.input
    driving = np.zeros((0 if wanted is None else 1, len(x)))
    driving[:, column] = kinematics.size / units[column]

    def errors(place: Floats) -> tuple[Floats, Floats, float]:
        gaps, jacobian = kinematics.linearised(place)
        gaps = np.concatenate([gaps, driving[:, column] * (place[column] - (wanted or 0.0))])
        return gaps, jacobian, float(gaps @ gaps) ** 0.5

    gaps, jacobian, error = errors(x)
    for _ in range(_MOST_STEPS):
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


def _on_side(kinematics: Kinematics, place: Floats, like: Floats) -> Floats:
    """From beside a dead point, go a little way along the curve to the side on which the Jacobian is `like` one."""
    tangent = np.linalg.svd(kinematics.jacobian(place) * kinematics.units).Vh[-1] * kinematics.units
    for distance in (sign * clearance for clearance in _CLEARANCES for sign in (1, -1)):
        moved, closed = _newton(kinematics, place + distance * tangent, None)
        if closed and not _flips(kinematics, like, kinematics.jacobian(moved)):
            return moved
    return place
