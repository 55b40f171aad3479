"""The state of the solve: which study was asked about last, and which answer is shown. It needs no Qt.

Answers come from other threads, late and out of order. Each carries the request that it answers, and `SolveState`
decides from that whether it is still worth showing. It starts no work and never changes a study.
"""

import itertools
import traceback
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.jobs import Abandoned
from locuslab.plugin import CurveResult
from locuslab.study import Study
from locuslab.study.presentation import Presentation

from ..workers.requests import Answer, PoseSource, SolveRequest

_ANSWERS_KEPT = 32
_HARDER, _HARDEST = 4, 256  # times the effort

# Shared by all states, so that an answer for a document that has been closed is older than any request of the next.
_numbers = itertools.count(1)


class Arrival(NamedTuple):
    """A change of the answer that is shown, as the cursor needs to know it."""

    shown: Presentation
    before: Presentation | None
    same_study: bool
    """Whether both answer the same request, as a trace and its search do."""
    sets_pose: bool
    """Whether it is the first answer since the study stated a pose of its own."""


class Trouble(NamedTuple):
    """Why there is no answer for the present study."""

    message: str
    details: str = ""
    cancelled: bool = False


class SolveState:
    """What has been asked and answered for one document."""

    def __init__(self) -> None:
        self.shown: Presentation | None = None
        """The newest answer. None before the first, and while there is `trouble`."""
        self.trouble: Trouble | None = None
        self.side_trouble = ""
        """What failed without harm to the curves that are shown, such as the search for more."""
        self.busy = False
        """Whether more is to come for the latest request."""
        self.latest: SolveRequest | None = None
        self._answer: Answer | None = None  # the newest that was accepted
        self._oldest_wanted = next(_numbers)  # whatever comes for an earlier request is dropped
        self._solved: Presentation | None = None  # the newest answer that had curves
        self._history: deque[Presentation] = deque(maxlen=_ANSWERS_KEPT)  # so that undo brings back the colours

    @property
    def up_to_date(self) -> bool:
        """Whether what is shown answers the latest request."""
        return self.shown is not None and self.latest is not None and self._is_answered(self.latest)

    @property
    def pose_is_current(self) -> bool:
        """Whether an answer has come since the study last stated a pose. Until then the cursor is in an older one."""
        return bool(self._answer and self.latest and self._answer.request.pose_number == self.latest.pose_number)

    @property
    def answers_carried_pose(self) -> bool:
        """Whether what is shown answers the latest request, and that was an edit which carried the cursor's pose."""
        return self.up_to_date and self.latest is not None and self.latest.pose_source is PoseSource.CURSOR

    @property
    def may_search_harder(self) -> bool:
        """Whether the search has ended without a proof, and a larger budget might give one."""
        result = self.shown.result if self.shown and self.up_to_date and not self.busy else None
        if not isinstance(result, CurveResult) or result.coverage != "partial" or result.degenerate:
            return False
        return result.effort == 1 or (result.exhausted and result.effort < _HARDEST)

    def request(self, study: Study, pose_source: PoseSource, dragging: bool = False) -> SolveRequest:
        """Make the request for a study, which is now the latest."""
        number = next(_numbers)
        pose_number = self.latest.pose_number if self.latest and pose_source is not PoseSource.STUDY else number
        self.latest, self.busy = SolveRequest(study, number, pose_source, pose_number, self._solved, dragging), True
        return self.latest

    def request_harder(self) -> SolveRequest | None:
        """Make the request to search the shown study on a larger budget, or return None if that would not help."""
        if not (self.shown and self.latest and self.may_search_harder):
            return None
        shown, self.busy, self._oldest_wanted = self.shown, True, self.latest.number
        effort = _HARDER * shown.result.effort
        return replace(
            self.latest, study=shown.study, previous=shown, dragging=False, effort=effort, seeds=shown.result
        )

    def recall(self, study: Study) -> None:
        """Let the next request start from the answer that this very study once had, if that is still kept."""
        self._solved = next((each for each in self._history if each.study is study), self._solved)

    def wants(self, request: SolveRequest) -> bool:
        """Return whether news of a request still matters: it was not cancelled, and no later one is answered."""
        return request.number >= self._oldest_wanted

    def accept(self, answer: Answer, dragging: bool = False) -> Arrival | None:
        """Take in an answer. Return the change if there is something new to draw."""
        request, presentation = answer.request, answer.presentation
        if not self.wants(request):
            return None
        before, same_study, pose_was_current = self.shown, self._is_answered(request), self.pose_is_current
        follows_partial = self._answer is not None and self._answer.partial
        self._answer, self._oldest_wanted, self.side_trouble = answer, request.number, ""
        if presentation.result.searched and presentation.result.solved and not (dragging or answer.partial):
            self._history.appendleft(presentation)
        if same_study and self.trouble:  # showing the first answer failed, and a second would hide why
            return None
        self.shown, self.trouble = presentation, None
        if presentation.result.solved:
            self._solved = presentation
        if same_study and before and not (answer.partial or follows_partial) and presentation.looks_like(before):
            return None
        return Arrival(presentation, before, same_study, self.pose_is_current and not pose_was_current)

    def end(self, request: SolveRequest, error: BaseException | None = None) -> None:
        """Note that the solver has no more for a request, because it is done or because of an `error`."""
        if isinstance(error, Abandoned) and error.plugin:
            self._note_stuck(error.plugin)
        if isinstance(error, Cancelled):  # whoever cancelled it has moved on
            return
        if self.latest and request.number == self.latest.number:
            self.busy = False
        if error is None or not self.wants(request):
            return
        if self._is_answered(request) and isinstance(error, StudyError):
            self.side_trouble = f"The search for more branches stopped: {error.cause}."
        else:
            self._oldest_wanted = request.number  # a search for an earlier study may still answer
            self.fail(error)

    def cancel(self) -> None:
        """Drop all that is still to come. An answer for the latest request stays."""
        if self.busy and self.shown and not self.shown.result.branches:
            self.side_trouble = "Cancelled before anything was found."
        self._oldest_wanted, self.busy = next(_numbers), False
        if not self.up_to_date:
            self.shown, self.trouble = None, Trouble("Cancelled, so this study is not solved.", cancelled=True)

    def fail(self, error: BaseException) -> None:
        """Show an exception in place of the answer."""
        self.shown = None
        if isinstance(error, StudyError):
            self.trouble = Trouble(": ".join(filter(None, (error.key, error.cause))))
        else:
            message = str(error) if isinstance(error, PluginError) else f"Solving failed. {error!r}"
            self.trouble = Trouble(message, "".join(traceback.format_exception(error)))

    def _is_answered(self, request: SolveRequest) -> bool:
        return self._answer is not None and self._answer.request.number == request.number

    def _note_stuck(self, plugin: str) -> None:
        sentence = f"The '{plugin}' plugin's code did not return, and was given up."
        if self.trouble and self.trouble.cancelled:
            self.trouble = self.trouble._replace(message=f"{self.trouble.message} {sentence}")
        else:
            self.side_trouble = sentence
