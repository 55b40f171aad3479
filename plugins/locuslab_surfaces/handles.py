"""The knobs, arrows and rings by which a surface is sized, moved and turned."""

import math

import numpy as np

from locuslab.plugin import Along, Around, Changes, Floats, Handle, Tone, Values

from .placement import placed, rotation_matrix, turned
from .shapes import Shape, SizeHandle

_AXES = tuple(zip("xyz", np.eye(3), (Tone.X, Tone.Y, Tone.Z)))
_ANGLES = np.linspace(0, 2 * np.pi, 49)
_SMALLEST = 0.01  # of a length when it was grabbed: dragging further would turn the shape inside out


def handles(key: str, surface: Values, shape: Shape, tone: Tone, reach: float, group: str) -> list[Handle]:
    """Return the handles of surface "a" or "b". `reach` is the length of the arrows, and `group` selects them."""
    return [
        *(_knob(key, surface, size, tone) for size in shape.sizes(surface)),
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
