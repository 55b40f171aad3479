"""Spatial closed chains: motion, the actuators' efforts, and which joint loads can be known."""

from pathlib import Path

from locuslab.plugin import Importer, Problem, hookimpl

from .importing import IMPORTERS
from .problem import Multibody

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Multibody()]


@hookimpl
def locuslab_examples() -> list[Path]:
    return sorted((Path(__file__).parent / "examples").glob("*.toml"))


@hookimpl
def locuslab_importers() -> list[Importer]:
    return list(IMPORTERS)
