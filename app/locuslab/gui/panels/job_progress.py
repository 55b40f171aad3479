"""The part of the status bar that shows a command, an import or an export that takes long, and cancels it."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from locuslab.jobs import Progress

from ..widgets.controls import Readout, styled, tooltip
from ..workers.user_jobs import UserJobs

POLL_MS = 150
"""The time between updates of a progress bar. Work that ends sooner shows none."""


def progress_bar(name: str) -> QProgressBar:
    """Make a bar for the status bar, with the `name` that a screen reader gives it."""
    bar = QProgressBar(textVisible=False)
    bar.setMaximumWidth(140)
    bar.setAccessibleName(name)
    return bar


def show_progress(bar: QProgressBar, progress: Progress) -> None:
    """Fill a bar by the fraction, or let it pulse if there is none."""
    bar.setRange(0, 0 if progress.fraction is None else 100)
    bar.setValue(round(100 * (progress.fraction or 0)))


class JobProgress(QWidget):
    """The title, progress bar and Cancel button of the newest job, with a count of the others."""

    def __init__(self, jobs: UserJobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.words = Readout(self.fontMetrics().horizontalAdvance("0" * 48), Qt.AlignmentFlag.AlignRight)
        self.bar = progress_bar("Progress of the job")
        self.cancel = styled(QToolButton(), "chip")
        self.cancel.setText("Cancel")
        self.cancel.clicked.connect(self._cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.words, self.bar, self.cancel):
            layout.addWidget(widget)
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show)
        jobs.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if not self._jobs.tasks:
            self._poll.stop()
            self.hide()
        elif self.isVisible():
            self._show()
        elif not self._poll.isActive():
            self._poll.start()

    def _show(self) -> None:
        *others, task = self._jobs.tasks
        detail = "cancelling…" if task.cancelled else task.progress.text
        words = f"{task.job.title}: {detail}" if detail else f"{task.job.title}…"
        self.words.setText(words + (f" (and {len(others)} more)" if others else ""))
        show_progress(self.bar, task.progress)
        self.cancel.setEnabled(not task.cancelled)
        self.cancel.setToolTip(tooltip(f"Stop “{task.job.title}”"))
        self.show()

    def _cancel(self) -> None:
        if self._jobs.tasks:
            self._jobs.cancel(self._jobs.tasks[-1])
