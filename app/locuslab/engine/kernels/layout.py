"""The memory that Python and the kernels share. Importing this does not import numba."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# A *point* is a 2D array with these rows, each as wide as the widest needs.
X = 0  # the variables
TANGENT = 1  # of unit length, in scaled variables
RESIDUAL = 2
OUTPUT = 3  # the coordinates in which length is measured, then the limits, then the model's outputs
RATE = 4  # the outputs' derivatives along TANGENT
NOTE = 5
ROWS = 6

# Columns of NOTE.
ARC = 0  # arc length from the branch's first point
SIGN = 1  # of det [J; tangent]: it changes only at a crossing or a jump. Zero where unknown
KIND = 2  # of a mark
VARIABLE = 3  # of a fold
NOTES = 4

# Kinds of mark.
FOLD, CROSSING = range(2)

# Columns of `Machine.frame`, which has a row for each variable.
LOW, HIGH, SCALE, PERIOD, WATCHED = range(5)

# How a branch ends, or why the kernel gave up on it.
ONGOING, CLOSED, BOUNDARY, STALLED, FULL, INTERRUPTED = range(6)

# Columns of `Store.branches`. Points and marks are ranges of the store's arrays.
FIRST_POINT, END_POINT, FIRST_MARK, END_MARK, SEED_POINT, SEED, HEAD, TAIL = range(8)
BRANCH_COLUMNS = 8

# Entries of `Store.counts`.
POINTS, MARKS, BRANCHES, SINGULAR, DEFINED = range(5)
COUNTS = 5

# Entries of `Machine.signals`, which another thread may read and write.
STOP, SEEDS_DONE = range(2)

# Points of `Machine.spare`. A function that uses one calls nothing else that does.
SEED_SPARE, TRIAL_SPARE, PROBE_SPARE, MIDDLE_SPARE, EVENT_SPARE, BEFORE_SPARE, AFTER_SPARE = range(7)
SPARES = 7

# Rows of `Machine.vectors`.
NORMAL, DELTA = range(2)
VECTORS = 2

# Sections of a program.
PROLOGUE, EQUATIONS, OUTPUTS = range(3)

# Operations of a tape, the commonest first.
OPERATIONS = (
    *("mul", "add", "sub", "div", "neg", "sq", "twice", "sin", "cos", "sqrt", "inv", "exp", "log", "pow"),
    *("tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "log1p"),
    *("expm1", "hypot", "fabs", "sign", "fmin", "fmax", "lt", "le", "eq", "ne", "not", "if_else_zero"),
)
MUL, ADD, SUB, DIV, NEG, SQ, TWICE, SIN, COS, SQRT, INV, EXP, LOG, POW = range(14)
TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH, ASINH, ACOSH, ATANH, LOG1P = range(14, 26)
EXPM1, HYPOT, FABS, SIGNUM, FMIN, FMAX, LT, LE, EQ, NE, NOT, IF_ELSE_ZERO = range(26, 38)


class Machine(NamedTuple):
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
    frame: Floats
    matrix: Floats  # (m + n, n + 2): a linear system and two right-hand sides
    vectors: Floats
    spare: Floats
    signals: Integers


class Store(NamedTuple):
    """What tracing has found so far."""

    points: Floats
    marks: Floats  # located special points
    branches: Integers
    singular: Floats  # a few solutions at which the Jacobian loses rank, so that no curve could be started
    counts: Integers
