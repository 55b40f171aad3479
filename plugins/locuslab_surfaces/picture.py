"""The scene of a surface pair."""

import itertools
from collections.abc import Callable

import numpy as np

from locuslab.plugin import Curve, CurveResult, Item, MarkerShape, Scene, SpecialPoint, Surface, Tone, markers, regions

from .contour import contour
from .handles import handles
from .pair import SHAPES, AxisRanges, ball, fitted_box
from .placement import transform


def picture(result: CurveResult, namer: Callable[[SpecialPoint], tuple[str, MarkerShape]]) -> Scene:
    """Return both surfaces with their handles, the curves, and the special points as `namer` names them."""
    p = result.settings
    box = p.box or fitted_box(p)
    items: list[Item] = []
    caption = ""
    for key, tone in (("a", Tone.FIRST), ("b", Tone.SECOND)):
        surface, group = p[key], f"Surface {key.upper()}"
        shape = SHAPES[surface.shape]
        if bounds := ball(p, key, guess=surface.shape == "parametric"):
            mesh, placing, reach = shape.mesh(surface), transform(surface, shape.stretch(surface)), bounds[1]
        else:
            mesh, placing = contour(surface.implicit, surface.position, surface.rotation, box), None
            if not len(mesh.triangles):
                caption = f"No point of surface {key.upper()} was found in the region."
            reach = np.ptp(box, axis=1).max() / 2
        items.append(Surface(mesh, placing, tone, group=group))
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
