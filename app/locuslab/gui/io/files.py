"""New, Open, Save, Export and recovery: the questions that they ask, and what they remember."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QWidget

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Action, Exporter, Problem
from locuslab.study import Study, examples, load
from locuslab.study.conversion import converted
from locuslab.study.overwriting import harmless, objection

from ..state.autosave import Autosave, orphans
from ..state.document import Document
from ..state.preferences import Preferences
from ..state.session import Session
from ..widgets.controls import complain, message_box

_Button = QMessageBox.StandardButton

STUDIES = {".locus": "LocusLab study", ".toml": "TOML file"}


def open_document(source: str | Path) -> Document:
    """A file, or an example by name. Raises `StudyError`."""
    study = load(source)
    if Path(source).is_file():
        return Document(study, Path(os.path.realpath(source)))
    return Document(study, example=str(source))


def first_document(preferences: Preferences) -> tuple[Document, str]:
    """The last study, or else the first example; and why the last one did not open, if it did not."""
    trouble = ""
    try:
        if last := preferences.get("last", ""):
            return open_document(last), ""
    except (StudyError, PluginError) as error:
        trouble = f"The last study could not be opened.\n\n{error}"
    name, path = next(iter(examples().items()))
    return Document(load(path), example=name), trouble


class Files(QObject):
    saved = Signal()
    announced = Signal(str)

    def __init__(self, window: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, session, preferences
        self.autosave = Autosave(session)
        self.autosave.failed.connect(self.announced)
        session.opened.connect(self._remember)

    def new(self, type: str) -> None:
        try:
            study = Study.new(type)
            study = study.replace(study.problem.starter)
        except (StudyError, PluginError) as error:
            complain(self._window, f"A new {type} cannot be made. {error}")
            return
        if self.may_discard():
            self._session.open(Document(study))

    def new_from(self, template: str) -> None:
        try:
            study = load(examples().get(template, template))
        except (StudyError, PluginError) as error:
            complain(self._window, str(error))
            return
        if self.may_discard():
            self._session.open(Document(study, example=template))

    def derive(self, owner: Problem, action: Action) -> None:
        """Start the study that a problem type's action makes of the open one, or convert the open one to it."""
        session = self._session
        if session.shown is None or not session.up_to_date:
            return
        result, cursor = session.shown.result, session.cursor
        try:
            if action.in_place:
                session.store_pose()
                former = session.study.in_folder(None)
                with blaming(owner):
                    study = converted(former, action.make(former.to_dict(), result, cursor), action.moves)
                session.convert(study, action.title)
                return
            with blaming(owner):
                study = Study.from_dict(action.make(session.study.to_dict(), result, cursor))
        except (StudyError, PluginError) as error:
            complain(self._window, f"{action.title}: {error}")
            return
        question = f"The new study is made from “{session.document.name}” as it is now. Save that one too, first?"
        if self.may_discard(question, "Go On Without Saving"):
            session.open(Document(study, unsaved=True))

    def open(self, source: str | Path) -> bool:
        """The file is read first, so that a bad one asks no question and costs nothing."""
        try:
            document = open_document(source)
            resaving = document.path == self._session.document.path and self._session.document.modified
            if not self.may_discard():
                return False
            self._session.open(open_document(source) if resaving else document)
        except (StudyError, PluginError) as error:
            complain(self._window, str(error))
            return False
        return True

    def ask_and_open(self) -> None:
        patterns = "Studies (*.locus *.toml);;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open a Study", str(self._folder()), patterns)[0]:
            self.open(Path(name))

    def save(self) -> bool:
        document = self._session.document
        question = f"Another program has changed {document.name}. Replace its changes with yours?"
        if document.path and (not document.changed_outside or self._confirm(question)):
            return self._save_to(document.path)
        return self.save_as()

    def save_as(self) -> bool:
        path = self._ask_where("Save the Study", STUDIES, self._usual_path(next(iter(STUDIES))))
        return path is not None and self._save_to(path)

    def may_discard(self, question: str = "", discard: str = "Discard") -> bool:
        """Offer to save what is unsaved. False if the user would rather stay."""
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

    def export(
        self, formats: Mapping[str, str], write: Callable[[Path], None], exporter: Exporter | None = None
    ) -> None:
        """Ask for a file in one of the formats, which are words by extension. `write` may raise `Cancelled`."""
        document, extension = self._session.document, next(iter(formats))
        studies = document.study, document.saved_study
        # Several exports are CSV files, so each of the problem type's own has its name in the file's.
        ending = f"-{exporter.name}{extension}" if exporter and extension == ".csv" else extension
        suggested = harmless(self._usual_path(ending), studies, document.path, exporter)
        path = self._ask_where("Export", formats, suggested)
        if path is None:
            return
        if cause := objection(path, studies, document.path, exporter):
            complain(self._window, f"{path.name} was not replaced: {cause}. Export to another name.")
        else:
            self._write(path, lambda: write(path), "Exported")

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
        if not self._write(path, lambda: self._session.document.save(path), "Saved"):
            return False
        self.autosave.write()
        self._remember()
        self.saved.emit()
        return True

    def _write(self, path: Path, write: Callable[[], None], done: str) -> bool:
        try:
            write()
        except Cancelled:
            self.announced.emit(f"Cancelled, so {path} was not written")
            return False
        except (OSError, StudyError, PluginError) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "cause", error)
            complain(self._window, f"{path} could not be written: {cause}")
            return False
        self._preferences.set("folder", str(path.parent))
        self.announced.emit(f"{done} {path}")
        return True

    def _remember(self) -> None:
        document = self._session.document
        if document.path:
            self._preferences.remember(document.path)
        if document.path or document.example:
            self._preferences.set("last", str(document.path or document.example))

    def _folder(self) -> Path:
        path = self._session.document.path
        return path.parent if path else Path(self._preferences.get("folder", str(Path.home())))

    def _usual_path(self, ending: str) -> Path:
        """In the study's folder, its name with an ending such as ".csv"."""
        document = self._session.document
        stem = document.path.stem if document.path else document.example or re.sub(r"\W+", "-", document.name)[:60]
        return self._folder() / (stem + ending)

    def _ask_where(self, title: str, formats: Mapping[str, str], suggested: Path) -> Path | None:
        filters = {f"{words} (*{extension})": extension for extension, words in formats.items()}
        name, chosen = QFileDialog.getSaveFileName(self._window, title, str(suggested), ";;".join(filters))
        if not name or Path(name).suffix.lower() in formats:
            return Path(name) if name else None
        path = Path(name + filters.get(chosen, next(iter(formats))))
        # The dialog asked only about the name as it was typed.
        return path if not path.exists() or self._confirm(f"{path.name} already exists. Replace it?") else None

    def _confirm(self, question: str) -> bool:
        box = message_box(self._window, QMessageBox.Icon.Question, question)
        box.setStandardButtons(_Button.Yes | _Button.No)
        box.setDefaultButton(_Button.No)
        return box.exec() == _Button.Yes
