"""One number by which designs are compared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Merit:
    """A figure of merit: a number for a whole result, such as a swing. Maps, optimising and sweeps offer it."""

    name: str
    """What a sweep's column and a condition call it."""
    label: str
    read: Callable[[Any], float | None]
    """Given a solved result, return the number, or None if it has none. An angle is in radians."""
    unit: str = ""
    gap: Callable[[Any, float], float | None] | None = None
    """Given a result and a value, return a smooth number that is zero where the figure has that value.

    Give this if the figure has a corner that the optimiser may be asked to reach, as a time ratio has at 1.
    """
    of_every_branch: bool = False
    """Whether it depends on the branches that the seeds do not lead to, so that each design must be searched."""
