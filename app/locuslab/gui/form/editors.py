"""The two widgets in which the form's text is typed: a line, and an editor of several lines for formulas."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontDatabase, QKeyEvent, QTextCharFormat, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSizePolicy, QTextEdit

from locuslab.errors import Span

from ..widgets.controls import error_colour

_WORD = re.compile(r"[^\W\d]\w*$")
_LEAST_LINES, _MOST_LINES, _COLUMNS = 2, 6, 32

KeyTaker = Callable[[QKeyEvent], bool]
"""Is offered each key first, and says whether it took it."""


def word_before(text: str) -> str:
    """Return the name that a text ends in, unless that is in a comment."""
    line = text.rpartition("\n")[2][-200:]
    return match[0] if "#" not in line and (match := _WORD.search(line)) else ""


class LineEditor(QLineEdit):
    """One line of text, for a number or a few words."""

    escaped = Signal()
    focused = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.take_key: KeyTaker = lambda event: False
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        self.setMaxLength(1_000_000)  # Qt would cut a longer text short in silence

    def typed_word(self) -> str:
        """Return the name that ends at the text's cursor."""
        return word_before(self.text()[: self.cursorPosition()])

    def complete(self, word: str) -> None:
        """Put a word in place of the `typed_word`."""
        self.cursorBackward(True, len(self.typed_word()))
        self.insert(word)

    def underline(self, span: Span | None) -> None:
        """Do nothing: a line is too short to need it, and turns red as a whole."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if self.take_key(event):
                return True
            if event.key() == Qt.Key.Key_Escape:
                self.escaped.emit()
                return True
        handled = super().event(event)
        if isinstance(event, QFocusEvent) and event.type() != QEvent.Type.FocusAboutToChange:
            self.focused.emit(event.gotFocus())
        return handled


class FormulaEditor(QPlainTextEdit):
    """A formula in several lines, with the members of a `LineEditor`. Enter applies it, and Shift+Enter adds a line."""

    textEdited = Signal(str)
    editingFinished = Signal()
    returnPressed = Signal()
    escaped = Signal()
    focused = Signal(bool)

    def __init__(self, text: str = "") -> None:
        """Make an editor that is high enough for a text. It keeps that height, and scrolls."""
        super().__init__(tabChangesFocus=True)
        self.take_key: KeyTaker = lambda event: False
        self._setting = False
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(3)
        # Lines wrap, but may overrun by a pixel. Qt would then show and hide the two scroll bars in turn, for ever.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        lines = sum(math.ceil(len(line) / _COLUMNS) or 1 for line in text.splitlines())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(min(max(lines, _LEAST_LINES), _MOST_LINES) * self.fontMetrics().lineSpacing() + 10)
        self.textChanged.connect(self._on_changed)

    def _on_changed(self) -> None:
        if not self._setting:
            self.textEdited.emit(self.text())

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        """Show a text as unedited. If it is there already, the text's cursor stays where it is."""
        if text != self.text():
            self._setting = True
            self.setPlainText(text)
            self._setting = False
            if self.hasFocus():
                self.moveCursor(QTextCursor.MoveOperation.End)
        self.setModified(False)

    def isModified(self) -> bool:
        return self.document().isModified()

    def setModified(self, modified: bool) -> None:
        self.document().setModified(modified)

    def typed_word(self) -> str:
        """Return the name that ends at the text's cursor."""
        cursor = self.textCursor()
        return word_before(cursor.block().text()[: cursor.positionInBlock()])

    def complete(self, word: str) -> None:
        """Put a word in place of the `typed_word`."""
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - len(self.typed_word()), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(word)

    def underline(self, span: Span | None) -> None:
        """Mark the part of the text that is wrong, or none."""
        marks = []
        if span:
            mark: QTextEdit.ExtraSelection = QTextEdit.ExtraSelection()
            look, cursor, tint = QTextCharFormat(), self.textCursor(), error_colour()
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(tint)
            tint.setAlpha(50)
            look.setBackground(tint)
            cursor.setPosition(min(span[0], len(self.text())))
            cursor.setPosition(min(span[1], len(self.text())), QTextCursor.MoveMode.KeepAnchor)
            mark.format, mark.cursor = look, cursor
            marks.append(mark)
        self.setExtraSelections(marks)

    def event(self, event: QEvent) -> bool:
        taken = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.take_key(event)
        return taken or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.returnPressed.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focused.emit(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.editingFinished.emit()
        self.focused.emit(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()  # the form scrolls


Editor = LineEditor | FormulaEditor
