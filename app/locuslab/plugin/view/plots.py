"""Quantities along a branch, and the plots and tables that show them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from locuslab.engine import ANGLE, LENGTH, Point, Points

from ..colours import Colour, Tone
from ..interaction.editing import Changes
from ..settings.single import DEGREES
from .heat_map import HeatMap
from .scene import MarkerShape

SOLVER_GROUP = "Solver"
"""The `group` of the quantities that tell how well a curve was solved, and nothing about the curve itself."""


def unit_text(unit: str, length_unit: str) -> str:
    """Return a unit as people read it: "°" for `ANGLE`, and the study's `length_unit` in place of `LENGTH`."""
    return {ANGLE: DEGREES, LENGTH: length_unit}.get(unit, unit.replace(LENGTH, length_unit or "unit"))


def significant(value: float, digits: int) -> str:
    """Write a number to so many digits. One below ten million keeps all its whole digits, and so has no exponent."""
    return f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e7 else f"{value:.{digits}g}"


def with_suffix(number: str, unit: str) -> str:
    """Put a unit after a number, as in "3 mm" and "30°"."""
    return f"{number}{unit}" if unit in ("", "°") else f"{number} {unit}"


def with_unit(label: str, unit: str) -> str:
    """Put a unit after a label, as in "Length (mm)". An empty unit is left out."""
    return f"{label} ({unit})" if unit else label


@dataclass(frozen=True)
class Quantity:
    """A number at every point, which can be plotted against any other and is exported."""

    name: str
    label: str
    read: Callable[[Points | Point], Any]
    """Return an array for many points and a number for one, as `lambda at: at["xyz"][..., 0]` does."""
    unit: str = ""
    cycle: tuple[float, float] | None = None
    """The period into which a plot wraps it."""
    logarithmic: bool = False
    unbounded: bool = False
    """Whether it has poles, whose peaks a plot then leaves out of view."""
    peak: Point | None = None
    """A point that is marked on its line."""
    group: str = ""
    """The heading under which the window lists it."""
    decades: bool = False
    """Whether its axis is by powers of ten at first. Unlike a `logarithmic` residual, it keeps all its digits."""

    @classmethod
    def of(cls, output: str, label: str, unit: str = "") -> "Quantity":
        """Make the quantity for one of a problem type's `outputs` that is a single number."""
        return cls(output, label, itemgetter(output), unit)

    def shown(self, value: Any) -> Any:
        """Convert a value to the unit that people read, which for an angle is degrees."""
        return np.degrees(value) if self.unit == ANGLE else value

    def heading(self, length_unit: str) -> str:
        """Return the label with its unit, as an axis or a column has it."""
        return with_unit(self.label, unit_text(self.unit, length_unit))


@dataclass(frozen=True)
class Plot:
    """A plot of the quantities named in `y` against the one named `x`, along the branches.

    The user may choose others.
    """

    x: str
    y: tuple[str, ...]
    rivals: str = ""
    """If the quantities are one thing found in several ways, its name. Each then has a colour of its own."""


@dataclass(frozen=True, eq=False)
class Series:
    """A part of a `Figure`: a line through the places (`x`, `y`), or with a `shape` a marker at each.

    NaN breaks a line. A click on a place goes to its entry in `points`, or makes its entry in `changes`.
    """

    x: ArrayLike
    y: ArrayLike
    colour: Colour = Tone.INK
    shape: MarkerShape | None = None
    legend: str = ""
    dashed: bool = False
    points: Sequence[Point | None] = ()
    changes: Sequence[Changes | None] = ()


@dataclass(frozen=True, eq=False)
class Figure:
    """A plot of numbers that do not lie along a branch.

    `x` and `y` are the axes' headings, and state the units. `cursor` gives the place (x, y) at which a point of a
    branch is marked, or a list of such places.
    """

    title: str
    x: str
    y: str
    series: Sequence[Series]
    cursor: Callable[[Point], ArrayLike] | None = None
    when_empty: str = "Nothing to plot"
    heat_map: HeatMap | None = None
    """A value at each place of the plane, which is drawn under the series."""
    logarithmic: tuple[bool, bool] = (False, False)
    """Whether x and whether y is drawn by powers of ten. A figure with a heat map has neither."""


@dataclass(frozen=True)
class Row:
    """One row of a `Table`, with a cell for each column.

    If it has a `point`, a click moves the cursor there, and the row has that branch's colour.
    """

    cells: Sequence[str | float | int]
    point: Point | None = None
    arcs: tuple[float, float] | None = None
    """The stretch of the branch that it stands for, and is highlighted on. It may run past a closed one's end."""
    changes: Changes | None = None
    """If given, the row has a button that makes these changes to the study, as one undo step."""
    subject: int | None = None
    """The index of the column that the row is about, which the window keeps in view and sets in bold."""
    cell_points: Mapping[int, Point | None] = field(default_factory=dict)
    """By the index of a column, the point to which a click on that cell goes, if that is not `point`."""
    changes_at: Callable[[Point], Changes] | None = None
    """Gives what the button changes in place of `changes`, if that depends on the cursor and there is one."""


@dataclass(frozen=True)
class Table:
    """A table for the window, the terminal or a CSV export. `when_empty` is shown in place of no rows."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
    when_empty: str = "None."
    pane: int | None = None
    """Tables of one pane are its tabs. By default, each has a pane of its own."""
    verb: str = "Apply"
    """The word on the buttons of the rows that have `changes`."""
    note: str = ""
    """A sentence on how to read the table."""
    units_by_row: bool = False
    """Whether each row has its own unit. The window then gives each number its own precision."""
