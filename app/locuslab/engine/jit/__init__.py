"""Turn kernels into machine code. No other folder imports numba or llvmlite.

The kernels are plain Python functions, marked with the decorators of `primitives`. Either of two back ends compiles
them, from the same sources and to the same results:

- `fast` is the usual one. It uses numba's private parts to compile quickly, and keeps object files that later starts
  load without importing numba.
- `njit` uses only numba's public API. It compiles, starts and runs more slowly, but should outlive changes in numba.

`interpreted` runs them as they are, for the first curves of a first start.

`entry.Kernel` is how Python calls a kernel. It uses `fast`, and falls back to `njit` if that cannot be imported, or
cannot compile or load the kernel. `LOCUSLAB_JIT=fast` or `LOCUSLAB_JIT=njit` in the environment insists on one of them
(see `choice`). To check every index in the kernels, set `LOCUSLAB_JIT=njit` and numba's own `NUMBA_BOUNDSCHECK=1`.
"""
