"""What each marker's shape, and each arrow's, curve's and patch's colour, means."""

from collections import defaultdict
from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from locuslab.gui.state.frame import Frame
from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Arrow, Curve, Marker, Patch

from . import ink

Symbol = Marker | Arrow | Curve | Patch

_ROW = 20
_SYMBOL = 32  # pixels that an entry takes beside its words


def _entries(frame: Frame) -> dict[str, Symbol]:
    markers: dict[str, list[Marker]] = defaultdict(list)
    tinted: dict[str, Symbol] = {}
    for item in frame.items:
        if isinstance(item, Marker) and item.legend:
            markers[item.shape].append(item)
        elif isinstance(item, Arrow | Curve | Patch) and item.legend:
            tinted.setdefault(item.legend, item)
    shapes = {", ".join(sorted({marker.legend for marker in own})): own[-1] for own in markers.values()}
    return {**dict(sorted(shapes.items())), **tinted}


def _paint_entry(
    painter: QPainter, frame: Frame, theme: Theme, at: QPointF, words: str, symbol: Symbol, own: bool
) -> None:
    """Paint one symbol with its words. Without its `own` colour, a marker stands for those of every branch."""
    colour = frame.colour(symbol.colour, theme)
    ink.text(painter, at, words, theme.faint, (0, 0.5), ink.faded(theme.canvas, 0.85))
    if isinstance(symbol, Arrow):
        ink.arrow(painter, at - QPointF(18, 0), at - QPointF(1, 0), colour, 2)
    elif isinstance(symbol, Patch):
        painter.fillRect(QRectF(at.x() - 16, at.y() - 5, 14, 10), ink.faded(colour, 0.3))
    elif isinstance(symbol, Curve):
        painter.setPen(ink.pen(colour, min(symbol.width, 7), symbol.dashed))
        painter.drawLine(at - QPointF(15, 0), at - QPointF(4, 0))
    else:
        ink.marker(
            painter, at - QPointF(9, 0), symbol.shape, colour if own else ink.faded(theme.faint, 1), theme.canvas
        )


def paint_in_corner(painter: QPainter, frame: Frame, theme: Theme, right: float) -> None:
    """Paint a frame's legend in the upper right corner."""
    entries = _entries(frame)
    left = right - 18 - max(map(painter.fontMetrics().horizontalAdvance, entries), default=0)
    for row, (words, symbol) in enumerate(entries.items()):
        _paint_entry(painter, frame, theme, QPointF(left, 16 + _ROW * row), words, symbol, own=False)


def _rows(painter: QPainter, frame: Frame, width: float) -> Iterator[list[tuple[str, Symbol, float]]]:
    """Yield the legend's entries, each with its width, in rows that fit."""
    row: list[tuple[str, Symbol, float]] = []
    for words, symbol in _entries(frame).items():
        own = painter.fontMetrics().horizontalAdvance(words) + _SYMBOL
        if row and sum(entry[2] for entry in row) + own > width:
            yield row
            row = []
        row.append((words, symbol, own))
    yield row


def height_below(painter: QPainter, frame: Frame, width: float) -> float:
    """Return the height in pixels that `paint_below` needs."""
    return _ROW * len(list(_rows(painter, frame, width)))


def paint_below(painter: QPainter, frame: Frame, theme: Theme, corner: QPointF, width: float) -> float:
    """Paint a frame's legend in centred rows, and return where they end."""
    y = corner.y()
    for row in _rows(painter, frame, width):
        x = corner.x() + (width - sum(entry[2] for entry in row)) / 2
        for words, symbol, own in row:
            _paint_entry(painter, frame, theme, QPointF(x + 20, y + _ROW / 2), words, symbol, own=True)
            x += own
        y += _ROW
    return y
