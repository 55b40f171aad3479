"""Exact velocities and accelerations, with the input at a constant speed."""

from functools import cached_property

import numpy as np

from locuslab.plugin import Floats, Point, Points, solve_each

from ..model import Kinematics, PlanarVectors
from ..model.kinematics import SteadyMotion

_DEAD = 1e-5  # the input's share of the tangent, below which no finite speed drives it
# The second derivatives' error grows with the square of the condition number, which has no bound at a change point.
_WORST_CONDITION = 1e5


def places_of(at: Points | Point) -> Floats:
    """Return the variables of one point, or of many, as an array."""
    return at.place if isinstance(at, Point) else at.points


def directions_of(at: Points | Point) -> Floats:
    """Return the curve's direction in the variables at one point, or at many."""
    return at.direction if isinstance(at, Point) else at.directions


class Rates:
    """A linkage's velocities and accelerations, at one point or along many.

    What a dead point or a change point leaves undefined is NaN.
    """

    def __init__(self, kinematics: Kinematics, at: Points | Point, speed: float) -> None:
        """Take the input's steady `speed`, in radians or lengths a second."""
        self._kinematics, self._x, self._speed = kinematics, places_of(at), speed
        self.tangent = directions_of(at)

    @cached_property
    def first(self) -> Floats:
        """The first derivatives of the variables in time."""
        scaled, column = self.tangent / self._kinematics.scales, self._kinematics.input
        dead = scaled[..., column] ** 2 <= _DEAD**2 * np.vecdot(scaled, scaled)
        return self.tangent * (self._speed / np.where(dead, np.nan, self.tangent[..., column]))[..., None]

    @cached_property
    def _steady(self) -> SteadyMotion:
        return self._kinematics.steady_motion(self._x, self.first)

    @cached_property
    def second(self) -> Floats:
        kinematics, columns = self._kinematics, self._kinematics.followers
        jacobian = (self._steady.jacobian * kinematics.scales)[..., columns]
        bends = self._steady.bends
        rates = np.zeros_like(self.first)
        # A right-hand side that is special to no problem has a solution as large as the condition number.
        probe = kinematics.size * np.cos(np.arange(bends.shape[-1]) ** 2 + 1.0)
        sides = np.empty((*bends.shape, 2))
        sides[..., 0], sides[..., 1] = -bends, probe
        solved = solve_each(jacobian, sides, cut=0.0)
        rates[..., columns] = solved[..., 0] * kinematics.scales[columns]
        known = np.abs(solved[..., 1]).max(axis=-1) < _WORST_CONDITION
        return np.where(known[..., None], rates + 0 * self.first, np.nan)

    @cached_property
    def velocities(self) -> PlanarVectors:
        """The velocities of the joints."""
        return self._steady.velocities

    @cached_property
    def accelerations(self) -> PlanarVectors:
        """The accelerations of the joints."""
        return self._kinematics.steady_motion(self._x, self.second).velocities + self._steady.accelerations
