"""A formula as a list of primitive steps, in which equal parts are one step."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.errors import StudyError

from .functions import PRIMITIVES

MAX_STEPS = 50_000

NUMBER, LITERAL, NAME = "number", "literal", "name"
"""The kinds of step that have no operands. A literal is a number that a proof must enclose, and not take as it is."""


class Step(NamedTuple):
    """A primitive applied to earlier steps, or else a leaf with its `value`."""

    operation: str
    operands: tuple[int, ...] = ()
    value: Any = None


class Graph:
    """Steps as they are being added. Each is known by its index."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._indices: dict[Step, int] = {}

    def add(self, operation: str, *operands: int, value: Any = None) -> int:
        """Return the index of a step, which is added unless it is there."""
        step = Step(operation, operands, value)
        if step not in self._indices:
            if len(self.steps) >= MAX_STEPS:
                raise StudyError(f"with its definitions it has more than {MAX_STEPS:,} operations, which is the limit")
            self._indices[step] = len(self.steps)
            self.steps.append(step)
        return self._indices[step]

    def pruned(self, results: Sequence[int]) -> tuple[tuple[Step, ...], list[int]]:
        """Return only the steps that these results need, and the results' indices among them."""
        needed = set(results)
        for index in range(max(results), -1, -1):
            if index in needed:
                needed.update(self.steps[index].operands)
        moved = {old: new for new, old in enumerate(sorted(needed))}
        steps = (self.steps[old] for old in moved)
        kept = tuple(step._replace(operands=tuple(moved[each] for each in step.operands)) for step in steps)
        return kept, [moved[each] for each in results]


def evaluate(
    steps: Sequence[Step], other: Callable[[int, Step, list[Any]], Any], jitter: Sequence[float] = ()
) -> list[Any]:
    """Return the value of every step, with NaN where it is undefined.

    `other` gives the value of a step that is neither a primitive nor a number, from its index, itself and those so far.
    If there is a `jitter`, each step whose value is an array is multiplied by its entry there.
    """
    values: list[Any] = []
    with np.errstate(all="ignore"):
        for index, step in enumerate(steps):
            if primitive := PRIMITIVES.get(step.operation):
                values.append(primitive.function(*[values[each] for each in step.operands]))
            else:
                values.append(step.value if step.operation == NUMBER else other(index, step, values))
            if jitter and np.ndim(values[-1]):
                values[-1] = values[-1] * jitter[index]
    return values
