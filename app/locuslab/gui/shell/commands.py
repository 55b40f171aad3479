"""The window's actions, and the menus and tool bar that hold them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from locuslab.errors import StudyError
from locuslab.host import registry
from locuslab.plugin import CurveProblem, Region
from locuslab.study import examples, load

from ..dialogs import help
from ..io.exporting import EXPORTS
from ..widgets.icons import icon
from .problem_commands import ProblemCommands

if TYPE_CHECKING:
    from .window import Window

_Key = QKeySequence.StandardKey
_STEP = 1 / 120  # of the branch


def _literal(text: str) -> str:
    return text.replace("&", "&&")


class Commands:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self._icons: dict[QAction, str] = {}
        session, files, playback, viewport = window.session, window.files, window.playback, window.viewport
        make = self._make
        self.gallery = make("&Gallery…", window.show_gallery, "Ctrl+G", "view-grid-outline")
        self.open = make("&Open…", files.ask_and_open, _Key.Open, "folder-open-outline")
        self.save = make("&Save", files.save, _Key.Save, "content-save-outline")
        self.save_as = make("Save &As…", files.save_as, "Ctrl+Shift+S")
        self.exports = {
            extension: make(f"{words}…", partial(window.exporting.standard, extension))
            for extension, words in EXPORTS.items()
        }
        self.own_exports: dict[str, QAction] = {}
        """The problem type's, by name."""
        self.own = ProblemCommands(window, session, files)
        self.quit = make("&Quit", window.close, "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.undo = make("Undo", partial(session.step_history, -1), _Key.Undo, "undo")
        self.redo = make("Redo", partial(session.step_history, 1), _Key.Redo, "redo")
        self.copy = make("Copy &Picture", window.copy_picture, "Ctrl+Shift+C")
        self.fit = make("&Fit", window.fit, "F", "fit-to-screen-outline")
        self.standard_view = make("Standard &View", lambda: viewport.show_flat(viewport.camera.flat), "Shift+F")
        self.solid = make("Show in &3D", lambda: viewport.show_flat(not viewport.camera.flat), "3", "cube-outline")
        self.solid.setCheckable(True)
        self.snap = make("S&nap to Grid", lambda: window.snap(self.snap.isChecked()), "N", "magnet")
        self.snap.setCheckable(True)
        self.pin = make("Pin as &Ghost", window.pin_ghost, "H", "ghost-outline")
        self.unpin = make("&Clear Ghosts", session.ghosts.clear, "Shift+H", "ghost-off-outline")
        self.add_plot = make("&Add Plot", lambda: window.docks.add_plot(), icon_name="chart-line")
        self.play = make("&Play", lambda: playback.play(not session.playing), "Space", "play")
        self.steps = [
            make("Step &Forward", partial(playback.step, _STEP), "."),
            make("Step &Back", partial(playback.step, -_STEP), ","),
        ]
        self.solve = make("&Solve Again", session.solve, "F5")
        self.harder = make("Search &Harder", session.search_harder, "Shift+F5")
        self.unresolved = make("Show &Unresolved", lambda: viewport.show_regions(self.unresolved.isChecked()), "U")
        self.unresolved.setCheckable(True)
        self.solve_at = make("Solve &at a Value…", window.show_solve_at, "Ctrl+L", "target")
        self.solve_at.setIconText("Solve At")
        self.cancel = make("&Cancel Solving", session.cancel, "Ctrl+.")
        self.plugins = make("&Manage Plugins…", window.show_plugins)
        self.reload = make("&Reload Plugins", window.reload_plugins, "Ctrl+R")
        self.themes = {
            name: make(name.capitalize(), partial(window.choose_theme, name)) for name in ("system", "light", "dark")
        }
        group = QActionGroup(window)
        for action in self.themes.values():
            action.setCheckable(True)
            group.addAction(action)
        for signal in (session.study_changed, session.status_changed, files.saved, playback.toggled, viewport.changed):
            signal.connect(self.refresh)
        session.ghosts.changed.connect(self.refresh)
        session.opened.connect(self.fill_own)

    def _make(self, text: str, act: Callable[[], Any], key: str | _Key = "", icon_name: str = "") -> QAction:
        action = QAction(text, self._window)
        action.setShortcuts(QKeySequence.keyBindings(key) if isinstance(key, _Key) else [QKeySequence(key)])
        action.triggered.connect(lambda: act())
        action.setIconVisibleInMenu(False)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + (f" ({shortcut})" if shortcut else ""))
        action.setIconText(action.iconText())
        if icon_name:
            self._icons[action] = icon_name
        return action

    def install(self) -> None:
        """Fill the menu bar and the tool bar."""
        window, bar = self._window, self._window.menuBar()
        self._file_menu = file = bar.addMenu("&File")
        self.new_menu = file.addMenu("&New")
        self.fill_new()
        file.addActions([self.gallery, self.open])
        self.recent_menu = file.addMenu("Open &Recent")
        self.recent_menu.aboutToShow.connect(self._fill_recent)
        _add(file, None, self.save, self.save_as)
        self._export_menu = export = file.addMenu("&Export")
        _add(export, *self.exports.values(), None)
        _add(file, None, self.quit)
        self._edit_menu = bar.addMenu("&Edit")
        _add(self._edit_menu, self.undo, self.redo, None, self.snap, None, self.copy)
        tables = self._edit_menu.addMenu("Copy &Table")
        tables.aboutToShow.connect(lambda: window.tables.fill_copy_menu(tables))
        plots = self._edit_menu.addMenu("Copy or Export a P&lot")
        plots.aboutToShow.connect(lambda: plots.addActions([dock.menu.menuAction() for dock in window.docks.plots]))
        self._edit_menu.addSeparator()
        bar.addMenu(window.viewport_panel.toolbox.menu)
        view = bar.addMenu("&View")
        _add(
            view,
            self.fit,
            self.standard_view,
            self.solid,
            window.viewport_panel.perspective,
            self.unresolved,
            None,
            self.pin,
            self.unpin,
            None,
            self.add_plot,
        )
        view.insertMenu(self.unresolved, window.viewport_panel.handles_menu)
        _add(view, self._make("Go to the Ne&xt Panel", window.docks.focus_next, "F6"))
        panels = view.addMenu("&Panels")
        panels.aboutToShow.connect(lambda: panels.addActions([dock.toggleViewAction() for dock in window.docks.all]))
        _add(view, self._make("&Reset Layout", window.docks.reset), None)
        view.addMenu("&Theme").addActions(list(self.themes.values()))
        run = bar.addMenu("&Run")
        _add(run, self.play, *self.steps)
        run.addMenu(window.transport.speed_menu)
        _add(run, None, self.solve, self.harder, self.solve_at, self.cancel)
        _add(bar.addMenu("&Plugins"), self.plugins, self.reload)
        _add(
            bar.addMenu("&Help"),
            self._make("This &Problem Type", lambda: help.show_problem(window, window.session.study), "F1"),
            self._make("&Mouse and Keys", lambda: help.show_controls(window)),
            self._make("&About LocusLab", lambda: help.show_about(window)),
        )

        self.tool_bar = tools = QToolBar("Tool Bar", movable=False, iconSize=QSize(18, 18))
        tools.setObjectName("tools")
        tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.toggleViewAction().setVisible(False)
        window.addToolBar(tools)
        tools.addAction(self.gallery)
        self._add_menu_button("New", "file-plus-outline", self.new_menu)
        tools.addActions([self.open, self.save])
        self._add_menu_button("Export", "export-variant", export)
        _add(tools, None, self.undo, self.redo, None, self.add_plot, self.solve_at)

    def fill_new(self) -> None:
        for action in self.new_menu.actions():
            (action.menu() or action).deleteLater()
            self.new_menu.removeAction(action)
        for name, problem in registry().problems.items():
            title, new = _literal(problem.title or name), partial(self._window.files.new, name)
            if problem.templates:
                menu = self.new_menu.addMenu(title)
                _add(menu, self._make("&Empty", new), None)
                menu.aboutToShow.connect(partial(self._fill_templates, menu, problem.templates))
            else:
                self.new_menu.addAction(self._make(title, new))

    def _add_menu_button(self, text: str, icon_name: str, menu: QMenu) -> None:
        action = self._make(text, lambda: None, icon_name=icon_name)
        self.tool_bar.addAction(action)
        button = self.tool_bar.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setMenu(menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def recolour(self) -> None:
        for action, name in self._icons.items():
            action.setIcon(icon(name))
        self.own.recolour()

    def refresh(self) -> None:
        session, viewport = self._window.session, self._window.viewport
        document = session.document
        for action, word, edit in ((self.undo, "Undo", document.undo_name), (self.redo, "Redo", document.redo_name)):
            action.setEnabled(bool(edit))
            action.setText(f"&{word} {_literal(edit)}".strip())
        for action in (*self.exports.values(), *self.own_exports.values(), self.copy):
            action.setEnabled(session.up_to_date)
        for action in (self.exports[".gif"], self.pin):
            action.setEnabled(session.up_to_date and session.cursor is not None)
        self.own.refresh()
        self.unpin.setEnabled(bool(session.ghosts.pinned))
        self.cancel.setEnabled(session.busy)
        self.harder.setEnabled(session.may_search_harder)
        items = session.shown.scene.items if session.shown else ()
        self.unresolved.setEnabled(any(isinstance(item, Region) for item in items))
        self.solve_at.setEnabled(isinstance(session.study.problem, CurveProblem))
        self.solve_at.setVisible(isinstance(session.study.problem, CurveProblem))
        self.solid.setEnabled(viewport.picture.frame.scene.planar and bool(viewport.picture.frame.items))
        self.solid.setChecked(self.solid.isEnabled() and not viewport.camera.flat)
        symbol = "pause" if session.playing else "play"
        if symbol != self._icons[self.play]:
            self._icons[self.play] = symbol
            self.play.setIcon(icon(symbol))
            self.play.setText(f"&{symbol.capitalize()}")
            self.play.setToolTip(f"{symbol.capitalize()} (Space)")

    def fill_own(self) -> None:
        """What only the open study's problem type has."""
        self.own.fill(self._file_menu, self._export_menu.menuAction(), self._edit_menu, self.tool_bar)
        for action in self.own_exports.values():
            for holder in (self._export_menu, self.tool_bar):
                holder.removeAction(action)
            self._icons.pop(action, None)
            action.deleteLater()
        self.own_exports = {
            exporter.name: self._make(f"{_literal(exporter.title)}…", partial(self._window.exporting.own, exporter))
            for exporter in self._window.session.study.problem.exporters
        }
        self._export_menu.addActions(list(self.own_exports.values()))
        for exporter in (each for each in self._window.session.study.problem.exporters if each.button):
            action = self.own_exports[exporter.name]
            action.setIconText(_literal(exporter.button))
            action.setIcon(icon(self._icons.setdefault(action, "file-document-outline")))
            self.tool_bar.addAction(action)

    def _fill_templates(self, menu: QMenu, names: Sequence[str]) -> None:
        """Their titles are read when the menu first opens, which spares every start the work."""
        for name in names if len(menu.actions()) == 2 else ():
            with suppress(StudyError, KeyError):  # a plugin's broken example is not the user's trouble
                menu.addAction(
                    _literal(load(examples()[name]).title or name), partial(self._window.files.new_from, name)
                )

    def _fill_recent(self) -> None:
        menu, window = self.recent_menu, self._window
        menu.clear()
        for path in window.preferences.recent:
            menu.addAction(_literal(str(path)), partial(window.files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)


def _add(holder: QMenu | QToolBar, *actions: QAction | None) -> None:
    """None is a separator."""
    for action in actions:
        holder.addSeparator() if action is None else holder.addAction(action)
