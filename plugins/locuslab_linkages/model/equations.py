"""The loops and the joints' places as formulas, for the engine to record."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import CurveProblem, Values, Variable

from .design import Design
from .graph import Attachment, LinkVector, VectorChain
from .shapes import Place, turned


class Configuration:
    """A design's legs at some values of its variables."""

    def __init__(self, design: Design, x: Any, attachments: Mapping[Attachment, Place] | None = None) -> None:
        """The `seats` replace the design's own."""
        self._design, self._attachments = design, dict(attachments or design.attachments())
        for name, guide in design.structure.slots.items():
            attachment = Attachment(guide.on, guide.joint, name)
            (u, v), (du, dv) = self._attachments[attachment], design.slot_axes[name].direction
            self._attachments[attachment] = u + x[name] * du, v + x[name] * dv
        angles = {link: design.angle(link, x) for link in {attachment.link for attachment in self._attachments}}
        self._turns = {link: (np.cos(angle), np.sin(angle)) for link, angle in angles.items()}

    def _vector(self, vector: LinkVector) -> Place:
        (u, v), (from_u, from_v) = (
            self._attachments[vector.end],
            self._attachments[vector.start] if vector.start else (0.0, 0.0),
        )
        return turned((u - from_u, v - from_v), self._turns[vector.end.link])

    def along(self, chain: VectorChain) -> Place:
        return _total(map(self._vector, chain))

    def gaps(self) -> list[Any]:
        """The x and y by which each loop fails to close."""
        return [part for loop in self._design.structure.loops for part in self.along(loop)]

    def gap_rates(self, rates: Mapping[str, Any]) -> list[Any]:
        """How fast those change, when the variables change at these rates. One that is left out stands still."""
        design = self._design

        def moves(vector: LinkVector) -> Iterable[Place]:
            yield turned(
                self._vector(vector), (0.0, rates.get(design.structure.angle_variable(vector.end.link) or "", 0.0))
            )
            for sign, attachment in zip((-1, 1), vector):
                if attachment and attachment.slot in rates:
                    direction = turned(design.slot_axes[attachment.slot].direction, self._turns[attachment.link])
                    yield turned(direction, (sign * rates[attachment.slot], 0.0))

        return [
            part
            for loop in design.structure.loops
            for part in _total(move for vector in loop for move in moves(vector))
        ]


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
        return Configuration(p, x).gaps()

    def outputs(self, x: Values, p: Design) -> Mapping[str, Any]:
        configuration = Configuration(p, x)
        return {"joints": {joint: configuration.along(p.structure.chains[joint]) for joint in p.structure.joints}}

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        structure = self.model(p).structure
        return structure.input, structure.output
