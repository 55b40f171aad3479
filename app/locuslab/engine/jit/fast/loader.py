"""Keep kernels as object files with a checksum, and load them. numba is imported only if one has to be compiled."""

import ctypes
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from locuslab.writing import write_atomically

from ..cache import folder
from ..translation import KernelName

_Entry = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.py_object)
_DIGEST_BYTES = hashlib.sha256().digest_size


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


def _digest(name: str, code: bytes) -> bytes:
    return hashlib.sha256(f"{folder().name} {name}".encode() + code).digest()


def stored(name: str) -> bytes | None:
    """A kernel's object file from the cache, if it is whole. Loading a damaged one would end the process."""
    try:
        data = (folder() / f"{name}.o").read_bytes()
    except OSError:
        return None
    code = data[_DIGEST_BYTES:]
    return code if data[:_DIGEST_BYTES] == _digest(name, code) else None


def load(source: KernelName, samples: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], int]:
    """A function that calls a kernel on a tuple of arguments, which must be of the same kinds as the samples."""
    llvm, name, symbol = _llvm(), source.name, f"locuslab_{source.name}"
    code = stored(name)
    if code is None:
        from .compiler import object_file

        code = object_file(source.function(), samples, symbol)
        with suppress(OSError):  # then the next start compiles it again
            write_atomically(folder() / f"{name}.o", _digest(name, code) + code)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    address = engine.get_function_address(symbol)
    if not address:
        raise RuntimeError(f"the object file of the kernel {name} has no function {symbol}")
    entry: Any = _Entry(address)
    entry.engine = engine  # which owns the memory that the function is in
    return entry
