"""The bounds and tolerances of a task that a linkage breaks, in words."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np

from locuslab.plugin import Floats, listed

from ..families import GROUND
from ..task import Task, outside
from ..words import amount, error_in_words
from .motion import Motion
from .proposal import Proposal

_ROUNDING = 1e-7


def lengths_of(motion: Motion) -> Iterator[tuple[tuple[str, str], float]]:
    """Yield each two joints of one link, with their distance."""
    joints = motion.targets.joints
    for own in vars(motion.study.settings.links).values():
        yield from (((a, b), float(abs(joints[a][0] - joints[b][0]))) for a, b in combinations(own, 2))


def pins_of(links: Mapping[str, Any], slotted: Any = ()) -> set[str]:
    """Return the joints that join two links, or that run in slots."""
    everywhere = [joint for own in links.values() for joint in own]
    return {joint for joint in everywhere if everywhere.count(joint) > 1 or joint in slotted}


def broken_bounds(
    proposal: Proposal, task: Task, motion: Motion, lengths: Mapping[tuple[str, str], float]
) -> Iterator[tuple[str, str]]:
    """Yield the key of each bound that a linkage breaks, with how it does so."""
    p, joints = motion.study.settings, motion.whole.joints
    links = vars(p.links)
    pins = pins_of(links, [slot.joint for slot in vars(p.slots).values()])
    if motion.least_transmission < task.least_transmission - _ROUNDING:
        least = math.floor(10 * math.degrees(motion.least_transmission)) / 10
        yield "least_transmission", f"its transmission angle falls to {least:.1f}°"
    if task.longest_link and lengths[pair := max(lengths, key=lengths.__getitem__)] > task.longest_link * (
        1 + _ROUNDING
    ):
        yield "longest_link", f"{'-'.join(pair)} is {amount(lengths[pair], task, 4)} long"
    length, pair = min(
        ((length, pair) for pair, length in lengths.items() if pins.issuperset(pair)), default=(math.inf, ("", ""))
    )
    if length < (task.shortest_link or 0) * (1 - _ROUNDING):
        yield "shortest_link", f"{'-'.join(pair)} is only {amount(length, task, 4)} long"
    carried = pins.intersection(links[proposal.link]) if task.kind == "poses" else pins.difference(links[GROUND])
    regions = (
        ("pivot_region", pins.intersection(links[GROUND]), 1),
        ("pin_region", carried, 1 if task.kind == "poses" else None),
    )
    for key, names, count in (each for each in regions if getattr(task, each[0])):
        box = getattr(task, key)
        if out := sorted(name for name in names if outside(box, joints[name][:count]).max() > _ROUNDING * task.size):
            yield key, f"{listed(out)} {'is' if len(out) == 1 else 'are'} outside the region"


def missed_targets(task: Task, misses: Floats, angle_misses: Floats) -> Iterator[tuple[str, str]]:
    """Yield the key of each tolerance that is exceeded, with the worst case."""
    if (shares := np.abs(misses) / task.tolerances).max() > 1:
        worst = int(shares.argmax())
        by, allowed = (error_in_words(abs(each[worst]), task) for each in (misses, task.tolerances))
        yield "tolerance", f"it misses target {worst + 1} by {by}, where {allowed} is allowed"
    if angle_misses.max() > task.angle_tolerance:
        yield (
            "angle_tolerance",
            f"pose {angle_misses.argmax() + 1} is turned {math.degrees(angle_misses.max()):.3g}° off",
        )
