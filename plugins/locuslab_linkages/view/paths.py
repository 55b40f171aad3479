"""What stands still while a linkage moves: its joints' paths, their tolerance bands, and the special points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from locuslab.plugin import (
    Curve,
    CurveResult,
    Item,
    MarkerShape,
    Patch,
    Result,
    SpecialPoint,
    Table,
    Tone,
    markers,
    regions,
)
from locuslab.plugin import special_table as every_variable

from ..analysis.tolerance import Deviations
from ..model import GROUND, Structure

_MOST_GUIDES = 16  # more faint paths would be only clutter

Namer = Callable[[SpecialPoint], tuple[str, MarkerShape]]


def axes(result: Result) -> list[str]:
    return [axis + (f" ({result.length_unit})" if result.length_unit else "") for axis in "xy"]


def items(
    result: CurveResult, structure: Structure, traced: Sequence[str], deviations: Sequence[Deviations], namer: Namer
) -> list[Item]:
    others = [joint for joint in structure.joints if joint not in (*traced, *structure.links[GROUND].joints)]
    others = others if len(others) <= _MOST_GUIDES else []
    found: list[Item] = []
    for branch, each in zip(result.branches, deviations):
        found += [Patch(each.band(joint).polygons, branch.index, "Tolerance band", branch.index) for joint in traced]
    for branch in result.branches:
        found += [Curve(branch[f"joints.{joint}"], Tone.GUIDE, 1.0, branch=branch.index) for joint in others]
    for branch in reversed(result.branches):  # the drawn circuit goes on top, where two circuits share a path
        found += [Curve(branch[f"joints.{joint}"], branch.index, branch=branch.index) for joint in traced]
    marked = markers(result, lambda point: point[f"joints.{traced[0]}"], namer)
    found += [marker for marker in marked if marker.point or not result.branches]
    return [*found, *regions(result, lambda box: box.outputs[f"joints.{traced[0]}"])]


def special_table(result: CurveResult, namer: Namer, structure: Structure) -> Table:
    """With the input and the output before the other variables."""
    table = every_variable(result, "circuit", namer)
    names = dict.fromkeys(filter(None, (structure.input, structure.output, *structure.variables)))
    order = [0, 1, *(2 + structure.variables.index(name) for name in names)]
    rows = [replace(row, cells=[row.cells[column] for column in order]) for row in table.rows]
    return replace(table, columns=[table.columns[column] for column in order], rows=rows)
