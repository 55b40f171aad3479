"""Sweeps and tolerance studies: what varies, what is required, and the histograms and the yield."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout, QWidget
from shiboken6 import isValid

from locuslab.engine import Cancelled, Control
from locuslab.errors import StudyError
from locuslab.explore import statistics
from locuslab.explore.scores import Condition
from locuslab.explore.sweeping import SweepTable, sweep_job
from locuslab.explore.variations import Plan
from locuslab.jobs import Job, Task
from locuslab.plugin import Figure, Table
from locuslab.study import Study

from ..io.exporting import Exporting
from ..panels.table_view import TableView
from ..plots.figure import FigureChart
from ..state.playback import Playback
from ..state.session import Session
from ..state.study_view import PlotChoice
from ..widgets.controls import label, tooltip
from ..widgets.theme import Theme
from ..workers.outcomes import EXPECTED
from .rows import ConditionLine, Lines, NumberLine, Offer, Picker, SpanLine, in_words

_TOLERANCE, _STEPS, _UNIFORM = "tolerance", "steps", "uniform"


class VariationLine(SpanLine):
    """A setting, and how it varies: within a tolerance, in even steps, or at random over a range."""

    def __init__(self) -> None:
        self.way = Picker("Way", {_TOLERANCE: "±", _STEPS: "steps", _UNIFORM: "random"})
        self.way.setToolTip(tooltip("± is a normal distribution, whose tolerance is three standard deviations."))
        self.steps = NumberLine("Steps", "11")
        self.steps.setToolTip(tooltip("How many values"))
        self.steps.setFixedWidth(self.steps.width() * 2 // 3)
        super().__init__()
        self.box.insertWidget(1, self.steps)
        self.box.insertWidget(2, self.way)
        self.way.activated.connect(self.propose)

    def propose(self) -> None:
        super().propose()
        self.steps.setVisible(self.way.key == _STEPS)
        for widget in (self.low, self.to):
            widget.setVisible(self.way.key != _TOLERANCE)
        self.high.setAccessibleName("Tolerance" if self.way.key == _TOLERANCE else "To")
        if self.way.key == _TOLERANCE and self.key:
            self.high.show_value(float(f"{abs(self.variable.value) / 100 or 0.1:.1g}"))

    def text(self) -> str:
        """Return the variation as `sweep` takes it. Raises `StudyError`."""
        if self.way.key == _TOLERANCE:
            return f"±{self.number(self.high)!r}"
        _, low, high = self.span()
        if self.way.key == _UNIFORM:
            return f"uniform:{low!r}:{high!r}"
        return f"{low!r}:{high!r}:{self.steps.value(self._offer.study, self.variable.label, whole=True):.0f}"


class Swept(NamedTuple):
    """A finished sweep, with all that the page shows of it."""

    table: SweepTable
    verdict: str
    spreads: Table
    histograms: Sequence[Figure]


def _sweeping(
    study: Study, plan: Plan, out: Path | None, conditions: Sequence[Condition], control: Control
) -> Generator[Any, None, Swept]:
    table = yield from sweep_job(study, plan, out, conditions).steps(control)
    spreads = statistics.spreads(study, table)
    histograms = [each.histogram(conditions) for each in spreads]
    return Swept(
        table, statistics.verdict(table, conditions, plan.is_random), statistics.spread_table(spreads), histograms
    )


class SweepPage(QWidget):
    """Runs a sweep on this machine's cores, as a job. Edits that are made meanwhile do not reach it."""

    title = "Sweep"

    def __init__(self, session: Session, playback: Playback, theme: Theme, exporting: Exporting) -> None:
        super().__init__()
        self._session, self._theme, self._exporting = session, theme, exporting
        self._task: Task[Swept] | None = None
        self._out: Path | None = None
        self._revision: object = None
        self.swept: Swept | None = None
        self.settings = Lines("Vary", "Add a Setting", VariationLine, least=1)
        self.conditions = Lines("A design passes with", "Add a Condition", ConditionLine)
        self.samples = NumberLine("Samples", "1000")
        self.samples.setToolTip(tooltip("How many random designs, at each step of the settings that have steps"))
        self.run, self.into_file, self.export = (
            QPushButton("Sweep"),
            QPushButton("Into a File…"),
            QPushButton("Export…"),
        )
        self.into_file.setToolTip(tooltip("Write each row as it comes. A sweep that was stopped goes on in its file."))
        self.export.setToolTip(tooltip("Export the table, which has a row for each design."))
        self.verdict, self.figure = label(wrap=True), Picker("Histogram")
        self.chart, self.table = FigureChart(session, playback, theme), TableView(session)
        self.chart.setAccessibleName("Histogram")
        self.chart.setMinimumHeight(150)
        self.table.setAccessibleName("Spread of each figure")
        self.table.setMinimumHeight(100)
        for widget in (self.chart, self.table):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._results = QWidget()
        self._lay_out()
        self.run.clicked.connect(lambda: self._session.jobs.cancel(self._task) if self._task else self._start(False))
        self.into_file.clicked.connect(lambda: self._start(True))
        self.export.clicked.connect(lambda: self.swept and exporting.table("sweep", self.swept.table.to_csv))
        self.figure.activated.connect(self._draw)
        session.opened.connect(self._on_opened)
        self._show(None, "")

    def _lay_out(self) -> None:
        buttons, choice, results, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self._results), QVBoxLayout(self)
        for widget in (self.run, self.into_file):
            buttons.addWidget(widget)
        buttons.addStretch()
        buttons.addWidget(self.samples)
        buttons.addWidget(label("samples", "faint"))
        choice.addWidget(self.figure, 1)
        choice.addWidget(self.export)
        results.setContentsMargins(0, 0, 0, 0)
        results.addLayout(choice)
        results.addWidget(self.chart, 2)
        results.addWidget(self.table, 1)
        column.addWidget(self.settings)
        column.addWidget(self.conditions)
        column.addLayout(buttons)
        column.addWidget(self.verdict)
        column.addWidget(self._results, 100)
        column.addStretch(1)

    def renew(self, offer: Offer) -> None:
        self._offer = offer
        self.settings.renew(offer)
        self.conditions.renew(offer)
        if self.swept:
            self._show(self.swept, self.swept.verdict)

    def put_away(self) -> None:
        """Do nothing, since the job goes on in the status bar."""

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.chart.set_theme(theme)
        self._show(self.swept, self.swept.verdict if self.swept else self.verdict.text())

    def _start(self, into_file: bool) -> None:
        study, lines = self._session.study, self.settings.lines
        try:
            vary = {line.variable.path: line.text() for line in lines}
            if len(vary) < len(lines):
                raise StudyError("a setting is chosen twice")
            is_random = any(line.way.key != _STEPS for line in lines)
            plan = Plan.of(study, vary, int(self.samples.value(study, "Sweep", whole=True)) if is_random else None, 0)
            conditions = [line.condition() for line in self.conditions.lines]
        except StudyError as error:
            self._show(self.swept, in_words(error, self._offer))
            return
        out = self._exporting.table_path("sweep") if into_file else None
        if out or not into_file:
            self._begun_at = self._session.document.revision
            job, self._out = Job[Swept](partial(_sweeping, study, plan, out, conditions), "Sweeping"), out
            self._task = self._session.jobs.start(job, self._ended)
            self._show(self.swept, f"Sweeping {plan.count:,} designs…")

    def _ended(self, task: Task[Swept]) -> None:
        self._task, swept = None, self.swept
        try:
            swept, self._revision = task.result(), self._begun_at
            words = swept.verdict
        except Cancelled:
            words = "Stopped. A sweep into a file goes on there when it is started again."
        except EXPECTED as error:
            words = in_words(error, self._offer)
        if isValid(self):
            self._show(swept, words)
        elif self._out:  # this page has gone with its study
            self._session.jobs.announced.emit(f"{self._out.name}: {words}")

    def _on_opened(self) -> None:
        """Nothing will show this study's sweep any more, so it goes on only if it has a file."""
        if self._task and not self._out:
            self._session.jobs.cancel(self._task)

    def _show(self, swept: Swept | None, words: str) -> None:
        self.swept, edited = swept, self._session.document.revision is not self._revision
        self.verdict.setText(
            words + " That was before the study changed." * bool(swept and edited and words == swept.verdict)
        )
        self.run.setText("Cancel" if self._task else "Sweep")
        self.into_file.setEnabled(self._task is None)
        self._results.setVisible(swept is not None)
        if swept:
            judged = [str(number) for number, each in enumerate(swept.histograms) if len(each.series) > 1]
            self.figure.renew({str(number): each.title for number, each in enumerate(swept.histograms)}, judged)
            self.table.show_table(swept.spreads, self._theme)
            self._draw()

    def _draw(self) -> None:
        nothing = Figure("", "", "", [], when_empty="Add a measure to the study, for its histogram.")
        figure = self.swept.histograms[int(self.figure.key)] if self.swept and self.figure.key else nothing
        self.chart.show_figure(figure, PlotChoice(), refit=True)
