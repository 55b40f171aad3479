"""The list of errors and warnings about the answer. It stands beside the tables, and so never covers the picture."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from ..widgets.controls import IconButton, label, strip, styled, tooltip
from ..widgets.icons import icon

_LONGEST = 2000  # characters
_MOST = 30
_FIRST_CLAUSE = re.compile(r".{20,}?(?=[.:;] |, (?:so|where|since|but|which) |\.?$)", re.DOTALL)


class Notice(NamedTuple):
    """One message, such as a warning. One that is `whole` is never shortened, and one with `dismiss` has a ✕."""

    icon: str
    colour: str
    text: str
    button: str = ""
    act: Callable[[], None] | None = None
    whole: bool = False
    dismiss: Callable[[], None] | None = None


def short_line(text: str) -> str:
    """Return the first clause of a message."""
    return " ".join((match[0] if (match := _FIRST_CLAUSE.match(text[:_LONGEST])) else text).split())


class NoticeRow(QWidget):
    """A notice's short line, which a click unfolds into the whole message."""

    def __init__(self) -> None:
        super().__init__()
        self.notice, self.unfolded = Notice("", "", ""), False
        self._symbol, self.words, self.button = QLabel(), label(), QPushButton()
        self._fold = IconButton("chevron-right", "Show or hide the whole message", self._toggle)
        self.closer = IconButton("close", "Dismiss this message", lambda: self.notice.dismiss and self.notice.dismiss())
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.button.clicked.connect(lambda: self.notice.act and self.notice.act())
        layout, top = QGridLayout(self), Qt.AlignmentFlag.AlignTop
        layout.setContentsMargins(8, 1, 2, 1)
        layout.setColumnStretch(1, 1)
        self._symbol.setFixedHeight(self._fold.sizeHint().height())
        self.words.setContentsMargins(0, 3, 0, 3)
        layout.addWidget(self._symbol, 0, 0, top)
        layout.addWidget(self.words, 0, 1)
        layout.addWidget(self._fold, 0, 2, top)
        layout.addWidget(self.closer, 0, 3, top)
        layout.addWidget(self.button, 1, 1, Qt.AlignmentFlag.AlignLeft)

    def show_notice(self, notice: Notice) -> None:
        changed, self.notice = notice[:4] != self.notice[:4], notice
        if changed:
            self._symbol.setPixmap(icon(notice.icon, notice.colour).pixmap(16))
            self.button.setText(notice.button)
            self.button.setVisible(bool(notice.button))
            self._fold.setVisible(not notice.whole)
            self.closer.setVisible(bool(notice.dismiss))
            self.setToolTip(tooltip(notice.text[:_LONGEST]))
            self._write()

    def _toggle(self) -> None:
        self.unfolded = not self.unfolded
        self._fold.set_icon("chevron-down" if self.unfolded else "chevron-right")
        self._write()

    def _write(self) -> None:
        text, whole = self.notice.text, self.notice.whole or self.unfolded
        self.words.setWordWrap(whole)
        flags = Qt.TextInteractionFlag
        self.words.setTextInteractionFlags(flags.TextSelectableByMouse if whole else flags.NoTextInteraction)
        if whole:
            self.words.setText(text if len(text) < _LONGEST else f"{text[:_LONGEST]}…")
        else:
            room = self.width() - (96 if self.notice.dismiss else 66)
            self.words.setText(self.fontMetrics().elidedText(short_line(text), Qt.TextElideMode.ElideRight, room))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._write()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._toggle()


class Notices(QWidget):
    """The list, which is hidden while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.notices: Sequence[Notice] = ()
        self.rows: list[NoticeRow] = []
        self._heading, page = label("", "heading"), styled(QWidget(), "page")
        self._heading.setMinimumHeight(IconButton("close", "").sizeHint().height())
        self._list = QVBoxLayout(page)
        self._list.setContentsMargins(0, 3, 0, 3)
        self._list.setSpacing(0)
        self._list.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(page)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setMinimumHeight(24)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(strip(self._heading, None))
        layout.addWidget(scroll)
        self.setMinimumWidth(240)
        self.setAccessibleName("Messages")
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        if not (notices or self.notices):
            return
        self.notices = notices
        while len(self.rows) < min(len(notices), _MOST):
            self.rows.append(NoticeRow())
            self._list.insertWidget(len(self.rows) - 1, self.rows[-1])
        for number, row in enumerate(self.rows):
            row.setVisible(number < len(notices))
            if number < len(notices):
                row.show_notice(notices[number])
        self._heading.setText(f"Messages ({len(notices)})" if len(notices) > 1 else "Message")
        self.setVisible(bool(notices))
