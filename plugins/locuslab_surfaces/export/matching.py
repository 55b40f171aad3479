"""Where the quarter lines of one pipe's template meet the other pipe, so that it is fitted the right way round."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from locuslab.plugin import Branch, Floats

from .unrolling import Line, Unrolling

_ON_THE_LINE = 1e-6  # quarter turns: a closed curve may start and end on a line, and miss it twice by rounding


def _passages(line: Line, seam: float) -> Iterator[tuple[int, float]]:
    """Yield the number of each quarter line that a curve passes, and how far up the side it does."""
    quarters, ups = (line[0] - seam) / (math.pi / 2), line[1]
    quarters = np.where(np.abs(quarters - quarters.round()) < _ON_THE_LINE, quarters.round(), quarters)
    passed = np.ceil(np.minimum(quarters[:-1], quarters[1:]))
    for k in np.flatnonzero(passed <= np.maximum(quarters[:-1], quarters[1:])):
        share = (passed[k] - quarters[k]) / (quarters[k + 1] - quarters[k] or 1.0)
        yield int(passed[k]) % 4, ups[k] + share * (ups[k + 1] - ups[k])


def match_points(
    branches: Sequence[Branch], pipe: Unrolling, seam: float, tolerance: float
) -> list[tuple[int, Floats]]:
    """Return the points in the world at which the curves pass a pipe's quarter lines, each after its line's degrees.

    There are none unless all four lines are passed, as they are on a branch and are not on the main pipe.
    """
    found: list[tuple[int, float]] = []
    for quarter, up in (each for branch in branches for each in _passages(pipe.sampled(branch, tolerance), seam)):
        if not any(quarter == other and abs(up - height) < 4 * tolerance for other, height in found):
            found.append((quarter, up))
    if len(dict(found)) < 4:
        return []
    quarters, ups = np.transpose(found)
    return [(90 * int(k), at) for k, at in zip(quarters, pipe.world(seam + quarters * math.pi / 2, ups))]
