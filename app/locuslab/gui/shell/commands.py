"""The window's actions, each enabled only while it can be done. `menus` puts them where they are found."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QWidget

from locuslab.plugin import CurveProblem, Region
from locuslab.study.common import common_settings

from ..dialogs import help
from ..io.exporting import EXPORTS, Exporting
from ..io.files import Files
from ..state.playback import Playback
from ..state.session import Session
from ..viewport.render.gizmo import SIDES
from ..viewport.view import Viewport
from ..widgets.controls import literal
from ..widgets.icons import icon

_Key = QKeySequence.StandardKey
_STEP = 1 / 120  # of the branch


class Commands:
    """Every action of the window. Those that are made without a function are the window's own to connect."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        files: Files,
        playback: Playback,
        viewport: Viewport,
        exporting: Exporting,
    ) -> None:
        self._window, self._session, self._viewport, self._exporting = window, session, viewport, exporting
        self._icons: dict[QAction, str] = {}
        make = self.make
        self.gallery = make("&Gallery…", key="Ctrl+G", icon_name="view-grid-outline")
        self.open = make("&Open…", files.ask_and_open, _Key.Open, "folder-open-outline")
        self.save = make("&Save", files.save, _Key.Save, "content-save-outline")
        self.save_as = make("Save &As…", files.save_as, "Ctrl+Shift+S")
        self.exports = {
            extension: make(f"{words}…", partial(exporting.standard, extension)) for extension, words in EXPORTS.items()
        }
        self.own_exports: dict[str, QAction] = {}
        """The exports of the open study's problem type, by name."""
        self.quit = make("&Quit", window.close, "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)
        self.undo = make("Undo", key=_Key.Undo, icon_name="undo")
        self.redo = make("Redo", partial(session.step_history, 1), _Key.Redo, "redo")
        self.copy = make("Copy &Picture", key="Ctrl+Shift+C")
        self.fit = make("&Fit", key="F", icon_name="fit-to-screen-outline")
        self.standard_view = make("Standard &View", lambda: viewport.show_flat(viewport.camera.flat), "Shift+F")
        self.solid = make("Show in &3D", lambda: viewport.show_flat(not viewport.camera.flat), "3", "cube-outline")
        self.snap = make("S&nap to Grid", key="N", icon_name="magnet")
        self.pin = make("Pin as &Ghost", key="H", icon_name="ghost-outline")
        self.unpin = make("&Clear Ghosts", session.ghosts.clear, "Shift+H", "ghost-off-outline")
        for action, word in ((self.solid, "3D"), (self.snap, "Snap"), (self.pin, "Ghost"), (self.unpin, "Clear")):
            action.setIconText(word)
        keys = {"Front": "Ctrl+1", "Right": "Ctrl+2", "Top": "Ctrl+3"}
        self.sides = {
            name: make(f"{name} View", partial(viewport.look_from, side.eye), keys.get(name, ""))
            for name, side in SIDES.items()
        }
        self.palette = make("Find a &Command…", key="Ctrl+K", icon_name="magnify")
        self.palette.setIconText("Find a command")
        self.measure = make("New &Measure…", key="Ctrl+M", icon_name="function-variant")
        self.measure.setIconText("Measure")
        self.residuals = make("Plot the Resi&duals")
        self.add_plot = make("&Add Plot", icon_name="chart-line")
        self.next_panel = make("Go to the Ne&xt Panel", key="F6")
        self.reset_layout = make("&Reset Layout")
        self.play = make("&Play", lambda: playback.play(not session.playing), "Space", "play")
        self.steps = [
            make("Step &Forward", partial(playback.step, _STEP), "."),
            make("Step &Back", partial(playback.step, -_STEP), ","),
        ]
        self.solve = make("&Solve Again", session.solve, "F5")
        self.harder = make("Search &Harder", session.search_harder, "Shift+F5")
        self.unresolved = make("Show &Unresolved", lambda: viewport.show_regions(self.unresolved.isChecked()), "U")
        self.solve_at = make("Solve &at a Value…", key="Ctrl+L", icon_name="target")
        self.solve_at.setIconText("Solve At")
        self.cancel = make("&Cancel Solving", session.cancel, "Ctrl+.")
        self.explorations = [
            make("Design &Map", key="Ctrl+D"),
            make("&Optimise", key="Ctrl+Shift+O"),
            make("&Sweep or Tolerance Study", key="Ctrl+Shift+W"),
        ]
        self.plugins = make("&Manage Plugins…")
        self.reload = make("&Reload Plugins", key="Ctrl+R")
        self.manual_page = make("This &Problem Type", key="F1")
        self.manual, self.how_to, self.welcome = make("Ma&nual"), make("&How To…"), make("&Welcome")
        self.help = [
            make("These &Settings", lambda: help.show_problem(window, session.study), "Shift+F1"),
            make("&Mouse and Keys", partial(help.show_controls, window)),
            make("&About LocusLab", partial(help.show_about, window)),
        ]
        self.themes = {name: make(name.capitalize()) for name in ("system", "light", "dark")}
        group = QActionGroup(window)
        for action in self.themes.values():
            group.addAction(action)
        for action in (self.solid, self.snap, self.unresolved, *self.themes.values()):
            action.setCheckable(True)
        for signal in (session.study_changed, session.status_changed, files.saved, playback.toggled, viewport.changed):
            signal.connect(self.refresh)
        session.ghosts.changed.connect(self.refresh)
        session.drag_ended.connect(self.refresh)

    def make(
        self, text: str, act: Callable[[], object] | None = None, key: str | _Key = "", icon_name: str = ""
    ) -> QAction:
        """Make an action whose tool tip names its key, and whose icon follows the theme."""
        action = QAction(text, self._window)
        action.setShortcuts(QKeySequence.keyBindings(key) if isinstance(key, _Key) else [QKeySequence(key)])
        if act:
            on_trigger(action, act)
        action.setIconVisibleInMenu(False)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(action.iconText() + (f" ({shortcut})" if shortcut else ""))
        action.setIconText(action.iconText())
        if icon_name:
            self._icons[action] = icon_name
        return action

    def renew_own_exports(self) -> None:
        """Replace `own_exports` with those of the study that is open now."""
        for action in self.own_exports.values():
            self._icons.pop(action, None)
            action.deleteLater()
        self.own_exports = {}
        for exporter in self._session.study.problem.exporters:
            action = self.make(f"{literal(exporter.title)}…", partial(self._exporting.own, exporter))
            self.own_exports[exporter.name] = action
            if exporter.button:
                action.setIconText(literal(exporter.button))
                action.setIcon(icon(self._icons.setdefault(action, "file-document-outline")))

    def recolour(self) -> None:
        """Draw the icons in the present theme."""
        for action, name in self._icons.items():
            action.setIcon(icon(name))

    def refresh(self) -> None:
        """Enable, check and name the actions as the session now stands. In a drag that waits for its end."""
        session, viewport = self._session, self._viewport
        if session.dragging:
            return
        document = session.document
        for action, word, edit in ((self.undo, "Undo", document.undo_name), (self.redo, "Redo", document.redo_name)):
            action.setEnabled(bool(edit))
            action.setText(f"&{word} {literal(edit)}".strip())
        for action in (*self.exports.values(), *self.own_exports.values(), self.copy):
            action.setEnabled(session.up_to_date)
        for action in (self.exports[".gif"], self.pin):
            action.setEnabled(session.up_to_date and session.cursor is not None)
        self.unpin.setEnabled(bool(session.ghosts.pinned))
        self.cancel.setEnabled(session.busy)
        self.harder.setEnabled(session.may_search_harder)
        items = session.shown.scene.items if session.shown else ()
        self.unresolved.setEnabled(any(isinstance(item, Region) for item in items))
        self.solve_at.setEnabled(isinstance(session.study.problem, CurveProblem))
        self.solve_at.setVisible(isinstance(session.study.problem, CurveProblem))
        self.solid.setEnabled(viewport.picture.frame.scene.planar and bool(viewport.picture.frame.items))
        self.solid.setChecked(self.solid.isEnabled() and not viewport.camera.flat)
        for action in self.sides.values():
            action.setEnabled(not (viewport.camera.flat or viewport.picture.frame.blank))
        self.measure.setVisible("measures" in common_settings(session.study.problem))
        self.residuals.setEnabled(bool(session.shown and "residual" in session.shown.quantities))
        symbol = "pause" if session.playing else "play"
        if symbol != self._icons[self.play]:
            self._icons[self.play] = symbol
            self.play.setIcon(icon(symbol))
            self.play.setText(f"&{symbol.capitalize()}")
            self.play.setToolTip(f"{symbol.capitalize()} (Space)")


def on_trigger(action: QAction, act: Callable[[], object]) -> None:
    """Call a function when an action is chosen, without the `checked` argument that Qt would pass."""
    action.triggered.connect(lambda: act())
