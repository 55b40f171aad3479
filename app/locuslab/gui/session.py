"""The window's model: a document, the answer that is shown for it, and the cursor."""

import math
import traceback
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Changes, CurveResult, Drive, Item, Point
from locuslab.study import Study

from . import motion
from .document import Document
from .presentation import Presentation
from .solver import Job, Solver


class Trouble(NamedTuple):
    """Why there is no answer for the present study."""

    message: str
    details: str = ""
    cancelled: bool = False


class _Drag(NamedTuple):
    edit: str
    cursor: Point | None
    shown: Presentation | None


class Session(QObject):
    opened = Signal()
    study_changed = Signal()
    shown_changed = Signal()  # other curves, or none
    status_changed = Signal()  # also when only the words about the same curves change
    cursor_moved = Signal()
    drag_ended = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.solver = Solver(self)
        self.solver.presented.connect(self._on_presented)
        self.solver.failed.connect(self._on_failed)
        self.solver.finished.connect(self._on_finished)
        self._requested = 0
        self.playing = False
        self._reset(document)

    def _reset(self, document: Document) -> None:
        self.document = document
        self.shown: Presentation | None = None
        """The newest answer. None before the first, and while there is `trouble`."""
        self.trouble: Trouble | None = None
        self.cursor: Point | None = None
        self.cursor_items: tuple[Item, ...] = ()
        self.heading = 1.0
        """Which way along its branch the cursor plays."""
        self.busy = False
        self._solved: Presentation | None = None  # the newest answer that had curves
        self._drag: _Drag | None = None
        self._ignored = self._answered = self._requested  # jobs up to these numbers
        self._posed = self._requested + 1  # the last job whose study set the pose, rather than took the cursor's
        self._carried = 0  # the last job whose study took the cursor's pose
        self._wandered = False  # has the cursor left the study's pose?

    @property
    def study(self) -> Study:
        return self.document.study

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    @property
    def up_to_date(self) -> bool:
        """Is what is shown an answer for the present study?"""
        return self.shown is not None and self._answered == self._requested

    def open(self, document: Document) -> None:
        self.solver.cancel()
        self._reset(document)
        self.opened.emit()
        self.shown_changed.emit()
        self.cursor_moved.emit()
        self._study_changed()

    def edit(self, changes: Changes, name: str = "") -> None:
        """One undo step, or within a drag a part of one. Raises `StudyError`, and then nothing has changed."""
        pose = self._cursor_pose()
        posed = self.study.replace(self._unstored(pose))
        study = posed.replace(changes)
        if study == self.study:
            return
        if self._drag:
            self.document.draft(study)
        else:
            self.document.amend(posed)
            self.document.commit(study, name or "Edit")
        if pose and pose.keys().isdisjoint(changes):
            self._carried = self._requested + 1
        else:
            self._posed = self._requested + 1
        self._study_changed()

    def step_history(self, steps: int) -> None:
        """Undo (-1) or redo (1)."""
        if not self._drag:
            self.document.step(steps)
            self._posed = self._requested + 1
            self._study_changed()

    def begin_drag(self, name: str) -> None:
        self.store_pose()
        self._drag = _Drag(name, self.cursor, self.shown)

    def drive(self, drive: Drive) -> None:
        """Within a drag, move the cursor by one of the variables."""
        if self.cursor and self.shown and isinstance(result := self.shown.result, CurveResult):
            branch, variable = result.branches[self.cursor.branch], result.ranges[drive.variable]
            self.go_to(motion.drive(branch, self.cursor, drive.variable, variable, drive.value))

    def end_drag(self, keep: bool = True) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            return
        dragged = self.study
        self.document.draft(None)
        if dragged is self.study and self.shown is drag.shown and self.cursor is not drag.cursor:  # only driven
            if keep:
                self.document.commit(dragged.replace(self._unstored(self._cursor_pose())), drag.edit)
                self._posed = self._requested + 1
                self._study_changed()
            elif drag.cursor:
                self.go_to(drag.cursor)
        elif keep:
            self.document.commit(dragged, drag.edit)
            self.study_changed.emit()
            self._store_new_pose()
        elif dragged is not self.study:
            self._posed = self._requested + 1
            self._study_changed()
        self.drag_ended.emit()

    def store_pose(self) -> None:
        """Write the cursor's pose into the study, if it has been moved, without making that an edit."""
        if self._wandered and not self._drag and (pose := self._unstored(self._cursor_pose())):
            self.document.amend(self.study.replace(pose))
            self.study_changed.emit()

    def go_to(self, point: Point) -> None:
        self._wandered = True
        self._place_cursor(point)

    def solve(self) -> None:
        self._requested += 1
        self.busy = True
        self.solver.request(Job(self.study, self._requested, self._solved))
        self.status_changed.emit()

    def cancel(self) -> None:
        """Stop solving. Curves that were already traced for this study stay."""
        self.solver.cancel()
        self._ignored, self.busy = self._requested, False
        if self.up_to_date:
            self.status_changed.emit()
        else:
            self._show_trouble(Trouble("Cancelled, so this study is not solved.", cancelled=True))

    def report(self, error: BaseException) -> None:
        """Show an exception in place of the answer."""
        if isinstance(error, StudyError):
            self._show_trouble(Trouble(": ".join(filter(None, (error.key, error.cause)))))
        else:
            message = str(error) if isinstance(error, PluginError) else f"Solving failed. {error!r}"
            self._show_trouble(Trouble(message, "".join(traceback.format_exception(error))))

    def _study_changed(self) -> None:
        self.study_changed.emit()
        self.solve()

    def _cursor_pose(self) -> Changes:
        """Empty while the cursor still belongs to a study whose pose has since been set."""
        return self._pose_at(self.cursor) if self._answered >= self._posed else {}

    def _pose_at(self, point: Point | None) -> Changes:
        if self.shown is None or point is None:
            return {}
        try:
            with blaming(self.study.problem):
                return self.study.problem.pose(self.shown.result, point)
        except PluginError as error:
            self.report(error)
            return {}

    def _unstored(self, pose: Changes) -> Changes:
        """The part of a pose that the study does not say already, so that a formula for it is left alone."""

        def same(new: object, old: object) -> bool:
            numbers = isinstance(new, float) and isinstance(old, float)
            return math.isclose(new, old, rel_tol=1e-9, abs_tol=1e-6) if numbers else new == old  # type: ignore[arg-type]

        return {path: value for path, value in pose.items() if not same(value, self.study.lookup(path)[2])}

    def _store_new_pose(self) -> None:
        """An edit can push a mechanism off the pose that it carried along: the study then takes the new one."""
        if self._drag or not self.shown or not self._carried == self._answered == self._requested:
            return
        if pose := self._unstored(self._pose_at(self.shown.seed)):
            self.document.amend(self.study.replace(pose))
            self._study_changed()

    def _on_presented(self, job: Job, presentation: Presentation) -> None:
        if job.number <= self._ignored or job.number < self._answered:
            return
        before, searched = self.shown, job.number == self._answered
        takes_pose = self._answered < self._posed <= job.number
        self._answered = job.number
        if searched and before and len(before.result.branches) == len(presentation.result.branches):
            self.shown = self._solved = presentation  # the same curves from the same seeds: nothing to draw again
            if self._drag and self._drag.shown is before:
                self._drag = self._drag._replace(shown=presentation)
        elif not (searched and self.trouble):
            try:
                self._show(presentation, searched, takes_pose)
            except (Exception, SystemExit) as error:
                self.report(error)
        self.status_changed.emit()
        self._store_new_pose()

    def _show(self, presentation: Presentation, searched: bool, takes_pose: bool) -> None:
        before, old = self.shown, self.cursor
        self.shown, self.trouble = presentation, None
        if presentation.result.solved:
            self._solved = presentation
        branches, cursor = presentation.result.branches, presentation.seed
        if cursor and old and before and old.values.keys() == cursor.values.keys():
            colour = before.colours[old.branch]
            if searched:
                cursor = branches[old.branch].at_length(old.arc)
            elif not self._pose_at(cursor):
                same = presentation.colours.index(colour) if colour in presentation.colours else 0
                cursor = motion.nearest(branches[same], old.values)
            elif takes_pose:
                self._wandered = False
            elif self.playing:  # it has moved on while this answer was being made
                cursor = motion.nearest(branches[0], old.values)
            if cursor.tangent @ old.tangent < 0:
                self.heading = -self.heading
        self.cursor, self.cursor_items = cursor, tuple(presentation.items_at(cursor))
        self.shown_changed.emit()
        self.cursor_moved.emit()

    def _on_failed(self, job: Job, error: BaseException) -> None:
        if job.number > self._ignored and job.number >= self._answered:
            self.report(error)

    def _on_finished(self, job: Job) -> None:
        if job.number == self._requested:
            self.busy = False
            self.status_changed.emit()

    def _show_trouble(self, trouble: Trouble) -> None:
        self.shown, self.trouble, self.cursor, self.cursor_items = None, trouble, None, ()
        self.shown_changed.emit()
        self.cursor_moved.emit()
        self.status_changed.emit()

    def _place_cursor(self, point: Point) -> None:
        if self.shown is None:
            return
        try:
            self.cursor, self.cursor_items = point, tuple(self.shown.items_at(point))
        except (PluginError, StudyError) as error:
            self.report(error)
        else:
            self.cursor_moved.emit()
