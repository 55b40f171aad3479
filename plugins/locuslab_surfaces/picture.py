"""The scene of a surface pair."""

import itertools
from collections.abc import Callable

import numpy as np

from locuslab.plugin import (
    Curve,
    CurveResult,
    Floats,
    MarkerShape,
    Mesh,
    Scene,
    SpecialPoint,
    Surface,
    Tone,
    Values,
    markers,
    regions,
)

from .contour import contour
from .freeform.picking import part_items
from .handles import MOST_SHOWN, handles
from .pair import SHAPES, AxisRanges, ball, fitted_box
from .placement import placed, transform


def placed_mesh(p: Values, key: str) -> tuple[Mesh, Floats | None]:
    """Return the mesh of surface "a" or "b", and the matrix that puts it in the world if it is not there already."""
    surface = p[key]
    if surface.shape == "implicit":
        return contour(surface.implicit, surface.position, surface.rotation, p.box or fitted_box(p)), None
    return SHAPES[surface.shape].mesh(surface), transform(surface, SHAPES[surface.shape].stretch(surface))


def picture(result: CurveResult, namer: Callable[[SpecialPoint], tuple[str, MarkerShape]]) -> Scene:
    """Return both surfaces with their handles, the curves, and the special points as `namer` names them."""
    p = result.settings
    box = p.box or fitted_box(p)
    items, caption = part_items(result)
    for key, tone in (("a", Tone.FIRST), ("b", Tone.SECOND)):
        surface, group = p[key], f"Surface {key.upper()}"
        shape = SHAPES[surface.shape]
        mesh, placing = placed_mesh(p, key)
        if not len(mesh.triangles):
            caption = f"No point of surface {key.upper()} was found in the region."
        bounds = ball(p, key, guess=surface.shape == "parametric")
        reach = bounds[1] if bounds else np.ptp(box, axis=1).max() / 2
        items.append(Surface(mesh, placing, tone, group=group))
        if len(guides := shape.guides(surface)) and len(guides[0]) * len(guides[-1]) <= MOST_SHOWN:
            items += [Curve(placed(surface, line), Tone.MUTED, 1.0) for line in guides]
        items += handles(key, surface, shape, tone, 0.65 * reach, group)
    if p.box:
        items += _edges(box)
    items += [Curve(branch["xyz"], branch.index, 3.5, branch=branch.index) for branch in result.branches]
    items += markers(result, lambda point: point["xyz"], namer)
    items += regions(result, lambda unresolved: unresolved.outputs["xyz"])
    unit = f" ({result.length_unit})" if result.length_unit else ""
    return Scene(items, axes=[axis + unit for axis in "xyz"], caption=caption)


def _edges(box: AxisRanges) -> list[Curve]:
    corners = list(itertools.product(*box))
    return [
        Curve([corners[one], corners[one | bit]], Tone.MUTED, 1.0, dashed=True)
        for one in range(8)
        for bit in (1, 2, 4)
        if not one & bit
    ]
