"""The knobs, arrows and rings by which a surface is sized, moved and turned."""

import math
from functools import partial

import numpy as np

from locuslab.plugin import Along, Around, Ask, Changes, Coordinate, Floats, Handle, Tone, Typed, Values, Vector

from .placement import placed, rotation_matrix, turned
from .shapes import PointHandle, Shape, SizeHandle

MOST_SHOWN = 100
"""The points of a shape, beyond which they show only while it is chosen."""

_AXES = tuple(zip("xyz", np.eye(3), (Tone.X, Tone.Y, Tone.Z)))
_ANGLES = np.linspace(0, 2 * np.pi, 49)
_SMALLEST = 0.01  # of a length when it was grabbed: dragging further would turn the shape inside out


def handles(key: str, surface: Values, shape: Shape, tone: Tone, reach: float, group: str) -> list[Handle]:
    """Return the handles of surface "a" or "b". `reach` is the length of the arrows, and `group` selects them."""
    points = shape.points(surface)
    return [
        *(_knob(key, surface, size, tone) for size in shape.sizes(surface)),
        *(_point(key, surface, point, tone, group if len(points) > MOST_SHOWN else "") for point in points),
        *(_ring(key, surface, axis, 0.7 * reach, group) for axis in range(3)),
        *(_arrow(key, surface, axis, reach, group) for axis in range(3)),
        Handle(
            f"{key}.position",
            surface.position,
            lambda start, now: {f"{key}.position": (surface.position + (now - start)).tolist()},
            f"Move {key.upper()} across the view",
            group=group,
        ),
    ]


def _knob(key: str, surface: Values, size: SizeHandle, tone: Tone) -> Handle:
    direction = rotation_matrix(surface.rotation) @ size.direction

    def drag(start: Floats, now: Floats) -> Changes:
        return {f"{key}.{size.key}": max(size.value + size.rate * (now - start) @ direction, _SMALLEST * size.value)}

    hint = f"Change {key.upper()}'s {size.key.replace('radii.', 'radius along ')}"
    return Handle(f"{key}.{size.key}", placed(surface, size.position), drag, hint, Along(direction), colour=tone)


def _point(key: str, surface: Values, point: PointHandle, tone: Tone, group: str) -> Handle:
    paths = [f"{key}.{each}" for each in point.keys]

    def drag(start: Floats, now: Floats) -> Changes:
        return dict.fromkeys(paths, (point.position + (now - start) @ rotation_matrix(surface.rotation)).tolist())

    typed = partial(_ask_control_point, key, surface, point) if surface.shape == "nurbs" else paths[0]
    hint = f"Move {key.upper()}'s {point.name}"
    place = placed(surface, point.position)
    return Handle(paths[0], place, drag, hint, colour=tone, group=group, shows=paths[0], typed=typed)


def _ask_control_point(key: str, surface: Values, point: PointHandle) -> Ask:
    weights = surface.weights.values if surface.weights else np.ones(surface.points.shape[:2])
    cells = tuple(np.array([each.split(".")[1:] for each in point.keys], int).T)

    def apply(typed: Typed) -> Changes:
        changes = {f"{key}.{each}": typed.stored[:3] for each in point.keys}
        if typed.value[3] != weights[cells][0]:
            changes[f"{key}.weights"] = scaled = weights.copy()
            scaled[cells] *= typed.value[3] / weights[cells][0]
        return changes

    text = ", ".join(f"{each:.12g}" for each in (*point.position, weights[cells][0]))
    return Ask("x, y, z, weight", text, apply, Vector([0, 0, 0, 1], Coordinate(0), ("x", "y", "z", "weight")))


def _arrow(key: str, surface: Values, index: int, reach: float, group: str) -> Handle:
    name, axis, tone = _AXES[index]
    path = surface.position + np.outer([0.15 * reach, reach], axis)

    def drag(start: Floats, now: Floats) -> Changes:
        return {f"{key}.position.{name}": surface.position[index] + (now - start)[index]}

    hint = f"Move {key.upper()} along {name}"
    return Handle(f"{key}.position.{name}", path[1], drag, hint, Along(axis), "arrow", path, tone, group)


def _ring(key: str, surface: Values, index: int, radius: float, group: str) -> Handle:
    name, axis, tone = _AXES[index]
    centre, first, second = np.array(surface.position), _AXES[index - 2][1], _AXES[index - 1][1]
    path = centre + radius * (np.outer(np.cos(_ANGLES), first) + np.outer(np.sin(_ANGLES), second))

    def drag(start: Floats, now: Floats) -> Changes:
        before, after = (math.atan2((at - centre) @ second, (at - centre) @ first) for at in (start, now))
        return {f"{key}.rotation": turned(surface.rotation, axis, after - before)}

    hint = f"Turn {key.upper()} about {name}"
    return Handle(f"{key}.rotation.{name}", path[6], drag, hint, Around(centre, axis), "ring", path, tone, group)
