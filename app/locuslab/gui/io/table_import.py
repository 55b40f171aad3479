"""Bring a table into a study: from a file, or from the clipboard."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import TableFile

from ..state.form_entries import name_of
from ..state.session import Session
from ..widgets.controls import complain

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")


def table_keys(session: Session) -> list[str]:
    return [key for key, setting in session.study.problem.settings.items() if isinstance(setting, TableFile)]


def import_table(parent: QWidget, session: Session, key: str) -> None:
    document, patterns = session.document, f"Tables ({' '.join(f'*{each}' for each in EXTENSIONS)});;All files (*)"
    folder = str(document.path.parent) if document.path else ""
    if name := QFileDialog.getOpenFileName(parent, f"Import {name_of(session.study, key)}", folder, patterns)[0]:
        take_file(parent, session, key, Path(name))


def take_file(parent: QWidget, session: Session, key: str, path: Path) -> None:
    _take(parent, session, key, path.absolute().as_posix(), "Import")


def paste_table(parent: QWidget, session: Session, key: str) -> None:
    text = QGuiApplication.clipboard().text().replace("\r\n", "\n").replace("\r", "\n")
    if text.strip():
        _take(parent, session, key, text.rstrip("\n") + "\n", "Paste")
    else:
        complain(parent, "The clipboard holds no text. Copy the cells with their header, and paste again.")


def _take(parent: QWidget, session: Session, key: str, stored: str, verb: str) -> None:
    """A table that cannot be read changes nothing."""
    name = name_of(session.study, key)
    try:
        study = session.study.replace({key: stored})
        setting, _, sheet = study.lookup(key)
        assert isinstance(setting, TableFile)
        with blaming(study.problem):
            sheet.records(setting.columns(study.settings, study.length_unit))
        same = study == session.study
        session.solve() if same else session.edit({key: stored}, f"{verb} {name}")
    except (StudyError, PluginError) as error:
        complain(parent, f"{name} cannot be taken from this table.\n\n{getattr(error, 'cause', error)}")
