"""Load kernels through numba's own cache.

numba keeps a function's code beside its source file, and misses an edit to a callee in another file. So each entry
point is compiled from a copy of its source in `cache.folder`, whose name changes with any kernel.
"""

import inspect
import operator
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from locuslab.writing import write_atomically

from ..cache import folder
from ..translation import KernelName

_DONE = "compiled"  # an empty file, which says so without numba being imported


def _own_folder(name: str) -> Path:
    return folder() / f"njit-{name}"


def is_stored(name: str) -> bool:
    """Tell whether numba has cached this kernel."""
    return (_own_folder(name) / _DONE).exists()


def load(source: KernelName, samples: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], int]:
    """A function that calls a kernel on a tuple of arguments, which must be of the same kinds as the samples."""
    from .compiler import dispatcher

    kernel, samples, own = source.function(), _normalised(samples), _own_folder(source.name)
    try:
        compiled = dispatcher(kernel, samples, _copy_source(kernel, own))
    except Exception:  # numba's cache has no checksum, so a damaged file can raise anything; or the disk is full
        shutil.rmtree(own, ignore_errors=True)
        compiled = dispatcher(kernel, samples, None)
    else:
        with suppress(OSError):
            (own / _DONE).touch()
    return lambda arguments: compiled(*_normalised(arguments)) or 0


def _copy_source(kernel: Any, own: Path) -> Path:
    original = Path(inspect.getfile(kernel))
    copy = own / original.name
    if not copy.exists():  # writing it again would make numba's cache stale
        own.mkdir(exist_ok=True)
        write_atomically(copy, original.read_bytes())
    return copy


def _normalised(argument: Any) -> Any:
    """An argument with plain integers and writable arrays: to numba, a read-only array is of another type."""
    if isinstance(argument, np.ndarray):
        return argument if argument.flags.writeable else argument.copy()
    if isinstance(argument, tuple):
        return tuple.__new__(type(argument), map(_normalised, argument))
    return operator.index(argument)
