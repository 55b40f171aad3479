"""A system's outputs, and its first and second derivatives along given directions, at any places."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..kernels.layout import OUTPUT, RATE, Floats
from ..model.derivative import directional_derivative
from ..model.program import Model, Program, flat, observe
from ..model.sampling import points_at, sample
from ..model.system import System
from .jacobians import check_places, linearise

_STEP = 1e-3  # of the ranges, for a system that is not recorded

_rate_programs: WeakKeyDictionary[Program, Program] = WeakKeyDictionary()


def outputs_at(system: System, places: Floats) -> Floats:
    """The (..., outputs) values of a model's own outputs at (..., variables) places, flat and in their order."""
    check_places(system, places)
    return _own_outputs(system, OUTPUT, places, np.zeros(places.shape))


def output_rates(system: System, places: Floats, directions: Floats) -> Floats:
    """The (..., outputs) derivatives of the outputs by t, at `places` + t·`directions` for t = 0."""
    return _own_outputs(system, RATE, *_paired(system, places, directions))


def second_derivatives(system: System, places: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """The second derivatives of the residuals and of the outputs by t, at `places` + t·`directions` for t = 0.

    They are exact, from a further recording that is made at the first call. If the system is not recorded they are
    central differences.
    """
    residuals, outputs = all_second_derivatives(system, *_paired(system, places, directions))
    return residuals, outputs[..., system.program.measured + system.program.limits :]


def all_second_derivatives(system: System, places: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """As `second_derivatives`, but with the lengths and the limits that come before the model's own outputs."""
    if not system.recorded:
        return _by_differences(system, places, directions)
    n, program = len(system.variables), system.program
    if program not in _rate_programs:
        from ..model.tape import record

        _rate_programs[program] = record(partial(_rate_model, system.build, n), 2 * n, len(system.numbers))
    doubled = {f"{part} {name}": span for part in ("at", "along") for name, span in system.variables.items()}
    rates = System(_rate_programs[program], system.build, system.numbers, doubled)
    found = output_rates(rates, np.concatenate([places, directions], -1), np.concatenate([directions, 0 * places], -1))
    return found[..., : system.stated], found[..., system.stated :]


def _rate_model(build: Callable[[Sequence[Any]], Model], n: int, numbers: Sequence[Any]) -> Model:
    """A model of a place and a direction, whose outputs are the rates of another model's residuals and outputs."""
    from ..model.simplifying import without_kink
    from ..model.symbol import Symbol, expression_of

    model = build(numbers)

    def values(x: Sequence[Any]) -> list[Any]:
        seen = observe(model, x)
        residuals = [Symbol(without_kink(expression_of(residual))) for residual in flat(model.residuals(x))]
        return residuals + seen.values

    return Model(lambda z: (), outputs=lambda z: {"rates": directional_derivative(values, z[:n], z[n:])})


def _by_differences(system: System, places: Floats, directions: Floats) -> tuple[Floats, Floats]:
    lengths = np.abs(directions / system.scales).max(axis=-1, keepdims=True)
    steps = _STEP / np.where(lengths > 0, lengths, 1.0)
    line = places + np.multiply.outer(np.arange(-2, 3), steps * directions)
    weights = np.array([-1, 16, -30, 16, -1]) / 12
    residuals, outputs = linearise(system, line)[0], sample(system, line).outputs
    return np.tensordot(weights, residuals, 1) / steps**2, np.tensordot(weights, outputs, 1) / steps**2


def _paired(system: System, places: Floats, directions: Floats) -> tuple[Floats, Floats]:
    check_places(system, places)
    check_places(system, directions)
    if places.shape != directions.shape:
        places, directions = np.broadcast_arrays(places, directions)
    return places, directions


def _own_outputs(system: System, row: int, places: Floats, directions: Floats) -> Floats:
    """One row of the evaluated points, without the lengths and limits that come before the model's own outputs."""
    *shape, n = places.shape
    first, last = system.program.measured + system.program.limits, system.program.outputs
    points = points_at(system, places.reshape(-1, n), directions.reshape(-1, n) / system.scales)
    return points[:, row, first:last].reshape(*shape, last - first).copy()
