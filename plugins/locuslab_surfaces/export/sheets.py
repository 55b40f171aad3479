"""Cutting templates at full size: as a DXF file, and as pages to print and tape together."""

import io
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from locuslab.plugin import CurveResult, DxfFile, StudyError, mechanics, stated_unit

from .template import Template, templates_of

PAPERS = {"a4": (297.0, 210.0), "a3": (420.0, 297.0), "letter": (279.4, 215.9), "tabloid": (431.8, 279.4)}
MOST_PAGES = 200

_MARGIN, _FOOT, _SPARE = 12.0, 16.0, 3.0  # mm
_WORD = 11 + 3j  # mm: the room for a short label
_INCH = 25.4


def _points(line: Any) -> list[list[float]]:
    return np.column_stack([line.real, line.imag]).tolist()


def _corner_and_size(template: Template) -> tuple[complex, complex]:
    places = np.array(_points(template.outline))
    return complex(*places.min(axis=0)), complex(*np.ptp(places, axis=0))


def as_dxf(result: CurveResult) -> bytes:
    """Return a DXF file of the templates, one above the other. Raises `StudyError`."""
    templates, bottom = templates_of(result), 0.0
    kinds = {"CUT": 1, "OUTLINE": 7, "MARKS": 8}
    file = DxfFile(
        result.length_unit, {f"{each.name}_{kind}": colour for each in templates for kind, colour in kinds.items()}
    )
    for template in templates:
        corner, size = _corner_and_size(template)
        shift, height = 1j * bottom - corner, size.real / 80
        lines = {"CUT": template.cuts, "OUTLINE": [template.outline], "MARKS": [line for line, _ in template.marks]}
        for kind, own in lines.items():
            for line in own:
                file.space.add_lwpolyline(_points(line + shift), dxfattribs={"layer": f"{template.name}_{kind}"})
        for line, words in template.marks:
            file.text(words, line[0] + shift + height * (0.3 + 0.3j), height, f"{template.name}_MARKS")
        for _, inside in template.waste:
            file.text("waste", inside + shift - 1.5 * height, height, f"{template.name}_MARKS")
        file.text(template.caption, 1j * (bottom - 2 * height), height, f"{template.name}_MARKS")
        bottom += size.imag + 6 * height
    return file.encoded()


def _middles(rings: Sequence[Any], frame: complex) -> list[complex]:
    """Return a place in each part of an area on a page, at which a label lies wholly within the frame of that size."""
    shell, *holes = map(_points, rings)
    low, high = _WORD / 2, frame - _WORD / 2
    parts = shapely.get_parts(
        shapely.make_valid(shapely.Polygon(shell, holes)) & shapely.box(low.real, low.imag, high.real, high.imag)
    )
    return [complex(*part.representative_point().coords[0]) for part in parts if part.area]


def _page(
    template: Template, scale: float, origin: complex, paper: tuple[float, float], place: str, inches: bool
) -> Any:
    """Draw the part of a template whose lower left corner is at `origin`. All is in millimetres on the paper."""
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch, Rectangle
    from matplotlib.path import Path

    figure = Figure(figsize=(paper[0] / _INCH, paper[1] / _INCH))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, paper[0]), ylim=(0, paper[1]))
    axes.set_axis_off()
    inner = complex(_MARGIN, _MARGIN + _FOOT)
    width, height = paper[0] - 2 * _MARGIN, paper[1] - 2 * _MARGIN - _FOOT
    frame = axes.add_patch(Rectangle((inner.real, inner.imag), width, height, fill=False, ec="0.4", lw=0.5, ls=":"))
    frame.set_zorder(2)  # above the shading
    for rings, _ in template.waste:
        area = Path.make_compound_path(*(Path(_points(ring * scale - origin + inner)) for ring in rings))
        axes.add_patch(PathPatch(area, fc="0.92", lw=0)).set_clip_path(frame)
        for at in _middles([ring * scale - origin for ring in rings], complex(width, height)):
            axes.text((at + inner).real, (at + inner).imag, "waste", size=8, ha="center", va="center")
    marks = [(line, "0.55", 0.4) for line, _ in template.marks]
    for line, colour, thickness in (
        *marks,
        (template.outline, "0.55", 0.6),
        *((each, "black", 1.0) for each in template.cuts),
    ):
        at = line * scale - origin + inner
        axes.plot(at.real, at.imag, color=colour, lw=thickness)[0].set_clip_path(frame)
    for line, words in template.marks:
        if not (part := shapely.LineString(_points(line * scale - origin)) & shapely.box(0, 0, width, height)).is_empty:
            at = complex(*shapely.get_coordinates(part)[0])
            x, y = min(at.real + 1, width - _WORD.real), min(at.imag + 1, height - _WORD.imag)
            axes.text(x + inner.real, y + inner.imag, words, size=8)
    bar, step, words = (4 * _INCH, _INCH, "4 in") if inches else (100.0, 10.0, "100 mm")
    ticks = _MARGIN + np.arange(0, bar + 1, step)
    axes.plot([_MARGIN, _MARGIN + bar], [_MARGIN, _MARGIN], color="black", lw=0.8, solid_capstyle="butt")
    axes.vlines(ticks, _MARGIN, _MARGIN + 2.5, color="black", lw=0.5)
    axes.text(_MARGIN + bar + 3, _MARGIN, f"{words}. Print at 100%, and check this bar.", size=8)
    axes.text(_MARGIN, _MARGIN + 10.5, template.caption, size=8, parse_math=False)
    matching = " A ring shows where a line of the other pipe comes." * (len(template.marks) > 4)
    steps = f"{place}. Join the pages at their dotted frames, and cut along the black curve.{matching}"
    axes.text(_MARGIN, _MARGIN + 6, steps, size=8)
    return figure


def as_pdf(result: CurveResult) -> bytes:
    """Return the templates tiled over pages of the study's paper, each with a scale bar. Raises `StudyError`."""
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages

    templates, unit = templates_of(result), stated_unit(result.length_unit, "a template")
    scale, paper, pages = 1e3 * (mechanics.metres_per(unit) or 0), PAPERS[result.settings.paper], list[Any]()
    width, height = paper[0] - 2 * _MARGIN, paper[1] - 2 * _MARGIN - _FOOT
    for template in templates:
        corner, size = (each * scale for each in _corner_and_size(template))
        needed = size.real, template.top * scale - corner.imag
        columns, rows = (math.ceil((own + 2 * _SPARE) / room) for own, room in zip(needed, (width, height)))
        if (count := len(pages) + rows * columns) > MOST_PAGES:
            raise StudyError(f"it would take {count:,} pages or more, and the limit is {MOST_PAGES}; export it as DXF")
        for row, column in itertools.product(range(rows), range(columns)):
            origin = corner + complex(column * width - _SPARE, (rows - 1 - row) * height - _SPARE)
            pages.append((template, origin, f"Row {row + 1} of {rows}, column {column + 1} of {columns}"))
    file = io.BytesIO()
    with (
        rc_context({"path.simplify": False, "pdf.fonttype": 42}),
        PdfPages(file, metadata={"Creator": "LocusLab"}) as document,
    ):
        for template, origin, place in pages:
            document.savefig(_page(template, scale, origin, paper, place, unit in ("in", "ft")))
    return file.getvalue()
