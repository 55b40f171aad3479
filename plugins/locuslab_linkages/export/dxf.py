"""Drawings of each link's outline and holes, with the traced paths: nested to cut from, or assembled."""

import cmath
import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from locuslab.plugin import Branch, Curve, DxfFile, Item, Link, StudyError

from ..model import GROUND, Design
from ..model.plane import hull, xy
from ..view.pose import LinkagePose
from .cuts import Cuts
from .nesting import beds_under, box_round, nested, turned_to_fit

_LAYERS = {"OUTLINES": 7, "HOLES": 1, "PATHS": 5, "NAMES": 8, "SYMBOLS": 3, "BEDS": 9}  # with their colours' numbers


class _Drawing(DxfFile):
    """A DXF file of a design's links."""

    def __init__(self, design: Design, branch: Branch, unit: str, hole: float | None, width: float | None) -> None:
        self.cuts, self._branch = Cuts(design, branch, hole, width), branch
        self.hole, self.width = self.cuts.hole, self.cuts.width
        super().__init__(unit, _LAYERS)

    def paths(self, joints: Sequence[str], corner: complex | None = None) -> complex:
        """Draw some joints' paths, moved to a lower left `corner` if there is one. Return the corner that they have."""
        branch = self._branch
        traced = branch.at_lengths(np.linspace(0, branch.length, 4 * len(branch.arcs)))
        own = complex(*np.vstack([traced[f"joints.{joint}"] for joint in joints]).min(axis=0))
        corner = own if corner is None else corner
        for joint in joints:
            points = traced[f"joints.{joint}"][: -1 if branch.closed else None] + xy(corner - own)
            self.space.add_lwpolyline(points.tolist(), close=branch.closed, dxfattribs={"layer": "PATHS"})
        return corner

    def link(self, cuts: Sequence[Sequence[complex]], kerf: float = 0.0) -> None:
        """Draw the outline round some cuts, and the cuts, where the middle of a beam as wide as `kerf` must go."""
        _rounded(self.space, hull(place for cut in cuts for place in cut), (self.width + kerf) / 2, "OUTLINES")
        for cut in cuts:
            if len(cut) > 2:
                _arc_slot(self.space, cut, (self.hole - kerf) / 2)
            else:
                _rounded(self.space, hull(cut), (self.hole - kerf) / 2, "HOLES")

    def bed(self, corner: complex, size: complex) -> None:
        corners = (xy(corner + each) for each in (0j, size.real + 0j, size, 1j * size.imag))
        self.space.add_lwpolyline(corners, close=True, dxfattribs={"layer": "BEDS"})


def parts(
    design: Design,
    branch: Branch,
    traced: Sequence[str],
    unit: str,
    hole: float | None,
    width: float | None,
    kerf: float = 0.0,
    bed: complex | None = None,
) -> bytes:
    """Return a DXF file of the links, nested and ready to cut.

    Raises `StudyError` without a unit that DXF knows, or if a link is too large for the bed.
    """
    drawing = _Drawing(design, branch, unit, hole, width)
    if kerf >= drawing.hole:
        raise StudyError(f"must be less than the holes' diameter, {drawing.hole:g}, not {kerf:g}", "kerf")
    gap, margin = drawing.width / 2, (drawing.width + kerf) / 2
    turned = turned_to_fit(drawing.cuts.of_each(), margin, bed, unit)
    links = {f"{link} ({unit})" if link == GROUND else link: cuts for link, cuts in turned.items()}
    boxes, letter = [box_round(chain(*cuts), margin) for cuts in links.values()], 0.6 * gap
    named = [  # a name stands in the gap above its part, and may overhang the bed
        complex(max(size.real, min(0.9 * letter * len(words), bed.real if bed else math.inf)), size.imag)
        for words, (_, size) in zip(links, boxes)
    ]
    corners = nested(named, gap, bed)
    if bed:  # cutters count from the bed's corner, so the paths give way
        origin = 0j
        drawing.paths(traced, 1j * (bed.imag + 4 * gap))
        lefts, caption = beds_under(corners, bed), bed.real / 25
        for number, left in enumerate(lefts, 1):
            drawing.bed(left, bed)
            drawing.text(f"Bed {number} of {len(lefts)}", left - 1.5j * caption, caption, "NAMES")
    else:
        top = max((corner + size).imag for corner, size in zip(corners, named))
        origin = drawing.paths(traced) - 1j * (top + 4 * gap)
    for (words, cuts), (low, size), corner in zip(links.items(), boxes, corners):
        drawing.link([[place - low + origin + corner for place in cut] for cut in cuts], kerf)
        drawing.text(words, origin + corner + 1j * (size.imag + (gap - letter) / 2), letter, "NAMES")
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
    for link, cuts in drawing.cuts.of_each().items():
        origin, direction = pose.frame(link)
        drawing.link([[origin + direction * place for place in cut] for cut in cuts])
    for joint, place in pose.joints.items():
        drawing.text(joint, place + drawing.width * (0.6 + 0.6j), drawing.width / 2, "NAMES")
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
