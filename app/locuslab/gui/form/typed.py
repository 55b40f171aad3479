"""The rows in which text is typed. They check it at each key, complete names, and offer to create unknown ones."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Changes, Formula, Number, Setting

from ..state import vocabulary
from ..widgets.controls import IconButton, tooltip
from .editors import Editor, FormulaEditor, LineEditor
from .fields import COLUMNS, UNIT, Field, FormRow

_USUAL_UNITS = "mm", "cm", "m", "in", "ft"


class TypedRow(Field):
    """What a row with an editor does, whether it holds a value or adds a part to a list."""

    def __init__(self, row: FormRow, line: Editor, typed: Setting) -> None:
        """`typed` is the setting that the text is for."""
        super().__init__(row)
        self.line, self._typed, self._completing = line, typed, False
        self._refusal: StudyError | None = None
        self._refused_in: object = None  # the study at that time
        line.setAccessibleName(self._name)
        line.take_key = self._take_key
        line.textEdited.connect(self._on_typed)
        line.focused.connect(self._on_focus)
        self._note.completed.connect(self._complete)

    def _meant(self, text: str) -> Any:
        """Return what the setting at the row's path would store for a typed text. Raises `StudyError`."""
        raise NotImplementedError

    def _commit(self, besides: Changes | None = None) -> None:
        """Apply what is typed, together with any further changes."""
        raise NotImplementedError

    def _offset(self, error: StudyError) -> int | None:
        """Return where the formula that an error is about begins in the typed text, or None if it is not there."""
        text = self.line.text()
        return len(text) - len(text.lstrip()) if error.key == self.entry.path else None

    def _try(self, trial: bool = False, name: str = "", besides: Changes | None = None) -> bool:
        try:
            return self._set(self._meant(self.line.text()), trial, name, besides)
        except StudyError as error:
            self._refuse(error.under(self.entry.path))
            return False

    def _on_typed(self) -> None:
        self._completing = isinstance(self._typed, Formula | Number)
        self._try(trial=True)

    def _on_focus(self, focused: bool) -> None:
        self._completing = False
        self._show_note()

    def _refuse(self, error: StudyError) -> None:
        self._refusal, self._refused_in = error, self._session.study
        super()._refuse(error)

    def _mark(self, message: str) -> None:
        if bool(message) != bool(self.error):
            self.line.setProperty("invalid", bool(message))
            self.line.style().polish(self.line)
        error = self._refusal = self._refusal if message else None
        offset = self._offset(error) if error and error.span else None
        self.line.underline(
            (error.span[0] + offset, error.span[1] + offset) if error and error.span and offset is not None else None
        )
        if message or self.error:
            self.line.setToolTip(tooltip(message or self._help))
        self.error = message
        self._show_note()

    def _remark(self) -> str:
        """Return what the note says while the row has the focus and nothing is wrong."""
        return ""

    def _show_note(self) -> None:
        """Show the note while the row has the focus. Otherwise a red border is left, and the cause is its tool tip."""
        if not self.line.hasFocus():
            self._note.put_away(self)
            return
        study, word = self._session.study, self.line.typed_word() if self._completing else ""
        names = vocabulary.completions(study, self.entry.path, self._typed, word) if word else []
        unknown = self._refusal.unknown if self._refusal and study.holder(self.entry.path) is study else ()
        said, ways = self.error or self._remark(), vocabulary.creations(study, self._typed, unknown)
        if plotted := vocabulary.only_plotted(self._session.shown, unknown):
            said, ways = (
                f"{plotted} is worked out after solving. It can be plotted, but this formula cannot use it.",
                [],
            )
        ways = [way for way in ways if self._works_with(way.changes)] or ways
        remedies = [(words, partial(self._commit, changes)) for words, changes in ways]
        self._note.say(self, self.line, said, bool(self.error), remedies, names)

    def _works_with(self, changes: Changes) -> bool:
        try:
            self._session.study.replace({**changes, self.entry.path: self._meant(self.line.text())})
        except (StudyError, PluginError):
            return False
        return True

    def _take_key(self, event: QKeyEvent) -> bool:
        """Work the list of names. Tab takes one, and Enter only one that was chosen with the arrows."""
        if (names := self._note.completions(self)) is None:
            return False
        key, row = event.key(), names.currentRow()
        if key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            names.setCurrentRow((row + 1 if key == Qt.Key.Key_Down else max(row, 0) - 1) % names.count())
        elif key == Qt.Key.Key_Tab or (key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and row >= 0):
            self._complete(names.model().index(max(row, 0), 0).data())
        elif key in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._on_focus(True)
            return key == Qt.Key.Key_Escape
        else:
            return False
        return True

    def _complete(self, words: str) -> None:
        if self._note.owner is self:
            self.line.complete("".join(words.partition("(")[:2]))
            self._on_focus(True)

    @property
    def refused(self) -> str | None:
        """The typing that could not be applied, if there is any."""
        return self.line.text() if self.line.isModified() and self.error else None


class TextField(TypedRow):
    """A value to type. It is applied on Enter or on leaving, and Esc takes the typing back."""

    def __init__(self, row: FormRow) -> None:
        setting = row.entry.setting
        stored = row.session.study.lookup(row.entry.path)[1]
        super().__init__(row, FormulaEditor(str(stored)) if isinstance(setting, Formula) else LineEditor(), setting)
        self._shown: Any = None
        self.line.editingFinished.connect(self._commit)
        self.line.returnPressed.connect(self._enter)
        self.line.escaped.connect(self._revert)
        self._lay_out()

    def _lay_out(self) -> None:
        self._fill(self.line, COLUMNS)

    def refresh(self, size: float) -> None:
        stored = self._session.study.lookup(self.entry.path)[1]
        if stored is not None and stored != self._shown:
            self._show(stored)

    def _show(self, stored: Any) -> None:
        self._shown = stored
        self.line.setText(self._text(stored))
        if isinstance(self.line, QLineEdit):
            self.line.setCursorPosition(0)
        self._completing = False
        self._mark("")

    def _text(self, stored: Any) -> str:
        return self.entry.setting.to_text(stored)

    def _meant(self, text: str) -> Any:
        return self.entry.setting.from_text(text)

    def _commit(self, besides: Changes | None = None) -> None:
        if self.line.isModified() and self._try(besides=besides):
            self._show(self._session.study.lookup(self.entry.path)[1])

    def retry(self, text: str) -> None:
        """Try refused typing again, since an edit elsewhere may have given it a meaning."""
        self.line.setText(text)
        self.line.setModified(True)
        self._commit()

    def take_back(self) -> bool:
        """Take back refused typing, if no edit has come after it. Return whether there was any."""
        if is_latest := self.refused is not None and self._refused_in is self._session.study:
            self._revert()
        return is_latest

    def _enter(self) -> None:
        """Apply the text. A formula keeps the focus, and a number gives the keys back, so that Space plays."""
        self._commit()
        if not (self.error or isinstance(self.line, FormulaEditor)):
            self.line.clearFocus()

    def _revert(self) -> None:
        self._show(self._shown)
        self.line.clearFocus()


class UnitField(TextField):
    """The study's length unit, which is typed or chosen from the usual ones."""

    def _lay_out(self) -> None:
        self.line.setPlaceholderText("None: choose one")
        self.menu = QMenu(self.line)
        for unit in _USUAL_UNITS:
            self.menu.addAction(unit, partial(self._pick, unit))
        self.opener = IconButton("chevron-down", "Choose a usual unit")
        self.opener.setMenu(self.menu)
        self.opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._add(self.opener, UNIT)
        self._fill(self.line)
