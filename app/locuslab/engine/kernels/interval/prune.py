"""Branch and prune: drop each box, or prove that it holds one arc or one root, or split it.

Boxes wait in a queue, so the large ones come first and no singular point can starve the rest.
"""

from locuslab.engine.jit.primitives import as_int64, by_reference, kernel

from ..layout import (
    CENTRE,
    EPSILON,
    EQUATIONS,
    FEATURELESS,
    JACOBIAN,
    LIMITS,
    NEXT,
    NONSMOOTH,
    OUTPUTS,
    PROLOGUE,
    PROVED,
    QUEUED,
    SCALE,
    SMOOTH,
    STOP,
    UNRESOLVED,
    WORK,
    AffineWorkspace,
    Boxes,
    Floats,
    Integers,
    IntervalWorkspace,
    Workspace,
)
from .arithmetic import contains, magnitude, midpoint
from .contract import EMPTIED, SETTLED, contract, prepare_constants
from .enclose import enclose, enclose_residuals, may_vanish, read, write
from .krawczyk import (
    choose_preconditioner,
    gauss_seidel,
    inflate,
    is_bounded,
    krawczyk_test,
    parameter,
    precondition_terms,
)
from .narrow_features import has_no_narrow_feature, is_one_way

_DROP, _ACCEPT, _SPLIT = range(3)
_CUT = 0.4817  # off centre, since in a symmetric model the middle is where the singular points are
_LONGEST_ARC = 0.25  # so that no arc reaches half-way round a periodic variable
_WORTH_REPEATING = 0.75  # a sweep that leaves this share of the box's size
_MOST_SWEEPS = 6
_THINNEST = 1e-40
_MOST_ASPECT = 16.0
_DECISIVE = 30.0  # a variable that spoils the linearisation so many times more than the widest is split, however thin
_NEAR_A_POLE = 0.05  # in a smaller box that is not smooth, it pays to find the variable at fault


@kernel
def _width(workspace: Workspace, box: Floats, i: int) -> float:
    return (box[i, 1] - box[i, 0]) / workspace.ranges[i, SCALE]


@kernel
def _widest(workspace: Workspace, box: Floats) -> int:
    widest = 0
    for i in range(workspace.n):
        if _width(workspace, box, i) > _width(workspace, box, widest):
            widest = i
    return widest


@kernel
def _size(workspace: Workspace, box: Floats) -> float:
    return _width(workspace, box, _widest(workspace, box))


@kernel
def _can_split(workspace: Workspace, box: Floats, i: int) -> bool:
    return box[i, 1] - box[i, 0] > 64 * EPSILON * abs(box[i, 0]) + _THINNEST * workspace.ranges[i, SCALE]


@kernel
def _may_hold_solutions(workspace: Workspace, intervals: IntervalWorkspace) -> bool:
    """Tell from the enclosures whether the residuals can all be zero where no limit is negative."""
    for row in range(workspace.m):
        if not contains(read(intervals.bounds, as_int64(workspace.slots[row])), 0.0):
            return False
    enclose(workspace, as_int64(LIMITS), intervals.bounds)
    first = workspace.m * (workspace.n + 1) + workspace.measured
    for k in range(workspace.limits):  # noqa: SIM110 (kernels have no generators)
        if not intervals.bounds[workspace.slots[first + k], 1] >= 0:
            return False
    return True


@kernel
def _enclose_jacobian(workspace: Workspace, intervals: IntervalWorkspace, boxes: Boxes) -> bool:
    boxes.counts[WORK] += intervals.jacobian_work
    return enclose(workspace, as_int64(JACOBIAN), intervals.bounds) and is_bounded(workspace, intervals)


@kernel
def _prove(workspace: Workspace, intervals: IntervalWorkspace, boxes: Boxes) -> bool:
    free = parameter(workspace, intervals)
    if not inflate(workspace, intervals, free) or _size(workspace, intervals.zone) > 2 * _LONGEST_ARC:
        return False
    if not enclose_residuals(workspace, intervals.zone, intervals.bounds):
        return False
    enclose(workspace, as_int64(LIMITS), intervals.bounds)  # the Jacobian may share its registers
    is_arc = free != intervals.fixed and free >= 0
    if is_arc and not has_no_narrow_feature(workspace, as_int64(EQUATIONS), intervals.bounds):
        return False
    if not _enclose_jacobian(workspace, intervals, boxes):
        return False
    precondition_terms(workspace, intervals)
    if not krawczyk_test(workspace, intervals) or (is_arc and not is_one_way(workspace, intervals, free)):
        return False
    k = boxes.counts[PROVED]
    for i in range(workspace.n):
        write(boxes.proved[k], i, read(intervals.box, i))
        write(boxes.zones[k], i, read(intervals.zone, i))
    boxes.parameters[k] = -1 if free == intervals.fixed else free
    boxes.counts[PROVED] += 1
    return True


@kernel
def _has_loose_slope(workspace: Workspace, intervals: IntervalWorkspace, i: int) -> bool:
    """Tell whether a derivative by one variable is not known over the box even to a tenth, and that matters."""
    for row in range(workspace.m):
        low, high = read(intervals.bounds, as_int64(workspace.slots[workspace.m + row * workspace.n + i]))
        least, most = read(intervals.centred, as_int64(workspace.slots[row]))
        effect, others = (high - low) * (intervals.box[i, 1] - intervals.box[i, 0]), 16 * (most - least)
        for j in range(workspace.n):  # nor may it be lost beside what the other variables do
            slope = magnitude(read(intervals.bounds, as_int64(workspace.slots[workspace.m + row * workspace.n + j])))
            others += 0.01 * slope * (intervals.box[j, 1] - intervals.box[j, 0])
        if high - low > 0.1 * max(-low, high) and effect > others:
            return True
    return False


@kernel
def _most_nonlinear(workspace: Workspace, intervals: IntervalWorkspace) -> int:
    """The variable whose width most spoils the linearisation, unless another is far wider."""
    n, m, box = workspace.n, workspace.m, intervals.box
    scores = intervals.vectors[CENTRE]
    for i in range(n):
        scores[i] = 0.0
    for row in range(m):
        total = 1e-300
        for i in range(n):
            low, high = read(intervals.bounds, as_int64(workspace.slots[m + row * n + i]))
            total += max(-low, high) * workspace.ranges[i, SCALE]
        for i in range(n):
            low, high = read(intervals.bounds, as_int64(workspace.slots[m + row * n + i]))
            scores[i] += (high - low) * (box[i, 1] - box[i, 0]) / total
    best, size = _widest(workspace, box), _size(workspace, box)
    if size > _LONGEST_ARC:
        return best
    for i in range(n):
        if scores[i] > 2 * scores[best] and _width(workspace, box, i) * _MOST_ASPECT > size:
            best = i
    for i in range(n):
        if (
            scores[i] > _DECISIVE * scores[best]
            and _can_split(workspace, box, i)
            and _has_loose_slope(workspace, intervals, i)
        ):
            best = i
    return best


@kernel
def _nonsmooth_variable(workspace: Workspace, intervals: IntervalWorkspace, boxes: Boxes) -> int:
    """The variable in which to split a box that is not smooth.

    If one of its faces is smooth, the fault lies across that variable, which is split until it is very thin.
    """
    box, face = intervals.box, intervals.zone
    best, size, widest = _widest(workspace, box), _size(workspace, box), 0.0
    if size >= _NEAR_A_POLE:
        return best
    for i in range(workspace.n):
        width = _width(workspace, box, i)
        if width <= max(widest, size**4) or not _can_split(workspace, box, i):
            continue
        for side in range(2):
            for j in range(workspace.n):
                write(face, j, (box[i, side], box[i, side]) if j == i else read(box, j))
            boxes.counts[WORK] += intervals.residual_work
            if enclose_residuals(workspace, face, intervals.bounds):
                best, widest = i, width
                break
    return best


@kernel
def _examine(
    workspace: Workspace, intervals: IntervalWorkspace, affine: AffineWorkspace, boxes: Boxes
) -> tuple[int, int]:
    """Decide what to do with `intervals.box`, which this may shrink, and in which variable to split it."""
    box = intervals.box
    column = contract(workspace, affine, box, boxes.counts) if len(affine.steps) else SETTLED
    if column == EMPTIED:
        return _DROP, 0
    if column != SETTLED and not workspace.limits:
        return _SPLIT, column
    for _ in range(_MOST_SWEEPS):
        boxes.counts[WORK] += intervals.residual_work
        smooth = enclose_residuals(workspace, box, intervals.bounds)
        if not _may_hold_solutions(workspace, intervals):
            return _DROP, 0
        if column != SETTLED:
            return _SPLIT, column
        if not (smooth and _enclose_jacobian(workspace, intervals, boxes)):
            boxes.counts[WORK] += len(intervals.bounds) + 3 * intervals.residual_work
            if not may_vanish(workspace, intervals.bounds, intervals.narrowed):
                return _DROP, 0
            return _SPLIT, _nonsmooth_variable(workspace, intervals, boxes)
        rank, before = choose_preconditioner(workspace, intervals), _size(workspace, box)
        for i in range(workspace.n):
            intervals.vectors[CENTRE, i] = midpoint(read(box, i))
        precondition_terms(workspace, intervals)
        if not gauss_seidel(workspace, intervals):
            return _DROP, 0
        if rank >= workspace.n - 1 and _prove(workspace, intervals, boxes):
            return _ACCEPT, 0
        if not _size(workspace, box) < _WORTH_REPEATING * before:
            break
    return _SPLIT, _most_nonlinear(workspace, intervals)


@kernel
def _is_tiny(workspace: Workspace, intervals: IntervalWorkspace) -> bool:
    box = intervals.box
    for i in range(workspace.n):  # noqa: SIM110
        if box[i, 1] - box[i, 0] > intervals.finest[i] + 64 * EPSILON * abs(box[i, 0]):
            return False
    return True


@kernel
def _append(workspace: Workspace, box: Floats, boxes: Floats, counts: Integers, count: int) -> None:
    for i in range(workspace.n):
        write(boxes[counts[count]], i, read(box, i))
    counts[count] += 1


@kernel
def prune(
    workspace_tuple: Workspace,
    intervals_tuple: IntervalWorkspace,
    affine_tuple: AffineWorkspace,
    boxes_tuple: Boxes,
    budget: int,
) -> None:
    """Work through the queue until it is empty, has no room for more, or `counts[WORK]` reaches the budget."""
    workspace, intervals, boxes = (
        by_reference(workspace_tuple),
        by_reference(intervals_tuple),
        by_reference(boxes_tuple),
    )
    affine = by_reference(affine_tuple)
    prepare_constants(workspace, affine)
    enclose(workspace, as_int64(PROLOGUE), intervals.bounds)
    enclose(workspace, as_int64(PROLOGUE), intervals.centred)
    box, counts, queue = intervals.box, boxes.counts, boxes.queue
    while counts[NEXT] < counts[QUEUED] < len(queue) - 1 and counts[WORK] < budget and not workspace.signals[STOP]:
        for i in range(workspace.n):
            write(box, i, read(queue[counts[NEXT]], i))
        counts[NEXT] += 1
        verdict, column = _examine(workspace, intervals, affine, boxes)
        if verdict == _SPLIT and _is_tiny(workspace, intervals):
            _append(workspace, box, boxes.unresolved, counts, as_int64(UNRESOLVED))
        elif verdict == _SPLIT:
            for i in range(workspace.n):  # floats may be too coarse to split the one that was chosen
                if not _can_split(workspace, box, column) and _can_split(workspace, box, i):
                    column = i
            low, high = read(box, column)
            for half in ((low, low + _CUT * (high - low)), (low + _CUT * (high - low), high)):
                write(box, column, half)
                _append(workspace, box, queue, counts, as_int64(QUEUED))


@kernel
def enclose_boxes(workspace_tuple: Workspace, bounds: Floats, boxes: Floats, results: Floats, smooth: Floats) -> None:
    """For each box, bound the residuals, the Jacobian by rows and the outputs, and say how smooth they are."""
    workspace = by_reference(workspace_tuple)
    enclose(workspace, as_int64(PROLOGUE), bounds)
    for k in range(len(boxes)):
        smooth[k] = SMOOTH if enclose_residuals(workspace, boxes[k], bounds) else NONSMOOTH
        featureless = enclose(workspace, as_int64(LIMITS), bounds) and smooth[k] == SMOOTH
        for section in range(EQUATIONS, JACOBIAN):
            featureless = featureless and has_no_narrow_feature(workspace, section, bounds)
        if featureless:
            smooth[k] = FEATURELESS
        for section in range(JACOBIAN, OUTPUTS + 1):
            enclose(workspace, section, bounds)
        for slot in range(results.shape[1]):
            write(results[k], slot, read(bounds, as_int64(workspace.slots[slot])))
