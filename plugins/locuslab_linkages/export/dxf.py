"""A drawing to cut from: each link's outline and holes, side by side, and the traced paths above them."""

import cmath
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

from locuslab.plugin import Branch, Floats, StudyError, mechanics

from ..model import GROUND, Attachment, Design
from ..model.plane import hull, xy

_LAYERS = {"OUTLINES": 7, "HOLES": 1, "PATHS": 5, "NAMES": 8}  # with their colours' numbers
_UNIT_CODES = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6, "μm": 13, "dm": 14}  # for the header's $INSUNITS


def hole_and_width(design: Design, hole: float | None, width: float | None) -> tuple[float, float]:
    """The hole's diameter and the links' width, with whichever is not stated chosen to suit."""
    if not (hole or width):
        lengths = sorted(design.dimensions[name] for name in design.structure.spans) or [1.0]
        width = float(f"{min(lengths[len(lengths) // 2] / 5, 0.8 * lengths[0]):.1g}")
    return hole or (width or 0) / 2, width or 2 * (hole or 0)


def _unit_code(unit: str) -> int:
    if code := _UNIT_CODES.get(mechanics.length_symbol(unit) or ""):
        return code
    cause = (
        f"a DXF file cannot state the unit {unit!r}" if unit else "a DXF file states its unit, and this study has none"
    )
    raise StudyError(f"{cause}; set the length unit to mm, cm, m, in or ft", "length_unit")


def drawing(
    design: Design, branch: Branch, paths: Mapping[str, Floats], unit: str, hole: float | None, width: float | None
) -> bytes:
    """Return a DXF file of the links, ready to cut.

    Slots are as long as their travel on `branch`. Raises `StudyError` without a unit that DXF knows.
    """
    import ezdxf

    hole, width = hole_and_width(design, hole, width)
    if hole >= width:
        raise StudyError(f"must be less than the links' width, {width:g}, not {hole:g}", "hole")
    document = ezdxf.new("R2010", units=_unit_code(unit))
    for name, colour in _LAYERS.items():
        document.layers.add(name, color=colour)
    space = document.modelspace()
    for path in paths.values():
        space.add_lwpolyline(
            path[: -1 if branch.closed else None].tolist(), close=branch.closed, dxfattribs={"layer": "PATHS"}
        )
    left = min(float(path[:, 0].min()) for path in paths.values())
    top = min(float(path[:, 1].min()) for path in paths.values()) - 2 * width
    attachments = {attachment: complex(*place) for attachment, place in design.attachments().items()}
    for link, own in design.structure.attachments.items():
        cuts = [_cut(design, branch, attachment, attachments[attachment]) for attachment in own]
        places = [place for cut in cuts for place in cut]
        if not places:
            continue
        if link in design.structure.blocks:  # it is longer than it is wide, along its slot
            track = design.slot_axes[slot := design.structure.blocks[link]]
            way, at = (
                complex(*track.direction) * cmath.rect(width, -track.turn),
                attachments[Attachment(link, design.structure.slots[slot].joint)],
            )
            places += [at - way, at + way]
        low, high = min(place.real for place in places), max(place.real for place in places)
        shift = complex(left + width / 2 - low, top - width / 2 - max(place.imag for place in places))
        _rounded(space, hull(place + shift for place in places), width / 2, "OUTLINES")
        for cut in cuts:
            _rounded(space, hull(place + shift for place in cut), hole / 2, "HOLES")
        words = f"{link} ({unit})" if link == GROUND else link
        space.add_text(
            _literal(words), height=width / 2, dxfattribs={"layer": "NAMES", "insert": (left, top + width / 4)}
        )
        left += max(high - low + width, 0.45 * width * len(words)) + width
    text = io.StringIO()
    document.write(text)
    return document.encode(text.getvalue())


def _cut(design: Design, branch: Branch, attachment: Attachment, place: complex) -> list[complex]:
    """A hole's centre, or the two ends of a slot."""
    if not attachment.slot:
        return [place]
    travel = branch.at_lengths([branch.length * k / 2000 for k in range(2001)])[attachment.slot]
    return [
        place + float(end) * complex(*design.slot_axes[attachment.slot].direction)
        for end in (travel.min(), travel.max())
    ]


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
