"""What a problem type lets its users' measures name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from locuslab.engine import LENGTH, Variable
from locuslab.engine.model.program import leaves


class Measurable(NamedTuple):
    """A number or a point that a measure may name. Its `source` is a variable, an output or a quantity."""

    source: str
    unit: str = ""
    """Its unit, such as `LENGTH` or `ANGLE`, from which those of measures follow."""
    part: int | None = None
    """For a number that is one part of a vector output, its index there."""


@dataclass(frozen=True)
class Measurables:
    """All that the formulas of a study's measures may name, besides its parameters and definitions.

    In a name, each sign that formulas do not allow is written as _, so "left knee" is `left_knee`.
    """

    numbers: Mapping[str, Measurable]
    points: Mapping[str, Measurable] = field(default_factory=dict)
    """The points for `x(P)`, `y(P)`, `z(P)` and `distance(P, Q)`."""
    dimension: int = 2
    """How many coordinates each point has."""
    over: str | None = None
    """The variable over whose travel the mean and the RMS are taken. By default, that is the arc length."""
    quantities: Mapping[str, Measurable] = field(default_factory=dict)
    """Numbers that are worked out after solving, such as forces. Each source is the name of a `Quantity`.

    They have no second derivative and no drawn value, and they are undefined in a result that lacks that quantity.
    """

    @classmethod
    def of(
        cls, variables: Mapping[str, Variable], outputs: Mapping[str, Any] | None = None, over: str | None = None
    ) -> "Measurables":
        """Offer some variables, the outputs that are numbers, and as points those that are vectors of two or three."""
        numbers = {name: Measurable(name, variable.unit) for name, variable in variables.items()}
        shapes = {key: np.shape(value) for key, value in leaves(outputs or {})}
        dimension = 3 if (3,) in shapes.values() else 2
        numbers = {key: Measurable(key) for key, shape in shapes.items() if not shape} | numbers
        vectors = (key for key, shape in shapes.items() if shape == (dimension,))
        return cls(numbers, {key.rpartition(".")[2]: Measurable(key, LENGTH) for key in vectors}, dimension, over)

    def spelt(self) -> "Measurables":
        """Return these with their names as formulas spell them."""
        numbers, points, quantities = (
            {in_formulas(name): each for name, each in own.items()}
            for own in (self.numbers, self.points, self.quantities)
        )
        return Measurables(numbers, points, self.dimension, self.over, quantities)


def in_formulas(name: str) -> str:
    """Return a name as a measure's formula spells it."""
    return name if name.isidentifier() else re.sub(r"\W|^(?=\d)", "_", name)
