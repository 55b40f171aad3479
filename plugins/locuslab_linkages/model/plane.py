"""Geometry of places in the plane, which are complex numbers."""

from collections.abc import Iterable


def xy(place: complex) -> tuple[float, float]:
    """Return a complex place as its two coordinates."""
    return place.real, place.imag


def cross(first: complex, second: complex) -> float:
    """Return the planar cross product of two complex vectors."""
    return (first.conjugate() * second).imag


def nearest_on(start: complex, end: complex, place: complex) -> complex:
    """The point of a segment that is nearest to a place."""
    return start if start == end else start + (end - start) * min(max(((place - start) / (end - start)).real, 0.0), 1.0)


def hull(places: Iterable[complex]) -> list[complex]:
    """The corners of the convex hull, anticlockwise. Places on one line give its two ends."""
    given = list(dict.fromkeys(places))
    if len(given) < 3:
        return given
    # Sorted along the longest way, so that rounding cannot shuffle places on a line.
    way = max((place - given[0] for place in given), key=abs)
    ordered = sorted(given, key=lambda place: xy(place / way))
    corners: list[complex] = []
    for sweep in (ordered, ordered[::-1]):
        side: list[complex] = []
        for place in sweep:
            while len(side) > 1 and cross(side[-1] - side[-2], place - side[-2]) <= 1e-7 * abs(way) ** 2:
                side.pop()
            side.append(place)
        corners += side[:-1]
    return corners
