"""Each body as solid rods, and each joint as a solid of its kind. They are made once, as they are drawn."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Mesh, Tone

from ..model.chain import CYLINDRICAL, PRISMATIC, SPHERICAL, Chain, Joint

_SIDES = 12
_AROUND = np.linspace(0, 2 * np.pi, _SIDES + 1)[:, None]
_ARC = np.linspace(0, np.pi, 7)
_QUADS = (
    Mesh.grid(np.zeros((_SIDES + 1, len(_ARC) - 1, 3))).triangles,
    Mesh.grid(np.zeros((_SIDES + 1, len(_ARC), 3))).triangles,
)


class Part(NamedTuple):
    body: int
    mesh: Mesh
    tone: Tone


def _lathed(start: Floats, way: Floats, profile: Floats, triangles: np.ndarray) -> Mesh:
    """The profile's rows are the radius, the height, and the normal's parts along those."""
    first = np.cross(way, np.eye(3)[np.argmin(np.abs(way))])
    first /= np.linalg.norm(first)
    out = (np.cos(_AROUND) * first + np.sin(_AROUND) * np.cross(way, first))[:, None]
    radius, height, outward, upward = profile[..., None]
    return Mesh(
        (start + out * radius + way * height).reshape(-1, 3), (out * outward + way * upward).reshape(-1, 3), triangles
    )


def _rod(start: Floats, end: Floats, radius: float) -> list[Mesh]:
    if (length := float(np.linalg.norm(end - start))) < 1e-6 * radius:
        return []
    sides = np.array([0, 0, 1, 1, 0, 0])
    profile = np.array([radius * np.array([0, 1, 1, 1, 1, 0]), np.repeat([0, length], 3), sides, [-1, -1, 0, 0, 1, 1]])
    return [_lathed(start, (end - start) / length, profile, _QUADS[0])]


def _ball(at: Floats, radius: float) -> Mesh:
    normals = np.array([np.sin(_ARC), -np.cos(_ARC)])
    return _lathed(at, np.eye(3)[2], np.vstack([radius * normals, normals]), _QUADS[1])


def _merged(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    return Mesh(
        np.vstack([mesh.vertices for mesh in meshes]),
        np.vstack([mesh.normals for mesh in meshes]),
        np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts)]),
    )


def _ends(chain: Chain, body: int) -> list[Joint]:
    return [joint for joint in chain.joints if body in (joint.parent, joint.child)]


def _weight(start: Floats, centre: Floats, gauge: float) -> list[Mesh]:
    """A stalk to a centre of mass that the joints alone would not show."""
    return [*_rod(start, centre, gauge), _ball(centre, 1.8 * gauge)]


def _frame(chain: Chain, body: int, centre: Floats, gauge: float) -> list[Mesh]:
    """A body with a slide at one of its two ends is a cylinder's barrel or its rod."""
    ends = _ends(chain, body)
    places = np.array([joint.at for joint in ends])
    if len(ends) == 1:
        return _weight(places[0], centre, gauge)
    if len(ends) > 2:
        hub = places.mean(axis=0)
        plane = np.linalg.svd(places - hub)[2][:2]
        ring = places[np.argsort(np.arctan2(*plane @ (places - hub).T))]
        bars = (mesh for a, b in zip(ring, np.roll(ring, 1, axis=0)) for mesh in _rod(a, b, gauge))
        return [*bars, *(_ball(place, gauge) for place in places)]
    for slide, here, there in zip(ends, places, places[::-1]):
        if slide.kind in (PRISMATIC, CYLINDRICAL) and slide.parent == body:
            return _rod(there, here, 1.5 * gauge)
        if slide.kind in (PRISMATIC, CYLINDRICAL):
            inside = np.dot(there - here, slide.axis) * np.array(slide.axis)
            return [*_rod(there, here, 0.7 * gauge), *_rod(here, here - 0.9 * inside, 0.7 * gauge)]
    nearest = min(np.linspace(places[0], places[1], 33), key=lambda place: float(np.linalg.norm(place - centre)))
    aside = np.linalg.norm(centre - nearest) > 4 * gauge
    return _rod(places[0], places[1], gauge) + (_weight(nearest, centre, gauge) if aside else [])


def _fittings(chain: Chain, body: int, gauge: float) -> Iterator[Mesh]:
    """Of the joints, what this body carries."""
    for joint in _ends(chain, body):
        at, axis = np.array(joint.at), np.array(joint.axis if joint.parent == body else joint.axis2)
        if joint.kind == SPHERICAL and joint.parent == body:
            yield _ball(at, 1.8 * gauge)
        elif len(axis):
            half, radius = (1.2, 1.9) if joint.kind == PRISMATIC else (2.6, 0.9) if joint.axis2 else (2.0, 1.6)
            yield from _rod(at - half * gauge * axis, at + half * gauge * axis, radius * gauge)


@lru_cache(maxsize=4)
def parts_of(chain: Chain, centres: tuple[tuple[float, ...], ...]) -> list[Part]:
    """`centres` are those of the bodies' masses."""
    gauge, parts, tones = chain.size / 75, [], {0: Tone.SECOND}
    for k, sign in chain.tree:
        inner, outer = (chain.joints[k].parent, chain.joints[k].child)[::sign]
        tones[outer] = Tone.FIRST if tones[inner] == Tone.SECOND else Tone.SECOND
    for body, centre in enumerate(np.array(centres)):
        if body and (frame := _frame(chain, body, centre, gauge)):
            parts.append(Part(body, _merged(frame), tones[body]))
        feet = [_ball(np.array(joint.at), 1.2 * gauge) for joint in _ends(chain, body) if not body]
        if fittings := [*_fittings(chain, body, gauge), *feet]:
            parts.append(Part(body, _merged(fittings), Tone.MUTED if body else Tone.INK))
    return parts
