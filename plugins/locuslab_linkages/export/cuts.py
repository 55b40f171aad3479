"""What is cut out of each link: its holes, and its slots as far as they are used."""

import cmath
import math

import numpy as np

from locuslab.plugin import Branch, StudyError

from ..model import Attachment, Design

_ARC_POINTS = 33


def hole_and_width(
    design: Design, hole: float | None, width: float | None, rounded: bool = True
) -> tuple[float, float]:
    """The hole's diameter and the links' width, with whichever is not stated chosen to suit.

    A choice that is not `rounded` is the same in any unit, as masses need.
    """
    if not (hole or width):
        lengths = sorted(design.dimensions[name] for name in design.structure.spans) or [1.0]
        width = min(lengths[len(lengths) // 2] / 5, 0.8 * lengths[0])
        width = float(f"{width:.1g}") if rounded else width
    return hole or (width or 0) / 2, width or 2 * (hole or 0)


class Cuts:
    """The cuts of a design's links, whose slots are as long as their travel on a branch. Raises `StudyError`."""

    def __init__(self, design: Design, branch: Branch, hole: float | None, width: float | None) -> None:
        self._design, self._branch = design, branch
        self.hole, self.width = hole_and_width(design, hole, width)
        if self.hole >= self.width:
            raise StudyError(f"must be less than the links' width, {self.width:g}, not {self.hole:g}", "hole")
        self._attachments = {attachment: complex(*place) for attachment, place in design.attachments().items()}

    def of_each(self) -> dict[str, list[list[complex]]]:
        """Return the cuts of each link that has any."""
        return {link: cuts for link in self._design.structure.links if (cuts := self.of(link))}

    def of(self, link: str) -> list[list[complex]]:
        """In a link's own frame: the centre of each hole, and the ends of each slot, with the middle of an arc.

        A block has a guide pin to each side of its joint, so that it cannot turn in its slot.
        """
        design, structure = self._design, self._design.structure
        cuts = [self._cut(attachment) for attachment in structure.attachments[link]]
        if slot := structure.blocks.get(link):
            axis, at = design.slot_axes[slot], self._attachments[Attachment(link, structure.slots[slot].joint)]
            way = complex(*axis.direction) * cmath.rect(self.width, -axis.turn)
            pins = [pin for pin in (at - way, at + way) if all(abs(pin - cut[0]) > self.hole for cut in cuts)]
            cuts += [[pin] for pin in pins]
        return cuts

    def _cut(self, attachment: Attachment) -> list[complex]:
        place, branch = self._attachments[attachment], self._branch
        if not attachment.slot:
            return [place]
        axis = self._design.slot_axes[attachment.slot]
        travel = branch.at_lengths(np.linspace(0, branch.length, 2001))[attachment.slot]
        spare = self.width if self._design.structure.slots[attachment.slot].block else 0.0
        low, high = float(travel.min()) - spare, float(travel.max()) + spare
        if axis.radius is not None:  # a whole ring would cut the link in two
            high = min(high, low + math.tau * abs(axis.radius) - 2 * self.hole)
        stations = np.linspace(low, high, 2 if axis.radius is None or low == high else _ARC_POINTS).tolist()
        return [place + complex(*axis.along(each)) for each in stations]
