"""The form's rows: one class for each kind of setting."""

from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFontDatabase, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Choice, Flag, Formula, Name, capitalised

from ..state.form_entries import Entry, name_of
from ..state.session import Session
from ..widgets.controls import Choices, IconButton, label, tooltip

LABEL, PART, CONTROL, VALUE, UNIT, COLUMNS = range(6)

_PADDING = 14  # of a line of text, in pixels
_MOST_SPELT = 300  # characters


class Field(QObject):
    """A row of a grid, with lines below it for a long formula and for what is wrong."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(grid)
        self._session, self.entry, self._grid = session, entry, grid
        self._name = name_of(session.study, entry.path)
        self._help = entry.help or f"{entry.section}: {self._name}"
        self._row = grid.rowCount()
        self.error = label(role="error", wrap=True)
        self.error.hide()
        grid.addWidget(self.error, self._row + 2, 0, 1, COLUMNS)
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

    def _fill(self, widget: QWidget, end: int = UNIT) -> None:
        """Give a widget all the room up to a column that the row's words leave."""
        first = CONTROL if self.entry.label or self.entry.part or not self.entry.removable else LABEL
        self._add(widget, first, (UNIT if self.entry.removable else end) - first)

    def _remove(self) -> None:
        try:
            self._session.edit({self.entry.path: None}, f"Remove {self._name}")
        except StudyError as error:
            used = not self.entry.path.startswith(error.key)
            Field._mark(
                self, f"{self._name} cannot be removed while {error.key} uses it" if used else f"The list {error.cause}"
            )

    def refresh(self, size: float) -> None:
        """Show the study's value. `size` is the study's largest length."""
        raise NotImplementedError

    def _set(self, stored: Any, trial: bool = False, name: str = "") -> bool:
        """Edit the study, or with `trial` only see whether it could be. A refusal marks the field."""
        changes = {self.entry.path: stored}
        try:
            if trial:
                self._session.study.replace(changes)
            else:
                self._session.edit(changes, name or f"Change {self._name}")
        except StudyError as error:
            own, key = self.entry.path.startswith(error.key), error.key.removeprefix(f"{self.entry.path}.")
            self._mark(capitalised(error.cause) if own or key.isdigit() else f"{key}: {error.cause}")
            return False
        self._mark("")
        return True

    def _pick(self, stored: Any) -> None:
        """Set what was chosen by a click. If that is refused, the control goes back."""
        if not self._set(stored):
            self.refresh(0)

    def _mark(self, message: str) -> None:
        if message != self.error.text():
            self.error.setText(message)
            self.error.setVisible(bool(message))


class _LineEdit(QLineEdit):
    escaped = Signal()
    resized = Signal()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)


class TextField(Field):
    """A field to type in. It is checked at each key, and applied on Enter or on leaving. Esc takes the typing back."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        self._shown: Any = None
        self.line = _LineEdit()
        self.line.setAccessibleName(self._name)
        self.line.setAcceptDrops(False)  # a dropped file is the window's to open
        self.line.setMaxLength(1_000_000)  # Qt would cut a longer text short in silence
        self.line.textEdited.connect(lambda text: self._set(self._meant(text), trial=True))
        self.line.editingFinished.connect(self._commit)
        self.line.returnPressed.connect(self._leave)
        self.line.escaped.connect(self._revert)
        self.line.resized.connect(self._spell_out)
        self._whole: QLabel | None = None
        self._lay_out()

    def _lay_out(self) -> None:
        if isinstance(self.entry.setting, Formula):
            font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
            font.setPointSizeF(self.line.font().pointSizeF())
            self.line.setFont(font)
        self._fill(self.line, COLUMNS)

    def refresh(self, size: float) -> None:
        stored = self._session.study.lookup(self.entry.path)[1]
        if stored is not None and stored != self._shown:
            self._show(stored)

    def _show(self, stored: Any) -> None:
        self._shown = stored
        self.line.setText(self._text(stored))
        self.line.setCursorPosition(0)
        self._spell_out()
        self._mark("")

    def _in_full(self) -> str:
        """Return the field's formula if it is too long to be seen whole."""
        text = self._text(self._shown) if isinstance(self.entry.setting, Formula) and self._shown is not None else ""
        return text if self.line.fontMetrics().horizontalAdvance(text) > self.line.width() - _PADDING else ""

    def _spell_out(self) -> None:
        words = self._in_full()
        if words and self._whole is None:
            self._whole = label(role="faint", wrap=True)
            self._whole.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self._grid.addWidget(self._whole, self._row + 1, 0, 1, COLUMNS)
        if self._whole:
            self._whole.setText(words if len(words) < _MOST_SPELT else f"{words[:_MOST_SPELT]}…")
            self._whole.setVisible(bool(words))

    def _text(self, stored: Any) -> str:
        return self.entry.setting.to_text(stored)

    def _meant(self, text: str) -> Any:
        return self.entry.setting.from_text(text)

    def _commit(self) -> None:
        if self.line.isModified() and self._set(self._meant(self.line.text())):
            self._show(self._session.study.lookup(self.entry.path)[1])

    @property
    def refused(self) -> str | None:
        """Return the typing that could not be applied, if there is any."""
        return self.line.text() if self.line.isModified() and self.error.text() else None

    def retry(self, text: str) -> None:
        """Try refused typing again, since an edit elsewhere may have given it a meaning."""
        self.line.setText(text)
        self.line.setModified(True)
        self._commit()

    def _leave(self) -> None:
        """Give the keys back to the window, so that Space plays."""
        self._commit()
        if not self.error.text():
            self.line.clearFocus()

    def _revert(self) -> None:
        self._show(self._shown)
        self.line.clearFocus()

    def _mark(self, message: str) -> None:
        if bool(message) != bool(self.line.property("invalid")):
            self.line.setProperty("invalid", bool(message))
            self.line.style().polish(self.line)
        super()._mark(message)


class ChoiceField(Field):
    """A drop-down list of a setting's fixed choices."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        assert isinstance(entry.setting, Choice)
        self.choices = Choices(self._name)
        options = entry.setting.options
        for option, words in zip(options, entry.setting.labels or map(str.capitalize, options)):
            self.choices.addItem(words, option)
        self.choices.activated.connect(lambda: self._pick(self.choices.currentData()))
        self._fill(self.choices)

    def refresh(self, size: float) -> None:
        self.choices.setCurrentIndex(self.choices.findData(self._session.study.lookup(self.entry.path)[2]))


class NameField(Field):
    """A field for the name of another part of the study, such as a joint."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        self.choices = Choices(self._name)
        self.choices.activated.connect(lambda: self._pick(self.choices.currentText()))
        self._fill(self.choices)

    def refresh(self, size: float) -> None:
        assert isinstance(self.entry.setting, Name)
        study = self._session.study
        self.choices.offer(self.entry.setting.among(study.holder(self.entry.path).settings))
        self.choices.setCurrentText(study.lookup(self.entry.path)[2])


class FlagField(Field):
    """A check box for a setting that is true or false."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        self.box = QCheckBox(entry.label.replace("&", "&&"))
        self.box.clicked.connect(self._switch)
        self._add(self.box, LABEL, COLUMNS)

    def _switch(self, on: bool) -> None:
        self._pick(on)

    def refresh(self, size: float) -> None:
        self.box.setChecked(self._session.study.lookup(self.entry.path)[2])


class SwitchField(FlagField):
    """A check box that turns an optional setting on and off."""

    def _switch(self, on: bool) -> None:
        study = self._session.study
        try:
            with blaming(study.problem):
                automatic = study.problem.automatic(study.settings) if on else {}
        except (PluginError, StudyError) as error:
            self._session.report(error)
            automatic = {}
        self._pick(automatic.get(self.entry.path, self.entry.setting.default) if on else None)

    def refresh(self, size: float) -> None:
        self.box.setChecked(self._session.study.lookup(self.entry.path)[2] is not None)
