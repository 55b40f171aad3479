"""Where two surfaces meet."""

from locuslab.plugin import Importer, Problem, hookimpl

from .freeform.cad import IMPORTERS
from .problem import Surfaces

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Surfaces()]


@hookimpl
def locuslab_importers() -> list[Importer]:
    return list(IMPORTERS)
