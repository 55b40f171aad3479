"""A card for each candidate, and the figure of the trade between error and transmission angle."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from locuslab.plugin import (
    Card,
    Changes,
    Curve,
    Figure,
    Item,
    Link,
    Marker,
    Scene,
    Series,
    Tone,
    capitalised,
    with_unit,
)

from ..answer import SynthesisResult, output_marks
from ..checking.candidate import EXACT, Candidate
from ..families import GROUND
from ..task import Task
from ..words import amount, error_in_words
from .targets import TARGET, xy

_BAR = 0.3  # of the usual width


def choosing(candidate: Candidate) -> Changes:
    """Return the changes that choose a candidate."""
    return {"chosen": candidate.proposal.chosen, "pivots": None}


def error_of(candidate: Candidate, task: Task) -> str:
    """Write a candidate's largest error."""
    if candidate.error(task) <= EXACT:
        return "none"
    if candidate.swing:
        return f"{error_in_words(candidate.largest, task, 2)} at a time ratio of {candidate.swing.time_ratio:.2f}"
    turned = f", {math.degrees(candidate.angle_misses.max()):.2g}°" if task.kind == "poses" else ""
    return error_in_words(candidate.largest, task, 2 if turned else 3) + turned


def cards(result: SynthesisResult) -> Iterator[Card]:
    """Yield the cards. The linkage in the viewport comes first if the list does not have it."""
    answer = result.answer
    if result.hurried:
        return
    if answer.by_hand and not answer.shown:
        joints = answer.by_hand.design.joints
        scene = Scene([Link(xy([joints[a], joints[b]]), Tone.FAULT, width=_BAR) for a, b in ("OA", "AB", "BQ")], True)
        yield Card("Your pivots", (), scene, verdicts=[(f"Rejected: {answer.by_hand.fault}", False)], chosen=True)
    if answer.shown and not any(each is answer.shown for each in answer.candidates):
        title = "Your pivots" if answer.by_hand else "Nearest miss" if answer.shown.breaches else "Shown"
        yield _card(result, answer.shown, title)
    if answer.remedy:
        yield _card(result, answer.remedy, "Nearest sound one")
    for number, candidate in enumerate(answer.candidates, 1):
        yield _card(
            result, candidate, f"{number}. {candidate.proposal.title}{f', {candidate.remark}' * bool(candidate.remark)}"
        )


def _card(result: SynthesisResult, candidate: Candidate, title: str) -> Card:
    task, motion, proposal = result.answer.task, candidate.motion, candidate.proposal
    assert task
    angle, joints = math.degrees(motion.least_transmission), motion.whole.joints
    facts = [*_errors(candidate, task)]
    facts += [("Transmission", f"{math.floor(angle + 1e-6)}°")] if angle == angle else []
    facts.append(("Size", amount(candidate.size, task)))
    marks = task.points if task.traced else output_marks(candidate, task)
    items: list[Item] = [Curve(xy(task.guide.ravel() if task.traced else marks), TARGET, 1.0, dashed=not task.traced)]
    items += [Curve(xy(joints[proposal.tracer][::2]), Tone.INK, 1.0)] if task.traced else []
    items += [Marker(xy(joints[pivot][0]), "triangle", Tone.MUTED) for pivot in motion.study.settings.links[GROUND]]
    scene = Scene(items, True, extent=xy(np.concatenate([path[::8] for path in joints.values()])))
    chosen = candidate is result.answer.shown
    changes = None if chosen else choosing(candidate)
    at = partial(_moving, candidate, task.full_turn)
    return Card(title, facts, scene, at, list(_verdicts(candidate, task)), chosen, changes, result.study_of(candidate))


def _errors(candidate: Candidate, task: Task) -> Iterator[tuple[str, str]]:
    if candidate.swing:
        yield "Swing", error_in_words(candidate.swing.travel, task, 4)
        yield "Time ratio", f"{candidate.swing.time_ratio:.3f}"
        return
    yield "Error", error_of(candidate, task)
    if task.traced and candidate.error(task) > EXACT:
        yield "RMS error", error_in_words(math.sqrt(np.mean(candidate.misses**2)), task, 2)
    yield "Stray", error_in_words(candidate.stray, task, 2) if candidate.stray > EXACT * task.error_size else "none"


def _verdicts(candidate: Candidate, task: Task) -> Iterator[tuple[str, bool]]:
    yield f"{'Proved' if candidate.proved else 'Traced'}: no circuit, branch or order defect", True
    yield from ((capitalised(words), False) for words in candidate.breaches.values())
    if candidate.robustness and task.link_tolerance:
        survives, angle = candidate.robustness
        off, least = f"±{amount(task.link_tolerance, task)}", f", at {math.degrees(angle):.0f}°" * (angle == angle)
        yield f"Survives {off}{least}" if survives else f"May jam if made {off} off", survives


def _moving(candidate: Candidate, laps: bool, share: float) -> Sequence[Item]:
    """Return the links in one of the solved poses. A stroke goes out and back."""
    whole, p = candidate.motion.whole, candidate.motion.study.settings
    index = round((share if laps else (1 - math.cos(math.tau * share)) / 2) * (len(whole.inputs) - 1))
    tones = {p.input: Tone.DRIVEN, p.output: Tone.SECOND}
    return [
        Link(xy([whole.joints[joint][index] for joint in joints]), tones.get(link, Tone.FIRST), layer, width=_BAR)
        for layer, (link, joints) in enumerate(vars(p.links).items())
        if link != GROUND
    ]


def trade(result: SynthesisResult) -> Figure:
    """Plot each candidate's error against its transmission angle. If all are exact, their strays or sizes are."""
    answer, task = result.answer, result.answer.task
    own = [
        each for each in (*answer.candidates, answer.shown) if each and not math.isnan(each.motion.least_transmission)
    ]
    words, unit, values = "Error", result.length_unit, [each.largest for each in own]
    if task and own and max(each.error(task) for each in answer.candidates or own) <= EXACT:
        words, values = (
            ("Stray", [each.stray for each in own]) if task.kind == "path" else ("Size", [each.size for each in own])
        )
    if task and task.angular and words == "Error":
        unit, values = "°", np.degrees(values).tolist()
    angles = [math.degrees(each.motion.least_transmission) for each in own]
    titles, series = list(dict.fromkeys(each.proposal.title for each in own)), []
    for colour, title in zip((Tone.Z, Tone.Y, Tone.X, Tone.SECOND, Tone.DRIVEN, Tone.FIRST, Tone.MUTED), titles):
        rows = [index for index, each in enumerate(own) if each.proposal.title == title]
        changes = [choosing(own[index]) for index in rows]
        series.append(Series(np.take(angles, rows), np.take(values, rows), colour, "dot", title, changes=changes))
    series += [Series(angles[-1:], values[-1:], Tone.INK, "ring", "Shown")] if own and own[-1] is answer.shown else []
    if task and own:  # a lone place after the gap draws nothing, but keeps like angles from filling the axis
        bound = math.degrees(task.least_transmission)
        series.append(Series([bound, bound, np.nan, bound + 15], [0, max(values), np.nan, 0], Tone.MUTED, dashed=True))
    return Figure(
        f"{words} and transmission",
        "Least transmission angle (°)",
        with_unit(words, unit),
        series,
        when_empty="No candidate yet",
    )
