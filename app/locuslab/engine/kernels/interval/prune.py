"""Branch and prune: drop each box, or prove that it holds one arc or one root, or split it.

Boxes wait in a queue, so the large ones come first and no singular point can starve the rest.
"""

from locuslab.engine.jit.fast.reference import by_reference
from locuslab.engine.jit.primitives import kernel, plain

from ..layout import (
    CENTRE,
    EPSILON,
    EQUATIONS,
    JACOBIAN,
    LIMITS,
    NEXT,
    OUTPUTS,
    PLAIN,
    PROLOGUE,
    PROVED,
    QUEUED,
    ROUGH,
    SCALE,
    SMOOTH,
    STOP,
    UNRESOLVED,
    WORK,
    Boxes,
    Floats,
    Integers,
    IntervalWorkspace,
    Workspace,
)
from .arithmetic import holds, magnitude, middle
from .enclose import enclose, enclose_residuals, may_vanish, read, write
from .krawczyk import contract, expand, is_bounded, is_proved, parameter, precondition, propose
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
    return (box[i, 1] - box[i, 0]) / workspace.frame[i, SCALE]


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
    return box[i, 1] - box[i, 0] > 64 * EPSILON * abs(box[i, 0]) + _THINNEST * workspace.frame[i, SCALE]


@kernel
def _may_hold_solutions(workspace: Workspace, sieve: IntervalWorkspace) -> bool:
    """Given the residuals' enclosures, can they all be zero where no limit is negative?"""
    for row in range(workspace.m):
        if not holds(read(sieve.bounds, plain(workspace.slots[row])), 0.0):
            return False
    enclose(workspace, plain(LIMITS), sieve.bounds)
    first = workspace.m * (workspace.n + 1) + workspace.measured
    for k in range(workspace.limits):  # noqa: SIM110 (kernels have no generators)
        if not sieve.bounds[workspace.slots[first + k], 1] >= 0:
            return False
    return True


@kernel
def _enclose_jacobian(workspace: Workspace, sieve: IntervalWorkspace, boxes: Boxes) -> bool:
    boxes.counts[WORK] += sieve.jacobian_work
    return enclose(workspace, plain(JACOBIAN), sieve.bounds) and is_bounded(workspace, sieve)


@kernel
def _prove(workspace: Workspace, sieve: IntervalWorkspace, boxes: Boxes) -> bool:
    free = parameter(workspace, sieve)
    if not propose(workspace, sieve, free) or _size(workspace, sieve.zone) > 2 * _LONGEST_ARC:
        return False
    if not enclose_residuals(workspace, sieve.zone, sieve.bounds):
        return False
    enclose(workspace, plain(LIMITS), sieve.bounds)  # the Jacobian may share its registers
    is_arc = free != sieve.fixed and free >= 0
    if is_arc and not has_no_narrow_feature(workspace, plain(EQUATIONS), sieve.bounds):
        return False
    if not _enclose_jacobian(workspace, sieve, boxes):
        return False
    expand(workspace, sieve)
    if not is_proved(workspace, sieve) or (is_arc and not is_one_way(workspace, sieve, free)):
        return False
    k = boxes.counts[PROVED]
    for i in range(workspace.n):
        write(boxes.proved[k], i, read(sieve.box, i))
        write(boxes.zones[k], i, read(sieve.zone, i))
    boxes.parameters[k] = -1 if free == sieve.fixed else free
    boxes.counts[PROVED] += 1
    return True


@kernel
def _has_loose_slope(workspace: Workspace, sieve: IntervalWorkspace, i: int) -> bool:
    """Is a derivative by one variable not known over the box even to a tenth, with more effect than rounding?"""
    for row in range(workspace.m):
        low, high = read(sieve.bounds, plain(workspace.slots[workspace.m + row * workspace.n + i]))
        least, most = read(sieve.centred, plain(workspace.slots[row]))
        effect, others = (high - low) * (sieve.box[i, 1] - sieve.box[i, 0]), 16 * (most - least)
        for j in range(workspace.n):  # nor may it be lost beside what the other variables do
            slope = magnitude(read(sieve.bounds, plain(workspace.slots[workspace.m + row * workspace.n + j])))
            others += 0.01 * slope * (sieve.box[j, 1] - sieve.box[j, 0])
        if high - low > 0.1 * max(-low, high) and effect > others:
            return True
    return False


@kernel
def _most_nonlinear(workspace: Workspace, sieve: IntervalWorkspace) -> int:
    """The variable whose width most spoils the linearisation, unless another is far wider."""
    n, m, box = workspace.n, workspace.m, sieve.box
    scores = sieve.vectors[CENTRE]
    for i in range(n):
        scores[i] = 0.0
    for row in range(m):
        total = 1e-300
        for i in range(n):
            low, high = read(sieve.bounds, plain(workspace.slots[m + row * n + i]))
            total += max(-low, high) * workspace.frame[i, SCALE]
        for i in range(n):
            low, high = read(sieve.bounds, plain(workspace.slots[m + row * n + i]))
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
            and _has_loose_slope(workspace, sieve, i)
        ):
            best = i
    return best


@kernel
def _roughest(workspace: Workspace, sieve: IntervalWorkspace, boxes: Boxes) -> int:
    """The variable in which to split a box that is not smooth.

    If one of its faces is smooth, the fault lies across that variable, which is split until it is very thin.
    """
    box, face = sieve.box, sieve.zone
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
            boxes.counts[WORK] += sieve.residual_work
            if enclose_residuals(workspace, face, sieve.bounds):
                best, widest = i, width
                break
    return best


@kernel
def _examine(workspace: Workspace, sieve: IntervalWorkspace, boxes: Boxes) -> tuple[int, int]:
    """What to do with `sieve.box`, which this may shrink, and the variable in which to split it."""
    box = sieve.box
    for _ in range(_MOST_SWEEPS):
        boxes.counts[WORK] += sieve.residual_work
        smooth = enclose_residuals(workspace, box, sieve.bounds)
        if not _may_hold_solutions(workspace, sieve):
            return _DROP, 0
        if not (smooth and _enclose_jacobian(workspace, sieve, boxes)):
            boxes.counts[WORK] += len(sieve.bounds) + 3 * sieve.residual_work
            if not may_vanish(workspace, sieve.bounds, sieve.narrowed):
                return _DROP, 0
            return _SPLIT, _roughest(workspace, sieve, boxes)
        rank, before = precondition(workspace, sieve), _size(workspace, box)
        for i in range(workspace.n):
            sieve.vectors[CENTRE, i] = middle(read(box, i))
        expand(workspace, sieve)
        if not contract(workspace, sieve):
            return _DROP, 0
        if rank >= workspace.n - 1 and _prove(workspace, sieve, boxes):
            return _ACCEPT, 0
        if not _size(workspace, box) < _WORTH_REPEATING * before:
            break
    return _SPLIT, _most_nonlinear(workspace, sieve)


@kernel
def _is_tiny(workspace: Workspace, sieve: IntervalWorkspace) -> bool:
    box = sieve.box
    for i in range(workspace.n):  # noqa: SIM110
        if box[i, 1] - box[i, 0] > sieve.finest[i] + 64 * EPSILON * abs(box[i, 0]):
            return False
    return True


@kernel
def _append(workspace: Workspace, box: Floats, boxes: Floats, counts: Integers, count: int) -> None:
    for i in range(workspace.n):
        write(boxes[counts[count]], i, read(box, i))
    counts[count] += 1


@kernel
def prune(whole_workspace: Workspace, whole_sieve: IntervalWorkspace, whole_boxes: Boxes, budget: int) -> None:
    """Work through the queue until it is empty, has no room for more, or `counts[WORK]` reaches the budget."""
    workspace, sieve, boxes = by_reference(whole_workspace), by_reference(whole_sieve), by_reference(whole_boxes)
    enclose(workspace, plain(PROLOGUE), sieve.bounds)
    enclose(workspace, plain(PROLOGUE), sieve.centred)
    box, counts, queue = sieve.box, boxes.counts, boxes.queue
    while counts[NEXT] < counts[QUEUED] < len(queue) - 1 and counts[WORK] < budget and not workspace.signals[STOP]:
        for i in range(workspace.n):
            write(box, i, read(queue[counts[NEXT]], i))
        counts[NEXT] += 1
        verdict, column = _examine(workspace, sieve, boxes)
        if verdict == _SPLIT and _is_tiny(workspace, sieve):
            _append(workspace, box, boxes.unresolved, counts, plain(UNRESOLVED))
        elif verdict == _SPLIT:
            for i in range(workspace.n):  # floats may be too coarse to split the one that was chosen
                if not _can_split(workspace, box, column) and _can_split(workspace, box, i):
                    column = i
            low, high = read(box, column)
            for half in ((low, low + _CUT * (high - low)), (low + _CUT * (high - low), high)):
                write(box, column, half)
                _append(workspace, box, queue, counts, plain(QUEUED))


@kernel
def enclose_boxes(whole: Workspace, bounds: Floats, boxes: Floats, results: Floats, smooth: Floats) -> None:
    """For each box, bound the residuals, the Jacobian by rows and the outputs, and say how smooth they are."""
    workspace = by_reference(whole)
    enclose(workspace, plain(PROLOGUE), bounds)
    for k in range(len(boxes)):
        smooth[k] = SMOOTH if enclose_residuals(workspace, boxes[k], bounds) else ROUGH
        is_plain = enclose(workspace, plain(LIMITS), bounds) and smooth[k] == SMOOTH
        for section in range(EQUATIONS, JACOBIAN):
            is_plain = is_plain and has_no_narrow_feature(workspace, section, bounds)
        if is_plain:
            smooth[k] = PLAIN
        for section in range(JACOBIAN, OUTPUTS + 1):
            enclose(workspace, section, bounds)
        for slot in range(results.shape[1]):
            write(results[k], slot, read(bounds, plain(workspace.slots[slot])))
