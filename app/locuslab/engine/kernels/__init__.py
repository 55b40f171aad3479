"""The compiled part of the engine.

Kernels allocate nothing, raise nothing and never take the GIL (except inside a callback). All their
memory arrives in the named tuples of `layout`. They are written as loops, because array expressions
lengthen the first compile.

Distances are *scaled*: each variable is divided by its range, or by less where the equations change faster (`metric`).
"""
