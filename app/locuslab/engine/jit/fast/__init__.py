"""The usual back end, which reaches into numba and LLVM."""
