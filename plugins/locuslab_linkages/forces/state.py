"""Where a machine's joints and links are in many poses, and how they move there."""

from functools import cached_property, lru_cache

import numpy as np

from locuslab.plugin import Floats, Point, Points

from ..analysis.rates import Rates, places_of
from ..model import Kinematics, PlanarVectors, Structure

_AT_REST = 1e-9  # of the fastest variable


@lru_cache(maxsize=32)
def turning(structure: Structure) -> Floats:
    """The (variables, links) matrix that has a one where a link turns with a variable."""
    owners = [structure.angle_variable(link) for link in structure.links]
    return np.array([[name == owner for owner in owners] for name in structure.variables], float)


class State:
    """Each array has a row for each pose. Places count from `origin`, so that moments keep their digits."""

    def __init__(self, kinematics: Kinematics, at: Point | Points, speed: float) -> None:
        self.kinematics, self.structure, design = kinematics, kinematics.structure, kinematics.design
        self._rates, self._speed = Rates(kinematics, at, speed), speed
        self.x, self.origin = np.atleast_2d(places_of(at)), complex(*design.origin)
        places = np.array([at[f"joints.{joint}"] for joint in self.structure.joints]).view(complex) - self.origin
        self.places = dict(zip(self.structure.joints, places.reshape(len(places), -1)))
        self.first, self.second = np.atleast_2d(self._rates.first), np.atleast_2d(self._rates.second)
        self.links = {link: column for column, link in enumerate(self.structure.links)}
        self.joints = {joint: column for column, joint in enumerate(self.structure.joints)}

    def __len__(self) -> int:
        return len(self.x)

    @property
    def velocities(self) -> PlanarVectors:
        """(poses, joints)."""
        return np.atleast_2d(self._rates.velocities)

    def heading(self, slot: str) -> PlanarVectors:
        """The direction of a slot at its joint."""
        travel = self.x[:, self.structure.variables.index(slot)]
        design, values = self.kinematics.design, dict(zip(self.structure.variables, self.x.T))
        turn = np.exp(1j * design.angle(self.structure.slots[slot].on, values)) * np.ones(len(self))
        return np.asarray(design.slot_axes[slot].heading(travel) * turn)

    @cached_property
    def _tendency(self) -> Floats:
        """The variables' scaled rates. At an instant of rest, those with which they are about to move."""
        kinematics = self.kinematics
        rates = self.first / kinematics.scales
        if not self._speed:  # it moves so slowly that only friction shows which way
            tangent = np.atleast_2d(self._rates.tangent)
            rates = tangent / kinematics.scales * np.sign(tangent[:, [kinematics.input]]) * np.copysign(1, self._speed)
        if self.structure.timed:
            rests = np.abs(rates[:, kinematics.followers]).max(axis=1) <= _AT_REST * rates[:, kinematics.input]
            rates = np.where(rests[:, None], self.second / kinematics.scales, rates)
        return rates

    @cached_property
    def _least_rate(self) -> Floats:
        return _AT_REST * np.abs(self._tendency).max(axis=1)

    def sense(self, weights: Floats) -> Floats:
        """The sign of the motion of a sum of variables, against which friction acts. It is zero where that rests."""
        rates = self._tendency @ weights
        return np.where(np.abs(rates) > self._least_rate, np.sign(rates), 0.0)
