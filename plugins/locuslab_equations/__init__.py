"""Equations that the user types."""

from locuslab.plugin import Problem, hookimpl

from .problem import Equations

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Equations()]
