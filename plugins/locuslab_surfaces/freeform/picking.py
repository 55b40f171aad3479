"""Show a study's CAD file, and take its faces by pointing."""

from functools import lru_cache, partial

import numpy as np

from locuslab.plugin import (
    Changes,
    Control,
    CurveResult,
    Floats,
    Gesture,
    Item,
    Mesh,
    Point,
    StudyError,
    Surface,
    Tone,
    Tool,
    Values,
    mechanics,
)

from .cad import Face, Part, part_of

_AGAIN = 4  # pixels


def _scale(result: CurveResult) -> float:
    """Return a millimetre in the study's unit."""
    return 1e-3 / (mechanics.metres_per(result.length_unit) or 1e-3)


def part_items(result: CurveResult) -> tuple[list[Item], str]:
    """Return the picture of a study's CAD file, or else a caption that says why there is none."""
    p, scale = result.settings, _scale(result)
    if (path := p.part) is None:
        return [], ""
    try:
        part = part_of(path, Control())
    except StudyError as error:
        return [], f"{path.name} is not shown: {error.cause}"
    taken = tuple(k for k, face in enumerate(part.faces) if any(_is(p[key], face, scale) for key in "ab"))
    mesh = _without(part, taken)
    return [Surface(mesh, np.diag([*[scale] * 3, 1]), Tone.GUIDE, name=path.name)] * bool(len(mesh.triangles)), ""


def _is(surface: Values, face: Face, scale: float) -> bool:
    """Tell whether a surface has just the control points of a face."""
    points = face.nurbs["points"]
    alike = surface.shape == "nurbs" and surface.points.shape[:2] == (len(points), len(points[0]))
    return alike and np.array_equal(np.multiply(points, scale), surface.points.values)


@lru_cache(maxsize=2)
def _without(part: Part, taken: tuple[int, ...]) -> Mesh:
    """Return the mesh of a part but for some faces, which would flicker under the surfaces that they have become."""
    corners = np.concatenate([face.corners[: 0 if k in taken else None] for k, face in enumerate(part.faces)])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).repeat(3, axis=0)
    return Mesh(corners.reshape(-1, 3), normals, np.arange(len(normals)).reshape(-1, 3))


def _depth(corners: Floats, start: Floats, sight: Floats) -> float:
    """Return how far along a line of sight the nearest of some triangles is, or infinity."""
    arms = corners - start
    shares = np.cross(np.roll(arms, 1, axis=1), np.roll(arms, 2, axis=1)) @ sight
    hit = ((shares >= 0).all(axis=1) | (shares <= 0).all(axis=1)) & shares.any(axis=1)
    return float(((shares[hit] * (arms[hit] @ sight)).sum(axis=1) / shares[hit].sum(axis=1)).min(initial=np.inf))


def _take(key: str, last: list[Floats], result: CurveResult, point: Point | None, gesture: Gesture) -> Changes:
    """`last` keeps where the tool was clicked before."""
    p, scale = result.settings, _scale(result)
    if p.part is None:
        raise StudyError("Open a STEP or IGES file first, or choose one in the form under Faces from CAD")
    try:
        faces = part_of(p.part, None).faces
    except StudyError as error:
        raise StudyError(f"{p.part.name}: {error.cause}") from None
    depths = np.array([_depth(face.corners, gesture.start / scale, gesture.sights[0]) for face in faces])
    if not (under := [faces[k] for k in np.argsort(depths) if np.isfinite(depths[k])]):
        raise StudyError(f"There is no face of {p.part.name} there")
    taken = [k for k, face in enumerate(under) if _is(p[key], face, scale)]
    again = any(np.linalg.norm(gesture.start - place) < _AGAIN * gesture.pixel for place in last)
    last[:] = [gesture.start]
    return {key: under[(taken[-1] + 1) % len(under) if taken and again else 0].table(scale)}


TOOLS = [
    Tool(
        f"Face {key.upper()}",
        f"alpha-{key}-box-outline",
        f"Click a face of the CAD file to make it surface {key.upper()}. Click again for the one behind it.",
        partial(_take, key, []),
        spatial=True,
        shown=lambda p: p.part is not None,
    )
    for key in "ab"
]
