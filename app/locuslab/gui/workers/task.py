"""One piece of work at a time on a thread, such as an install, with its log and its outcome."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from locuslab.engine import Control
from locuslab.host.children import Log

Work = Callable[[Log, Control], Any]

_GRACE = 5  # seconds in which a cancelled task may tidy up


class Task(QObject):
    logged = Signal(str)
    ended = Signal(object)  # what the work returned, or the exception that it raised
    _returned = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self._control = Control()
        self._returned.connect(self._end)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def start(self, work: Work) -> None:
        self._control = Control()
        self._thread = threading.Thread(target=self._run, args=(work, self._control), daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._control.cancel()

    def stop(self) -> None:
        """Cancel, and wait a while."""
        self.cancel()
        if self._thread:
            self._thread.join(_GRACE)

    def _log(self, line: str) -> None:
        with suppress(RuntimeError):  # the window is gone
            self.logged.emit(line)

    def _run(self, work: Work, control: Control) -> None:
        try:
            outcome = work(self._log, control)
        except Exception as error:
            outcome = error
        with suppress(RuntimeError):
            self._returned.emit(outcome)

    def _end(self, outcome: Any) -> None:
        self._thread = None
        self.ended.emit(outcome)
