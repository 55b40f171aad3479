"""The plugin's tables, side by side. A click on a row goes there, and the cursor's rows are highlighted."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QMenu,
    QSplitter,
    QTabBar,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from locuslab.plugin import Row, Table
from locuslab.study.export import cell_text, delimited

from ..state.session import Session
from ..widgets.controls import IconButton, label, strip, tooltip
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

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        return self.table.columns[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: _Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return cell_text(self.table.rows[index.row()].cells[index.column()])
        if role == _DECORATION and index.column() == 0:
            return self.colours[index.row()]
        if role == _BACKGROUND and index.row() in self.lit:
            return self.highlight
        return None


class TableView(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = _Model(self)
        self.wanted_width = 0
        self.setModel(self.rows)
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
        self.clicked.connect(self._go_to)
        self.activated.connect(self._go_to)

    def show_table(self, table: Table, theme: Theme) -> None:
        model, shown = self.rows, self._session.shown
        reshaped = (tuple(table.columns), len(table.rows)) != (tuple(model.table.columns), len(model.table.rows))
        if reshaped:
            model.beginResetModel()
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
        """Wide enough for any value that a drag may bring, so that the columns then stand still."""
        table, advance = self.rows.table, self.fontMetrics().horizontalAdvance
        patched = any(self.rows.colours)
        self.wanted_width = 0
        for column, heading in enumerate(table.columns):
            cells = [row.cells[column] for row in table.rows[:_ROWS_MEASURED]]
            texts = [heading, *("-0.00000000" if isinstance(cell, float) else str(cell) for cell in cells)]
            width = max(map(advance, texts)) + (32 if patched and not column else 16)
            self.wanted_width += width
            self.setColumnWidth(column, max(width, self.columnWidth(column)) if only_wider else width)

    def show_cursor(self) -> None:
        lit = {number for number, row in enumerate(self.rows.table.rows) if self._holds_cursor(row)}
        if lit != self.rows.lit:
            self.rows.lit = lit
            self.viewport().update()

    def copy(self) -> None:
        table = self.rows.table
        QGuiApplication.clipboard().setText(delimited([table.columns, *(row.cells for row in table.rows)], "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.copy() if event.matches(QKeySequence.StandardKey.Copy) else super().keyPressEvent(event)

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

    def _go_to(self, index: QModelIndex) -> None:
        if point := self.rows.table.rows[index.row()].point:
            self._session.go_to(point)


class _Pane(QWidget):
    """One table, or several as tabs. Only the one in view is kept up to date."""

    def __init__(self, session: Session, titles: Sequence[str], chosen: str | None) -> None:
        super().__init__()
        self.view = TableView(session)
        self.tabs = QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setAccessibleName("Tables")
        for title in titles:
            self.tabs.setTabToolTip(self.tabs.addTab(title.replace("&", "&&")), tooltip(title))
        self.titles = titles
        self.tabs.setCurrentIndex(titles.index(chosen) if chosen in titles else 0)
        heading = self.tabs if len(titles) > 1 else label(titles[0], "heading")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip(heading, None, IconButton("content-copy", "Copy this table", self.view.copy)))
        layout.addWidget(self.view)

    @property
    def wanted_width(self) -> int:
        return max(self.view.wanted_width + 14, self.tabs.sizeHint().width() + 48, 200)

    @property
    def title(self) -> str:
        return self.titles[self.tabs.currentIndex()]


class Tables(QSplitter):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._theme = session, theme
        self.panes: list[_Pane] = []
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.setMinimumHeight(90)
        self._user_sized = False
        self.splitterMoved.connect(lambda: setattr(self, "_user_sized", True))
        session.shown_changed.connect(self._refresh)
        session.cursor_moved.connect(self._show_cursor)

    @property
    def views(self) -> dict[str, TableView]:
        """Those in view, by title."""
        return {pane.title: pane.view for pane in self.panes}

    def fill_copy_menu(self, menu: QMenu) -> None:
        menu.clear()
        for title, view in self.views.items():
            menu.addAction(title.replace("&", "&&"), view.copy)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._refresh()

    def _refresh(self) -> None:
        shown = self._session.shown
        if shown or not self.panes:
            panes: dict[object, list[str]] = defaultdict(list)
            for table in shown.tables if shown else [Table("Results", (), ())]:
                panes[table.title if table.pane is None else table.pane].append(table.title)
            self._arrange(list(panes.values()))
        tables = {table.title: table for table in shown.tables} if shown else {}
        for title, view in self.views.items():
            view.setAccessibleName(title)
            view.show_table(tables.get(title, Table(title, (), (), "Not solved.")), self._theme)
        if shown and not (self._session.dragging or self._user_sized):
            self._share_width()
        self._show_cursor()

    def _arrange(self, titles: list[list[str]]) -> None:
        """A pane keeps its tab, unless it has a new first one."""
        old, sizes = self.panes, self.sizes()
        if titles == [pane.titles for pane in old]:
            return
        self.panes = []
        for pane in old:
            pane.setParent(None)
            pane.deleteLater()
        for own, before in itertools.zip_longest(titles, old[: len(titles)]):
            self.panes.append(_Pane(self._session, own, before.title if before and own[0] in before.titles else None))
            self.panes[-1].tabs.currentChanged.connect(self._refresh)
            self.addWidget(self.panes[-1])
        self.setSizes(sizes if len(sizes) == len(titles) else [1000] * len(titles))

    def _share_width(self) -> None:
        """A table that is cut off takes the room that its neighbours do not need."""
        sizes, needs = self.sizes(), [pane.wanted_width for pane in self.panes]
        spare = [max(size - need, 0) for size, need in zip(sizes, needs)]
        short = [max(need - size, 0) for size, need in zip(sizes, needs)]
        if moved := min(sum(spare), sum(short)):
            self.setSizes(
                [round(size + moved * (b / sum(short) - a / sum(spare))) for size, a, b in zip(sizes, spare, short)]
            )

    def _show_cursor(self) -> None:
        for pane in self.panes:
            pane.view.show_cursor()
