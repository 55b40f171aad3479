"""The menu bar and the tool bar."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton

from locuslab.errors import PluginError, StudyError
from locuslab.host import registry
from locuslab.study import examples, load

from ..io.files import Files
from ..panels.tables import Tables
from ..state.preferences import Preferences
from ..state.session import Session
from ..viewport.panel import ViewportPanel
from ..widgets.controls import action_button, literal, styled
from .commands import Commands
from .docks import Docks
from .problem_commands import ProblemCommands


class Menus:
    """Lays out the `Commands`, and keeps up the entries that depend on the open study and the installed plugins."""

    def __init__(
        self,
        window: QMainWindow,
        commands: Commands,
        *,
        session: Session,
        files: Files,
        preferences: Preferences,
        viewport_panel: ViewportPanel,
        tables: Tables,
        docks: Docks,
        speed_menu: QMenu,
    ) -> None:
        self._commands, self._session, self._files, self._preferences = commands, session, files, preferences
        self.own = ProblemCommands(window, session, files)
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"), tables, docks)
        bar.addMenu(viewport_panel.toolbox.menu)
        self._fill_view(bar.addMenu("&View"), viewport_panel, docks, tables)
        run = bar.addMenu("&Run")
        _add(run, commands.play, *commands.steps, speed_menu)
        _add(run, None, commands.solve, commands.harder, commands.solve_at, commands.cancel)
        _add(bar.addMenu("E&xplore"), *commands.explorations)
        _add(bar.addMenu("&Plugins"), commands.plugins, commands.reload)
        pages = commands.manual_page, commands.how_to, commands.manual, commands.welcome
        _add(bar.addMenu("&Help"), commands.palette, None, *pages, None, *commands.help)
        self.finder = styled(action_button(commands.palette, named=True), "quiet")
        bar.setCornerWidget(self.finder)
        self.tool_bar = self._new_tool_bar()
        window.addToolBar(self.tool_bar)
        session.opened.connect(self.fill_own)

    def _fill_file(self, menu: QMenu) -> None:
        commands, self._file_menu = self._commands, menu
        self.new_menu = menu.addMenu("&New")
        self.fill_new()
        _add(menu, commands.gallery, commands.open)
        self.recent_menu = menu.addMenu("Open &Recent")
        self.recent_menu.aboutToShow.connect(self._fill_recent)
        _add(menu, None, commands.save, commands.save_as)
        self._export_menu = menu.addMenu("&Export")
        _add(self._export_menu, *commands.exports.values(), None)
        _add(menu, None, commands.quit)

    def _fill_edit(self, menu: QMenu, tables: Tables, docks: Docks) -> None:
        commands, self._edit_menu = self._commands, menu
        _add(menu, commands.undo, commands.redo, None, commands.measure, commands.snap, None, commands.copy)
        copies = menu.addMenu("Copy &Table")
        copies.aboutToShow.connect(lambda: tables.fill_copy_menu(copies))
        plots = menu.addMenu("P&lots")
        plots.aboutToShow.connect(lambda: _fill_plots(plots, docks))
        menu.addSeparator()

    def _fill_view(self, menu: QMenu, panel: ViewportPanel, docks: Docks, tables: Tables) -> None:
        commands = self._commands
        _add(menu, commands.fit, commands.standard_view, commands.solid, panel.perspective, panel.handles_menu)
        _add(menu.addMenu("&Look From"), *commands.sides.values())
        _add(menu, commands.unresolved, None, commands.pin, commands.unpin)
        _add(menu, None, commands.add_plot, commands.residuals)
        large = menu.addMenu("Enlarge a Ta&ble")
        large.aboutToShow.connect(lambda: tables.fill_enlarge_menu(large))
        _add(menu, commands.next_panel)
        _add(menu.addMenu("&Panels"), docks.form.toggleViewAction(), docks.tables.toggleViewAction())
        _add(menu, commands.reset_layout, None)
        _add(menu.addMenu("&Theme"), *commands.themes.values())

    def _new_tool_bar(self) -> QToolBar:
        commands, bar = self._commands, QToolBar("Tool Bar", movable=False, iconSize=QSize(18, 18))
        bar.setObjectName("tools")
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.toggleViewAction().setVisible(False)
        new = commands.make("New", icon_name="file-plus-outline")
        export = commands.make("Export", icon_name="export-variant")
        _add(bar, commands.gallery, new, commands.open, commands.save, export)
        _add(bar, None, commands.undo, commands.redo, None, commands.measure, commands.add_plot, commands.solve_at)
        for action, menu in ((new, self.new_menu), (export, self._export_menu)):
            button = bar.widgetForAction(action)
            assert isinstance(button, QToolButton)
            button.setMenu(menu)
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return bar

    def fill_new(self) -> None:
        """List the installed problem types, and their templates, under File > New."""
        for action in self.new_menu.actions():
            (action.menu() or action).deleteLater()
            self.new_menu.removeAction(action)
        for name, problem in registry().problems.items():
            title, new = literal(problem.title or name), partial(self._files.new, name)
            if problem.templates:
                menu = self.new_menu.addMenu(title)
                _add(menu, self._commands.make(literal(problem.starter_title), new), None)
                fill = partial(self._fill_templates, menu, problem.templates)
                menu.aboutToShow.connect(fill, Qt.ConnectionType.SingleShotConnection)
            else:
                self.new_menu.addAction(self._commands.make(title, new))

    def fill_own(self) -> None:
        """List the commands and exports that only the open study's problem type has."""
        commands = self._commands
        self.own.fill(self._file_menu, self._export_menu.menuAction(), self._edit_menu, self.tool_bar)
        for action in commands.own_exports.values():
            self._export_menu.removeAction(action)
            self.tool_bar.removeAction(action)
        commands.renew_own_exports()
        for exporter in self._session.study.problem.exporters:
            self._export_menu.addAction(commands.own_exports[exporter.name])
            if exporter.button:
                self.tool_bar.addAction(commands.own_exports[exporter.name])

    def _fill_templates(self, menu: QMenu, names: Sequence[str]) -> None:
        """Read the templates' titles when their menu first opens, which spares every start the work."""
        for name in names:
            with suppress(StudyError, PluginError, KeyError):  # a plugin's broken example is not the user's trouble
                menu.addAction(literal(load(examples()[name]).title or name), partial(self._files.new_from, name))

    def _fill_recent(self) -> None:
        self.recent_menu.clear()
        for path in self._preferences.recent:
            self.recent_menu.addAction(literal(str(path)), partial(self._files.open, path))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("None yet").setEnabled(False)


def _fill_plots(menu: QMenu, docks: Docks) -> None:
    for dock in docks.plots:
        (menu.removeAction if dock.isHidden() else menu.addAction)(dock.menu.menuAction())


def _add(holder: QMenu | QToolBar, *entries: QAction | QMenu | None) -> None:
    """Add actions and submenus in order. None stands for a separator."""
    for entry in entries:
        if entry is None:
            holder.addSeparator()
        else:
            holder.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)
