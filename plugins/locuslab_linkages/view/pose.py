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
_SHARES = np.linspace(0, 1, 11), np.linspace(0, 1, 101)  # of a drag: a quick look, and then a close one


class SlotSegment(NamedTuple):
    """A slot as it is drawn."""

    start: complex
    end: complex
    direction: complex


class LinkagePose:
    """A linkage in one pose, with the places at which its parts are drawn."""

    def __init__(self, kinematics: Kinematics, place: Floats, branch: Branch | None = None) -> None:
        """Place the parts. The `branch` that the pose is on says how far the slots travel."""
        self.kinematics, self.design, self.structure = kinematics, kinematics.design, kinematics.structure
        self.place, self.branch = place, branch
        self.values = dict(zip(self.structure.variables, place.tolist()))
        self.joints = kinematics.places(place)
        self._redrawings: dict[str, Floats] = {}  # for a dragged joint, the Jacobian and its derivatives by x and y

    @cached_property
    def slots(self) -> dict[str, SlotSegment]:
        lines, size = {}, self.kinematics.size
        for name, guide in self.structure.slots.items():
            direction = complex(*self.design.slot_axes[name].direction) * cmath.rect(
                1, self.design.angle(guide.on, self.values)
            )
            low, high = -_UNKNOWN_TRAVEL * size, _UNKNOWN_TRAVEL * size
            if self.branch:
                low, high = (
                    float(end - self.values[name]) for end in (self.branch[name].min(), self.branch[name].max())
                )
            here = self.joints[guide.joint]
            lines[name] = SlotSegment(
                here + (low - _OVERRUN * size) * direction, here + (high + _OVERRUN * size) * direction, direction
            )
        return lines

    def outline(self, link: str) -> list[complex]:
        return hull(self.joints[joint] for joint in self.structure.links[link].joints)

    def short_of_flip(self, joint: str, place: complex) -> complex:
        """Return how far a joint can be dragged towards a place before the linkage would be assembled another way."""
        if self.branch is None:
            return place
        start, kinematics = self.joints[joint], self.kinematics
        if joint not in self._redrawings:
            parts = np.array([kinematics.jacobian(self.place), *kinematics.jacobian_by_joint(self.place, joint)])
            self._redrawings[joint] = (parts * kinematics.scales)[..., kinematics.followers]
        drawn, by_x, by_y = self._redrawings[joint]
        move = place - start
        for shares in _SHARES:
            jacobians = drawn + shares[:, None, None] * (move.real * by_x + move.imag * by_y)
            flipped = np.flatnonzero(np.linalg.slogdet(drawn.T @ jacobians)[0] <= 0)
            if not len(flipped) or np.linalg.cond(drawn) > 1e6:  # at a dead point, two assemblies are one
                return place
        return complex(start + shares[max(flipped[0] - 2, 0)] * move)
