"""How planar linkages move."""

from locuslab.plugin import Problem, hookimpl

from .fourbar import FourBar
from .linkage import Linkage

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [FourBar(), Linkage()]
