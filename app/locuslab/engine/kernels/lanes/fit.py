"""Levenberg-Marquardt from many starts, for shared numbers and a chain of places.

Each residual has all the numbers but only two neighbouring places. So the places' block of the normal equations is
tridiagonal, and a step's work is linear in their count. After each step the linear numbers are solved for afresh, as
in variable projection, which straightens the valleys that the others must follow.
"""

import math

from locuslab.engine.jit.primitives import as_int64, by_reference, kernel, vector_kernel

from ..layout import ALL_SLOPES, LINEAR_SLOPES, STOP, VALUES, FitMemory, FitProgram, Floats, NormalEquations
from ..stacks import eliminate
from .run import copy_lanes, fill, run_lanes

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-15, 1e9
_EXACT = 1e-26
_PATIENCE = 3  # steps in a row that gain too little


@kernel
def _dot(a: Floats, b: Floats, count: int) -> float:
    """Four sums run side by side, since each addition must wait for the one before."""
    first = second = third = fourth = 0.0
    for quarter in range(count >> 2):
        lane = 4 * quarter
        first, second = first + a[lane] * b[lane], second + a[lane + 1] * b[lane + 1]
        third, fourth = third + a[lane + 2] * b[lane + 2], fourth + a[lane + 3] * b[lane + 3]
    for left in range(count & 3):
        first += a[count - 1 - left] * b[count - 1 - left]
    return (first + second) + (third + fourth)


@vector_kernel
def _subtract(target: Floats, source: Floats, factor: float) -> None:
    for index in range(len(target)):
        target[index] -= factor * source[index]


@kernel
def _add_row(
    program: FitProgram, registers: Floats, normal: NormalEquations, head: int, end: int, sample: int, count: int
) -> None:
    """Add one residual of some samples to the normal equations. Its entries run from `head` to `end`."""
    entries, shared, mixed, chain, n = program.entries, normal.shared, normal.mixed, normal.chain, len(normal.shared)
    residual = registers[entries[head, 1]]
    for entry in range(head + 1, end):
        column, slope = entries[entry, 0], registers[entries[entry, 1]]
        if column < n:
            shared[column, n] += _dot(slope, residual, count)
            for earlier in range(head + 1, entry + 1):
                shared[entries[earlier, 0], column] += _dot(slope, registers[entries[earlier, 1]], count)
            continue
        for lane in range(count):
            place = program.intervals[sample + lane] + column - n
            own = slope[lane] * program.loose[place]
            if own == 0:
                continue
            mixed[place, n] += own * residual[lane]
            chain[place, 0] += own * own
            for earlier in range(head + 1, entry):
                product = own * registers[entries[earlier, 1], lane]
                if entries[earlier, 0] < n:
                    mixed[place, entries[earlier, 0]] += product
                else:
                    chain[place - 1, 1] += product * program.loose[place - 1]


@kernel
def _run(
    program: FitProgram, registers: Floats, normal: NormalEquations, term: int, tape: int, sample: int, count: int
) -> float:
    """Run one tape on the samples in the registers, add what it gives to `normal`, and return the sum of squares."""
    own, cost = program.tapes[term, tape], 0.0
    run_lanes(program.code, own[0], own[1], registers, registers[len(registers) - 1], count)
    head = own[2]
    while head < own[3]:
        end = head + 1
        while end < own[3] and program.entries[end, 0] >= 0:
            end += 1
        residual = registers[program.entries[head, 1]]
        square = _dot(residual, residual, count)
        if square > 0:
            _add_row(program, registers, normal, head, end, sample, count)
        cost, head = cost + square, end
    return cost


@kernel
def _evaluate(
    program: FitProgram,
    registers: Floats,
    normal: NormalEquations,
    numbers: Floats,
    places: Floats,
    tape: int,
    costs: Floats,
) -> float:
    """Return the sum of squares, and put each term's in `costs`. A tape with derivatives also fills `normal`."""
    width, first_place, total = registers.shape[1], len(numbers), 0.0
    if tape != VALUES:
        for row in range(len(normal.shared)):
            fill(normal.shared[row], 0.0, normal.shared.shape[1])
        for row in range(len(places) if tape == ALL_SLOPES else 0):
            fill(normal.mixed[row], 0.0, normal.mixed.shape[1])
            normal.chain[row, 0] = normal.chain[row, 1] = 0.0
    for index in range(len(numbers)):
        fill(registers[index], numbers[index], width)
    for term in range(len(costs)):
        costs[term] = 0.0
        for sample in range(program.terms[term, 0], program.terms[term, 1], width):
            count = min(width, program.terms[term, 1] - sample)
            for lane in range(count):
                registers[first_place, lane] = places[program.intervals[sample + lane]]
                registers[first_place + 1, lane] = places[program.intervals[sample + lane] + 1]
            for column in range(len(program.data)):
                copy_lanes(program.data[column, sample:], registers[first_place + 2 + column], count)
            idle = program.terms[term, 2] != 0 and tape == ALL_SLOPES
            if not (idle and _run(program, registers, normal, term, as_int64(VALUES), sample, count) == 0):
                costs[term] += _run(program, registers, normal, term, tape, sample, count)
        total += costs[term]
    return total if total < math.inf else math.inf


@kernel
def _step(memory: FitMemory, damping: float, numbers: Floats, places: Floats) -> None:
    """Put the damped Gauss-Newton step's end in the memory's first trial."""
    full, part, matrix, step, n = memory.full, memory.part, memory.matrix, memory.step, len(memory.step)
    for row in range(n):
        copy_lanes(full.shared[row], part.shared[row], n + 1)
    for place in range(len(places)):
        own, pivot = part.mixed[place], full.chain[place, 0] + damping
        copy_lanes(full.mixed[place], own, n + 1)
        if place and full.chain[place - 1, 1] != 0:
            factor = full.chain[place - 1, 1] / part.chain[place - 1, 0]
            _subtract(own, part.mixed[place - 1], factor)
            pivot = max(pivot - factor * full.chain[place - 1, 1], damping)
        part.chain[place, 0] = pivot
        for row in range(n if full.chain[place, 0] > 0 else 0):
            _subtract(part.shared[row], own, own[row] / pivot)
    _solve(part.shared, damping, matrix, step)
    copy_lanes(numbers, memory.numbers[0], len(numbers))
    for row in range(n):
        memory.numbers[0, row] += step[row, 0]
    move = 0.0
    for place in range(len(places) - 1, -1, -1):
        total = part.mixed[place, n] + full.chain[place, 1] * move
        for row in range(n):
            total += part.mixed[place, row] * step[row, 0]
        move = -total / part.chain[place, 0]
        memory.places[place] = places[place] + move


@kernel
def _solve(shared: Floats, damping: float, matrix: Floats, step: Floats) -> None:
    """Find the step in as many of the first numbers as `matrix` has rows."""
    for row in range(len(matrix)):
        step[row, 0] = -shared[row, len(shared)]
        for column in range(row, len(matrix)):
            matrix[row, column] = matrix[column, row] = shared[row, column]
        matrix[row, row] += damping + 1e-15 * shared[row, row]
    if not eliminate(matrix, step):
        step[0, 0] = math.nan


@kernel
def _project(program: FitProgram, memory: FitMemory, damping: float) -> float:
    """Solve for the first trial's linear numbers, if that lowers its sum of squares. Return that sum."""
    trial, other, registers, part = memory.numbers[0], memory.numbers[1], memory.registers, memory.part
    tape = LINEAR_SLOPES if program.linear else VALUES
    cost = _evaluate(program, registers, part, trial, memory.places, as_int64(tape), memory.costs[0])
    if not program.linear or cost == math.inf:
        return cost
    _solve(part.shared, 1e-3 * damping, memory.linear_matrix, memory.linear_step)
    copy_lanes(trial, other, len(trial))
    for row in range(program.linear):
        other[row] += memory.linear_step[row, 0]
    lower = _evaluate(program, registers, part, other, memory.places, as_int64(VALUES), memory.costs[1])
    if lower < cost:
        copy_lanes(other, trial, len(trial))
        copy_lanes(memory.costs[1], memory.costs[0], memory.costs.shape[1])
    return min(lower, cost)


@kernel
def _descend(
    program: FitProgram, memory: FitMemory, numbers: Floats, places: Floats, costs: Floats, steps: int, gain: float
) -> None:
    copy_lanes(numbers, memory.numbers[0], len(numbers))
    copy_lanes(places, memory.places, len(places))
    cost, damping, slow, moved = math.inf, _FIRST_DAMPING, 0, False
    for step in range(steps + 1):
        if step:
            if moved:
                _evaluate(
                    program, memory.registers, memory.full, numbers, places, as_int64(ALL_SLOPES), memory.costs[1]
                )
            _step(memory, damping, numbers, places)
        trial = _project(program, memory, damping)
        moved = trial < cost
        if moved or not step:
            copy_lanes(memory.numbers[0], numbers, len(numbers))
            copy_lanes(memory.places, places, len(places))
            copy_lanes(memory.costs[0], costs, len(costs))
            slow, cost = (slow + 1 if trial > cost * (1 - gain) else 0), trial
        damping = max(damping / 4, _LEAST_DAMPING) if moved else damping * 5
        if not _EXACT < cost < math.inf or slow >= _PATIENCE or damping > _MOST_DAMPING:
            return


@kernel
def fit_starts(
    program_tuple: FitProgram,
    memory_tuple: FitMemory,
    numbers: Floats,
    places: Floats,
    costs: Floats,
    steps: int,
    least_gain: Floats,
) -> None:
    """Improve each row of `numbers` and `places` in place, and give each term's sum of squares in `costs`."""
    program, memory = by_reference(program_tuple), by_reference(memory_tuple)
    first = numbers.shape[1] + 2 + len(program.data)
    for index in range(len(program.constants)):
        fill(memory.registers[first + index], program.constants[index], memory.registers.shape[1])
    for start in range(len(numbers)):
        if program.signals[STOP]:
            return
        _descend(program, memory, numbers[start], places[start], costs[start], steps, least_gain[0])
