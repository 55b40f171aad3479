"""What a plot of quantities holds: its lines, its marked points, its axes' words and its values at a point."""

from collections.abc import Sequence
from typing import NamedTuple

from locuslab.plugin import LENGTH, Marker, MarkerShape, Plot, Point, Quantity, unit_text, with_unit
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.plugin.view.plots import significant, with_suffix
from locuslab.study.presentation import Presentation

from . import series
from .series import PlotLine


class Trace(NamedTuple):
    """The line of the plot's quantity of this `number`, along one branch."""

    branch: int
    number: int
    line: PlotLine


class Marked(NamedTuple):
    """A point that is marked on the lines of these quantities, by their numbers."""

    point: Point
    shape: MarkerShape
    name: str
    numbers: Sequence[int]


class PlotContents:
    """One `Plot` of an answer, in the units that people read. The screen and the paper both draw this."""

    def __init__(self, shown: Presentation, plot: Plot, cursor: Point | None) -> None:
        self.shown, self.plot, self._cursor = shown, plot, cursor
        self.across, self.ups = shown.quantities[plot.x], [shown.quantities[name] for name in plot.y]
        self.units = list(dict.fromkeys(map(self.unit, self.ups)))[:2]
        """The unit of the left axis, and that of the right one if there is one."""
        self.sides = [int(self.unit(up) != self.units[0]) for up in self.ups]
        """For each quantity, 0 for the left axis and 1 for the right."""
        self.traces = [
            Trace(branch.index, number, self._line(up, branch.index))
            for branch in reversed(shown.branches_for(cursor))
            for number, up in enumerate(self.ups)
        ]
        self._lines = {trace[:2]: trace.line for trace in self.traces}
        items = () if self.ups[0].logarithmic else shown.scene_for(cursor).items
        every = range(len(self.ups))
        self.marked = [
            *(
                Marked(each.point, each.shape, each.legend, every)
                for each in items
                if isinstance(each, Marker) and each.point
            ),
            *(Marked(up.peak, "triangle", "Peak", [number]) for number, up in enumerate(self.ups) if up.peak),
        ]

    def _line(self, up: Quantity, branch: int) -> PlotLine:
        x, y = (self.shown.series[each.name][branch] for each in (self.across, up))
        return series.line(self.across, x, up, y, self.shown.series.points[branch].arcs)

    def is_faint(self, trace: Trace) -> bool:
        """Tell whether a line is faint, as other branches than the cursor's are where colours mean quantities."""
        return len(self.ups) > 1 and self._cursor is not None and self._cursor.branch != trace.branch

    def unit(self, quantity: Quantity) -> str:
        """Return a quantity's unit as people read it."""
        return unit_text(quantity.unit, self.shown.study.length_unit)

    @property
    def across_heading(self) -> str:
        """The words for the horizontal axis."""
        return self.across.heading(self.shown.study.length_unit)

    def heading(self, side: int) -> str:
        """Return the words for the left axis, 0, or the right one, 1."""
        labels = [up.label for up, own in zip(self.ups, self.sides) if own == side]
        return with_unit(self.plot.rivals or series.titles(labels)[0], self.units[side])

    @property
    def labels(self) -> list[str]:
        """The quantities' labels, without the words that they share."""
        return series.distinct_words([up.label for up in self.ups])

    @property
    def is_shape(self) -> bool:
        """Whether it is one length against another, so that a circle should look like one."""
        both = (self.across, *self.ups)
        return len(both) == 2 and all(
            each.unit == LENGTH and each.name != "arc" and each.group != MEASURES and not each.unbounded
            for each in both
        )

    def places(self, point: Point) -> list[tuple[float, float]]:
        """Return where a point is on each quantity's line."""
        x, *ys = (float(each.shown(each.read(point))) for each in (self.across, *self.ups))
        lines = (self._lines.get((point.branch, number)) for number in range(len(ys)))
        return [line.place(point.arc, x, y) if line else (x, y) for line, y in zip(lines, ys)]

    def in_words(self, quantity: Quantity, value: float, point: Point) -> str:
        """Return a value with its unit. What is only rounding beside the rest of the branch is zero."""
        if value != value:
            return "undefined"
        digits = 2 if quantity.logarithmic else 5 if len(self.ups) < 3 else 4
        return with_suffix(significant(self.shown.tidied(quantity, value, point), digits), self.unit(quantity))
