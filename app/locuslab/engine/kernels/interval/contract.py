"""Shrink a box by the residuals' affine forms, block by block, in the order that `search.structure` plans.

A torn variable gets the form that its equation gives it, so it is never searched. Each other equation is a row: a form
that is zero at every solution. Gauss-Jordan elimination leaves rows that each nearly solve for one variable, and hands
what a block has solved on to the next. Any sum of rows is zero too, so no choice of pivots can lose a solution.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import (
    CLEAR,
    EPSILON,
    LOAD,
    OPERATE,
    PROLOGUE,
    SCALE,
    TAKE,
    TEAR,
    WORK,
    AffineWorkspace,
    Floats,
    Integers,
    Workspace,
)
from .affine import (
    ERROR,
    SIZE,
    UPWARDS,
    add_interval,
    add_multiple,
    centre_and_radius,
    operate,
    radius_of,
    set_interval,
    set_multiple,
    set_scaled,
    sum_of_sizes,
)
from .arithmetic import TINY, add, contains, div, intersect, inverse, is_empty, mul, neg
from .enclose import enclose, read, write

EMPTIED, SETTLED = -2, -1
"""What `contract` gives in place of a variable to split."""

_MOST_SWEEPS = 8
_WORTH_REPEATING = 0.75  # a sweep that leaves this share of the widths
_SETTLED_WIDTH = 0.06  # scaled. A wider block is not worth handing on, nor a wider box a proof
_HOPELESS = 1e-6  # of the widest variable: a free one that is thinner is not what holds the torn ones up


@kernel
def prepare_constants(workspace: Workspace, affine: AffineWorkspace) -> None:
    enclose(workspace, as_int64(PROLOGUE), affine.bounds)
    for register in range(len(affine.bounds) if len(affine.steps) else 0):
        set_interval(affine, register, read(affine.bounds, register), as_int64(-1))


@kernel
def _load(affine: AffineWorkspace, box: Floats, i: int) -> None:
    set_interval(affine, i, read(box, i), i + 1)
    write(affine.bounds, i, read(box, i))
    affine.frames[i, 0], affine.frames[i, 1] = centre_and_radius(read(box, i))
    write(affine.symbols, i, (-1.0, 1.0))


@kernel
def _narrow(workspace: Workspace, affine: AffineWorkspace, box: Floats, row: int) -> bool:
    """Narrow each variable by a form that is zero. False if it cannot be."""
    form, n = affine.forms[row], workspace.n
    middle, spread = form[0], sum_of_sizes(form, n + 1) + affine.slack[row, ERROR]
    for i in range(n):
        low, high = read(affine.symbols, i)
        middle, spread = middle + form[i + 1] * (0.5 * (low + high)), spread + abs(form[i + 1]) * (0.5 * (high - low))
    spread = (spread + 4 * (n + 4) * EPSILON * (affine.slack[row, SIZE] + spread) + TINY) * UPWARDS
    if not spread + abs(middle) < math.inf:
        return True
    if abs(middle) > spread:
        return False
    for i in range(n):
        (low, high), slope = read(affine.symbols, i), form[i + 1]
        if abs(slope) * (high - low) > spread - abs(middle) and not affine.blocks[i, 1]:
            centre, others = 0.5 * (low + high), spread - abs(slope) * (0.5 * (high - low))
            found = add((centre, centre), div((-middle - others, -middle + others), (slope, slope)))
            symbol, origin, radius = intersect((low, high), found), affine.frames[i, 0], affine.frames[i, 1]
            place = intersect(read(box, i), add((origin, origin), mul((radius, radius), symbol)))
            if is_empty(place):
                return False
            write(affine.symbols, i, symbol)
            write(box, i, place)
            write(affine.bounds, i, place)
    return True


@kernel
def _tear(workspace: Workspace, affine: AffineWorkspace, box: Floats, equation: int, i: int) -> bool:
    """Solve an equation for a variable that it has with a constant coefficient, and which was zero in its form."""
    rest, spare = as_int64(workspace.slots[equation]), len(affine.forms) - 1
    factor = neg(inverse(read(affine.bounds, as_int64(workspace.slots[workspace.m + equation * workspace.n + i]))))
    if not factor[1] - factor[0] < math.inf:
        _load(affine, box, i)
        return True
    place = intersect(read(box, i), mul(factor, read(affine.bounds, rest)))
    if is_empty(place):
        return False
    set_scaled(affine, spare, factor, rest)
    set_multiple(affine, i, 1.0, spare)
    radius, centre = radius_of(affine, i), affine.forms[i, 0]
    if abs(centre) + radius < math.inf:
        place = intersect(place, add((centre, centre), (-radius, radius)))
        add_interval(affine, spare, neg(place), as_int64(-1))
        if is_empty(place) or not _narrow(workspace, affine, box, spare):
            return False
    write(box, i, place)
    write(affine.bounds, i, place)
    write(affine.symbols, i, (-1.0, 1.0))
    if sum_of_sizes(affine.forms[i], workspace.n + 1) + affine.slack[i, ERROR] < place[1] - place[0]:
        # Down a chain an error would grow as an interval does, so it becomes the variable's own symbol.
        affine.forms[i, i + 1], affine.slack[i, ERROR] = affine.slack[i, ERROR], 0.0
        affine.slack[i, SIZE] = sum_of_sizes(affine.forms[i], as_int64(0))
    else:
        _load(affine, box, i)
    return True


@kernel
def _eliminate(affine: AffineWorkspace, row: int, pivot: int) -> None:
    first = len(affine.bounds)
    column = affine.pivots[pivot] + 1
    if affine.forms[first + row, column] != 0:
        factor = -affine.forms[first + row, column] / affine.forms[first + pivot, column]
        add_multiple(affine, first + row, factor, first + pivot)


@kernel
def _solve(workspace: Workspace, affine: AffineWorkspace, box: Floats, start: int, end: int) -> bool:
    """Narrow the variables by one block's rows. False if they cannot all be zero."""
    first, n = len(affine.bounds), workspace.n
    for row in range(start, end):
        affine.pivots[row] = -1
        for earlier in range(start):
            if affine.pivots[earlier] >= 0:
                _eliminate(affine, row, earlier)
    for _ in range(start, end):
        best, row, column = 0.0, -1, -1
        for candidate in range(start, end):
            size = radius_of(affine, first + candidate) if affine.pivots[candidate] < 0 else math.inf
            for i in range(n if size < math.inf else 0):
                share = abs(affine.forms[first + candidate, i + 1]) * (affine.symbols[i, 1] - affine.symbols[i, 0])
                if share > best * size and share > 1e-12 * affine.slack[first + candidate, SIZE]:
                    best, row, column = share / size, candidate, i
        if row < 0:
            break
        affine.pivots[row] = column
        for other in range(start, end):
            if other != row:
                _eliminate(affine, other, row)
    for row in range(start, end):
        if not _narrow(workspace, affine, box, first + row):
            return False
    for row in range(start, end):  # a row that says less of its variable than the box does is not handed on
        noise = sum_of_sizes(affine.forms[first + row], n + 1) + affine.slack[first + row, ERROR]
        if affine.pivots[row] >= 0 and not noise < abs(affine.forms[first + row, affine.pivots[row] + 1]):
            affine.pivots[row] = -1
    return True


@kernel
def _extent(workspace: Workspace, affine: AffineWorkspace, box: Floats, block: int) -> tuple[float, float]:
    """The greatest and the total scaled width of the variables up to a block."""
    greatest = total = 0.0
    for i in range(workspace.n):
        width = (box[i, 1] - box[i, 0]) / workspace.ranges[i, SCALE] if affine.blocks[i, 0] <= block else 0.0
        greatest, total = max(greatest, width), total + width
    return greatest, total


@kernel
def _sweep(workspace: Workspace, affine: AffineWorkspace, box: Floats, counts: Integers) -> int:
    """Return `EMPTIED`, or the block at which it stopped since that is still wide, or else the last."""
    block = 0
    for index in range(len(affine.steps)):
        kind, first, second = affine.steps[index, 0], affine.steps[index, 1], affine.steps[index, 2]
        counts[WORK] += affine.work
        if kind == OPERATE:
            operation, result = as_int64(workspace.code[first, 0]), as_int64(workspace.code[first, 1])
            left, right = as_int64(workspace.code[first, 2]), as_int64(workspace.code[first, 3])
            operate(affine, operation, result, left, right, second)
        elif kind == LOAD:
            _load(affine, box, first)
        elif kind == CLEAR:
            set_interval(affine, first, (0.0, 0.0), as_int64(-1))
            write(affine.bounds, first, (0.0, 0.0))
        elif kind == TEAR:
            if not _tear(workspace, affine, box, first, second):
                return EMPTIED
        elif kind == TAKE:
            residual, row = as_int64(workspace.slots[first]), len(affine.bounds) + second
            set_multiple(affine, row, 1.0, residual)
            if not (contains(read(affine.bounds, residual), 0.0) and _narrow(workspace, affine, box, row)):
                return EMPTIED
        else:
            counts[WORK] += affine.work * (second - first) * second // 2
            if not _solve(workspace, affine, box, first, second):
                return EMPTIED
            if index == len(affine.steps) - 1 or _extent(workspace, affine, box, block)[0] > _SETTLED_WIDTH:
                break
            block += 1
    return block


@kernel
def _to_split(workspace: Workspace, affine: AffineWorkspace, box: Floats, block: int) -> int:
    """The free variable up to a block that is widest, counting what it does to the torn ones."""
    n, ranges = workspace.n, workspace.ranges
    best, most, widest, greatest = 0, 0.0, 0, 0.0
    for i in range(n):
        width = (box[i, 1] - box[i, 0]) / ranges[i, SCALE] if affine.blocks[i, 0] <= block else 0.0
        if width > greatest:
            widest, greatest = i, width
        score = 0.0 if affine.blocks[i, 1] else width
        for j in range(n if score > 0 else 0):
            if affine.blocks[j, 1] and affine.blocks[j, 0] <= block:
                score = max(score, 2 * abs(affine.forms[j, i + 1]) / ranges[j, SCALE])
        if score > most:
            best, most = i, score
    return best if box[best, 1] - box[best, 0] > _HOPELESS * greatest * ranges[best, SCALE] else widest


@kernel
def contract(workspace: Workspace, affine: AffineWorkspace, box: Floats, counts: Integers) -> int:
    """Shrink a box. Return `EMPTIED`, or `SETTLED` if it is small enough for a proof, or else a variable to split."""
    for i in range(workspace.n):
        write(affine.symbols, i, (-1.0, 1.0))
    block = 0
    for _ in range(_MOST_SWEEPS):
        for i in range(workspace.n):
            affine.before[i] = (box[i, 1] - box[i, 0]) / workspace.ranges[i, SCALE]
        block = _sweep(workspace, affine, box, counts)
        if block == EMPTIED:
            return EMPTIED
        before = 0.0
        for i in range(workspace.n):
            before += affine.before[i] if affine.blocks[i, 0] <= block else 0.0
        if not _extent(workspace, affine, box, block)[1] < _WORTH_REPEATING * before:
            break
    wide = _extent(workspace, affine, box, block)[0] > _SETTLED_WIDTH
    return _to_split(workspace, affine, box, block) if wide else SETTLED
