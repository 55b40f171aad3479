"""With three poses, where one pin of a four-bar may go while the other dyad stays. It is worked out in closed form."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..task import Points, Task, outside
from .dyads import Displacements, Dyad
from .fourbars import crank_turns

_CELLS, _ROUGH_CELLS = 280, 90  # along each side
_SPAN = 2.0  # half a side, in the task's reach


class DefectMap(NamedTuple):
    """Outlines of regions, anticlockwise, with their holes clockwise."""

    sound: list[Points]
    """Where the four-bar has no circuit, branch or order defect."""
    allowed: list[Points]
    """Where it is also within the bounds."""


def verdicts(moves: Displacements, task: Task, driver: Any, follower: Any) -> tuple[np.ndarray, np.ndarray]:
    """Tell for dyads of arrays whether their four-bar is sound, and whether it is also within the bounds."""
    o, a, q, b = np.broadcast_arrays(*driver, *follower)
    cranks, knees = moves.images(a), moves.images(b)
    sides = np.sign(((knees - cranks).conj() * (q[..., None] - knees)).imag)
    crank, coupler, rocker, ground = np.abs([a - o, b - a, q - b, q - o])
    start, travel = np.angle((a - o) / (q - o)), crank_turns(cranks - o[..., None])[..., -1]
    low, high = np.sort([start, start + (math.tau if task.full_turn else travel)], axis=0)
    ends = np.sort(np.cos([low, high]), axis=0)
    passes = [np.floor((high - angle) / math.tau) > np.floor((low - angle) / math.tau) for angle in (math.pi, 0.0)]
    squares = (
        crank**2 + ground**2 - 2 * crank * ground * np.where(passes, np.reshape([-1, 1], (2, *[1] * o.ndim)), ends)
    )
    cosine = np.abs((coupler**2 + rocker**2 - squares) / (2 * coupler * rocker)).max(axis=0)
    sound = (sides == sides[..., :1]).all(axis=-1) & (cosine < 1)
    lengths = np.array([crank, coupler, rocker, ground])
    longest = np.max([*lengths, np.abs(a - task.points[0]), np.abs(b - task.points[0])], axis=0)
    allowed = sound & (cosine <= math.cos(task.least_transmission))
    allowed &= (lengths.min(axis=0) >= (task.shortest_link or 0)) & (longest <= (task.longest_link or math.inf))
    for box, pins in ((task.pivot_region, [o, q]), (task.pin_region, [a, b])):
        allowed &= (outside(box, np.array(pins)) == 0).all(axis=0) if box else True
    return sound, allowed


@lru_cache(maxsize=4)
def defect_map(moves: Displacements, task: Task, pin: str, other: Dyad, rough: bool) -> DefectMap:
    """Map the places of the pin O, A, B or Q, with the `other` dyad held."""
    half = _SPAN * max(task.reach, abs(other.fixed - task.centre) / 2, abs(other.moving - task.centre) / 2)
    steps = np.linspace(-half, half, _ROUGH_CELLS if rough else _CELLS)
    places, moving = task.centre + steps[:, None] + 1j * steps, pin in "AB"
    with np.errstate(all="ignore"):
        partners = moves.partners(places, moving)
        own = (partners, places) if moving else (places, partners)
        flags = verdicts(moves, task, *((own, other) if pin in "OA" else (other, own)))
    return DefectMap(*([places[0, 0] + (steps[1] - steps[0]) * line for line in _outlines(each)] for each in flags))


def _outlines(flags: np.ndarray) -> list[Points]:
    from skimage.measure import approximate_polygon, find_contours

    lines = find_contours(np.pad(flags, 1).astype(float), 0.5, positive_orientation="high")
    return [(approximate_polygon(line, 0.8) - 1) @ (1, 1j) for line in lines]
