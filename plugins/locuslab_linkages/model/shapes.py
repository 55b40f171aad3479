"""A rigid link's shape, built joint by joint from dimensions, which may be floats or symbols."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Place = tuple[Any, Any]


class Placement(NamedTuple):
    """How one joint is found from earlier ones of its link.

    - origin: it is the first;
    - axis: it is on the x axis, at its dimension;
    - offset: its dimensions are its coordinates;
    - same: it is where its reference is;
    - line: it is at its dimension from the first reference, towards the second (`side` 1) or away from it (-1);
    - triangle: it is at a dimension from each reference, to the left (1) or right (-1) of the line through them.
    """

    joint: str
    kind: Literal["origin", "axis", "offset", "same", "line", "triangle"]
    references: tuple[str, ...] = ()
    dimensions: tuple[str, ...] = ()
    side: int = 1


class Body(NamedTuple):
    joints: tuple[str, ...]
    """The link's angle is the direction from the first to the second."""
    placements: tuple[Placement, ...]


def place(placement: Placement, placed: Mapping[str, Place], dimensions: Mapping[str, Any]) -> Place:
    """Where a triangle's sides do not meet, floats give a complex place."""
    _, kind, references, names, side = placement
    if kind == "origin":
        return 0.0, 0.0
    if kind == "same":
        return placed[references[0]]
    first = dimensions[names[0]]
    if kind in ("axis", "offset"):
        return first, dimensions[names[1]] if kind == "offset" else 0.0
    (x, y), (to_x, to_y) = placed[references[0]], placed[references[1]]
    base = ((to_x - x) ** 2 + (to_y - y) ** 2) ** 0.5
    cos, sin = (to_x - x) / base, (to_y - y) / base
    if kind == "line":
        return x + side * first * cos, y + side * first * sin
    along = (first**2 - dimensions[names[1]] ** 2 + base**2) / (2 * base)
    across = side * ((first - along) * (first + along)) ** 0.5
    return x + along * cos - across * sin, y + along * sin + across * cos


def coordinates(body: Body, dimensions: Mapping[str, Any]) -> dict[str, Place]:
    """In the link's own frame: from its first joint, with x towards its second."""
    placed: dict[str, Place] = {}
    for placement in body.placements:
        placed[placement.joint] = place(placement, placed, dimensions)
    if tuple(placed)[:2] == body.joints[:2]:
        return placed
    (x, y), (to_x, to_y) = placed[body.joints[0]], placed[body.joints[1]]
    base = ((to_x - x) ** 2 + (to_y - y) ** 2) ** 0.5
    back = (to_x - x) / base, (y - to_y) / base
    return {joint: turned((u - x, v - y), back) for joint, (u, v) in placed.items()}


def turned(vector: Place, by: Place) -> Place:
    """`by` is a cosine and a sine."""
    return by[0] * vector[0] - by[1] * vector[1], by[1] * vector[0] + by[0] * vector[1]
