"""Ask the plugin for its sliders' marks, in the background, whenever the user rests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, QTimer, Signal

from locuslab.engine import Cancelled, Control
from locuslab.host import blame
from locuslab.plugin import Mark, Point, Result

from ..workers.latest import LatestWorker
from .session import Session

_REST_MS = 250


@dataclass(eq=False)
class _Task:
    result: Result
    cursor: Point | None
    control: Control = field(default_factory=Control)

    @property
    def subject(self) -> tuple[object, int | None]:
        return self.result.settings, self.cursor.branch if self.cursor else None


class SliderMarks(QObject):
    changed = Signal()
    _found = Signal(object, str, object)
    _ended = Signal(object, object)  # the task, and an exception or None

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.marks: dict[str, Sequence[Mark]] = {}
        """By path. They are always those of the present study."""
        self.busy = False
        self._task: _Task | None = None
        self._lane = LatestWorker[_Task](self._run)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._begin)
        self._found.connect(self._on_found)
        self._ended.connect(self._on_ended)
        for signal in (session.status_changed, session.cursor_moved, session.drag_ended):
            signal.connect(self._review)

    def close(self) -> None:
        self._rest.stop()
        self._lane.close()

    def _wanted(self) -> _Task | None:
        session = self._session
        return _Task(session.shown.result, session.cursor) if session.shown and session.up_to_date else None

    def _review(self) -> None:
        wanted = self._wanted()
        if self._task and (wanted is None or wanted.subject != self._task.subject):
            self._lane.cancel()
            self._task, self.marks = None, {}
            self.changed.emit()
        if self._task is None:
            self.busy = wanted is not None
            if wanted is None or not self._rest.isActive():
                self._rest.start() if wanted else self._rest.stop()

    def _begin(self) -> None:
        if not (self._session.busy or self._session.dragging) and (task := self._wanted()):
            self._task = task
            self._lane.submit(task)

    def _run(self, task: _Task) -> None:
        problem, fault = task.result.problem, None
        try:
            for path, marks in problem.marks(task.result, task.cursor, task.control):
                task.control.check()
                self._found.emit(task, path, [replace(mark, value=float(mark.value)) for mark in marks])
        except Cancelled:
            return
        except (Exception, SystemExit) as error:
            fault = blame(problem, error)
        self._ended.emit(task, fault)

    def _on_found(self, task: _Task, path: str, marks: Sequence[Mark]) -> None:
        if task is self._task:
            self.marks[path] = marks
            self.changed.emit()

    def _on_ended(self, task: _Task, fault: BaseException | None) -> None:
        if task is self._task:
            self.busy = False
            if fault:
                self._session.warn(f"The sliders could not be marked. {fault}")
