"""The usual back end, which uses private parts of numba and llvmlite.

`compiler` makes a kernel into an object file, with the help of `linking`, `reference` and `wrapper`. `loader` keeps
that file, and loads it with llvmlite alone: importing numba takes longer than opening the window.
"""
