"""The commands that only the open study's problem type has: its own, others' actions on it, and its imports."""

from collections.abc import Callable, Generator, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming, registry
from locuslab.jobs import Job, steps_of
from locuslab.plugin import Action, Changes, Command, Point, Problem
from locuslab.plugin.problem.slips import kind_of, wrong_answer

from ..io import table_import
from ..io.files import Files
from ..state.form_entries import name_of, named_cause
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..widgets.controls import complain, tooltip
from ..widgets.icons import icon


class ProblemCommands:
    """Makes an action for each, and runs it as a job."""

    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        self._window, self._session, self._files = window, session, files
        self.actions: dict[str, QAction] = {}
        """By title."""
        self._commands: dict[QAction, Command] = {}
        self._derivations: dict[QAction, Action] = {}
        session.status_changed.connect(self.refresh)

    def fill(self, file: QMenu, exports: QAction, edit: QMenu, bar: QToolBar) -> None:
        """Put the open study's actions in place of the last one's. In the `file` menu, they go before `exports`."""
        for action in self.actions.values():
            for holder in (edit, file, bar):
                holder.removeAction(action)
            action.deleteLater()
        self.actions, self._commands, self._derivations = {}, {}, {}
        window, session = self._window, self._session
        for number, key in enumerate(table_import.table_keys(session)):
            name = name_of(session.study, key)
            file.insertAction(exports, self._make(f"Import {name}…", "" if number else "Ctrl+I"))
            edit.addAction(self._make(f"Paste {name}", "" if number else "Ctrl+Shift+V"))
            for title, act in (
                (f"Import {name}…", table_import.import_table),
                (f"Paste {name}", table_import.paste_table),
            ):
                self.actions[title].triggered.connect(lambda *, act=act, key=key: act(window, session, key))
        for command in session.study.problem.commands:
            action = self._make(command.title)
            action.setToolTip(tooltip(command.hint))
            action.triggered.connect(partial(self._run, command))
            self._commands[action] = command
            for holder in (edit, bar) if command.button else (edit,):
                holder.addAction(action)
        for owner in registry().problems.values():
            for derivation in (
                each for each in owner.actions if self._holds(owner, partial(each.applies, session.study.problem))
            ):
                action = self._make(derivation.title)
                action.triggered.connect(
                    lambda *, owner=owner, derivation=derivation: self._files.derive(owner, derivation)
                )
                self._derivations[action] = derivation
                for holder in (edit, bar) if derivation.button else (edit,):
                    holder.addAction(action)
        self.recolour()
        self.refresh()

    def _holds(self, owner: Problem, condition: Callable[[], object]) -> bool:
        try:
            with blaming(owner):
                return bool(condition())
        except (PluginError, StudyError) as error:
            QTimer.singleShot(0, self._window, partial(self._warn, str(error)))
            return False

    def _warn(self, sentence: str) -> None:
        if sentence != self._session.side_trouble:
            self._session.warn(sentence)

    def _make(self, title: str, key: str = "") -> QAction:
        action = self.actions[title] = QAction(title.replace("&", "&&"), self._window)
        action.setShortcut(QKeySequence(key))
        action.setIconVisibleInMenu(False)
        return action

    def recolour(self) -> None:
        for declared in (self._commands, self._derivations):
            for action, each in declared.items():
                action.setIcon(icon(each.icon))

    def refresh(self) -> None:
        """Enable the actions by the answer that is shown, even an old one, so that they do not flicker in a drag."""
        shown, problem = self._session.shown, self._session.study.problem
        for action, command in self._commands.items():
            action.setEnabled(shown is not None and self._holds(problem, partial(command.enabled, shown.result)))
        for action in self._derivations:
            action.setEnabled(shown is not None)

    def _run(self, command: Command, checked: bool = False) -> None:
        session = self._session
        if not (session.shown and session.up_to_date):
            return
        problem, shown = session.study.problem, session.shown

        def act(control: Control) -> Generator[Any, None, Changes | Point]:
            with blaming(problem):
                outcome: Any = command.act(shown.result)
                changes = yield from steps_of(outcome, control)
                if not isinstance(changes, Mapping | Point):
                    raise wrong_answer(command.act, kind_of(changes), "a dict of stored values by path")
            return changes

        def apply(made: Changes | Point) -> None:
            if isinstance(made, Point):
                session.go_to_earlier(made, shown)
            else:
                session.edit(made, command.title)

        start_for_study(
            session,
            Job[Changes | Point](act, command.title),
            apply,
            lambda error: complain(self._window, f"{command.title}: {named_cause(session.study, error)}."),
        )
