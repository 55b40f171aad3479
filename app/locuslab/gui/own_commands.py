"""The commands that only the open study's problem type has: its own, and those that bring in its tables."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Command

from . import importing
from .form.outline import name_of
from .session import Session
from .widgets import complain, icon, tooltip


class OwnCommands:
    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        self.actions: dict[str, QAction] = {}
        """By title."""
        self._commands: dict[QAction, Command] = {}

    def fill(self, file: QMenu, exports: QAction, edit: QMenu, bar: QToolBar) -> None:
        """Imports go before the `exports`."""
        for action in self.actions.values():
            for holder in (edit, file, bar):
                holder.removeAction(action)
            action.deleteLater()
        self.actions, self._commands = {}, {}
        window, session = self._window, self._session
        for number, key in enumerate(importing.table_keys(session)):
            name = name_of(session.study, key)
            file.insertAction(exports, self._make(f"Import {name}…", "" if number else "Ctrl+I"))
            edit.addAction(self._make(f"Paste {name}", "" if number else "Ctrl+Shift+V"))
            for title, act in ((f"Import {name}…", importing.import_table), (f"Paste {name}", importing.paste_table)):
                self.actions[title].triggered.connect(lambda *, act=act, key=key: act(window, session, key))
        for command in session.study.problem.commands:
            action = self._make(command.title)
            action.setToolTip(tooltip(command.hint))
            action.triggered.connect(partial(self._run, command))
            self._commands[action] = command
            for holder in (edit, bar) if command.button else (edit,):
                holder.addAction(action)
        self.recolour()
        self.refresh()

    def _make(self, title: str, key: str = "") -> QAction:
        action = self.actions[title] = QAction(title.replace("&", "&&"), self._window)
        action.setShortcut(QKeySequence(key))
        action.setIconVisibleInMenu(False)
        return action

    def recolour(self) -> None:
        for action, command in self._commands.items():
            action.setIcon(icon(command.icon))

    def refresh(self) -> None:
        """While an answer is on its way they stay as they are, so that a drag does not make them flicker."""
        shown = self._session.shown
        for action, command in self._commands.items():
            try:
                with blaming(self._session.study.problem):
                    action.setEnabled(shown is not None and bool(command.enabled(shown.result)))
            except (PluginError, StudyError):  # running it will say what is wrong
                action.setEnabled(True)

    def _run(self, command: Command, checked: bool = False) -> None:
        session = self._session
        if not (session.shown and session.up_to_date):
            return
        try:
            with blaming(session.study.problem):
                changes = command.act(session.shown.result)
            session.edit(changes, command.title)
        except (StudyError, PluginError) as error:
            complain(self._window, f"{command.title}: {getattr(error, 'cause', error)}.")
