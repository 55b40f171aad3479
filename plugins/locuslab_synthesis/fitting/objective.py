"""What is made least when one family is fitted to one task, and the designs that its numbers stand for."""

import cmath
import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, Fitted, Floats, Term

from ..design import SLIDE_WAY, Design
from ..families import TRACER, Family, Planar
from ..task import PIECES, Box, Task
from .residuals import Residuals, order

MARGIN = math.radians(0.05)
"""By which a fit aims within the least transmission angle, since a penalty always gives a little."""
SLACK = 3e-4
"""Likewise for lengths, as a share of the task's size."""
LEAST_STEP = 1e-3
"""Radians of the input between two targets."""

_FAR = 1e6
_WITHIN_TOLERANCE = 0.97  # the share of a tolerance that is aimed at
_USUAL_TOLERANCE = 0.003  # of the size: a target with this tolerance counts as much as one with none
_GOOD_ANGLE, _COMPACT = math.radians(60), 1.5


class Stage(NamedTuple):
    """One round of fitting."""

    steps: int
    penalty: float
    """The weight of the bounds, beside one for the targets."""
    guards: int
    """At about so many inputs, the transmission angle is looked at."""
    preference: float = 0.0
    """The weight of what is preferred where the targets leave freedom: little stray, good angles and short links."""
    least_gain: float = 1e-4


def length_bounds(task: Task) -> tuple[float, float]:
    """Return the shortest and the longest length that a fit aims at, in sizes. Unstated ones keep it buildable."""
    shortest, longest = (each and each / task.size for each in (task.shortest_link, task.longest_link))
    usual = (0.02, 10 * task.reach / task.size) if task.traced else (0.1, 5.0)
    low = shortest or min(usual[0], (longest or math.inf) / 20)
    high = longest or max(usual[1], 10 * low)
    slack = min(SLACK * max(1, high), (high - low) / 4)
    return low + slack, high - slack


def in_order(travels: Floats, farthest: float) -> Floats:
    """Return (..., targets) travels that never go back or too far, as a penalty alone lets them."""
    return np.minimum(np.maximum.accumulate(travels, axis=-1), farthest)


def scaled_box(task: Task, box: Box | None) -> list[float]:
    """Return the left, right, bottom and top that a fit aims within, in sizes from the task's centre."""
    if box is None:
        return [-_FAR, _FAR, -_FAR, _FAR]
    sides = (np.array(box) - [[task.centre.real], [task.centre.imag]]) / task.size
    return (sides + np.minimum(SLACK, np.diff(sides) / 4) * [1, -1]).ravel().tolist()


def target_rows(task: Task) -> Floats:
    """Return a row for each target: its scaled point, the cosine and sine of its turn, and three pairs.

    Each pair is for the miss in place and the miss in angle: their weights, their tolerances, and those tolerances'
    weights. The tighter a tolerance, the more its target counts.
    """
    points = (task.points - task.centre if task.traced else task.outputs + 0j) / task.size
    tolerances = np.column_stack([task.tolerances / task.error_size, np.full(len(task), task.angle_tolerance)])
    if task.kind == "swing":  # freedom at its two ends would be spent on the time ratio, and then overshot
        tolerances[:] = np.inf
    strictness = np.sqrt(_USUAL_TOLERANCE / tolerances)
    weights = np.where(np.isfinite(tolerances), strictness.clip(0.2, 30), 1.0)
    weights /= max(weights[:, : 1 + (task.kind == "poses")].min(), 1) * math.sqrt(len(task))
    weights[0, 1] *= 10  # a body's turn is counted from its first pose
    aims = np.minimum(_WITHIN_TOLERANCE * tolerances, _FAR)
    turns = np.cos(task.outputs), np.sin(task.outputs)
    return np.column_stack([points.real, points.imag, *turns, weights, aims, strictness.clip(0.1, 10) / 2])


_residuals = cache(Residuals)


def _rows(*columns: Any) -> Floats:
    return np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, columns)))


class Objective:
    """One family's fit to one task. There is a place for each target, and a last one for a whole turn."""

    def __init__(self, family: Family, task: Task) -> None:
        self.family, self.task, self.residuals = family, task, _residuals(family, task.kind)
        self.names, self._targets = self.residuals.regression.names, target_rows(task)
        self._intervals = len(task) - 1 + task.laps
        self.loose = np.arange(len(task) + 1) % len(task) > 0 if task.timing is None else np.zeros(len(task) + 1, bool)
        self._returns = bool(task.laps and task.traced and task.points[0] == task.points[-1])
        self.loose[-2] &= not self._returns
        conditions = (2 * task.traced + (task.kind != "path") + (task.kind == "swing")) * (len(task) - self._returns)
        freedoms = len(family.free) + self.loose.sum() + {"path": 7, "poses": 8}.get(task.kind, 2 + task.slides)
        self.underdetermined = bool(freedoms > conditions)
        """Whether many linkages may meet the targets exactly."""

    def places(self, travels: Floats) -> Floats:
        """Return the places for (starts, targets) travels of the input. A task's own timing overrides them."""
        travels = travels if self.task.timing is None else np.broadcast_to(np.abs(self.task.timing), travels.shape)
        places = np.column_stack([travels, np.full(len(travels), math.tau)])
        if self._returns and self.task.timing is None:
            places[:, -2] = math.tau
        return places

    def fit(self, starts: Sequence[Floats], stage: Stage, control: Control, weights: Floats | float = 1.0) -> Fitted:
        """Improve some numbers and places. The first term has the misses of the targets, times their `weights`."""
        terms = self._terms(stage, weights)
        return self.residuals.regression.fit(
            terms, starts[0], starts[1], self.loose, stage.steps, stage.least_gain, control
        )

    def _between(self, count: int) -> tuple[np.ndarray, Floats]:
        """Return about so many intervals, each with a share of the way through it. The last target is among them."""
        each = max(1, count // self._intervals)
        indices = np.arange(self._intervals * each + 1)
        intervals = np.minimum(indices // each, self._intervals - 1)
        return intervals, indices / each - intervals

    def _terms(self, stage: Stage, weights: Floats | float) -> list[Term]:
        task, residuals, targets, weight = self.task, self.residuals, self._targets, stage.penalty
        each, preference = np.arange(len(task)), stage.preference * self.underdetermined
        weighted = targets[:, 4:6] * np.reshape(weights, (-1, 1))
        terms = [Term(residuals.targets, each, np.hstack([targets[:, :4], weighted]))]
        if task.kind == "swing":
            terms.append(Term(residuals.reversals, each, np.ones((len(task), 1))))
        if np.isfinite([*task.tolerances, task.angle_tolerance]).any():
            rows = np.hstack([targets[:, :4], targets[:, 6:8], weight * targets[:, 8:]])
            terms.append(Term(residuals.tolerances, each, rows, True))
        terms.append(self._transmission(stage.guards, task.least_angle + MARGIN, weight))
        terms.append(self._sizes(*length_bounds(task), task.pivot_region, weight))
        if task.pin_region:
            terms.append(self._pins(stage))
        if task.timing is None:
            steps = np.where(self.loose[:-1] | self.loose[1:], LEAST_STEP, -1.0)[: self._intervals]
            farthest = math.tau + 1 if task.laps else math.tau - 50 * LEAST_STEP
            terms.append(Term(order, each[: self._intervals], _rows(steps, farthest, weight), True))
        if preference:
            terms.append(self._transmission(16, max(_GOOD_ANGLE, task.least_angle), 0.1 * preference))
            terms.append(self._sizes(0.25, _COMPACT * task.reach / task.size, None, 0.01 * preference))
        if preference and task.kind == "path":
            terms.append(self._strays(0.3 * preference))
        return terms

    def _transmission(self, count: int, least: float, weight: float) -> Term:
        sine = math.sin(least)
        if self.task.full_turn:
            angles = np.arange(count) * math.tau / count
            rows = _rows(angles, sine, weight / math.sqrt(count) * 2)
            return Term(self.residuals.transmission_all_round, np.zeros(count, int), rows, True)
        intervals, shares = self._between(count)
        return Term(self.residuals.transmission, intervals, _rows(shares, sine, weight / math.sqrt(count) * 2), True)

    def _sizes(self, shortest: float, longest: float, region: Box | None, weight: float) -> Term:
        return Term(self.residuals.sizes, [0], _rows(shortest, longest, *scaled_box(self.task, region), weight), True)

    def _pins(self, stage: Stage) -> Term:
        task, count = self.task, stage.guards
        intervals, shares, travels = np.zeros(1, int), np.zeros(1), np.zeros(1)
        if task.kind != "poses" and task.full_turn:
            intervals, travels = np.zeros(count, int), np.arange(count) * math.tau / count
        elif task.kind != "poses":
            intervals, shares = self._between(count)
        rows = _rows(shares, travels, *scaled_box(task, task.pin_region), stage.penalty / math.sqrt(len(intervals)))
        return Term(self.residuals.pins, intervals, rows, True)

    def _strays(self, weight: float) -> Term:
        guide = (self.task.guide - self.task.centre) / self.task.size
        intervals, pieces = np.divmod(np.arange(3 * self._intervals), 3)
        pieces = (pieces + 1) * PIECES // 4
        points, ways = guide[intervals, pieces], guide[intervals, pieces + 1] - guide[intervals, pieces - 1]
        normals = 1j * np.exp(1j * np.angle(ways)) * weight / math.sqrt(len(ways))
        rows = _rows(pieces / PIECES, points.real, points.imag, normals.real, normals.imag)
        return Term(self.residuals.strays, intervals, rows)

    def misses(self, numbers: Floats, places: Floats) -> Floats:
        """Return the size of each target's first miss, for one fit."""
        point, turn = Planar(*self._targets[:, :2].T), Planar(*self._targets[:, 2:4].T)
        return abs(self.residuals.misses(dict(zip(self.names, numbers)), places[:-1], point, turn)[0])

    def designs(self, fitted: Fitted) -> list[Design]:
        """Return the linkage of each fit."""
        task, n = self.task, dict(zip(self.names, fitted.numbers.T))
        with np.errstate(all="ignore"):
            joints = {name: at.value for name, at in self.residuals.joints(n, 0.0).items()}
        if self.family.slides:
            joints[SLIDE_WAY] = joints["O"] + n["scale x"] + 1j * n["scale y"]
        places = (task.centre + task.size * np.column_stack(list(joints.values()))).tolist()
        turns = in_order(fitted.places[:, :-1], math.tau) * (n["sense"] * n["mirror"])[:, None] + 0.0
        return [Design(self.family, dict(zip(joints, own)), turn) for own, turn in zip(places, turns)]

    def starts_of(self, designs: Sequence[Design]) -> tuple[Floats, Floats]:
        """Return the numbers and the places of some designs."""
        rows = [[numbers.get(name, 0.0) for name in self.names] for numbers in map(self._numbers_of, designs)]
        return np.array(rows), self.places(np.abs([design.turns for design in designs]))

    def _numbers_of(self, design: Design) -> dict[str, float]:
        family, task = self.family, self.task
        joints = {name: (at - task.centre) / task.size for name, at in design.joints.items()}
        origin = joints["O"]
        scale = cmath.rect(abs(joints["A"] - origin), cmath.phase(joints[SLIDE_WAY if family.slides else "Q"] - origin))
        pose = {name: (at - origin) / scale for name, at in joints.items()}
        first, second = family.axis(family.carrier)
        arm = (joints[TRACER] - joints[first]) / (pose[second] - pose[first]) if task.traced else 0j
        numbers = {"start": cmath.phase(pose["A"]), "sense": math.copysign(1, design.turns[-1]), "mirror": 1.0}
        for name, value in (("origin", origin), ("scale", scale), ("arm", arm)):
            numbers |= {f"{name} x": value.real, f"{name} y": value.imag}
        numbers |= {name: value for step in family.steps for name, value in zip(step.free + step.held, step.read(pose))}
        return self._centred(numbers, float(design.turns[-1])) if "span" in numbers else numbers

    def _centred(self, numbers: dict[str, float], travel: float) -> dict[str, float]:
        """Restate a tetrad from the middle of its span's range, which is the best start for Newton's method."""
        step, angles = self.family.steps[-1], np.linspace(0, math.tau if self.task.full_turn else travel, 33)
        spans = np.abs(np.exp(1j * (numbers["start"] + angles)) - numbers["Q x"])
        middle = angles[np.abs(spans - (spans.min() + spans.max()) / 2).argmin()]
        pose = {
            name: complex(at.value) for name, at in self.family.construct(numbers, numbers["start"] + middle)[0].items()
        }
        return numbers | dict(zip(step.free + step.held, step.read(pose)))
