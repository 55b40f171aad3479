"""The decorators that make kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from .fast.linking import INNER_PIPELINE, VECTOR_PIPELINE

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels own no arrays, so reference counting (_nrt) would only add atomic operations to every call.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}

plain = cast(Callable[[int], int], np.int64)
"""Wrap a constant or an unsigned argument in this, or numba compiles the callee again for it."""


def kernel(function: _Function) -> _Function:
    """Compile a function that other kernels call, or Python does through `entries`."""
    return cast(_Function, numba.njit(pipeline_class=INNER_PIPELINE, **_OPTIONS)(function))


def vector_kernel(function: _Function) -> _Function:
    """Likewise, for one with long loops."""
    return cast(_Function, numba.njit(pipeline_class=VECTOR_PIPELINE, **_OPTIONS)(function))
