"""The form's rows: one class for each kind of setting."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget
from shiboken6 import isValid

from locuslab import plugin
from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Job
from locuslab.plugin import Changes, Choice, Flag, Name, capitalised
from locuslab.study import Study

from ..state.form_entries import Entry, name_of
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..widgets.controls import Choices, IconButton, label, tooltip
from .field_note import FieldNote

LABEL, PART, CONTROL, VALUE, UNIT, COLUMNS = range(6)


class FormRow(NamedTuple):
    """What a field is made with: its entry, the grid to which it adds a row, and the form's floating note."""

    session: Session
    entry: Entry
    grid: QGridLayout
    note: FieldNote


class Field(QObject):
    """A row of a grid. What is wrong with it is said in the form's note."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row.grid)
        session, entry = row.session, row.entry
        self._session, self.entry, self._grid, self._note = row
        self._name = name_of(session.study, entry.path)
        self._help = entry.help or f"{entry.section}: {self._name}"
        self._row = row.grid.rowCount()
        self.widgets: list[QWidget] = []
        self.error = ""
        """Why the last edit was refused, or "" if it was not."""
        if entry.label and not (entry.switch or isinstance(entry.setting, Flag)):
            self._add(label(entry.label), LABEL, 1 if entry.part else 2)
        if entry.part:
            part = label(entry.part, "faint")
            part.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._add(part, PART if entry.label else LABEL, 1 if entry.label else 2)
        if entry.removable:
            self.remove = IconButton("close", f"Remove {self._name}", self._remove)
            self._add(self.remove, UNIT)

    def _add(self, widget: QWidget, column: int, span: int = 1) -> None:
        widget.setToolTip(widget.toolTip() or tooltip(self._help))
        if widget.accessibleName() and not widget.accessibleDescription():
            widget.setAccessibleDescription(self.entry.section)
        self._grid.addWidget(widget, self._row, column, 1, span)
        self.widgets.append(widget)

    def _fill(self, widget: QWidget, end: int = UNIT) -> None:
        """Give a widget all the room up to a column that the row's words leave."""
        first = CONTROL if self.entry.label or self.entry.part or not self.entry.removable else LABEL
        self._add(widget, first, (UNIT if self.entry.removable else end) - first)

    def _remove(self) -> None:
        try:
            self._session.edit({self.entry.path: None}, f"Remove {self._name}")
        except StudyError as error:
            used = not self.entry.path.startswith(error.key)
            words = f"{self._name} cannot be removed while {error.key} uses it" if used else f"The list {error.cause}"
            self._note.say(self, self.remove, words)

    def refresh(self, size: float) -> None:
        """Show the study's value. `size` is the study's largest length."""
        raise NotImplementedError

    def _set(self, stored: Any, trial: bool = False, name: str = "", besides: Changes | None = None) -> bool:
        """Edit the study, or with `trial` only see whether it could be. A refusal marks the field."""
        changes = {**(besides or {}), self.entry.path: stored}
        try:
            if trial:
                self._session.study.replace(changes)
            else:
                self._session.edit(changes, name or f"Change {self._name}")
        except StudyError as error:
            self._refuse(error)
            return False
        self._mark("")
        return True

    def _refuse(self, error: StudyError) -> None:
        own, key = self.entry.path.startswith(error.key), error.key.removeprefix(f"{self.entry.path}.")
        self._mark(capitalised(error.cause) if own or key.isdigit() else f"{key}: {error.cause}")

    def _pick(self, stored: Any) -> None:
        """Set what was chosen by a click. If that is refused, the control goes back."""
        if not self._set(stored):
            self.refresh(0)

    def _mark(self, message: str) -> None:
        self.error = message
        self._note.say(self, self.widgets[-1], message)


class PartField(Field):
    """The button that removes a part with a section of its own. The form puts it beside that section's heading."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        self.remove = IconButton("close", f"Remove {row.entry.section}", self._remove)
        self.widgets.append(self.remove)

    def refresh(self, size: float) -> None:
        """Do nothing, since it shows no value."""


class ChoiceField(Field):
    """A drop-down list of a setting's fixed choices."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        assert isinstance(row.entry.setting, Choice)
        self.choices = Choices(self._name)
        options = row.entry.setting.options
        for option, words in zip(options, row.entry.setting.labels or map(str.capitalize, options)):
            self.choices.addItem(words, option)
        self.choices.activated.connect(lambda: self._pick(self.choices.currentData()))
        self._fill(self.choices)

    def refresh(self, size: float) -> None:
        self.choices.setCurrentIndex(self.choices.findData(self._session.study.lookup(self.entry.path)[2]))


class ChoicesField(Field):
    """A check box for each of a setting's choices, in two columns."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row._replace(entry=row.entry._replace(label="")))
        self.entry, setting, holder = row.entry, row.entry.setting, QWidget()
        assert isinstance(setting, plugin.Choices)
        self.boxes: dict[str, QCheckBox] = {}
        layout = QGridLayout(holder)
        layout.setContentsMargins(0, 0, 0, 2)
        layout.setVerticalSpacing(3)
        for index, (option, words) in enumerate(zip(setting.options, setting.labels or setting.options)):
            box = self.boxes[option] = QCheckBox(words.replace("&", "&&"))
            box.setToolTip(tooltip(self._help))
            box.clicked.connect(lambda: self._pick([option for option, box in self.boxes.items() if box.isChecked()]))
            layout.addWidget(box, *divmod(index, 2))
        self._add(holder, LABEL, COLUMNS)

    def refresh(self, size: float) -> None:
        chosen = self._session.study.lookup(self.entry.path)[2]
        for option, box in self.boxes.items():
            box.setChecked(option in chosen)


class NameField(Field):
    """A field for the name of another part of the study, such as a joint."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        self.choices = Choices(self._name)
        self.choices.activated.connect(lambda: self._pick(self.choices.currentText()))
        self._fill(self.choices)

    def refresh(self, size: float) -> None:
        assert isinstance(self.entry.setting, Name)
        study = self._session.study
        holder = study.holder(self.entry.path)
        measures = holder.to_dict().get("measures", ()) if self.entry.setting.or_measure else ()
        self.choices.offer(list(dict.fromkeys([*self.entry.setting.among(holder.settings), *measures])))
        self.choices.setCurrentText(study.lookup(self.entry.path)[2])


class FlagField(Field):
    """A check box for a setting that is true or false."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        self.box = QCheckBox(row.entry.label.replace("&", "&&"))
        self.box.clicked.connect(self._switch)
        self._add(self.box, LABEL, COLUMNS)

    def _switch(self, on: bool) -> None:
        self._pick(on)

    def refresh(self, size: float) -> None:
        self.box.setChecked(self._session.study.lookup(self.entry.path)[2])


class SwitchField(FlagField):
    """A check box that turns an optional setting on and off."""

    def _switch(self, on: bool) -> None:
        """The value that a setting starts from is the problem type's to work out, which may take a while."""
        if not on:
            self._pick(None)
            return
        session, entry = self._session, self.entry

        def turn_on(stored: Any) -> None:
            if isValid(self):
                self._pick(stored)

        def fail(error: Exception) -> None:
            session.report(error)
            turn_on(entry.setting.default)

        self.refresh(0)  # the tick comes with the edit, which may yet be cancelled
        start_for_study(
            session, Job(partial(_first_value, session.study, entry), f"Setting {self._name}"), turn_on, fail
        )

    def refresh(self, size: float) -> None:
        self.box.setChecked(self._session.study.lookup(self.entry.path)[2] is not None)


def _first_value(study: Study, entry: Entry, control: Control) -> Any:
    """Return the stored value that an optional setting takes when it is turned on."""
    with blaming(study.problem):
        automatic, usual = study.problem.automatic(study.settings), entry.setting.default
    if isinstance(entry.setting, Name) and not usual:
        with suppress(PluginError, StudyError), blaming(study.problem):
            usual = next(iter(entry.setting.among(study.holder(entry.path).settings)), usual)
    return automatic.get(entry.path, usual)
