"""Call a kernel from Python, through whichever back end works."""

import threading
import traceback
from collections.abc import Callable
from typing import Any

from . import choice, interpreted
from .fast import loader as fast
from .njit import loader as njit
from .translation import KernelName

_Arguments = tuple[Any, ...]


class Kernel:
    """A kernel that Python calls. It is loaded from the cache, or else compiled, at its first call.

    Its arguments are integers, C-ordered arrays and named tuples of those, and must be of the same kinds at each call.
    A call releases the GIL, and returns the kernel's integer, or zero if the kernel returns nothing.
    """

    def __init__(self, module: str, name: str) -> None:
        self.name, self._source = name, KernelName(module, name)
        self._loading = threading.Lock()
        self._entry: Callable[[_Arguments], int] | None = None
        self.on_its_way: Callable[[], bool] = bool
        """While this says that another process is compiling the kernel, calls are interpreted."""

    def __call__(self, *arguments: Any) -> int:
        return (self._entry or self._load_once(arguments))(arguments)

    def stored(self) -> bool:
        """Tell whether the kernel is in the cache of the back end that is in use."""
        if choice.back_end() == "fast":
            return fast.stored(self.name) is not None
        return njit.is_stored(self.name)

    def _load_once(self, samples: _Arguments) -> Callable[[_Arguments], int]:
        with self._loading:
            if self._entry is None:
                if self.on_its_way() and not self.stored():
                    return interpreted.load(self._source)
                self._entry = self._load(samples)
            return self._entry

    def _load(self, samples: _Arguments) -> Callable[[_Arguments], int]:
        if choice.back_end() == "njit":
            return njit.load(self._source, samples)
        try:
            return fast.load(self._source, samples)
        except Exception as error:  # a change in numba's private parts can raise anything
            if choice.requested() or isinstance(error, MemoryError):
                raise
            reason = traceback.format_exc()
        entry = njit.load(self._source, samples)  # if this fails too, the fault is the kernel's or the caller's
        choice.give_up_fast(reason)
        return entry
