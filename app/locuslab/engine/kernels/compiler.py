"""How kernels are compiled, and where the machine code is kept."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from locuslab import folders

from .linking import ENTRY_PIPELINE, INNER_PIPELINE, VECTOR_PIPELINE

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels own no arrays, so reference counting (_nrt) would only add atomic operations to every call.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

plain = cast(Callable[[int], int], np.int64)
"""Wrap a constant or an unsigned argument in this, or numba compiles the callee again for it."""


@cache
def cache_folder() -> Path:
    """Keyed by every kernel's source, since numba alone misses an edit to a callee in another file."""
    digest = hashlib.sha256(f"{numba.__version__} {sys.version} {__file__}".encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return folders.cache(f"kernels-{digest.hexdigest()[:16]}")


def kernel(function: _Function) -> _Function:
    """Compile a function that only other kernels call."""
    return cast(_Function, numba.njit(pipeline_class=INNER_PIPELINE, no_cpython_wrapper=True, **_OPTIONS)(function))


def vector_kernel(function: _Function) -> _Function:
    """Likewise, for one with long loops."""
    return cast(_Function, numba.njit(pipeline_class=VECTOR_PIPELINE, no_cpython_wrapper=True, **_OPTIONS)(function))


def entry_point(function: _Function) -> _Function:
    """Compile a function that Python calls, and cache it on disk with all that it calls."""
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder())
    try:
        return cast(_Function, numba.njit(pipeline_class=ENTRY_PIPELINE, cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = previous
