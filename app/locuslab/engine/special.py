"""The special points of traced branches, each listed once, and the connected pieces that they make."""

from typing import Literal, NamedTuple

import numpy as np

from .branch import Point
from .kernels.layout import ARC, BOUNDARY, FOLD, KIND, NOTE, PERIOD, SCALE, VARIABLE, Floats, X
from .pieces import Piece
from .system import System

# A crossing is bracketed to a few times the square root of rounding, so two sightings agree to this.
_SAME_CROSSING = 1e-4


class SpecialPoint(NamedTuple):
    kind: Literal["fold", "crossing", "cusp", "isolated", "boundary"]
    point: Point
    variable: str | None = None
    """The variable that turns back at a fold."""


def special_points(system: System, pieces: list[Piece]) -> tuple[list[SpecialPoint], int]:
    """The special points in order along each branch, and the number of connected components."""
    names = list(system.variables)
    found: list[SpecialPoint] = []
    crossings: list[tuple[Floats, int]] = []
    component = list(range(len(pieces)))
    for index, piece in enumerate(pieces):
        if piece.ends[0] == BOUNDARY:
            found.append(SpecialPoint("boundary", Point(system, piece.data[0], index)))
        notes = piece.marks[:, NOTE].tolist() if len(piece.marks) else []
        for number in sorted(range(len(notes)), key=lambda number: notes[number][ARC]):
            mark, note = piece.marks[number], notes[number]
            if note[KIND] == FOLD:
                found.append(SpecialPoint("fold", Point(system, mark, index), names[int(note[VARIABLE])]))
                continue
            if _on_wall(system, mark) or (BOUNDARY in piece.ends and _near(system, mark, piece.data[[0, -1]])):
                continue
            other = next((branch for seen, branch in crossings if _near(system, mark, seen[None])), None)
            if other is None:
                crossings.append((mark, index))
                found.append(SpecialPoint("crossing", Point(system, mark, index)))
            else:
                component = [component[other] if label == component[index] else label for label in component]
        if piece.ends[1] == BOUNDARY:
            found.append(SpecialPoint("boundary", Point(system, piece.data[-1], index)))
    return found, len(set(component))


def _near(system: System, point: Floats, others: Floats) -> bool:
    n = len(system.frame)
    offsets = (others[:, X, :n] - point[X, :n]) / system.frame[:, SCALE]
    offsets -= np.rint(offsets) * (system.frame[:, PERIOD] > 0)
    return bool(np.abs(offsets).max(axis=1).min() < _SAME_CROSSING)


def _on_wall(system: System, point: Floats) -> bool:
    """At a pole the curve crosses the edge of its range, which is no branch."""
    return any(
        not variable.periodic
        and min(value - variable.low, variable.high - value) < _SAME_CROSSING * (variable.high - variable.low)
        for variable, value in zip(system.variables.values(), point[X].tolist())
    )
