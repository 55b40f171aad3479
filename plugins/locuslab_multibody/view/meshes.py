"""Each body as solid rods, and each joint as a solid of its kind. They are made once, as they are drawn."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Mesh, Tone

from ..model.chain import CYLINDRICAL, PRISMATIC, SPHERICAL, Chain, Joint

_SIDES = 12
_MERIDIAN = np.array([(np.sin(angle), -np.cos(angle)) for angle in np.linspace(0, np.pi, 7)])


Travels = tuple[tuple[str, float, float], ...]
"""The name of each slide, with its least and its greatest coordinate."""


class BodyMesh(NamedTuple):
    """A mesh that moves with a body, in the drawn pose."""

    body: int
    mesh: Mesh
    tone: Tone


def _rod(start: Floats, end: Floats, radius: float) -> list[Mesh]:
    if (length := float(np.linalg.norm(end - start))) < 1e-6 * radius:
        return []
    base, top = [(0, 0, 0, -1), (radius, 0, 0, -1)], [(radius, length, 0, 1), (0, length, 0, 1)]
    profile = [*base, (radius, 0, 1, 0), (radius, length, 1, 0), *top]
    return [Mesh.revolved(profile, _SIDES, start, (end - start) / length)]


def _ball(at: Floats, radius: float) -> Mesh:
    return Mesh.revolved(np.hstack([radius * _MERIDIAN, _MERIDIAN]), _SIDES, at)


def _merged(meshes: Sequence[Mesh]) -> Mesh:
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    return Mesh(
        np.vstack([mesh.vertices for mesh in meshes]),
        np.vstack([mesh.normals for mesh in meshes]),
        np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts)]),
    )


def _ends(chain: Chain, body: int) -> list[Joint]:
    return [joint for joint in chain.joints if body in (joint.parent, joint.child)]


def _weight(start: Floats, centre: Floats, radius: float) -> list[Mesh]:
    """Return a stalk and a ball that show a centre of mass which the joints alone would not."""
    return [*_rod(start, centre, radius), _ball(centre, 1.8 * radius)]


def _frame(chain: Chain, body: int, centre: Floats, radius: float) -> list[Mesh]:
    """Return the rods that join a body's joints. With a slide at one of two ends, it is a cylinder's barrel or rod."""
    ends = _ends(chain, body)
    places = np.array([joint.at for joint in ends])
    if len(ends) == 1:
        return _weight(places[0], centre, radius)
    if len(ends) > 2:
        hub = places.mean(axis=0)
        plane = np.linalg.svd(places - hub)[2][:2]
        ring = places[np.argsort(np.arctan2(*plane @ (places - hub).T))]
        bars = (mesh for a, b in zip(ring, np.roll(ring, 1, axis=0)) for mesh in _rod(a, b, radius))
        return [*bars, *(_ball(place, radius) for place in places)]
    for slide, here, there in zip(ends, places, places[::-1]):
        if slide.kind in (PRISMATIC, CYLINDRICAL) and slide.parent == body:
            return _rod(there, here, 1.5 * radius)
        if slide.kind in (PRISMATIC, CYLINDRICAL):
            inside = np.dot(there - here, slide.axis) * np.array(slide.axis)
            return [*_rod(there, here, 0.7 * radius), *_rod(here, here - 0.9 * inside, 0.7 * radius)]
    nearest = min(np.linspace(places[0], places[1], 33), key=lambda place: float(np.linalg.norm(place - centre)))
    aside = np.linalg.norm(centre - nearest) > 4 * radius
    return _rod(places[0], places[1], radius) + (_weight(nearest, centre, radius) if aside else [])


def _fittings(chain: Chain, body: int, radius: float) -> Iterator[Mesh]:
    """Yield the pins, sleeves and balls that a body carries of its joints."""
    for joint in _ends(chain, body):
        at, axis = np.array(joint.at), np.array(joint.axis if joint.parent == body else joint.axis2)
        if joint.kind == SPHERICAL and joint.parent == body:
            yield _ball(at, 1.8 * radius)
        elif len(axis):
            half, girth = (1.2, 1.9) if joint.kind == PRISMATIC else (2.6, 0.9) if joint.axis2 else (2.0, 1.6)
            yield from _rod(at - half * radius * axis, at + half * radius * axis, girth * radius)


def _stalks(chain: Chain, body: int, centre: Floats, radius: float) -> Iterator[Mesh]:
    """Yield a rod to each of a body's named points, from the nearest place that its frame or such a rod reaches."""
    ends = _ends(chain, body)
    places = [np.array(joint.at) for joint in ends] + [centre] * (len(ends) <= 2)  # a plate's frame is its rim
    for at in (np.array(point.at) for point in chain.points if point.body == body):
        yield from _rod(places[np.linalg.norm(places - at, axis=1).argmin()], at, 0.7 * radius)
        yield _ball(at, radius)
        places.append(at)


def _rails(chain: Chain, body: int, travels: Travels, radius: float) -> Iterator[Mesh]:
    """Yield a rail along the travel of each slide that a body guides, unless it is a cylinder's barrel."""
    ends = {name: own for name, *own in travels}
    for joint in _ends(chain, body):
        if joint.kind == PRISMATIC and joint.parent == body and (not body or len(_ends(chain, body)) > 2):
            low, high = ends.get(joint.name, (-0.1 * chain.size, 0.1 * chain.size))
            start, end = (joint.at + along * np.array(joint.axis) for along in (low - 4 * radius, high + 4 * radius))
            yield from _rod(start, end, 0.7 * radius)


def _stands(chain: Chain, down: Floats, radius: float) -> Iterator[Mesh]:
    """Yield a post and a foot under each pivot on the ground. One from which the chain hangs has them above."""
    places = np.array([joint.at for joint in chain.joints])
    pivots = [np.array(joint.at) for joint in _ends(chain, 0)] + [
        np.array(each.at) for each in chain.points if not each.body
    ]
    for pivot in pivots:
        way = down if (pivot - places.mean(axis=0)) @ down > -0.1 * chain.size else -down
        foot = pivot + 5 * radius * way
        yield from (*_rod(pivot, foot, 0.9 * radius), *_rod(foot, foot + 0.6 * radius * way, 3 * radius))


@lru_cache(maxsize=4)
def parts_of(
    chain: Chain, centres: tuple[tuple[float, ...], ...], travels: Travels, down: tuple[float, ...]
) -> list[BodyMesh]:
    """Return the meshes of a chain whose bodies have these centres of mass, and whose weight pulls `down`."""
    radius, parts, tones = chain.size / 75, [], {0: Tone.SECOND}
    for k, sign in chain.tree:
        inner, outer = (chain.joints[k].parent, chain.joints[k].child)[::sign]
        tones[outer] = Tone.FIRST if tones[inner] == Tone.SECOND else Tone.SECOND
    for body, centre in enumerate(np.array(centres)):
        if body and (frame := [*_frame(chain, body, centre, radius), *_stalks(chain, body, centre, radius)]):
            parts.append(BodyMesh(body, _merged(frame), tones[body]))
        feet = [_ball(np.array(joint.at), 1.2 * radius) for joint in _ends(chain, body) if not body]
        feet += _stands(chain, np.divide(down, np.linalg.norm(down)), radius) if not body else ()
        if fittings := [*_fittings(chain, body, radius), *_rails(chain, body, travels, radius), *feet]:
            parts.append(BodyMesh(body, _merged(fittings), Tone.MUTED))
    return parts
