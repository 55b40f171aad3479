"""How planar linkages move."""

from locuslab.plugin import Importer, Problem, hookimpl

from .fourbar import FourBar
from .importing import IMPORTERS
from .linkage import Linkage

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [FourBar(), Linkage()]


@hookimpl
def locuslab_importers() -> list[Importer]:
    return list(IMPORTERS)
