"""What an instrument reads, where it stands, and where its marker is."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Dimension, Floats, mechanics

POSITIONS, ROTATIONS, DISTANCE = ("x", "y", "z"), ("rx", "ry", "rz"), "distance"
READS = *POSITIONS, *ROTATIONS, DISTANCE
FRAME, MARKER = "instrument", "marker"

UNTURNED = tuple(np.eye(3).ravel().tolist())
_ORIGIN = 0.0, 0.0, 0.0


class Instrument(NamedTuple):
    """An instrument and its marker. Its floats become symbols when its readings are recorded.

    An unknown rotation is a small one that follows the known one, so that no way of standing is a gimbal lock.
    """

    marker: str
    reads: tuple[str, ...]
    columns: tuple[str, ...]
    """The name of the output for each of `reads`."""
    frame_unknown: bool = False
    offset_unknown: bool = False
    position: tuple[float, ...] = _ORIGIN
    """Where its origin is, in the machine's axes."""
    axes: tuple[float, ...] = UNTURNED
    """The rows of the rotation from its axes to the machine's."""
    offset: tuple[float, ...] = _ORIGIN
    """From the named place to the marker, in the link's axes."""
    marker_axes: tuple[float, ...] = UNTURNED
    """The rows of the rotation from the marker's axes to the link's."""

    @property
    def units(self) -> list[str]:
        """The unit of each of `reads`."""
        return [ANGLE if part in ROTATIONS else LENGTH for part in self.reads]

    def dimensions(self, planar: bool) -> dict[str, Dimension]:
        """Return what is unknown of the instrument and of the marker, on a machine that is `planar` or not."""
        flat = planar and {*self.reads} <= {"x", "y", "rz", DISTANCE}
        shifts, turns = (POSITIONS[:2], ROTATIONS[2:]) if flat else (POSITIONS, ROTATIONS)
        found: dict[str, Dimension] = {}
        for part, unknown, place, turned in (
            (FRAME, self.frame_unknown, self.position, self.reads != (DISTANCE,)),
            (MARKER, self.offset_unknown, self.offset, not {*self.reads}.isdisjoint(ROTATIONS)),
        ):
            if unknown:
                found |= {f"{part} {axis}": Dimension(value) for axis, value in zip(shifts, place)}
                found |= {f"{part} {axis}": Dimension(0.0, ANGLE) for axis in turns if turned}
        return found

    def pose(self, part: str, p: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
        """Return the place and the rotation of the `FRAME` or the `MARKER`, with its dimensions as `p` has them."""
        place, axes = (self.position, self.axes) if part == FRAME else (self.offset, self.marker_axes)
        turn = mechanics.euler_rotation([p.get(f"{part} {axis}", 0.0) for axis in ROTATIONS])
        moved = [p.get(f"{part} {axis}", value) for axis, value in zip(POSITIONS, place)]
        return np.array(moved, object), np.array(axes, object).reshape(3, 3) @ np.array(turn, object)

    def readings(self, link: mechanics.RigidTransform, p: Mapping[str, Any]) -> list[Any]:
        """Return what it reads when the marker's link has this pose."""
        (position, axes), (offset, marker_axes) = self.pose(FRAME, p), self.pose(MARKER, p)
        away = np.array(link.apply(tuple(offset)), object) - position
        found = dict(zip(POSITIONS, away @ axes))
        if DISTANCE in self.reads:
            found[DISTANCE] = np.sqrt(away @ away)
        if not {*self.reads}.isdisjoint(ROTATIONS):
            seen = axes.T @ np.array(link.rotation.matrix(), object) @ marker_axes
            found["rx"], found["rz"] = np.arctan2(-seen[1, 2], seen[2, 2]), np.arctan2(-seen[0, 1], seen[0, 0])
            found["ry"] = np.arctan2(seen[0, 2], np.sqrt(seen[0, 0] ** 2 + seen[0, 1] ** 2))
        return [found[part] for part in self.reads]


def rows_of(rotation: Floats | Sequence[Sequence[float]]) -> tuple[float, ...]:
    """Return a rotation matrix as an `Instrument` holds one."""
    return tuple(np.asarray(rotation, float).ravel().tolist())
