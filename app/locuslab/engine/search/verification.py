"""The last check on every answer: no point is returned that does not solve the equations within the ranges."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..continuation.pieces import HEAD, TAIL, Piece
from ..control import Control
from ..kernels.entries import check_points
from ..kernels.layout import ARC, CLOSED, HIGH, INFO, STALLED, TANGENT, Floats, X
from ..model.enclosure import boxes_round, enclose
from ..model.sampling import is_inside, points_at, sample
from ..model.system import System
from ..singular.locating import RANK_LOST, gauss_newton, is_solution, weights_near
from ..topology.network import Network

_MOST_CORRECTED = 20
_LONGEST_CORRECTION = 1e-7
_CLOSE_BY = 1e-9  # of a range


def validity(system: System, points: Floats) -> NDArray[np.bool_] | None:
    """Flag the stored points that pass, or return None if all do. One just beyond a wall is moved onto it."""
    valid = np.empty(len(points))
    if not len(points) or not system.call(check_points, Control(), points, valid):
        return None
    # Where the Jacobian vanishes or is infinite, a Newton step cannot tell how far off the solutions are.
    doubted = np.flatnonzero(valid == 0)
    places = points[doubted, X, : len(system.ranges)]
    valid[doubted] = is_solution(system, system.wrapped(places)) & is_inside(system, places, 0.0, limit_slack=1e-6)
    return None if valid.all() else valid > 0


def verified(network: Network, searched: bool = False) -> tuple[Network, list[Floats]]:
    """Return the network without the points that fail, and their places. A branch is cut where it loses one.

    Only the isolated points of a network that was `searched` are also tested on intervals.
    """
    branches, refused = [], []
    for piece in network.branches:
        if (valid := validity(piece.system, piece.special_points)) is not None:
            refused += list(piece.special_points[~valid, X, : len(piece.system.ranges)])
            piece = piece._replace(special_points=piece.special_points[valid])
        if (valid := validity(piece.system, piece.data)) is not None:
            piece = piece._replace(data=_solved_again(piece.system, piece.data, ~valid))
            valid = validity(piece.system, piece.data)
        if valid is None:
            branches.append(piece)
        else:
            refused += list(piece.places[~valid])
            branches += _runs(piece, valid)
    isolated = []
    for system, point in network.isolated:
        place = point[X, : len(system.ranges)]
        if validity(system, point[None]) is None and not (searched and _is_encircled(system, place)):
            isolated.append((system, point))
        else:
            refused.append(place)
    return Network(branches, isolated), refused


def _is_encircled(system: System, place: Floats) -> bool:
    """Tell whether what looks like an isolated point is the middle of a loop that is too small to trace.

    A residual then surely has one sign at the point, where it is flat, and the other close by on both sides.
    """
    if not system.recorded:
        return False
    steps = np.diag(_CLOSE_BY * system.scales)
    places = np.vstack([place, place + steps, place - steps])
    low, high = enclose(system, boxes_round(places, np.zeros_like(places))).residuals.transpose(2, 0, 1)
    signs, n = (low > 0).astype(int) - (high < 0), len(place)
    turned = (signs[1 : n + 1] * signs[0] < 0) & (signs[n + 1 :] * signs[0] < 0)
    slopes = np.linalg.norm(sample(system, place[None]).jacobians[0] * system.scales, axis=-1)
    return bool((turned.any(axis=0) & (np.abs(low[0]) > _CLOSE_BY * slopes)).any())


def _solved_again(system: System, points: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """A copy with some of the points corrected, if that moves them very little. The tracer fails at singular ones."""
    n, points = len(system.ranges), points.copy()
    for row in np.flatnonzero(chosen & np.isfinite(points[:, X, :n]).all(axis=1))[:_MOST_CORRECTED]:
        before = points[[row], X, :n]
        on_walls = np.flatnonzero((before == system.ranges[:, : HIGH + 1].T).any(axis=0)).tolist()
        place, [solved] = gauss_newton(system, before, weights_near(system, before), on_walls, RANK_LOST)
        if solved and np.abs(system.offsets(place, before)).max() < _LONGEST_CORRECTION:
            points[row, :INFO] = points_at(system, place, points[row, TANGENT, :n])[0, :INFO]
    return points


def _runs(piece: Piece, valid: NDArray[np.bool_]) -> Iterator[Piece]:
    """Each unbroken stretch of sound points, as a piece of its own."""
    edges = np.flatnonzero(np.diff(valid, prepend=False, append=False)).reshape(-1, 2).tolist()
    ends = (STALLED, STALLED) if piece.ends[TAIL] == CLOSED else piece.ends
    for first, end in edges:
        low, high = piece.data[[first, end - 1], INFO, ARC]
        if not high > low:
            continue
        arcs = piece.special_points[:, INFO, ARC]
        data, special_points = piece.data[first:end].copy(), piece.special_points[(low <= arcs) & (arcs <= high)]
        data[:, INFO, ARC] -= low
        special_points[:, INFO, ARC] -= low
        own_ends = ends[HEAD] if first == 0 else STALLED, ends[TAIL] if end == len(valid) else STALLED
        seed_arc = float(np.clip(piece.seed_arc, low, high) - low)
        yield piece._replace(data=data, special_points=special_points, ends=own_ends, seed_arc=seed_arc)
