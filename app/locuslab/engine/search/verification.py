"""The last check on every answer: no point is returned that does not solve the equations within the ranges."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..continuation.pieces import HEAD, TAIL, Piece
from ..control import Control
from ..kernels.entries import check_points
from ..kernels.layout import ARC, CLOSED, HIGH, NOTE, STALLED, TANGENT, Floats, X
from ..model.sampling import is_inside, points_at
from ..model.system import System
from ..singular.locating import RANK_LOST, is_solution, settle, weights_near
from ..topology.network import Network

_MOST_CORRECTED = 20
_LONGEST_CORRECTION = 1e-7


def are_sound(system: System, points: Floats) -> NDArray[np.bool_] | None:
    """Which stored points pass, or None if all do. Those that only rounding put beyond a wall are moved onto it."""
    sound = np.empty(len(points))
    if not len(points) or not system.call(check_points, Control(), points, sound):
        return None
    # Where the Jacobian vanishes or is infinite, a Newton step cannot tell how far off the solutions are.
    doubted = np.flatnonzero(sound == 0)
    places = points[doubted, X, : len(system.frame)]
    sound[doubted] = is_solution(system, system.wrapped(places)) & is_inside(system, places, 0.0, limit_slack=1e-6)
    return None if sound.all() else sound > 0


def through_gate(network: Network) -> tuple[Network, list[Floats]]:
    """The network without the points that fail, and the places of those. A branch is cut where it loses one."""
    branches, refused = [], []
    for piece in network.branches:
        if (sound := are_sound(piece.system, piece.marks)) is not None:
            refused += list(piece.marks[~sound, X, : len(piece.system.frame)])
            piece = piece._replace(marks=piece.marks[sound])
        if (sound := are_sound(piece.system, piece.data)) is not None:
            piece = piece._replace(data=_solved_again(piece.system, piece.data, ~sound))
            sound = are_sound(piece.system, piece.data)
        if sound is None:
            branches.append(piece)
        else:
            refused += list(piece.places[~sound])
            branches += _runs(piece, sound)
    isolated = []
    for system, point in network.isolated:
        if are_sound(system, point[None]) is None:
            isolated.append((system, point))
        else:
            refused.append(point[X, : len(system.frame)])
    return Network(branches, isolated), refused


def _solved_again(system: System, points: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """A copy with some of the points corrected, if that moves them very little. The tracer fails at singular ones."""
    n, points = len(system.frame), points.copy()
    for row in np.flatnonzero(chosen & np.isfinite(points[:, X, :n]).all(axis=1))[:_MOST_CORRECTED]:
        before = points[[row], X, :n]
        on_walls = np.flatnonzero((before == system.frame[:, : HIGH + 1].T).any(axis=0)).tolist()
        place, [solved] = settle(system, before, weights_near(system, before), on_walls, RANK_LOST)
        if solved and np.abs(system.offsets(place, before)).max() < _LONGEST_CORRECTION:
            points[row, :NOTE] = points_at(system, place, points[row, TANGENT, :n])[0, :NOTE]
    return points


def _runs(piece: Piece, sound: NDArray[np.bool_]) -> Iterator[Piece]:
    """Each unbroken stretch of sound points, as a piece of its own."""
    edges = np.flatnonzero(np.diff(sound, prepend=False, append=False)).reshape(-1, 2).tolist()
    ends = (STALLED, STALLED) if piece.ends[TAIL] == CLOSED else piece.ends
    for first, end in edges:
        low, high = piece.data[[first, end - 1], NOTE, ARC]
        if not high > low:
            continue
        arcs = piece.marks[:, NOTE, ARC]
        data, marks = piece.data[first:end].copy(), piece.marks[(low <= arcs) & (arcs <= high)]
        data[:, NOTE, ARC] -= low
        marks[:, NOTE, ARC] -= low
        own_ends = ends[HEAD] if first == 0 else STALLED, ends[TAIL] if end == len(sound) else STALLED
        seed_arc = float(np.clip(piece.seed_arc, low, high) - low)
        yield piece._replace(data=data, marks=marks, ends=own_ends, seed_arc=seed_arc)
