"""Compile a kernel, with all that it calls, into an object file."""

from collections.abc import Sequence
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .. import primitives
from ..translation import Translator
from .linking import INNER_PIPELINE, VECTOR_PIPELINE
from .reference import by_reference
from .wrapper import wrapped

# Kernels own no arrays, so reference counting (_nrt) would only add atomic operations to every call.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}


@intrinsic
def _call_back(typing_context: Any, address: Any, argument: Any) -> Any:
    """`primitives.call_back`, as one call instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.FunctionType(ir.VoidType(), [ir.IntType(64)]).as_pointer()
        builder.call(builder.inttoptr(arguments[0], pointer), [arguments[1]])
        return context.get_dummy_value()

    return types.void(types.int64, types.int64), generate


def _jit(copy: Any, original: Any) -> Any:
    pipeline = VECTOR_PIPELINE if original in primitives.VECTOR_KERNELS else INNER_PIPELINE
    return numba.njit(pipeline_class=pipeline, **_OPTIONS)(copy)


_TRANSLATOR = Translator(_jit, {primitives.by_reference: by_reference, primitives.call_back: _call_back})


def object_file(kernel: Any, samples: Sequence[Any], symbol: str) -> bytes:
    """Machine code with one C function, `symbol`, which calls the kernel on arguments of the samples' kinds."""
    return wrapped(_TRANSLATOR.dispatcher(kernel), samples, symbol)
