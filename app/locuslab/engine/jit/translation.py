"""Make one back end's version of a kernel, and of all that the kernel calls."""

import dis
import importlib
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, NamedTuple

from .primitives import KERNELS


class KernelName(NamedTuple):
    """Where a kernel's source is. Its module is imported only if it has to be compiled."""

    module: str
    name: str

    def function(self) -> Any:
        return getattr(importlib.import_module(self.module), self.name)


class Translator:
    """Gives a back end its own copies of the kernels, so that one back end can take over from another in a process."""

    def __init__(self, jit: Callable[[Any, Any], Any], primitives: Mapping[Any, Any]) -> None:
        """`jit(copy, original)` gives numba's dispatcher for a kernel. `primitives` maps each to its compiled form."""
        self._jit, self._translated = jit, dict(primitives)

    def copy(self, function: Any) -> FunctionType:
        """A copy of a function, in whose globals the kernels and primitives that it calls are this back end's."""
        namespace = dict(function.__globals__)
        for instruction in dis.get_instructions(function):
            callee = namespace.get(instruction.argval) if instruction.opname == "LOAD_GLOBAL" else None
            if isinstance(callee, FunctionType) and (callee in KERNELS or callee in self._translated):
                namespace[instruction.argval] = self.dispatcher(callee)
        return FunctionType(function.__code__, namespace, None, function.__defaults__, function.__closure__)

    def dispatcher(self, function: Any) -> Any:
        """numba's dispatcher for a kernel. All callers share it, so that it is compiled once."""
        if function not in self._translated:
            self._translated[function] = self._jit(self.copy(function), function)
        return self._translated[function]
