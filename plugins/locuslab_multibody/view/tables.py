"""The peaks, the chart of what is determined, and the other tables."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Floats, Point, Row, StudyError, Table, all_quantities

from ..fields import batch_size
from ..loads.derivatives import ORDERS
from ..loads.reactions import COMPONENTS
from ..model.systems import TIME
from ..result import MultibodyResult
from . import comparison, quantities
from .quantities import PARTLY, UNKNOWN, effort_unit, reaction_unit, usual

_AFTER_DRAG = "…"


def _cell(value: float) -> float | str:
    return float(value) if np.isfinite(value) else UNKNOWN


def _cells(values: Floats) -> list[list[float | str]]:
    """Return a matrix as rows of cells, with a word in place of each entry that is not finite."""
    cells = values.astype(object)
    cells[~np.isfinite(values)] = UNKNOWN
    return cells.tolist()


def _peaks(result: MultibodyResult) -> Table:
    rows = [
        Row(
            [
                each.label.replace(PARTLY, ", at least"),
                value,
                *((each.unit, each.peak[TIME]) if each.peak else ("", "")),
            ],
            each.peak,
        )
        for each, value in quantities.loads(result)
    ]
    return Table("Peaks", ("Load", "Peak", "Unit", "Time (s)"), rows, "Nothing is determined.", pane=0)


def _actuators(result: MultibodyResult) -> Table:
    """Tabulate what sizes a motor or a cylinder."""
    model, found = result.model, [value for _, value in quantities.loads(result)]
    powers, rows = found[len(found) - len(model.actuators) :], []
    for k, joint in enumerate(model.actuators):
        peaks = [each if isinstance(each, str) else abs(each) for each in (found[k], powers[k])]
        rms, work = (_AFTER_DRAG,) * 2 if result.hurried else (_cell(each[k]) for each in result.duty)
        cells = peaks[0], rms, effort_unit(model, k), peaks[1], work
        rows.append(Row((model.chain.joints[joint].name, *cells)))
    columns = "Actuator", "Peak effort", "RMS effort", "Unit", "Peak power (W)", "Net work (J)"
    return Table("Actuators", columns, rows, pane=0, units_by_row=True)


def _determined(result: MultibodyResult) -> Table:
    axes = result.settings.axes
    known = result.at(result.branches[0]).known(axes)
    marks = np.where(np.isfinite(known).all(axis=0), "●", np.where(usual(known), "◐", "○"))
    rows = [Row([joint.name, *own]) for joint, own in zip(result.model.chain.joints, marks.tolist())]
    rows.sort(key=lambda row: -row.cells[1:4].count("○"))  # few rows are in view, so the worst come first
    return Table(f"Determined in {axes} axes", ("● is known, ○ is not", *COMPONENTS), rows, pane=1)


def _shared(result: MultibodyResult) -> list[Table]:
    model, along = result.model, result.at(result.branches[0])
    if not (sharing := along.sharing):
        return []
    efforts = [sharing.efforts(name) for name in sharing.offered]
    lines = {
        f"{model.chain.joints[joint].name} ({effort_unit(model, k)})": [each[:, k] for each in efforts]
        for k, joint in enumerate(model.actuators)
    }
    lines["Interaction force (N)"] = [*map(sharing.interaction, efforts)]
    lines["Internal load (N)"] = [*map(sharing.internal, efforts)]
    floor = 1e-10 * np.nan_to_num(np.abs(sharing.forces(efforts[0]))).max()
    rows = [
        Row([name, *(_cell(0.0 if (most := np.abs(each).max()) < floor else most) for each in own)])
        for name, own in lines.items()
    ]
    if sharing.platform.masses is None:
        rows[-1] = Row(["No point masses stand for the platform, so none is manipulating", *[""] * len(efforts)])
    return [Table("Distributions", ("Largest", *map(sharing.title, sharing.offered)), rows, pane=0)]


def _derivatives(result: MultibodyResult) -> list[Table]:
    if result.listed_derivatives is None:
        return []
    model, (points, found) = result.model, result.listed_derivatives
    pairs = [(model.chain.joints[a].name, model.chain.joints[d].name) for a in model.actuators for d in model.drives]
    rows = []
    for index, point in enumerate(points):
        t, numbers = point[TIME], np.column_stack([found[order][index].ravel() for order in ORDERS])
        rows += [Row([t, *pair, *cells], point) for pair, cells in zip(pairs, _cells(numbers))]
    return [
        Table("Derivatives", ("Time (s)", "Effort", "Drive", "By position", "By rate", "By acceleration"), rows, pane=1)
    ]


def _imported(result: MultibodyResult) -> list[Table]:
    columns = "Time (s)", "Ideal joints admit them", "Along a freedom (N)", "They are a solution", "Distance (N)"
    words = {True: "Yes", False: "No"}
    rows = [
        Row([each.t, words[each.admissible], _cell(each.work), words[each.balanced], _cell(each.distance)])
        for each in result.checks
    ]
    return (
        [Table("Imported", columns, rows, "They are all outside the motion.", pane=0)]
        if result.settings.reactions
        else []
    )


def tables(result: MultibodyResult) -> list[Table]:
    """Return the tables of a result, in the order in which they are shown."""
    if not (result.solved and result.loaded):
        return [Table("Peaks", ("Load", "Peak"), [], "Loads need a motion in time, from a drive for each freedom.")]
    compared = [comparison.table(result)] if result.compared else []
    return [
        *_imported(result),
        *compared,
        _peaks(result),
        _actuators(result),
        *_shared(result),
        _determined(result),
        *_derivatives(result),
    ]


def samples(result: MultibodyResult, cursor: Point | None) -> Iterator[Table]:
    """Yield the table of samples for export, some rows at a time. Raises `StudyError` if there is no motion in time."""
    if not (result.solved and result.loaded):
        raise StudyError("there are no samples: those need a motion in time, from a drive for each freedom")
    model, axes = result.model, result.settings.axes
    joints = model.chain.joints
    columns = ["t (s)", *(f"{joints[j].name} effort ({effort_unit(model, k)})" for k, j in enumerate(model.actuators))]
    columns += [f"sum {name}" for name in result.weights]
    columns += [
        f"{each.name} {part} {axes} ({reaction_unit(k)})" for each in joints for k, part in enumerate(COMPONENTS)
    ]
    own = [
        (column, name)
        for k, joint in enumerate(joints)
        for column, name in enumerate(joint.coordinates, model.topology.column(k))
    ]
    for order, per in (("", ""), (" rate", "/s"), (" acceleration", "/s²")):
        columns += [
            f"{name}{order} ({result.unit if model.topology.slides[column] else 'rad'}{per})" for column, name in own
        ]
    count = len(result.measures_at(result.branches[0]))
    measures = all_quantities(result)[-count:] if count else []
    columns += [each.heading(result.length_unit) for each in measures]
    columns += [f"{joints[k].name} power (W)" for k in model.actuators] + [
        f"{each.name} push (N)" for each in model.springs
    ]
    yield Table("Samples", columns, [])
    reached, size = result.reached(result.settings.times), batch_size(model, derivatives=False)
    for first in range(0, len(reached), size):
        times = reached[first : first + size]
        points, nearest = result.points_at(times)
        at, measured = result.at(points, nearest), [each.shown(each.read(points))[nearest] for each in measures]
        sums = [at.reactions.combined(weights, axes) for weights in result.weights.values()]
        motion = [each[:, [column for column, _ in own]] for each in (at.coordinates, at.rates, at.accelerations)]
        numbers = np.column_stack([times, at.efforts, *sums, at.known(axes).reshape(len(times), -1), *motion])
        numbers = np.column_stack([numbers, *measured, at.powers, at.spring_forces])
        yield Table("Samples", columns, [*map(Row, _cells(numbers))])
