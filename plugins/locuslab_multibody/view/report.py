"""A chain's loads as one HTML page that needs no other file."""

from collections.abc import Mapping, Sequence
from datetime import date
from importlib.metadata import version
from typing import Any

from locuslab.plugin import Figure, Plot, Point, Row, Scene, StudyError, Table, all_tables, plotted, report_page

from ..model.systems import TIME
from ..result import MultibodyResult
from . import comparison, graph, quantities

_HOW = (
    "The bodies are rigid, the joints have no friction, and the drives move as is stated. An effort is positive in the "
    "direction of its joint's axis, and a spring's force when it pushes. A reaction that rigid bodies do not determine "
    "has no number. Peaks are found by sampling and narrowing, and are not proved."
)


def _parts(result: MultibodyResult) -> list[Table]:
    model, unit = result.model, result.unit
    names, places = model.chain.bodies, [f"{axis} ({unit})" for axis in "xyz"]
    bodies = [Row((name, float(mass), *at.tolist())) for name, mass, at in zip(names, model.masses, model.centres)]
    joints = [
        Row((each.name, each.kind, names[each.parent], names[each.child], *each.at)) for each in model.chain.joints
    ]
    springs = [
        Row((each.name, each.ends[0].name, each.ends[1].name, each.stiffness, each.free_length, each.damping))
        for each in model.springs
    ]
    gears = [Row((*each.joints, each.ratio)) for each in result.settings.couplings]
    tables = (
        Table("Bodies and their centres of mass", ("Body", "Mass (kg)", *places), bodies[1:]),
        Table("Joints, as drawn", ("Joint", "Type", "Parent", "Child", *places), joints),
        Table(
            "Springs",
            ("Spring", "From", "To", f"Stiffness (N/{unit})", f"Free length ({unit})", f"Damping (N s/{unit})"),
            springs,
        ),
        Table("Couplings", ("First joint", "Second joint", "Ratio"), gears),
    )
    return [table for table in tables if table.rows]


def page(result: Any, cursor: Point | None) -> bytes:
    """Render the report. Raises `StudyError` if there is no motion in time."""
    if not (isinstance(result, MultibodyResult) and result.loaded):
        raise StudyError("there are no loads to report: those need a motion in time, from a drive for each freedom")
    p, shown = result.settings, [*quantities.efforts(result), *quantities.powers(result), *quantities.springs(result)]
    plots = [Plot(TIME, tuple(each.name for each in shown)), *quantities.plots(result)[1:]]
    plots += [Plot(TIME, (name,)) for name in result.measures_at(result.branches[0])]
    compared: dict[str, Figure | Scene] = {figure.title: figure for figure in comparison.figures(result)}
    facts = {
        "Report made": f"{date.today().isoformat()}, by LocusLab {version('locuslab')}",
        "Motion": f"From 0 to {result.ranges[TIME].high:.6g} s, driven at {', '.join(p.drives)}",
        "Gravity": f"{', '.join(f'{part:g}' for part in p.gravity)} m/s²",
    }
    sections: list[tuple[str, Sequence[Table], Mapping[str, Figure | Scene]]] = [
        ("The loads", [table for table in all_tables(result) if table.rows], plotted(result, plots) | compared),
        ("The machine", _parts(result), {"Bodies and joints": graph.canvas(result.model.chain, "").scene}),
    ]
    return report_page(result.title or "Loads", result.summary, result.warnings, facts, sections, [_HOW])
