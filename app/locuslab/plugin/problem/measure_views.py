"""A result's measures as quantities to plot and export, and as a table."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from locuslab.engine import Point, Points

from ..measures.extremes import Extreme
from ..measures.measuring import Measured
from ..view.plots import Figure, Plot, Quantity, Row, Series, Table, unit_text, with_suffix
from ..view.scene import Scene
from ..wording import listed
from .asking import ask

MEASURES = "Measures"
"""The group of the measures among the quantities, and the title of their table."""

_PLOTTED = 361  # points


def all_quantities(result: Any) -> list[Quantity]:
    """Return the quantities of a result's problem type, followed by the measures of its study."""
    own: Sequence[Quantity] = ask(result.problem, "quantities", result)
    return [*own, *_measures(result, {each.name for each in own})]


def _measures(result: Any, taken: set[str]) -> list[Quantity]:
    if not (measured := result._measured_curves):
        return []
    quantities = []
    for index, (name, found) in enumerate(measured.statistics.items()):
        unit, factor = measured.measures.unit(name, result.length_unit)
        read, poles = (
            partial(_read, measured, index, factor),
            math.isinf(found.least.value) or math.isinf(found.greatest.value),
        )
        quantities.append(
            Quantity(f"{name} (measure)" if name in taken else name, name, read, unit, unbounded=poles, group=MEASURES)
        )
    return quantities


def _read(measured: Measured, index: int, factor: float, at: Point | Points) -> Any:
    return factor * measured.read(index, at)


def all_tables(result: Any) -> list[Table]:
    """Return the table of a result's measures, if its study has any, followed by those of its problem type."""
    own: Sequence[Table] = ask(result.problem, "tables", result)
    return [*filter(None, [_table(result)]), *own]


def _table(result: Any) -> Table | None:
    if not (measured := result._measured_curves):
        return None
    over = measured.measures.offered.over
    columns = ["Measure", "Unit", "Least", "Greatest", "Mean", "RMS"]
    columns += [f"Least at {over}", f"Greatest at {over}"] if over else []
    rows = []
    for quantity, (name, (least, greatest, mean, rms)) in zip(_measures(result, set()), measured.statistics.items()):
        factor = measured.measures.unit(name, result.length_unit)[1]
        numbers = [_cell(quantity, factor * each) for each in (least.value, greatest.value, mean, rms)]
        places = [_place(result, over, each) for each in (least, greatest) if over]
        points = {column: least.point for column, words in enumerate(columns) if words.startswith("Least")}
        cells = name, unit_text(quantity.unit, result.length_unit), *numbers, *places
        rows.append(Row(cells, greatest.point, cell_points=points))
    branch = (
        f"the first {getattr(result.problem, 'branch_noun', 'branch')}" if len(result.branches) > 1 else "the curve"
    )
    note = f"Over {branch}. The mean and the RMS are over {f'the travel of {over}' if over else 'its length'}."
    note += f" This study does not determine {listed(measured.lacking)}." if measured.lacking else ""
    return Table(MEASURES, columns, rows, "There is no curve to measure.", note=note, units_by_row=True)


def _cell(quantity: Quantity, value: float) -> float | str:
    return float(quantity.shown(value)) if math.isfinite(value) else "–" if math.isnan(value) else "no bound"


def _place(result: Any, variable: str, extreme: Extreme) -> str:
    """Return a variable's value at an extreme, with only as many digits as a flat extreme is sure to have."""
    if extreme.point is None:
        return "–"
    span = result.ranges[variable]
    shown = Quantity(variable, "", float, span.unit).shown
    value = round(float(shown(extreme.point[variable])), 5 - math.ceil(math.log10(shown(span.high - span.low))))
    return with_suffix(f"{value + 0.0:g}", unit_text(span.unit, result.length_unit))


def plotted(result: Any, plots: Sequence[Plot]) -> dict[str, Figure | Scene]:
    """Return some plots of a result's first branch as figures by their titles, for a report."""
    quantities, branch = {each.name: each for each in all_quantities(result)}, result.branches[0]
    points, figures = branch.at_lengths(np.linspace(0, branch.length, _PLOTTED)), dict[str, Figure | Scene]()
    for plot in plots:
        x = quantities[plot.x]
        for unit in dict.fromkeys(quantities[name].unit for name in plot.y):
            lines = [quantities[name] for name in plot.y if quantities[name].unit == unit]
            series = [
                Series(x.shown(x.read(points)), y.shown(y.read(points)), number, legend=y.label * (len(lines) > 1))
                for number, y in enumerate(lines)
            ]
            title, heading = listed(each.label for each in lines), lines[0].heading(result.length_unit)
            heading = heading.removeprefix(lines[0].label).strip(" ()") if len(lines) > 1 else heading
            figures[title] = Figure(title, x.heading(result.length_unit), heading, series)
    return figures
