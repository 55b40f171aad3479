"""What every problem type is, and what solving one gives."""

import inspect
import operator
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, SupportsIndex

from locuslab import notebook
from locuslab.engine import Branch, Control, Floats, Method, Point, Variable
from locuslab.engine.fields import as_fields
from locuslab.errors import suggestion

from ..interaction.editing import Action, Changes, Command, Mark, Tool
from ..settings.single import Setting
from ..settings.values import Values
from ..view.plots import Figure, Plot, Quantity, Table
from ..view.scene import Canvas, Item, Scene
from ..wording import counted
from .asking import ask
from .contents import freeze, same_contents, without_cached
from .exporter import Exporter
from .mechanism import Mechanism, with_recipe
from .slips import kind_of, wrong_answer

_CORRECTOR = Method()
_reading_fields: set[tuple[int, int]] = set()  # the ids of a thread and of the result whose fields it is working out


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
    """An answer. It does not change once `Problem.solve` has returned it.

    From then on each entry of `to_dict` is also an attribute, and the arrays that it holds are read-only. It can be
    pickled if its attributes can, and it equals another whose public attributes are equal.
    """

    branches: Sequence[Branch] = ()
    """What the cursor can move along."""
    ranges: Mapping[str, Variable] = {}
    """Their variables, by name."""
    _finished = False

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
        return ask(self.problem, "summary", self)

    def to_dict(self) -> dict[str, Any]:
        """The result as plain lists and numbers, with no NaN."""
        return {"type": self.type, "summary": self.summary, "warnings": list(self.warnings)}

    def to_lazy_dict(self) -> dict[str, Any]:
        """The same for the JSON export, in which a field that is a long list may be an iterator of its items."""
        return self.to_dict()

    def _freeze(self) -> None:
        freeze(self, (self.problem, vars(self).get("settings")))

    def _further_entries(self) -> Mapping[str, Any]:
        """At least those entries of `to_dict` for which the class has no attribute."""
        return self.to_dict()

    def _entries(self) -> Mapping[str, Any]:
        """The further entries, kept and read-only. There are none while they or the result are being worked out."""
        key = threading.get_ident(), id(self)
        if self._finished and "_kept_entries" not in vars(self) and key not in _reading_fields:
            _reading_fields.add(key)
            try:
                vars(self)["_kept_entries"] = as_fields(dict(self._further_entries()))
            finally:
                _reading_fields.remove(key)
        return vars(self).get("_kept_entries", {})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name):
            return object.__getattribute__(self, name)  # which raises the error that led here
        if name in (entries := self._entries()):
            return entries[name]
        known = [each for each in (*entries, *dir(self)) if not each.startswith("_")]
        raise AttributeError(f"this result has no attribute '{name}'{suggestion(name, known)}")

    def __eq__(self, other: object) -> bool:
        return same_contents(self, other) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((type(self), *self.branches[:1]))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # The problem type is unpickled first: that loads its plugin, which may define the result's class.
        return _blank, (self.problem, type(self)), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in without_cached(self).items() if name != "_kept_entries"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._finished:
            finish(self)

    def __repr__(self) -> str:
        if not self._finished:
            return super().__repr__()
        warned = f"; {counted(len(self.warnings), 'warning')}" if self.warnings else ""
        return f"<{self.type} result: {self.summary}{warned}>"

    def _repr_html_(self) -> str:
        tables = [
            (each.title, each.columns, [row.cells for row in each.rows]) for each in ask(self.problem, "tables", self)
        ]
        return (
            notebook.heading(self.title or self.problem.title or self.type, f"({self.type})")
            + notebook.paragraph(f"{self.summary}.")
            + notebook.warnings(self.warnings)
            + "".join(notebook.table(*each) for each in tables)
        )


def finish(result: Result) -> None:
    """Make a solved result's arrays read-only, and its fields attributes."""
    result._freeze()
    result._finished = True


def _blank(problem: "Problem", kind: type[Result]) -> Result:
    return object.__new__(kind)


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

    def __init_subclass__(cls, **options: Any) -> None:
        """Have each mechanism remember the call that made it, so that the results that hold one can be pickled."""
        super().__init_subclass__(**options)
        owner = next(each for each in cls.__mro__ if "mechanism" in vars(each))
        offer, wrapped = vars(owner)["mechanism"], owner is not cls and issubclass(owner, Problem)
        if inspect.isfunction(offer) and offer is not Problem.mechanism and not wrapped:

            @wraps(offer)
            def mechanism(self: Problem, *arguments: Any, **named: Any) -> Mechanism:
                if not isinstance(answer := offer(self, *arguments, **named), Mechanism):
                    raise wrong_answer(offer, kind_of(answer), "a Mechanism")
                return with_recipe(answer, partial(operator.methodcaller("mechanism", *arguments, **named), self))

            cls.mechanism = mechanism  # type: ignore[method-assign]

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """One that a plugin has registered is pickled by its name, as a class is."""
        return vars(self).get("_reference") or super().__reduce_ex__(protocol)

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
