"""Questions about single points: where on a traced branch, and what the equations are there."""

import numpy as np

from locuslab.engine.jit.primitives import by_reference, kernel

from ..layout import (
    ARC,
    EPSILON,
    HIGH,
    INFO,
    LOW,
    OUTPUT,
    PERIOD,
    RESIDUAL,
    SCALES,
    SEED_SCRATCH,
    Floats,
    Integers,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, evaluate_outputs
from .boundary import least_clearance
from .linear import linearise
from .locate import length_to, locate
from .metric import adopt_metric, initialise, is_local, rounding
from .rescale import rescale

_SOLVED = 1e-9  # the scaled distance from the solutions within which a point is one
_NEARLY_SOLVED = 1e-5  # will do in its own scale, for a point that is as near as floats allow in that of the ranges


@kernel
def locate_on_branch(
    workspace_tuple: Workspace,
    points: Floats,
    event: int,
    index: int,
    segments: Integers,
    targets: Floats,
    found: Floats,
) -> None:
    """For each k, put in `found[k]` the point of `segments[k]` at which the test function is `targets[k]`."""
    workspace = by_reference(workspace_tuple)
    initialise(workspace)
    for k in range(len(segments)):
        a, b = points[segments[k]], points[segments[k] + 1]
        adopt_metric(workspace, a, b)
        locate(workspace, a, b, event, index, targets[k], found[k])
        found[k, INFO, ARC] = a[INFO, ARC] + length_to(workspace, a, found[k])


@kernel
def evaluate_points(workspace_tuple: Workspace, points: Floats, jacobians: Floats) -> None:
    """Fill in each point's residuals and outputs, and the Jacobian there, whether or not it is on the curve."""
    workspace = by_reference(workspace_tuple)
    initialise(workspace)
    n, m = workspace.n, workspace.m
    for k in range(len(points)):
        evaluate(workspace, points[k])
        for row in range(m):
            for i in range(n):
                jacobians[k, row, i] = workspace.registers[workspace.slots[m + row * n + i]]
        evaluate_outputs(workspace, points[k])


@kernel
def _is_solved(workspace: Workspace, point: Floats) -> bool:
    """Tell whether a minute move explains each residual. Beside a pole, that is judged at the point's scale."""
    evaluate(workspace, point)
    n, m, plainly = workspace.n, workspace.m, True
    for row in range(m):
        allowed = 0.0
        for i in range(n):
            size = abs(point[X, i])
            move = _SOLVED * min(size, workspace.metric[SCALES, i]) + 16 * EPSILON * size
            allowed += move * abs(workspace.registers[workspace.slots[m + row * n + i]])
        plainly = plainly and abs(point[RESIDUAL, row]) <= allowed < np.inf
    if plainly:
        return True
    local = is_local(workspace)
    tolerance = (
        _NEARLY_SOLVED if not local and linearise(workspace, point) <= 100 * rounding(workspace, point) else _SOLVED
    )
    rescale(workspace, point)
    return linearise(workspace, point) <= tolerance + 100 * rounding(workspace, point)


@kernel
def _is_plainly_inside(workspace: Workspace, point: Floats) -> bool:
    ranges, inside = workspace.ranges, True
    for i in range(workspace.n):
        inside &= ranges[i, PERIOD] != 0.0 or ranges[i, LOW] <= point[X, i] <= ranges[i, HIGH]
    for k in range(workspace.limits):
        inside &= point[OUTPUT, workspace.measured + k] >= 0
    return inside


@kernel
def check_points(workspace_tuple: Workspace, points: Floats, valid: Floats) -> int:
    """Flag as `valid` each point that solves the equations within the walls, and count the others.

    A point that only rounding has put beyond the end of a range is moved onto that. Periodic variables are tested
    within their ranges.
    """
    workspace = by_reference(workspace_tuple)
    initialise(workspace)
    ranges, trial, failures = workspace.ranges, workspace.scratch[SEED_SCRATCH], 0
    for k in range(len(points)):
        point = points[k]
        adopt_metric(workspace, point, points[k - 1 if k else min(1, len(points) - 1)])
        inside = _is_plainly_inside(workspace, point) or least_clearance(workspace, point) >= 0
        for i in range(workspace.n):
            if ranges[i, PERIOD] != 0.0:
                trial[X, i] = point[X, i] - ranges[i, PERIOD] * np.floor(
                    (point[X, i] - ranges[i, LOW]) / ranges[i, PERIOD]
                )
            else:
                trial[X, i] = min(max(point[X, i], ranges[i, LOW]), ranges[i, HIGH])
                point[X, i] = trial[X, i] if inside else point[X, i]
        valid[k] = inside and _is_solved(workspace, trial)
        failures += valid[k] == 0
    return failures
