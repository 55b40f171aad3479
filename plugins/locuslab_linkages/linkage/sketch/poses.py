"""The two poses of an edit: the pointer acts on the one that is shown, and the study keeps the one that is drawn."""

import cmath
import math
from functools import cached_property

import numpy as np

from locuslab.plugin import StudyError, Values

from ...model import GROUND
from ...model.plane import cross
from ...view.pose import LinkagePose
from ..building.reading import pose_of
from ..diagnosis import DrawnPose
from .draft import Draft

_SAME = 1e-6  # of the size


class Poses:
    """Carries places from the shown pose to the drawn one."""

    def __init__(self, p: Values, shown: LinkagePose, drawn: DrawnPose) -> None:
        self.settings, self.shown, self._drawn = p, shown, drawn

    @cached_property
    def drawn(self) -> LinkagePose:
        """The drawn pose with the present lengths. If that cannot be assembled, the shown pose takes its place."""
        home, shown = self._drawn.home, self.shown
        if home is None:
            return shown
        return LinkagePose(shown.kinematics, home, shown.branch)

    @cached_property
    def displaced(self) -> bool:
        """Whether the linkage has been moved from its drawn pose."""
        kinematics = self.shown.kinematics
        gaps = kinematics.joints(self.shown.place) - kinematics.joints(self.drawn.place)
        return bool(np.abs(gaps).max(initial=0) > _SAME * kinematics.size)

    def draft(self) -> Draft:
        """Return a draft of the drawn pose, after whose edit the linkage is shown as it is now, if it can be."""
        draft = Draft(self.settings, self.drawn)
        draft.pose, draft.displaced = pose_of(self.shown.design, self.shown.place), self.displaced
        return draft

    def carried(self, link: str, place: complex) -> complex:
        """Return where the point of a link that is shown at a place is drawn."""
        return self.drawn.placed(link, self.shown.within(link, place)) if self.displaced else place

    def turn(self, link: str) -> float:
        """Return the degrees by which a link is drawn further round than it is shown."""
        return math.degrees(cmath.phase(self.drawn.frame(link)[1] / self.shown.frame(link)[1])) * self.displaced

    def link_of(self, joint: str | None) -> str:
        """Return the link with which a joint's surroundings are carried."""
        own = self.shown.structure.attachments_at[joint] if joint else ()
        return min((each.link for each in own if not each.slot), key=lambda link: link != GROUND, default=GROUND)

    def redrawn(self, joint: str, place: complex) -> complex:
        """Return where a joint must be drawn, with all the others kept, to be shown at a place. Raises `StudyError`."""
        structure, shown, drawn = self.shown.structure, self.shown.joints, self.drawn.joints
        links = [each.link for each in structure.attachments_at[joint] if not each.slot]
        pins = {link: [j for j in structure.links[link].joints if j != joint and structure.is_pin(j)] for link in links}
        if not self.displaced or GROUND in links or not links:
            return place
        if plate := next((link for link in links if len(pins[link]) > 1 or not structure.is_pin(joint)), None):
            return self.carried(plate, place)
        centres = list({shown[own[0]]: own[0] for own in pins.values() if own}.values())
        slot = next((name for name, each in structure.slots.items() if each.joint == joint), None)
        if len(centres) > 1:
            radius, other = (abs(place - shown[centre]) for centre in centres[:2])
            return _meeting(drawn[centres[0]], drawn[centres[1]], radius, other, drawn[joint])
        if centres and slot:
            way, own = self.drawn.slots[slot].direction, self.shown.slots[slot].direction
            on_line = drawn[joint] + 1j * way * cross(own, place - shown[joint])
            return _on_line(on_line, way, drawn[centres[0]], abs(place - shown[centres[0]]))
        return self.carried(next((link for link in links if pins[link]), links[0]), place)


def _unreachable() -> StudyError:
    return StudyError("With such lengths it could not be in its drawn pose. Return to that pose, or make this the one.")


def _meeting(first: complex, second: complex, radius: float, other: float, near: complex) -> complex:
    """The point at which two circles meet, on the same side of their centres' line as `near`."""
    span = abs(second - first)
    along = (radius**2 - other**2 + span**2) / (2 * span) if span else math.inf
    if abs(along) > radius:
        raise _unreachable()
    across = math.copysign(math.sqrt(radius**2 - along**2), cross(second - first, near - first))
    return first + complex(along, across) * (second - first) / span


def _on_line(near: complex, way: complex, centre: complex, radius: float) -> complex:
    """The point of the line through `near` that is at a radius from a centre, on the side that `near` is."""
    local = (near - centre) / way
    if abs(local.imag) > radius:
        raise _unreachable()
    return centre + way * complex(math.copysign(math.sqrt(radius**2 - local.imag**2), local.real), local.imag)
