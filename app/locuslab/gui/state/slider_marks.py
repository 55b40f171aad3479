"""Ask the plugin for its sliders' marks, in the background, whenever the user rests."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from locuslab.engine import Control
from locuslab.host import blaming
from locuslab.jobs import Job, Task
from locuslab.plugin import Mark, Point, Result

from ..workers.window_runner import window_runner
from .session import Session

_REST_MS = 250

_Found = tuple[str, Sequence[Mark]]


def _find(result: Result, cursor: Point | None, control: Control) -> Generator[_Found, None, None]:
    """Yield each slider's path with its marks."""
    with blaming(result.problem):
        for path, marks in result.problem.marks(result, cursor, control):
            yield path, [replace(mark, value=float(mark.value)) for mark in marks]


class SliderMarks(QObject):
    """The values at which the answer changes in kind, for the present study and the cursor's branch."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.marks: dict[str, Sequence[Mark]] = {}
        """The marks that have been found so far, by the path of their setting."""
        self.busy = False
        self._task: Task[None] | None = None
        self._runner = window_runner(self, "marks")
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._begin)
        for signal in (session.status_changed, session.cursor_moved, session.drag_ended):
            signal.connect(self._review)

    def close(self) -> None:
        """Stop looking for marks, for good."""
        self._rest.stop()
        self._runner.close()

    def _subject(self) -> tuple[object, int | None] | None:
        """Return what the marks depend on, or None while the present study has no answer."""
        session = self._session
        if not (session.shown and session.up_to_date):
            return None
        return session.shown.result.settings, session.cursor.branch if session.cursor else None

    def _review(self) -> None:
        subject = self._subject()
        if self._task and subject != self._task.subject:
            self._runner.cancel_all()
            self._task, self.marks = None, {}
            self.changed.emit()
        if self._task is None:
            self.busy = subject is not None
            if subject is None:
                self._rest.stop()
            elif not self._rest.isActive():
                self._rest.start()

    def _begin(self) -> None:
        session, subject = self._session, self._subject()
        if session.shown and subject and not (session.busy or session.dragging):
            job = Job[None](partial(_find, session.shown.result, session.cursor))
            self._task = Task(job, self._on_end, self._on_found, subject)
            self._runner.supersede(self._task)

    def _on_found(self, found: _Found) -> None:
        path, marks = found
        self.marks[path] = marks
        self.changed.emit()

    def _on_end(self, task: Task[None]) -> None:
        if task is self._task and not task.cancelled:
            self.busy = False
            if task.error:
                self._session.warn(f"The sliders could not be marked. {task.error}")
