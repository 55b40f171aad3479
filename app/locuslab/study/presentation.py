"""A solved study with all that its plugin says about it: what the window draws."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from locuslab.host import blaming
from locuslab.plugin import (
    Arrow,
    Branch,
    Canvas,
    Card,
    Curve,
    CurveResult,
    Figure,
    Floats,
    Item,
    Marker,
    Patch,
    Plot,
    Point,
    Quantity,
    Region,
    Result,
    Scene,
    Table,
)
from locuslab.plugin.problem.asking import ask, refuse
from locuslab.plugin.problem.expectations import unknown_name
from locuslab.plugin.problem.measure_views import MEASURES, all_quantities, all_tables
from locuslab.plugin.view.plots import SOLVER_GROUP, significant, unit_text, with_suffix

from .readings import Readings
from .study import Study

_MAY_BE_ROUNDING = 1e-6
_MOST_MATCHED = 64  # matching costs the square of the number of branches


@dataclass(frozen=True, eq=False)
class Presentation:
    """A study, its result, and the scene, plots and tables that its plugin gives for it."""

    study: Study
    result: Result
    summary: str
    scene: Scene
    quantities: Mapping[str, Quantity]
    series: Readings
    plots: Sequence[Plot]
    tables: Sequence[Table]
    colours: Sequence[int]
    """The index in the palette of each branch's colour."""
    seed: Point | None
    """The point at which the cursor starts."""
    figures: Sequence[Figure]
    canvases: Sequence[Canvas]
    cards: Sequence[Card]
    _focused: dict[int, Scene] = field(default_factory=dict)

    def scene_for(self, cursor: Point | None) -> Scene:
        """Return the scene to draw. A focused scene leaves out what belongs to other branches than the cursor's."""
        if cursor is None or not self.scene.focused:
            return self.scene
        if cursor.branch not in self._focused:
            own = [item for item in self.scene.items if _branch_of(item) in (None, cursor.branch)]
            self._focused[cursor.branch] = replace(self.scene, items=own)
        return self._focused[cursor.branch]

    def branches_for(self, cursor: Point | None) -> Sequence[Branch]:
        """Return the branches that are shown when the cursor is at this point."""
        return [self.result.branches[cursor.branch]] if cursor and self.scene.focused else self.result.branches

    def timeline(self, branch: int) -> Floats:
        """Return the time, from 0 to 1, at which playback reaches each point of a branch. Raises `PluginError`."""
        with blaming(self.study.problem):
            clock = np.asarray(ask(self.study.problem, "clock", self.result, self.result.branches[branch]))
            return (clock - clock[0]) / (clock[-1] - clock[0])

    def looks_like(self, other: "Presentation") -> bool:
        """Return whether another answer for the same study has nothing different to draw or list."""

        def outline(each: "Presentation") -> tuple[object, ...]:
            lengths = [branch.length for branch in each.result.branches]
            return lengths, [[row.cells for row in table.rows] for table in each.tables]

        plain = not any(isinstance(item, Region) for item in (*self.scene.items, *other.scene.items))
        plain = plain and not (self.scene.idle or other.scene.idle or self.figures or self.canvases or self.cards)
        plain = plain and not any(row.changes for table in (*self.tables, *other.tables) for row in table.rows)
        return plain and outline(self) == outline(other)

    def tidied(self, quantity: Quantity, value: float, point: Point) -> float:
        """Return a quantity's shown value at a point, or zero if it is only rounding.

        A value that is as tiny as those beside it, on a line that keeps to one side of zero, is no rounding.
        """
        if not 0 < abs(value) < _MAY_BE_ROUNDING or quantity.group == SOLVER_GROUP:
            return value + 0.0
        values = np.nan_to_num(self.series[quantity.name][point.branch], posinf=0, neginf=0)
        arcs, sizes = self.series.points[point.branch].arcs, np.abs(values)
        beside = np.interp(point.arc + np.array([-1e-2, 1e-2]) * arcs[-1], arcs, sizes).min()
        usual = np.median(sizes) if quantity.unbounded else sizes.max()
        if (span := self.result.ranges.get(quantity.name)) and span.low < 0 < span.high:
            return 0.0 if abs(value) <= 1e-11 * max(usual, 1e-3 * (span.high - span.low)) else value
        one_sided = values.min() > 0 or values.max() < 0
        return 0.0 if abs(value) <= 1e-11 * (beside if one_sided else usual) else value

    def in_words(self, quantity: Quantity, point: Point) -> str:
        """A quantity's label, value and unit, with what is only rounding shown as zero."""
        value = self.tidied(quantity, float(quantity.shown(quantity.read(point))), point)
        return (
            f"{quantity.label} {with_suffix(significant(value, 4), unit_text(quantity.unit, self.study.length_unit))}"
        )

    def items_at(self, point: Point | None, heading: float = 1.0) -> Sequence[Item]:
        """Return the scene's items that move with the cursor, at this point. Raises `PluginError`.

        `heading` is -1 while the cursor runs against the arc length, which reverses the velocities.
        """
        with blaming(self.study.problem):
            items = ask(self.study.problem, "scene_at", self.result, point) if point else self.scene.idle
        if heading > 0:
            return items
        return [
            replace(each, vector=np.negative(each.vector)) if isinstance(each, Arrow) and each.follows_play else each
            for each in items
        ]

    def play_direction(self) -> tuple[str, float] | None:
        """Return the variable and the sign that say which way playback sets out, if any. Raises `PluginError`."""
        with blaming(self.study.problem):
            return ask(self.study.problem, "play_direction", self.result)


def present(study: Study, result: Result, previous: Presentation | None = None) -> Presentation:
    """Ask a result's plugin for all that the window shows.

    Branches keep their colours from `previous`. Raises `PluginError`.
    """
    problem = study.problem
    if previous and previous.study is study and _only_confirms(result, previous.result):
        with blaming(problem):
            return replace(previous, result=result, summary=result.summary)
    with blaming(problem):
        quantities = {quantity.name: quantity for quantity in all_quantities(result)}
        plots = ask(problem, "plots", result)
        for plot in plots:
            if found := unknown_name((plot.x, *plot.y), quantities, "quantity"):
                refuse(problem, "plots", f"a Plot with {'text for its y' if isinstance(plot.y, str) else found}")
        plotted = {name for plot in plots for name in (plot.x, *plot.y)}
        plotted |= {name for name, quantity in quantities.items() if quantity.group == MEASURES}
        scene, figures, canvases = (ask(problem, member, result) for member in ("scene", "figures", "canvases"))
        plotted |= previous.series.used.copy() if previous else set()
        series = Readings(result, quantities, plotted, scene.focused)
        colours = _colours(result.branches, previous)
        return Presentation(
            study,
            result,
            result.summary,
            scene,
            quantities,
            series,
            plots,
            all_tables(result),
            colours,
            ask(problem, "start", result),
            figures,
            canvases,
            ask(problem, "cards", result),
        )


def _only_confirms(searched: Result, traced: Result) -> bool:
    """Return whether a search proved the traced curves and added nothing, as it usually does in a drag."""
    if not (isinstance(searched, CurveResult) and isinstance(traced, CurveResult)) or searched.solutions:
        return False
    outlines = [([branch.length for branch in each.branches], len(each.special_points)) for each in (searched, traced)]
    return searched.coverage == "proved" and not traced.searched and outlines[0] == outlines[1]


def _branch_of(item: Item) -> int | None:
    if isinstance(item, Marker):
        return item.point.branch if item.point else None
    return item.branch if isinstance(item, Curve | Patch) else None


def _colours(branches: Sequence[Branch], previous: Presentation | None) -> list[int]:
    earlier = previous.result.branches if previous else ()
    if not previous or not branches or not 0 < len(earlier) * len(branches) <= _MOST_MATCHED**2:
        return list(range(len(branches)))
    sketches = [[_sketch(branch) for branch in each] for each in (branches, earlier)]
    if sketches[0][0].shape != sketches[1][0].shape:
        return list(range(len(branches)))
    gaps = np.linalg.norm(np.array(sketches[0])[:, None] - np.array(sketches[1])[None], axis=2)
    kept: dict[int, int] = {}
    for pair in np.argsort(gaps, axis=None).tolist():
        new, old = divmod(pair, len(earlier))
        if new not in kept and previous.colours[old] not in kept.values():
            kept[new] = previous.colours[old]
    free = (slot for slot in itertools.count() if slot not in kept.values())
    return [kept[index] if index in kept else next(free) for index in range(len(branches))]


def _sketch(branch: Branch) -> Floats:
    """Return a branch's centre, by which it is recognised after an edit.

    Outputs are preferred, since they do not wrap.
    """
    places = np.column_stack(list(branch.outputs.values()) or [branch.points])
    return np.diff(branch.arcs) @ np.nan_to_num(places[1:]) / branch.length
