"""Drawings of each link's outline and holes, with the traced paths: side by side to cut from, or assembled."""

import cmath
import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from locuslab.plugin import Branch, Curve, Floats, Item, Link, StudyError, mechanics

from ..model import GROUND, Attachment, Design
from ..model.plane import hull, xy
from ..view.pose import LinkagePose

_LAYERS = {"OUTLINES": 7, "HOLES": 1, "PATHS": 5, "NAMES": 8, "SYMBOLS": 3}  # with their colours' numbers
_ARC_POINTS = 33
_UNIT_CODES = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6, "μm": 13, "dm": 14}  # for the header's $INSUNITS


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


def _unit_code(unit: str) -> int:
    if code := _UNIT_CODES.get(mechanics.length_symbol(unit) or ""):
        return code
    cause = (
        f"a DXF file cannot state the unit {unit!r}" if unit else "a DXF file states its unit, and this study has none"
    )
    raise StudyError(f"{cause}; set the length unit to mm, cm, m, in or ft", "length_unit")


class _Drawing:
    """A DXF document of a design's links, whose slots are as long as their travel on a branch."""

    def __init__(self, design: Design, branch: Branch, unit: str, hole: float | None, width: float | None) -> None:
        import ezdxf

        self._design, self._branch = design, branch
        self.hole, self.width = hole_and_width(design, hole, width)
        if self.hole >= self.width:
            raise StudyError(f"must be less than the links' width, {self.width:g}, not {self.hole:g}", "hole")
        self._document = ezdxf.new("R2010", units=_unit_code(unit))
        for name, colour in _LAYERS.items():
            self._document.layers.add(name, color=colour)
        self.space = self._document.modelspace()
        self._attachments = {attachment: complex(*place) for attachment, place in design.attachments().items()}

    def paths(self, joints: Sequence[str]) -> Floats:
        """Draw some joints' paths, and return all their points."""
        branch = self._branch
        traced = branch.at_lengths(np.linspace(0, branch.length, 4 * len(branch.arcs)))
        for joint in joints:
            points = traced[f"joints.{joint}"][: -1 if branch.closed else None].tolist()
            self.space.add_lwpolyline(points, close=branch.closed, dxfattribs={"layer": "PATHS"})
        return np.vstack([traced[f"joints.{joint}"] for joint in joints])

    def cuts(self, link: str) -> list[list[complex]]:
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

    def link(self, cuts: Sequence[Sequence[complex]]) -> None:
        """Draw the outline round some cuts, and the cuts."""
        _rounded(self.space, hull(place for cut in cuts for place in cut), self.width / 2, "OUTLINES")
        for cut in cuts:
            if len(cut) > 2:
                _arc_slot(self.space, cut, self.hole / 2)
            else:
                _rounded(self.space, hull(cut), self.hole / 2, "HOLES")

    def name(self, words: str, place: complex) -> None:
        self.space.add_text(_literal(words), height=self.width / 2, dxfattribs={"layer": "NAMES", "insert": xy(place)})

    def encoded(self) -> bytes:
        text = io.StringIO()
        self._document.write(text)
        return bytes(self._document.encode(text.getvalue()))


def parts(
    design: Design, branch: Branch, traced: Sequence[str], unit: str, hole: float | None, width: float | None
) -> bytes:
    """Return a DXF file of the links side by side, ready to cut. Raises `StudyError` without a unit that DXF knows."""
    drawing = _Drawing(design, branch, unit, hole, width)
    width, (left, top) = drawing.width, drawing.paths(traced).min(axis=0).tolist()
    top -= 2 * width
    for link in design.structure.links:
        if not (cuts := drawing.cuts(link)):
            continue
        places = [place for cut in cuts for place in cut]
        low, high = min(place.real for place in places), max(place.real for place in places)
        shift = complex(left + width / 2 - low, top - width / 2 - max(place.imag for place in places))
        drawing.link([[place + shift for place in cut] for cut in cuts])
        words = f"{link} ({unit})" if link == GROUND else link
        drawing.name(words, complex(left, top + width / 4))
        left += max(high - low + width, 0.45 * width * len(words)) + width
    return drawing.encoded()


def assembly(
    pose: LinkagePose,
    branch: Branch,
    traced: Sequence[str],
    symbols: Sequence[Item],
    unit: str,
    hole: float | None,
    width: float | None,
) -> bytes:
    """Return a DXF file of the links where they are in a pose, with the lines of some `symbols`, such as springs."""
    drawing = _Drawing(pose.design, branch, unit, hole, width)
    drawing.paths(traced)
    for link in pose.structure.links:
        if cuts := drawing.cuts(link):
            origin, direction = pose.frame(link)
            drawing.link([[origin + direction * place for place in cut] for cut in cuts])
    for joint, place in pose.joints.items():
        drawing.name(joint, place + drawing.width * (0.6 + 0.6j))
    for item in symbols:
        if isinstance(item, Curve | Link):
            drawing.space.add_lwpolyline(np.asarray(item.points).tolist(), dxfattribs={"layer": "SYMBOLS"})
    return drawing.encoded()


def _arc_slot(space: Any, middle: Sequence[complex], radius: float) -> None:
    """Outline all that is within a radius of an arc, which is given by evenly spaced points."""
    step = cmath.phase((middle[2] - middle[1]) / (middle[1] - middle[0]))
    sweep, chord = step * (len(middle) - 1), middle[1] - middle[0]
    right = -1j * radius * chord / abs(chord) * cmath.rect(1, -step / 2)
    last, bulge = right * cmath.rect(1, sweep), math.tan(sweep / 4)
    corners = middle[0] + right, middle[-1] + last, middle[-1] - last, middle[0] - right
    vertices = [(*xy(corner), each) for corner, each in zip(corners, (bulge, 1.0, -bulge, 1.0))]
    space.add_lwpolyline(vertices, "xyb", close=True, dxfattribs={"layer": "HOLES"})


def _rounded(space: Any, corners: Sequence[complex], radius: float, layer: str) -> None:
    """Outline all that is within a radius of a convex polygon: straight sides, and true arcs round the corners."""
    if len(corners) == 1:
        space.add_circle(xy(corners[0]), radius, dxfattribs={"layer": layer})
        return
    vertices = []
    for before, corner, after in zip([corners[-1], *corners], corners, [*corners[1:], corners[0]]):
        arriving, leaving = (-1j * side / abs(side) for side in (corner - before, after - corner))
        bulge = math.tan(abs(cmath.phase(leaving / arriving)) / 4)
        vertices += [(*xy(corner + radius * arriving), bulge), (*xy(corner + radius * leaving), 0.0)]
    space.add_lwpolyline(vertices, "xyb", close=True, dxfattribs={"layer": layer})


def _literal(text: str) -> str:
    """Escape text for DXF, in which %%, a caret and a backslash each start a code."""
    return text.replace("%", "%%%").replace("^", "^ ").replace("\\", "\\U+005C")
