"""The panel that holds a plugin's tables, side by side and as tabs."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QMenu,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from locuslab.plugin import Table
from locuslab.plugin.problem.measure_views import MEASURES

from ..state.session import Session
from ..widgets.controls import IconButton, label, literal, screen_area, strip, tooltip
from ..widgets.theme import Theme
from . import cursor_table
from .table_view import TableView

_LEAST_TAB = 84  # pixels


class _Tabs(QTabBar):
    """Tabs that shorten their titles only while those can still be read, and then scroll."""

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index).boundedTo(QSize(_LEAST_TAB, self.maximumHeight()))


class _Pane(QWidget):
    """One table, or several as tabs. Only the one in view is kept up to date."""

    def __init__(
        self, session: Session, titles: Sequence[str], chosen: str | None, enlarge: Callable[[str], None]
    ) -> None:
        super().__init__()
        self.view = TableView(session)
        self.tabs = _Tabs(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideRight)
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
        self.enlarge = IconButton("arrow-expand", "Enlarge this table", lambda: enlarge(self.title))
        self.note = IconButton("information-outline", "How to read this table", lambda: enlarge(self.title))
        copy = IconButton("content-copy", "Copy this table", self.view.copy)
        layout.addWidget(strip(heading, None, self.note, self.enlarge, copy))
        layout.addWidget(self.view)

    def show_note(self, note: str) -> None:
        self.note.setToolTip(tooltip(note))
        self.note.setVisible(bool(note))

    @property
    def wanted_width(self) -> int:
        return max(self.view.wanted_width + 14, self.tabs.sizeHint().width() + 104, 200)

    @property
    def title(self) -> str:
        return self.titles[self.tabs.currentIndex()]


class LargeTable(QDialog):
    """One table in a window of its own, which follows the study as the panel does."""

    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent)
        self.title, self.view, self.note = title, TableView(session), label(role="faint", wrap=True)
        self.setWindowTitle(title)
        copy = IconButton("content-copy", "Copy this table", self.view.copy)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.note.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        layout.addWidget(strip(self.note, copy))
        layout.addWidget(self.view)
        session.opened.connect(self.close)

    def show_note(self, note: str) -> None:
        self.note.setText(note)


class Tables(QSplitter):
    """The panes of the answer's tables, side by side."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._theme = session, theme
        self.panes: list[_Pane] = []
        self.enlarged: dict[str, LargeTable] = {}
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.setMinimumHeight(90)
        self._user_sized = self._narrow = False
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
            menu.addAction(literal(title), view.copy)

    def fill_enlarge_menu(self, menu: QMenu) -> None:
        menu.clear()
        for title in (title for pane in self.panes for title in pane.titles):
            menu.addAction(literal(title), partial(self.enlarge, title))

    def enlarge(self, title: str) -> None:
        """Open a table in a window of its own, which is as large as it needs."""
        if title not in self.enlarged:
            self.enlarged[title] = LargeTable(self.window(), self._session, title)
        large = self.enlarged[title]
        large.show()
        large.raise_()
        self._refresh()
        rows = large.view.verticalHeader().length()
        wanted = QSize(max(large.view.wanted_width + 24, 420), max(rows + 100, 260))
        large.resize(wanted.boundedTo(screen_area(self).size() * 0.85))

    @property
    def _holders(self) -> list[_Pane | LargeTable]:
        """The panes, and the enlarged tables that are open."""
        return [*self.panes, *(large for large in self.enlarged.values() if large.isVisible())]

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._refresh()

    def set_narrow(self, narrow: bool) -> None:
        """While there is little room, make all the tables tabs of one pane."""
        if narrow != self._narrow:
            self._narrow = narrow
            self._refresh()

    def _refresh(self) -> None:
        shown = self._session.shown
        if shown or not self.panes:
            panes: dict[object, list[str]] = defaultdict(list)
            for table in shown.tables if shown else [Table("Results", (), ())]:
                panes[table.title if table.pane is None else table.pane].append(table.title)
            titles = list(panes.values())
            if MEASURES in panes and len(titles) > 1:  # the user's own numbers come first
                titles[:2] = [[*titles[0], *titles[1]]]
            if shown and shown.quantities:
                titles[-1:] = [[*(titles[-1] if titles else ()), cursor_table.TITLE]]
            self._arrange([[*itertools.chain(*titles)]] if self._narrow and titles else titles)
        tables = {table.title: table for table in shown.tables} if shown else {}
        for holder in self._holders:
            title, view = holder.title, holder.view
            own = (
                cursor_table.cursor_table(self._session, shown)
                if shown and title == cursor_table.TITLE
                else tables.get(title)
            )
            view.setAccessibleName(title)
            view.show_table(own or Table(title, (), (), "Not solved."), self._theme)
            holder.show_note(own.note if own else "")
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
            self.panes.append(
                _Pane(self._session, own, before.title if before and own[0] in before.titles else None, self.enlarge)
            )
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
        for holder in self._holders:
            holder.view.show_cursor()
