"""The links as solids, flat and nested in rows, for a 3D printer."""

import numpy as np

from locuslab.plugin import Branch, mechanics, stated_unit

from ..model import Design
from ..model.plane import xy
from .cuts import Cuts
from .nesting import nested, turned_to_fit

_QUARTER = 24  # chords in a quarter of a circle


def parts(
    design: Design,
    branch: Branch,
    unit: str,
    hole: float | None,
    width: float | None,
    thickness: float | None,
    bed: complex | None = None,
) -> bytes:
    """Return an STL file in millimetres, as slicers take it.

    Raises `StudyError` without a unit, or if a link is too large for the bed.
    """
    import shapely
    import trimesh

    scale = 1e3 * (mechanics.metres_per(stated_unit(unit, "an STL file for printing")) or 0)
    cuts, plates, solids = Cuts(design, branch, hole, width), [], []
    for own in turned_to_fit(cuts.of_each(), cuts.width / 2, bed, unit).values():
        places = [np.array([*map(xy, cut)]) for cut in own]
        outline = shapely.MultiPoint(np.vstack(places)).convex_hull.buffer(cuts.width / 2, _QUARTER)
        middles = shapely.union_all(
            [shapely.LineString(np.vstack([each, each[-1:]])).buffer(cuts.hole / 2, _QUARTER) for each in places]
        )
        plates.append(outline - middles)
    lows, highs = shapely.bounds(plates).view(complex).T
    for plate, shift in zip(plates, nested((highs - lows).tolist(), cuts.width / 2, bed) - lows):
        for piece in shapely.get_parts(plate):
            solid = trimesh.creation.extrude_polygon(piece, thickness or cuts.width / 2, engine="earcut")
            solids.append(solid.apply_translation((shift.real, shift.imag, 0)))
    return bytes(trimesh.util.concatenate(solids).apply_scale(scale).export(file_type="stl"))
