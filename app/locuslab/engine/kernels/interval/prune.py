"""Branch and prune: drop each box, or prove that it holds one arc or one root, or split it.

Boxes wait in a queue, so the large ones come first and no singular point can starve the rest.
"""

from locuslab.engine.jit.compiler import kernel, plain
from locuslab.engine.jit.reference import by_reference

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
    Machine,
    Sieve,
)
from .arithmetic import holds, magnitude, middle
from .enclose import enclose, enclose_residuals, may_vanish, read, write
from .krawczyk import contract, expand, is_bounded, is_proved, parameter, precondition, propose
from .plainness import has_no_narrow_feature, is_one_way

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
def _width(machine: Machine, box: Floats, i: int) -> float:
    return (box[i, 1] - box[i, 0]) / machine.frame[i, SCALE]


@kernel
def _widest(machine: Machine, box: Floats) -> int:
    widest = 0
    for i in range(machine.n):
        if _width(machine, box, i) > _width(machine, box, widest):
            widest = i
    return widest


@kernel
def _size(machine: Machine, box: Floats) -> float:
    return _width(machine, box, _widest(machine, box))


@kernel
def _can_split(machine: Machine, box: Floats, i: int) -> bool:
    return box[i, 1] - box[i, 0] > 64 * EPSILON * abs(box[i, 0]) + _THINNEST * machine.frame[i, SCALE]


@kernel
def _may_hold_solutions(machine: Machine, sieve: Sieve) -> bool:
    """Given the residuals' enclosures, can they all be zero where no limit is negative?"""
    for row in range(machine.m):
        if not holds(read(sieve.bounds, plain(machine.slots[row])), 0.0):
            return False
    enclose(machine, plain(LIMITS), sieve.bounds)
    first = machine.m * (machine.n + 1) + machine.measured
    for k in range(machine.limits):  # noqa: SIM110 (kernels have no generators)
        if not sieve.bounds[machine.slots[first + k], 1] >= 0:
            return False
    return True


@kernel
def _enclose_jacobian(machine: Machine, sieve: Sieve, boxes: Boxes) -> bool:
    boxes.counts[WORK] += sieve.jacobian_work
    return enclose(machine, plain(JACOBIAN), sieve.bounds) and is_bounded(machine, sieve)


@kernel
def _prove(machine: Machine, sieve: Sieve, boxes: Boxes) -> bool:
    free = parameter(machine, sieve)
    if not propose(machine, sieve, free) or _size(machine, sieve.zone) > 2 * _LONGEST_ARC:
        return False
    if not enclose_residuals(machine, sieve.zone, sieve.bounds):
        return False
    enclose(machine, plain(LIMITS), sieve.bounds)  # the Jacobian may share its registers
    is_arc = free != sieve.fixed and free >= 0
    if is_arc and not has_no_narrow_feature(machine, plain(EQUATIONS), sieve.bounds):
        return False
    if not _enclose_jacobian(machine, sieve, boxes):
        return False
    expand(machine, sieve)
    if not is_proved(machine, sieve) or (is_arc and not is_one_way(machine, sieve, free)):
        return False
    k = boxes.counts[PROVED]
    for i in range(machine.n):
        write(boxes.proved[k], i, read(sieve.box, i))
        write(boxes.zones[k], i, read(sieve.zone, i))
    boxes.parameters[k] = -1 if free == sieve.fixed else free
    boxes.counts[PROVED] += 1
    return True


@kernel
def _has_loose_slope(machine: Machine, sieve: Sieve, i: int) -> bool:
    """Is a derivative by one variable not known over the box even to a tenth, with more effect than rounding?"""
    for row in range(machine.m):
        low, high = read(sieve.bounds, plain(machine.slots[machine.m + row * machine.n + i]))
        least, most = read(sieve.centred, plain(machine.slots[row]))
        effect, others = (high - low) * (sieve.box[i, 1] - sieve.box[i, 0]), 16 * (most - least)
        for j in range(machine.n):  # nor may it be lost beside what the other variables do
            slope = magnitude(read(sieve.bounds, plain(machine.slots[machine.m + row * machine.n + j])))
            others += 0.01 * slope * (sieve.box[j, 1] - sieve.box[j, 0])
        if high - low > 0.1 * max(-low, high) and effect > others:
            return True
    return False


@kernel
def _most_nonlinear(machine: Machine, sieve: Sieve) -> int:
    """The variable whose width most spoils the linearisation, unless another is far wider."""
    n, m, box = machine.n, machine.m, sieve.box
    scores = sieve.vectors[CENTRE]
    for i in range(n):
        scores[i] = 0.0
    for row in range(m):
        total = 1e-300
        for i in range(n):
            low, high = read(sieve.bounds, plain(machine.slots[m + row * n + i]))
            total += max(-low, high) * machine.frame[i, SCALE]
        for i in range(n):
            low, high = read(sieve.bounds, plain(machine.slots[m + row * n + i]))
            scores[i] += (high - low) * (box[i, 1] - box[i, 0]) / total
    best, size = _widest(machine, box), _size(machine, box)
    if size > _LONGEST_ARC:
        return best
    for i in range(n):
        if scores[i] > 2 * scores[best] and _width(machine, box, i) * _MOST_ASPECT > size:
            best = i
    for i in range(n):
        if scores[i] > _DECISIVE * scores[best] and _can_split(machine, box, i) and _has_loose_slope(machine, sieve, i):
            best = i
    return best


@kernel
def _roughest(machine: Machine, sieve: Sieve, boxes: Boxes) -> int:
    """The variable in which to split a box that is not smooth.

    If one of its faces is smooth, the fault lies across that variable, which is split until it is very thin.
    """
    box, face = sieve.box, sieve.zone
    best, size, widest = _widest(machine, box), _size(machine, box), 0.0
    if size >= _NEAR_A_POLE:
        return best
    for i in range(machine.n):
        width = _width(machine, box, i)
        if width <= max(widest, size**4) or not _can_split(machine, box, i):
            continue
        for side in range(2):
            for j in range(machine.n):
                write(face, j, (box[i, side], box[i, side]) if j == i else read(box, j))
            boxes.counts[WORK] += sieve.residual_work
            if enclose_residuals(machine, face, sieve.bounds):
                best, widest = i, width
                break
    return best


@kernel
def _examine(machine: Machine, sieve: Sieve, boxes: Boxes) -> tuple[int, int]:
    """What to do with `sieve.box`, which this may shrink, and the variable in which to split it."""
    box = sieve.box
    for _ in range(_MOST_SWEEPS):
        boxes.counts[WORK] += sieve.residual_work
        smooth = enclose_residuals(machine, box, sieve.bounds)
        if not _may_hold_solutions(machine, sieve):
            return _DROP, 0
        if not (smooth and _enclose_jacobian(machine, sieve, boxes)):
            boxes.counts[WORK] += len(sieve.bounds) + 3 * sieve.residual_work
            if not may_vanish(machine, sieve.bounds, sieve.narrowed):
                return _DROP, 0
            return _SPLIT, _roughest(machine, sieve, boxes)
        rank, before = precondition(machine, sieve), _size(machine, box)
        for i in range(machine.n):
            sieve.vectors[CENTRE, i] = middle(read(box, i))
        expand(machine, sieve)
        if not contract(machine, sieve):
            return _DROP, 0
        if rank >= machine.n - 1 and _prove(machine, sieve, boxes):
            return _ACCEPT, 0
        if not _size(machine, box) < _WORTH_REPEATING * before:
            break
    return _SPLIT, _most_nonlinear(machine, sieve)


@kernel
def _is_tiny(machine: Machine, sieve: Sieve) -> bool:
    box = sieve.box
    for i in range(machine.n):  # noqa: SIM110
        if box[i, 1] - box[i, 0] > sieve.finest[i] + 64 * EPSILON * abs(box[i, 0]):
            return False
    return True


@kernel
def _append(machine: Machine, box: Floats, boxes: Floats, counts: Integers, count: int) -> None:
    for i in range(machine.n):
        write(boxes[counts[count]], i, read(box, i))
    counts[count] += 1


@kernel
def prune(whole_machine: Machine, whole_sieve: Sieve, whole_boxes: Boxes, budget: int) -> None:
    """Work through the queue until it is empty, has no room for more, or `counts[WORK]` reaches the budget."""
    machine, sieve, boxes = by_reference(whole_machine), by_reference(whole_sieve), by_reference(whole_boxes)
    enclose(machine, plain(PROLOGUE), sieve.bounds)
    enclose(machine, plain(PROLOGUE), sieve.centred)
    box, counts, queue = sieve.box, boxes.counts, boxes.queue
    while counts[NEXT] < counts[QUEUED] < len(queue) - 1 and counts[WORK] < budget and not machine.signals[STOP]:
        for i in range(machine.n):
            write(box, i, read(queue[counts[NEXT]], i))
        counts[NEXT] += 1
        verdict, column = _examine(machine, sieve, boxes)
        if verdict == _SPLIT and _is_tiny(machine, sieve):
            _append(machine, box, boxes.unresolved, counts, plain(UNRESOLVED))
        elif verdict == _SPLIT:
            for i in range(machine.n):  # floats may be too coarse to split the one that was chosen
                if not _can_split(machine, box, column) and _can_split(machine, box, i):
                    column = i
            low, high = read(box, column)
            for half in ((low, low + _CUT * (high - low)), (low + _CUT * (high - low), high)):
                write(box, column, half)
                _append(machine, box, queue, counts, plain(QUEUED))


@kernel
def enclose_boxes(whole: Machine, bounds: Floats, boxes: Floats, results: Floats, smooth: Floats) -> None:
    """For each box, bound the residuals, the Jacobian by rows and the outputs, and say how smooth they are."""
    machine = by_reference(whole)
    enclose(machine, plain(PROLOGUE), bounds)
    for k in range(len(boxes)):
        smooth[k] = SMOOTH if enclose_residuals(machine, boxes[k], bounds) else ROUGH
        is_plain = enclose(machine, plain(LIMITS), bounds) and smooth[k] == SMOOTH
        for section in range(EQUATIONS, JACOBIAN):
            is_plain = is_plain and has_no_narrow_feature(machine, section, bounds)
        if is_plain:
            smooth[k] = PLAIN
        for section in range(JACOBIAN, OUTPUTS + 1):
            enclose(machine, section, bounds)
        for slot in range(results.shape[1]):
            write(results[k], slot, read(bounds, plain(machine.slots[slot])))
