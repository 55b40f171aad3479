"""The `fourbar` problem type."""

from .problem import FourBar

__all__ = ["FourBar"]
