"""What the window asks of the solver, and what comes back."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from locuslab.plugin import Result
from locuslab.study import Study
from locuslab.study.presentation import Presentation


class PoseSource(enum.Enum):
    """Where the pose of a study that is to be solved came from."""

    STUDY = enum.auto()
    """The study states it, as after opening or undoing, and the cursor must take it."""
    CURSOR = enum.auto()
    """An edit carried the cursor's pose along."""
    UNCHANGED = enum.auto()
    """The same study is solved again."""


@dataclass(frozen=True, eq=False)
class SolveRequest:
    """A study to be solved."""

    study: Study
    number: int
    """Later requests have larger numbers. A search keeps the number of the trace that it follows."""
    pose_source: PoseSource
    pose_number: int
    """The number of the latest request, up to this one, whose pose came from its study."""
    previous: Presentation | None = None
    """An earlier answer, whose colours the branches keep."""
    dragging: bool = False
    effort: float = 1.0
    seeds: Result | None = None
    """For a search: an earlier result, whose branches are followed."""


class Answer(NamedTuple):
    """What the solver has for a request. A request may have several, each better than the last."""

    request: SolveRequest
    presentation: Presentation
    partial: bool = False
    """Whether it is a partial result of a problem type that solves by a `Job`."""
