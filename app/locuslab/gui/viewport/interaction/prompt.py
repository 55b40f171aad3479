"""A line to type in, over the viewport, where the user asked for it."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.gui.state.form_entries import name_of
from locuslab.gui.state.session import Session
from locuslab.gui.widgets.controls import label, styled
from locuslab.gui.widgets.scales import without_unit
from locuslab.host import blaming
from locuslab.plugin import Ask, Changes, Handle, Number, Setting, Typed, capitalised, unit_text


class Prompt(QFrame):
    """A line in which the user answers an `Ask`.

    Enter applies it. Esc or a click elsewhere drops it, and so does any other change of the study.
    """

    reframing = Signal()  # an edit has been made after which the view should be fitted

    def __init__(self, session: Session, over: QWidget) -> None:
        super().__init__(over)
        styled(self, "notice")
        self._session, self._over, self._study, self._at = session, over, session.study, QPoint()
        self._ask = Ask("", "", lambda text: {})
        self.question, self.line, self.error = label(), QLineEdit(), label(role="error", wrap=True)
        self.line.setMinimumWidth(150)
        self.line.returnPressed.connect(self._submit)
        self.line.installEventFilter(self)
        layout = QGridLayout(self)
        layout.setContentsMargins(10, 6, 8, 6)
        layout.addWidget(self.question, 0, 0)
        layout.addWidget(self.line, 0, 1)
        layout.addWidget(self.error, 1, 0, 1, 2)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()
        session.opened.connect(self.hide)
        session.shown_changed.connect(self._on_shown)

    def _on_shown(self) -> None:
        if self._study is not self._session.study:
            self._close()

    def ask_about(self, handle: Handle, at: QPoint) -> None:
        """Ask for what a handle lets the user type."""
        try:
            with blaming(self._session.study.problem):
                if isinstance(handle.typed, str):
                    self._ask_for(handle.typed, at)
                elif handle.typed:
                    self.ask(handle.typed(), at)
        except PluginError as error:
            self._session.report(error)

    def _ask_for(self, path: str, at: QPoint) -> None:
        """Ask for a new value of the setting at a path."""
        study = self._session.study
        setting, stored, _ = study.lookup(path)
        self.ask(
            Ask(
                name_of(study, path),
                setting.to_text(stored),
                lambda text: {path: self._stored(setting, text)},
            ),
            at,
        )

    def ask(self, ask: Ask, at: QPoint) -> None:
        self._session.store_pose()
        self._ask, self._study, self._at = ask, self._session.study, at
        self.question.setText(ask.prompt)
        self.line.setAccessibleName(ask.prompt)
        self.line.setText(ask.text)
        self.line.setModified(ask.proposes)
        self.line.selectAll()
        self._complain("")
        self.show()
        self.line.setFocus()

    def _stored(self, setting: Setting, text: str) -> Any:
        unit = (
            unit_text(setting.unit, self._study.length_unit) if isinstance(setting, Number) else self._study.length_unit
        )
        return setting.from_text(text if unit in self._study.parameters else without_unit(text, unit))

    def _changes(self, ask: Ask, text: str) -> Changes:
        if ask.setting is None:
            return ask.apply(text)
        stored = self._stored(ask.setting, text)
        return ask.apply(Typed(stored, self._study.read(ask.setting, stored)))

    def _complain(self, words: str) -> None:
        self.error.setText(words)
        self.error.setVisible(bool(words))
        self.adjustSize()
        x, y = self._at.x() - self.width() // 2, self._at.y() + 14
        self.move(
            max(0, min(x, self._over.width() - self.width())), max(0, min(y, self._over.height() - self.height()))
        )

    def _submit(self) -> None:
        try:
            if self.line.isModified():
                with blaming(self._study.problem):
                    changes = self._changes(self._ask, self.line.text())
                self._session.edit(changes, self.question.text())
                if self._ask.reframes:
                    self.reframing.emit()
        except StudyError as error:
            self._complain(capitalised(error.cause))
            return
        except PluginError as error:
            self._session.report(error)
        self._close()

    def _close(self) -> None:
        if self.isVisible():
            self._over.setFocus()
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.line:
            self.hide()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
            self._close()
            return True
        return False
