"""Where a linkage's parts are in one pose. Places are complex numbers."""

import cmath
from functools import cached_property
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats

from ..model import Kinematics
from ..model.plane import hull

_OVERRUN = 0.07  # of the size: how far a slot is drawn beyond its travel
_UNKNOWN_TRAVEL = 0.25
_SHARES = np.linspace(0, 1, 101)


class Line(NamedTuple):
    """A slot as it is drawn."""

    start: complex
    end: complex
    direction: complex


class Pose:
    def __init__(self, kinematics: Kinematics, place: Floats, branch: Branch | None = None) -> None:
        """The `branch` that the pose is on says how far the slots travel."""
        self.kinematics, self.design, self.structure = kinematics, kinematics.design, kinematics.structure
        self.place, self.branch = place, branch
        self.values = dict(zip(self.structure.variables, place.tolist()))
        self.joints = kinematics.places(place)

    @cached_property
    def slots(self) -> dict[str, Line]:
        lines, size = {}, self.kinematics.size
        for name, guide in self.structure.slots.items():
            direction = complex(*self.design.tracks[name].direction) * cmath.rect(
                1, self.design.angle(guide.on, self.values)
            )
            low, high = -_UNKNOWN_TRAVEL * size, _UNKNOWN_TRAVEL * size
            if self.branch:
                low, high = (
                    float(end - self.values[name]) for end in (self.branch[name].min(), self.branch[name].max())
                )
            here = self.joints[guide.joint]
            lines[name] = Line(
                here + (low - _OVERRUN * size) * direction, here + (high + _OVERRUN * size) * direction, direction
            )
        return lines

    def outline(self, link: str) -> list[complex]:
        return hull(self.joints[joint] for joint in self.structure.links[link].joints)

    def short_of_flip(self, joint: str, place: complex) -> complex:
        """As far as a joint can be dragged towards a place before the linkage would be assembled another way."""
        if self.branch is None:
            return place
        joints = np.tile(list(self.joints.values()), (len(_SHARES), 1))
        column = self.structure.joints.index(joint)
        joints[:, column] += _SHARES * (place - self.joints[joint])
        jacobians = self.kinematics.jacobian_if_redrawn(self.place, joints)[..., self.kinematics.followers]
        if np.linalg.cond(jacobians[0] * self.kinematics.units[self.kinematics.followers]) > 1e6:
            return place  # it is at a dead point already, where two assemblies are one
        flipped = np.flatnonzero(np.linalg.slogdet(jacobians[0].T @ jacobians)[0] <= 0)
        return complex(joints[max(flipped[0] - 2, 0), column]) if len(flipped) else place
