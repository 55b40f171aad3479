"""Run a kernel in Python's interpreter. That is some hundred times slower than machine code, but starts at once.

The window traces its first curves this way while the kernels are being compiled. The interval kernels never run here,
since a proof rests on the rounding of the compiled ones.
"""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from .translation import KernelName, Translator

# Compiled code gives NaN or infinity where Python's floats and its `math` raise, and so do numpy's.
_AS_NUMPY = "sqrt exp expm1 log log1p pow sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh hypot"
_MATH = SimpleNamespace(**vars(math) | {name: getattr(np, name) for name in _AS_NUMPY.split()})


def _quiet(value: Any) -> Any:
    return np.float64(value) if type(value) is float else _MATH if value is math else value


def _with_numpy_floats(copy: Any, original: Any) -> Any:
    copy.__globals__.update({name: _quiet(value) for name, value in copy.__globals__.items()})
    copy.__code__ = copy.__code__.replace(co_consts=tuple(map(_quiet, copy.__code__.co_consts)))
    return copy


_TRANSLATOR = Translator(_with_numpy_floats, {})


def load(source: KernelName) -> Callable[[tuple[Any, ...]], int]:
    """A function that runs a kernel on a tuple of arguments."""
    function = _TRANSLATOR.dispatcher(source.function())

    def call(arguments: tuple[Any, ...]) -> int:
        with np.errstate(all="ignore"):
            return int(function(*arguments) or 0)

    return call
