"""Kernels that do the same arithmetic for many points at once.

Every array has a last axis of *lanes*, one for each point, and the inner loops run along it. So an instruction of a
tape is decoded once for them all, and the arithmetic vectorises.
"""
