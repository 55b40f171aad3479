"""Small pieces from which the panels are built."""

import html
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QGuiApplication, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from .icons import icon

_LONGEST = 600  # characters: no more fit a readout
_Widget = TypeVar("_Widget", bound=QWidget)


def styled(widget: _Widget, role: str) -> _Widget:
    """Give a widget one of the style sheet's roles."""
    widget.setProperty("role", role)
    return widget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label that never takes its text for markup."""
    widget = styled(QLabel(), role)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    return widget


def tooltip(text: str) -> str:
    """Escape plain text for a tool tip, which would otherwise guess whether it is markup."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def screen_area(widget: QWidget) -> QRect:
    """Return the usable part of the screen that a widget's window is on.

    `QWidget.screen` would make PySide take the shared screen for the widget's child, which ends with the widget.
    """
    window = widget.parentWidget() or widget
    screen = QGuiApplication.screenAt(window.mapToGlobal(window.rect().center())) or QGuiApplication.primaryScreen()
    return screen.availableGeometry()


def literal(text: str) -> str:
    """Escape a user's or a plugin's text for a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def wrapped(text: str, metrics: QFontMetrics, width: int, most: int) -> list[str]:
    """Break a text into at most so many lines of a width. What does not fit ends in an ellipsis."""
    lines: list[str] = []
    for word in text[:_LONGEST].split() if most else ():
        if lines and (len(lines) == most or metrics.horizontalAdvance(f"{lines[-1]} {word}") <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines]


def error_colour() -> QColor:
    """Return the present theme's colour for errors."""
    return QApplication.palette().color(QPalette.ColorRole.LinkVisited)


def strip(*widgets: QWidget | None, role: str = "strip") -> QFrame:
    """Make a bar of widgets, in which None is the stretch."""
    frame = styled(QFrame(), role)
    frame.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    layout = QHBoxLayout(frame)
    layout.setContentsMargins(8, 2, 4, 2)
    layout.setSpacing(4)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return frame


def message_box(parent: QWidget | None, kind: QMessageBox.Icon, text: str, details: str = "") -> QMessageBox:
    """Make a message box that shows its text as plain text."""
    box = QMessageBox(kind, "LocusLab", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDetailedText(details)
    return box


def confirm(parent: QWidget, question: str) -> bool:
    """Ask a question to which No is the safe answer, and return whether the user said Yes."""
    box, button = message_box(parent, QMessageBox.Icon.Question, question), QMessageBox.StandardButton
    box.setStandardButtons(button.Yes | button.No)
    box.setDefaultButton(button.No)
    return box.exec() == button.Yes


def complain(parent: QWidget, text: str, details: str = "") -> None:
    """Show an error, without waiting for it to be dismissed."""
    box = message_box(parent, QMessageBox.Icon.Warning, text, details)
    box.addButton(QMessageBox.StandardButton.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class IconButton(QToolButton):
    """A flat button whose icon follows the theme."""

    def __init__(self, name: str, tip: str, act: Callable[[], Any] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(tip)
        self.setToolTip(tooltip(tip))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_icon(name)
        if act:
            self.clicked.connect(lambda: act())

    def set_icon(self, name: str) -> None:
        self._name = name
        self.setIcon(icon(name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.set_icon(self._name)
        super().changeEvent(event)


def action_button(action: QAction, named: bool = False) -> QToolButton:
    """Make a button that shows and triggers an action. If it is `named`, its words stand beside its icon."""
    button = QToolButton()
    if named:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


class Choices(QComboBox):
    """A drop-down list that lets the wheel scroll the panel that it is in."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(24)

    def offer(self, texts: Sequence[str]) -> None:
        """Make these the items, unless they are."""
        if list(texts) != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(list(texts))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Readout(QWidget):
    """Plain text that changes often. It takes the room it is given, so nothing is laid out again."""

    def __init__(
        self, width: int = 0, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft, faint: bool = False
    ) -> None:
        super().__init__()
        self._text, self._width, self._align = "", width, align
        self._role = QPalette.ColorRole.PlaceholderText if faint else QPalette.ColorRole.Text
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Preferred if width else policy.Expanding, policy.Preferred)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleDescription(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._width, self.fontMetrics().height() + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QApplication.palette().color(self._role))
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, "\n".join(self.lines()))

    def lines(self) -> list[str]:
        """Return the text in the lines that are shown: two if there is the height, and cut short if need be."""
        metrics, words, first = self.fontMetrics(), " ".join(self._text[:_LONGEST].splitlines()).split(" "), 0
        if self.height() >= 2 * metrics.height() and metrics.horizontalAdvance(self._text) > self.width():
            while first < len(words) - 1 and metrics.horizontalAdvance(" ".join(words[: first + 1])) <= self.width():
                first += 1
        rest = metrics.elidedText(" ".join(words[first:]), Qt.TextElideMode.ElideRight, self.width())
        return [" ".join(words[:first]), rest] if first else [rest]
