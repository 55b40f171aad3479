"""Run a model that cannot be recorded: the kernels call back into Python, which takes differences."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from ..jit.primitives import CallbackType
from ..kernels.layout import EQUATIONS, OUTPUTS, SECTIONS, STOP, Floats, Integers
from .program import Model, Observation, Program, flat, observe

# Of a variable's range. It balances the truncation and rounding errors of a central difference.
_DIFFERENCE_STEP = 1e-6


def is_undefined(error: BaseException) -> bool:
    """Tell whether an error is how Python's own arithmetic says what numpy says with NaN."""
    return isinstance(error, ArithmeticError) or (
        isinstance(error, ValueError) and str(error).startswith(("math domain error", "expected a"))
    )


def callback_program(n: int, m: int, seen: Observation, reason: str) -> Program:
    """Make a program with no code, whose results follow the variables and the direction in the registers."""
    results = m * (n + 1) + 2 * len(seen.values)
    return Program(
        equations=m,
        measured=seen.measured,
        limits=seen.limits,
        outputs=len(seen.values),
        columns=seen.columns,
        code=np.zeros((0, 4), np.uint32),
        sections=np.zeros(SECTIONS + 1, np.int64),
        slots=np.arange(2 * n, 2 * n + results, dtype=np.uint32),
        registers=np.zeros(2 * n + results),
        fallback_reason=reason,
    )


class Callback:
    """A C function that fills the registers as a tape would. It must outlive the kernel call that has its address."""

    def __init__(self, model: Model, program: Program, scales: Floats, registers: Floats, signals: Integers) -> None:
        n, m = len(scales), program.equations
        self._model, self._signals = model, signals
        self._steps = np.diag(_DIFFERENCE_STEP * scales)
        self._x, self._direction, self._residuals, jacobian, self._outputs, self._rates = np.split(
            registers, np.cumsum([n, n, m, m * n, program.outputs])
        )
        self._jacobian = jacobian.reshape(m, n)
        self._function = CallbackType(self._run)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value or 0
        self.error: BaseException | None = None

    def _run(self, section: int) -> None:
        try:
            if self._signals[STOP]:
                self._residuals[:] = np.nan
            elif section == EQUATIONS:
                self._differentiate_residuals()
            elif section == OUTPUTS:
                self._differentiate_outputs()
        except BaseException as error:  # ctypes would print it and carry on
            self.error = error
            self._signals[STOP] = 1
            self._residuals[:] = np.nan

    def _differentiate_residuals(self) -> None:
        x, n = self._x, len(self._x)
        places = np.vstack([x, x + self._steps, x - self._steps])
        values = _sample(lambda place: flat(self._model.residuals(place)), places, len(self._residuals))
        self._residuals[:] = values[0]
        widths = (places[1 : n + 1] - places[n + 1 :]).diagonal()[:, None]
        self._jacobian[:] = (_difference(values[0], values[1 : n + 1], values[n + 1 :]) / widths).T

    def _differentiate_outputs(self) -> None:
        places = self._x + np.outer([0, _DIFFERENCE_STEP, -_DIFFERENCE_STEP], self._direction)
        here, ahead, behind = _sample(lambda place: observe(self._model, place).values, places, len(self._outputs))
        self._outputs[:] = here
        self._rates[:] = _difference(here, ahead, behind) / (2 * _DIFFERENCE_STEP)


def _sample(function: Callable[[list[float]], list[Any]], places: Floats, count: int) -> Floats:
    """Return a row of the function's values for each place, with NaN where it is undefined."""
    values = np.full((len(places), count), np.nan)
    with np.errstate(all="ignore"):
        for row, place in enumerate(places.tolist()):
            try:
                found = function(place)
            except (ArithmeticError, ValueError) as error:
                if not is_undefined(error):
                    raise
                continue
            if len(found) != count:
                raise ValueError(f"it returned {count} numbers at one point and {len(found)} at another")
            if not any(isinstance(value, complex) for value in found):  # a negative number's root
                values[row] = found
    return values


def _difference(here: Floats, ahead: Floats, behind: Floats) -> Floats:
    """Return the values ahead less those behind, or a one-sided difference at the edge of a function's domain."""
    with np.errstate(all="ignore"):
        central = ahead - behind
        if np.isfinite(central).all():
            return central
        one_sided = 2 * np.where(np.isfinite(ahead), ahead - here, here - behind)
        return np.where(np.isfinite(central), central, one_sided)
