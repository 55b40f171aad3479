"""The memory that Python and the kernels share. Importing this does not import numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
"""The type of a numpy array of 64-bit floats, of any shape."""
Integers = NDArray[np.int64]

EPSILON = 2.0**-52

# A *point* is a 2D array with these rows, each as wide as the widest needs.
X = 0  # the variables
TANGENT = 1  # of unit length, in variables that are divided by their ranges
RESIDUAL = 2
OUTPUT = 3  # the coordinates in which length is measured, then the limits, then the model's outputs
RATE = 4  # the outputs' derivatives along TANGENT
INFO = 5
MAGNIFICATION = 6  # of each variable, if the point has a metric of its own: see `metric`
ROWS = 7

# Columns of NOTE.
ARC = 0  # arc length from the branch's first point
DET_SIGN = 1  # of det [J; tangent]: it changes only at a crossing or a jump. Zero where unknown
KIND = 2  # of a special point
VARIABLE = 3  # of a fold
NOISE = 4  # the scaled rounding of its own metric, or zero if it has none
LOG_DET = 5  # the logarithm of |det [J; tangent]|, where J has one row fewer than columns
INFO_COLUMNS = 6

# Kinds of special point.
FOLD, CROSSING, CUSP = range(3)

# What can be located: a variable, a component of the tangent, an output, or the length from the
# segment's start, reaching a target.
AT_VALUE, AT_TANGENT, AT_OUTPUT, AT_LENGTH = range(4)

# Columns of `Workspace.frame`, which has a row for each variable.
LOW, HIGH, SCALE, PERIOD, WATCHED = range(5)
LEADING = 2  # in the column WATCHED, in place of 1: the variable that a branch raises at its seed

# How a branch ends, or why the kernel gave up on it.
ONGOING, CLOSED, BOUNDARY, STALLED, JUNCTION, FULL, INTERRUPTED = range(7)

# Columns of `Store.branches`. Points and special points are ranges of the store's arrays.
FIRST_POINT, END_POINT, FIRST_SPECIAL, END_SPECIAL, SEED_POINT, SEED, HEAD, TAIL = range(8)
BRANCH_COLUMNS = 8

# Entries of `Store.counts`.
POINTS, SPECIAL_POINTS, BRANCHES, SINGULAR, DEFINED = range(5)
COUNTS = 5

# Columns of `Store.links`: the segment filed before this one in its bucket, or -1, and its branch.
EARLIER, OWNER = range(2)
BUCKETS = 4096

# Entries of `Workspace.signals`, which another thread may read and write.
STOP, SEEDS_DONE = range(2)

# Points of `Workspace.spare`. A function that uses one calls nothing else that does.
SEED_SCRATCH, TRIAL_SCRATCH, PROBE_SCRATCH, MIDDLE_SCRATCH, EVENT_SCRATCH, BEFORE_SCRATCH, AFTER_SCRATCH = range(7)
SCRATCH_POINTS = 7

# Rows of `Workspace.vectors`.
NORMAL, DELTA, NONLINEARITY, LEAST_MAGNIFICATION = range(4)
VECTORS = 4

# Rows of `Workspace.metric`, and the entries of the last: the metric's NOISE, and the measured length of a unit step.
SCALES, MAGNIFICATIONS, STATE = range(3)
STATE_NOISE, STATE_SIZE = range(2)

# Sections of a program. On floats, EQUATIONS runs on through the two after it.
PROLOGUE, EQUATIONS, LIMITS, JACOBIAN, OUTPUTS = range(5)
SECTIONS = 5

# Rows of `IntervalWorkspace.vectors`.
CENTRE, RADIUS = range(2)

# Entries of `Boxes.counts`. WORK is in operations on intervals, roughly.
NEXT, QUEUED, PROVED, UNRESOLVED, WORK = range(5)

# What became of an arc: a branch covers it (as far as `Arcs.reached`); none does; a step left it or cut across its
# bends; two branches run along it; its middle is no solution inside the walls; its middle is in a junction's ball;
# rounding hides which it is.
COVERED, MISSED, JUMPED, DUPLICATED, INFEASIBLE, IN_JUNCTION, UNDECIDED = range(7)

# What a box is like: it has a kink, a pole or a domain's edge; the residuals are smooth in it; or they and the limits
# have no narrow feature there either.
NONSMOOTH, SMOOTH, FEATURELESS = range(3)

# Operations of a tape, the commonest first.
OPERATIONS = (
    *("mul", "add", "sub", "div", "neg", "sq", "twice", "sin", "cos", "sqrt", "inv", "exp", "log", "pow"),
    *("tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "log1p"),
    *("expm1", "hypot", "fabs", "sign", "fmin", "fmax", "floor", "erf"),
    *("lt", "le", "eq", "ne", "not", "if_else_zero"),
)
MUL, ADD, SUB, DIV, NEG, SQ, TWICE, SIN, COS, SQRT, INV, EXP, LOG, POW = range(14)
TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH, ASINH, ACOSH, ATANH, LOG1P = range(14, 26)
EXPM1, HYPOT, FABS, SIGNUM, FMIN, FMAX, FLOOR, ERF, LT, LE, EQ, NE, NOT, IF_ELSE_ZERO = range(26, 40)
LOOK_UP = len(OPERATIONS)  # plus the index in `Workspace.tables` at which a table of two arguments begins

# The entries with which a table begins, and its forms. See `tape.look_up`.
FORM, ERROR, FIRST_DEGREE, SECOND_DEGREE, FIRST_COUNT, SECOND_COUNT, FIRST_PERIOD, SECOND_PERIOD, HEADER = range(9)
GRID, DISTANCE, FIRST_SLOPE, SECOND_SLOPE = range(4)

# What a grid has for each of its cells along one argument: where that takes over, where its polynomial's own
# parameter is 0 and 1, and whether there is a jump or a kink where it takes over.
EDGE, START, END, ROUGH, CELL = range(5)
MOST_DEGREE = 25
# `Workspace.bases` has eight shelves for the matrices of blossoms, and then a row to work in. It starts as zeros.
SHELF = 3 + (MOST_DEGREE + 1) ** 2
BLENDED = 8 * SHELF
BASES = BLENDED + MOST_DEGREE + 1


class Workspace(NamedTuple):
    """A program bound to numbers, with the working memory of one call."""

    n: int  # variables
    m: int  # equations
    measured: int  # outputs in which length is measured
    limits: int  # outputs that must not be negative
    outputs: int  # all outputs
    callback: int  # the address of a C function that stands in for `code`, or 0
    code: NDArray[np.uint32]  # rows of operation, result, left and right register
    sections: Integers  # the row of `code` at which each section starts, and the end
    slots: NDArray[np.uint32]  # the registers of the residuals, the Jacobian by rows, the outputs and rates
    registers: Floats  # the variables, a direction, the numbers, and then the program's own
    ranges: Floats
    weights: Floats  # of the equations. If there are none, each is scaled to unit gradient wherever it is used
    matrix: Floats  # (m + n, n + 2): a linear system and two right-hand sides
    vectors: Floats
    metric: Floats  # (3, n): see `metric`
    jacobian: Floats  # (m, n): working memory of `rescale`
    errors: Floats  # likewise, with one for each register
    scratch: Floats
    signals: Integers
    tables: Floats  # all that `code` looks up
    bases: Floats  # working memory for that


class Store(NamedTuple):
    """What tracing has found so far."""

    points: Floats
    special_points: Floats  # located special points
    branches: Integers
    singular: Floats  # a few solutions at which the Jacobian loses rank, so that no curve could be started
    counts: Integers
    links: Integers  # for each point, the segment that starts there: see `grid`
    buckets: Integers  # one more than the segment filed last in each
    step_limits: Floats  # rows of the variables, a scaled radius and its scales' magnifications
    junctions: int  # so many of the step limits are junctions, and the rest hazards


# The steps of an affine sweep: give a variable its box; or zero; do an instruction; solve an equation for a torn
# variable; take an equation as a row; and contract by a block's rows.
LOAD, CLEAR, OPERATE, TEAR, TAKE, SOLVE = range(6)


class AffineWorkspace(NamedTuple):
    """The plan and the working memory of affine contraction. With no steps it stands aside. See `interval.affine`.

    A *form* is a centre and then a coefficient for each symbol. The first symbols are the variables'.
    """

    steps: Integers  # rows of a kind and two arguments
    blocks: Integers  # for each variable, its block and whether it is torn
    work: int  # of one step
    forms: Floats  # one for each register, then one for each row, and a spare one
    slack: Floats  # for each form, a bound on its error, and one on the sum of its numbers' sizes
    bounds: Floats  # the registers as intervals
    frames: Floats  # for each variable, the centre and the radius for which its symbol stands
    symbols: Floats  # the interval of each variable's symbol, within [-1, 1]
    before: Floats  # each variable's scaled width before a sweep
    pivots: Integers  # each row's variable, or -1


class IntervalWorkspace(NamedTuple):
    """The working memory of branch and prune. An interval is a last axis of (low, high)."""

    fixed: int  # the variable that is held at one value, or -1
    residual_work: int  # of enclosing the residuals and limits over a box
    jacobian_work: int  # and of a Newton step on it
    finest: Floats  # for each variable, the width below which a box is given up
    bounds: Floats  # the registers over a box
    centred: Floats  # the registers at its centre
    narrowed: Floats  # the registers on the way back from the residuals
    box: Floats
    zone: Floats  # round the box: where a proof is tried
    vectors: Floats
    elimination: Floats  # (m, n + m): the Jacobian's middle, and the preconditioner Y
    pivots: Integers  # the variable that each row of Y solves for, or -1
    terms: Floats  # (m, n + 1) intervals: Y·[J | F(centre)]
    slopes: Floats  # (n) intervals: each variable's derivative by an arc's parameter


class Boxes(NamedTuple):
    """What branch and prune has still to do, and what it has found. Each array has room for the whole queue."""

    queue: Floats
    proved: Floats  # all the solutions in such a box lie on one arc, or are one root
    zones: Floats  # round each: that arc or root is in it, and nothing else is
    parameters: Integers  # the variable along each arc; -1 for a root
    unresolved: Floats
    counts: Integers


class Arcs(NamedTuple):
    """Proved arcs, and how the traced branches account for each."""

    zones: Floats
    parameters: Integers
    verdicts: Integers
    middles: Floats  # a solved point of each
    reached: Floats  # the range of its parameter that is covered
    allowance: Integers  # one number: the segments that may still be looked at. Arcs beyond that are BLURRED


class Batch(NamedTuple):
    """Working memory for many points at once. See `continuation.batch`."""

    registers: Floats  # (registers, lanes)
    matrix: Floats  # (m, n + 1, lanes)
    scratch: Floats  # (m + 2, lanes)
    owners: Integers  # (2, lanes): each lane's point, and that point's segment


# The tapes of a regression's term: its residuals alone, with their derivatives by the linear numbers, and with all.
VALUES, LINEAR_SLOPES, ALL_SLOPES = range(3)


class FitProgram(NamedTuple):
    """A regression's terms with their samples. See `lanes.fit`.

    The registers hold the numbers, a sample's two places, its data, the constants, and then what the tapes write.
    """

    code: NDArray[np.uint32]
    tapes: Integers  # (terms, 3, 4): the first and the end of each tape's code, and of its entries
    entries: Integers  # rows of a column and a register. A residual has the column -1, and its derivatives follow it
    terms: Integers  # (terms, 3): the first and the end of its samples, and whether it is mostly zero
    constants: Floats
    data: Floats  # (columns, samples)
    intervals: Integers  # for each sample, the index of the first of its two places
    loose: Floats  # for each place, one if it may move, and otherwise zero
    linear: int  # so many of the numbers, the first, are linear
    signals: Integers


class NormalEquations(NamedTuple):
    """JᵀJ and Jᵀr, for n numbers and some places of which each meets only its neighbours."""

    shared: Floats  # (n, n + 1): the upper triangle, and then the gradient
    mixed: Floats  # (places, n + 1): each place with each number, and then its gradient
    chain: Floats  # (places, 2): each place with itself, and with the next


class FitMemory(NamedTuple):
    """The working memory of one fit."""

    registers: Floats
    full: NormalEquations
    part: NormalEquations
    matrix: Floats  # (n, n)
    step: Floats  # (n, 1)
    linear_matrix: Floats
    linear_step: Floats
    numbers: Floats  # (2, all the numbers): two trials
    places: Floats
    costs: Floats  # (2, terms)
