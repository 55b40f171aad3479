"""Kernels that run a recorded tape on floats."""
