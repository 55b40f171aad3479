"""Where a mechanism with several inputs gets to: along a straight line of its inputs from the drawn pose."""

from collections.abc import Sequence

import numpy as np

from locuslab.plugin import Branch, Control, Floats, Mechanism, Request

from .kinematics import Flags, Solver
from .stations import NOT_REACHED, Station

_LONGEST_STRIDE = 0.1  # by which it may change a variable, in radians or sizes
_LEAST_SHARE = 1e-5
_MOST_STRIDES = 400
_QUICK = 5  # Newton steps within which a stride must close
_STARTS, _MOST_ASSEMBLIES = 300, 40


class Paths:
    branches: Sequence[Branch] = ()

    def __init__(self, mechanism: Mechanism, control: Control | None = None) -> None:
        self.mechanism, self.solver = mechanism, Solver(mechanism)
        rough = [[mechanism.drawn[name] for name in mechanism.variables]] if mechanism.drawn else []
        found = self.solver.held(np.array(rough, float).reshape(-1, len(mechanism.variables)), mechanism.values)
        self.samples = found.places[found.solved]
        """The drawn place, if it is one."""

    @property
    def assembled(self) -> bool:
        return bool(len(self.samples))

    @property
    def drawn(self) -> Floats:
        return self.samples[0]

    def reaches(self, inputs: Floats) -> Flags:
        return self.follow(self.drawn, inputs)[1]

    def limits(self) -> list[Station]:
        return []

    def follow(self, start: Floats, inputs: Floats, control: Control | None = None) -> tuple[Floats, Flags]:
        """How far it gets from one place towards each row of inputs, and whether that is all the way."""
        solver, values = self.solver, self.mechanism.values
        change = solver.shortest(inputs - start[solver.inputs], solver.inputs)
        places, tangents, _, _ = solver.held(np.tile(start, (len(inputs), 1)), values)
        done, trust, going = np.zeros(len(inputs)), np.ones(len(inputs)), np.arange(len(inputs))
        for _ in range(_MOST_STRIDES):
            if control:
                control.check()
            ways = (tangents[going] @ change[going, :, None])[..., 0]
            pace = np.maximum(np.abs(ways / solver.units).max(axis=1), 1e-300)
            shares = np.minimum(trust[going] * _LONGEST_STRIDE / pace, 1 - done[going])
            guesses = places[going] + shares[:, None] * ways
            found = solver.held(guesses, values, steps=_QUICK)
            near = np.abs((found.places - guesses) / solver.units).max(axis=1) < _LONGEST_STRIDE / 2
            good = found.solved & near & solver.orientation(places[going], found.places, values)
            moved = going[good]
            places[moved], tangents[moved] = found.places[good], found.tangents[good]
            done[moved] += shares[good]
            trust[going] = np.where(good, np.minimum(2 * trust[going], 1), trust[going] / 2)
            going = going[(done[going] < 1 - 1e-12) & (good | (shares > _LEAST_SHARE))]
            if not len(going):
                break
        low, high = np.array([(span.low, span.high) for span in self.mechanism.variables.values()]).T
        inside = (solver.periods > 0) | ((low <= places) & (places <= high))
        return places, (done >= 1 - 1e-12) & inside.all(axis=1)

    def reach(self, wanted: Sequence[Station], request: Request) -> list[Station]:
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
        """At the drawn inputs: the drawn one, and those to which Newton's method leads from scattered starts."""
        solver = self.solver
        low, high = np.array([(span.low, span.high) for span in self.mechanism.variables.values()]).T
        starts = np.random.default_rng(0).uniform(low, high, (_STARTS, len(low)))
        found = solver.held(starts, self.mechanism.values, self.samples[:, solver.inputs], steps=60)
        distinct = [self.samples[0]]
        for place in found.places[found.solved]:
            if (solver.apart(np.array(distinct), place) > 1e-6).all():
                distinct.append(place)
        return distinct[:_MOST_ASSEMBLIES]
