"""The kernels that Python calls.

Each is compiled at its first call, and kept as an object file. Later starts load that with llvmlite alone, since
importing numba and waking its compiler takes longer than opening the window.
"""

import ctypes
import hashlib
import importlib
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from locuslab import folders
from locuslab.writing import write_atomically

_Entry = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.py_object)
_KERNELS = Path(__file__).parent
_DIGEST_BYTES = hashlib.sha256().digest_size


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


@cache
def folder() -> Path:
    """Keyed by all that the code depends on. A home folder may be shared by machines with different processors."""
    llvm = _llvm()
    digest = hashlib.sha256(f"{metadata.version('numba')} {sys.version} {llvm.get_host_cpu_name()}".encode())
    with suppress(RuntimeError):  # some systems do not tell
        digest.update(llvm.get_host_cpu_features().flatten().encode())
    for source in sorted([*_KERNELS.rglob("*.py"), *(_KERNELS.parent / "jit").rglob("*.py")]):
        digest.update(source.read_bytes())
    return folders.cache(f"kernels-{digest.hexdigest()[:16]}")


class Kernel:
    """Call it with arguments of the same kinds each time. It gives the kernel's integer, or else zero."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self.name = module, name
        self._loading = threading.Lock()
        self._entry: Callable[[tuple[Any, ...]], int] | None = None
        self._engine: object = None  # owns the memory that the entry is in

    def __call__(self, *arguments: Any) -> int:
        return (self._entry or self._load(arguments))(arguments)

    def stored(self) -> bytes | None:
        """The object file from the cache, if it is whole. A damaged one would end the process when it was loaded."""
        try:
            data = (folder() / f"{self.name}.o").read_bytes()
        except OSError:
            return None
        code = data[_DIGEST_BYTES:]
        return code if data[:_DIGEST_BYTES] == self._digest(code) else None

    def _digest(self, code: bytes) -> bytes:
        return hashlib.sha256(f"{folder().name} {self.name}".encode() + code).digest()

    def _compile(self, samples: Sequence[Any]) -> bytes:
        from ..jit.fast.wrapper import object_file

        kernel = getattr(importlib.import_module(f".{self._module}", __package__), self.name)
        code = object_file(kernel, samples, f"locuslab_{self.name}")
        with suppress(OSError):  # then the next start compiles it again
            write_atomically(folder() / f"{self.name}.o", self._digest(code) + code)
        return code

    def _load(self, samples: Sequence[Any]) -> Callable[[tuple[Any, ...]], int]:
        with self._loading:
            if self._entry is None:
                llvm, code = _llvm(), self.stored() or self._compile(samples)
                machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
                engine = self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                engine.finalize_object()
                self._entry = _Entry(engine.get_function_address(f"locuslab_{self.name}"))
            return self._entry


ALL = trace_seeds, locate_on_branch, evaluate_points, check_points, sweep, prune, enclose_boxes, cover = (
    Kernel("continuation.branches", "trace_seeds"),
    Kernel("continuation.query", "locate_on_branch"),
    Kernel("continuation.query", "evaluate_points"),
    Kernel("continuation.query", "check_points"),
    Kernel("continuation.sweep", "sweep"),
    Kernel("interval.prune", "prune"),
    Kernel("interval.prune", "enclose_boxes"),
    Kernel("interval.cover", "cover"),
)
