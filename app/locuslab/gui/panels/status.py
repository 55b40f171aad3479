"""The status bar: the answer in words, its residual, and progress and Cancel for whatever takes long."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QStatusBar, QToolButton

from locuslab.plugin import CurveResult

from ..state.session import Session
from ..widgets.controls import Readout, action_button, styled, tooltip
from ..workers.solver import Phase
from .job_progress import POLL_MS, JobProgress, progress_bar, show_progress


class _Link(Readout):
    """A readout that can be clicked."""

    clicked = Signal()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.text():
            self.clicked.emit()


class StatusBar(QStatusBar):
    """The bar at the foot of the window, which states the answer or the progress towards it."""

    def __init__(self, session: Session, offers: Sequence[QAction]) -> None:
        """Make the bar. Each of the `offers` shows as a button while it is enabled."""
        super().__init__()
        self._session = session
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.answer = Readout()
        self.residual = _Link(self.fontMetrics().horizontalAdvance("0" * 26), Qt.AlignmentFlag.AlignRight, faint=True)
        self.residual.setCursor(Qt.CursorShape.PointingHandCursor)
        self.progress = progress_bar("Progress")
        self.job = JobProgress(session.jobs)
        self.cancel = styled(QToolButton(), "chip")
        self.cancel.setText("Cancel")
        self.cancel.setToolTip(tooltip("Stop solving"))
        self.cancel.clicked.connect(session.cancel)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 8)
        self.addWidget(self.answer, 1)
        self.offers = [styled(action_button(action), "chip") for action in offers]
        for widget in (*self.offers, self.progress, self.cancel, self.job, self.residual):
            self.addPermanentWidget(widget)
        self.job.hide()
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        self._show_answer()
        session.status_changed.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        if not session.busy:
            self._poll.stop()
            self._show_answer()
        elif not self._poll.isActive() or session.up_to_date:
            self._poll.start()  # a quick answer replaces the last one with nothing flickering between them

    def _show_answer(self) -> None:
        shown, trouble = self._session.shown, self._session.trouble
        self.progress.hide()
        self.cancel.hide()
        for button in self.offers:
            button.setVisible(button.defaultAction().isEnabled())
        self.answer.setText(shown.summary if shown else trouble.message if trouble else "")
        result = shown.result if shown else None
        if isinstance(result, CurveResult) and result.solved:
            self.residual.setText(
                f"Residual {result.max_residual:.1e}" + (" (by callback)" if result.fallback_reason else "")
            )
            slow = (
                f" The equations run slowly, in Python, because {result.fallback_reason}."
                if result.fallback_reason
                else ""
            )
            self.residual.setToolTip(
                tooltip(f"The most by which any equation fails, at any point. Click to plot it.{slow}")
            )
        else:
            self.residual.setText("")

    def _show_progress(self) -> None:
        status = self._session.solver.running
        if status is None:
            return
        self.answer.setText(status.progress.text)
        if not self._session.up_to_date:
            self.residual.setText("")
        show_progress(self.progress, status.progress)
        self.progress.show()
        self.cancel.setVisible(status.phase not in (Phase.LOADING, Phase.COMPILING))
