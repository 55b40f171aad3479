"""Questions about single points: where on a traced branch, and what the equations are there."""

from .compiler import kernel, plain
from .interpret import evaluate, observe, run
from .layout import ARC, NOTE, PROLOGUE, Floats, Integers, Machine
from .locate import length_to, locate
from .reference import by_reference


@kernel
def locate_on_branch(
    whole: Machine, points: Floats, event: int, index: int, segments: Integers, targets: Floats, found: Floats
) -> None:
    """For each k, put in `found[k]` the point of `segments[k]` at which the event's gauge is `targets[k]`."""
    machine = by_reference(whole)
    run(machine, plain(PROLOGUE))
    for k in range(len(segments)):
        a, b = points[segments[k]], points[segments[k] + 1]
        locate(machine, a, b, event, index, targets[k], found[k])
        found[k, NOTE, ARC] = a[NOTE, ARC] + length_to(machine, a, found[k])


@kernel
def evaluate_points(whole: Machine, points: Floats, jacobians: Floats) -> None:
    """Fill in each point's residuals and outputs, and the Jacobian there, whether or not it is on the curve."""
    machine = by_reference(whole)
    run(machine, plain(PROLOGUE))
    n, m = machine.n, machine.m
    for k in range(len(points)):
        evaluate(machine, points[k])
        for row in range(m):
            for i in range(n):
                jacobians[k, row, i] = machine.registers[machine.slots[m + row * n + i]]
        observe(machine, points[k])
