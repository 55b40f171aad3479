"""Where a search starts: from the atlas's curves that are like the path, and from the best of many random linkages."""

import math

import numpy as np

from locuslab.plugin import Control, Fitted, Floats

from ..task import PIECES
from .atlas import Atlas, atlas_of, nearest, shares_along
from .objective import Objective, Stage, length_bounds

_SCREENING = Stage(0, 0.3, 8)
_SCREENED = 12  # random linkages for each that is kept
_LEEWAY = math.radians(12)  # by which an entry's transmission angle may fall short


def starts(objective: Objective, count: int, random: np.random.Generator, control: Control) -> Fitted:
    """Return so many linkages that are roughly placed on the targets."""
    task = objective.task
    atlas = atlas_of(objective.family, task.full_turn, task.laps or (task.full_turn and task.kind != "path"), control)
    allowed, parts = _allowed(objective, atlas, count), []
    guide = np.append(task.guide[:, :-1], task.guide[-1, -1])
    shares = shares_along(guide)[::PIECES][: len(task)]
    matched = 0 if task.kind != "path" else count // 2 if task.timing is not None else count * 3 // 4
    if matched:
        entries, sense, mirror, angles = nearest(atlas, allowed, guide, shares, 2 * matched)
        numbers = _numbers(objective, atlas, entries, start=angles[:, 0], sense=sense, mirror=mirror)
        places = objective.places(np.abs(angles - angles[:, :1]))
        parts.append(objective.fit((numbers, places), _SCREENING, control).best(matched))
    # Targets that crowd together may mark where the motion is slow, so even steps of the input are tried too.
    steps = np.arange(len(task)) / (len(task) - 1 + task.laps)
    entries = random.choice(allowed, _SCREENED * (count - matched))
    spacing = np.where(np.arange(len(entries))[:, None] % 2 | bool(matched), steps, shares)
    drawn = _at_random(objective, atlas, entries, spacing, random)
    parts.append(objective.fit(drawn, _SCREENING, control).best(count - matched))
    return Fitted(*map(np.concatenate, zip(*parts)))


def _allowed(objective: Objective, atlas: Atlas, count: int) -> np.ndarray:
    """Return the entries that are nearly within the bounds, or if those are few, the nearest to being so."""
    task = objective.task
    shortfall = np.maximum(math.sin(max(task.least_angle - _LEEWAY, 0)) - atlas.least_sine, 0)
    if task.kind == "path":
        shortfall += np.maximum(np.log(atlas.bulk / (1.5 * length_bounds(task)[1])), 0)
    return np.argsort(shortfall, kind="stable")[: max(int((shortfall == 0).sum()), 4 * count)]


def _numbers(objective: Objective, atlas: Atlas, entries: np.ndarray, **own: Floats) -> Floats:
    n = {name: values[entries, 0] for name, values in atlas.numbers.items()} | own
    if not objective.task.traced:  # the ground is about one size long, about the centre
        ground = n.get("Q x", np.full(len(entries), 2.0))
        n |= {"scale x": 1 / np.maximum(ground, 1), "origin x": -0.5 * np.minimum(ground, 1)}
    return np.column_stack([n.get(name, np.zeros(len(entries))) for name in objective.names])


def _at_random(
    objective: Objective, atlas: Atlas, entries: np.ndarray, shares: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return linkages that each run through a random part of an entry's motion."""
    task, count = objective.task, len(entries)
    first, whole = atlas.numbers["start"][entries, 0], atlas.numbers["travel"][entries, 0]
    travel = whole * (1.0 if task.laps else random.uniform(0.1, 0.95, count))
    sense, mirror = random.choice([-1.0, 1.0], (2, count))
    if task.timing is not None:
        travel = np.full(count, abs(task.timing[-1]))
    if task.timing is not None and task.kind == "function":
        sense = mirror * np.sign(task.timing[-1])
    room = whole if atlas.closed else whole - travel
    start = first + room * random.uniform(0, 1, count) + travel * (sense < 0)
    numbers = _numbers(objective, atlas, entries, start=start, sense=sense, mirror=mirror)
    return numbers, objective.places(travel[:, None] * shares)
