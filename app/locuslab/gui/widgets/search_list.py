"""A pop-up list under a search field, for choosing among many things by pointer or by a few letters."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from .controls import label, screen_area, styled

_PASSED_ON = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class Option(NamedTuple):
    """One thing to choose, under the heading of its `group`, with a faint `detail` such as a unit or a shortcut."""

    key: Hashable
    words: str
    group: str = ""
    detail: str = ""
    ticked: bool | None = None
    """Whether its check box is ticked. With None it has no box."""
    enabled: bool = True


def matches(query: str, *texts: str) -> bool:
    """Tell whether every word of a query is somewhere in the texts, in any letter case."""
    whole = " ".join(texts).casefold()
    return all(word in whole for word in query.casefold().split())


class SearchList(QFrame):
    """The list. A click on an option, or Enter, chooses it and closes the list. A click on its box only ticks it."""

    chosen = Signal(object)
    ticked = Signal(object, bool)

    def __init__(self, parent: QWidget, name: str, size: QSize, note: str = "") -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        styled(self, "popup")
        self.setAccessibleName(name)
        self.resize(size)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName(f"Search: {name}")
        self.search.textChanged.connect(self._filter)
        self.search.installEventFilter(self)
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setIndentation(8)
        self.tree.setAccessibleName(name)
        self.tree.setItemsExpandable(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.itemClicked.connect(self._on_click)
        self.rows: list[tuple[Option, QTreeWidgetItem]] = []
        self._note, self._note_label = note, label(note, "faint", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        for widget in (self.search, self.tree, self._note_label):
            layout.addWidget(widget)

    def offer(self, options: Sequence[Option], corner: QPoint, current: Hashable = None) -> None:
        """Open at a place on the screen, or as near to it as fits, with these options in their groups."""
        self.tree.clear()
        self.rows, groups = [], dict[str, QTreeWidgetItem]()
        bold, faint = self.font(), self.palette().placeholderText()
        bold.setBold(True)
        for option in options:
            if option.group not in groups:
                heading = groups[option.group] = QTreeWidgetItem(self.tree, [option.group])
                heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
                heading.setFont(0, bold)
                heading.setForeground(0, faint)
            item = QTreeWidgetItem(groups[option.group], [option.words, option.detail])
            item.setForeground(1, faint)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setDisabled(not option.enabled)
            self.rows.append((option, item))
        self.show_ticks({option.key for option in options if option.ticked})
        self.tree.expandAll()
        self.tree.resizeColumnToContents(1)
        self.search.clear()
        self._filter()
        screen = screen_area(self)
        self.move(
            max(screen.left(), min(corner.x(), screen.right() - self.width())),
            max(screen.top(), min(corner.y(), screen.bottom() - self.height())),
        )
        self.show()
        self.search.setFocus()
        if present := [item for option, item in self.rows if option.key == current]:
            self.tree.setCurrentItem(present[0])

    def show_ticks(self, keys: set[Hashable]) -> None:
        """Tick the boxes of these options, and no others."""
        for index, (option, item) in enumerate(self.rows):
            if option.ticked is not None:
                self.rows[index] = option._replace(ticked=option.key in keys), item
                item.setCheckState(0, Qt.CheckState.Checked if option.key in keys else Qt.CheckState.Unchecked)

    def say(self, words: str) -> None:
        """Show a sentence below the list, or with "" the usual one."""
        self._note_label.setText(words or self._note)
        self._note_label.setVisible(bool(words or self._note))

    def _filter(self) -> None:
        query, found = self.search.text().strip(), []
        for option, item in self.rows:
            item.setHidden(not matches(query, option.words, option.group, option.detail))
            found += [(option, item)] if option.enabled and not item.isHidden() else []
        headings = {option.group: item.parent() for option, item in self.rows}
        used = {option.group for option, item in self.rows if not item.isHidden()}
        for group, heading in headings.items():
            if heading:
                heading.setHidden(group not in used)
        if found:  # the likeliest is one whose own words begin with the query
            words = query.casefold()
            best = min(
                found,
                key=lambda row: (
                    row[0].words.casefold() != words,
                    not row[0].words.casefold().startswith(words),
                    not matches(query, row[0].words),
                ),
            )
            self.tree.setCurrentItem(best[1])
        self.say("" if found else "Nothing matches.")

    def _on_click(self, clicked: QTreeWidgetItem | None) -> None:
        option = next((option for option, item in self.rows if item is clicked and not item.isHidden()), None)
        if clicked is None or option is None or not option.enabled:
            return
        if option.ticked is not None and option.ticked != (clicked.checkState(0) == Qt.CheckState.Checked):
            self.ticked.emit(option.key, not option.ticked)
        else:
            self.close()
            self.chosen.emit(option.key)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._on_click(self.tree.currentItem())
        elif event.key() in _PASSED_ON:
            QApplication.sendEvent(self.tree, event)
        else:
            return False
        return True
