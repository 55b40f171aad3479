"""Kernels that trace a curve with a predictor-corrector, and locate exact points on it."""
