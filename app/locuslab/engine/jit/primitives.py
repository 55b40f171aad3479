"""What a kernel's source may use besides numba's subset of Python. Importing this does not import numba."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Tuple = TypeVar("_Tuple")

CallbackType = ctypes.CFUNCTYPE(None, ctypes.c_int64)
"""The C type of the functions that `call_back` calls."""

KERNELS: set[Callable[..., Any]] = set()
VECTOR_KERNELS: set[Callable[..., Any]] = set()

as_int64 = cast(Callable[[int], int], np.int64)
"""Wrap a constant or an unsigned argument of a kernel in this, or numba compiles the callee again for its type."""


def kernel(function: _Function) -> _Function:
    """Mark a function to be compiled. Other kernels call it by its global name, and Python through `entry.Kernel`."""
    KERNELS.add(function)
    return function


def vector_kernel(function: _Function) -> _Function:
    """Mark a function as a kernel whose loops are long enough to be worth vectorising."""
    VECTOR_KERNELS.add(function)
    return kernel(function)


def by_reference(fields: _Tuple) -> _Tuple:
    """A stand-in for a named tuple, with the same fields, which a back end may pass between kernels by address.

    The stand-in is valid until the kernel that made it returns.
    """
    return fields


def call_back(address: int, argument: int) -> None:
    """Call the C function `void f(int64)` that is at an address."""
    CallbackType(address)(argument)
