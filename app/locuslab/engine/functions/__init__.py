"""The engine's methods as plain functions: Newton's method, path following, Jacobians and test functions."""
