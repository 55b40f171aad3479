"""New, Open, Save, Export and recovery: the questions that they ask, and what they remember."""

import os
import re
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QWidget

from locuslab.engine import Cancelled, Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Job, Task, steps_of
from locuslab.plugin import Action, Exporter, Extra, Problem
from locuslab.plugin.extra import MissingExtra
from locuslab.study import Study, examples, load
from locuslab.study.conversion import converted
from locuslab.study.importing import questions_of
from locuslab.study.overwriting import in_use, numbered

from ..state.autosave import Autosave, orphans
from ..state.document import Document
from ..state.preferences import Preferences
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..widgets.controls import complain, confirm, message_box
from ..workers.outcomes import EXPECTED, cancellation, cause_of
from .opening import file_filters, opening, opening_with
from .questions import Questions

_Button = QMessageBox.StandardButton

STUDIES = {".locus": "LocusLab study", ".toml": "TOML file"}


class Files(QObject):
    """Replaces and saves the session's document, and sees that no unsaved work is lost by that."""

    saved = Signal()
    announced = Signal(str)

    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, session, preferences
        self.autosave = Autosave(session)
        self.autosave.failed.connect(self.announced)
        self._reading: Task[Document] | None = None
        session.opened.connect(self._remember)

    def new(self, type: str) -> None:
        """Start an empty study of the problem type of that name."""
        try:
            study = Study.new(type)
            study = study.replace(study.problem.starter)
        except (StudyError, PluginError) as error:
            complain(self._window, f"A new {type} cannot be made. {error}")
            return
        self._replace(Document(study))

    def new_from(self, template: str) -> None:
        """Start a study from the example of that name, even if a file has the name too."""
        path = examples().get(template, template)
        self._read(Job(lambda control: Document(load(path), example=template), f"Opening {template}"), self._replace)

    def derive(self, owner: Problem, action: Action) -> None:
        """Start the study that a problem type's action makes of the open one, or convert the open one to it."""
        session = self._session
        if session.shown is None or not session.up_to_date:
            return
        result, cursor = session.shown.result, session.cursor
        if action.in_place:
            session.store_pose()
        former = session.study.in_folder(None) if action.in_place else session.study

        def make(control: Control) -> Generator[Any, None, Study]:
            with blaming(owner):
                table = yield from steps_of(action.make(former.to_dict(), result, cursor), control)
                return converted(former, table, action.moves) if action.in_place else Study.from_dict(table)

        def apply(study: Study) -> None:
            question = f"The new study is made from “{session.document.name}” as it is now. Save that one too, first?"
            if action.in_place:
                session.convert(study, action.title)
            elif self.may_discard(question, "Go On Without Saving"):
                session.open(Document(study, unsaved=True))

        self._stop_reading()
        job = Job[Study](make, action.title)
        start_for_study(session, job, apply, lambda error: complain(self._window, f"{action.title}: {error}"))

    def open_table(self, table: Mapping[str, Any]) -> None:
        """Open a study that the open one's answer holds. If there is no file to keep apart, Undo leads back."""
        action = Action("Open", "", bool, lambda *given: table, in_place=self._session.document.path is None)
        self.derive(self._session.study.problem, action)

    def open(self, source: str | Path, *, then: Callable[[], object] = lambda: None) -> None:
        """Open a file or an example in the background, and call `then` if it takes the open study's place.

        The file is read first, so that a bad one asks no question and costs nothing.
        """

        def opened(document: Document) -> None:
            if not self.may_discard():
                return
            if document.changed_outside:  # as when that question has just saved this very file
                document = opening(source).run()
            self._session.open(document)
            self.ask_questions()
            then()

        def offer(extra: Extra) -> None:
            question = f"{Path(source).name} needs {extra.title}, which takes about {extra.megabytes} MB."
            if confirm(self._window, f"{question} Download and install it?"):
                self._read(opening_with(extra, source), opened)

        self._read(opening(source), opened, offer)

    def ask_questions(self) -> None:
        """Ask what the file from which the open study was imported leaves open, if it leaves anything."""
        if questions_of(self._session.study):
            Questions(self._window, self._session).show()

    def ask_and_open(self) -> None:
        """Ask for a study, or a file that a plugin imports, and open it."""
        if name := QFileDialog.getOpenFileName(self._window, "Open a Study", str(self._folder()), file_filters())[0]:
            self.open(Path(name))

    def _read(
        self, job: Job[Document], take: Callable[[Document], object], offer: Callable[[Extra], object] | None = None
    ) -> None:
        """Start the job that reads a document, in place of any earlier one. `offer` gets an extra that it lacks."""

        def ended(task: Task[Document]) -> None:
            if task is not self._reading:
                return
            self._reading = None
            try:
                if task.cancelled:
                    self.announced.emit(cancellation(task.error, "nothing was opened"))
                elif offer and isinstance(task.error, MissingExtra):
                    offer(task.error.extra)
                else:
                    take(task.result())
            except EXPECTED as error:
                complain(self._window, str(error))

        self._stop_reading()
        self._reading = self._session.jobs.start(job, ended)

    def _stop_reading(self) -> None:
        """Drop a file that is still being read, since the user has asked for another study."""
        task, self._reading = self._reading, None
        if task:
            self._session.jobs.cancel(task)

    def _replace(self, document: Document) -> None:
        self._stop_reading()
        if self.may_discard():
            self._session.open(document)

    def save(self) -> bool:
        """Save to the document's file, or ask for one. Return whether it was saved."""
        document = self._session.document
        question = f"Another program has changed {document.name}. Replace its changes with yours?"
        if document.path and (not document.changed_outside or confirm(self._window, question)):
            return self._save_to(document.path)
        return self.save_as()

    def save_as(self) -> bool:
        """Ask for a file and save to it. Return whether the study was saved."""
        path = self._ask_where("Save the Study", STUDIES, self._usual_path(next(iter(STUDIES))))
        return path is not None and self._save_to(path)

    def may_discard(self, question: str = "", discard: str = "Discard") -> bool:
        """Offer to save what is unsaved. Return False if the user would rather keep the document open."""
        self._finish_editing()
        if not self._session.document.modified:
            return True
        question = question or f"Save the changes to “{self._session.document.name}”?"
        box = message_box(self._window, QMessageBox.Icon.Question, question)
        box.setStandardButtons(_Button.Save | _Button.Discard | _Button.Cancel)
        box.button(_Button.Discard).setText(discard)
        box.setDefaultButton(_Button.Save)
        answer = box.exec()
        box.deleteLater()
        return self.save() if answer == _Button.Save else answer == _Button.Discard

    def export_path(self, formats: Mapping[str, str], exporter: Exporter | None = None, name: str = "") -> Path | None:
        """Ask where to export in one of the `formats`, which are titles by extension. Return None for nowhere.

        A file that the study needs is refused. No file is read here, so the job that writes one must first see that it
        is not `filled_in`.
        """
        document, extension = self._session.document, next(iter(formats))
        studies = document.study, document.saved_study
        # Several exports are CSV files, so each of the problem type's own has its name in the file's.
        name = exporter.name if exporter else name
        ending = f"-{name}{extension}" if name and extension == ".csv" else extension
        usual = self._usual_path(ending)
        may_be_filled_in = exporter and exporter.protects and os.path.lexists(usual)
        is_taken = may_be_filled_in or in_use(usual, studies, document.path)
        path = self._ask_where("Export", formats, numbered(usual) if is_taken else usual)
        if path and (cause := in_use(path, studies, document.path)):
            self.refuse_to_replace(path, cause)
            return None
        return path

    def refuse_to_replace(self, path: Path, cause: str) -> None:
        """Tell the user why an export was not written over a file."""
        complain(self._window, f"{path.name} was not replaced: {cause}. Export to another name.")

    def report_writing(self, path: Path, write: Callable[[], object], done: str) -> bool:
        """Call `write`, tell the user how it went, and return whether the file was written."""
        try:
            write()
        except Cancelled as error:
            self.announced.emit(cancellation(error, f"{path} was not written"))
            return False
        except EXPECTED as error:
            complain(self._window, f"{path} could not be written: {cause_of(error)}")
            return False
        self._preferences.set("folder", str(path.parent))
        self.announced.emit(f"{done} {path}")
        return True

    def offer_recovery(self) -> None:
        """Ask about each unsaved study that an earlier start left behind, until one is taken."""
        for document, copy in orphans():
            text = f"LocusLab closed before the changes to “{document.name}” were saved. Recover them?"
            if document.changed_outside:
                text += "\n\nThe file is newer: another program has changed it since. Saving will ask which to keep."
            box = message_box(self._window, QMessageBox.Icon.Question, text)
            recover = box.addButton("Recover", QMessageBox.ButtonRole.AcceptRole)
            discard = box.addButton(_Button.Discard)
            box.setEscapeButton(box.addButton("Ask Next Time", QMessageBox.ButtonRole.RejectRole))
            box.setDefaultButton(recover)
            box.exec()
            box.deleteLater()
            if box.clickedButton() is discard:
                copy.unlink(missing_ok=True)
            elif box.clickedButton() is recover:
                self._session.open(document)
                if self.autosave.write():
                    copy.unlink(missing_ok=True)
                return

    def _finish_editing(self) -> None:
        """Apply what is typed in a field but not yet entered."""
        self._session.end_drag()
        if isinstance(focused := self._window.focusWidget(), QLineEdit):
            focused.editingFinished.emit()

    def _save_to(self, path: Path) -> bool:
        self._finish_editing()
        self._session.store_pose()
        if not self.report_writing(path, lambda: self._session.document.save(path), "Saved"):
            return False
        self.autosave.write()
        self._remember()
        self.saved.emit()
        return True

    def _remember(self) -> None:
        document = self._session.document
        if document.path:
            self._preferences.remember(document.path)
        if document.path or document.example:
            self._preferences.set("last", str(document.path or document.example))

    def _folder(self) -> Path:
        path = self._session.document.path
        path = path or self._session.study.imported_from
        return path.parent if path else Path(self._preferences.get("folder", str(Path.home())))

    def _usual_path(self, ending: str) -> Path:
        """Suggest a file in the study's folder, with the study's name and an ending such as ".csv"."""
        document = self._session.document
        path = document.path or document.study.imported_from
        stem = path.stem if path else document.example or re.sub(r"\W+", "-", document.name)[:60]
        return self._folder() / (stem + ending)

    def _ask_where(self, title: str, formats: Mapping[str, str], suggested: Path) -> Path | None:
        filters = {f"{words} (*{extension})": extension for extension, words in formats.items()}
        name, chosen = QFileDialog.getSaveFileName(self._window, title, str(suggested), ";;".join(filters))
        if not name or Path(name).suffix.lower() in formats:
            return Path(name) if name else None
        path = Path(name + filters.get(chosen, next(iter(formats))))
        # The dialog asked only about the name as it was typed.
        return path if not path.exists() or confirm(self._window, f"{path.name} already exists. Replace it?") else None
