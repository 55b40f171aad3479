"""Bring a table into a study: from a file, or from the clipboard."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from locuslab.engine import Control
from locuslab.host import blaming
from locuslab.jobs import Job
from locuslab.plugin import TableFile

from ..state.form_entries import name_of
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..widgets.controls import complain
from ..workers.outcomes import cause_of

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


def table_keys(session: Session) -> list[str]:
    """Return the keys of the open study's settings that take a table."""
    return [key for key, setting in session.study.problem.settings.items() if isinstance(setting, TableFile)]


def import_table(parent: QWidget, session: Session, key: str) -> None:
    """Ask for a file, and take it as the table of the setting `key`."""
    document, patterns = session.document, f"Tables ({' '.join(f'*{each}' for each in EXTENSIONS)});;All files (*)"
    folder = str(document.path.parent) if document.path else ""
    if name := QFileDialog.getOpenFileName(parent, f"Import {name_of(session.study, key)}", folder, patterns)[0]:
        take_file(parent, session, key, Path(name))


def take_file(parent: QWidget, session: Session, key: str, path: Path) -> None:
    """Take a file as the table of the setting `key`. The study keeps its path."""
    _take(parent, session, key, path.absolute().as_posix(), "Import")


def paste_table(parent: QWidget, session: Session, key: str) -> None:
    """Take the clipboard's text as the table of the setting `key`. The study keeps the text itself."""
    text = QGuiApplication.clipboard().text().replace("\r\n", "\n").replace("\r", "\n")
    if text.strip():
        _take(parent, session, key, text.rstrip("\n") + "\n", "Paste")
    else:
        complain(parent, "The clipboard holds no text. Copy the cells with their header, and paste again.")


def _take(parent: QWidget, session: Session, key: str, stored: str, verb: str) -> None:
    """Read a table in the background, and put it into the study. One that cannot be read changes nothing."""
    before, name = session.study, name_of(session.study, key)

    def read(control: Control) -> bool:
        study = before.replace({key: stored})
        setting, _, sheet = study.lookup(key)
        assert isinstance(setting, TableFile)
        with blaming(study.problem):
            sheet.records(setting.columns(study.settings, study.length_unit))
        return study != before

    def apply(changed: bool) -> None:
        if changed:
            session.edit({key: stored}, f"{verb} {name}")
        else:  # the same file, which may hold other numbers by now
            session.solve()

    def refuse(error: Exception) -> None:
        complain(parent, f"{name} cannot be taken from this table.\n\n{cause_of(error)}")

    start_for_study(session, Job(read, f"{verb} {name}"), apply, refuse)
