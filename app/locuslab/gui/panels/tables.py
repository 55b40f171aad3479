"""The panel that holds a plugin's tables, side by side and as tabs."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QMenu,
    QSplitter,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from locuslab.plugin import Table

from ..state.session import Session
from ..widgets.controls import IconButton, label, strip, tooltip
from ..widgets.theme import Theme
from .table_view import TableView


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
    """The panes of the answer's tables, side by side."""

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
        """The tables that are in view, by title."""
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
        """Make a pane for each list of titles. A pane keeps its chosen tab, unless it has a new first one."""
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
        """Give a table that is cut off the room that its neighbours do not need."""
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
