"""A rigid link's shape, built joint by joint from dimensions, which may be floats or symbols."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from locuslab.plugin import mechanics

Place = mechanics.Components
"""The x and y of a point or a vector."""


class Placement(NamedTuple):
    """How one joint is found from earlier ones of its link.

    - origin: it is the first;
    - axis: it is on the x axis, at its dimension;
    - offset: its dimensions are its coordinates;
    - same: it is where its reference is;
    - line: it is at its dimension from the first reference, towards the second (`side` 1) or away from it (-1);
    - triangle: it is at a dimension from each reference, to the left (1) or right (-1) of the line through them;
    - beside: its dimensions are along that line from the first reference, and to its left.
    """

    joint: str
    kind: Literal["origin", "axis", "offset", "same", "line", "triangle", "beside"]
    references: tuple[str, ...] = ()
    dimensions: tuple[str, ...] = ()
    side: int = 1


class LinkShape(NamedTuple):
    """A rigid link's joints, and the order of construction in which dimensions place them."""

    joints: tuple[str, ...]
    """The link's angle is the direction from the first to the second."""
    placements: tuple[Placement, ...]


def place(placement: Placement, placed: Mapping[str, Place], dimensions: Mapping[str, Any]) -> Place:
    """The place of one joint, given those `placed` before it. If a triangle's sides do not meet, it is complex."""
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
    frame = mechanics.PlanarTransform(((to_x - x) / base, (to_y - y) / base), (x, y))
    if kind == "line":
        return frame.apply((side * first, 0.0))
    if kind == "beside":
        return frame.apply((first, dimensions[names[1]]))
    along = (first**2 - dimensions[names[1]] ** 2 + base**2) / (2 * base)
    return frame.apply((along, side * ((first - along) * (first + along)) ** 0.5))


def coordinates(shape: LinkShape, dimensions: Mapping[str, Any]) -> dict[str, Place]:
    """The places of a link's joints in its own frame, which starts at its first joint and has x towards its second."""
    placed: dict[str, Place] = {}
    for placement in shape.placements:
        placed[placement.joint] = place(placement, placed, dimensions)
    if tuple(placed)[:2] == shape.joints[:2]:
        return placed
    (x, y), (to_x, to_y) = placed[shape.joints[0]], placed[shape.joints[1]]
    base = ((to_x - x) ** 2 + (to_y - y) ** 2) ** 0.5
    frame = mechanics.PlanarTransform(((to_x - x) / base, (to_y - y) / base), (x, y))
    return {joint: frame.apply_inverse(at) for joint, at in placed.items()}
