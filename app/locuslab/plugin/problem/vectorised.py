"""A plain function of numbers, recorded so that the engine works it out for many points at once."""

from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from locuslab import engine
from locuslab.engine import Floats, LaneTape

from ..settings.values import fill, split

_TAPES_KEPT = 128
_tapes: dict[Hashable, LaneTape] = {}


def _is_plain(function: object) -> bool:
    """Tell whether a function has no state of its own, so that other instances may share its tape."""
    return isinstance(function, FunctionType) and not function.__closure__


class Vectorised:
    """The function `function(x, p)`, from a list of numbers `x` to a list of numbers, for many points at once.

    It is recorded as the residuals of an `EquationSystem` are, and `parameters` are as there. A long formula then
    runs many times faster than on numpy's arrays, and it may use `derivative` and `directional_derivative`. A function
    that cannot be recorded raises `TypeError`. The recording is kept, so all that may change must come in through `x`
    or `p`. The sine and cosine of an angle beyond 100,000 radians are NaN.
    """

    def __init__(self, function: Callable[[list[Any], Any], Sequence[Any]], parameters: Any = None) -> None:
        self._function, self._parameters, self._numbers = function, parameters, list[float]()
        self._structure = split(parameters, self._numbers)
        self._own: dict[int, LaneTape] = {}

    def __call__(self, x: ArrayLike) -> Floats:
        """Return the (results, ...) values for (inputs, ...) numbers."""
        inputs = np.asarray(x, float)
        engine.warm_up(False)
        values = engine.evaluate_lanes(
            self._tape(len(inputs)), inputs.reshape(len(inputs), inputs[0].size), self._numbers
        )
        return values.reshape(len(values), *inputs.shape[1:])

    def _tape(self, count: int) -> LaneTape:
        def results(symbols: list[Any]) -> Sequence[Any]:
            return self._function(symbols[:count], fill(self._parameters, iter(symbols[count:])))

        if count not in self._own and not _is_plain(self._function):
            self._own[count] = engine.record_lanes(results, count + len(self._numbers))
        if count not in self._own:
            key = self._function, self._structure, count
            if (tape := _tapes.get(key)) is None:
                if len(_tapes) >= _TAPES_KEPT:
                    _tapes.clear()
                tape = _tapes[key] = engine.record_lanes(results, count + len(self._numbers))
            self._own[count] = tape
        return self._own[count]

    def __reduce__(self) -> tuple[Any, ...]:
        return Vectorised, (self._function, self._parameters)
