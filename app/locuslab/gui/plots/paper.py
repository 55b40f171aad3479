"""A plot as a figure for a paper: black on white, with whole headings and a legend, as PDF, SVG or PNG.

It is drawn by matplotlib from plain numbers, so any thread may make the file.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Figure, HeatMap, MarkerShape, on_paper

from ..widgets.theme import LIGHT
from .axis import AxisStyle
from .contents import PlotContents
from .heat_map import category_colour

FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}

_INCHES = 4.8, 3.3
_MARKERS = {"dot": "o", "ring": "o", "diamond": "D", "square": "s", "cross": "X", "triangle": "^"}
_DASHES = "-", "--", "-.", ":"  # so that quantities differ in grey print too
_MOST_NAMED = 8  # branches in the legend
_MOST_LABELLED = 6  # marked points
_BACKING = {"facecolor": "white", "linewidth": 0, "alpha": 0.8, "pad": 0.5}
_LETTERS_ACROSS = 80
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # a user's label stays text
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "axes.linewidth": 0.7,
    "axes.formatter.useoffset": False,
    "xtick.direction": "in",
    "ytick.direction": "in",
}


class Stroke(NamedTuple):
    """A line, or with a `shape` some markers, against the left axis or the right."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    legend: str = ""
    dash: str = "-"
    shape: MarkerShape | None = None
    side: int = 0


@dataclass(frozen=True)
class PaperPlot:
    """All that a figure needs. `axes` and `ranges` are for the horizontal axis, the left one, and any right one."""

    axes: Sequence[AxisStyle]
    ranges: Sequence[Sequence[float]]
    """In positions on the axes."""
    strokes: Sequence[Stroke] = field(default_factory=list)
    heat_map: HeatMap | None = None
    equal_scales: bool = False

    def file(self, extension: str) -> bytes:
        """Return the figure in one of the `FORMATS`."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure as Sheet

        with rc_context(_STYLE):  # type: ignore[arg-type]
            sheet, buffer = Sheet(_INCHES, layout="constrained"), io.BytesIO()
            self._draw(sheet)
            sheet.savefig(buffer, format=extension[1:], dpi=600)
        return buffer.getvalue()

    def _draw(self, sheet: Any) -> None:
        left = sheet.add_subplot()
        panes = [left, *([left.twinx()] if len(self.axes) > 2 else [])]
        named = _shade(sheet, left, self.heat_map) if self.heat_map else {}
        for x, y, colour, legend, dash, shape, side in self.strokes:
            look = {"marker": _MARKERS[shape], "linestyle": "", "markersize": 4.5} if shape else {"linestyle": dash}
            [drawn] = panes[side].plot(x, y, color=colour, linewidth=1.3, zorder=3 if shape else 2, **look)
            named.setdefault(legend, drawn)
        if not (self.equal_scales or len(panes) > 1):
            _label_marks(left, self.strokes)
        for pane, name, style, ends in zip([left, *panes], "xyy", self.axes, self.ranges):
            _set_axis(pane, name, style, ends)
        left.grid(color="0.9", linewidth=0.5)
        left.set_axisbelow(True)
        if self.equal_scales:
            left.set_aspect("equal")
        named.pop("", None)
        if named:
            columns = min(len(named), 3, max(_LETTERS_ACROSS // (max(map(len, named)) + 6), 1))
            sheet.legend(named.values(), named, loc="outside upper center", ncols=columns, frameon=False)
            sheet.set_figheight(_INCHES[1] + 0.17 * max(len(named) // columns - 2, 0))


def _label_marks(pane: Any, strokes: Sequence[Stroke]) -> None:
    """Write beside each marked point, such as a bifurcation, its value on the horizontal axis, if there are few."""
    marks = (zip(np.ravel(each.x), np.ravel(each.y)) for each in strokes if each.shape and each.legend)
    places = {(x, y) for own in marks for x, y in own if np.isfinite([x, y]).all()}
    for x, y in sorted(places) if len(places) <= _MOST_LABELLED else ():
        words = f"{x:.4g}".replace("-", "−")
        pane.annotate(words, (x, y), (0, 6), textcoords="offset points", ha="center", size=7.5, bbox=_BACKING)


def _set_axis(pane: Any, name: str, style: AxisStyle, ends: Sequence[float]) -> None:
    from matplotlib import ticker

    axis = getattr(pane, f"{name}axis")
    pane.set(**{f"{name}label": style.heading, f"{name}scale": "log" if style.logarithmic else "linear"})
    pane.set(**{f"{name}lim": np.power(10.0, ends) if style.logarithmic else ends})
    if style.logarithmic:
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(ticker.LogFormatter(minor_thresholds=(1, 0.4)))
    elif style.angular and 150 < ends[1] - ends[0] < 1500:
        axis.set_major_locator(
            ticker.MultipleLocator(next(step for step in (30, 45, 90, 180) if 8.5 * step > np.ptp(ends)))
        )


def _shade(sheet: Any, pane: Any, heat_map: HeatMap) -> dict[str, Any]:
    """Draw a heat map, and return the legend's entries for its categories."""
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    cells = [np.asarray(each, float) for each in (heat_map.x, heat_map.y, heat_map.values)]
    blanks = {name: f"{0.9 * 0.76**index:.2f}" for index, name in enumerate(heat_map.blanks)}
    for grey, mask in zip(blanks.values(), heat_map.blanks.values()):
        pane.pcolormesh(*cells[:2], np.where(mask, 0, np.nan), cmap=ListedColormap([grey]), rasterized=True)
    greys = {name: Patch(color=grey) for name, grey in blanks.items()}
    if not heat_map.categories:
        sheet.colorbar(pane.pcolormesh(*cells, rasterized=True), label=heat_map.label)
        return greys
    colours: list[Any] = [category_colour(index, LIGHT).getRgbF() for index in range(len(heat_map.categories))]
    pane.pcolormesh(*cells, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(colours) - 0.5, rasterized=True)
    return {name: Patch(color=colour) for name, colour in zip(heat_map.categories, colours)} | greys


def plot_strokes(contents: PlotContents) -> list[Stroke]:
    """Return the lines and the marked points of a plot of quantities."""
    strokes, several, shown = [], len(contents.ups) > 1, contents.shown
    noun = getattr(shown.study.problem, "branch_noun", "branch").capitalize()
    for trace in sorted(contents.traces, key=lambda trace: (contents.is_faint(trace), *trace[:2])):
        branch, number, line = trace
        colour = LIGHT.quantity(number).name() if several else on_paper(shown.colours[branch])
        legend = f"{noun} {branch + 1}" if 1 < len(contents.traces) <= _MOST_NAMED else ""
        legend = contents.ups[number].label if several else legend
        if contents.is_faint(trace):
            colour, legend = f"{colour}48", f"On another {noun.lower()}"
        strokes.append(Stroke(line.x, line.y, colour, legend, _DASHES[number % 4], side=contents.sides[number]))
    for point, shape, name, numbers in contents.marked:
        places = contents.places(point)
        strokes += [
            Stroke([places[k][0]], [places[k][1]], "black", name, shape=shape, side=contents.sides[k]) for k in numbers
        ]
    return strokes


def figure_strokes(figure: Figure) -> list[Stroke]:
    """Return the series of a plugin's figure."""
    return [
        Stroke(each.x, each.y, on_paper(each.colour), each.legend, "--" if each.dashed else "-", each.shape)
        for each in figure.series
    ]
