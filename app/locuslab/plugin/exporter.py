"""A problem type's own kinds of export."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from locuslab.engine import Point

from .plots import Table


@dataclass(frozen=True)
class Exporter:
    """`write` gets the result and the cursor, and may raise `StudyError`. A table that it gives is saved as CSV."""

    name: str
    """A lower-case word, by which the command line asks for it."""
    title: str
    extension: str
    write: Callable[[Any, Point | None], bytes | Table]
    button: str = ""
    """A word for its button in the tool bar, if it deserves one."""
