"""What stands still while a linkage moves: its joints' paths, their tolerance bands, and the special points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import (
    Branch,
    Curve,
    CurveResult,
    Floats,
    Handle,
    Item,
    MarkerShape,
    Patch,
    Result,
    Row,
    SpecialPoint,
    Table,
    Tone,
    Values,
    markers,
    regions,
    trace,
    with_unit,
)
from locuslab.plugin import special_table as every_variable

from ..analysis.straightness import StraightStretch
from ..analysis.tolerance import PathDeviations
from ..model import GROUND, Kinematics, Structure

_MOST_GUIDES = 16  # more faint paths would be only clutter
_MOST_NAMED = 6  # paths in the legend
_HIGHLIGHT = 0.025  # of a straight stretch's length, to each side

Namer = Callable[[SpecialPoint], tuple[str, MarkerShape]]


def axes(result: Result) -> list[str]:
    """Return the labels of the scene's axes."""
    return [axis + (f" ({result.length_unit})" if result.length_unit else "") for axis in "xy"]


def items(
    result: CurveResult,
    structure: Structure,
    traced: Sequence[str],
    deviations: Sequence[PathDeviations],
    namer: Namer,
    backwards: bool,
) -> list[Item]:
    """Return what stands still in a linkage's scene: the paths, their bands, and the special points.

    If the input runs `backwards`, so do the paths' arrowheads.
    """
    others = [joint for joint in structure.joints if joint not in (*traced, *structure.links[GROUND].joints)]
    others = others if len(others) <= _MOST_GUIDES else []
    found: list[Item] = []
    for branch, each in zip(result.branches, deviations):
        found += [Patch(each.band(joint).polygons, branch.index, "Tolerance band", branch.index) for joint in traced]
    for branch in result.branches:
        found += [Curve(branch[f"joints.{joint}"], Tone.GUIDE, 1.0, branch=branch.index) for joint in others]
    for branch in reversed(result.branches):  # the drawn circuit goes on top, where two circuits share a path
        found += _traced_paths(result, branch, structure.input, traced, backwards)
    marked = markers(result, lambda point: point[f"joints.{traced[0]}"], namer)
    found += [
        marker
        for marker, special in zip(marked, result.special_points)
        if (marker.point or not result.branches) and not is_at_a_dead_point(result, special, structure)
    ]
    return [*found, *regions(result, lambda box: box.outputs[f"joints.{traced[0]}"])]


def _traced_paths(
    result: CurveResult, branch: Branch, input: str, traced: Sequence[str], backwards: bool
) -> Iterator[Curve]:
    """Yield the paths with their timing dots. Their colours tell the circuits apart if all are shown, or else them."""
    p, travel = result.settings, np.append(0, np.abs(np.diff(branch[input])).cumsum())
    steps = np.linspace(0, travel[-1], round(p.timing_dots) + 1)[:: -1 if backwards else 1]
    by_joint = len(traced) > 1 and not (p.all_circuits and len(result.branches) > 1)
    for number, joint in enumerate(traced):
        path = branch[f"joints.{joint}"]
        dots = np.column_stack([np.interp(steps, travel, part) for part in path.T]) if p.timing_dots else None
        legend = f"Path of {joint}" if by_joint and len(traced) <= _MOST_NAMED else ""
        yield Curve(path, branch.index + number * by_joint, branch=branch.index, legend=legend, dots=dots)


def rest_of_circuit(whole: Kinematics, place: Floats, traced: Sequence[str]) -> Iterator[Curve]:
    """Yield, faintly, the paths of a pose's circuit beyond its stroke, as far as they can be followed at once."""
    for branch in trace(whole.equations, [place], past_stalls=False).branches[:1]:
        for joint in traced:
            yield Curve(branch[f"joints.{joint}"], Tone.MUTED, 1.0, True, legend="Beyond the stroke", framed=False)


def stretch_handle(p: Values, straights: Sequence[tuple[str, StraightStretch]]) -> Iterator[Handle]:
    """Yield the knob by which the user says which part of a path is meant to be straight."""
    middles = (each.points[f"joints.{joint}"][len(each.points.arcs) // 2] for joint, each in straights)
    place = p.straight_through if p.straight and p.straight_through else next(middles, None)
    if place is not None:
        hint = "Choose the part of the path that is to be straight"
        yield Handle("straight", place, lambda start, now: {"straight_through": now[:2].tolist()}, hint, colour=Tone.Y)


def is_at_a_dead_point(result: CurveResult, special: SpecialPoint, structure: Structure) -> bool:
    """Return whether an output's limit is only a dead point further on, where all before it turns back."""
    if special.kind != "fold" or special.variable == structure.input:
        return False
    branch = result.branches[special.point.branch]
    return any(abs(dead.arc - special.point.arc) < 1e-7 * branch.length for dead in branch.folds(structure.input))


def highlight(joint: str, straight: StraightStretch) -> Patch:
    """A broad stroke under the stretch."""
    start, end = straight.points[f"joints.{joint}"][[0, -1]]
    aside = _HIGHLIGHT * (end - start)[::-1] * (-1, 1)
    corners = [start - aside, end - aside, end + aside, start + aside]
    return Patch([corners], Tone.Y, "Straight stretch", straight.points.index)


def straight_table(
    result: CurveResult, structure: Structure, straights: Sequence[tuple[str, StraightStretch]]
) -> Table:
    """Tabulate the straightest stretch of each traced path."""
    input, unit = result.quantity(structure.input), result.length_unit
    rows = []
    for joint, (points, arcs, length, width) in straights:
        values = input.read(points)
        first, last = input.shown((np.unwrap(values) if input.cycle else values)[[0, -1]]).tolist()
        cells = points.index + 1, joint, f"{length:.4g}", f"{width:.2g}", f"{first:.4g} to {last:.4g}"
        rows.append(Row(cells, points.point(len(points.arcs) // 2), arcs))
    columns = "Circuit", "Joint", with_unit("Length", unit), with_unit("Within", unit), input.heading(unit)
    return Table("Straight stretches", columns, rows, "No stretch is so straight.")


def special_table(result: CurveResult, namer: Namer, structure: Structure) -> Table:
    """Tabulate the special points, with the input and the output before the other variables."""
    table = every_variable(result, "circuit", namer)
    names = dict.fromkeys(filter(None, (structure.input, structure.output, *structure.parts)))
    order = [0, 1, *(2 + structure.variables.index(name) for name in names)]
    rows = [
        replace(row, cells=[row.cells[column] for column in order], subject=row.subject and order.index(row.subject))
        for row in table.rows
    ]
    return replace(table, columns=[table.columns[column] for column in order], rows=rows)
