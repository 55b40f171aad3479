"""The back end of last resort, and of bounds checks: plain `numba.njit`, with only numba's documented API.

`compiler` makes a kernel's dispatcher. `loader` has numba cache it, and adapts Python's arguments.
"""
