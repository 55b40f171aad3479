"""A linkage that the user has sketched, and the parts of its motion from which a fit to a task starts."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from locuslab.plugin import (
    ANGLE,
    Adjustable,
    Branch,
    Control,
    Floats,
    Mechanism,
    StudyError,
)

from ..families import GROUND
from ..task import PIECES, Task
from .atlas import shares_along

_SAMPLES, _PHASES = 361, 24
_CLEAR = 0.04  # of a stretch, which is left out at each dead point


class Start(NamedTuple):
    """The input at the first target, and its travels from there to each. They are in radians or lengths."""

    first: float
    turns: Floats


def drawn_stretch(branch: Branch, mechanism: Mechanism, clear: float) -> tuple[Floats, bool]:
    """Return poses round the drawn one in order of rising input, and whether they are one whole turn that repeats.

    They reach over at most a turn. The share `clear` of their stretch is left out at each dead point.
    """
    input, length, spans = mechanism.inputs[0], branch.length, list(mechanism.variables.values())
    column, dead = list(mechanism.variables).index(input), [*branch.folds(input), *branch.crossings()]
    ends = (
        [point.arc + lap * length for point in dead for lap in (-1, 0, 1)]
        if branch.closed
        else [each.arc for each in dead]
    )
    before = max((arc for arc in ends if arc <= branch.seed_arc), default=0.0)
    after = min((arc for arc in ends if arc > branch.seed_arc), default=length)
    arcs = before + (after - before) * np.linspace(clear * bool(dead), 1 - clear * bool(dead), _SAMPLES)
    places = (
        branch.at_lengths(np.where((arcs < 0) | (arcs > length), arcs % length, arcs)).points[:, : len(spans)].copy()
    )
    turning = [span.unit == ANGLE for span in spans]
    places[:, turning] = np.unwrap(places[:, turning], axis=0)
    travels = np.abs(places[:, column] - places[0, column])
    laps = bool(branch.closed and not dead and turning[column] and abs(travels[-1] - math.tau) < 1e-6)
    places = places[travels < 0.95 * math.tau] if turning[column] and not laps else places
    return places[:: 1 if places[-1, column] > places[0, column] else -1], laps


class Sketch:
    """A sketched linkage and a task, with the stretch of its motion that holds the drawn pose."""

    def __init__(self, adjustable: Adjustable, tracer: str, task: Task, control: Control) -> None:
        self.adjustable, self.mechanism, self.tracer, self.task = adjustable, adjustable.mechanism, tracer, task
        mechanism, self.control = adjustable.mechanism, control
        names = list(mechanism.variables)
        self.input, self.output = (names.index(each[0]) for each in (mechanism.inputs, mechanism.outputs))
        self.slides = mechanism.variables[names[self.input]].unit != ANGLE
        self.link = self._carrier()
        if not task.traced and task.slides == (mechanism.variables[names[self.output]].unit == ANGLE):
            raise StudyError(
                f"the linkage's output is {names[self.output]}, which does not {'slide' if task.slides else 'turn'}",
                "output",
            )
        if not (circuits := mechanism.circuits(control=control).branches):
            raise StudyError("it does not move as it is drawn", "linkage")
        self.places, self.turns_fully = drawn_stretch(circuits[0], mechanism, _CLEAR)
        if task.full_turn and not self.turns_fully:
            raise StudyError(
                "as it is sketched, its input does not turn fully; change that, or allow it to rock", "full_turn"
            )

    def _carrier(self) -> str:
        carriers = [link for link, joints in self.adjustable.links.items() if self.tracer in joints and len(joints) > 1]
        if self.task.traced and (GROUND in carriers or (self.task.kind == "poses" and not carriers)):
            raise StudyError(f"{self.tracer} is not on a moving link that has two joints or more", "tracer")
        return max(carriers, key=lambda link: len(self.adjustable.links[link]), default="")

    def longest_link(self) -> float:
        """Return the sketch's longest link, scaled up if the task is larger than its motion or reaches further."""
        task, joints = self.task, self.adjustable.joints(self.mechanism.values, self.places)
        pairs = (pair for own in self.adjustable.links.values() for pair in combinations(own, 2))
        longest = max((abs(joints[a][0] - joints[b][0]) for a, b in pairs), default=task.size)
        swept = joints[self.tracer] if task.traced else self.places[:, self.output]
        size = math.hypot(np.ptp(swept.real), np.ptp(swept.imag))
        growth = 1.0 if task.angular or not size else max(task.size / size, 1)
        return float(max(longest * growth, 2 * task.reach * bool(task.pivot_region or task.pin_region)))

    def rough_places(self, inputs: Floats) -> Floats:
        """Return the sketch's own poses at some inputs, roughly. Beyond its stretch they are those of the ends."""
        known = self.places[:, self.input]
        laps = np.floor((inputs - known[0]) / math.tau) * self.turns_fully
        columns = np.stack([np.interp(inputs - math.tau * laps, known, column) for column in self.places.T], axis=-1)
        return np.asarray(columns + laps[..., None] * (self.places[-1] - self.places[0]))

    def starts(self, count: int) -> list[Start]:
        """Return the parts of its motion that are most like the task: as it stands, and however it is turned."""
        task, options = self.task, list(self._windows())
        places = self.rough_places(np.array([start.first + start.turns for start in options]))
        if not task.traced:
            errors = places[..., self.output] - task.outputs
            return [options[index] for index in errors.std(axis=1).argsort(kind="stable")[:count]]
        paths = self.adjustable.joints(self.mechanism.values, places)[self.tracer]
        own, wanted = paths - paths.mean(axis=1, keepdims=True), task.points - task.centre
        likeness = own.conj() @ wanted / np.maximum(np.linalg.norm(own, axis=1), 1e-300)
        scores = np.abs(paths - task.points).mean(axis=1), -likeness.real, -np.abs(likeness)
        ranked = np.argsort(scores, axis=1, kind="stable").T.ravel().tolist()
        return [options[index] for index in list(dict.fromkeys(ranked))[:count]]

    def _windows(self) -> Iterator[Start]:
        task, inputs = self.task, self.places[:, self.input]
        whole, guide = inputs[-1] - inputs[0], np.append(task.guide[:, :-1], task.guide[-1, -1])
        shares = shares_along(guide)[::PIECES][: len(task)]
        travels = [whole] if task.laps else whole * np.linspace(0.15, 0.95, 6)
        travels = travels if task.timing is None else [abs(task.timing[-1])]
        senses = (1, -1) if task.kind != "function" or task.timing is None else (np.sign(task.timing[-1]),)
        for travel, sense, phase in ((t, s, k / _PHASES) for t in travels for s in senses for k in range(_PHASES)):
            first = inputs[0] + phase * (whole if self.turns_fully else max(whole - travel, 0)) + travel * (sense < 0)
            steps = np.linspace(0, travel, 49)
            if task.timing is None:
                path = self.adjustable.joints(self.mechanism.values, self.rough_places(first + sense * steps))
                yield Start(first, sense * np.interp(shares, shares_along(path[self.tracer]), steps))
            else:
                yield Start(first, sense * np.abs(task.timing))
