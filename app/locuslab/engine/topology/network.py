"""Join pieces into whole branches where their ends meet: at junctions, seams and poles."""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..continuation.branch import Branch
from ..continuation.pieces import HEAD, TAIL, Piece, chained
from ..kernels.layout import ARC, BOUNDARY, CLOSED, CROSSING, CUSP, INFO, JUNCTION, KIND, STALLED, TANGENT, Floats, X
from ..model.sampling import is_inside, points_at
from ..model.space import ON_BRANCH, TOUCHING, Space, cluster, nearest_rows
from ..model.system import System
from ..singular.junctions import Junction, magnifications_of
from .meetings import lies_on

_STRAIGHT_ON = 0.98  # the cosine between two pieces that are one smooth curve
_DOUBLING_BACK = 0.99  # and between the two sides of a corner that is a cusp
_LOOSE = 2e-3  # how far short of a junction a piece may stall
_AT_POLE = 1e-5

_End = tuple[int, int]  # a piece's number, and HEAD or TAIL


class Network(NamedTuple):
    """Whole branches, and the isolated points beside them."""

    branches: list[Piece]
    isolated: list[tuple[System, Floats]]  # stored points


def connect(
    space: Space, pieces: list[Piece], junctions: list[tuple[System, Junction]], magnification: float
) -> Network:
    """Join pieces into branches, which come in the order of their first pieces and run the way of those.

    Ends must be `magnification` times nearer than usual to meet.
    """
    if space.in_output and pieces and _may_have_poles(pieces[0].system):
        pieces, poles = _without_poles(space, pieces)
        junctions = junctions + poles
    ends = [(k, side) for k, piece in enumerate(pieces) if piece.ends[TAIL] != CLOSED for side in (HEAD, TAIL)]
    if not ends and not junctions:
        return Network(pieces, [])
    pieces = _carried_on(pieces, junctions)
    centres = [points_at(system, junction.place[None]) for system, junction in junctions]
    coordinates = np.concatenate(
        [space.of(points) for points in [*centres, *(pieces[k].data[[-side]] for k, side in ends)]]
    )
    labels = cluster(coordinates, (_AT_POLE if junctions else TOUCHING) / magnification).tolist()
    nodes = defaultdict(list)
    for label, end in zip(labels[len(junctions) :], ends):
        nodes[label].append(end)
    partner: dict[_End, _End] = {}
    for label, meeting in nodes.items():
        junction = junctions[label][1] if label < len(junctions) else None
        for one, other in _resolve(space, pieces, meeting, junction):
            partner[one], partner[other] = other, one
    alone = [k for k, (_, junction) in enumerate(junctions) if labels[k] == k and k not in nodes and junction.alone]
    return Network(_chains(pieces, partner), [(junctions[k][0], centres[k][0]) for k in alone])


def _may_have_poles(system: System) -> bool:
    """Tell whether many values of the variables may be one point of the output in which length is measured."""
    return system.program.measured < len(system.ranges) or bool(system.program.looked_up)


def _without_poles(space: Space, pieces: list[Piece]) -> tuple[list[Piece], list[tuple[System, Junction]]]:
    """Drop the pieces of no length that a pole's edge is traced as, and the crossings that they feign."""
    kept, poles = [], []
    for piece in pieces:
        far = np.abs(piece.places[0] / piece.system.scales).max()
        if piece.length < (1e-10 + 1e-13 * far) * space.size:
            poles.append((piece.system, Junction(piece.places[0], 0.0, True, piece.places[:0], alone=True)))
        elif len(piece.special_points):
            places = piece.special_points[:, X, : len(piece.system.ranges)]
            real = (piece.special_points[:, INFO, KIND] != CROSSING) | is_inside(piece.system, places, -1e-4)
            kept.append(piece._replace(special_points=piece.special_points[real]))
        else:
            kept.append(piece)
    if not (poles and pieces[0].system.program.looked_up):
        return _each_once(space, kept, TOUCHING), poles
    # A curve that runs into a pole along a seam is traced on both sides of that, and each copy stops where it can.
    centres = space.at(np.array([pole.place for _, pole in poles]))
    kept = [piece for piece in kept if nearest_rows(space.of(piece.data), centres)[0].max() > 10 * _AT_POLE]
    once = _each_once(space, sorted(kept, key=lambda piece: JUNCTION not in piece.ends), 10 * _AT_POLE)
    return [piece for piece in kept if any(piece is each for each in once)], poles


def _each_once(space: Space, pieces: list[Piece], alike_in_length: float) -> list[Piece]:
    """Drop the pieces that repeat earlier ones, as where a parametrisation covers its surface twice."""
    if len(pieces) < 2:
        return pieces
    lengths = np.array([[piece.length / space.size] for piece in pieces])
    twins: dict[int, list[tuple[Floats, Piece]]] = defaultdict(list)
    kept = []
    for piece, label in zip(pieces, cluster(lengths, alike_in_length).tolist()):
        vertices = space.of(piece.data)
        outline, loose = np.append(vertices.min(axis=0), vertices.max(axis=0)), 0.01 * lengths[label, 0]
        alike = (twin for box, twin in twins[label] if np.abs(box - outline).max() < loose)
        if not any(lies_on(space, piece, twin) and not _runs_beside(piece, twin) for twin in alike):
            twins[label].append((outline, piece))
            kept.append(piece)
    return kept


def _runs_beside(one: Piece, other: Piece) -> bool:
    """Tell whether two regular pieces are close in the variables too, and so are two curves, not one covered twice."""
    middle = dict(zip(one.system.variables, one.places[len(one.places) // 2]))
    return not (one.system.augmented or other.system.augmented) and Branch(other, 0).nearest(middle)[1] < ON_BRANCH


def _carried_on(pieces: list[Piece], junctions: list[tuple[System, Junction]]) -> list[Piece]:
    """The pieces, with the ends that are near a junction taken into it."""
    balls: dict[System, list[Junction]] = defaultdict(list)
    for system, junction in junctions:
        balls[system] += [junction] if junction.radius else []
    centres = {system: np.array([ball.place for ball in own]) for system, own in balls.items() if own}
    magnifications = {system: magnifications_of(balls[system]) for system in centres}
    carried = []
    for piece in pieces:
        for _ in range(2 if piece.system in centres and piece.ends[TAIL] != CLOSED else 0):
            offsets = piece.system.offsets(centres[piece.system], piece.places[-1])
            apart = np.linalg.norm(offsets * magnifications[piece.system], axis=1)
            nearest = int(np.argmin(apart / [ball.radius for ball in balls[piece.system]]))
            ball = balls[piece.system][nearest]
            if apart[nearest] <= 1.5 * ball.radius + (_LOOSE if piece.ends[TAIL] == STALLED else 0):
                inside = is_inside(piece.system, ball.place[None], -TOUCHING / np.max(ball.magnification))[0]
                piece = piece.reaching(ball.place, ball.magnification)._replace(
                    ends=(piece.ends[HEAD], JUNCTION if inside else BOUNDARY)
                )
            piece = piece.reversed()
        carried.append(piece)
    return carried


def _resolve(space: Space, pieces: list[Piece], ends: list[_End], junction: Junction | None) -> list[tuple[_End, _End]]:
    """Which of the ends that meet at one point belong together. Marks the pieces if the point is special."""
    if len(ends) < 2:
        return []
    leaving = {end: _leaving(space, pieces[end[0]], end[1]) for end in ends}
    inside = all(pieces[k].ends[side] != BOUNDARY for k, side in ends)
    spread = any(_are_apart(pieces, ends[0], end) for end in ends[1:])  # over a seam or a pole
    if junction and np.max(junction.magnification) > 1 and not spread:
        leaving = {end: _leaving_simple(pieces[end[0]], end[1], junction) for end in ends}
    if not (junction or spread or inside):  # however near, these are two places at which curves reach a wall
        return []
    # Walls may cut off some of a crossing's ways. The two that are left are then not one curve with a cusp.
    walled_off = bool(junction and junction.singular and junction.ways > len(ends) and not spread)
    confirmed = junction is None or junction.confirmed
    across_seam = len(ends) == 2 and spread and not junction
    ranked = []
    for one, other in itertools.combinations(ends, 2):
        (direction, bend), (other_direction, other_bend) = leaving[one], leaving[other]
        cosine = float(direction @ other_direction)
        sharp = cosine > (0 if len(ends) == 2 and inside and junction and junction.singular else _DOUBLING_BACK)
        sharp &= not walled_off
        joins = cosine < -_STRAIGHT_ON or sharp or (len(ends) == 2 and inside and not walled_off) or across_seam
        if joins and pieces[one[0]].system is pieces[other[0]].system:
            # Where branches touch, each goes on with its own curvature.
            misfit = np.linalg.norm(direction + other_direction) + 0.01 * np.linalg.norm(bend - other_bend)
            ranked.append((misfit, sharp, one, other))
    pairs: list[tuple[_End, _End]] = []
    taken: set[_End] = set()
    for _, sharp, one, other in sorted(ranked):
        if not taken & {one, other}:
            taken |= {one, other}
            pairs.append((one, other))
            if sharp and len(ends) == 2 and confirmed:
                pieces[one[0]] = pieces[one[0]].with_special_point(pieces[one[0]].data[-one[1]], CUSP)
    if confirmed and (len(ends) > 2 or (not pairs and junction and junction.singular)):
        for k, side in ends:
            pieces[k] = pieces[k].with_special_point(pieces[k].data[-side], CROSSING)
    return pairs


def _are_apart(pieces: list[Piece], one: _End, other: _End) -> bool:
    """Tell whether two ends that meet in space are at different values of the variables."""
    here, there = (pieces[k].places[-side] for k, side in (one, other))
    return bool(np.abs(pieces[one[0]].system.offsets(here, there)).max() > _LOOSE)


def _leaving_simple(piece: Piece, side: int, junction: Junction) -> tuple[Floats, Floats]:
    """Like `_leaving`, at a simple crossing. Its own scales show the directions best, and those alone tell."""
    data = piece.data if side == HEAD else piece.data[::-1]
    direction = (1 - 2 * side) * data[1, TANGENT, : len(junction.place)] * junction.magnification
    return direction / np.linalg.norm(direction), np.zeros(1)


def _leaving(space: Space, piece: Piece, side: int) -> tuple[Floats, Floats]:
    """The direction in which a piece leaves one of its ends, and its curvature vector there."""
    data = piece.data if side == HEAD else piece.data[::-1]
    arcs = np.abs(data[:, INFO, ARC] - data[0, INFO, ARC]) / (space.size if space.in_output else piece.length)
    # Not at the end itself, which may be singular, and far enough on for the turn to stand out from rounding.
    near = min(1 if piece.ends[side] == JUNCTION and arcs[1] < 1e-3 else 0, len(data) - 2)
    far = min(max(int(np.searchsorted(arcs, 2e-3)), near + 1), len(data) - 1)
    here, there = ((1 - 2 * side) * space.direction(data[k]) for k in (near, far))
    apart = math.dist(*space.of(data[[near, far]]).tolist())
    return here, (there - here) / max(apart, 1e-300)


def _chains(pieces: list[Piece], partner: dict[_End, _End]) -> list[Piece]:
    chains, used = [], set()
    for start, piece in enumerate(pieces):
        if start in used:
            continue
        used.add(start)
        chain, closed = [piece], False
        for side in (TAIL, HEAD):
            end = start, side
            while end in partner and not closed:
                k, entry = partner[end]
                closed = k in used
                if not closed:
                    used.add(k)
                    chain.insert(len(chain) * side, pieces[k].reversed() if entry == side else pieces[k])
                    end = k, 1 - entry
        whole = chained(chain) if len(chain) > 1 else piece
        chains.append(whole._replace(ends=(CLOSED, CLOSED)) if closed else whole)
    return chains
