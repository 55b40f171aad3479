"""Ask what an imported file leaves open, beside the study that the present answers make."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QVBoxLayout, QWidget

from locuslab.jobs import Job, Task
from locuslab.plugin import Question
from locuslab.study import Study
from locuslab.study.importing import answered, questions_of

from ..state.document import Document
from ..state.session import Session
from ..widgets.controls import label
from ..workers.outcomes import EXPECTED, cause_of


class Questions(QDialog):
    """Each answer imports the file again. The dialog closes once the study is edited, or another is opened."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, self._document = session, session.document
        self._revision = self._document.revision
        self._task: Task[Study] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Import {self._document.name}")
        self._rows, self.error = QFormLayout(), label(role="error", wrap=True)
        self.boxes: list[QComboBox] = []
        buttons, layout = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok), QVBoxLayout(self)
        buttons.accepted.connect(self.accept)
        layout.addWidget(label("The file does not say. The view shows each answer as you choose it.", "faint", True))
        layout.addLayout(self._rows)
        layout.addWidget(self.error)
        layout.addWidget(buttons)
        session.study_changed.connect(self._close_if_outdated)
        session.opened.connect(self._close_if_outdated)
        self._ask()
        self.adjustSize()
        self.move(parent.mapToGlobal(parent.rect().bottomLeft()) - self.rect().bottomLeft() * 2)

    def _ask(self) -> None:
        while self._rows.rowCount():
            self._rows.removeRow(0)
        self.boxes = []
        for question in questions_of(self._document.study):
            self.boxes.append(box := QComboBox())
            box.setAccessibleName(question.prompt)
            box.addItems([*question.options])
            box.setCurrentIndex(question.chosen)
            box.activated.connect(partial(self._answer, question))
            self._rows.addRow(label(question.prompt), box)
        self.error.hide()

    def _answer(self, question: Question, option: int) -> None:
        study = self._document.study
        self._task = self._session.jobs.start(
            Job(lambda control: answered(study, question, option), "Importing"), self._take
        )

    def _take(self, task: Task[Study]) -> None:
        if task is not self._task or task.cancelled:
            return
        try:
            self._document = Document(task.result(), unsaved=True)
        except EXPECTED as error:
            self._ask()
            self.error.setText(f"Not applied: {cause_of(error)}")
            self.error.show()
            return
        self._revision = self._document.revision
        self._session.open(self._document)
        self._ask()

    def _close_if_outdated(self) -> None:
        if self._session.document is not self._document or self._document.revision is not self._revision:
            self.reject()

    def done(self, result: int) -> None:
        self._task = None
        super().done(result)
