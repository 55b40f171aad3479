"""Tell whether a proved arc is plain enough to be judged by its middle. If not, the search cuts it into shorter ones.

Krawczyk's test accepts a long arc with a narrow peak or an S-bend on it, as long as the zone is thick enough to hold
that. A branch that steps over such a feature stays in the zone, and so only shorter arcs can show it up.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from .. import layout as op
from ..continuation.metric import own_size
from ..layout import HIGH, LOW, PERIOD, SCALE, WATCHED, Floats, IntervalWorkspace, Workspace
from .arithmetic import TINY, Interval, absolute, magnitude
from .enclose import read
from .krawczyk import enclose_slopes
from .tables import is_plain

_WIDEST = 2.0  # an argument's width, in units of the distance over which its function changes
_FLAT_EXPONENT = math.log(TINY)
_FLAT_TANH = 20.0
_MOST_BACK_TURN = 1e-6  # of a variable's own size


@kernel
def _is_gentle(operation: int, a: Interval, b: Interval) -> bool:
    """Tell whether an operation's arguments are narrow beside their distance from its complex singularities."""
    if operation == op.DIV:
        a = b
    width, least = a[1] - a[0], absolute(a)[0]
    if operation in (op.SIN, op.COS, op.SINH, op.COSH):
        return width <= _WIDEST
    if operation in (op.EXP, op.EXPM1):
        return width <= _WIDEST or a[1] < _FLAT_EXPONENT
    if operation in (op.TANH, op.ERF):
        return width <= _WIDEST or least > _FLAT_TANH
    if operation in (op.DIV, op.INV, op.SQRT, op.LOG):
        return width <= _WIDEST * least
    if operation in (op.ATAN, op.ASINH):
        return width <= _WIDEST * max(least, 1.0)
    if operation in (op.ATAN2, op.HYPOT):
        return max(width, b[1] - b[0]) <= _WIDEST * max(least, absolute(b)[0])
    if operation == op.POW:  # it is the exponential of b·log(a)
        return least == 0 or magnitude(b) * width / least + abs(math.log(least)) * (b[1] - b[0]) <= 2 * _WIDEST
    if operation == op.TAN:
        return width <= _WIDEST * min(abs(math.cos(a[0])), abs(math.cos(a[1])))
    if operation in (op.ASIN, op.ACOS, op.ATANH):
        return width <= _WIDEST * (1 - magnitude(a))
    if operation in (op.ACOSH, op.LOG1P):
        return width <= _WIDEST * (a[0] - 1 if operation == op.ACOSH else a[0] + 1)
    return True


@kernel
def has_no_narrow_feature(workspace: Workspace, section: int, bounds: Floats) -> bool:
    """Tell whether every operation of a section is nearly a polynomial over the registers' `bounds`."""
    code = workspace.code
    for row in range(workspace.sections[section], workspace.sections[section + 1]):
        operation = as_int64(code[row, 0])
        if operation == op.DIV or operation >= op.SIN:
            a, b = read(bounds, as_int64(code[row, 2])), read(bounds, as_int64(code[row, 3]))
            table = operation - op.LOOK_UP
            if not (is_plain(workspace.tables, table, a, b) if table >= 0 else _is_gentle(operation, a, b)):
                return False
    return True


@kernel
def is_one_way(workspace: Workspace, intervals: IntervalWorkspace, free: int) -> bool:
    """Tell whether each variable that is watched or near a wall runs one way along a proved arc, or nearly so."""
    ranges, zone, enclosed = workspace.ranges, intervals.zone, False
    for row in range(workspace.m):
        i = intervals.pivots[row]
        if i < 0:
            continue
        at_wall = ranges[i, PERIOD] == 0.0 and (zone[i, 0] < ranges[i, LOW] or zone[i, 1] > ranges[i, HIGH])
        if not (ranges[i, WATCHED] or at_wall):
            continue
        if not enclosed:
            enclose_slopes(workspace, intervals, free)
            enclosed = True
        low, high = read(intervals.slopes, i)
        size = own_size(workspace, i, absolute(read(zone, i))[0]) if ranges[i, PERIOD] == 0.0 else 1.0
        noise = 16 * (intervals.terms[row, workspace.n, 1] - intervals.terms[row, workspace.n, 0])
        if min(-low, high) * (zone[free, 1] - zone[free, 0]) > _MOST_BACK_TURN * size * ranges[i, SCALE] + noise:
            return False
    return True
