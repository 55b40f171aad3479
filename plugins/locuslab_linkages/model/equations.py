"""The loops and the joints' places as formulas, for the engine to record."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import CurveProblem, Values, Variable

from .design import Design
from .graph import Chain, Leg, Seat
from .shapes import Place, turned


class Layout:
    """A design's legs at some values of its variables."""

    def __init__(self, design: Design, x: Any, seats: Mapping[Seat, Place] | None = None) -> None:
        """The `seats` replace the design's own."""
        self._design, self._seats = design, dict(seats or design.seats())
        for name, guide in design.structure.slots.items():
            seat = Seat(guide.on, guide.joint, name)
            (u, v), (du, dv) = self._seats[seat], design.tracks[name].direction
            self._seats[seat] = u + x[name] * du, v + x[name] * dv
        angles = {link: design.angle(link, x) for link in {seat.link for seat in self._seats}}
        self._turns = {link: (np.cos(angle), np.sin(angle)) for link, angle in angles.items()}

    def _vector(self, leg: Leg) -> Place:
        (u, v), (from_u, from_v) = self._seats[leg.end], self._seats[leg.start] if leg.start else (0.0, 0.0)
        return turned((u - from_u, v - from_v), self._turns[leg.end.link])

    def along(self, chain: Chain) -> Place:
        return _total(map(self._vector, chain))

    def gaps(self) -> list[Any]:
        """The x and y by which each loop fails to close."""
        return [part for loop in self._design.structure.loops for part in self.along(loop)]

    def gap_rates(self, rates: Mapping[str, Any]) -> list[Any]:
        """How fast those change, when the variables change at these rates. One that is left out stands still."""
        design = self._design

        def moves(leg: Leg) -> Iterable[Place]:
            yield turned(self._vector(leg), (0.0, rates.get(design.structure.turner(leg.end.link) or "", 0.0)))
            for sign, seat in zip((-1, 1), leg):
                if seat and seat.slot in rates:
                    direction = turned(design.tracks[seat.slot].direction, self._turns[seat.link])
                    yield turned(direction, (sign * rates[seat.slot], 0.0))

        return [part for loop in design.structure.loops for part in _total(move for leg in loop for move in moves(leg))]


def _total(vectors: Iterable[Place]) -> Place:
    xs, ys = zip(*vectors)
    return sum(xs), sum(ys)


class LoopEquations(CurveProblem):
    """A subclass gives the `Design` as its `model`, and seeds."""

    def model(self, p: Values) -> Design:
        raise NotImplementedError

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        return self.model(p).ranges()

    def residuals(self, x: Values, p: Design) -> list[Any]:
        return Layout(p, x).gaps()

    def outputs(self, x: Values, p: Design) -> Mapping[str, Any]:
        layout = Layout(p, x)
        return {"joints": {joint: layout.along(p.structure.chains[joint]) for joint in p.structure.joints}}

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        structure = self.model(p).structure
        return structure.input, structure.output
