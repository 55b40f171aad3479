"""A loaded machine, and its forces at any points of its motion."""

import math
from collections.abc import Hashable, Mapping
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np

from locuslab.plugin import Branch, Floats, Measurables, Point, Points, Varying, Vectorised

from ..model import TIME, Attachment, Kinematics, PlanarVectors
from .balance import responses
from .cases import Case, Dependent, add_belt, effort_case, friction_cases, gear_cases
from .friction import with_dependents
from .inertia import inertial_terms
from .loading import Loading
from .state import State

_CREEPING = 1e-12  # the speed that loads see in a static machine, so that a resistance still opposes its motion
_AT_START = 1e-9  # radians before the drawn pose that are only rounding


class Machine:
    """A linkage with all that acts on it. Its input moves steadily at `speed`, which is one if the input is time.

    A speed of zero has a sign too: that of the motion which friction opposes.
    """

    def __init__(
        self,
        kinematics: Kinematics,
        loading: Loading,
        speed: float,
        offered: Measurables,
        curve: Branch,
        drawn: Mapping[str, float],
    ) -> None:
        """The loads' formulas use the `offered` names, and `drawn` has the variables in the drawn pose."""
        self.kinematics, self.structure, self.loading, self.speed = kinematics, kinematics.structure, loading, speed
        self.inputs = kinematics.design.inputs
        self._start = 0.0 if self.structure.timed else drawn[self.structure.input]
        parts = (part for load in loading.loads for part in (*load.force, load.torque) if isinstance(part, Varying))
        self._formulas = {part: (part.along(offered, curve, drawn), part.names(offered)) for part in parts}
        travel = abs(float(curve[self.structure.input][-1] - curve[self.structure.input][0]))
        self._lap = travel if curve.closed and travel > 1 and not curve.folds(self.structure.input) else None
        used = (
            {name for _, names in self._formulas.values() for name in names} if TIME not in self.structure.parts else ()
        )
        self.uses_time, self.uses_speeds = (TIME, 0) in used, (TIME, 1) in used
        """Whether any load depends on the time itself, and on a speed."""
        self._forces = lru_cache(maxsize=8)(lambda at: Forces(self, at))
        self._latest: tuple[Point | Points, Forces] | None = None

    @cached_property
    def inertial_terms(self) -> Vectorised:
        return inertial_terms(self.kinematics.design, self.loading)

    def at(self, points: Point | Points) -> "Forces":
        """Return the forces at a point or at many. Dozens of quantities ask in turn for the same ones."""
        if (latest := self._latest) is None or latest[0] is not points:
            latest = self._latest = points, self._forces(points)
        return latest[1]

    def _time(self, values: Floats) -> Any:
        """The time at some values of the input. A crank's counts from the drawn pose, round one lap."""
        if not self.speed:
            return 0.0
        travel = (values - self._start) * math.copysign(1, self.speed)
        return (travel if self._lap is None else (travel + _AT_START) % self._lap - _AT_START) / abs(self.speed)

    def value(self, part: float | Varying, at: Point | Points) -> tuple[Any, Any]:
        """Return a part of a load in motion, and what it would be at rest in the same poses."""
        if not isinstance(part, Varying):
            return part, part
        (formula, names), speed = self._formulas[part], self.speed or math.copysign(_CREEPING, self.speed)
        if TIME in self.structure.parts:  # a part has that name
            return (formula(at, {}),) * 2

        def at_rest(values: Floats, order: int) -> Any:
            """Time runs infinitely faster than the pose changes, so every speed is zero."""
            return (self._time(values), np.inf, 0.0)[order]

        value = formula(at, {TIME: lambda values, order: values / speed if order else self._time(values)})
        return value, formula(at, {TIME: at_rest}) if (TIME, 1) in names else value


class Forces:
    """A machine's forces, each an array with a number for each pose. Forces are in N, and torques in N m.

    What rigid bodies do not determine is NaN, and so is everything at a singular pose or where friction locks.
    """

    def __init__(self, machine: Machine, at: Point | Points) -> None:
        self._machine, loading, kinematics = machine, machine.loading, machine.kinematics
        self._lever = kinematics.size * loading.metres
        with np.errstate(all="ignore"):
            self.state = state = State(kinematics, at, machine.speed)
            moving, still = Case(state), Case(state)
            self._add_masses(moving, still)
            self._add_loads(moving, still, at)
            self._add_springs(moving, still)
            unknown: dict[Hashable, Case] = {
                ("effort", name): effort_case(state, name, kinematics.size) for name in machine.inputs
            }
            self.dependents = [each for friction in loading.friction for each in friction_cases(state, friction)]
            for gear in loading.gears:
                unknown["gear", gear.name], parting = gear_cases(state, gear, kinematics.size)
                self.dependents += [Dependent(("gear", gear.name), parting)] if parting else []
                if gear.kind == "belt" and gear.tension:
                    add_belt(moving, state, gear, (gear.tension, gear.tension))
            self.unknown = unknown
            found = responses(state, [moving, still, *(each.case for each in self.dependents)], unknown)
            values, locked = with_dependents(found, [each.source for each in self.dependents])
        singular = np.asarray(np.isnan(state.second).any(axis=1, keepdims=True))
        self._columns, self._values = found.columns, np.where(singular, np.nan, values)
        self._still = np.where(found.determined & ~singular, found.values[:, 1], np.nan)
        self.locked = locked & ~singular[:, 0]
        """Whether friction locks the machine, so that no effort moves it."""

    def _add_masses(self, moving: Case, still: Case) -> None:
        state, loading = self.state, self._machine.loading
        self.centres = self.inertial_forces = np.zeros((len(state), 0), complex)
        """(poses, masses): the centres of mass from the state's origin, and minus each mass times its acceleration."""
        self.inertial_torques = np.zeros((len(state), 0))
        if not loading.masses:
            return
        terms = self._machine.inertial_terms(np.hstack([state.x, state.first, state.second]).T).reshape(
            2, -1, 3, len(state)
        )
        centres, forces = terms[:, :, 0] + 1j * terms[:, :, 1]
        self.centres, self.inertial_forces, self.inertial_torques = centres.T, forces.T, terms[1, :, 2].T
        for (link, mass, *_), centre, force, torque in zip(
            loading.masses, centres, forces, terms[1, :, 2] / loading.metres
        ):
            moving.force(link, centre, force + mass * loading.gravity, torque)
            if mass * loading.gravity:
                still.force(link, centre, mass * loading.gravity)

    def _add_loads(self, moving: Case, still: Case, at: Point | Points) -> None:
        machine, ones = self._machine, np.ones(len(self.state))
        self.loads: dict[str, tuple[PlanarVectors, Floats]] = {}
        """Each load's force and torque."""
        for load in machine.loading.loads:
            parts = list(zip(*(machine.value(part, at) for part in (*load.force, load.torque))))
            self.loads[load.name] = (parts[0][0] + 1j * parts[0][1]) * ones, parts[0][2] * ones
            for case, (x, y, torque) in zip((moving, still), parts):
                if load.link:
                    case.couple(load.link, torque / machine.loading.metres)
                if load.link and load.joint:
                    case.force(load.link, self.state.places[load.joint], x + 1j * y)
                elif load.joint:
                    case.pin(load.joint, x + 1j * y)

    def _add_springs(self, moving: Case, still: Case) -> None:
        state = self.state
        self.springs: dict[str, Floats] = {}
        """Each spring's push, with its damping."""
        for spring in self._machine.loading.springs:
            first, second = spring.joints
            apart = state.places[second] - state.places[first]
            push = spring.push(np.abs(apart))
            still.apart(spring.joints, push)
            if spring.damping:
                speed = state.velocities[:, state.joints[second]] - state.velocities[:, state.joints[first]]
                push = push - spring.damping * (speed * apart.conj()).real / np.abs(apart)
            moving.apart(spring.joints, push)
            self.springs[spring.name] = push

    def of(self, key: Hashable) -> Floats:
        """Return one of the forces by its key in `Responses.columns`."""
        return self._values[:, self._columns[key]]

    def size_of(self, key: Hashable) -> Floats:
        """Return the size of one of the forces, or of a pin's two together."""
        return np.hypot(self.of(key), self.of(("y", key))) if isinstance(key, Attachment) else np.abs(self.of(key))

    def _lever_of(self, input: str) -> float:
        return 1.0 if input in self._machine.structure.travels else self._lever

    def effort(self, input: str) -> Floats:
        """Return the torque on a link from the ground, the force along a slot, or a cylinder's push."""
        return self.of(("effort", input)) * self._lever_of(input)

    def holding_effort(self, input: str) -> Floats:
        """Return the effort that holds the machine still in each pose, without friction."""
        return self._still[:, self._columns["effort", input]] * self._lever_of(input)

    def in_metres(self, input: str) -> float:
        """Return the factor that takes an input's variable to metres or radians."""
        return self._machine.loading.metres if input in self._machine.structure.travels else 1.0

    def power(self, input: str) -> Floats:
        """Return the power in W that an input puts in."""
        rates = self.state.first[:, self._machine.structure.variables.index(input)]
        return self.effort(input) * rates * self.in_metres(input)

    def pin(self, joint: str, link: str) -> tuple[Floats, Floats]:
        """Return the x and the y of a pin's force on a link, which may be that of a slot in which the pin runs."""
        own = next(each for each in self._machine.structure.attachments_at[joint] if each.link == link)
        return self.of(own), self.of(("y", own))

    def bearing(self, joint: str) -> Floats:
        """Return the size of the greatest force that a pin puts on any of its links."""
        attachments = self._machine.structure.attachments_at[joint]
        squares = [self.of(each) ** 2 + self.of(("y", each)) ** 2 for each in attachments if not each.slot]
        return np.sqrt(reduce(np.maximum, squares))

    def guide_moment(self, slot: str) -> Floats:
        """Return the couple of a slot on its block, about the slot's joint."""
        return self.of(("guide", slot)) * self._lever

    @cached_property
    def shaking_force(self) -> PlanarVectors:
        """Minus the sum of each mass times its centre's acceleration."""
        return self.inertial_forces.sum(axis=1)

    @cached_property
    def shaking_moment(self) -> Floats:
        """Minus the rate of the moving links' angular momentum, about the ground's first joint."""
        arms = self.centres * self._machine.loading.metres
        return np.asarray((self.inertial_torques + (arms.conj() * self.inertial_forces).imag).sum(axis=1))
