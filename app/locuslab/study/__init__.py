"""Open, change, solve, save and export studies."""

from .examples import examples, load
from .solving import solve, solve_at
from .study import FORMAT, Study

__all__ = ["FORMAT", "Study", "examples", "load", "solve", "solve_at"]
