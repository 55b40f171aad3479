"""One of a plugin's tables, in which the rows at the cursor are highlighted."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Changes, Row, Table
from locuslab.study.export import cell_text, delimited

from ..state.session import Session
from ..widgets.controls import complain
from ..widgets.theme import Theme

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_DISPLAY, _DECORATION, _BACKGROUND = (int(_Role.DisplayRole), int(_Role.DecorationRole), int(_Role.BackgroundRole))
_ROWS_MEASURED = 50
_AT_POINT = 2e-3  # of the branch's length


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = Table("", (), ())
        self.colours: list[QColor | None] = []
        self.lit: set[int] = set()
        self.highlight = QColor()
        self.buttons = 0
        """1 if a first column holds the buttons of rows that apply changes, and otherwise 0."""

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return self.buttons + len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY or orientation != Qt.Orientation.Horizontal or section < self.buttons:
            return None
        return self.table.columns[section - self.buttons]

    def data(self, index: _Index, role: int = _DISPLAY) -> Any:
        row, column = self.table.rows[index.row()], index.column() - self.buttons
        if role == _DISPLAY and column < 0:
            return self.table.verb if row.changes else ""
        if role == _DISPLAY:
            return cell_text(row.cells[column])
        if role == _DECORATION and column == 0:
            return self.colours[index.row()]
        if role == _BACKGROUND and index.row() in self.lit:
            return self.highlight
        return None


class _Button(QStyledItemDelegate):
    """Paints a cell's text as a button."""

    def paint(self, painter: QPainter, option: Any, index: _Index) -> None:
        if not (words := index.data()):
            return
        box, accent = QRectF(option.rect).adjusted(4.5, 2.5, -4.5, -2.5), option.palette.accent().color()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(accent)
        if option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setBrush(option.palette.highlight())
        painter.drawRoundedRect(box, 4, 4)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, words)
        painter.restore()


class TableView(QTableView):
    """One table. A click on a row moves the cursor to its point, and one on its button applies its changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = _Model(self)
        self.wanted_width = 0
        self._button = _Button(self)
        self.setModel(self.rows)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(10, 10))
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setStretchLastSection(True)
        self.clicked.connect(self._choose)

    def show_table(self, table: Table, theme: Theme) -> None:
        model, shown = self.rows, self._session.shown
        reshaped = (tuple(table.columns), len(table.rows)) != (tuple(model.table.columns), len(model.table.rows))
        buttons = int(any(row.changes for row in table.rows))
        reshaped = reshaped or buttons != model.buttons
        if reshaped:
            model.beginResetModel()
            model.buttons = buttons
            self.setItemDelegateForColumn(0, self._button if buttons else self.itemDelegate())
        model.table, model.highlight = table, QColor(theme.selection)
        model.colours = [
            theme.branch(shown.colours[row.point.branch]) if row.point and shown else None for row in table.rows
        ]
        if reshaped:
            model.endResetModel()
        if reshaped or not self._session.dragging:
            self._size_columns(only_wider=not reshaped)
        self.viewport().update()

    def _size_columns(self, only_wider: bool) -> None:
        """Make the columns wide enough for any value that a drag may bring, so that they then stand still."""
        table, advance = self.rows.table, self.fontMetrics().horizontalAdvance
        patched = any(self.rows.colours)
        self.wanted_width = 0
        if first := self.rows.buttons:
            self.wanted_width = advance(table.verb) + 28
            self.setColumnWidth(0, self.wanted_width)
        for column, heading in enumerate(table.columns):
            cells = [row.cells[column] for row in table.rows[:_ROWS_MEASURED]]
            texts = [heading, *("-0.00000000" if isinstance(cell, float) else str(cell) for cell in cells)]
            width = max(map(advance, texts)) + (32 if patched and not column else 16)
            self.wanted_width += width
            self.setColumnWidth(first + column, max(width, self.columnWidth(first + column)) if only_wider else width)

    def show_cursor(self) -> None:
        lit = {number for number, row in enumerate(self.rows.table.rows) if self._holds_cursor(row)}
        if lit != self.rows.lit:
            self.rows.lit = lit
            self.viewport().update()

    def copy(self) -> None:
        table = self.rows.table
        QGuiApplication.clipboard().setText(delimited([table.columns, *(row.cells for row in table.rows)], "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.table.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QGuiApplication.palette().placeholderText().color())
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.rows.table.when_empty)

    def _holds_cursor(self, row: Row) -> bool:
        cursor, shown = self._session.cursor, self._session.shown
        if not (cursor and shown and row.point and row.point.branch == cursor.branch):
            return False
        length = shown.result.branches[cursor.branch].length
        if row.arcs:
            return row.arcs[0] <= cursor.arc <= row.arcs[1] or cursor.arc + length < row.arcs[1]
        return abs(row.point.arc - cursor.arc) <= _AT_POINT * length

    def _choose(self, index: QModelIndex) -> None:
        table, session = self.rows.table, self._session
        row = table.rows[index.row()]
        if row.changes and index.column() < self.rows.buttons:
            self._apply(row.changes, f"{table.verb} {cell_text(row.cells[0])}" if row.cells else table.verb)
        elif row.point:
            session.go_to(row.point)

    def _apply(self, changes: Changes, name: str) -> None:
        if not self._session.up_to_date:
            self._session.jobs.announced.emit("The table is for an earlier study. Try again when this one is solved")
            return
        try:
            self._session.edit(changes, name)
        except (StudyError, PluginError) as error:
            complain(self.window(), f"{name}: {error}")
