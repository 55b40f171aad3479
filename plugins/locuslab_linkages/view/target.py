"""The target for which a linkage was designed, as an overlay."""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Curve, Item, Marker, Tone, Values

from .hardware import points

_LEGEND = "Target"


def items(target: Values) -> Iterator[Item]:
    """Yield a marker at each point, pose and mark of a study's `target`, with a path's line and a body's outlines."""
    if len(target.points) > 1:
        yield Curve([*target.points, *target.points[: target.closed]], Tone.X, 1.0, dashed=True)
    outline = np.array([complex(*point) for point in (*target.outline, *target.outline[:1])])
    for x, y, angle in target.poses if len(outline) else ():
        yield Curve(points(complex(x, y) + cmath.rect(1, math.radians(angle)) * outline), Tone.X, 1.0, dashed=True)
    yield from (Marker(place[:2], "cross", Tone.X, _LEGEND) for place in (*target.points, *target.poses, *target.marks))
