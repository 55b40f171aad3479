"""Check the traced branches against the proved arcs.

An arc is the one curve in its zone, and a function of its parameter. A branch *covers* it if it passes
through the arc's middle and stays in the zone until it leaves by the parameter's two faces.
"""

import numpy as np

from .beacons import is_sheltered
from .boundary import least_clearance
from .compiler import kernel, plain
from .grid import NEAR, corners, last_filed, segments_through
from .interpret import run
from .layout import (
    ASIDE,
    BLURRED,
    BRANCHES,
    CLOSED,
    COVERED,
    DOUBLED,
    EARLIER,
    END_POINT,
    EVENT_SPARE,
    FIRST_POINT,
    JUMPED,
    MISSED,
    NORMAL,
    OWNER,
    PERIOD,
    PROLOGUE,
    SCALE,
    SEED_SPARE,
    SHELTERED,
    STOP,
    TAIL,
    TANGENT,
    Arcs,
    Floats,
    Machine,
    Store,
    X,
)
from .newton import correct, rounding
from .reference import by_reference
from .segment import TOUCHING, distance, interpolate

_GRAZING = 1e-5  # an arc that leaves a wall at a smaller angle lies in it, and no splitting shows on which side
_SLACK = 0.1 * TOUCHING  # a zone may be thinner than the error of a traced point


@kernel
def _laps(machine: Machine, point: Floats, zone: Floats, i: int) -> float:
    """The whole periods by which a point's variable is beyond the zone."""
    period = machine.frame[i, PERIOD]
    return period * np.rint((point[X, i] - zone[i, 0]) / period - 0.125) if period != 0.0 else 0.0


@kernel
def _is_in(machine: Machine, point: Floats, zone: Floats, free: int) -> bool:
    """Is the point in the zone, whatever its parameter?"""
    slack = _SLACK + 100 * rounding(machine, point)
    for i in range(machine.n):
        value, margin = point[X, i] - _laps(machine, point, zone, i), slack * machine.frame[i, SCALE]
        if i != free and not zone[i, 0] - margin <= value <= zone[i, 1] + margin:
            return False
    return True


@kernel
def _solve_in(machine: Machine, point: Floats, zone: Floats, free: int) -> bool:
    """Newton's method with the parameter held. Does it end in the zone?"""
    for i in range(machine.n):
        machine.vectors[NORMAL, i] = 1.0 if i == free else 0.0
    return correct(machine, point, 1.0) > 0.0 and _is_in(machine, point, zone, free)


@kernel
def _at_face(machine: Machine, a: Floats, b: Floats, free: int, face: float, point: Floats) -> float:
    """Put in `point` where the segment's cubic has the parameter at a face. Returns the fraction."""
    frame = machine.frame
    fraction = (face - a[X, free]) / (b[X, free] - a[X, free])
    for _ in range(2 if -1 < fraction < 2 else 0):
        interpolate(machine, a, b, fraction, point)
        fraction += (face - point[X, free]) / (b[X, free] - a[X, free])
    onwards = (face - point[X, free]) / (point[TANGENT, free] * frame[free, SCALE])
    for i in range(machine.n):
        point[X, i] += onwards * point[TANGENT, i] * frame[i, SCALE]
    return fraction


@kernel
def _threads(machine: Machine, a: Floats, b: Floats, zone: Floats, free: int) -> bool:
    """Does the segment's cubic enter and leave the zone by the parameter's faces?"""
    point, laps = machine.spare[EVENT_SPARE], _laps(machine, a, zone, free)
    if not min(a[X, free], b[X, free]) - laps <= zone[free, 0] <= zone[free, 1] <= max(a[X, free], b[X, free]) - laps:
        return False
    for side in range(2):
        fraction = _at_face(machine, a, b, free, zone[free, side] + laps, point)
        if not (0 <= fraction <= 1 and _is_in(machine, point, zone, free)):
            return False
    return True


@kernel
def _threaded(machine: Machine, store: Store, arcs: Arcs, centre: Floats, zone: Floats, free: int) -> int:
    """How many segments thread the zone. Most arcs are far shorter than a step, and this spares them Newton."""
    points, count = store.points, 0
    for corner in range(corners(machine)):
        k = last_filed(machine, store, centre, corner)
        while k >= 0:
            count += distance(machine, points[k], centre) < NEAR and _threads(
                machine, points[k], points[k + 1], zone, free
            )
            k = store.links[k, EARLIER]
            arcs.allowance[0] -= 1
    return count


@kernel
def _walk(machine: Machine, store: Store, arcs: Arcs, k: int, segment: int, way: int, side: int) -> bool:
    """Follow a branch one `way` from a segment to the face on one `side` of arc k. False if it strays.

    If the branch ends first, `arcs.reached` says where.
    """
    points, zone, free = store.points, arcs.zones[k], arcs.parameters[k]
    branch = store.branches[store.links[segment, OWNER]]
    first, last = branch[FIRST_POINT], branch[END_POINT] - 1
    face, outwards = zone[free, side], 2 * side - 1
    for _ in range(last - first + 1):
        ahead = points[segment + 1 if way > 0 else segment]
        laps = _laps(machine, ahead, zone, free)
        if (ahead[X, free] - laps - face) * outwards >= 0:
            point = machine.spare[EVENT_SPARE]
            fraction = _at_face(machine, points[segment], points[segment + 1], free, face + laps, point)
            return -0.01 < fraction < 1.01 and _solve_in(machine, point, zone, free)
        entered = (ahead[X, free] - laps - zone[free, 1 - side]) * outwards > 0
        if entered and not _is_in(machine, ahead, zone, free):
            return False
        segment += way
        if not first <= segment < last:
            if branch[TAIL] != CLOSED:
                arcs.reached[k, side] = ahead[X, free] - laps
                return True
            segment = first if way > 0 else last - 1
    return False


@kernel
def _is_at_an_end(machine: Machine, store: Store, point: Floats) -> bool:
    for branch in range(store.counts[BRANCHES]):
        for k in (store.branches[branch, FIRST_POINT], store.branches[branch, END_POINT] - 1):
            if distance(machine, store.points[k], point) < TOUCHING:
                return True
    return False


@kernel
def _judge(machine: Machine, store: Store, arcs: Arcs, k: int) -> int:
    point, zone, free = machine.spare[SEED_SPARE], arcs.zones[k], arcs.parameters[k]
    for i in range(machine.n):
        point[X, i] = 0.5 * (zone[i, 0] + zone[i, 1])
    arcs.reached[k, 0], arcs.reached[k, 1] = zone[free, 0], zone[free, 1]
    if _threaded(machine, store, arcs, point, zone, free) == 1:
        return COVERED
    if not _solve_in(machine, point, zone, free):
        return ASIDE if machine.m >= machine.n else BLURRED  # only a subset of redundant equations was proved
    for i in range(machine.n):
        arcs.middles[k, i] = point[X, i]
    if is_sheltered(machine, store, point):
        return SHELTERED
    outside, length = -least_clearance(machine, point), (zone[free, 1] - zone[free, 0]) / machine.frame[free, SCALE]
    if outside > 0:
        if length < TOUCHING and _is_at_an_end(machine, store, point):
            return COVERED
        return BLURRED if outside < min(0.01 * TOUCHING, _GRAZING * length) else ASIDE
    segment, last = segments_through(machine, store, point)
    if segment < 0:
        return MISSED
    rising = 1 if store.points[segment, TANGENT, free] > 0 else -1
    for side in range(2):
        if not _walk(machine, store, arcs, k, segment, rising * (2 * side - 1), side):
            return JUMPED
    branch = store.branches[store.links[segment, OWNER]]
    at_seam = segment == branch[FIRST_POINT] and last == branch[END_POINT] - 2
    return COVERED if last <= segment + 2 or at_seam else DOUBLED


@kernel
def cover(whole_machine: Machine, whole_store: Store, whole_arcs: Arcs) -> None:
    """Give each arc its verdict."""
    machine, store, arcs = by_reference(whole_machine), by_reference(whole_store), by_reference(whole_arcs)
    run(machine, plain(PROLOGUE))
    for k in range(len(arcs.zones)):
        if machine.signals[STOP]:
            return
        arcs.verdicts[k] = _judge(machine, store, arcs, k) if arcs.allowance[0] > 0 else BLURRED
