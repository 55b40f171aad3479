"""The main window: it makes the parts and joins them up."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QVBoxLayout, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import registry
from locuslab.plugin import listed

from ..dialogs import help
from ..dialogs.gallery import Gallery
from ..dialogs.manual import Manual
from ..dialogs.palette import Palette
from ..dialogs.plugins import PluginsDialog
from ..dialogs.solve_at import SolveAt
from ..explore.panel import ExplorePanel
from ..form.panel import Form
from ..io import table_import
from ..io.exporting import Exporting
from ..io.files import Files
from ..panels.status import StatusBar
from ..panels.tables import Tables
from ..panels.transport import Transport
from ..panels.welcome import Welcome
from ..plots.dock import PlotDock
from ..state.document import Document
from ..state.memory import trim_at_rest
from ..state.playback import Playback
from ..state.preferences import Preferences
from ..state.session import Session
from ..state.slider_marks import SliderMarks
from ..state.study_view import PlotChoice, usual_across
from ..viewport.cards import Cards
from ..viewport.panel import ViewportPanel
from ..viewport.view import Viewport
from ..widgets import theme as themes
from ..widgets.controls import complain, confirm, screen_area
from .commands import Commands, on_trigger
from .docks import Docks
from .menus import Menus

_MESSAGE_MS = 4000


class Window(QMainWindow):
    """LocusLab's window. Its parts know nothing of it, and meet in its `session`."""

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.theme = themes.resolve(preferences.get("theme", "system"))
        themes.apply(self.theme)
        self.session = session = Session(document, self)
        self.playback = Playback(session)
        self.files = Files(self, session, preferences)
        self.slider_marks = SliderMarks(session)
        self.viewport = Viewport(session, self.playback, self.slider_marks, self.theme)
        self.exporting = Exporting(session, self.files, self.viewport)
        self.commands = commands = Commands(self, session, self.files, self.playback, self.viewport, self.exporting)
        buttons = [commands.pin, commands.unpin, commands.snap, commands.solid, commands.fit]
        self.viewport_panel = ViewportPanel(session, self.playback, self.viewport, buttons)
        for action in (commands.unpin, commands.solid):  # they are seldom of use, and the caption needs the room
            action.enabledChanged.connect(self.viewport_panel.buttons[action].setVisible)
        self.transport = Transport(session, self.playback, self.commands.play)
        self.form = Form(session, self.slider_marks, self.viewport)
        self.tables = Tables(session, self.theme)
        self.cards = Cards(session, self.theme, self.files.open_table)
        self.status = StatusBar(session, [self.commands.unresolved, self.commands.harder])
        self.gallery: Gallery | None = None
        self.solve_at: SolveAt | None = None
        self.explorer: ExplorePanel | None = None
        self.plugins: PluginsDialog | None = None
        self.manual: Manual | None = None
        self.welcome: Welcome | None = None

        centre = QWidget()
        layout = self._column = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.viewport_panel, 1)
        layout.addWidget(self.transport)
        centre.setFocusProxy(self.viewport)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.setWindowIcon(QIcon(str(themes.RESOURCES / "icons" / "locuslab.svg")))
        self.setAcceptDrops(True)
        self.resize(QSize(1400, 880).boundedTo(screen_area(self).size()))
        self._lower = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._lower.addWidget(self.tables)
        self.docks = Docks(self, session, self.form, self._lower, self.cards, self._new_plot)
        self.docks.tables.toggleViewAction().toggled.connect(self._place_notices)
        self.docks.explore.toggleViewAction().toggled.connect(
            self.tables.set_narrow, Qt.ConnectionType.QueuedConnection
        )
        self._place_notices(True)
        self.command_palette = Palette(self)
        self.viewport.menu_actions = [commands.fit, *(commands.sides[name] for name in ("Front", "Right", "Top"))]
        self.viewport.menu_actions += [self.viewport_panel.perspective, commands.solid, commands.copy]
        self.viewport.plot_wanted.connect(self.plot)
        self.status.residual.clicked.connect(commands.residuals.trigger)
        self.menus = Menus(
            self,
            commands,
            session=session,
            files=self.files,
            preferences=preferences,
            viewport_panel=self.viewport_panel,
            tables=self.tables,
            docks=self.docks,
            speed_menu=self.transport.speed_menu,
        )
        self._connect_commands()
        self.docks.restore(preferences)
        self.snap(preferences.get("snap", False))
        self._restyle()

        session.study_changed.connect(self._retitle)
        session.view_changed.connect(self._retitle)
        self.files.saved.connect(self._retitle)
        self.files.announced.connect(lambda text: self.status.showMessage(text, _MESSAGE_MS))
        session.jobs.announced.connect(self.files.announced)
        session.opened.connect(self.status.clearMessage)
        session.opened.connect(self.viewport.setFocus)
        session.opened.connect(self._drop_explorer)
        session.shown_changed.connect(self.status.clearMessage)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        trim_at_rest(session)
        session.open(document)

    def _connect_commands(self) -> None:
        commands = self.commands
        acts: dict[QAction, Callable[[], object]] = {
            commands.gallery: self.show_gallery,
            commands.welcome: self.show_welcome,
            commands.manual_page: self.explain_problem,
            commands.manual: partial(self.show_manual, "../README.md", "manual"),
            commands.how_to: partial(self.show_manual, "how-to.md"),
            commands.undo: self.form.undo,
            commands.copy: self.copy_picture,
            commands.fit: self.fit,
            commands.snap: lambda: self.snap(commands.snap.isChecked()),
            commands.pin: self.pin_ghost,
            commands.add_plot: self.docks.add_plot,
            commands.palette: self.command_palette.open,
            commands.measure: self.new_measure,
            commands.residuals: partial(self.docks.show_plot, PlotChoice("arc", ("residual",))),
            commands.next_panel: self.docks.focus_next,
            commands.reset_layout: self.docks.reset,
            commands.solve_at: self.show_solve_at,
            commands.plugins: self.show_plugins,
            commands.reload: self.reload_plugins,
            **{action: partial(self.explore, page) for page, action in enumerate(commands.explorations)},
            **{action: partial(self.choose_theme, name) for name, action in commands.themes.items()},
        }
        for action, act in acts.items():
            on_trigger(action, act)

    def choose_theme(self, name: str) -> None:
        """Use and remember the theme "light", "dark" or "system"."""
        self.preferences.set("theme", name)
        self._restyle()

    def fit(self) -> None:
        """Bring everything into view, in the viewport and in every plot."""
        self.viewport.fit()
        for dock in self.docks.plots:
            dock.area.fit()

    def plot(self, name: str) -> None:
        """Plot a quantity in the first dock, against the usual one."""
        if shown := self.session.shown:
            self.docks.show_plot(PlotChoice(usual_across(shown), (name,)), self.docks.plots[0])

    def new_measure(self) -> None:
        """Go to the place in the form where a measure is typed."""
        self.docks.form.show()
        self.form.reveal("measures")

    def _place_notices(self, with_tables: bool) -> None:
        """Put the messages beside the tables, or below the viewport while the user has the tables hidden."""
        notices = self.viewport_panel.notices
        if with_tables or not self.docks.tables.isHidden():
            notices.setMaximumHeight(self.maximumHeight())
            self._lower.insertWidget(0, notices)
            self._lower.setSizes([380, 620])
        else:
            notices.setMaximumHeight(5 * self.fontMetrics().height())
            self._column.addWidget(notices)
        notices.setVisible(bool(notices.notices))

    def show_gallery(self) -> None:
        if self.gallery is None:
            self.gallery = Gallery(self, self.theme)
            self.gallery.example_chosen.connect(self._open_example)
            self.gallery.file_chosen.connect(self.files.open)
        self.gallery.present(self.preferences.recent, self.theme)

    def show_welcome(self) -> None:
        """Offer what a newcomer came to do, until another study is opened."""
        if self.welcome is None:
            self.welcome = Welcome(self._open_example, self.files.ask_and_open)
            self._column.insertWidget(0, self.welcome)
            self.session.opened.connect(self.welcome.hide)
        self.welcome.show()

    def explain_problem(self) -> None:
        """Open the problem type's page of the manual. One that has none explains itself and its settings."""
        study = self.session.study
        self.show_manual(Path(page)) if (page := study.problem.manual) else help.show_problem(self, study)

    def show_manual(self, page: Path | str, anchor: str = "") -> None:
        if self.manual is None:
            self.manual = Manual(self)
            self.manual.set_theme(self.theme)
        self.manual.open_page(page, anchor)

    def show_plugins(self) -> None:
        if self.plugins is None:
            self.plugins = PluginsDialog(self)
            self.plugins.changed.connect(self.reload_plugins)
        self.plugins.show()
        self.plugins.raise_()

    def reload_plugins(self) -> None:
        """Load the plugins again, and go on with their new code.

        If the open study does not read with that, it keeps the old code, and can still be saved.
        """
        session, failed = self.session, registry().failures
        registry().reload()
        self.menus.fill_new()
        if self.gallery:
            self.gallery.stop_solving()
            self.gallery.deleteLater()
            self.gallery = None
        if self.plugins:
            self.plugins.refresh()
        news = [
            f"The plugin '{name}' could not be loaded. {why}"
            for name, why in registry().failures.items()
            if failed.get(name) != why
        ]
        if any(registry().problems.get(problem.name) is not problem for problem in session.study.problems):
            try:
                session.end_drag()
                session.document.reread()
            except (StudyError, PluginError) as error:
                news.append(f"The open study goes on with its plugin as that was, since it does not read now: {error}")
            else:
                session.open(session.document)
        self.menus.fill_own()
        if news and not (self.plugins and self.plugins.isVisible()):
            complain(self, "\n\n".join(news))
        elif not news:
            self.status.showMessage("Reloaded the plugins", _MESSAGE_MS)

    def show_solve_at(self) -> None:
        self.solve_at = self.solve_at or SolveAt(self, self.session, self.theme)
        self.solve_at.show()
        self.solve_at.raise_()

    def explore(self, page: int) -> None:
        """Show one of the pages of the Explore panel, in place of the plots."""
        if self.explorer is None:
            close = partial(self.docks.show_explorer, False)
            self.explorer = ExplorePanel(self.session, self.playback, self.theme, self.exporting, close)
            self.docks.explore.setWidget(self.explorer)
        self.explorer.tabs.setCurrentIndex(page)
        self.docks.show_explorer(True)

    def _drop_explorer(self) -> None:
        """Its choices and its answers belong to the study that was open."""
        if self.explorer:
            self.docks.explore.setWidget(QWidget())
            self.explorer.deleteLater()
            self.explorer = None

    def copy_picture(self) -> None:
        QGuiApplication.clipboard().setImage(self.exporting.artwork().image())

    def pin_ghost(self) -> None:
        if self.session.shown:
            self.session.ghosts.pin(self.session.shown, self.session.cursor)

    def snap(self, snapping: bool) -> None:
        self.preferences.set("snap", snapping)
        self.commands.snap.setChecked(snapping)
        self.viewport.set_snapping(snapping)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            # The program that the file came from waits until this returns, and opening may ask a question.
            QTimer.singleShot(0, self, lambda: self._take(paths[0]))

    def _take(self, path: Path) -> None:
        """Take a dropped file: as a table if the open study wants one, and otherwise as a study or an import."""
        keys = table_import.table_keys(self.session) if path.suffix.lower() in table_import.EXTENSIONS else []
        if keys:
            table_import.take_file(self, self.session, keys[0], path)
        else:
            self.files.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_stop_exports() and self.files.may_discard()):
            event.ignore()
            return
        self.playback.play(False)
        for dialog in filter(None, (self.solve_at, self.plugins, self.manual, *self.tables.enlarged.values())):
            dialog.close()
        if self.gallery:
            self.gallery.stop_solving()
        self.docks.save(self.preferences)
        self.files.autosave.close()
        self.slider_marks.close()
        self.session.close()

    def _may_stop_exports(self) -> bool:
        names = [path.name for path in self.exporting.unfinished]
        return not names or confirm(self, f"The export of {listed(names)} has not finished. Quit without it?")

    def _new_plot(self, number: int) -> PlotDock:
        dock = PlotDock(self.session, self.playback, self.theme, number, self.exporting.figure)
        dock.measure_wanted.connect(self.new_measure)
        return dock

    def _open_example(self, name: str) -> None:
        self.files.open(name, then=self.playback.play)

    def _retitle(self) -> None:
        document = self.session.document
        self.setWindowTitle(f"{document.name.replace('[*]', '[*][*]')}[*] – LocusLab")
        self.setWindowModified(document.modified)

    def _restyle(self) -> None:
        choice = self.preferences.get("theme", "system")
        self.theme = themes.resolve(choice)
        themes.apply(self.theme)
        self.commands.themes.get(choice, self.commands.themes["system"]).setChecked(True)
        self.commands.recolour()
        self.menus.own.recolour()
        self.viewport.set_theme(self.theme)
        self.viewport_panel.set_theme(self.theme)
        self.tables.set_theme(self.theme)
        self.cards.set_theme(self.theme)
        if self.explorer:
            self.explorer.set_theme(self.theme)
        if self.manual and self.manual.isVisible():
            self.manual.set_theme(self.theme)
        elif self.manual:  # laying its page out again would hold the window up for nothing
            self.manual.deleteLater()
            self.manual = None
        if self.solve_at:
            self.solve_at.theme = self.theme
        for dock in self.docks.plots:
            dock.set_theme(self.theme)
