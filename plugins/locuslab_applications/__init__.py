"""Three problem types that use nothing a stranger's plugin could not."""

from pathlib import Path

from locuslab.plugin import Problem, hookimpl

from .arm import Arm
from .envelope import Envelope
from .trim import Trim

LOCUSLAB_API = 3


@hookimpl
def locuslab_problem_types() -> list[Problem]:
    return [Trim(), Envelope(), Arm()]


@hookimpl
def locuslab_examples() -> list[Path]:
    return sorted((Path(__file__).parent / "examples").glob("*.toml"))
