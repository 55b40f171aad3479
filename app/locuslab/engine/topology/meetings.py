"""Where pieces that were traced apart meet in space."""

import itertools

import numpy as np

from ..continuation.branch import Branch, nearest_on_chords
from ..continuation.pieces import Piece
from ..kernels.layout import ARC, CROSSING, INFO, Floats
from ..model.sampling import evenly, points_at
from ..model.space import ON_BRANCH, TOUCHING, Space, nearest_rows
from ..singular.edges import ON_EDGE, edge_gaps

_NEAR = 0.05  # further than neighbouring points are apart
_MEETING = 1e-6
_ITERATIONS = 30


def with_meetings(space: Space, pieces: list[Piece]) -> list[Piece]:
    """Add the crossings at which a curve of tangency or a domain's edge meets a branch. The tracer misses those."""
    pieces = list(pieces)
    for one, other in itertools.combinations(range(len(pieces)), 2):
        if pieces[one].system.augmented or pieces[other].system.augmented:
            at_edge = pieces[other].system.on_edge and not pieces[one].system.on_edge
            if pieces[one].system.on_edge and not pieces[other].system.on_edge:
                one, other, at_edge = other, one, True
            found = _ends_on(pieces[one], pieces[other]) if at_edge else _meetings(space, pieces[one], pieces[other])
            for here, there in found:
                pieces[one], pieces[other] = (
                    pieces[one].with_special_point(here, CROSSING),
                    pieces[other].with_special_point(there, CROSSING),
                )
    return pieces


def _ends_on(piece: Piece, edge: Piece) -> list[tuple[Floats, Floats]]:
    """Find the ends of a piece that lie on a branch along a domain's edge, which no curve can pass."""
    branch, found = Branch(edge, 0), []
    places = piece.places[[0, -1]]
    for end, place, gap in zip(piece.data[[0, -1]], places, edge_gaps(edge.system, places)):
        arc, apart = branch.nearest(dict(zip(edge.system.variables, place)))
        if gap < ON_EDGE and apart < ON_BRANCH:
            [meeting] = points_at(edge.system, place[None], branch.at_length(arc).tangent)
            meeting[INFO, ARC] = arc
            found.append((end, meeting))
    return found


def _meetings(space: Space, one: Piece, other: Piece) -> list[tuple[Floats, Floats]]:
    """Find where two pieces meet, by Gauss-Newton in the two arc lengths from each nearest approach of their points."""
    apart, nearest = nearest_rows(space.of(one.data), space.of(other.data))
    padded = np.pad(apart, 1, constant_values=np.inf)
    branches, found = (Branch(one, 0), Branch(other, 0)), []
    for k in np.flatnonzero((apart < _NEAR) & (apart <= padded[:-2]) & (apart < padded[2:])):
        arcs = np.array([one.data[k, INFO, ARC], other.data[nearest[k], INFO, ARC]])
        steps = 1e-6 * np.array([one.length, other.length])
        for _ in range(_ITERATIONS):
            points = [
                [branch.at_length(arc + move).data for move in (0, step, -step)]
                for branch, arc, step in zip(branches, arcs, steps)
            ]
            (here, ahead, behind), (there, on, back) = (space.of(np.array(three)) for three in points)
            if np.linalg.norm(here - there) < 1e-3 * _MEETING:
                break
            arcs += 2 * steps * np.linalg.lstsq(np.column_stack([ahead - behind, back - on]), there - here)[0]
        if np.linalg.norm(here - there) < _MEETING:
            found.append((points[0][0], points[1][0]))
    return found


def lies_on(space: Space, one: Piece, other: Piece) -> bool:
    """Tell whether a few points from all over one piece are also points of the other."""
    branch, vertices = Branch(other, 0), space.of(other.data)
    for target in space.of(evenly(one.data, 7)[1:-1]):
        arc = nearest_on_chords(target - vertices[:-1], np.diff(vertices, axis=0), branch.arcs)[0]
        for _ in range(4):
            point = branch.at_length(arc).data
            offset = target - space.of(point[None])[0]
            arc += float(offset @ space.direction(point)) * space.size
        if np.linalg.norm(offset) > TOUCHING:
            return False
    return True
