"""A plugin's table as Qt's model: sorted, with its numbers aligned and written to one precision."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPixmap
from PySide6.QtWidgets import QWidget

from locuslab.plugin import Row, Table

from ..widgets.controls import tooltip
from .precision import formatter

Index = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_DISPLAY, _DECORATION, _BACKGROUND = int(_Role.DisplayRole), int(_Role.DecorationRole), int(_Role.BackgroundRole)
_ALIGNMENT, _FONT, _TIP = int(_Role.TextAlignmentRole), int(_Role.FontRole), int(_Role.ToolTipRole)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_NUMBER_IN_WORDS = re.compile(r"([-−+]?\d+\.?\d*(?:e[-+]?\d+)?)(?:\s?[^\s\d]{1,8})?")  # such as "30°" or "1.2e-9"
ROWS_MEASURED = 50


@lru_cache(maxsize=64)
def _swatch(colour: str) -> QIcon:
    """Given a bare colour, Qt makes a new pixmap at every paint, and its cache keeps thousands of those."""
    pixmap = QPixmap(20, 20)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)


def _number(cell: Any) -> float | None:
    """Return the number that a cell is or states, if any."""
    if not isinstance(cell, str):
        return cell if cell == cell else None
    return float(match[1].replace("−", "-")) if (match := _NUMBER_IN_WORDS.fullmatch(cell)) else None


class TableModel(QAbstractTableModel):
    """The rows in the order in which they are shown."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = Table("", (), ())
        self.colours: list[QColor | None] = []
        self.lit: set[int] = set()
        self.highlight = QColor()
        self.buttons = 0
        """1 if a first column holds the buttons of rows that apply changes, and otherwise 0."""
        self.sorting: tuple[int, bool] | None = None
        """The table's column by which the rows are sorted, and whether they descend."""
        self._writers: dict[int, Callable[[float], str]] = {}
        self._numeric: dict[int, bool] = {}
        self._bold = QFont(parent.font())
        self._bold.setBold(True)

    def take(self, table: Table) -> None:
        """Hold another table, sorted as the last was. Words and empty cells sort after numbers, either way."""
        if self.sorting and self.sorting[0] < len(table.columns):
            column, descending = self.sorting

            def key(row: Row) -> tuple[bool, float, str]:
                number = _number(row.cells[column])
                return (number is None) != descending, number or 0.0, str(row.cells[column]).casefold()

            table = replace(table, rows=sorted(table.rows, key=key, reverse=descending))
        self.table, self._numeric, self._writers = table, {}, {}

    def is_numeric(self, column: int) -> bool:
        """Tell whether one of the table's columns holds numbers. A first one that counts branches is their name."""
        if column not in self._numeric:
            cells = [row.cells[column] for row in self.table.rows[:ROWS_MEASURED]]
            numbers = sum(_number(cell) is not None for cell in cells)
            floats = any(isinstance(cell, float) for cell in cells)
            self._numeric[column] = floats or (column > 0 and 2 * numbers > len(cells))
        return self._numeric[column]

    def text(self, row: int, column: int) -> str:
        """Return a cell of the table as it is shown."""
        table = self.table
        cell = table.rows[row].cells[column]
        if not isinstance(cell, float):
            return str(cell)
        if table.units_by_row:
            return formatter([cell])(cell)
        if column not in self._writers:
            own = [each.cells[column] for each in table.rows]
            near = (abs(each) for each in table.rows[row].cells if isinstance(each, float) and abs(each) < 1e300)
            self._writers[column] = formatter([each for each in own if isinstance(each, float)], max(near, default=0.0))
        return self._writers[column](cell)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return self.buttons + len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        column = section - self.buttons
        if orientation != Qt.Orientation.Horizontal or not 0 <= column < len(self.table.columns):
            return None
        if role == _DISPLAY:
            arrow = " ↑↓"[1 + self.sorting[1]] if self.sorting and self.sorting[0] == column else ""
            return f"{self.table.columns[column]} {arrow}".rstrip()
        if role == _ALIGNMENT:
            return _RIGHT if self.is_numeric(column) else _LEFT
        return "Click to sort" if role == _TIP else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        number, column = index.row(), index.column() - self.buttons
        if role == _BACKGROUND:
            return self.highlight if number in self.lit else None
        row = self.table.rows[number]
        if column < 0:
            return self.table.verb if role == _DISPLAY and row.changes else None
        if role == _DISPLAY:
            return self.text(number, column)
        if role == _ALIGNMENT:
            return _RIGHT if self.is_numeric(column) else _LEFT
        if role == _DECORATION:
            return None if column or (colour := self.colours[number]) is None else _swatch(colour.name())
        if role == _FONT:
            return self._bold if column == row.subject else None
        if role == _TIP:
            return tooltip(f"{cell:.12g}" if isinstance(cell := row.cells[column], float) else str(cell))
        return None
