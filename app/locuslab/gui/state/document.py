"""The study being edited, where it is saved, and its history."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from locuslab.errors import PluginError, StudyError
from locuslab.reading import read_at_most
from locuslab.study import Study
from locuslab.study.files import MAX_FILE_BYTES

from .study_view import StudyView

_STEPS_KEPT = 1000

_UNREADABLE = "unreadable"


class _State(NamedTuple):
    study: Study
    edit: str  # the name of the edit that led here
    identity: object  # survives `amend`, so that storing a pose does not count as an unsaved change


def _fingerprint(path: Path | None) -> str:
    """A digest of a file's bytes, which is the same in every process. Empty if there is no such file.

    A file that cannot be read has `_UNREADABLE`, and so counts as changed: it is not replaced without a question.
    """
    if path is None or not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return ""
    try:
        return hashlib.sha256(read_at_most(path, MAX_FILE_BYTES)).hexdigest()
    except StudyError:
        return _UNREADABLE


class Document:
    """An open study with its undo history and its file. It needs no Qt."""

    def __init__(self, study: Study, path: Path | None = None, example: str = "", unsaved: bool = False) -> None:
        self.path = path
        self.example = example
        self._states = [_State(study, "", object())]
        self._at = 0
        self._saved = None if unsaved else self._states[0].identity
        self._draft: Study | None = None
        self.view = self._saved_view = StudyView.of(study)
        """The plots and the camera. They are saved with the study, but are no part of its history."""
        self.saved_study = study
        """The study as it was opened or last saved."""
        self.fingerprint = _fingerprint(path)
        """That of the file as it was when the study was opened or saved."""

    @property
    def study(self) -> Study:
        return self._draft or self._states[self._at].study

    @property
    def revision(self) -> object:
        """A token for the present step of the history. It changes with each edit, but not when a pose is stored."""
        return self._states[self._at].identity

    @property
    def name(self) -> str:
        """What the window's title calls the document."""
        if self.path:
            return self.path.name
        imported = self.study.imported_from
        return self.study.title or self.example or (imported.stem if imported else "Untitled")

    @property
    def modified(self) -> bool:
        """Whether there is anything to lose: an edit, or in a study that has a file, a choice of plots."""
        if self._draft is not None or self._states[self._at].identity is not self._saved:
            return True
        return self.path is not None and self.view.worth_saving != self._saved_view.worth_saving

    @property
    def whole(self) -> Study:
        """The study with its view, as it is saved."""
        return self.view.stored_in(self.study)

    @property
    def changed_outside(self) -> bool:
        """Whether another program has written the file since it was opened or saved."""
        return _fingerprint(self.path) not in ("", self.fingerprint)

    @property
    def undo_name(self) -> str:
        """The name of the edit that Undo would take back, or "" if there is none."""
        return self._states[self._at].edit if self._at else ""

    @property
    def redo_name(self) -> str:
        return self._states[self._at + 1].edit if self._at + 1 < len(self._states) else ""

    def draft(self, study: Study | None) -> None:
        """Hold a study in the middle of a drag, outside the history. None drops it."""
        self._draft = study

    def commit(self, study: Study, edit: str) -> None:
        """Make a study the next step of the history."""
        self._draft = None
        if study != self.study:
            self._states = [*self._states[: self._at + 1][-_STEPS_KEPT:], _State(study, edit, object())]
            self._at = len(self._states) - 1

    def amend(self, study: Study) -> None:
        """Change the present step in place."""
        self._states[self._at] = self._states[self._at]._replace(study=study)

    def reread(self) -> None:
        """Read the history again with the plugins as they are now.

        Steps that no longer read are dropped. If the present one does not, this raises `StudyError` or `PluginError`.
        """
        present, states = self._states[self._at], []
        for state in self._states:
            try:
                states.append(state._replace(study=state.study.reread()))
            except (StudyError, PluginError):
                if state is present:
                    raise
        self._states, self._at = states, [state.identity for state in states].index(present.identity)

    def step(self, steps: int) -> None:
        """Undo (-1) or redo (1)."""
        self._at = min(max(self._at + steps, 0), len(self._states) - 1)

    def save(self, path: Path) -> None:
        """Write the study to a file, which becomes the document's. Raises `OSError`, and then nothing has changed."""
        self.whole.save(path)
        self._saved_view = self.view
        path = Path(os.path.realpath(path))
        self.path, self.example, self.fingerprint = path, "", _fingerprint(path)
        self._saved, self.saved_study = self._states[self._at].identity, self.study
