"""Messages that float over the viewport."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from ..widgets.controls import label, styled
from ..widgets.icons import icon

_LONGEST = 400  # characters
_MOST = 4
_WIDTH = 680


class Notice(NamedTuple):
    """One message over the viewport, such as a warning."""

    icon: str
    colour: str
    text: str
    button: str = ""
    act: Callable[[], None] | None = None


class Notices(QFrame):
    """The stack of notices.

    It lies over its parent and not in a layout, so that a message never moves what is being dragged.
    """

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        styled(self, "notice")
        self._over = over
        self.notices: Sequence[Notice] = ()
        self._rows = [(QLabel(), label(wrap=True), QPushButton()) for _ in range(_MOST)]
        layout = QGridLayout(self)
        layout.setContentsMargins(12, 8, 12, 8)
        layout.setColumnStretch(1, 1)
        for row, (symbol, text, button) in enumerate(self._rows):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            button.clicked.connect(lambda *, row=row: self._act(row))
            for column, widget in enumerate((symbol, text, button)):
                layout.addWidget(widget, row, column)
        over.installEventFilter(self)
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        unchanged = [notice[:4] for notice in notices] == [notice[:4] for notice in self.notices]
        self.notices = notices
        if unchanged:
            return
        for index, (symbol, text, button) in enumerate(self._rows):
            notice = notices[index] if index < len(notices) else None
            symbol.setVisible(bool(notice))
            text.setVisible(bool(notice))
            button.setVisible(bool(notice and notice.button))
            if notice:
                symbol.setPixmap(icon(notice.icon, notice.colour).pixmap(18))
                text.setText(notice.text if len(notice.text) < _LONGEST else notice.text[:_LONGEST] + "…")
                button.setText(notice.button)
        self.setVisible(bool(notices))
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _act(self, row: int) -> None:
        if act := self.notices[row].act:
            act()

    def _place(self) -> None:
        advance = self.fontMetrics().horizontalAdvance
        wanted = max((advance(notice.text) + 64 for notice in self.notices), default=0)
        wanted += max((advance(notice.button) + 40 for notice in self.notices if notice.button), default=0)
        width = min(wanted, _WIDTH, self._over.width() - 32)
        height = max(self.heightForWidth(width), self.minimumSizeHint().height() if len(self.notices) < 2 else 0)
        self.setGeometry((self._over.width() - width) // 2, self._over.height() - height - 28, width, height)
