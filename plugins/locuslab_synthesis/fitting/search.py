"""Fit one family to a task: many starts get a few steps each, and ever fewer get more, with rising penalties."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import Control, Fitted

from ..design import Design
from ..families import Family
from ..task import Task
from .objective import Objective, Stage
from .starts import starts

_STARTS = {1: 280, 2: 400}  # by the number of loops
_ROUGH, _MIDDLE = Stage(12, 0.5, 12), Stage(40, 1.0, 24)
_FINE, _FINAL = Stage(120, 3.0, 48, least_gain=1e-5), Stage(300, 80.0, 168, least_gain=1e-7)
_FINALISTS, _KEPT, _PREFERENCE = 16, 7, 0.3
_BETTER_ANGLES = math.radians(45), math.radians(60)
_LAWSON_ROUNDS = 14


def search(family: Family, task: Task, control: Control) -> list[Design]:
    """Return distinct linkages for a task: the best, and some that give up accuracy for better angles.

    Where the targets leave freedom to spare, half of the starts prefer compact linkages with good angles. The others do
    not, since that may lead them all to where no linkage is exact.
    """
    objective, count = Objective(family, task), _STARTS[family.loops]
    random = np.random.default_rng([task.seed, zlib.crc32(family.name.encode())])
    first, designs = starts(objective, count, random, control), []
    preferences = (_PREFERENCE, 0.0) if objective.underdetermined else (0.0,)
    for index, preference in enumerate(preferences):
        found = objective.fit(
            [each[index :: len(preferences)] for each in first], _ROUGH._replace(preference=preference), control
        )
        found = objective.fit(found.best(len(found.costs) // 4), _MIDDLE._replace(preference=preference), control)
        found = _distinct(objective, found, _FINALISTS)
        designs += _finish(objective, found, _KEPT - 2 * index - 2 * objective.underdetermined, control)
    better_angles = [angle for angle in _BETTER_ANGLES if angle > task.least_angle + 0.1]
    for angle in () if objective.underdetermined else better_angles:
        stricter = Objective(family, replace(task, least_transmission=angle))
        designs += _finish(stricter, stricter.fit(found, _MIDDLE, control).best(1), 1, control)
    return designs


def refit(design: Design, task: Task, control: Control, hurried: bool = False) -> Design:
    """Return the linkage near a design that best meets a task."""
    objective = Objective(design.family, task)
    with np.errstate(all="ignore"):
        found = objective.fit(
            objective.starts_of([design]), _FINE._replace(steps=40 if hurried else _FINE.steps), control
        )
    return objective.designs(_polished(objective, found, control, 60 if hurried else _FINAL.steps))[0]


def _finish(objective: Objective, found: Fitted, count: int, control: Control) -> list[Design]:
    found = _distinct(objective, objective.fit(found, _FINE, control), count)
    return objective.designs(_distinct(objective, _polished(objective, found, control, _FINAL.steps), count))


def _polished(objective: Objective, found: Fitted, control: Control, steps: int) -> Fitted:
    found = objective.fit(found, _FINAL._replace(steps=steps), control)
    if objective.task.kind != "function" or objective.underdetermined or not len(found.numbers):
        return found
    return Fitted(*map(np.concatenate, zip(*(_minimax(objective, each, control) for each in zip(*found)))))


def _minimax(objective: Objective, start: Sequence[np.ndarray], control: Control) -> Fitted:
    """Make the largest error least, by Lawson's method: each target's weight grows with its error."""
    squares, found, best = np.ones(len(objective.task)), Fitted(*(each[None] for each in start)), []
    for _ in range(_LAWSON_ROUNDS):
        with np.errstate(all="ignore"):
            misses = np.nan_to_num(objective.misses(found.numbers[0], found.places[0]), nan=1.0) + 1e-15
        best.append((misses.max() ** 2 + found.costs[0, 1:].sum(), found))
        squares = np.maximum(squares * misses / (squares * misses).mean(), 1e-6)
        found = objective.fit(found, _FINAL._replace(steps=25, least_gain=1e-4), control, np.sqrt(squares))
    return min(best, key=lambda pair: pair[0])[1]


def _distinct(objective: Objective, found: Fitted, count: int) -> Fitted:
    """Return the best fits that are not nearly one and the same linkage."""
    found = found.best(int(np.isfinite(found.costs).all(axis=1).sum()))
    designs, kept = objective.designs(found), list[int]()
    for index, design in enumerate(designs):
        if len(kept) < count and not any(design.resembles(designs[other], objective.task) for other in kept):
            kept.append(index)
    return Fitted(*(each[kept] for each in found))
