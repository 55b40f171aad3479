"""A small window that finds every solution at one value of a variable, and keeps up with the study."""

import math
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from locuslab.engine import ANGLE, Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Job, Task
from locuslab.plugin import Angle, CurveResult, Number, Table
from locuslab.plugin.curves.views import solution_table
from locuslab.plugin.view.plots import unit_text
from locuslab.study import Study, solve_at

from ..panels.table_view import TableView
from ..state.session import Session
from ..widgets.controls import Choices, IconButton, label, tooltip
from ..widgets.theme import Theme
from ..workers.outcomes import cause_of
from ..workers.window_runner import window_runner

_SLOW_MS = 150
_BLANK = Table("", (), (), "")


def _solutions(study: Study, result: CurveResult, variable: str, value: float, control: Control) -> Table:
    """Return the table of every solution at a value. Raises `StudyError`, `PluginError` or `Cancelled`."""
    solutions = solve_at(study, variable, value, control=control)
    with blaming(study.problem):
        return solution_table(result, solutions)


class SolveAt(QDialog):
    """The Solve at a Value dialog. It asks again whenever the study or the typed value changes."""

    def __init__(self, parent: QWidget, session: Session, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Solve at a Value")
        self._session, self.theme = session, theme
        self._runner = window_runner(self, "solve at")
        self._task: Task[Table] | None = None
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
        self.variable.activated.connect(self._take_cursor)
        self.take.clicked.connect(self._take_cursor)
        self.value.textEdited.connect(self._ask)
        self.finished.connect(self._runner.cancel_all)
        session.status_changed.connect(self._refresh)
        session.cursor_moved.connect(self.table.show_cursor)

    def stop(self) -> None:
        """Close the dialog and stop its work, for good."""
        self.close()
        self._runner.close()

    @property
    def _result(self) -> CurveResult | None:
        shown = self._session.shown
        return shown.result if shown and isinstance(shown.result, CurveResult) else None

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._task = None
        self._refresh()

    def _refresh(self) -> None:
        result = self._result
        if not self.isVisible() or (self._task and self._task.subject is result):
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
        self._task = None
        self._slow.stop()
        if not (shown and result):
            self._show("The study is not solved.")
            return
        angular = result.ranges[name].unit == ANGLE
        number = Angle(0) if angular else Number(0, unit=result.ranges[name].unit)
        self._unit.setText(unit_text(result.ranges[name].unit, result.length_unit))
        try:
            value = shown.study.read(number, number.from_text(self.value.text()))
        except StudyError as error:
            self._show(f"The value: {error.cause}.")
            return
        job = Job(partial(_solutions, shown.study, result, name, math.radians(value) if angular else value))
        self._task = Task(job, self._on_end, subject=result)
        if self.table.rows.table.rows:  # its rows lead to points of curves that may be gone
            self.table.setEnabled(False)
        self._slow.start()
        self._runner.supersede(self._task)

    def _on_end(self, task: Task[Table]) -> None:
        if task is not self._task or task.cancelled:
            return
        self._slow.stop()
        try:
            self._show(task.result())
        except (PluginError, StudyError) as error:
            self._show(f"{cause_of(error)}.")

    def _show(self, answer: Table | str) -> None:
        self.verdict.setText(answer if isinstance(answer, str) else answer.title + ".")
        self.table.show_table(_BLANK if isinstance(answer, str) else answer, self.theme)
        self.table.setEnabled(True)
        self.table.show_cursor()
