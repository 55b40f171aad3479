"""What the engine is asked to solve, and the form in which the kernels run it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.layout import Floats, Integers


class Model(NamedTuple):
    """The residuals, limits and outputs, as functions of the variables. Those are a sequence of floats or symbols."""

    residuals: Callable[[Sequence[Any]], Any]
    """The numbers that are zero on the curve."""

    limits: Callable[[Sequence[Any]], Any] = lambda x: ()
    """Numbers of order one that may not be negative: the curve ends where one reaches zero."""

    outputs: Callable[[Sequence[Any]], Mapping[str, Any]] = lambda x: {}
    """Further quantities wanted at each point: numbers, vectors, or mappings of them."""

    length_in: str | None = None
    """The output in which arc length is measured; by default, the variables."""


Columns = dict[str, int | slice]


class Observation(NamedTuple):
    """A model's outputs at one point, flat, in the order that the kernels expect."""

    values: list[Any]
    measured: int
    limits: int
    columns: Columns  # where each output is in `values`; nested names are joined by dots


def flat(values: Any) -> list[Any]:
    """Return a number, or any nesting of sequences and arrays of numbers, as a list."""
    if isinstance(values, np.ndarray):
        return values.ravel().tolist()
    if isinstance(values, list | tuple):
        return [number for part in values for number in flat(part)]
    return [values]


def leaves(outputs: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each output with its name, in which those of nested outputs are joined by dots."""
    for name, value in outputs.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def observe(model: Model, x: Sequence[Any]) -> Observation:
    """Evaluate all that a model gives at the variables `x`."""
    outputs = dict(leaves(model.outputs(x)))
    values = flat(outputs[model.length_in]) if model.length_in else list(x)
    measured = len(values)
    values += flat(model.limits(x))
    limits = len(values) - measured
    columns: Columns = {}
    for name, value in outputs.items():
        if name == model.length_in:
            columns[name] = slice(0, measured)
            continue
        first = len(values)
        values += flat(value)
        columns[name] = slice(first, len(values)) if isinstance(value, list | tuple | np.ndarray) else first
    return Observation(values, measured, limits, columns)


@dataclass(frozen=True, eq=False)
class Program:
    """A model of one structure, ready for any values of its numbers. See `kernels.layout.Workspace`."""

    equations: int
    measured: int
    limits: int
    outputs: int
    columns: Columns
    code: NDArray[np.uint32]
    sections: Integers
    slots: NDArray[np.uint32]
    registers: Floats
    fallback_reason: str | None = None
    """Why the model could not be recorded, and runs by callback instead."""
    factored: bool = False
    """Whether exponential factors were taken out of the model's residuals."""
    tables: Floats = field(default_factory=lambda: np.zeros(0))
    """The tables that the code looks up, packed end to end."""
    looked_up: Mapping[int, Any] = field(default_factory=dict)
    """Each of those, by its operation."""

    @property
    def measured_in_output(self) -> bool:
        """Whether arc length is measured in an output, rather than in the variables."""
        return slice(0, self.measured) in self.columns.values()
