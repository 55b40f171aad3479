"""Where a linkage's parts are in one pose. Places are complex numbers."""

import cmath
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats

from ..model import GROUND, Kinematics, PlanarVectors
from ..model.plane import hull, nearest_on

_OVERRUN = 0.07  # of the size: how far a slot is drawn beyond its travel
_UNKNOWN_TRAVEL = 0.25
_ARC_POINTS = 41
_SHARES = np.linspace(0, 1, 11), np.linspace(0, 1, 101)  # of a drag: a quick look, and then a close one


class SlotLine(NamedTuple):
    """A slot as it is drawn: its two ends, with further points between them if it is curved."""

    points: list[complex]
    direction: complex
    """Its direction at its joint."""

    @property
    def start(self) -> complex:
        return self.points[0]

    @property
    def end(self) -> complex:
        return self.points[-1]

    def nearest(self, place: complex) -> complex:
        """Return its point that is nearest to a place."""
        return min((nearest_on(*ends, place) for ends in pairwise(self.points)), key=lambda each: abs(each - place))


class LinkagePose:
    """A linkage in one pose, with the places at which its parts are drawn."""

    def __init__(self, kinematics: Kinematics, place: Floats, branch: Branch | None = None) -> None:
        """Place the parts. The `branch` that the pose is on says how far the slots and the cylinders travel.

        Only its variables are read, by name, since it may be another problem type's, such as a calibration's.
        """
        self.kinematics, self.design, self.structure = kinematics, kinematics.design, kinematics.structure
        self.place, self.branch = place, branch
        self.values = dict(zip(self.structure.variables, place.tolist()))
        self.joints = kinematics.places(place)
        self._redrawings: dict[str, Floats] = {}  # for a dragged joint, the Jacobian and its derivatives by x and y

    @cached_property
    def slots(self) -> dict[str, SlotLine]:
        lines, size = {}, self.kinematics.size
        for name, guide in self.structure.slots.items():
            axis, travel = self.design.slot_axes[name], self.values[name]
            low, high = travel - _UNKNOWN_TRAVEL * size, travel + _UNKNOWN_TRAVEL * size
            if self.branch:
                low, high = float(self.branch[name].min()), float(self.branch[name].max())
            stations = np.linspace(low - _OVERRUN * size, high + _OVERRUN * size, _ARC_POINTS if guide.curved else 2)
            (xs, ys), turn = axis.along(stations), cmath.rect(1, self.design.angle(guide.on, self.values))
            points = self.joints[guide.joint] + turn * (xs + 1j * ys - complex(*axis.along(travel)))
            lines[name] = SlotLine(points.tolist(), complex(turn * axis.heading(travel)))
        return lines

    def frame(self, link: str) -> tuple[complex, complex]:
        """Return the origin of a link's own frame and the unit vector along its x axis. The ground's is the world's."""
        if link == GROUND:
            return 0j, 1 + 0j
        return self.joints[self.structure.links[link].joints[0]], cmath.rect(1, self.design.angle(link, self.values))

    def placed(self, link: str, own: complex) -> complex:
        """Return where a place of a link's own frame is."""
        origin, direction = self.frame(link)
        return origin + direction * own

    def within(self, link: str, place: complex) -> complex:
        """Return a place in a link's own frame."""
        origin, direction = self.frame(link)
        return (place - origin) / direction

    @cached_property
    def _places(self) -> Floats:
        """The variables at each point of the branch, or else in this pose alone."""
        branch = self.branch
        return np.column_stack([branch[name] for name in self.structure.variables]) if branch else self.place[None]

    @cached_property
    def paths(self) -> dict[str, PlanarVectors]:
        """The path of each joint along the branch. With no branch it stays where it is."""
        return dict(zip(self.structure.joints, self.kinematics.joints(self._places).T))

    def path_of(self, link: str, place: complex) -> PlanarVectors:
        """Return the path along the branch of a link's point that is at `place` now. With no branch it stays there."""
        if self.branch is None or link == GROUND:
            return np.array([place])
        origins = self.paths[self.structure.links[link].joints[0]]
        angles = self.design.angle(link, dict(zip(self.structure.variables, self._places.T)))
        return np.asarray(origins + np.exp(1j * angles) * self.within(link, place))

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
