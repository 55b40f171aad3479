"""The problem type's tools, as a bar beside the viewport and as a menu."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from locuslab.gui.state.session import Session
from locuslab.gui.widgets.controls import tooltip
from locuslab.gui.widgets.icons import icon
from locuslab.plugin import Tool

from .sketching import Sketcher

_MOVE = "Move", "cursor-default-outline", "Drag a handle or a label, or double-click it and type.", "M"


class Toolbox(QToolBar):
    """The bar and the menu from which a tool is chosen."""

    def __init__(self, session: Session, sketcher: Sketcher) -> None:
        super().__init__("Tools", orientation=Qt.Orientation.Vertical, movable=False, iconSize=QSize(16, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setObjectName("toolbox")
        self._session, self._sketcher = session, sketcher
        self.menu = QMenu("&Sketch", self)
        self.choices: dict[str, QAction] = {}
        self._group = QActionGroup(self)
        session.opened.connect(self.rebuild)
        sketcher.chosen.connect(self._show_choice)

    def rebuild(self) -> None:
        """Make the buttons for the open study's tools, with icons in the present theme."""
        tools = self._session.study.problem.tools
        for action in self.choices.values():
            for holder in (self, self.menu, self._group):
                holder.removeAction(action)
            action.deleteLater()
        entries = [(*_MOVE, None), *((tool.name, tool.icon, tool.hint, tool.key, tool) for tool in tools)]
        self.choices = {entry[0]: self._add(*entry) for entry in entries if tools}
        # Equal widths align the names. Not `QLayout.itemAt`: PySide keeps its items' wrappers after they are freed.
        buttons = list(filter(None, map(self.widgetForAction, self.choices.values())))
        for button in buttons:
            button.setMinimumWidth(max(each.sizeHint().width() for each in buttons))
        self.setVisible(bool(tools))
        self.menu.menuAction().setVisible(bool(tools))
        self._show_choice()

    def _add(self, name: str, symbol: str, hint: str, key: str, tool: Tool | None) -> QAction:
        action = QAction(icon(symbol), name.replace("&", "&&"), self._group)
        action.setCheckable(True)
        action.setShortcut(QKeySequence(key))
        action.setToolTip(tooltip(f"{name} ({key}): {hint}" if key else f"{name}: {hint}"))
        action.triggered.connect(partial(self._choose, tool))
        self.addAction(action)
        self.menu.addAction(action)
        return action

    def _choose(self, tool: Tool | None, checked: bool = True) -> None:
        self._sketcher.choose(tool)

    def _show_choice(self) -> None:
        if action := self.choices.get(self._sketcher.tool.name if self._sketcher.tool else _MOVE[0]):
            action.setChecked(True)
