"""The optimiser: what may change, what is wanted, and the design before and after."""

import math

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from locuslab.errors import StudyError
from locuslab.explore.optimising import EQUAL, GREATEST, LEAST, Goal, Optimum, optimise
from locuslab.explore.scores import RELATIONS
from locuslab.jobs import Task
from locuslab.plugin import Row, Table, listed
from locuslab.plugin.view.plots import with_suffix

from ..panels.table_view import TableView
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..widgets.controls import label
from ..widgets.theme import Theme
from .rows import ConditionLine, Lines, Offer, SpanLine, in_words

_SENSES = {GREATEST: "greatest", LEAST: "least", EQUAL: "equal to"}
_NOTHING = Table("", (), (), "")


class OptimisePage(QWidget):
    """Starts the optimiser as a job, and makes its design one undo step."""

    title = "Optimise"

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._theme = session, theme
        self._task: Task[Optimum] | None = None
        self._optimum: Optimum | None = None
        self._given = _NOTHING
        self.settings = Lines("Change, within bounds", "Add a Setting", SpanLine, least=1)
        self.goal = ConditionLine(_SENSES)
        self.conditions = Lines("While keeping", "Add a Condition", ConditionLine)
        self.run, self.take = QPushButton("Optimise"), QPushButton("Take It Anyway")
        self.verdict, self.table = label(wrap=True), TableView(session)
        self.table.setAccessibleName("Before and after")
        self.table.setMinimumHeight(150)
        buttons, column = QHBoxLayout(), QVBoxLayout(self)
        buttons.addWidget(self.run)
        buttons.addWidget(self.take)
        buttons.addStretch()
        for widget in (self.settings, label("So as to make", "heading"), self.goal, self.conditions):
            column.addWidget(widget)
        column.addLayout(buttons)
        column.addWidget(self.verdict)
        column.addWidget(self.table, 1)
        self.run.clicked.connect(self._start_or_cancel)
        self.take.clicked.connect(self._apply)
        session.jobs.changed.connect(self._show_button)
        self._show("", _NOTHING)

    def renew(self, offer: Offer) -> None:
        self._offer = offer
        self.settings.renew(offer)
        self.goal.renew(offer)
        self.conditions.renew(offer)
        if self._optimum and self._session.document.revision is not self._revision:
            self._show("", _NOTHING)

    def put_away(self) -> None:
        """Do nothing, since the job goes on in the status bar."""

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.table.show_table(self._given, theme)

    @property
    def busy(self) -> bool:
        return self._task in self._session.jobs.tasks

    def _show_button(self) -> None:
        self.run.setText("Cancel" if self.busy else "Optimise")
        if not self.busy and self.verdict.text() == "Optimising…":
            self.verdict.setText("Stopped, and the study is as it was.")

    def _start_or_cancel(self) -> None:
        if self._task and self.busy:
            self._session.jobs.cancel(self._task)
            return
        self._session.store_pose()
        try:
            spans, goal = [line.span() for line in self.settings.lines], Goal(*self.goal.condition())
            job = optimise(self._session.study, spans, goal, [line.condition() for line in self.conditions.lines])
        except StudyError as error:
            self._fail(error)
            return
        self._task = start_for_study(self._session, job, self._found, self._fail)
        self._show("Optimising…", _NOTHING)
        self._show_button()

    def _fail(self, error: Exception) -> None:
        self._show(in_words(error, self._offer), _NOTHING)

    def _found(self, optimum: Optimum) -> None:
        variables, scores = self._offer.variables, self._offer.scores
        headings = {key: each.heading for key, each in scores.items()} | {
            key: each.heading for key, each in variables.items()
        }
        rows = [
            Row(
                (
                    headings[key],
                    *("–" if math.isnan(value) else float(f"{value:.7g}") for value in (before, optimum.after[key])),
                )
            )
            for key, before in optimum.before.items()
        ]
        missed = [
            f"{scores[name].merit.label.lower()} {RELATIONS[relation]} {with_suffix(f'{value:g}', scores[name].unit)}"
            for name, relation, value in optimum.missed
        ]
        words = f"No design was found with {listed(missed)}. This came nearest, and is not applied." if missed else ""
        words = words or f"This is the best of {optimum.designs:,} designs that were tried. Undo takes it back."
        if bounded := [variables[path].label for path in optimum.at_bounds]:
            words += f" At a bound: {listed(bounded)}."
        words += "".join(f" But note: {warning}" for warning in optimum.warnings[:2])
        self._show(words, Table("Before and after", ("", "Before", "After"), rows, units_by_row=True), optimum)
        if not missed:
            self._apply()

    def _apply(self) -> None:
        optimum, self._optimum = self._optimum, None  # or the edit would clear the table
        if optimum:
            self._session.edit(optimum.changes, "Optimise")
            self._optimum, self._revision = optimum, self._session.document.revision
            self.take.hide()
            self.verdict.setText(self.verdict.text().replace(", and is not applied", ""))

    def _show(self, words: str, table: Table, optimum: Optimum | None = None) -> None:
        self._optimum, self._given, self._revision = optimum, table, self._session.document.revision
        self.verdict.setText(words)
        self.take.setVisible(bool(optimum and optimum.missed))
        self.table.show_table(table, self._theme)
