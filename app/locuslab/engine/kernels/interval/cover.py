"""Check the traced branches against the proved arcs.

An arc is the one curve in its zone, and a function of its parameter. A branch *covers* it if it passes
through the arc's middle and stays in the zone until it leaves by the parameter's two faces. A zone may be far thicker
than the arc's bends, so the branch must also head as the arc does at that middle, and have its folds in keeping.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import by_reference, kernel

from ..continuation.boundary import least_clearance
from ..continuation.grid import NEAR, corners, fraction_along, last_indexed, segments_through
from ..continuation.metric import (
    adopt_metric,
    initialise,
    rounding,
    scaled_tangent,
    tangent_cosine,
    tangent_norm,
    use_ranges,
)
from ..continuation.newton import correct
from ..continuation.rescale import estimate_errors, rescale
from ..continuation.segment import TOUCHING, distance, interpolate, offset, range_distance
from ..continuation.special_points import is_moving
from ..continuation.step_limits import is_in_junction
from ..layout import (
    ARC,
    BRANCHES,
    CLOSED,
    COVERED,
    DUPLICATED,
    EARLIER,
    END_POINT,
    END_SPECIAL,
    EVENT_SCRATCH,
    FIRST_POINT,
    FIRST_SPECIAL,
    FOLD,
    IN_JUNCTION,
    INFEASIBLE,
    INFO,
    JUMPED,
    KIND,
    MIDDLE_SCRATCH,
    MISSED,
    NORMAL,
    OWNER,
    PERIOD,
    RESIDUAL,
    SCALE,
    SCALES,
    SEED_SCRATCH,
    STOP,
    TAIL,
    TANGENT,
    UNDECIDED,
    VARIABLE,
    WATCHED,
    Arcs,
    Floats,
    Store,
    Workspace,
    X,
)
from ..tape.interpret import evaluate

_GRAZING = 1e-5  # an arc that leaves a wall at a smaller angle lies in it, and no splitting shows on which side
_CUBIC_SLACK = 0.1 * TOUCHING  # a zone may be thinner than the error of a segment's cubic,
_POINT_SLACK = 1e-13  # and even than that of a solved point
_THIN = 1e-5  # a zone that is thinner may be so because the equations change on a smaller scale than the ranges
_MOST_DEVIATION = 1e-4  # in radians, between an arc and a straight segment. It adds under 1e-8 to the length
_MOST_DEVIATION_OF_TURN = 0.1  # and more, by this share of the angle through which the segment turns


@kernel
def _laps(workspace: Workspace, point: Floats, zone: Floats, i: int) -> float:
    """The whole periods by which a point's variable is beyond the zone."""
    period = workspace.ranges[i, PERIOD]
    return period * np.rint((point[X, i] - zone[i, 0]) / period - 0.125) if period != 0.0 else 0.0


@kernel
def _is_in(workspace: Workspace, point: Floats, zone: Floats, free: int, slack: float) -> bool:
    """Tell whether the point is in the zone, whatever its parameter."""
    slack += 100 * rounding(workspace, point)
    for i in range(workspace.n):
        value, margin = point[X, i] - _laps(workspace, point, zone, i), slack * workspace.metric[SCALES, i]
        if i != free and not zone[i, 0] - margin <= value <= zone[i, 1] + margin:
            return False
    return True


@kernel
def _solve_in(workspace: Workspace, point: Floats, zone: Floats, free: int) -> bool:
    """Correct a point by Newton's method with the parameter held, and tell whether it ends in the zone."""
    for i in range(workspace.n):
        workspace.vectors[NORMAL, i] = 1.0 if i == free else 0.0
    return correct(workspace, point, 1.0) > 0.0 and _is_in(workspace, point, zone, free, _POINT_SLACK)


@kernel
def _at_face(workspace: Workspace, a: Floats, b: Floats, free: int, face: float, point: Floats) -> float:
    """Put in `point` where the segment's cubic has the parameter at a face. Returns the fraction."""
    ranges = workspace.ranges
    fraction = (face - a[X, free]) / (b[X, free] - a[X, free])
    for _ in range(2 if -1 < fraction < 2 else 0):
        interpolate(workspace, a, b, fraction, point)
        fraction += (face - point[X, free]) / (b[X, free] - a[X, free])
    onwards = (face - point[X, free]) / (point[TANGENT, free] * ranges[free, SCALE])
    for i in range(workspace.n):
        point[X, i] += onwards * point[TANGENT, i] * ranges[i, SCALE]
    return fraction


@kernel
def _passes_through(workspace: Workspace, a: Floats, b: Floats, zone: Floats, free: int) -> bool:
    """Tell whether the segment's cubic enters and leaves the zone by the parameter's faces."""
    point, laps = workspace.scratch[EVENT_SCRATCH], _laps(workspace, a, zone, free)
    if not min(a[X, free], b[X, free]) - laps <= zone[free, 0] <= zone[free, 1] <= max(a[X, free], b[X, free]) - laps:
        return False
    adopt_metric(workspace, a, b)
    for side in range(2):
        fraction = _at_face(workspace, a, b, free, zone[free, side] + laps, point)
        if not (0 <= fraction <= 1 and _is_in(workspace, point, zone, free, _CUBIC_SLACK)):
            return False
    return True


@kernel
def _segment_through(workspace: Workspace, store: Store, arcs: Arcs, centre: Floats, zone: Floats, free: int) -> int:
    """The segment that threads the zone, if just one does, or else -1. Most arcs are far shorter than a step."""
    points, count, found = store.points, 0, -1
    for corner in range(corners(workspace)):
        k = last_indexed(workspace, store, centre, corner)
        while k >= 0:
            near = range_distance(workspace, points[k], centre) < NEAR
            if near and _passes_through(workspace, points[k], points[k + 1], zone, free):
                count, found = count + 1, k
            k = store.links[k, EARLIER]
            arcs.allowance[0] -= 1
    return found if count == 1 else -1


@kernel
def _angles(workspace: Workspace, a: Floats, b: Floats) -> tuple[float, float]:
    """The small angle between the lines of two tangents: in the metric, and in the variables' own units."""
    way = math.copysign(1.0, tangent_cosine(workspace, a, b))
    square_a = square_b = scaled = raw = 0.0
    for i in range(workspace.n):
        square_a += (a[TANGENT, i] * workspace.ranges[i, SCALE]) ** 2
        square_b += (b[TANGENT, i] * workspace.ranges[i, SCALE]) ** 2
    shrink_a, shrink_b = 1 / tangent_norm(workspace, a), way / tangent_norm(workspace, b)
    raw_a, raw_b = 1 / math.sqrt(square_a), way / math.sqrt(square_b)
    for i in range(workspace.n):
        scaled += (scaled_tangent(workspace, a, i) * shrink_a - scaled_tangent(workspace, b, i) * shrink_b) ** 2
        raw += ((a[TANGENT, i] * raw_a - b[TANGENT, i] * raw_b) * workspace.ranges[i, SCALE]) ** 2
    return math.sqrt(scaled), math.sqrt(raw)


@kernel
def _folds_before(workspace: Workspace, store: Store, segment: int, variable: int, point: Floats) -> int:
    """How many of a variable's listed folds lie on a segment before one of its points."""
    a, b = store.points[segment], store.points[segment + 1]
    branch, count = store.branches[store.links[segment, OWNER]], 0
    for special in store.special_points[branch[FIRST_SPECIAL] : branch[END_SPECIAL]]:
        within = a[INFO, ARC] <= special[INFO, ARC] <= b[INFO, ARC]
        if within and special[INFO, KIND] == FOLD and special[INFO, VARIABLE] == variable:
            along = 0.0
            for i in range(workspace.n):
                along += offset(workspace, special, point, i) * offset(workspace, a, b, i)
            count += along > 0
    return count


@kernel
def _follows(workspace: Workspace, store: Store, segment: int, drawn: Floats, exact: Floats) -> bool:
    """Tell whether a segment, whose cubic gives the point `drawn`, heads and turns there as the arc does."""
    a, b = store.points[segment], store.points[segment + 1]
    (turn, raw_turn), (deviation, raw_deviation) = _angles(workspace, a, b), _angles(workspace, drawn, exact)
    least = _MOST_DEVIATION + 1e4 * rounding(workspace, a) / distance(workspace, a, b)
    if (
        deviation > least + _MOST_DEVIATION_OF_TURN * turn
        or raw_deviation > 10 * least + 3 * _MOST_DEVIATION_OF_TURN * raw_turn
    ):
        return False
    way = tangent_cosine(workspace, drawn, exact)
    for i in range(workspace.n):
        rate = way * exact[TANGENT, i]
        in_doubt = workspace.ranges[i, WATCHED] and (rate * a[TANGENT, i] < 0 or rate * b[TANGENT, i] < 0)
        if in_doubt and is_moving(workspace, exact, i) and is_moving(workspace, a, i) and is_moving(workspace, b, i):
            turned = _folds_before(workspace, store, segment, i, exact) % 2 == 1
            if turned != (rate * a[TANGENT, i] < 0):
                return False
    return True


@kernel
def _is_followed_within(workspace: Workspace, store: Store, segment: int, zone: Floats, free: int) -> bool:
    """Tell whether the middle of an arc is on the segment that threads its zone, and inside the walls."""
    a, b = store.points[segment], store.points[segment + 1]
    drawn, exact = workspace.scratch[MIDDLE_SCRATCH], workspace.scratch[EVENT_SCRATCH]
    adopt_metric(workspace, a, b)
    _at_face(workspace, a, b, free, 0.5 * (zone[free, 0] + zone[free, 1]) + _laps(workspace, a, zone, free), drawn)
    for i in range(workspace.n):
        exact[X, i] = drawn[X, i] - _laps(workspace, drawn, zone, i)
    solved = _solve_in(workspace, exact, zone, free) and least_clearance(workspace, exact) >= 0
    return solved and _follows(workspace, store, segment, drawn, exact)


@kernel
def _is_within_rounding(workspace: Workspace, point: Floats) -> bool:
    """Tell whether all the equations hold at a solved point, as nearly as rounding lets them."""
    evaluate(workspace, point)
    estimate_errors(workspace)
    n, m = workspace.n, workspace.m
    for row in range(m):
        allowed = 16 * workspace.errors[workspace.slots[row]]
        for i in range(n):
            slope = abs(workspace.registers[workspace.slots[m + row * n + i]])
            allowed += slope * workspace.metric[SCALES, i] * 64 * rounding(workspace, point)
        if abs(point[RESIDUAL, row]) > allowed:
            return False
    return True


@kernel
def _walk(workspace: Workspace, store: Store, arcs: Arcs, k: int, segment: int, way: int, side: int) -> bool:
    """Follow a branch one `way` from a segment to the face on one `side` of arc k. False if it strays.

    If the branch ends first, `arcs.reached` says where.
    """
    points, zone, free = store.points, arcs.zones[k], arcs.parameters[k]
    branch = store.branches[store.links[segment, OWNER]]
    first, last = branch[FIRST_POINT], branch[END_POINT] - 1
    face, outwards = zone[free, side], 2 * side - 1
    for _ in range(last - first + 1):
        ahead = points[segment + 1 if way > 0 else segment]
        laps = _laps(workspace, ahead, zone, free)
        adopt_metric(workspace, points[segment], points[segment + 1])
        if (ahead[X, free] - laps - face) * outwards >= 0:
            point = workspace.scratch[EVENT_SCRATCH]
            fraction = _at_face(workspace, points[segment], points[segment + 1], free, face + laps, point)
            return -0.01 < fraction < 1.01 and _solve_in(workspace, point, zone, free)
        entered = (ahead[X, free] - laps - zone[free, 1 - side]) * outwards > 0
        if entered and not _is_in(workspace, ahead, zone, free, _POINT_SLACK):
            return False
        segment += way
        if not first <= segment < last:
            if branch[TAIL] != CLOSED:
                arcs.reached[k, side] = ahead[X, free] - laps
                return True
            segment = first if way > 0 else last - 1
    return False


@kernel
def _is_at_an_end(workspace: Workspace, store: Store, point: Floats) -> bool:
    for branch in range(store.counts[BRANCHES]):
        for k in (store.branches[branch, FIRST_POINT], store.branches[branch, END_POINT] - 1):
            if range_distance(workspace, store.points[k], point) < TOUCHING:
                return True
    return False


@kernel
def _is_thin(workspace: Workspace, zone: Floats) -> bool:
    thinnest = math.inf
    for i in range(workspace.n):
        thinnest = min(thinnest, (zone[i, 1] - zone[i, 0]) / workspace.ranges[i, SCALE])
    return thinnest < _THIN


@kernel
def _verdict(workspace: Workspace, store: Store, arcs: Arcs, k: int) -> int:
    point, zone, free = workspace.scratch[SEED_SCRATCH], arcs.zones[k], arcs.parameters[k]
    for i in range(workspace.n):
        point[X, i] = 0.5 * (zone[i, 0] + zone[i, 1])
    arcs.reached[k, 0], arcs.reached[k, 1] = zone[free, 0], zone[free, 1]
    segment = _segment_through(workspace, store, arcs, point, zone, free)
    if segment >= 0 and _is_followed_within(workspace, store, segment, zone, free):
        return COVERED
    use_ranges(workspace)
    if _is_thin(workspace, zone):
        rescale(workspace, point)
    if not _solve_in(workspace, point, zone, free):
        return (
            INFEASIBLE if workspace.m >= workspace.n else UNDECIDED
        )  # only a subset of redundant equations was proved
    for i in range(workspace.n):
        arcs.middles[k, i] = point[X, i]
    if is_in_junction(workspace, store, point):
        return IN_JUNCTION
    outside, length = (
        -least_clearance(workspace, point),
        (zone[free, 1] - zone[free, 0]) / workspace.ranges[free, SCALE],
    )
    if outside > 0:
        if segment >= 0:  # a step passes here, and has not seen the curve leave
            return JUMPED
        if length < TOUCHING and _is_at_an_end(workspace, store, point):
            return COVERED
        return UNDECIDED if outside < min(0.01 * TOUCHING, _GRAZING * length) else INFEASIBLE
    on_curve = workspace.m < workspace.n or _is_within_rounding(workspace, point)
    passing, (segment, last) = segment, segments_through(workspace, store, point)
    if segment < 0:
        return JUMPED if passing >= 0 else MISSED if on_curve else INFEASIBLE
    drawn = workspace.scratch[MIDDLE_SCRATCH]
    fraction = fraction_along(workspace, store, segment, point)
    interpolate(workspace, store.points[segment], store.points[segment + 1], fraction, drawn)
    if not _follows(workspace, store, segment, drawn, point):
        return JUMPED
    rising = 1 if drawn[TANGENT, free] > 0 else -1
    for side in range(2):
        if not _walk(workspace, store, arcs, k, segment, rising * (2 * side - 1), side):
            return JUMPED
    branch = store.branches[store.links[segment, OWNER]]
    at_seam = segment == branch[FIRST_POINT] and last == branch[END_POINT] - 2
    return COVERED if last <= segment + 2 or at_seam else DUPLICATED


@kernel
def cover(workspace_tuple: Workspace, store_tuple: Store, arcs_tuple: Arcs) -> None:
    """Give each arc its verdict."""
    workspace, store, arcs = by_reference(workspace_tuple), by_reference(store_tuple), by_reference(arcs_tuple)
    initialise(workspace)
    for k in range(len(arcs.zones)):
        if workspace.signals[STOP]:
            return
        arcs.verdicts[k] = _verdict(workspace, store, arcs, k) if arcs.allowance[0] > 0 else UNDECIDED
