"""Wrap a compiled kernel in a C function, in an object file that runs without numba.

The function takes a Python tuple of the kernel's arguments. It reads integers, named tuples and
C-ordered arrays through Python's stable ABI, and lets go of the GIL while the kernel runs.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.np.arrayobj import populate_array

from .linking import EntryLibrary

_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_POINTER, _WORDS = _BYTE.as_pointer(), _WORD.as_pointer()
_BUFFER = ir.LiteralStructType([_POINTER, _POINTER, _WORD, _WORD, _INT, _INT, _POINTER, _WORDS, _WORDS, _WORDS, _WORDS])
_DATA, _ITEM_SIZE, _DIMENSIONS, _FORMAT, _SHAPE, _STRIDES = 0, 3, 5, 6, 7, 8  # fields of a Py_buffer
_C_CONTIGUOUS_WITH_FORMAT = 0x3C


def _type_of(sample: Any) -> Any:
    if isinstance(sample, tuple):
        return types.BaseTuple.from_types([*map(_type_of, sample)], type(sample))
    return types.Array(from_dtype(sample.dtype), sample.ndim, "C") if getattr(sample, "ndim", 0) else types.int64


class _Unpacker:
    """Writes the instructions that read Python's objects. On an error they return, with the exception set."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder
        self.python = context.get_python_api(builder)
        self._view = builder.alloca(_BUFFER)

    def items(self, kinds: Sequence[Any], whole: Any) -> list[Any]:
        return [self._value(kind, self._item(whole, index)) for index, kind in enumerate(kinds)]

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return self._builder.call(cgutils.get_or_insert_function(self._builder.module, kind, name), arguments)

    def leave_if(self, failed: Any, complaint: str = "", exception: str = "PyExc_TypeError") -> None:
        with self._builder.if_then(failed, likely=False):
            if complaint:
                self.python.err_set_string(exception, complaint)
            self._builder.ret(_WORD(0))

    def _item(self, whole: Any, index: int) -> Any:
        item = self._call("PyTuple_GetItem", _POINTER, whole, _WORD(index))
        self.leave_if(cgutils.is_null(self._builder, item))
        return item

    def _value(self, kind: Any, item: Any) -> Any:
        if isinstance(kind, types.BaseTuple):
            return self._context.make_tuple(self._builder, kind, self.items(list(kind), item))
        if isinstance(kind, types.Array):
            return self._array(kind, item)
        number = self._call("PyLong_AsLongLong", _WORD, item)
        self.leave_if(self.python.c_api_error())
        return number

    def _array(self, kind: Any, item: Any) -> Any:
        """The buffer is released at once: the caller's tuple keeps the array, and so its data, alive."""
        context, builder = self._context, self._builder
        status = self._call("PyObject_GetBuffer", _INT, item, self._view, _INT(_C_CONTIGUOUS_WITH_FORMAT))
        self.leave_if(builder.icmp_signed("!=", status, _INT(0)))
        data, size, dimensions, code, shape, strides = (
            builder.load(cgutils.gep_inbounds(builder, self._view, 0, field))
            for field in (_DATA, _ITEM_SIZE, _DIMENSIONS, _FORMAT, _SHAPE, _STRIDES)
        )
        item_size, of_floats = kind.dtype.bitwidth // 8, kind.dtype == types.float64
        wrong = builder.icmp_signed("!=" if of_floats else "==", builder.load(code), _BYTE(ord("d")))
        wrong = builder.or_(wrong, builder.icmp_signed("!=", size, _WORD(item_size)))
        wrong = builder.or_(wrong, builder.icmp_signed("!=", dimensions, _INT(kind.ndim)))
        with builder.if_then(wrong, likely=False):
            self._call("PyBuffer_Release", ir.VoidType(), self._view)
        self.leave_if(wrong, f"a kernel was given another kind of array than {kind}")
        shape, strides = (
            [builder.load(builder.gep(words, [_WORD(axis)])) for axis in range(kind.ndim)] for words in (shape, strides)
        )
        self._call("PyBuffer_Release", ir.VoidType(), self._view)
        array = context.make_array(kind)(context, builder)
        populate_array(array, builder.bitcast(data, array.data.type), shape, strides, item_size, meminfo=None)
        return array._getvalue()


@global_compiler_lock
def wrapped(kernel: Any, samples: Sequence[Any], symbol: str) -> bytes:
    """The object file of a kernel's dispatcher, for arguments of the same kinds as the samples.

    Its C function, `symbol`, returns the kernel's integer, or else zero.
    """
    kinds = tuple(map(_type_of, samples))
    kernel.compile(kinds)
    compiled = kernel.overloads[kinds]
    context = compiled.target_context
    library = EntryLibrary(context.codegen(), symbol)
    library.enable_object_caching()
    library.add_linking_library(compiled.library)
    module = library.create_ir_module(symbol)
    function = ir.Function(module, ir.FunctionType(_WORD, [_POINTER]), symbol)
    builder = ir.IRBuilder(function.append_basic_block())
    unpacker = _Unpacker(context, builder)
    arguments = unpacker.items(kinds, function.args[0])
    thread = unpacker.python.save_thread()
    status, value = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, arguments)
    unpacker.python.restore_thread(thread)
    unpacker.leave_if(status.is_error, f"the kernel {kernel.__name__} raised an exception", "PyExc_RuntimeError")
    builder.ret(_WORD(0) if compiled.signature.return_type == types.none else value)
    library.add_ir_module(module)
    return library.machine_code()
