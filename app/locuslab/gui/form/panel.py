"""The form's sections, kept in step with the study."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from locuslab.errors import StudyError
from locuslab.host import blaming
from locuslab.plugin import Choice, Choices, File, Flag, Length, Name, Number, TableFile
from locuslab.plugin.settings.lists import Several
from locuslab.study.common import LENGTH_UNIT

from ..state.form_entries import ABOUT, MEASURES, METHOD, PARAMETERS, UNITS, Entry, form_entries, is_grid, rare_sections
from ..state.session import Session
from ..state.slider_marks import SliderMarks
from ..widgets.controls import IconButton, styled
from .adding import adder_for
from .field_note import FieldNote
from .fields import (
    CONTROL,
    UNIT,
    ChoiceField,
    ChoicesField,
    Field,
    FlagField,
    FormRow,
    NameField,
    PartField,
    SwitchField,
)
from .file import FileField
from .grid import GridField
from .numbers import NumberField
from .table import TableField
from .typed import TextField, TypedRow, UnitField

_FIELDS = {
    Number: NumberField,
    Choice: ChoiceField,
    Choices: ChoicesField,
    Name: NameField,
    Flag: FlagField,
    TableFile: TableField,
    File: FileField,
}


def _field_for(row: FormRow) -> Field:
    entry = row.entry
    if entry.switch:
        return SwitchField(row)
    if entry.heads:
        return PartField(row)
    if is_grid(entry.setting):
        return GridField(row)
    if isinstance(entry.setting, Several):
        return adder_for(row)
    plain = UnitField if entry.setting is LENGTH_UNIT else TextField
    return next((field for kind, field in _FIELDS.items() if isinstance(entry.setting, kind)), plain)(row)


class Form(QScrollArea):
    """The panel that has a row for each of the study's settings."""

    def __init__(self, session: Session, slider_marks: SliderMarks, fallback_focus: QWidget) -> None:
        """Make the form. `fallback_focus` gets the keyboard's focus when the field that has it is taken away."""
        super().__init__()
        self._session, self._slider_marks, self._fallback_focus = session, slider_marks, fallback_focus
        self._entries: list[Entry] = []
        self._places: dict[str, int] = {}  # of the sections, which must not jump at an edit
        self._folders: dict[str, Callable[[bool], None]] = {}
        self.note = FieldNote(self)
        self._folded: set[str] = set()
        self._rebuild_later = QTimer(self, singleShot=True, interval=0)
        self._rebuild_later.timeout.connect(self._rebuild)
        self.fields: list[Field] = []
        self._holder = QWidget()  # pages are made in it and end in it, since a move would restyle all their widgets
        self._pages = QVBoxLayout(self._holder)
        self._pages.setContentsMargins(0, 0, 0, 0)
        self._page = QWidget(self._holder)
        self.setWidget(self._holder)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(280)
        session.opened.connect(self._on_opened)
        session.study_changed.connect(self._refresh)
        slider_marks.changed.connect(self._mark)
        session.drag_ended.connect(self._mark)

    def field(self, path: str, switch: bool = False) -> Field:
        return next(field for field in self.fields if (field.entry.path, field.entry.switch) == (path, switch))

    def reveal(self, path: str, switch: bool = False) -> Field:
        """Unfold and scroll to the row of a setting, give it the focus if it is typed in, and return it."""
        field = self.field(path, switch)
        self._folders[field.entry.section](False)
        if isinstance(field, TypedRow):
            field.line.setFocus()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        self.ensureWidgetVisible(field.widgets[-1], 0, 40)
        return field

    def undo(self) -> None:
        """Take back what was done last: typing that was refused, or else the study's last edit."""
        if not any(field.take_back() for field in self.fields if isinstance(field, TextField)):
            self._session.step_history(-1)

    def _on_opened(self) -> None:
        study = self._session.study
        self._folded, stated = rare_sections(study, form_entries(study)), study.to_dict()
        self._places = dict.fromkeys(self._folded, 3) | {UNITS: -3, METHOD: 4, ABOUT: 5}
        self._places |= {PARAMETERS: -1 if study.parameters else 2, MEASURES: -2 if stated.get("measures") else 1}
        for field in self.fields:
            if isinstance(field, TypedRow):
                field.line.blockSignals(True)  # losing the focus would apply old typing to the new study
        self.fields = []
        self._rebuild()
        self.verticalScrollBar().setValue(0)

    def _refresh(self) -> None:
        study = self._session.study
        if not self._session.dragging and form_entries(study) != self._entries:
            self._rebuild_later.start()  # the field that made this edit is still in its own signal
            return
        if self._session.dragging:
            for field in self.fields:
                with suppress(StudyError):  # the drag has taken its setting away, and its row goes afterwards
                    field.refresh(0.0)
            return
        lengths = (study.lookup(entry.path)[2] for entry in self._entries if isinstance(entry.setting, Length))
        size = max((length for length in lengths if length), default=5.0)
        with blaming(study.problem):
            locked = study.problem.locked(study.settings)
        for field in self.fields:
            field.refresh(size)
        for field in self._numbers:
            field.lock(field.entry.path in locked)

    @property
    def _numbers(self) -> list[NumberField]:
        return [field for field in self.fields if isinstance(field, NumberField)]

    def _mark(self) -> None:
        if not self._rebuild_later.isActive():
            for field in self._numbers:
                field.mark(self._slider_marks.marks.get(field.entry.path, ()))

    def _rebuild(self) -> None:
        for number in self._numbers:
            number.slider.let_go()  # its drag would otherwise never end
        typed = [field for field in self.fields if isinstance(field, TypedRow)]
        for field in typed:
            field.line.blockSignals(True)  # losing the focus would apply old typing to the new study
        rows = {field.entry.path: field.refused for field in typed if isinstance(field, TextField)}
        focused = next((field.entry.path for field in typed if field.line is self.window().focusWidget()), None)
        scrolled = self.verticalScrollBar().value()
        self.note.put_away()
        self._entries, self.fields, self._folders = form_entries(self._session.study), [], {}
        page = QWidget(self._holder)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(10, 4, 8, 8)
        layout.setSpacing(3)
        parts = {entry.section for entry in self._entries if entry.heads}
        sections = sorted(
            dict.fromkeys(entry.section for entry in self._entries),
            key=lambda name: 0 if name in parts else self._places.get(name, 0),
        )
        for section in sections:
            if section != sections[0]:
                layout.addWidget(styled(QFrame(), "rule"))
            self._add_section(layout, section)
        layout.addStretch()
        if (widget := self.window().focusWidget()) and self.isAncestorOf(widget):
            self._fallback_focus.setFocus()  # or Qt would hand it to some button, which Space would then press
        self._turn_to(page)
        self._refresh()
        self._rebuild_later.stop()
        self._mark()
        self.verticalScrollBar().setValue(scrolled)
        now = {field.entry.path: field for field in self.fields if isinstance(field, TypedRow)}
        if now.keys() >= rows.keys():  # after a removal, a path may mean another row
            for path, text in rows.items():
                if text is not None and isinstance(again := now[path], TextField):
                    again.retry(text)
            if focused in now:
                self.reveal(focused)

    def _turn_to(self, page: QWidget) -> None:
        old, self._page = self._page, page
        self._pages.removeWidget(old)
        old.hide()
        old.deleteLater()
        self._pages.addWidget(page)
        page.show()
        self._pages.activate()
        QApplication.sendEvent(self, QEvent(QEvent.Type.LayoutRequest))  # the scroll bar's range is needed at once

    def _add_section(self, layout: QVBoxLayout, section: str) -> None:
        body = QWidget(layout.parentWidget())
        grid = QGridLayout(body)
        grid.setContentsMargins(2, 0, 0, 6)
        grid.setHorizontalSpacing(5)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(CONTROL, 1)
        grid.setColumnMinimumWidth(0, 58)
        grid.setColumnMinimumWidth(UNIT, 22 if self._session.study.length_unit else 6)
        for entry in (entry for entry in self._entries if entry.section == section):
            self.fields.append(_field_for(FormRow(self._session, entry, grid, self.note)))
        if section == UNITS:  # its one row names itself
            grid.setContentsMargins(2, 3, 0, 3)
            layout.addWidget(body)
            self._folders[section] = body.setHidden
            return
        heading = styled(IconButton("chevron-down", f"Fold or unfold {section}"), "section")
        heading.setText(section.replace("&", "&&"))
        heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        top = QHBoxLayout()
        for widget in (
            heading,
            *(each.remove for each in self.fields if each.entry.heads and each.entry.section == section),
        ):
            top.addWidget(widget)
        layout.addLayout(top)
        layout.addWidget(body)

        def fold(folded: bool) -> None:
            (self._folded.add if folded else self._folded.discard)(section)
            heading.set_icon("chevron-right" if folded else "chevron-down")
            body.setHidden(folded)
            self.note.put_away()

        self._folders[section] = fold
        heading.clicked.connect(lambda: fold(section not in self._folded))
        fold(section in self._folded)
