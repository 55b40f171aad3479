"""Find the traced segments that pass through a point, without looking at the others.

Each segment is filed under the cell of its first point, in a grid on the first three variables.
"""

import numpy as np

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import BUCKETS, EARLIER, END_POINT, FIRST_POINT, LOW, OWNER, SCALE, Floats, Store, Workspace, X
from .metric import adopt_metric
from .segment import fraction_of, range_distance

_CELLS = 32  # to a range, so that the cells of a periodic variable repeat with it
NEAR = 0.5 / _CELLS  # more than any variable moves along a segment
_STRIDES = (1, _CELLS, 1061)
_OVERHANG = 1e-3


@kernel
def corners(workspace: Workspace) -> int:
    """How many cells can hold a segment through one point."""
    return 1 << min(workspace.n, 3)


@kernel
def _bucket(workspace: Workspace, point: Floats, corner: int, reach: float) -> int:
    """Return the bucket of one corner of the cube that reaches so far from the point."""
    key = 0
    for i in range(min(workspace.n, 3)):
        place = (point[X, i] - workspace.ranges[i, LOW]) / workspace.ranges[i, SCALE]
        place += reach if corner >> i & 1 else -reach
        key += (int(np.floor(place * _CELLS)) & (_CELLS - 1)) * _STRIDES[i]
    return key & (BUCKETS - 1)


@kernel
def index_branch(workspace: Workspace, store: Store, branch: int) -> None:
    """File each segment of a branch under its cell."""
    for k in range(store.branches[branch, FIRST_POINT], store.branches[branch, END_POINT] - 1):
        key = _bucket(workspace, store.points[k], as_int64(0), 0.0)
        store.links[k, EARLIER], store.links[k, OWNER] = store.buckets[key] - 1, branch
        store.buckets[key] = k + 1


@kernel
def last_indexed(workspace: Workspace, store: Store, point: Floats, corner: int) -> int:
    """The segment that was filed last in one of the cells round a point, or -1. `store.links` leads to the rest."""
    return store.buckets[_bucket(workspace, point, corner, NEAR)] - 1


@kernel
def fraction_along(workspace: Workspace, store: Store, segment: int, point: Floats) -> float:
    """Where a segment passes through a solved point, or NaN. The metric is left as the segment's."""
    a, b = store.points[segment], store.points[segment + 1]
    adopt_metric(workspace, a, b)
    return fraction_of(workspace, a, b, point, _OVERHANG)


@kernel
def segments_through(workspace: Workspace, store: Store, point: Floats) -> tuple[int, int]:
    """The first and last segment through a solved point, by their first points. Both are -1 if there is none."""
    points = store.points
    first = last = -1
    for corner in range(corners(workspace)):
        k = last_indexed(workspace, store, point, corner)
        while k >= 0:
            if range_distance(workspace, points[k], point) < NEAR and fraction_along(workspace, store, k, point) > -1:
                first, last = k if first < 0 else min(first, k), max(last, k)
            k = store.links[k, EARLIER]
    return first, last
