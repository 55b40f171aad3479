"""Keep a copy of unsaved work, and find the copies that a killed process left."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from locuslab import folders
from locuslab.errors import PluginError
from locuslab.study import Study
from locuslab.writing import write_atomically

from .document import Document
from .session import Session

_DELAY_MS = 1000


def _folder() -> Path:
    return folders.home() / "autosave"


def _lock(copy: Path) -> QLockFile:
    """Return the lock that is held for as long as the process that owns a copy lives."""
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Orphan(NamedTuple):
    """Unsaved work that a process left behind, and the file that holds it."""

    document: Document
    copy: Path


def _written(copy: Path) -> float:
    """Return when a file was last written, or 0 if another window has taken it away."""
    try:
        return copy.stat().st_mtime
    except OSError:
        return 0.0


def orphans() -> Iterator[Orphan]:
    """Yield the unsaved work of ended processes, newest first.

    A copy that cannot be opened now, perhaps for want of its plugin, is left alone.
    """
    for copy in sorted(_folder().glob("*.json"), key=_written, reverse=True):
        lock = _lock(copy)
        if not lock.tryLock(0):
            continue
        lock.unlock()
        try:
            stored = json.loads(copy.read_bytes())
            path = Path(stored["path"]) if stored["path"] else None
            study = Study.from_text(stored["text"], str(path or ""))
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, PluginError):
            continue
        document = Document(study, path, unsaved=True)
        if "fingerprint" in stored:
            document.fingerprint = stored["fingerprint"]
        elif path and _written(path) > _written(copy):  # an earlier LocusLab made the copy, and kept no fingerprint
            document.fingerprint = ""
        yield Orphan(document, copy)


class Autosave(QObject):
    """Writes a copy of the session's unsaved work within a second of each edit."""

    failed = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._copy = _folder() / f"{uuid.uuid4().hex}.json"
        self._lock = _lock(self._copy)
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._on_due)
        session.study_changed.connect(self._schedule)
        session.view_changed.connect(self._schedule)

    def _on_due(self) -> None:
        if self._session.dragging:
            self._timer.start()
        else:
            self.write()

    def _schedule(self) -> None:
        if not self._timer.isActive():  # restarting it would put off the copy for as long as edits keep coming
            self._timer.start()

    def write(self) -> bool:
        """Bring the copy up to date now, and return whether that worked."""
        document = self._session.document
        try:
            if not document.modified:
                self._copy.unlink(missing_ok=True)
                return True
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            text = document.whole.in_folder(None).to_text()
            stored = {"path": str(document.path or ""), "text": text, "fingerprint": document.fingerprint}
            write_atomically(self._copy, json.dumps(stored).encode())
        except OSError as error:
            self.failed.emit(f"Autosave failed: {error.strerror}")
            return False
        return True

    def close(self) -> None:
        self._timer.stop()
        self._session.study_changed.disconnect(self._schedule)
        self._session.view_changed.disconnect(self._schedule)
        with suppress(OSError):
            self._copy.unlink(missing_ok=True)
        self._lock.unlock()
