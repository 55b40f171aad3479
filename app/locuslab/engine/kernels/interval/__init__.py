"""Kernels that run a tape on intervals, and prove what a box holds."""
