"""Bounds on a plugin's own function that hold everywhere, for sizing a region that a proof will rest on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from locuslab import engine
from locuslab.engine import Model, System, Variable

from .recording import system_of


@dataclass(frozen=True)
class _AsOutput:
    function: Callable[..., Any]

    def __call__(self, constants: Any) -> Model:
        return Model(lambda x: x[0], outputs=lambda x: {"value": self.function(constants, *x)})


def value_bounds(
    function: Callable[..., Any], constants: Any, ranges: Sequence[tuple[float, float]]
) -> tuple[float, float]:
    """Return a low and a high bound on `function(constants, u, v, ...)` over the whole of its variables' ranges.

    `ranges` has a (low, high) for each of two or more variables. The function is recorded as a residual is, with
    symbols for the floats in `constants`, and is then run on intervals. The bounds are usually within a tenth of its
    spread. They are infinite if it may have a pole or cannot be recorded.
    """
    engine.warm_up()
    system = _system(function, constants, ranges)
    return engine.output_bounds(system, len(ranges)) if system.recorded else (-math.inf, math.inf)


def _system(function: Callable[..., Any], constants: Any, ranges: Sequence[tuple[float, float]]) -> System:
    make, variables = _AsOutput(function), {str(k): Variable(*span) for k, span in enumerate(ranges)}
    remake = partial(_system, function, constants, ranges)
    return system_of(make, make, constants, variables, remake=remake, tested=lambda model: model)
