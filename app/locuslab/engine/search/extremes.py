"""Bound a function over the whole of its variables' ranges, by intervals and not by samples."""

import numpy as np

from ..kernels.layout import Floats
from ..model.enclosure import centres, enclose
from ..model.sampling import sample
from ..model.system import System
from .branch_and_prune import whole_box

_SLACK = 0.1  # of the spread of the values: a box whose bounds exceed those by less is not split
_FIRST_HALVINGS, _MOST_HALVINGS = 8, 80
_MOST_BOXES = 8000


def output_bounds(system: System, column: int) -> tuple[float, float]:
    """Bound one output of a recorded system, low and high. A bound is infinite where a pole is not ruled out."""
    boxes, n = whole_box(system), len(system.ranges)
    seen, bounds = [np.inf, -np.inf], [np.inf, -np.inf]
    for halving in range(_MOST_HALVINGS + 1):
        if halving >= _FIRST_HALVINGS:
            values = sample(system, centres(boxes)).outputs[:, column]
            values = values[np.isfinite(values)]
            seen = [values.min(initial=seen[0]), values.max(initial=seen[1])]
            low, high = enclose(system, boxes).outputs[:, column].T
            slack = _SLACK * (seen[1] - seen[0])
            loose = (low < seen[0] - slack) | (high > seen[1] + slack)
            if halving == _MOST_HALVINGS or loose.sum() > _MOST_BOXES:
                loose[:] = False
            bounds = [np.fmin.reduce(low[~loose], initial=bounds[0]), np.fmax.reduce(high[~loose], initial=bounds[1])]
            boxes = boxes[loose]
        if not len(boxes):
            break
        boxes = _halved(boxes, halving % n)
    return float(bounds[0]), float(bounds[1])


def _halved(boxes: Floats, variable: int) -> Floats:
    lower, upper = boxes.copy(), boxes.copy()
    lower[:, variable, 1] = upper[:, variable, 0] = centres(boxes)[:, variable]
    return np.concatenate([lower, upper])
