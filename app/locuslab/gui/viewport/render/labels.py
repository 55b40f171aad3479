"""Set words beside points, each nearest to its own part and clear of those that were set before."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from locuslab.plugin import Floats

from . import ink, machinery

Try = tuple[float, float, float]
"""A place for words: the unit direction from their point, and the pixels by which they are shifted across that."""

_BESIDE = np.array([(sign, shift) for shift in (0, 20, -20) for sign in (1, -1)], float)
_TURNS = [(math.cos(turn), math.sin(turn)) for turn in np.radians([0, 45, -45, 90, -90, 135, -135, 180])]
_GAP = 6.5
_REACH = 17  # pixels from a point to the middle of its words, roughly
_LOCK = "    "  # room for a padlock


def _unit(side: Sequence[float]) -> tuple[float, float]:
    length = max(math.hypot(*side), 1e-300)
    return side[0] / length, side[1] / length


def along(side: Sequence[float]) -> list[Try]:
    """Return the places on both sides of a line through a point, beginning with this side."""
    x, y = _unit(side)
    return [(sign * x, sign * y, shift) for sign, shift in _BESIDE.tolist()]


def around(side: Sequence[float]) -> list[Try]:
    """Return the places all round a point, beginning with this side."""
    x, y = _unit(side)
    return [(x * cos - y * sin, x * sin + y * cos, 0.0) for cos, sin in _TURNS]


def clearest_first(points: Floats, tries: Sequence[Sequence[Try]], bars: Floats) -> list[list[Try]]:
    """Put last, for each of some (n, 2) points, the places that are nearer to another bar than to the point's own.

    `bars` has the (k, 2, 2) ends of the bars on the screen.
    """
    if not (len(bars) and len(tries)):
        return [list(each) for each in tries]
    x, y, shift = np.moveaxis(np.array(tries), -1, 0)
    middles = (points[:, :1] + 1j * points[:, 1:]) + (x + 1j * y) * (_REACH + 1j * shift)
    starts, ends = (bars[:, end, 0] + 1j * bars[:, end, 1] for end in (0, 1))
    ways, offsets = ends - starts, middles[..., None] - starts
    shares = ((offsets * ways.conj()).real / np.maximum(np.abs(ways) ** 2, 1e-9)).clip(0, 1)
    crowded = np.abs(offsets - shares * ways).min(axis=-1) < _REACH - 1
    return [[own[k] for k in order] for own, order in zip(tries, crowded.argsort(axis=1, kind="stable").tolist())]


class LabelLayout:
    """The boxes that the labels of one picture have taken so far."""

    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        self.taken: list[QRectF] = []

    def reserve(self, box: QRectF) -> None:
        self.taken.append(box)

    def beside(
        self,
        at: QPointF,
        tries: Sequence[Try],
        words: str,
        colour: QColor | str,
        paper: QColor | None = None,
        locked: bool = False,
    ) -> QRectF | None:
        """Paint words at the first free one of some places beside a pixel, and return their box.

        If none is free they are left out. The pointer can still name the part.
        """
        words += _LOCK if locked else ""
        if not words:
            return None
        size = ink.text_box(self._painter, at, words, (0, 0))
        width, height = size.width(), size.height()
        for x, y, shift in tries:
            # The box's nearest corner keeps the gap from a line through the point, square to the side.
            reach = (abs(x) * width + abs(y) * height) / 2 + (_GAP if paper else _GAP - 3)
            place = QPointF(at.x() + x * reach - y * shift, at.y() + y * reach + x * shift)
            inner = QRectF(place.x() - width / 2 + 4, place.y() - height / 2 + 3, width - 8, height - 6)
            if not any(map(inner.intersects, self.taken)):
                box = ink.text(self._painter, place, words, colour, (0.5, 0.5), paper)
                if locked:
                    machinery.padlock(self._painter, QPointF(box.right() - 8, box.center().y()), colour)
                self.reserve(box)
                return box
        return None
