"""The words above a plot: the values at the cursor, or what each colour and shape means."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from locuslab.plugin import MarkerShape

from ..viewport.render import ink
from ..widgets.theme import Theme

ROW, _SWATCH, _GAP = 18, 12, 9  # pixels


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


def _labelled_share(metrics: QFontMetrics, width: float, named: Sequence[Entry]) -> float:
    """Return the room for each label of a row: infinite if they all fit."""
    advance = metrics.horizontalAdvance
    room = width + _GAP - sum(advance(f" {each.value}") + _GAP + _SWATCH for each in named)
    return room / len(named) if named and sum(advance(each.label) for each in named) > room else math.inf


def _in_rows(entries: Sequence[Entry], count: int) -> list[Sequence[Entry]]:
    """Share the entries that have colours out among the rows. The others end the last row."""
    named = [each for each in entries if each.colour]
    step = max(math.ceil(len(named) / count), 1)
    *rows, last = [named[first : first + step] for first in range(0, len(named), step)] or [[]]
    return [*rows, [*last, *(each for each in entries if not each.colour)]]


def rows_for(metrics: QFontMetrics, width: float, entries: Sequence[Entry]) -> int:
    """Return the fewest rows in which these entries, which all have colours, can be told by their labels."""
    entries, enough = _without_common_words(entries), metrics.horizontalAdvance("M" * 6)
    for count in range(1, len(entries)):
        if all(_labelled_share(metrics, width, row) >= enough for row in _in_rows(entries, count)):
            return count
    return max(len(entries), 1)


def paint_values(painter: QPainter, box: QRectF, entries: Sequence[Entry], theme: Theme) -> float:
    """Paint entries from the left, in as many rows as the box has, and return where the last ends.

    For lack of room the last of a row is left out and labels are shortened, but never a number.
    """
    rows = _in_rows(_without_common_words(entries), max(round(box.height() / ROW), 1))
    boxes = (QRectF(box.left(), box.top() + number * ROW, box.width(), ROW) for number in range(len(rows)))
    return [_paint_row(painter, own, row, theme) for own, row in zip(boxes, rows)][-1]


def _paint_row(painter: QPainter, box: QRectF, entries: Sequence[Entry], theme: Theme) -> float:
    metrics = painter.fontMetrics()
    advance, x, y = metrics.horizontalAdvance, box.left(), box.center().y()
    share = _labelled_share(metrics, box.width(), [each for each in entries if each.colour])
    share = int(min(max(share, advance("MMMM")), box.width()))  # a value without its name says nothing
    base = y + (metrics.ascent() - metrics.descent()) / 2
    for label, value, colour in entries:
        words = metrics.elidedText(label, Qt.TextElideMode.ElideRight, share) if colour else label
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
