"""Join the pieces of a curve that is measured in other coordinates than its variables.

A parametric surface's pole is a whole edge of its (u, v) range but one point in space. A curve through
it is traced as two pieces that end on that edge, and the edge itself as a branch of no length.
"""

from typing import NamedTuple

import numpy as np

from .kernels.layout import ARC, BOUNDARY, CLOSED, NOTE, OUTPUT, RATE, SIGN, TANGENT, Floats

_MEETING = 1e-7  # of the longest piece
_STRAIGHT_ON = 0.999  # the cosine between two pieces that are one smooth curve


class Piece(NamedTuple):
    data: Floats
    marks: Floats
    ends: tuple[int, int]
    seed_arc: float

    @property
    def length(self) -> float:
        return float(self.data[-1, NOTE, ARC])


def join(pieces: list[Piece], measured: int) -> list[Piece]:
    """Drop the pieces of no length, and join those whose ends meet smoothly."""
    size = max(max(piece.length, np.abs(piece.data[0, OUTPUT, :measured]).max() * 1e-3) for piece in pieces)
    waiting = [piece for piece in pieces if piece.length > 1e-10 * size]
    whole = []
    while waiting:
        piece = waiting.pop(0)
        for _ in range(2 if BOUNDARY in piece.ends else 0):  # grow the tail, then the head
            piece = _reversed(_grown(piece, waiting, measured, size))
        if _continues(piece, piece, measured, size):
            piece = piece._replace(ends=(CLOSED, CLOSED))
        whole.append(piece)
    return whole


def _grown(piece: Piece, waiting: list[Piece], measured: int, size: float) -> Piece:
    """The piece with all that continues its tail, which is taken out of `waiting`."""
    while True:
        onward = (
            (number, candidate)
            for number, other in enumerate(waiting)
            if _meet(piece.data[-1], other.data[[0, -1]], measured, size)
            for candidate in (other, _reversed(other))
            if _continues(piece, candidate, measured, size)
        )
        number, following = next(onward, (0, None))
        if following is None:
            return piece
        del waiting[number]
        data, marks = following.data.copy(), following.marks.copy()
        data[:, NOTE, ARC] += piece.length
        marks[:, NOTE, ARC] += piece.length
        piece = piece._replace(
            data=np.concatenate([piece.data, data]),
            marks=np.concatenate([piece.marks, marks]),
            ends=(piece.ends[0], following.ends[1]),
        )


def _meet(point: Floats, others: Floats, measured: int, size: float) -> bool:
    gaps = np.abs(others[:, OUTPUT, :measured] - point[OUTPUT, :measured]).max(axis=1)
    return bool(gaps.min() <= _MEETING * size)


def _continues(first: Piece, second: Piece, measured: int, size: float) -> bool:
    if first.ends[1] != BOUNDARY or second.ends[0] != BOUNDARY:
        return False
    leaving, arriving = first.data[-1, RATE, :measured], second.data[0, RATE, :measured]
    straight = leaving @ arriving > _STRAIGHT_ON * np.linalg.norm(leaving) * np.linalg.norm(arriving)
    return bool(straight) and _meet(first.data[-1], second.data[:1], measured, size)


def _reversed(piece: Piece) -> Piece:
    data, marks = piece.data[::-1].copy(), piece.marks[::-1].copy()
    with np.errstate(all="ignore"):  # the unused ends of the rows hold anything
        for points in (data, marks):
            points[:, [TANGENT, RATE]] *= -1
            points[:, NOTE, SIGN] *= -1
            points[:, NOTE, ARC] = piece.length - points[:, NOTE, ARC]
    return Piece(data, marks, (piece.ends[1], piece.ends[0]), piece.length - piece.seed_arc)
