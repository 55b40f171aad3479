"""The window's model: a document, the answer that is shown for it, and the cursor."""

import traceback
from collections import deque
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Changes, CurveResult, Drive, Item, Point
from locuslab.study import Study
from locuslab.study.presentation import Presentation

from ..workers.solver import Job, Solver
from . import motion, stored_pose
from .document import Document
from .ghosts import Ghosts

_REST_MS = 200
_ANSWERS_KEPT = 32
_HARDER, _HARDEST = 4, 256  # times the effort


class Trouble(NamedTuple):
    """Why there is no answer for the present study."""

    message: str
    details: str = ""
    cancelled: bool = False


class _Drag(NamedTuple):
    edit: str
    cursor: Point | None
    driven: bool = False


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
        self.solver.stuck.connect(self._on_stuck)
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        self._resting.timeout.connect(self._at_rest)
        self._requested = 0
        self.playing = False
        self.ghosts = Ghosts(self)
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
        self.side_trouble = ""
        """What failed without harm to the curves that are shown, such as the search for more."""
        self._solved: Presentation | None = None  # the newest answer that had curves
        self._history: deque[Presentation] = deque(maxlen=_ANSWERS_KEPT)  # so that undo brings back the colours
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
        self.ghosts.clear()
        self.opened.emit()
        self.shown_changed.emit()
        self.cursor_moved.emit()
        self._study_changed()

    def edit(self, changes: Changes, name: str = "") -> None:
        """One undo step, or within a drag a part of one. Raises `StudyError`, and then nothing has changed."""
        pose = self._cursor_pose()
        posed = stored_pose.with_pose(self.study, pose, self._wandered)
        study = posed.replace(changes)
        if study == posed:
            return
        if self._drag:
            self.document.draft(study)
        else:
            self.document.amend(posed)
            self.document.commit(study, name or "Edit")
        self._study_changed(carries_pose=bool(pose) and pose.keys().isdisjoint(changes))

    def convert(self, study: Study, name: str) -> None:
        """One undo step to a study of another problem type, for which the whole window is set up anew."""
        self.document.commit(study, name)
        self.open(self.document)

    def step_history(self, steps: int) -> None:
        """Undo (-1) or redo (1)."""
        if self._drag:
            return
        problem = self.study.problem
        self.document.step(steps)
        if self.study.problem is not problem:
            self.open(self.document)
        else:
            self._solved = next((each for each in self._history if each.study is self.study), self._solved)
            self._study_changed()

    def begin_drag(self, name: str) -> None:
        self.store_pose()
        self._drag = _Drag(name, self.cursor)

    def drive(self, drive: Drive) -> None:
        """Within a drag, move the cursor by one of the variables."""
        if self._drag and self.cursor and self.shown:
            result = self.shown.result
            self._drag = self._drag._replace(driven=True)
            branch, variable = result.branches[self.cursor.branch], result.ranges[drive.variable]
            self.go_to(motion.drive(branch, self.cursor, drive.variable, variable, drive.value))

    def end_drag(self, keep: bool = True) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            return
        dragged = self.study
        self.document.draft(None)
        if keep and drag.driven:
            self.document.commit(stored_pose.with_pose(dragged, self._pose_at(self.cursor), moved=True), drag.edit)
            self._study_changed()
        elif keep:
            self.document.commit(dragged, drag.edit)
            self.solver.catch_up(self._requested)
            self.study_changed.emit()
            self._store_new_pose()
        elif drag.driven and drag.cursor:
            self.go_to(drag.cursor)
        elif dragged is not self.study:
            self._study_changed()
        self.drag_ended.emit()

    def store_pose(self) -> None:
        """Write the cursor's pose into the study, if it has been moved, without making that an edit."""
        if self._wandered and not self._drag:
            self.document.amend(stored_pose.with_pose(self.study, self._cursor_pose(), moved=True))
            # An answer that had no pose to start from says so, and that no longer holds.
            self._study_changed() if self.shown and self.cursor and not self.shown.seed else self.study_changed.emit()

    def go_to(self, point: Point) -> None:
        self._wandered = True
        self._resting.start()
        self._place_cursor(point)

    def solve(self) -> None:
        self._requested += 1
        self.busy = True
        self.solver.request(Job(self.study, self._requested, self._solved, self.dragging))
        self.status_changed.emit()

    @property
    def may_search_harder(self) -> bool:
        result = self.shown.result if self.shown and self.up_to_date and not self.busy else None
        if not isinstance(result, CurveResult) or result.coverage != "partial" or result.degenerate:
            return False
        return result.effort == 1 or (result.exhausted and result.effort < _HARDEST)

    def search_harder(self) -> None:
        """Search again on a larger budget. What is shown stays meanwhile."""
        if self.shown and self.may_search_harder:
            self.busy, self._ignored, result = True, self._requested - 1, self.shown.result
            job = Job(self.shown.study, self._requested, self.shown, effort=_HARDER * result.effort, seeds=result)
            self.solver.search_again(job)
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

    def warn(self, sentence: str) -> None:
        self.side_trouble = sentence
        self.status_changed.emit()

    def _at_rest(self) -> None:
        """Let the form show the pose that is drawn."""
        if not self.playing:
            self.store_pose()

    def _study_changed(self, carries_pose: bool = False) -> None:
        """The study either took its pose from the cursor, or has one of its own that the cursor must take."""
        if carries_pose:
            self._carried = self._requested + 1
        else:
            self._posed = self._requested + 1
        self.study_changed.emit()
        self.solve()

    def _cursor_pose(self) -> Changes:
        """Empty if the cursor must not pose the study: it belongs to an earlier pose, or would replace a formula."""
        pose = self._pose_at(self.cursor) if self._answered >= self._posed else {}
        return {} if stored_pose.is_formula(self.study, pose) else pose

    def _pose_at(self, point: Point | None) -> Changes:
        try:
            return stored_pose.pose_at(self.shown, point)
        except PluginError as error:
            self.report(error)
            return {}

    def _store_new_pose(self) -> None:
        """An edit can push a mechanism off the pose that it carried along: the study then takes the new one."""
        if self._drag or not self.shown or not self._carried == self._answered == self._requested:
            return
        posed = stored_pose.with_pose(self.study, self._pose_at(self.shown.seed), moved=False)
        if posed is not self.study and not self._wandered:
            self.document.amend(posed)
            self._study_changed()

    def _on_presented(self, job: Job, presentation: Presentation) -> None:
        if job.number <= self._ignored or job.number < self._answered:
            return
        before, searched = self.shown, job.number == self._answered
        takes_pose = self._answered < self._posed <= job.number
        self._answered, self.side_trouble = job.number, ""
        if presentation.result.searched and presentation.result.solved and not self._drag:
            self._history.appendleft(presentation)
        if searched and before and presentation.looks_like(before):
            self.shown = presentation  # nothing to draw again
            self._solved = presentation if presentation.result.solved else self._solved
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
        if cursor and old and before and list(old.values) == list(cursor.values):
            colour = before.colours[old.branch]
            if (
                searched
                and old.branch < len(branches)
                and branches[old.branch].length == before.result.branches[old.branch].length
            ):
                cursor = branches[old.branch].at_length(old.arc)
            elif searched or not self._pose_at(cursor):
                same = presentation.colours.index(colour) if colour in presentation.colours else 0
                cursor = motion.nearest(branches[same], old.values)
            elif takes_pose:
                self._wandered = False
            elif self.playing:  # it has moved on while this answer was being made
                cursor = motion.nearest(branches[0], old.values)
            else:
                self._wandered = False
            if cursor.tangent @ old.tangent < 0:
                self.heading = -self.heading
        elif takes_pose:
            self._wandered = False
        self.cursor, self.cursor_items = cursor, tuple(presentation.items_at(cursor))
        self.shown_changed.emit()
        self.cursor_moved.emit()

    def _on_failed(self, job: Job, error: BaseException) -> None:
        if job.number <= self._ignored or job.number < self._answered:
            return
        if job.number == self._answered and isinstance(error, StudyError):
            self.side_trouble = f"The search for more branches stopped: {error.cause}."
        else:
            self._ignored = max(self._ignored, job.number - 1)  # a search for an earlier study may still answer
            self.report(error)

    def _on_stuck(self, plugin: str) -> None:
        sentence = f"The '{plugin}' plugin's code did not return, and was given up."
        if self.trouble and self.trouble.cancelled:
            self._show_trouble(self.trouble._replace(message=f"{self.trouble.message} {sentence}"))
        else:
            self.warn(sentence)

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
        refocused = self.shown.scene_for(point) is not self.shown.scene_for(self.cursor)
        try:
            self.cursor, self.cursor_items = point, tuple(self.shown.items_at(point))
        except (PluginError, StudyError) as error:
            self.report(error)
        else:
            if refocused:
                self.shown_changed.emit()
            self.cursor_moved.emit()
