"""One of a plugin's tables, in which the rows at the cursor are highlighted."""

from typing import Any

from PySide6.QtCore import QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QTableView,
)

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Row, Table
from locuslab.study.export import cell_text, delimited

from ..state.session import Session
from ..widgets.controls import complain
from ..widgets.theme import Theme
from . import cursor_table
from .table_model import ROWS_MEASURED, Index, TableModel

_AT_POINT = 2e-3  # of the branch's length


class _Button(QStyledItemDelegate):
    """Paints a cell's text as a button."""

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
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
        self.rows = TableModel(self)
        self._given: tuple[Table, Theme] | None = None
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
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(self._sort)
        self.clicked.connect(self._choose)

    def show_table(self, table: Table, theme: Theme) -> None:
        model, shown = self.rows, self._session.shown
        self._given = table, theme
        renamed = tuple(table.columns) != tuple(model.table.columns)
        buttons = int(any(row.changes for row in table.rows))
        reshaped = renamed or len(table.rows) != len(model.table.rows) or buttons != model.buttons
        if reshaped:
            model.beginResetModel()
            model.buttons, model.sorting = buttons, None if renamed else model.sorting
            self.setItemDelegateForColumn(0, self._button if buttons else self.itemDelegate())
        model.take(table)
        model.highlight = QColor(theme.selection)
        model.colours = [
            theme.branch(shown.colours[row.point.branch]) if row.point and shown and not table.units_by_row else None
            for row in model.table.rows
        ]
        if reshaped:
            model.endResetModel()
        if reshaped or not self._session.dragging:
            self._size_columns(only_wider=not reshaped)
            self._bring_subjects_forward()
        self.viewport().update()

    def _size_columns(self, only_wider: bool) -> None:
        """Make the columns wide enough for any value that a drag may bring, so that they then stand still."""
        model, advance = self.rows, self.fontMetrics().horizontalAdvance
        table, patched = model.table, any(model.colours)
        self.wanted_width = 0
        if first := model.buttons:
            self.wanted_width = advance(table.verb) + 28
            self.setColumnWidth(0, self.wanted_width)
        for column, heading in enumerate(table.columns):
            cells = [row.cells[column] for row in table.rows[:ROWS_MEASURED]]
            texts = [heading, *("-0.000e-00" if isinstance(cell, float) else str(cell) for cell in cells)]
            width = max(map(advance, texts)) + (36 if patched and not column else 20)
            self.wanted_width += width
            self.setColumnWidth(first + column, max(width, self.columnWidth(first + column)) if only_wider else width)

    def _bring_subjects_forward(self) -> None:
        """Show the columns that rows are about before the other numbers, where they are in view."""
        model, header = self.rows, self.horizontalHeader()
        subjects = {row.subject for row in model.table.rows} - {None}
        columns = range(len(model.table.columns))
        numbers = next((column for column in columns if model.is_numeric(column)), 0) if subjects else 0
        for place, column in enumerate(sorted(columns, key=lambda each: (each >= numbers, each not in subjects))):
            header.moveSection(header.visualIndex(column + model.buttons), place + model.buttons)

    def _sort(self, section: int) -> None:
        """Sort by a column: up, then down, and then as the problem type has the rows."""
        model, column = self.rows, section - self.rows.buttons
        if column >= 0 and self._given:
            steps: dict[object, tuple[int, bool] | None] = {(column, False): (column, True), (column, True): None}
            model.sorting = steps.get(model.sorting, (column, False))
            self.show_table(*self._given)
            self.show_cursor()
            self.horizontalHeader().viewport().update()

    def show_cursor(self) -> None:
        if self.rows.table.title == cursor_table.TITLE:
            self.viewport().update()
            return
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
            self._apply(row, f"{table.verb} {cell_text(row.cells[0])}" if row.cells else table.verb)
        elif point := row.cell_points.get(index.column() - self.rows.buttons, row.point):
            session.go_to(point)
            if row.subject is not None:
                self.scrollTo(index.siblingAtColumn(row.subject + self.rows.buttons))

    def _apply(self, row: Row, name: str) -> None:
        if not self._session.up_to_date:
            self._session.jobs.announced.emit("The table is for an earlier study. Try again when this one is solved")
            return
        try:
            with blaming(self._session.study.problem):
                cursor = self._session.cursor
                changes = row.changes_at(cursor) if row.changes_at and cursor else row.changes
            self._session.edit(changes or {}, name)
        except (StudyError, PluginError) as error:
            complain(self.window(), f"{name}: {error}")
