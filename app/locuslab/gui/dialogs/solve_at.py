"""A small window that finds every solution at one value of a variable, and keeps up with the study."""

import math
from dataclasses import dataclass, field

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from locuslab.engine import ANGLE, Cancelled, Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Angle, CurveResult, Number, Reading, Table
from locuslab.plugin.curves.views import solution_table
from locuslab.plugin.view.plots import unit_text
from locuslab.study import Study, solve_at

from ..panels.tables import TableView
from ..state.session import Session
from ..widgets.controls import Choices, IconButton, label, tooltip
from ..widgets.theme import Theme
from ..workers.latest import LatestWorker

_SLOW_MS = 150
_BLANK = Table("", (), (), "")


@dataclass(eq=False)
class _Question:
    study: Study
    result: CurveResult
    variable: str
    value: float
    control: Control = field(default_factory=Control)


class SolveAt(QDialog):
    _answered = Signal(object, object)  # the question, and a table or a sentence

    def __init__(self, parent: QWidget, session: Session, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Solve at a Value")
        self._session, self.theme = session, theme
        self._lane = LatestWorker(self._answer)
        self._question: _Question | None = None
        self.variable, self.value = Choices("Variable"), QLineEdit()
        self.variable.setToolTip(tooltip("The variable to hold"))
        self.value.setAccessibleName("Value")
        self.value.setToolTip(tooltip("A number or a formula"))
        self._unit, self.verdict = label(role="faint"), label(wrap=True)
        self.take = QPushButton("At the cursor", autoDefault=False)
        self.take.setToolTip(tooltip("Take the value that the variable has at the cursor."))
        self.table = TableView(session)
        self.table.setAccessibleName("Solutions")
        row = QHBoxLayout()
        for widget in (label("Every solution with"), self.variable, label("="), self.value, self._unit, self.take):
            row.addWidget(widget)
        row.addWidget(IconButton("content-copy", "Copy the solutions", self.table.copy))
        layout = QVBoxLayout(self)
        layout.addLayout(row)
        layout.addWidget(self.verdict)
        layout.addWidget(self.table, 1)
        self.resize(560, 280)
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._slow.timeout.connect(lambda: self._show("Searching…"))
        self._answered.connect(self._on_answered)
        self.variable.activated.connect(self._take_cursor)
        self.take.clicked.connect(self._take_cursor)
        self.value.textEdited.connect(self._ask)
        self.finished.connect(self._lane.cancel)
        self.destroyed.connect(self._lane.close)
        session.status_changed.connect(self._refresh)
        session.cursor_moved.connect(self.table.show_cursor)

    @property
    def _result(self) -> CurveResult | None:
        shown = self._session.shown
        return shown.result if shown and isinstance(shown.result, CurveResult) else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._question = None
        self._refresh()

    def _refresh(self) -> None:
        result = self._result
        if not self.isVisible() or (self._question and self._question.result is result):
            return
        if result and result.variables != [self.variable.itemText(k) for k in range(self.variable.count())]:
            self.variable.clear()
            self.variable.addItems(result.variables)
            self._take_cursor()
        else:
            self._ask()

    def _take_cursor(self) -> None:
        if result := self._result:
            name, cursor = self.variable.currentText(), self._session.cursor
            value = cursor[name] if cursor else (result.ranges[name].low + result.ranges[name].high) / 2
            self.value.setText(f"{result.quantity(name).shown(value):.6g}")
        self._ask()

    def _ask(self) -> None:
        shown, result, name = self._session.shown, self._result, self.variable.currentText()
        self._question = None
        self._slow.stop()
        if not (shown and result):
            self._show("The study is not solved.")
            return
        angular = result.ranges[name].unit == ANGLE
        number = Angle(0) if angular else Number(0)
        self._unit.setText(unit_text(result.ranges[name].unit, result.length_unit))
        try:
            value = number.read(number.from_text(self.value.text()), Reading(shown.study.parameters))
        except StudyError as error:
            self._show(f"The value: {error.cause}.")
            return
        self._question = _Question(shown.study, result, name, math.radians(value) if angular else value)
        if self.table.rows.table.rows:  # its rows lead to points of curves that may be gone
            self.table.setEnabled(False)
        self._slow.start()
        self._lane.submit(self._question, patience=0)

    def _answer(self, question: _Question) -> None:
        try:
            solutions = solve_at(question.study, question.variable, question.value, control=question.control)
            with blaming(question.study.problem):
                self._answered.emit(question, solution_table(question.result, solutions))
        except (PluginError, StudyError) as error:
            self._answered.emit(question, f"{error.cause if isinstance(error, StudyError) else error}.")
        except Cancelled:
            pass

    def _on_answered(self, question: _Question, answer: Table | str) -> None:
        if question is self._question:
            self._slow.stop()
            self._show(answer)

    def _show(self, answer: Table | str) -> None:
        self.verdict.setText(answer if isinstance(answer, str) else answer.title + ".")
        self.table.show_table(_BLANK if isinstance(answer, str) else answer, self.theme)
        self.table.setEnabled(True)
        self.table.show_cursor()
