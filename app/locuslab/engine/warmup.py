"""Compile the kernels, or load them from the cache, before they are first needed."""

from collections.abc import Sequence
from typing import Any

from .model import Model
from .prepare import prepare
from .system import System
from .tracing import trace
from .variable import Variable

_ENTRY_POINTS = 3


def is_compiled() -> bool:
    """Are the kernels in the cache? If not, `warm_up` takes many seconds."""
    from .kernels.compiler import cache_folder

    return len(list(cache_folder().rglob("*.nbi"))) >= _ENTRY_POINTS


def warm_up() -> None:
    """Call every kernel once, on a circle."""

    def circle(numbers: Sequence[Any]) -> Model:
        return Model(lambda x: [x[0] ** 2 + x[1] ** 2 - 1])

    variables = {"x": Variable(-2, 2), "y": Variable(-2, 2)}
    system = System(prepare(circle, (), variables), circle, (), variables)
    trace(system, [(1, 0)]).branches[0].at_length(1.0)
