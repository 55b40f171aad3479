"""Linkages from what they must do."""

from pathlib import Path

from locuslab.plugin import Problem, hookimpl

from .problem import Synthesis

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Synthesis()]


@hookimpl
def locuslab_examples() -> list[Path]:
    return sorted((Path(__file__).parent / "examples").glob("*.toml"))
