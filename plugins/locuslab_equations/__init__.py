"""Equations that the user types."""

from locuslab.plugin import Importer, Problem, hookimpl

from . import xpp
from .problem import Equations

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Equations()]


@hookimpl
def locuslab_importers() -> list[Importer]:
    return [Importer("xpp", "XPPAUT models", [".ode"], xpp.read)]
