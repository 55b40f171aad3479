"""The intersection curves as splines, in DXF and in STEP."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from jinja2 import Template

from locuslab.plugin import CurveResult, DxfFile, mechanics, stated_unit

from .fitting import splines_of, tolerance_of


def as_dxf(result: CurveResult) -> bytes:
    """Return a DXF file with a layer for each branch. Raises `StudyError`."""
    splines = splines_of(result)
    file = DxfFile(result.length_unit, {f"CURVE{number}": 1 + (number - 1) % 6 for number, _ in splines})
    for number, spline in splines:
        entity = file.space.add_open_spline(spline.c.tolist(), 3, spline.t.tolist(), {"layer": f"CURVE{number}"})
        entity.dxf.fit_tolerance = tolerance_of(result)
    return file.encoded()


def _real(value: float) -> str:
    """STEP wants a point in every real number, and a capital E."""
    return f"{value:.16E}"


def as_step(result: CurveResult) -> bytes:
    """Return an AP214 file of one wireframe part, in millimetres. Raises `StudyError`."""
    splines = splines_of(result)
    scale = 1e3 * (mechanics.metres_per(stated_unit(result.length_unit, "a STEP file")) or 0)
    curves, free = [], 100  # the template's own entities come before
    for number, spline in splines:
        knots, repeats = np.unique(spline.t * scale, return_counts=True)
        points = {free + 1 + k: ",".join(map(_real, point)) for k, point in enumerate(spline.c * scale)}
        closed = bool((spline.c[0] == spline.c[-1]).all())
        curves.append(
            {
                "id": free,
                "branch": number,
                "points": points,
                "knots": map(_real, knots),
                "repeats": repeats,
                "closed": closed,
            }
        )
        free += len(points) + 1
    template = Template((Path(__file__).parent / "curves.step.jinja").read_text(), trim_blocks=True)
    tolerance, now = tolerance_of(result) * scale, datetime.now(UTC).isoformat(timespec="seconds")
    return template.render(curves=curves, tolerance=f"{tolerance:g}", uncertainty=_real(tolerance), now=now).encode()
