"""The command palette: every action of the menu bar, found by a few letters."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ..widgets.search_list import Option, SearchList


def _plain(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def menu_actions(actions: list[QAction], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], QAction]]:
    """Yield each visible action in some menus, after the titles of the menus that lead to it."""
    for action in actions:
        if not action.isVisible() or action.isSeparator():
            continue
        if isinstance(menu := action.menu(), QMenu):
            menu.aboutToShow.emit()  # some are filled only now
            yield from menu_actions(menu.actions(), (*path, _plain(action.text())))
        else:
            yield path, action


class Palette(SearchList):
    """The list of the window's actions, under the titles of their menus."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window, "Commands", QSize(520, 400))
        self._window = window
        self.search.setPlaceholderText("Type a command")
        self.chosen.connect(QAction.trigger)

    def open(self) -> None:
        """List the actions as they are now, at the top of the window."""
        options = [
            Option(
                action,
                _plain(action.text()) + (" ✓" if action.isChecked() else ""),
                " › ".join(path),
                action.shortcut().toString(QKeySequence.SequenceFormat.NativeText),
                enabled=action.isEnabled(),
            )
            for path, action in menu_actions(self._window.menuBar().actions())
        ]
        self.offer(options, self._window.mapToGlobal(QPoint((self._window.width() - self.width()) // 2, 60)))
