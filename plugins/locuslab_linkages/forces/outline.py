"""The area, the centroid and the polar moment of a link's outline: all within half a width of its joints' hull."""

import cmath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..model.plane import cross, hull


class Section(NamedTuple):
    """A plane figure. Its polar second moment of area is about its centroid."""

    area: float
    centroid: complex
    moment: float


def _triangle(a: complex, b: complex, c: complex) -> Section:
    area = cross(b - a, c - a) / 2
    return Section(area, (a + b + c) / 3, area * (abs(a - b) ** 2 + abs(b - c) ** 2 + abs(c - a) ** 2) / 36)


def _sector(centre: complex, radius: float, start: complex, angle: float) -> Section:
    """The sector that sweeps anticlockwise through an angle from the unit direction `start`."""
    area = angle * radius**2 / 2
    offset = 2 * radius * start * (cmath.rect(1, angle) - 1) / (3j * angle)
    return Section(area, centre + offset, area * (radius**2 / 2 - abs(offset) ** 2))


def _pieces(corners: Sequence[complex], radius: float) -> Iterator[Section]:
    if len(corners) == 1:
        yield _sector(corners[0], radius, 1, cmath.tau)
        return
    for before, corner, after in zip([corners[-1], *corners], corners, [*corners[1:], corners[0]]):
        arriving, leaving = (-1j * side / abs(side) for side in (corner - before, after - corner))
        out = radius * leaving
        yield from (_triangle(corner, corner + out, after + out), _triangle(corner, after + out, after))
        yield _triangle(corners[0], corner, after)
        yield _sector(corner, radius, arriving, abs(cmath.phase(leaving / arriving)))


def section_of(joints: Sequence[complex], width: float, hole: float) -> Section:
    """Return the section of the part that the DXF export would cut, with a hole at each joint but without its slots."""
    holes = (_sector(joint, hole / 2, 1, cmath.tau) for joint in dict.fromkeys(joints))
    pieces = [*_pieces(hull(joints), width / 2), *(Section(-area, at, -moment) for area, at, moment in holes)]
    area = sum(piece.area for piece in pieces)
    centroid = sum(piece.area * piece.centroid for piece in pieces) / area
    return Section(area, centroid, sum(each.moment + each.area * abs(each.centroid - centroid) ** 2 for each in pieces))
