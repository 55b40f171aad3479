"""A planar linkage: rigid links joined by pins, and the loop equations that its graph gives.

Each moving link has one unknown, its angle. A spanning tree from the ground places every link by a
joint that is already placed; each further joint that it shares closes a loop, and gives two equations.
Coordinates may be floats or symbols.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

GROUND = "ground"

Place = tuple[Any, Any]

Links = Mapping[str, Mapping[str, Place]]
"""For each link, where its joints are in its own frame. A joint on several links is a pin."""


class Assembly(NamedTuple):
    joints: dict[str, Place]
    gaps: list[Any]
    """The x and y by which each loop fails to close."""


def assemble(links: Links, angles: Any) -> Assembly:
    """Lay the links out at `angles[name]`. Raises `ValueError` if some are not connected to the ground."""
    joints = dict(links[GROUND])
    gaps: list[Any] = []
    waiting = [name for name in links if name != GROUND]
    while waiting:
        name = next((name for name in waiting if not joints.keys().isdisjoint(links[name])), None)
        if name is None:
            raise ValueError(f"not connected to the ground: {', '.join(waiting)}")
        waiting.remove(name)
        anchor = next(joint for joint in links[name] if joint in joints)
        (x0, y0), (u0, v0) = joints[anchor], links[name][anchor]
        cos, sin = np.cos(angles[name]), np.sin(angles[name])
        for joint, (u, v) in links[name].items():
            if joint == anchor:
                continue
            x, y = x0 + cos * (u - u0) - sin * (v - v0), y0 + sin * (u - u0) + cos * (v - v0)
            if joint in joints:
                gaps += [x - joints[joint][0], y - joints[joint][1]]
            else:
                joints[joint] = x, y
    return Assembly(joints, gaps)
