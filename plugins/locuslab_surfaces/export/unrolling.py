"""The surface of a cylinder or a cone, laid flat, and the curves on it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from locuslab.plugin import Branch, Floats

from ..placement import across, placed, rotation_matrix
from ..shapes import Barrel

Line = tuple[Floats, Floats]
"""The angles of a line's points round the axis, and their distances up the side from the first end."""

_STRAIGHT = 1e-7  # the sine of a cone's half angle, below which it is a cylinder
_MOST_POINTS = 50_000


class Unrolling:
    """Maps between the world, a barrel's angle and distance up its side, and the paper's complex numbers.

    Paper that has a `thickness` keeps the lengths of its middle, which stands off the barrel by half of that.
    """

    def __init__(self, surface: Any, barrel: Barrel, thickness: float = 0.0) -> None:
        self._start, axis = placed(surface, barrel.start), np.subtract(barrel.end, barrel.start)
        first, height = across(axis), float(np.linalg.norm(axis))
        self._frame = (
            rotation_matrix(surface.rotation) @ np.array([first, np.cross(axis / height, first), axis / height]).T
        )
        self.radius, self.side = barrel.start_radius, math.hypot(height, barrel.end_radius - barrel.start_radius)
        self._stretch, self._taper = self.side / height, (barrel.start_radius - barrel.end_radius) / self.side
        self.widest, self.straight = max(barrel.start_radius, barrel.end_radius), abs(self._taper) < _STRAIGHT
        self._paper_radius = self.radius + thickness / 2 / self._stretch

    def polar(self, xyz: Floats) -> Line:
        x, y, z = ((xyz - self._start) @ self._frame).T
        return np.unwrap(np.arctan2(y, x)), z * self._stretch

    def world(self, angles: Floats, ups: Floats) -> Floats:
        radii = self.radius - self._taper * ups
        local = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), ups / self._stretch])
        return local @ self._frame.T + self._start

    def holds(self, xyz: Floats) -> Any:
        """Tell for each of (n, 3) points whether it is inside the barrel."""
        x, y, z = ((xyz - self._start) @ self._frame).T
        ups = z * self._stretch
        return (ups >= 0) & (ups <= self.side) & (np.hypot(x, y) < self.radius - self._taper * ups)

    def flat(self, angle: Any, up: Any) -> Any:
        """The half turn is on the paper's middle line."""
        if self.straight:
            return self._paper_radius * (angle - math.pi) + 1j * up
        apex = self._paper_radius / self._taper
        return 1j * (apex - (apex - up) * np.exp(1j * self._taper * (angle - math.pi)))

    def sampled(self, branch: Branch, tolerance: float) -> Line:
        """Return a branch's places, so close that the chords between them on the paper keep within the tolerance."""
        arcs = np.unique(branch.arcs)
        while True:
            both = np.sort(np.append(arcs, (arcs[:-1] + arcs[1:]) / 2))
            angles, ups = self.polar(branch.at_lengths(both)["xyz"])
            places = self.flat(angles, ups)
            strays = np.abs(places[1::2] - (places[:-1:2] + places[2::2]) / 2) > tolerance
            strays &= np.diff(arcs) > tolerance
            if not strays.any() or len(arcs) > _MOST_POINTS:
                return angles[::2], ups[::2]
            arcs = np.union1d(arcs, both[1::2][strays])


def within_a_turn(lines: list[Line], seam: float) -> Iterator[Line]:
    """Cut lines where they pass the seam's angle, and give each piece angles from there, up to a whole turn."""
    import shapely

    for angles, ups in ((angles - seam, ups) for angles, ups in lines):
        low, high = ups.min() - 1, ups.max() + 1
        laps = range(math.floor(angles.min() / math.tau), math.floor(angles.max() / math.tau) + 1)
        moved = (shapely.LineString(np.column_stack([angles - lap * math.tau, ups])) for lap in laps)
        pieces = shapely.get_parts([shapely.clip_by_rect(line, -1e-12, low, math.tau + 1e-12, high) for line in moved])
        for piece in (piece for piece in pieces if piece.length > 1e-9):
            yield tuple(shapely.get_coordinates(piece).T)


def best_seam(lines: list[Line]) -> float:
    """Return the quarter turn that fewest curves pass, and after which they end soonest: a hole stays on one page."""
    quarters = np.arange(4) * math.pi / 2
    passes = sum(
        np.floor((angles.max() - quarters) / math.tau) - np.floor((angles.min() - quarters) / math.tau) > 0
        for angles, _ in lines
    )
    ends = [max((angles.max() - quarter) % math.tau for angles, _ in lines) for quarter in quarters]
    return float(quarters[np.lexsort(np.array([np.where(passes, 0, ends), passes]))[0]])
