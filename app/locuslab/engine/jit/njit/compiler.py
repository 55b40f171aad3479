"""Compile a kernel, with all that it calls, by `numba.njit`."""

from pathlib import Path
from typing import Any

import numba

from .. import primitives
from ..translation import Translator


def _jit(copy: Any, original: Any) -> Any:
    return numba.njit(error_model="numpy")(copy)


@numba.njit
def _call_back(address: int, argument: int) -> None:
    """`primitives.call_back`, in the interpreter. numba could not cache a kernel that held a ctypes function."""
    with numba.objmode():
        primitives.call_back(address, argument)


_TRANSLATOR = Translator(
    _jit, {primitives.by_reference: numba.njit(primitives.by_reference), primitives.call_back: _call_back}
)


def dispatcher(kernel: Any, samples: tuple[Any, ...], source_copy: Path | None) -> Any:
    """The compiled kernel, which releases the GIL, and raises `TypeError` on other kinds of argument than the samples.

    With `source_copy`, a copy of the kernel's source file, numba caches the machine code beside that file.
    """
    function = _TRANSLATOR.copy(kernel)
    if source_copy:
        function.__code__ = function.__code__.replace(co_filename=str(source_copy))
    signature = tuple(map(numba.typeof, samples))
    return numba.njit([signature], error_model="numpy", nogil=True, cache=bool(source_copy))(function)
