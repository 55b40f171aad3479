"""The note that floats below a field of the form: what is wrong, what would mend it, or names to complete.

It lies over the form and is in no layout, so it never moves the fields below.
"""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QScrollArea, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from ..widgets.controls import label, styled

Remedy = tuple[str, Callable[[], object]]
"""The words on a button, and what it does."""

_MOST_LISTED = 6
_MARGIN = 8


class FieldNote(QFrame):
    """The one note of a form, which belongs to one field at a time. A click on its words puts it away."""

    completed = Signal(str)

    def __init__(self, form: QScrollArea) -> None:
        super().__init__(form.viewport())
        styled(self, "notice")
        self._form = form
        self.owner: object = None
        self._below: QWidget | None = None
        self.words = label(wrap=True)
        self.names = QListWidget()
        self.names.setObjectName("completions")
        self.names.setAccessibleName("Completions")
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names.clicked.connect(lambda index: self.completed.emit(index.data()))
        self.buttons = [styled(QToolButton(), "chip") for _ in range(2)]
        self._remedies: Sequence[Remedy] = ()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(7, 5, 7, 5)
        layout.setSpacing(4)
        for widget in (self.names, self.words, *self.buttons):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the field keeps it
            layout.addWidget(widget)
        for number, button in enumerate(self.buttons):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda *, number=number: self._remedies[number][1]())
        form.verticalScrollBar().valueChanged.connect(self._place)
        self.hide()

    def say(
        self,
        owner: object,
        below: QWidget,
        words: str,
        wrong: bool = True,
        remedies: Sequence[Remedy] = (),
        names: Sequence[str] = (),
    ) -> None:
        """Show a field's note below one of its widgets, or put it away if there is nothing to say."""
        if not (words or names):
            self.put_away(owner)
            return
        self.owner, self._below, self._remedies = owner, below, remedies
        self.words.setText(words)
        self.words.setVisible(bool(words))
        styled(self.words, "error" if wrong else "faint").style().polish(self.words)
        self.names.clear()
        self.names.addItems(list(names))
        self.names.setFixedHeight(self.names.sizeHintForRow(0) * min(len(names), _MOST_LISTED) + 2 if names else 0)
        self.names.setVisible(bool(names))
        for number, button in enumerate(self.buttons):
            button.setText(remedies[number][0].replace("&", "&&") if number < len(remedies) else "")
            button.setVisible(number < len(remedies))
        self.show()
        self.raise_()
        self._place()

    def put_away(self, owner: object = None) -> None:
        """Hide the note if it is this owner's, or whoever has it."""
        if self.owner is not None and owner in (None, self.owner):
            self.owner = self._below = None
            self.hide()

    def completions(self, owner: object) -> QListWidget | None:
        """Return the list of names, if it is shown for this owner."""
        return self.names if owner is self.owner and self.names.count() else None

    def _place(self) -> None:
        if self._below is None:
            return
        room = self._form.viewport()
        width, top = room.width() - 2 * _MARGIN, room.mapFromGlobal(self._below.mapToGlobal(QPoint())).y()
        height = self.heightForWidth(width) if self.words.text() else self.sizeHint().height()
        bottom = top + self._below.height() + 2
        self.setGeometry(
            _MARGIN, bottom if bottom + height <= room.height() or top < height else top - height - 2, width, height
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.put_away()
