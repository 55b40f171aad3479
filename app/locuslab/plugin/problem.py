"""What every problem type is, and what solving one gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.engine import Branch, Control, Floats, Method, Point, Variable

from .editing import Action, Changes, Command, Mark, Tool
from .exporter import Exporter
from .mechanism import Mechanism
from .plots import Figure, Plot, Quantity, Table
from .scene import Canvas, Item, Scene
from .settings import Setting
from .values import Values

_CORRECTOR = Method()


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    """The circumstances of one solve."""

    search: bool = True
    """Look for branches beyond those through the seeds?"""
    control: Control | None = None
    previous: "Result | None" = None
    """The answer before the last edit, whose branches are good seeds."""
    title: str = ""
    length_unit: str = ""
    warnings: tuple[str, ...] = ()
    """Those that reading the study gave."""
    effort: float = 1.0
    """The search's budget, as a multiple of the usual."""
    method: Method = _CORRECTOR
    """How curves are followed: the study's `[solver]` table."""


class Result:
    """An answer. It does not change once `Problem.solve` has returned it."""

    branches: Sequence[Branch] = ()
    """What the cursor can move along."""
    ranges: Mapping[str, Variable] = {}
    """Their variables, by name."""

    def __init__(self, problem: "Problem", settings: Values, request: Request, warnings: Sequence[str] = ()) -> None:
        self.problem = problem
        self.settings = settings
        self.searched, self.effort = request.search, request.effort
        self.title, self.length_unit = request.title, request.length_unit
        self.warnings = (*request.warnings, *warnings)

    @property
    def type(self) -> str:
        return self.problem.name

    @property
    def solved(self) -> bool:
        """Is there anything to show? If not, the summary says why."""
        return True

    @property
    def summary(self) -> str:
        """The answer in a few words."""
        return self.problem.summary(self)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain lists and numbers, with no NaN."""
        return {"type": self.type, "summary": self.summary, "warnings": list(self.warnings)}

    def to_lazy_dict(self) -> dict[str, Any]:
        """The same for the JSON export, in which a field that is a long list may be an iterator of its items."""
        return self.to_dict()


class Problem:
    """A problem type. One instance serves every study of it, on any thread, so it keeps nothing but caches.

    `p` is the study's settings. Raise `StudyError` for bad input; any other exception is the plugin's fault.
    """

    name: str = ""
    """The `type` of its studies, in lower case."""
    title: str = ""
    settings: Mapping[str, Setting] = {}
    templates: Sequence[str] = ()
    """The names of the examples that the New menu offers."""
    starter: Changes = {}
    """What the New menu's plain study has in place of the defaults."""
    tools: Sequence[Tool] = ()
    actions: Sequence[Action] = ()
    commands: Sequence[Command] = ()
    exporters: Sequence[Exporter] = ()
    previews: bool = True
    """Does the window show an answer without the search, while it waits for the one with it?"""

    def check(self, p: Values) -> None:
        """Raise `StudyError` if settings that are each valid do not go together. Every edit calls this."""

    def locked(self, p: Values) -> Collection[str]:
        """The paths of the settings that the form must not let the user change."""
        return ()

    def solve(self, p: Values, request: Request) -> Result:
        raise NotImplementedError

    def searches(self, p: Values) -> bool:
        """If not, no request asks for a search, and none has a previous answer."""
        return True

    def mechanism(self, p: Values) -> Mechanism:
        """A type that overrides this offers its mechanisms to others. It may raise `StudyError`."""
        raise NotImplementedError

    @property
    def offers_mechanism(self) -> bool:
        return type(self).mechanism is not Problem.mechanism

    def automatic(self, p: Values) -> Changes:
        """What the optional settings become when the user turns them on, if not their defaults."""
        return {}

    def renamed(self, table: dict[str, Any], key: str, old: str, new: str) -> Changes:
        """What else changes in a study's `table` when the user gives a row of the grid at `key` another `name`."""
        return {}

    def summary(self, result: Any) -> str:
        """The answer in a few words, with no full stop, for the status bar."""
        return "Solved"

    def scene(self, result: Any) -> Scene:
        """What does not move with the cursor. Made on the worker thread."""
        return Scene()

    def start(self, result: Any) -> Point | None:
        """Where the cursor starts: by default, at the first branch's seed."""
        return result.branches[0].at_length(result.branches[0].seed_arc) if result.branches else None

    def scene_at(self, result: Any, point: Point) -> Sequence[Item]:
        """What moves with the cursor. Made on the window's thread for every frame, so keep it light."""
        return ()

    def clock(self, result: Any, branch: Branch) -> Floats:
        """Something that rises along a branch, at each of its points. Playback makes it rise steadily."""
        return branch.arcs

    def pose(self, result: Any, point: Point) -> Changes:
        """The settings that make this point the seed. Edits store them, so a mechanism keeps its assembly."""
        return {}

    def marks(self, result: Any, point: Point | None, control: Control) -> Iterable[tuple[str, Sequence[Mark]]]:
        """The marks on the slider at each path. It runs in the background when the user rests, and may be slow."""
        return ()

    def quantities(self, result: Any) -> Sequence[Quantity]:
        """All that can be plotted along the branches. The CSV export has a column for each."""
        return ()

    def plots(self, result: Any) -> Sequence[Plot]:
        """Those that the window shows first."""
        return ()

    def figures(self, result: Any) -> Sequence[Figure]:
        """They take the places that the plots leave."""
        return ()

    def canvases(self, result: Any) -> Sequence[Canvas]:
        """Further pictures, beside the viewport."""
        return ()

    def tables(self, result: Any) -> Sequence[Table]:
        """For below the viewport, and for what `locuslab run` prints."""
        return ()
