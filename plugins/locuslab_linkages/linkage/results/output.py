"""A study's output where that is a point or a measure, and the swing of any output."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from locuslab.plugin import CurveResult, Quantity, Row, Table, Values, all_quantities, plain, unit_text

from ...analysis.circuits import swing
from ...analysis.output import Swing, swings
from ...model import Structure
from ..building.references import variables_of

_ROUNDING = 1e-11


def output_point(p: Values) -> str:
    """Return the joint that is the output, or "" if that is no joint."""
    return p.output if p.output in p.joints and p.output not in variables_of(p) else ""


def output_measure(p: Values) -> str:
    """Return the measure that is the output, or "" if that is no measure."""
    return "" if p.output in (None, *p.joints, *variables_of(p)) else p.output


def output_quantities(result: CurveResult) -> list[Quantity]:
    """Return the two coordinates of an output that is a point, or the measure that is the output."""
    point, measure = output_point(result.settings), output_measure(result.settings)
    if not (point or measure):
        return []
    quantities = {each.name: each for each in all_quantities(result)}
    if point:
        return [quantities[f"{point}.{axis}"] for axis in "xy"]
    return [each for each in quantities.values() if each.label == measure][-1:]


def _swings(result: CurveResult, input: str, quantities: Sequence[Quantity]) -> Sequence[Swing]:
    return swings(result.branches[0], lambda at: np.array([each.read(at) for each in quantities]), input)


def output_table(result: CurveResult, input: str) -> list[Table]:
    """Tabulate the limits of an output that is a point or a measure. Any other output has no table of its own."""
    if not (quantities := output_quantities(result)):
        return []
    rows = []
    for quantity, (least, greatest, (low, high), ratio) in zip(quantities, _swings(result, input, quantities)):
        rounding = _ROUNDING * max(abs(least), abs(greatest))
        numbers = [float(quantity.shown(each * (abs(each) > rounding))) for each in (least, greatest, greatest - least)]
        cells = ["no bound"] * 3 if quantity.unbounded else [each if math.isfinite(each) else "–" for each in numbers]
        unit = unit_text(quantity.unit, result.length_unit)
        rows.append(
            Row(
                (
                    quantity.label,
                    unit,
                    *cells,
                    f"{ratio:.3f}" if ratio and numbers[2] and not quantity.unbounded else "–",
                ),
                high,
                cell_points={2: low},
            )
        )
    return [Table("Output", ("Output", "Unit", "Least", "Greatest", "Swing", "Time ratio"), rows, units_by_row=True)]


def swing_of(result: CurveResult, structure: Structure) -> Any:
    """Return how far the output goes on the first branch: for a point in x and in y, and None if it turns fully."""
    branch, output, measure = result.branches[0], structure.output, output_measure(result.settings)
    if measure and output_quantities(result)[0].unbounded:
        return None
    if measure:
        [found] = swings(branch, lambda at: np.array([result.measures_at(at)[measure]]), structure.input)
        return plain(np.array(found.greatest - found.least))
    if not output:
        return [each.greatest - each.least for each in _swings(result, structure.input, output_quantities(result))]
    return swing(result, output)
