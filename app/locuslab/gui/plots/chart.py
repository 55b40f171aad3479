"""A plot of quantities along the branches, which states their values at the cursor and under the pointer."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from locuslab.plugin import Floats, Plot, Point
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.plugin.view.plots import with_suffix

from ..state.playback import Playback
from ..state.session import Session
from ..state.study_view import PlotChoice
from ..viewport.interaction.picking import along_line
from ..viewport.render import ink
from ..widgets.theme import Theme
from . import key
from .area import REACH, PlotArea
from .axis import AxisStyle
from .contents import Marked, PlotContents, Trace

_LABEL_SIZE = 0.92  # of the font
_FOR_A_KEY_ROW = 75  # pixels of the plot's height
_WIDE_NUMBER = "88.88"
_LOW = 170  # pixels: a lower plot leaves its horizontal heading to the title bar
_HOVER_REACH = 40  # pixels
_MOST_SHRUNK = 4  # times, for the sake of equal scales that the user did not ask for


def line_colour(contents: PlotContents, trace: Trace, theme: Theme) -> QColor:
    """Return a line's colour: its quantity's where the plot has several, and otherwise its branch's."""
    several = len(contents.ups) > 1
    return theme.quantity(trace.number) if several else theme.branch(contents.shown.colours[trace.branch])


class Chart(PlotArea):
    """A plot of quantities along the branches, in which a drag with the left button moves the cursor."""

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        super().__init__(session, playback, theme)
        self.contents: PlotContents | None = None
        self.styles = AxisStyle(""), AxisStyle("")
        self.key: list[key.Entry] = []
        """The words above the plot: each quantity with its value at the cursor, and last the horizontal one."""
        self.ghosts: list[Trace] = []
        """The lines of the pinned results."""
        self._choice = PlotChoice()
        self._labelled: object = None  # what the axes were last labelled for, which a drag does not change
        self._drawn: list[tuple[Trace, Floats]] = []  # with the positions on the axes
        self._marks: list[tuple[Marked, Floats]] = []
        self._ready = True

    @property
    def plot(self) -> Plot | None:
        """The plot that is drawn, if any."""
        return self.contents.plot if self.contents else None

    @property
    def traces(self) -> list[Trace]:
        """The lines of the session's answer."""
        return self.contents.traces if self.contents else []

    def show_plot(self, plot: Plot | None, choice: PlotChoice, refit: bool = False) -> None:
        """Draw the session's answer. The ranges change only when they must, since that is most of the cost."""
        shown = self._session.shown
        refit = (
            refit
            or choice.unzoomed != self._choice.unzoomed
            or (self.plot is not None and plot not in (None, self.plot))
        )
        self.contents = PlotContents(shown, plot, self._session.cursor) if shown and plot else None
        self._choice, self._drawn, self._marks, self.ghosts = choice, [], [], []
        self.reading = ""
        if not (contents := self.contents):
            self._draw([], [], refit)
            return
        if not (self._session.dragging and self._labelled == (contents.plot, choice)):
            self._labelled = contents.plot, choice
            self._relabel()
        equal = contents.is_shape if choice.equal_scales is None else choice.equal_scales
        linear = not any(style.logarithmic for style in self.styles)
        self._most_shrunk = (np.inf if choice.equal_scales else _MOST_SHRUNK) if equal and linear else 0
        self._fit_second_axis(contents)
        ghosts = self.ghosts = list(self._ghosts(contents.plot))
        faint = pg.mkPen(self._theme.faint, width=1, style=Qt.PenStyle.DashLine) if ghosts else None
        pens = [QPen(faint) for _ in ghosts] + [self._pen(contents, trace) for trace in contents.traces]
        traces = [*ghosts, *contents.traces]
        lines = [np.column_stack(self._positions(trace.number, trace.line.x, trace.line.y)) for trace in traces]
        self._drawn = list(zip(traces, lines))[len(ghosts) :]
        self._marks = list(self._marks_on_lines(contents))
        spans = [self._positions(trace.number, *trace.line.spans) for trace in traces]
        self._draw(list(zip(lines, pens)), spans, refit, (choice.x_range, choice.y_range))

    def _marks_on_lines(self, contents: PlotContents) -> Iterator[tuple[Marked, Floats]]:
        """Yield each marked point with its positions on the drawn lines, which is far quicker than reading it."""
        lines = {trace[:2]: (trace.line.arcs, positions) for trace, positions in self._drawn}
        for marked in (each for each in contents.marked if (each.point.branch, 0) in lines):
            arc, own = marked.point.arc, (lines[marked.point.branch, number] for number in marked.numbers)
            yield marked, np.array([[np.interp(arc, arcs, column) for column in line.T] for arcs, line in own])

    def _ghosts(self, plot: Plot) -> Iterator[Trace]:
        for _, shown, cursor, _ in self._session.ghosts.pinned:
            if {plot.x, *plot.y} <= shown.quantities.keys():
                yield from PlotContents(shown, plot, cursor).traces

    def _pen(self, contents: PlotContents, trace: Trace) -> QPen:
        colour = line_colour(contents, trace, self._theme)
        if contents.is_faint(trace):
            return pg.mkPen(ink.faded(colour, 0.35), width=1.2)
        return pg.mkPen(colour, width=1 if self.styles[1].residual else 1.8)

    def show_cursor(self) -> None:
        before, now = self._placed, self._session.cursor
        if self.contents and len(self.contents.ups) > 1 and before and now and before.branch != now.branch:
            self.show_plot(self.contents.plot, self._choice._replace(x_range=self.zoom[0], y_range=self.zoom[1]))
        super().show_cursor()

    def _fit_second_axis(self, contents: PlotContents) -> None:
        """Scale the right axis so that its lines span what those of the left one do."""
        if len(contents.units) < 2:
            self.second_axis = None
            return
        (low, high), (second_low, second_high) = (
            _ends(
                [
                    self.styles[1].positions(each.line.spans[1])
                    for each in contents.traces
                    if contents.sides[each.number] == side
                ]
            )
            for side in (0, 1)
        )
        factor = (high - low) / (second_high - second_low)
        self.second_axis = low - factor * second_low, factor

    def _positions(self, number: int, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Convert the values of the quantity of this number, and of the horizontal one, to positions on the axes."""
        x, y = self.styles[0].positions(x), self.styles[1].positions(y)
        if self.contents and self.second_axis and self.contents.sides[number]:
            y = self.second_axis[0] + self.second_axis[1] * y
        return x, y

    def _on_axes(self, places: Sequence[tuple[float, float]]) -> Floats:
        return np.array([self._positions(number, *np.array(place)) for number, place in enumerate(places)], float)

    def _place_cursor(self, point: Point | None) -> Floats:
        contents, self.key = self.contents, []
        if not (contents and point):
            return np.zeros((0, 2))
        places, several = contents.places(point), len(contents.ups) > 1
        for number, (up, label, (_, y)) in enumerate(zip(contents.ups, contents.labels, places)):
            colour = self._theme.quantity(number) if several else None
            self.key.append(key.Entry(label if several else "", contents.in_words(up, y, point), colour))
        self.key.append(key.Entry("at", contents.in_words(contents.across, places[0][0], point)))
        return self._on_axes(places)

    def _relabel(self) -> None:
        if not (contents := self.contents):
            return
        styles = []
        for quantity, log, heading in (
            (contents.across, self._choice.log_x, contents.across_heading if self.height() > _LOW else ""),
            *(
                (contents.ups[contents.sides.index(side)], self._choice.log_y, self._heading(contents, side))
                for side in range(len(contents.units))
            ),
        ):
            logarithmic = (quantity.logarithmic or quantity.decades) if log is None else log
            styles.append(
                AxisStyle(
                    heading,
                    contents.unit(quantity) == "°",
                    logarithmic,
                    quantity.logarithmic,
                    quantity.group == MEASURES,
                )
            )
        self.styles = styles[0], styles[1]
        styles[2:] = [each._replace(logarithmic=styles[1].logarithmic) for each in styles[2:]]
        self._label(styles, self._key_rows(contents))

    def _key_rows(self, contents: PlotContents) -> int:
        """Return as many rows as name every line at any cursor, if the plot can spare them."""
        widest = [
            key.Entry(label, with_suffix(_WIDE_NUMBER, contents.unit(up)), self._theme.quantity(number))
            for number, (up, label) in enumerate(zip(contents.ups, contents.labels))
        ]
        return min(key.rows_for(self.fontMetrics(), self._key_width, widest), max(self.height() // _FOR_A_KEY_ROW, 1))

    def _heading(self, contents: PlotContents, side: int) -> str:
        heading = contents.heading(side)
        if self.fontMetrics().horizontalAdvance(heading) * _LABEL_SIZE > self._box.height() + 8 > 8:
            return contents.units[side].replace("°", "degrees")  # the title bar has its name
        return heading

    def _paint_over(self, painter: QPainter) -> str:
        contents, theme = self.contents, self._theme
        if not (contents and self._drawn):
            return "No curve to plot"
        if self.axes[0].logarithmic + self.axes[1].logarithmic and not any(pieces for pieces, _ in self._lines):
            return "Nothing is positive, as a logarithmic axis needs"
        marks = [(each.shape, each.point, places) for each, places in self._marks]
        for shape, point, places in [*marks, ("ring", self._placed, self._cursor)]:
            if point:
                self._paint_markers(painter, places, shape, theme.branch(contents.shown.colours[point.branch]))
        key.paint_values(painter, self._key_box(), self.key, theme)
        return ""

    def _nearest(self, position: QPointF, stay: bool = False) -> tuple[Point, int, str, float] | None:
        """Return the point under a position, its quantity's number, its name if it is marked, and how far it is.

        With `stay` it is on the cursor's branch.
        """
        pixel, cursor = np.array(position.toTuple()), self._session.cursor
        if not (self.contents and cursor):
            return None
        for marked, places in () if stay else self._marks:
            gaps = np.nan_to_num(np.linalg.norm(self.pixels(places) - pixel, axis=1), nan=np.inf)
            if gaps.min() <= REACH:
                return marked.point, marked.numbers[gaps.argmin()], marked.name, 0.0
        found = [(np.inf, 0, 0, 0.0)]
        for trace, positions in self._drawn:
            if trace.branch == cursor.branch or not stay:
                arc, distance = along_line(self.pixels(positions), pixel, trace.line.arcs)
                found.append((distance - (trace.branch == cursor.branch), trace.branch, trace.number, arc))
        distance, branch, number, arc = min(found)
        if not np.isfinite(distance + arc):
            return None
        return self.contents.shown.result.branches[branch].at_length(arc), number, "", distance

    def _go_to(self, position: QPointF, stay: bool) -> None:
        if found := self._nearest(position, stay):
            self._session.go_to(found[0])

    def _reading_at(self, position: QPointF) -> tuple[str, QPointF | None]:
        contents, found = self.contents, self._nearest(position)
        if not (contents and found and found[3] <= _HOVER_REACH):
            return "", None
        point, number, name, _ = found
        places = contents.places(point)
        words = [
            f"{quantity.label} {contents.in_words(quantity, value, point)}"
            for quantity, value in zip((contents.ups[number], contents.across), places[number][::-1])
        ]
        return "\n".join(filter(None, [name, *words])), ink.point(self.pixels(self._on_axes(places))[number].tolist())


def _ends(spans: Sequence[Floats]) -> tuple[float, float]:
    """Return the least and the greatest of some values, which are moved apart if they are the same."""
    values = np.concatenate([*spans, []])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
    room = 0.0 if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 1.0
    return low - room, high + room
