"""Bounds on a recorded system over boxes. A box is (n, 2): each variable's low and high end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..control import Control
from ..kernels.entries import enclose_boxes
from ..kernels.layout import (
    ACOS,
    ASIN,
    DIV,
    EPSILON,
    EQUATIONS,
    FEATURELESS,
    INV,
    LOG,
    OPERATIONS,
    SMOOTH,
    SQRT,
    Floats,
    Integers,
)
from .system import System

# A number such as 0.1, or one worked out from a few such, is not quite the float that stands for it.
_NUMBER_ULPS = 8
_SIDES = np.array([-1.0, 1.0])
_IS_PARTIAL = np.isin(np.arange(len(OPERATIONS)), (DIV, INV, SQRT, LOG, ASIN, ACOS))
_UNDERFLOW = 1e-140  # intervals are widened by nearly as much, so they tell nothing below it
_UNDERFLOW_REACH = 1e-5  # scaled: any residual is tiny in a tiny box round its zero


class Proved(NamedTuple):
    """Boxes whose solutions all lie on one arc, or are one root. See `kernels.layout.Boxes`."""

    boxes: Floats
    zones: Floats
    parameters: Integers

    def where(self, chosen: np.ndarray) -> "Proved":
        return Proved(self.boxes[chosen], self.zones[chosen], self.parameters[chosen])


class Enclosure(NamedTuple):
    """Bounds on the residuals, the Jacobian and the outputs over each of some boxes."""

    residuals: Floats  # (boxes, m, 2); NaN where an equation is undefined in the whole box
    jacobians: Floats  # (boxes, m, n, 2)
    outputs: Floats  # (boxes, outputs, 2)
    smooth: NDArray[np.bool_]  # is the box free of kinks, poles, cuts and edges of domains?
    featureless: NDArray[np.bool_]  # and are the residuals and the limits nearly polynomials in it?


def interval_registers(system: System) -> Floats:
    """Return the registers as intervals. Whole numbers are exact, and the others uncertain in their last places."""
    registers = system.registers()
    sizes = np.where(np.isfinite(registers), np.abs(registers), 0.0)
    uncertainty = np.where((sizes == np.rint(sizes)) & (sizes <= 2**53), 0.0, _NUMBER_ULPS * EPSILON * sizes + 5e-324)
    return registers[:, None] + uncertainty[:, None] * _SIDES


def enclose(system: System, boxes: Floats) -> Enclosure:
    """Bound a recorded system over (boxes, n, 2) boxes, with outward rounding."""
    (count, n, _), m = boxes.shape, system.program.equations
    results, smooth = np.empty((count, m * (n + 1) + system.program.outputs, 2)), np.empty(count)
    system.call(enclose_boxes, Control(), interval_registers(system), np.ascontiguousarray(boxes), results, smooth)
    residuals, jacobians, outputs = results[:, :m], results[:, m : m * (n + 1)], results[:, m * (n + 1) :]
    return Enclosure(residuals, jacobians.reshape(count, m, n, 2), outputs, smooth >= SMOOTH, smooth == FEATURELESS)


def enclose_constants(system: System) -> Floats:
    """Return the registers as intervals, with all worked out that depends on no variable."""
    bounds, n = interval_registers(system), len(system.ranges)
    system.call(enclose_boxes, Control(), bounds, np.empty((0, n, 2)), np.empty((0, 0, 2)), np.empty(0))
    return bounds


def has_doubtful_constant(system: System) -> bool:
    """Tell whether a division, root, logarithm or arcsine of constants may be undefined within their rounding."""
    program = system.program
    code = program.code[: program.sections[EQUATIONS]]
    code = code[_IS_PARTIAL.take(code[:, 0], mode="clip")]
    if not len(code):
        return False
    for operation, (low, high) in zip(code[:, 0].tolist(), enclose_constants(system)[code[:, 3]].tolist()):
        if operation == SQRT:
            doubtful = low < 0 <= high
        elif operation in (ASIN, ACOS):
            doubtful = low < -1 <= high or low <= 1 < high
        else:
            doubtful = low <= 0 <= high
        if doubtful:
            return True
    return False


def _in_parts(system: System, boxes: Floats) -> Iterator[Enclosure]:
    """Enclose very many boxes a part at a time, to save memory."""
    return (enclose(system, part) for part in np.array_split(boxes, 1 + boxes.size * system.program.equations // 10**6))


def is_nonsmooth(system: System, boxes: Floats) -> NDArray[np.bool_]:
    """Tell for each box whether it may hold a kink, a pole or the edge of a domain."""
    return ~np.concatenate([part.smooth for part in _in_parts(system, boxes)])


def underflows(system: System, boxes: Floats) -> NDArray[np.bool_]:
    """Tell for each box whether a residual in and round it is too small for floats, without being exactly zero."""
    boxes = boxes + np.outer(system.scales, [-_UNDERFLOW_REACH, _UNDERFLOW_REACH])
    sizes = np.concatenate([np.abs(part.residuals).max(axis=-1) for part in _in_parts(system, boxes)])
    return np.asarray(((sizes > 0) & (sizes < _UNDERFLOW)).any(axis=1))


def boxes_round(places: Floats, radii: Floats) -> Floats:
    return np.stack([places - radii, places + radii], axis=-1)


def centres(boxes: Floats) -> Floats:
    return 0.5 * (boxes[..., 0] + boxes[..., 1])


def sizes(system: System, boxes: Floats) -> Floats:
    """Return the greatest scaled width of each box."""
    return ((boxes[..., 1] - boxes[..., 0]) / system.scales).max(axis=-1)


def _cells(system: System, boxes: Floats, cell: float) -> NDArray[np.int64]:
    """A number for the cell, of this scaled size, in which each box's centre lies."""
    # The grid is shifted, or a cluster round a round number would fall into several cells.
    indices = np.floor((centres(boxes) - system.ranges[:, 0]) / (system.scales * cell) + 0.382).astype(np.int64)
    return indices @ np.random.default_rng(0).integers(2**62, size=len(system.ranges))


def one_per_cell(system: System, boxes: Floats, cell: float) -> Floats:
    """Thin out boxes to one for each cell of this scaled size."""
    return boxes[np.unique(_cells(system, boxes, cell), return_index=True)[1]] if len(boxes) else boxes


def merged(system: System, boxes: Floats, most: int) -> Floats:
    """Return at most `most` boxes that hold all of these, with neighbours taken together."""
    cell = 1e-3
    while len(boxes):
        few = boxes[:: 1 + len(boxes) // (20 * most)]
        while cell < 4 and len(np.unique(_cells(system, few, cell))) > most:
            cell *= 1.5
        cells = _cells(system, boxes, cell)
        order = np.argsort(cells)
        starts = np.flatnonzero(np.diff(cells[order], prepend=cells.min() - 1))
        low, high = np.minimum.reduceat(boxes[order, :, 0], starts), np.maximum.reduceat(boxes[order, :, 1], starts)
        boxes = np.stack([low, high], axis=-1)
        if len(boxes) <= most:
            break
    return boxes
