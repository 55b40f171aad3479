"""The form's sections, kept in step with the study."""

from contextlib import suppress

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from locuslab.errors import StudyError
from locuslab.host import blaming
from locuslab.plugin import Choice, Flag, Length, Name, Number, TableFile
from locuslab.plugin.settings.lists import Several

from ..state.form_entries import ABOUT, METHOD, PARAMETERS, Entry, form_entries, is_grid
from ..state.session import Session
from ..state.slider_marks import SliderMarks
from ..widgets.controls import IconButton, styled
from .adding import adder_for
from .fields import CONTROL, UNIT, ChoiceField, Field, FlagField, NameField, SwitchField, TextField
from .grid import GridField
from .numbers import NumberField
from .table import TableField

_FIELDS = {Number: NumberField, Choice: ChoiceField, Name: NameField, Flag: FlagField, TableFile: TableField}


def _field_for(session: Session, entry: Entry, grid: QGridLayout) -> Field:
    if entry.switch:
        return SwitchField(session, entry, grid)
    if is_grid(entry.setting):
        return GridField(session, entry, grid)
    return next((field for kind, field in _FIELDS.items() if isinstance(entry.setting, kind)), TextField)(
        session, entry, grid
    )


class Form(QScrollArea):
    """The panel that has a row for each of the study's settings."""

    def __init__(self, session: Session, slider_marks: SliderMarks, fallback_focus: QWidget) -> None:
        """Make the form. `fallback_focus` gets the keyboard's focus when the field that has it is taken away."""
        super().__init__()
        self._session, self._slider_marks, self._fallback_focus = session, slider_marks, fallback_focus
        self._entries: list[Entry] = []
        self._parameters_first = False
        self._folded: set[str] = set()
        self._rebuild_later = QTimer(self, singleShot=True, interval=0)
        self._rebuild_later.timeout.connect(self._rebuild)
        self.fields: list[Field] = []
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

    def _on_opened(self) -> None:
        self._parameters_first = bool(self._session.study.parameters)  # not at each edit, or the rows would jump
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
        for field in self._numbers:
            field.slider.let_go()  # its drag would otherwise never end
        for line in self.findChildren(QLineEdit):
            line.blockSignals(True)  # losing the focus would apply old typing to the new study
        rows = [(field.entry.path, field.refused) for field in self.fields if isinstance(field, TextField)]
        scrolled = self.verticalScrollBar().value()
        self._entries, self.fields = form_entries(self._session.study), []
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(10, 4, 8, 8)
        layout.setSpacing(3)
        places = {PARAMETERS: -1 if self._parameters_first else 1, METHOD: 2, ABOUT: 3}
        sections = sorted(dict.fromkeys(entry.section for entry in self._entries), key=lambda name: places.get(name, 0))
        for section in sections:
            if section != sections[0]:
                layout.addWidget(styled(QFrame(), "rule"))
            self._add_section(layout, section)
        layout.addStretch()
        if (focused := self.window().focusWidget()) and self.isAncestorOf(focused):
            self._fallback_focus.setFocus()  # or Qt would hand it to some button, which Space would then press
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(page)
        self._refresh()
        self._rebuild_later.stop()
        self._mark()
        self.verticalScrollBar().setValue(scrolled)
        now = {field.entry.path: field for field in self.fields if isinstance(field, TextField)}
        if now.keys() >= dict(rows).keys():  # after a removal, a path may mean another row
            for path, text in rows:
                if text is not None:
                    now[path].retry(text)

    def _add_section(self, layout: QVBoxLayout, section: str) -> None:
        body = QWidget()
        grid = QGridLayout(body)
        grid.setContentsMargins(2, 0, 0, 6)
        grid.setHorizontalSpacing(5)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(CONTROL, 1)
        grid.setColumnMinimumWidth(0, 58)
        grid.setColumnMinimumWidth(UNIT, 22 if self._session.study.length_unit else 6)
        for entry in (entry for entry in self._entries if entry.section == section):
            adds = isinstance(entry.setting, Several) and not (entry.switch or is_grid(entry.setting))
            self.fields.append((adder_for if adds else _field_for)(self._session, entry, grid))
        heading = styled(IconButton("chevron-down", f"Fold or unfold {section}"), "section")
        heading.setText(section.replace("&", "&&"))
        heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout.addWidget(heading)
        layout.addWidget(body)

        def fold(folded: bool) -> None:
            (self._folded.add if folded else self._folded.discard)(section)
            heading.set_icon("chevron-right" if folded else "chevron-down")
            body.setHidden(folded)

        heading.clicked.connect(lambda: fold(section not in self._folded))
        fold(section in self._folded)
