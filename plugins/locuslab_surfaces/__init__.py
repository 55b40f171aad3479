"""Where two surfaces meet."""

from locuslab.plugin import Problem, hookimpl

from .problem import Surfaces

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Surfaces()]
