"""Join the document, the state of the solve and the cursor, and tell the views when any of them changes."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Abandoned, Job, Task
from locuslab.plugin import Changes, Drive, Item, Point, Renamed
from locuslab.study import Study
from locuslab.study.presentation import Presentation

from ..workers.drag_jobs import DragJobs
from ..workers.requests import Answer, PoseSource, SolveRequest
from ..workers.solver import Solver
from ..workers.user_jobs import UserJobs
from ..workers.window_runner import window_runner
from . import stored_pose
from .cursor import Cursor
from .document import Document
from .ghosts import Ghosts
from .solve import SolveState, Trouble

_REST_MS = 200


class _Drag(NamedTuple):
    edit: str
    cursor: Point | None  # where it was when the drag began
    shown: Presentation | None  # the answer that was on show then
    driven: bool = False  # has the drag moved the cursor, rather than changed the study?


class Session(QObject):
    """What every view watches, and the only way in which one edits the study.

    The rules are in three models that know neither Qt nor threads: `Document`, `SolveState` and `Cursor`.
    """

    opened = Signal()
    study_changed = Signal()
    view_changed = Signal()  # the user has chosen other plots
    shown_changed = Signal()  # other curves, or none
    status_changed = Signal()  # also when only the words about the same curves change
    cursor_moved = Signal()
    drag_ended = Signal()
    solve_ended = Signal()  # with an answer or an error, and not by being cancelled

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.solver = Solver(partial(window_runner, self), self._on_answer, self._on_end)
        self.jobs = UserJobs(self)
        self._drag_jobs = DragJobs(window_runner(self, "drag"), self._drag_job_ended)
        self.ghosts = Ghosts(self)
        self.playing = False
        self._resting = QTimer(self, singleShot=True, interval=_REST_MS)
        self._resting.timeout.connect(self._at_rest)
        self._reset(document)

    def _reset(self, document: Document) -> None:
        self.document, self._solve, self._cursor = document, SolveState(), Cursor()
        self._drag: _Drag | None = None

    @property
    def study(self) -> Study:
        """The study as it is now, also in the middle of a drag."""
        return self.document.study

    @property
    def shown(self) -> Presentation | None:
        """The newest answer. None before the first, and while there is `trouble`."""
        return self._solve.shown

    @property
    def trouble(self) -> Trouble | None:
        """Why there is no answer, if solving failed or was cancelled."""
        return self._solve.trouble

    @property
    def side_trouble(self) -> str:
        """What failed without harm to the curves that are shown."""
        return self._solve.side_trouble

    @property
    def busy(self) -> bool:
        """Whether the solver has more to come for the present study."""
        return self._solve.busy or self._drag_jobs.busy

    @property
    def up_to_date(self) -> bool:
        """Whether what is shown is an answer for the present study."""
        return self._solve.up_to_date

    @property
    def may_search_harder(self) -> bool:
        """Whether `search_harder` would do anything."""
        return self._solve.may_search_harder

    @property
    def cursor(self) -> Point | None:
        """The cursor's point, or None if no curve is shown."""
        return self._cursor.point

    @property
    def cursor_items(self) -> tuple[Item, ...]:
        """The scene's items that move with the cursor."""
        return self._cursor.items

    @property
    def dragging(self) -> bool:
        """Whether a drag is under way, whose edits will make one undo step."""
        return self._drag is not None

    def open(self, document: Document) -> None:
        """Put another document in place of the open one, and solve it."""
        self.solver.cancel()
        self._drag_jobs.cancel()
        self._reset(document)
        self.ghosts.clear()
        self.opened.emit()
        self.shown_changed.emit()
        self.cursor_moved.emit()
        self._study_changed()

    def close(self) -> None:
        """Stop all background work, for good."""
        self.solver.close()
        self._drag_jobs.close()
        self.jobs.close()

    def edit(self, changes: Changes, name: str = "") -> None:
        """Make one undo step, or within a drag a part of one. Raises `StudyError`, and then nothing has changed."""
        self._end_released_drag()
        self._edit(changes, name)

    def _edit(self, changes: Changes, name: str = "") -> None:
        pose = self._cursor_pose()
        posed = stored_pose.with_pose(self.study, pose, self._cursor.moved)
        study = posed.replace(changes)
        if study == posed:
            return
        if isinstance(renamed := changes.get("measures"), Renamed):
            self.document.view = self.document.view.renamed(renamed.names)
        if self._drag:
            self.document.draft(study)
        else:
            self.document.amend(posed)
            self.document.commit(study, name or "Edit")
        self._study_changed(PoseSource.CURSOR if pose and pose.keys().isdisjoint(changes) else PoseSource.STUDY)

    def convert(self, study: Study, name: str) -> None:
        """Make one undo step to a study of another problem type, for which the whole window is set up anew."""
        self.document.commit(study, name)
        self.open(self.document)

    def step_history(self, steps: int) -> None:
        """Undo (-1) or redo (1)."""
        self._end_released_drag()
        if self._drag:
            return
        problem = self.study.problem
        self.document.step(steps)
        if self.study.problem is not problem:
            self.open(self.document)
        else:
            self._solve.recall(self.study)
            self._study_changed()

    def begin_drag(self, name: str) -> None:
        """Gather the edits from now until `end_drag` into one undo step of this name."""
        self._end_released_drag()
        self.store_pose()
        self._drag = _Drag(name, self.cursor, self.shown)

    def drive(self, drive: Drive) -> None:
        """Within a drag, move the cursor by one of the variables."""
        if self._drag and self.shown and (point := self._cursor.driven(self.shown, drive)):
            self._drag = self._drag._replace(driven=True)
            self.go_to(point)

    def edit_later(self, job: Job[Changes]) -> None:
        """Within a drag, make the changes that a job works out in the background."""
        self._drag_jobs.start(job)

    def let_go(self, keep: bool = True) -> None:
        """End the drag as soon as the changes that are still being worked out have been made."""
        if keep and self._drag_jobs.busy:
            self._drag_jobs.then = self.end_drag
        else:
            self.end_drag(keep)

    def _end_released_drag(self) -> None:
        """Whatever the user does next is no part of a drag that still waits for its last changes."""
        if self._drag_jobs.then:
            self.end_drag()

    def end_drag(self, keep: bool = True) -> None:
        """End the drag now, if there is one. Unless it is kept, the study and the cursor go back to where they were."""
        self._drag_jobs.cancel()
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
            self._finish_drag()
        elif drag.driven and drag.cursor:
            self.go_to_earlier(drag.cursor, drag.shown)
        elif dragged is not self.study:
            self._study_changed()
        self.drag_ended.emit()

    def _drag_job_ended(self, task: Task[Changes]) -> None:
        try:
            with suppress(StudyError), blaming(self.study.problem):  # after a refusal the handle stays where it is
                self._edit(task.result())
        except PluginError as error:
            self.report(error)
        self.status_changed.emit()

    def _finish_drag(self) -> None:
        """Let the last frame's answer stand, unless the drag's answers were hurried."""
        latest = self._solve.latest
        if latest and latest.dragging and self._hurries():
            self._study_changed(latest.pose_source)
            return
        if latest:
            self.solver.catch_up(latest)
        self.study_changed.emit()
        self._store_displaced_pose()

    def _hurries(self) -> bool:
        with suppress(PluginError, StudyError), blaming(self.study.problem):  # the solve reports it
            return self.study.problem.hurries(self.study.settings)
        return False

    def store_pose(self) -> None:
        """Write the cursor's pose into the study, if it has been moved, without making that an edit."""
        if not self._cursor.moved or self._drag:
            return
        self.document.amend(stored_pose.with_pose(self.study, self._cursor_pose(), moved=True))
        if self.shown and self.cursor and not self.shown.seed:
            self._study_changed()  # an answer that had no pose to start from says so, and that no longer holds
        else:
            self.study_changed.emit()

    def go_to_earlier(self, point: Point, answer: Presentation | None) -> None:
        """Move the cursor to a point of an answer, or if that has been replaced since, to the nearest that is shown."""
        if self.shown is answer:
            self.go_to(point)
        elif self.shown and (nearest := self._cursor.nearest(self.shown, point)):
            self.go_to(nearest)

    def go_to(self, point: Point) -> None:
        """Move the cursor to a point of the shown curves."""
        shown = self.shown
        if shown is None:
            return
        self._resting.start()
        refocused = shown.scene_for(point) is not shown.scene_for(self.cursor)
        try:
            self._cursor.move_to(shown, point)
        except (PluginError, StudyError) as error:
            self.report(error)
            return
        if refocused:
            self.shown_changed.emit()
        self.cursor_moved.emit()

    def advance(self, laps: float) -> None:
        """Move the cursor by a share of its branch, in the direction of play."""
        try:
            point = self._cursor.advanced(self.shown, laps, self.playing) if self.shown else None
        except (Exception, SystemExit) as error:  # a residual that runs by callback is called here
            self.report(error)
            return
        if point:
            self.go_to(point)

    def solve(self) -> None:
        """Solve the present study again."""
        self.solver.request(self._solve.request(self.study, PoseSource.UNCHANGED, self.dragging))
        self.status_changed.emit()

    def search_harder(self) -> None:
        """Search again on a larger budget. What is shown stays meanwhile."""
        if request := self._solve.request_harder():
            self.solver.search(request)
            self.status_changed.emit()

    def cancel(self) -> None:
        """Stop solving. Curves that were already traced for this study stay."""
        before = self.trouble
        self.solver.cancel()
        self._solve.cancel()
        self._announce_status(before)

    def report(self, error: BaseException) -> None:
        """Show an exception in place of the answer."""
        before = self.trouble
        self._solve.fail(error)
        self._announce_status(before)

    def warn(self, sentence: str) -> None:
        """Show a sentence beside the answer, until the next answer comes."""
        self._solve.side_trouble = sentence
        self.status_changed.emit()

    def _at_rest(self) -> None:
        """Let the form show the pose that is drawn."""
        if not self.playing:
            self.store_pose()

    def _study_changed(self, pose_source: PoseSource = PoseSource.STUDY) -> None:
        request = self._solve.request(self.study, pose_source, self.dragging)
        self.study_changed.emit()
        if request is self._solve.latest:  # a view may have edited the study again
            self.solver.request(request)
            self.status_changed.emit()

    def _cursor_pose(self) -> Changes:
        """Return the changes that store the cursor's pose: none if that is out of date, or would replace a formula."""
        pose = self._pose_at(self.cursor) if self._solve.pose_is_current else {}
        return {} if stored_pose.is_formula(self.study, pose) else pose

    def _pose_at(self, point: Point | None) -> Changes:
        try:
            return stored_pose.pose_at(self.shown, point)
        except PluginError as error:
            self.report(error)
            return {}

    def _store_displaced_pose(self) -> None:
        """If an edit pushed the mechanism off the pose that it carried along, store the pose in which it now stands.

        This completes that edit's undo step. It is the one way in which an answer leads to a change of the study.
        """
        if self._drag or self._cursor.moved or not (self.shown and self._solve.answers_carried_pose):
            return
        posed = stored_pose.with_pose(self.study, self._pose_at(self.shown.seed), moved=False)
        if posed is not self.study:
            self.document.amend(posed)
            self._study_changed()

    def _on_answer(self, answer: Answer) -> None:
        if not self._solve.wants(answer.request):
            return
        if arrival := self._solve.accept(answer, self.dragging):
            try:
                self._cursor.follow(arrival, self.playing)
            except (Exception, SystemExit) as error:
                self.report(error)
            else:
                self.shown_changed.emit()
                self.cursor_moved.emit()
        self.status_changed.emit()
        self._store_displaced_pose()

    def _on_end(self, request: SolveRequest, error: BaseException | None) -> None:
        before, was_busy = self.trouble, self.busy
        self._solve.end(request, error)
        stopped = isinstance(error, Cancelled)
        if was_busy != self.busy or isinstance(error, Abandoned) or (error and not stopped):
            self._announce_status(before)
        if not stopped:
            self.solve_ended.emit()

    def _announce_status(self, trouble_before: Trouble | None) -> None:
        """Tell the views of a new status, and that the curves are gone if new trouble has replaced them."""
        if self.trouble is not trouble_before:
            self._cursor.clear()
            self.shown_changed.emit()
            self.cursor_moved.emit()
        self.status_changed.emit()
