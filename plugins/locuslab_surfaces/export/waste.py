"""The part of a pipe that is cut away, because it lies inside the pipe that it meets."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from .unrolling import Line, Unrolling

_GAP = 4  # tolerances: curves that come so close are taken to meet
_SAMPLES = 48  # each way, over a piece
_ARC_STEP = 0.02  # radians


class Waste:
    """A region of a barrel's surface. Its angles are from the seam, and are kept as lengths round the widest end."""

    def __init__(self, barrel: Unrolling, seam: float, tolerance: float) -> None:
        self._scale, self._seam, self._gap = np.array([barrel.widest, 1.0]), seam, _GAP * tolerance
        self._sheet = shapely.box(0, 0, math.tau * barrel.widest, barrel.side)
        self._region: Any = shapely.Polygon()

    def add(self, layer: Unrolling, cuts: list[Line], other: Unrolling) -> bool:
        """Add what a layer of the wall has inside the other barrel. Return False if its cuts do not part that off."""
        lines = shapely.MultiLineString([np.column_stack(cut) * self._scale for cut in cuts])
        pieces = shapely.get_parts(self._sheet.difference(lines.buffer(self._gap)))
        inside = [other.holds(layer.world(*self._samples(piece))) for piece in pieces]
        if any(each.any() != each.all() for each in inside):
            return False
        found = [piece.buffer(self._gap) for piece, each in zip(pieces, inside) if each.all()]
        self._region = shapely.union_all([self._region, *found])
        return bool(found)

    def _samples(self, piece: Any) -> Line:
        low, high = np.reshape(piece.bounds, (2, 2))
        x, y = np.meshgrid(*np.linspace(low, high, _SAMPLES + 2)[1:-1].T)
        within = shapely.contains_xy(piece, x, y)
        places = np.vstack([np.column_stack([x[within], y[within]]), piece.representative_point().coords]) / self._scale
        return places[:, 0] + self._seam, places[:, 1]

    def _line(self, shape: Any) -> Line:
        angles, ups = (shapely.get_coordinates(shape) / self._scale).T
        return angles, ups

    def edges(self) -> list[Line]:
        """Return the lines that part the waste from what is kept."""
        edge = shapely.line_merge(self._region.boundary.intersection(self._sheet)).simplify(self._gap / 16)
        return [self._line(part) for part in shapely.get_parts(edge) if part.length > 4 * self._gap]

    def areas(self, low: float, high: float) -> Iterator[tuple[list[Line], Line]]:
        """Yield each piece of the waste between two heights: its outline and its holes, and a place inside it."""
        band = shapely.box(0, low, self._sheet.bounds[2], high)
        pieces = shapely.orient_polygons(self._region.intersection(band)).segmentize(_ARC_STEP * self._scale[0])
        for piece in (piece for piece in shapely.get_parts(pieces) if piece.area > self._gap * piece.length):
            yield [self._line(ring) for ring in shapely.get_rings(piece)], self._line(piece.representative_point())
