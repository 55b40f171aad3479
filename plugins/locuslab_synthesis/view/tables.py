"""The tables of the linkage that is shown, and a function's figure."""

import math
from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Figure, Row, Series, Table, capitalised, with_unit

from ..answer import SynthesisResult
from ..checking.bounds import lengths_of
from ..checking.candidate import EXACT, Candidate, outputs
from ..task import Task
from ..words import amount
from .cards import choosing, error_of
from .targets import TARGET, xy


def tables(result: SynthesisResult) -> Iterator[Table]:
    """Yield the tables. Which they are depends on the task alone, so that none comes or goes in a drag."""
    answer, task, unit = result.answer, result.answer.task, result.length_unit
    shown = answer.shown
    if task and answer.moves and len(task) == 5:
        yield from _exact(result, task)
    yield _targets(shown, task) if shown and task else Table("Targets", (), (), "No linkage is shown.", pane=0)
    rows = [Row(("-".join(pair), length)) for pair, length in lengths_of(shown.motion)] if shown else []
    yield Table("Links", ("Joints", with_unit("Distance", unit)), rows, "No linkage is shown.", pane=1)
    if task and task.kind == "path" and result.settings.linkage is None:
        rows = [
            Row((number, f"No: {fault}" if fault else "Yes"), changes=choosing(twin) if twin and not fault else None)
            for number, (twin, fault) in enumerate(answer.cognates, 1)
        ]
        note = "Roberts' cognates are the two other four-bars whose tracers follow the same curve."
        yield Table("Cognates", ("Cognate", "Does it serve?"), rows, "Only a four-bar has them.", 1, "Choose", note)
    if task:
        rows = [
            Row(
                (
                    number,
                    each.proposal.title,
                    error_of(each, task),
                    math.degrees(each.motion.least_transmission),
                    each.size,
                ),
                changes=choosing(each),
            )
            for number, each in enumerate(answer.candidates, 1)
        ]
        columns = "Candidate", "Family", "Largest error", "Transmission (°)", with_unit("Size", unit)
        yield Table("Candidates", columns, rows, "None.", 1, "Choose")


def _targets(shown: Candidate, task: Task) -> Table:
    motion, unit = shown.motion, task.length_unit
    branch, input = motion.result.branches[0], motion.study.settings.input
    turns = shown.proposal.turns if shown.proposal.slides else np.degrees(shown.proposal.turns)
    misses = np.where(np.abs(shown.misses) > EXACT * task.error_size, shown.misses, 0.0)
    columns = {with_unit("Input", unit if shown.proposal.slides else "°"): turns}
    columns[with_unit("Error", "°" if task.angular else unit)] = np.degrees(misses) if task.angular else misses
    columns |= (
        {"Angle error (°)": np.degrees(shown.angle_misses * (shown.angle_misses > EXACT))}
        if task.kind == "poses"
        else {}
    )
    first = branch[input][0]
    travels = np.abs(branch[input] - first)
    wanted = (motion.targets.inputs - first) * np.sign(branch[input][-1] - first)
    points = branch.at_lengths(np.interp(wanted % math.tau if task.full_turn else wanted, travels, branch.arcs))
    rows = [
        Row((number, *cells), point)
        for number, (cells, point) in enumerate(zip(np.transpose([*columns.values()]).tolist(), points), 1)
    ]
    return Table("Targets", ("Target", *columns), rows, pane=0, note="Click a row to put the linkage at that target.")


def _exact(result: SynthesisResult, task: Task) -> Iterator[Table]:
    answer = result.answer
    assert answer.moves
    dyads, rows = answer.moves.dyads[0] if answer.by_hand or not result.hurried else [], []
    for each in answer.exact:
        changes = {"pivots": xy([dyad.fixed for dyad in each.dyads]).tolist(), "chosen": None}
        rows.append(
            Row((*(dyads.index(dyad) + 1 for dyad in each.dyads), capitalised(each.fault) or "Sound"), changes=changes)
        )
    rows.sort(key=lambda row: row.cells[2] != "Sound")
    none = "No two real dyads exist, so no four-bar passes these poses exactly."
    yield Table("Exact four-bars", ("Input dyad", "Other dyad", "Verdict"), rows, none, 0, "Show")
    rows = [
        Row((number, *xy(dyad).ravel().tolist(), amount(abs(dyad.moving - dyad.fixed), task, 5)))
        for number, dyad in enumerate(dyads, 1)
    ]
    note = "Each pin of the body is given as it is in the first pose."
    yield Table(
        "Dyads", ("Dyad", "Pivot x", "Pivot y", "Pin x", "Pin y", "Length"), rows, "None is real.", 0, note=note
    )


def function_figure(shown: Candidate, task: Task) -> Figure:
    """Plot a function generator's error, or the output of a swing."""
    motion, unit, factor = shown.motion, task.length_unit if task.slides else "°", 1 if task.slides else math.degrees(1)
    travel = 1 if shown.proposal.slides else math.degrees(1)
    inputs, made = motion.whole.inputs - motion.whole.inputs[0], outputs(task, motion, motion.whole)
    words, marks = "Output", task.outputs
    if task.kind == "function":
        used, guide = np.abs(inputs) <= abs(shown.proposal.turns[-1]) + 1e-9, task.guide.ravel()
        inputs = inputs[used]
        made = made[used] - np.interp(np.abs(inputs), np.abs(guide.real), guide.imag) + shown.misses[0]
        words, marks = "Error", shown.misses
    series = (
        Series(inputs * travel, made * factor, 0),
        Series(shown.proposal.turns * travel, marks * factor, TARGET, "dot", "Targets"),
    )
    across = with_unit("Input", task.length_unit if shown.proposal.slides else "°")
    return Figure(f"{words} of the function" if words == "Error" else "Swing", across, with_unit(words, unit), series)
