"""Set words beside points, each clear of those that were set before."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from . import ink, machinery

_TRIES = [(sign, shift) for shift in (0, 20, -20) for sign in (1, -1)]  # a side, and pixels along it
_GAP = 6.5
_LOCK = "    "  # room for a padlock


class LabelLayout:
    """The boxes that the labels of one picture have taken so far."""

    def __init__(self, painter: QPainter) -> None:
        self._painter = painter
        self._taken: list[QRectF] = []

    def reserve(self, box: QRectF) -> None:
        self._taken.append(box)

    def beside(
        self,
        at: QPointF,
        side: tuple[float, float],
        words: str,
        colour: QColor | str,
        paper: QColor | None = None,
        locked: bool = False,
        optional: bool = False,
    ) -> QRectF | None:
        """Paint words beside a pixel, towards `side`, and return their box.

        Words that are `optional` try other places nearby, and are left out if none is free.
        """
        words += _LOCK if locked else ""
        if not words:
            return None
        for sign, shift in _TRIES if optional else _TRIES[:1]:
            x, y = (sign * part / max(math.hypot(*side), 1e-300) for part in side)
            # The box's nearest corner keeps the gap from a line through the point, square to the side.
            size = ink.text_box(self._painter, at, words, (0, 0)).size()
            reach = (abs(x) * size.width() + abs(y) * size.height()) / 2 + (_GAP if paper else _GAP - 3)
            place, anchor = at + QPointF(x, y) * reach + QPointF(-y, x) * shift, (0.5, 0.5)
            inner = ink.text_box(self._painter, place, words, anchor).adjusted(2, 1, -2, -1)
            if not (optional and any(map(inner.intersects, self._taken))):
                box = ink.text(self._painter, place, words, colour, anchor, paper)
                if locked:
                    machinery.padlock(self._painter, QPointF(box.right() - 8, box.center().y()), colour)
                self.reserve(inner)
                return box
        return None
