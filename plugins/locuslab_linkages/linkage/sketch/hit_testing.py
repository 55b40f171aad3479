"""What part of a linkage the pointer is on."""

from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Values

from ...model import GROUND
from ...model.plane import cross, nearest_on
from ...view.bodies import layers
from ...view.hardware import gear_lines
from ...view.pose import LinkagePose
from ..building.gearing import gears_of
from ..building.loading import centres_of
from .draft import BETWEEN_JOINTS

_JOINT, _BAR, _BOSS = 11, 8, 20  # pixels of reach


class Hit(NamedTuple):
    """What is under the pointer in a drawn linkage."""

    place: complex
    """On a bar, it is on the bar's middle line; near the bar's midpoint, it is that."""
    joint: str | None
    links: list[str]
    """All that are under the pointer, the one that is meant first."""
    slot: str | None
    edge: tuple[str, str] | None
    """The joints at the ends of the bar."""

    @property
    def link(self) -> str | None:
        return self.links[0] if self.links else None


def hit(pose: LinkagePose, place: complex, pixel: float) -> Hit:
    """Find what is drawn at a place, where one pixel is the length `pixel`."""
    joints, structure = pose.joints, pose.structure
    joint = min(joints, key=lambda name: abs(joints[name] - place), default=None)
    if joint is not None and abs(joints[joint] - place) <= _JOINT * pixel:
        return Hit(joints[joint], joint, [], None, None)
    found: list[tuple[float, str, tuple[complex, complex] | None]] = []
    for link, layer in layers(structure).items():
        corners = pose.outline(link)
        sides = list(zip(corners, corners[1:] + corners[:1]))
        gap, side = min(((abs(nearest_on(a, b, place) - place) / pixel, (a, b)) for a, b in sides), key=itemgetter(0))
        if len(corners) > 1 and gap <= _BAR:
            found.append((gap, link, side))
        elif len(corners) > 2 and all(cross(end - start, place - start) > 0 for start, end in sides):
            found.append((_BOSS + layer, link, None))
        elif (len(corners) == 1 or link in structure.blocks) and min(
            abs(at - place) for at in corners
        ) <= _BOSS * pixel:
            found.append((_BAR, link, None))
    found.sort(key=itemgetter(0))
    gaps = {name: abs(line.nearest(place) - place) / pixel for name, line in pose.slots.items()}
    slot = min((name for name in gaps if gaps[name] <= _BAR), key=gaps.__getitem__, default=None)
    links = [link for _, link, _ in found]
    if slot and not links and structure.slots[slot].on != GROUND:
        return Hit(pose.slots[slot].nearest(place), None, [structure.slots[slot].on], slot, None)
    if not found or not (bar := found[0][2]):
        return Hit(place, None, links, slot, None)
    ends = [next(name for name in structure.links[links[0]].joints if joints[name] == end) for end in bar]
    middle, on_bar = sum(bar) / 2, nearest_on(*bar, place)
    return Hit(middle if abs(middle - on_bar) <= _BAR * pixel else on_bar, None, links, slot, (ends[0], ends[1]))


def _lines(p: Values, pose: LinkagePose) -> Iterator[tuple[str, np.ndarray]]:
    for table in BETWEEN_JOINTS:
        for name, part in vars(p[table]).items():
            yield f"{table}.{name}", np.array([pose.joints[joint] for joint in part.joints])
    for gear in gears_of(p):
        yield from ((f"gears.{gear.name}", line) for line, _ in gear_lines(pose, gear))


def fitting_at(p: Values, pose: LinkagePose, place: complex, pixel: float) -> str | None:
    """Return the path of the mass, cylinder, spring or gear that is drawn at a place, unless a joint is there."""
    if hit(pose, place, pixel).joint:
        return None
    centres = centres_of(p, pose.design).items()
    gaps = [(abs(pose.placed(*each) - place) - _BAR * pixel / 4, f"masses.{each[0]}") for each in centres]
    for path, line in _lines(p, pose):
        gaps.append((min(abs(nearest_on(*ends, place) - place) for ends in pairwise(line.tolist())), path))
    gap, path = min(gaps, default=(np.inf, ""))
    return path if gap <= _BAR * pixel else None
