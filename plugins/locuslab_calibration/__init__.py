"""Where to measure a mechanism, what that plan is worth, and the true dimensions from the readings."""

from locuslab.plugin import Problem, hookimpl

from .problem import Calibration

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Calibration()]
