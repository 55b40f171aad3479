"""One gesture of a tool: what it begins and ends on, and the draft that it changes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from locuslab.plugin import Ask, Changes, Gesture, Setting, StudyError, Typed

from ...model import GROUND
from ...model.plane import xy
from ...view import underlay
from .changes import changes_of
from .hit_testing import Hit, fitting_at, hit
from .poses import Poses

_FEATURE = 6  # pixels within which a point of a drawing under the sketch is taken


class Stroke:
    """The pointer's places are in the shown `pose`, and the `draft` is in the drawn one."""

    def __init__(self, poses: Poses, gesture: Gesture, length_unit: str) -> None:
        self.poses, self.gesture, self.length_unit = poses, gesture, length_unit
        self.settings, self.pose, self.draft = poses.settings, poses.shown, poses.draft()
        self.start, self.end = (hit(self.pose, complex(*at[:2]), gesture.pixel) for at in (gesture.start, gesture.end))
        self.dragged = bool((gesture.start != gesture.end).any())

    def place(self, at: Hit) -> complex:
        """Return where a hit is meant: on a joint, a bar or a point of a DXF underlay, or else at a round place."""
        if at.joint or at.edge:
            return at.place
        with suppress(StudyError):
            if self.settings.underlay and self.settings.underlay.suffix.lower() == ".dxf":
                features = underlay.placed(self.settings, self.length_unit).features
                if len(features) and (gaps := np.abs(features - at.place)).min() < _FEATURE * self.gesture.pixel:
                    return complex(features[gaps.argmin()])
        return complex(*self.gesture.tidy(np.array([*xy(at.place), 0.0]))[:2])

    def add_joint(self, at: Hit, links: list[str]) -> str:
        """Make a joint on some links. One on none is carried to the drawn pose with the gesture's other end."""
        other = self.end if at is self.start else self.start
        carrier = links[0] if links else other.link or self.poses.link_of(other.joint)
        return self.draft.add_joint(self.poses.carried(carrier, self.place(at)), links)

    def joint(self, at: Hit, on_ground: bool = False) -> str:
        """Return the joint at a hit, or make one: on the link that is there, or failing that perhaps on the ground."""
        return at.joint or self.add_joint(at, at.links[:1] or [GROUND] * on_ground)

    def fitting(self) -> str | None:
        """Return the path of the mass, cylinder, spring or gear on which the gesture began, if it did."""
        return fitting_at(self.settings, self.pose, complex(*self.gesture.start[:2]), self.gesture.pixel)

    def moving_link(self, at: Hit) -> str | None:
        """Return the link at a hit. At a joint, that is its first moving one."""
        return at.link or next((link for link in self.draft.links_at(at.joint or "") if link != GROUND), None)

    def keep_drawing(self) -> None:
        """Leave the study's drawing as it is, unless the draft has another joint or link."""
        draft, p = self.draft, self.settings
        draft.redrawn = len(draft.joints) != len(vars(p.joints)) or draft.links.keys() - {GROUND} != {*p.links} - {
            GROUND
        }

    def changes(self) -> Changes:
        """Return the draft's changes. A new sheet gets a unit with its first joint."""
        unit = {} if self.length_unit or vars(self.settings.joints) else {"length_unit": "mm"}
        return {**changes_of(self.draft), **unit}

    def ask(self, prompt: str, proposal: Any, setting: Setting, apply: Callable[["Stroke", Typed], None]) -> Ask:
        """Ask for a value. `apply` gets it with a fresh stroke, so that a refused answer leaves nothing behind."""

        def answered(typed: Typed) -> Changes:
            apply(fresh := Stroke(self.poses, self.gesture, self.length_unit), typed)
            return fresh.changes()

        return Ask(prompt, proposal if isinstance(proposal, str) else f"{proposal:.4g}", answered, setting, True)


def toggled(entries: list[Any], entry: Any) -> list[Any]:
    """Return a list without an entry if it has it, and otherwise with it."""
    return [each for each in entries if each != entry] if entry in entries else [*entries, entry]
