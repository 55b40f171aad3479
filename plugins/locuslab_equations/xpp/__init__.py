"""Import XPPAUT's `.ode` files."""

from .study import read

__all__ = ["read"]
