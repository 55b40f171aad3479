"""Optimise the kernels once, together, instead of again inside every caller.

numba links each function's callees into it and optimises the lot, so a chain of calls ten deep is
compiled ten times over. These pipelines keep an inner kernel as plain LLVM IR until an entry point
links it. They override private methods of numba's code library.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class EntryLibrary(JITCodeLibrary):
    """An entry point with all the kernels that it calls, optimised as one module."""

    def machine_code(self) -> bytes:
        self.finalize()
        return self._get_compiled_object()

    def _optimize_functions(self, module: Any) -> None:
        """Skip the passes over single functions: the pass over the whole module repeats them."""

    def _optimize_final_module(self) -> None:
        # The loops are a few turns long: vectorising or unrolling them only costs time.
        manager, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False, slp_vectorize=False)
        manager.run(self._final_module, builder)


class _InnerLibrary(EntryLibrary):
    """An inner kernel, which never becomes machine code of its own, so that Python cannot call it."""

    def _optimize_final_module(self) -> None:
        """Leave optimisation to the entry point that links this kernel."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda name, environment: None)


class _VectorLibrary(_InnerLibrary):
    """An inner kernel whose loops are long, and so are vectorised before an entry point gets them."""

    def _optimize_final_module(self) -> None:
        manager, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=True, slp_vectorize=False)
        manager.run(self._final_module, builder)


def _pipeline(library_class: type) -> type:
    class Pipeline(Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library_class(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Pipeline


INNER_PIPELINE = _pipeline(_InnerLibrary)
VECTOR_PIPELINE = _pipeline(_VectorLibrary)
