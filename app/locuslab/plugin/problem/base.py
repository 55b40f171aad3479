"""What every problem type is, and what solving one gives."""

import inspect
import operator
import os
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import Any, SupportsIndex

import numpy as np

from locuslab import notebook
from locuslab.engine import Branch, Control, Floats, Method, Point, Points, Variable
from locuslab.engine.fields import as_fields
from locuslab.errors import StudyError, suggestion
from locuslab.jobs import Job

from ..interaction.editing import Action, Changes, Command, Mark, Tool
from ..measures.measurables import Measurables
from ..measures.measuring import Measured, Measures
from ..numbers import plain
from ..settings.single import Setting
from ..settings.values import Values
from ..view.cards import Card
from ..view.plots import Figure, Plot, Quantity, Table
from ..view.scene import Canvas, Item, Scene
from ..wording import counted
from .asking import ask
from .contents import freeze, same_contents, without_cached
from .exporter import Exporter
from .measure_views import all_tables
from .mechanism import Mechanism, with_recipe
from .merit import Merit
from .slips import kind_of, wrong_answer

_CORRECTOR = Method()
_reading_fields: set[tuple[int, int]] = set()  # the ids of a thread and of the result whose fields it is working out


def _cannot_read(table: Mapping[str, Any]) -> Any:
    raise StudyError("only the request for a study can read another")


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    """The circumstances of one solve, which `Problem.solve` gets beside the study's settings."""

    search: bool = True
    """Whether to look for branches beyond those that pass through the seeds."""
    control: Control | None = None
    """The object through which another thread watches and cancels the solve, if one does."""
    previous: "Result | None" = None
    """The result from before the last edit, whose branches make good seeds."""
    title: str = ""
    """The study's title."""
    length_unit: str = ""
    """The study's unit of length, such as "mm". It labels lengths and converts nothing."""
    warnings: tuple[str, ...] = ()
    """The warnings from reading the study, which the result repeats."""
    effort: float = 1.0
    """The search's budget, as a multiple of the usual."""
    method: Method = _CORRECTOR
    """How curves are followed, as the study's `[solver]` table states it."""
    measures: Measures | None = None
    """The study's `[measures]`, which `Result` takes care of."""
    hurried: bool = False
    """Whether this is a frame of a drag, in a study whose problem type `hurries`."""
    read_study: Callable[[Mapping[str, Any]], Any] = _cannot_read
    """Reads a table as a `HeldStudy` of any installed type, for a problem type that makes studies and solves them.

    If the table has "parameters", those of the study that is being solved are added to them.
    """


class Result:
    """The answer to a study. It does not change once `Problem.solve` has returned it.

    From then on each entry of `to_dict` is also an attribute, and the arrays that the result holds are read-only. A
    result can be pickled if its attributes can, and it equals another whose public attributes are equal.
    """

    branches: Sequence[Branch] = ()
    """The traced branches, along which the window's cursor can move."""
    ranges: Mapping[str, Variable] = {}
    """The branches' variables with their ranges, by name."""
    refusal: StudyError | None = None
    """Set this, and warn of it, where a study is bad input but can still be drawn and mended by pointer.

    The window shows the result. `locuslab.solve`, and so the command line, raises the error.
    """
    _finished = False
    _study_measures: Measures | None = None

    def __init__(self, problem: "Problem", settings: Values, request: Request, warnings: Sequence[str] = ()) -> None:
        self.problem = problem
        self.settings = settings
        self.searched, self.effort, self.hurried = request.search, request.effort, request.hurried
        self.title, self.length_unit = request.title, request.length_unit
        self.warnings = (*request.warnings, *warnings)
        self._study_measures = request.measures

    @property
    def type(self) -> str:
        """The name of the problem type that was solved."""
        return self.problem.name

    @property
    def solved(self) -> bool:
        """Whether there is anything to show. If there is not, the summary says why."""
        return True

    @property
    def summary(self) -> str:
        """The answer in a few words, as `Problem.summary` gives it."""
        return ask(self.problem, "summary", self)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as dicts, lists, strings and numbers that JSON can hold, with None in place of NaN."""
        return {"type": self.type, "summary": self.summary, "warnings": list(self.warnings), **self._measure_fields()}

    def measures_at(self, at: Point | Points) -> dict[str, Any]:
        """Return each of the study's measures by name: a number at one point, or an array at many."""
        measured = self._measured_curves
        return {name: measured.read(index, at) for index, name in enumerate(measured.names)} if measured else {}

    def turns_for_measures(self) -> Mapping[str, float]:
        """Return what measures add to the branches' variables, by name, if angles must count their whole turns."""
        return {}

    @cached_property
    def _measured_curves(self) -> Measured | None:
        if self._study_measures is None:
            return None
        drawn = (
            ask(self.problem, "drawn_place", self) if self._study_measures.graph.uses_drawn and self.branches else None
        )
        turns = self.turns_for_measures() if self.branches else {}
        return Measured(
            self._study_measures, self.branches, drawn, turns, lambda: ask(self.problem, "quantities", self)
        )

    def _measure_fields(self) -> dict[str, Any]:
        if not (measured := self._measured_curves):
            return {}
        fields = {name: dict.fromkeys(("min", "max", "mean", "rms")) for name in measured.names}
        for name, (least, greatest, mean, rms) in measured.statistics.items():
            fields[name] = dict(zip(fields[name], plain(np.array([least.value, greatest.value, mean, rms]))))
        return {"measures": fields}

    def to_lazy_dict(self) -> dict[str, Any]:
        """Return what `to_dict` does, for the JSON export. A long list may be an iterator, so that it streams."""
        return self.to_dict()

    def _freeze(self) -> None:
        freeze(self, (self.problem, vars(self).get("settings")))

    def _further_entries(self) -> Mapping[str, Any]:
        """Return at least those entries of `to_dict` for which the class has no attribute."""
        return self.to_dict()

    def _entries(self) -> Mapping[str, Any]:
        """Return the further entries, cached and read-only. There are none until they and the result are finished."""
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
        if not isinstance(other, Result) or type(other) is not type(self):
            return NotImplemented
        own, theirs = (each._study_measures and each._study_measures.meaning for each in (self, other))
        return own == theirs and same_contents(self, other)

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
        tables = [(each.title, each.columns, [row.cells for row in each.rows]) for each in all_tables(self)]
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
    """A problem type: its settings, how a study of it is solved, and how the result is shown.

    One instance serves every study of the type, on any thread, so it must keep nothing but caches. In each method, `p`
    is the study's settings. Raise `StudyError` for bad input; any other exception is reported as the plugin's fault.
    """

    name: str = ""
    """The word that a study's `type` key gives to choose this problem type, in lower case."""
    title: str = ""
    """The problem type's name in the menus."""
    settings: Mapping[str, Setting] = {}
    """The keys that a study of this type may have, in the order of the form."""
    manual: str | os.PathLike[str] = ""
    """The Markdown file that Help opens: its whole path, or the name of a page of LocusLab's own manual."""
    invitation: tuple[str, str] | None = None
    """What a newcomer may have come to do, such as "Design a linkage", and the example that this opens."""
    templates: Sequence[str] = ()
    """The names of the examples that the New menu offers."""
    starter: Changes = {}
    """The stored values, by path, that a study from the New menu has in place of the defaults."""
    starter_title: str = "Default"
    """What the New menu calls that study, if there are templates beside it."""
    tools: Sequence[Tool] = ()
    """The pointer tools beside the viewport."""
    actions: Sequence[Action] = ()
    """The menu entries that make a new study from the open one, which may be of another type."""
    commands: Sequence[Command] = ()
    """The buttons and menu entries that edit the open study from its result."""
    exporters: Sequence[Exporter] = ()
    """The export formats that this type offers beside the standard ones."""
    previews: bool = True
    """Whether the window shows the branches through the seeds while it waits for the search."""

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
        """Pickle a registered problem type by its name, as a class is pickled."""
        return vars(self).get("_reference") or super().__reduce_ex__(protocol)

    def check(self, p: Values) -> None:
        """Raise `StudyError` if settings that are each valid do not go together. Every edit calls this."""

    def locked(self, p: Values) -> Collection[str]:
        """Return the paths of the settings that the form must not let the user change."""
        return ()

    def solve(self, p: Values, request: Request) -> Result | Job[Result]:
        """Solve a study and return its `Result`. The window calls this on a background thread.

        To show progress, or partial results as they come, return a `Job` that yields them and returns the last.
        """
        raise NotImplementedError

    def searches(self, p: Values) -> bool:
        """Return whether this study has branches to search for. If not, no request has `search`.

        Nor has it a `previous` result, unless it is `hurried`.
        """
        return True

    def hurries(self, p: Values) -> bool:
        """Return whether this study's answers may be rougher during a drag, so that they keep up with the pointer.

        Those results are then `hurried`, and have no search. The window solves the study again when the drag ends.
        """
        return False

    def mechanism(self, p: Values) -> Mechanism:
        """Return the study's mechanism, for other problem types to work on. It may raise `StudyError`."""
        raise NotImplementedError

    def mechanism_outline(self, p: Values) -> Mechanism:
        """Return the mechanism for its names, units and dimensions alone. It need have no `drawn` pose.

        Every edit of a study that holds this one calls it, so override it if `mechanism` takes time to assemble.
        """
        return self.mechanism(p)

    @property
    def offers_mechanism(self) -> bool:
        """Whether this problem type overrides `mechanism`."""
        return type(self).mechanism is not Problem.mechanism

    def automatic(self, p: Values) -> Changes:
        """Return the values, by path, that optional settings take when turned on, where not their defaults."""
        return {}

    def renamed(self, table: dict[str, Any], key: str, old: str, new: str) -> Changes:
        """Return the further changes to a study's `table` when a row of the grid at `key` is renamed `old` to `new`."""
        return {}

    def summary(self, result: Any) -> str:
        """Return the answer in a few words, with no full stop, for the status bar."""
        return "Solved"

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        """Return the numbers by which designs are compared, besides the study's measures."""
        return ()

    def kind_of_answer(self, result: Any) -> str:
        """Return a few words that are the same for all results of one kind. A design map has a colour for each."""
        return "Solved" if result.solved else "No answer"

    def assembly_of(self, result: Any) -> Hashable:
        """Return what tells a mechanism's assembly from its others. The optimiser keeps it the same."""
        return None

    def scene(self, result: Any) -> Scene:
        """Return the part of the picture that does not move with the cursor. It is made on a background thread."""
        return Scene()

    def start(self, result: Any) -> Point | None:
        """Return the point at which the cursor starts. By default that is the first branch's seed."""
        return result.branches[0].at_length(result.branches[0].seed_arc) if result.branches else None

    def measurables(self, p: Values) -> Measurables:
        """Return what the formulas of a study's `[measures]` may name. Only a type that overrides this has measures.

        Each edit of a study with measures calls this, so keep it light.
        """
        return Measurables({})

    def drawn_place(self, result: Any) -> Mapping[str, float] | None:
        """Return the variables, by name, in the pose that a measure's `drawn` means. By default that is `start`."""
        start = self.start(result)
        return dict(zip(start.values, start.place.tolist())) if start else None

    def play_direction(self, result: Any) -> tuple[str, float] | None:
        """Return a variable and a sign, if playback should set out the way that changes that variable by that sign."""
        return None

    def scene_at(self, result: Any, point: Point) -> Sequence[Item]:
        """Return the items that move with the cursor, at `point`.

        The window calls this for every frame, so keep it light.
        """
        return ()

    def clock(self, result: Any, branch: Branch) -> Floats:
        """Return a rising number for each point of a branch. Playback makes that number rise at a steady rate."""
        return branch.arcs

    def pose(self, result: Any, point: Point) -> Changes:
        """Return the changes that make `point` the seed.

        Each edit stores them, so that a mechanism keeps its assembly.
        """
        return {}

    def marks(self, result: Any, point: Point | None, control: Control) -> Iterable[tuple[str, Sequence[Mark]]]:
        """Yield pairs of a setting's path and the marks on its slider.

        This runs in the background when the user pauses, so it may be slow. `point` is the cursor, and `control`
        cancels.
        """
        return ()

    def quantities(self, result: Any) -> Sequence[Quantity]:
        """Return every quantity that can be plotted along the branches. The CSV export has a column for each."""
        return ()

    def plots(self, result: Any) -> Sequence[Plot]:
        """Return the plots that the window shows until the user chooses others."""
        return ()

    def figures(self, result: Any) -> Sequence[Figure]:
        """Return figures of numbers that do not lie along a branch. They fill the docks that the plots leave free."""
        return ()

    def canvases(self, result: Any) -> Sequence[Canvas]:
        """Return further pictures, which the window shows beside the viewport."""
        return ()

    def cards(self, result: Any) -> Sequence[Card]:
        """Return the answers among which the user chooses. While a `hurried` result has none, the last ones stay."""
        return ()

    def tables(self, result: Any) -> Sequence[Table]:
        """Return the tables that the window shows below the viewport, and that `locuslab run` prints."""
        return ()
