"""Explore the curves that equations define.

study = locuslab.load("pair.toml").replace({"b.radius": 1.4})
result = locuslab.solve(study)
"""

from .engine import Cancelled, Control
from .errors import PluginError, StudyError
from .explore import SweepTable, sweep
from .study import Study, load, solve, solve_at

__all__ = [
    "Cancelled",
    "Control",
    "PluginError",
    "Study",
    "StudyError",
    "SweepTable",
    "load",
    "solve",
    "solve_at",
    "sweep",
]
