"""The line of words above a plot: the values at the cursor, or what each colour and shape means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from locuslab.plugin import MarkerShape

from ..viewport.render import ink
from ..widgets.theme import Theme

_SWATCH, _GAP = 12, 9  # pixels


class Entry(NamedTuple):
    """A quantity's label and its value in words, after its colour if it has its own."""

    label: str
    value: str
    colour: QColor | None = None


def _without_common_words(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Leave out the last words that several labels share, such as "effort". The plot's title has them."""
    labels = [each.label for each in entries if each.colour]
    endings = re.findall("(?=([ _].*))", labels[0]) if len(labels) > 1 else []
    ending = next((each for each in endings if all(label.endswith(each) for label in labels)), "")
    return [each._replace(label=each.label.removesuffix(ending)) if each.colour else each for each in entries]


def paint_values(painter: QPainter, box: QRectF, entries: Sequence[Entry], theme: Theme) -> float:
    """Paint entries from the left, and return where they end.

    For lack of room the last is left out and labels are shortened, but never a number.
    """
    metrics = painter.fontMetrics()
    advance, x, y = metrics.horizontalAdvance, box.left(), box.center().y()
    entries = _without_common_words(entries)
    named = [each for each in entries if each.colour]
    room = box.width() + _GAP - sum(advance(f" {each.value}") + _GAP + _SWATCH for each in named)
    crowded, share = sum(advance(each.label) for each in named) > room, int(room / max(len(named), 1))
    share = max(share, advance("MMMM"))  # a value without its name says nothing
    base = y + (metrics.ascent() - metrics.descent()) / 2
    for label, value, colour in entries:
        words = metrics.elidedText(label, Qt.TextElideMode.ElideRight, share) if crowded and colour else label
        words = f"{words} " if words.strip("…") else ""
        if x + advance(words + value) + _SWATCH * bool(colour) > box.right() + _GAP:
            break
        if colour:
            painter.fillRect(QRectF(x, y - 1.5, _SWATCH - 3, 3), colour)
            x += _SWATCH
        for text, tone in ((words, theme.faint), (value, theme.text)):
            painter.setPen(QColor(tone))
            painter.drawText(QPointF(x, base), text)
            x += advance(text)
        x += _GAP
    return x


def paint_legend(
    painter: QPainter, box: QRectF, entries: Sequence[tuple[str, QPen, MarkerShape | None]], theme: Theme
) -> None:
    """Paint as many entries as fit, up to the right edge. Long ones are shortened."""
    metrics, room = painter.fontMetrics(), box.width()
    advance, share = metrics.horizontalAdvance, int(room / max(len(entries), 1)) - 33
    if share > advance("Mmmm") and sum(advance(words) + 32 for words, _, _ in entries) > room:
        entries = [(metrics.elidedText(each[0], Qt.TextElideMode.ElideRight, share), *each[1:]) for each in entries]
    ends = np.cumsum([advance(words) + (24 if shape else 32) for words, _, shape in entries])
    right, y = box.right(), box.center().y()
    for words, pen, shape in reversed(entries[: int(np.searchsorted(ends, room))]):
        right = ink.text(painter, QPointF(right, y), words, theme.faint, (1, 0.5)).left()
        pen.setCosmetic(False)
        painter.setPen(pen)
        if shape:
            ink.marker(painter, QPointF(right - 6, y), shape, pen.color(), theme.canvas)
        else:
            painter.drawLine(QPointF(right - 20, y), QPointF(right, y))
        right -= 16 if shape else 24
