"""Where a mechanism with several inputs gets to: along a straight line of its inputs from the drawn pose."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from locuslab.plugin import Branch, Control, Floats, Mechanism, Request, follow_path

from .kinematics import Flags, PoseSolver
from .stations import NOT_REACHED, Station

_STARTS, _MOST_ASSEMBLIES = 300, 40
_SHORT_OF = 0.8  # of the way to a singular pose


class InputSpace:
    """The poses that a mechanism with several inputs can reach, by driving them straight from the drawn pose."""

    branches: Sequence[Branch] = ()

    def __init__(self, mechanism: Mechanism, control: Control | None = None) -> None:
        self.mechanism, self.solver = mechanism, PoseSolver(mechanism)
        rough = [[mechanism.drawn[name] for name in mechanism.variables]] if mechanism.drawn else []
        found = self.solver.held(np.array(rough, float).reshape(-1, len(mechanism.variables)), mechanism.values)
        self.samples = found.places[found.solved]
        """(1, variables): the drawn place, or no row if the mechanism cannot be assembled there."""

    @property
    def assembled(self) -> bool:
        return bool(len(self.samples))

    @property
    def drawn(self) -> Floats:
        return self.samples[0]

    def reaches(self, inputs: Floats) -> Flags:
        """Tell for each row of (poses, inputs) `inputs` whether it is reached from the drawn pose."""
        return self.follow(self.drawn, inputs)[1]

    def limits(self) -> list[Station]:
        """Return no limits: with several inputs they are surfaces, not poses."""
        return []

    def follow(self, start: Floats, inputs: Floats, control: Control | None = None) -> tuple[Floats, Flags]:
        """Drive from `start` towards each row of `inputs`. Return the places got to, and whether each arrived."""
        solver, here = self.solver, start[self.solver.inputs]
        targets, starts = here + solver.shortest(inputs - here, solver.inputs), np.tile(start, (len(inputs), 1))
        if solver.serial:
            places, _, _, reached = solver.held(starts, self.mechanism.values, targets)
        else:
            places, reached, _ = follow_path(
                solver.linearise, starts, solver.inputs, targets, scales=solver.units, control=control
            )
        low, high = np.array([(span.low, span.high) for span in self.mechanism.variables.values()]).T
        inside = (solver.periods > 0) | ((low <= places) & (places <= high))
        return places, reached & inside.all(axis=1)

    @cached_property
    def travel(self) -> Floats:
        """The (2, inputs) least and greatest value that each input reaches alone, short of any singular pose."""
        solver, here = self.solver, self.drawn[self.solver.inputs]
        spans = [self.mechanism.variables[name] for name in self.mechanism.inputs]
        half = solver.periods[solver.inputs] / 2 * (1 - 1e-9)
        ends = np.where(half > 0, [here - half, here + half], np.transpose([(each.low, each.high) for each in spans]))
        if solver.serial:
            return ends
        alone = np.eye(len(here), dtype=bool)
        places, reached = self.follow(self.drawn, np.vstack([np.where(alone, end, here) for end in ends]))
        got = places[:, solver.inputs].reshape(2, len(here), -1).diagonal(axis1=1, axis2=2)
        return np.where(reached.reshape(2, -1), ends, here + _SHORT_OF * (got - here))

    def reach(self, wanted: Sequence[Station], request: Request) -> list[Station]:
        """Return each wanted station with its place, or with the reason why it has none."""
        if not self.assembled:
            return [station.refused(NOT_REACHED, "It cannot be assembled as it is drawn") for station in wanted]
        inputs = np.array([station.inputs for station in wanted]).reshape(-1, len(self.solver.inputs))
        places, reached = self.follow(self.samples[0], inputs, request.control)
        detail = "On the straight way from the drawn pose, it comes to a singular one or leaves a variable's range"
        return [
            station._replace(place=place) if there else station.refused(NOT_REACHED, detail)
            for station, place, there in zip(wanted, places, reached)
        ]

    def assemblies(self) -> list[Floats]:
        """Return the drawn place, and the others at its inputs that are found from scattered starts."""
        solver = self.solver
        low, high = np.array([(span.low, span.high) for span in self.mechanism.variables.values()]).T
        starts = np.random.default_rng(0).uniform(low, high, (_STARTS, len(low)))
        found = solver.held(starts, self.mechanism.values, self.samples[:, solver.inputs], steps=60)
        distinct = [self.samples[0]]
        for place in found.places[found.solved]:
            if (solver.apart(np.array(distinct), place) > 1e-6).all():
                distinct.append(place)
        return distinct[:_MOST_ASSEMBLIES]
