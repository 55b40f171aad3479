"""Open, change, solve, save and export studies."""

from .examples import examples, load
from .study import FORMAT, Study, solve

__all__ = ["FORMAT", "Study", "examples", "load", "solve"]
