"""The problem type's tools, as a bar beside the viewport and as a menu."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from locuslab.errors import PluginError
from locuslab.gui.state.session import Session
from locuslab.gui.widgets.controls import literal, tooltip
from locuslab.gui.widgets.icons import icon
from locuslab.host import blaming
from locuslab.plugin import Tool, listed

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
        self.buttons: dict[str, QToolButton] = {}
        """For each choice, the button that it has or shares."""
        self._group = QActionGroup(self)
        self._tools: list[Tool] = []
        session.opened.connect(self.rebuild)
        session.study_changed.connect(self._follow)
        sketcher.chosen.connect(self._show_choice)

    def _offered(self) -> list[Tool]:
        study = self._session.study
        with suppress(PluginError), blaming(study.problem):
            return [tool for tool in study.problem.tools if tool.shown(study.settings)]
        return [*study.problem.tools]

    def _follow(self) -> None:
        if not self._session.dragging and self._offered() != self._tools:
            self._sketcher.choose(None)
            self.rebuild()

    def rebuild(self) -> None:
        """Make the buttons for the open study's tools, with icons in the present theme."""
        tools = self._tools = self._offered()
        for button in {*self.buttons.values()}:
            button.setParent(None)  # or PySide keeps its wrapper for as long as the bar lives
            button.deleteLater()  # which gives it back to Qt: the bar deletes it too, and twice would crash
        for action in [*self.actions(), *self.choices.values()]:
            for holder in (self, self.menu, self._group):
                holder.removeAction(action)
            action.deleteLater()
        entries = [(*_MOVE, None), *((tool.name, tool.icon, tool.hint, tool.key, tool) for tool in tools)]
        self.choices, self.buttons = {entry[0]: self._choice(*entry) for entry in entries if tools}, {}
        groups: dict[str, list[str]] = {}
        for name, *_, tool in entries if tools else ():
            groups.setdefault((tool and tool.group) or name, []).append(name)
        for group, names in groups.items():
            self.buttons |= dict.fromkeys(names, self._button(group, names))
        # Equal widths align the names. Not `QLayout.itemAt`: PySide keeps its items' wrappers after they are freed.
        width = max((each.sizeHint().width() for each in self.buttons.values()), default=0)
        for button in self.buttons.values():
            button.setMinimumWidth(width)
        self.setVisible(bool(tools))
        self.menu.menuAction().setVisible(bool(tools))
        self._show_choice()

    def _choice(self, name: str, symbol: str, hint: str, key: str, tool: Tool | None) -> QAction:
        action = QAction(icon(symbol), literal(name), self._group)
        action.setCheckable(True)
        action.setShortcut(QKeySequence(key))
        action.setToolTip(tooltip(f"{name} ({key}): {hint}" if key else f"{name}: {hint}"))
        action.triggered.connect(partial(self._choose, tool))
        self.menu.addAction(action)
        return action

    def _button(self, group: str, names: list[str]) -> QToolButton:
        """Add the button of one choice or of several. One that is named after a choice takes that at a click."""
        action = self.choices[names[0]]
        if names != [group]:
            own = self.choices.get(group) if group in names else None
            action = QAction((own or action).icon(), literal(group), self)
            action.setCheckable(True)
            action.setToolTip(own.toolTip() if own else tooltip(listed(names)))
            action.triggered.connect(own.trigger if own else self._show_choice)
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        if names != [group]:
            menu, modes = QMenu(button, toolTipsVisible=True), QToolButton.ToolButtonPopupMode
            menu.addActions([self.choices[name] for name in names])
            button.setMenu(menu)
            button.setPopupMode(modes.MenuButtonPopup if group in names else modes.InstantPopup)
        return button

    def _choose(self, tool: Tool | None, checked: bool = True) -> None:
        self._sketcher.choose(tool)

    def _show_choice(self) -> None:
        name = self._sketcher.tool.name if self._sketcher.tool else _MOVE[0]
        if name in self.choices:
            self.choices[name].setChecked(True)
            for button in (button for button in self.buttons.values() if button.menu()):
                button.defaultAction().setChecked(button is self.buttons[name])
