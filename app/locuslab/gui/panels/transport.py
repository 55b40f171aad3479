"""Play, pause, and the scrubber along the cursor's branch."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu

from ..state.playback import Playback
from ..state.session import Session
from ..widgets.controls import Choices, Readout, action_button, styled
from ..widgets.slider import Slider

_MOST_READ = 6  # no more fit
_SPEEDS = {"¼×": 0.25, "½×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0}


class Transport(QFrame):
    """The bar under the viewport, with Play, the scrubber and the speed."""

    def __init__(self, session: Session, playback: Playback, play: QAction) -> None:
        super().__init__()
        styled(self, "footer")
        self._session, self._playback = session, playback
        self._grabbed_at = 0.0
        self.play = action_button(play)
        self.scrubber = Slider("Position along the branch")
        self.scrubber.setToolTip("Move along the branch")
        self.scrubber.grabbed.connect(self._grab)
        self.scrubber.moved.connect(self._scrub)
        self.scrubber.released.connect(self._release)
        self.readout = Readout(self.fontMetrics().horizontalAdvance("0" * 46), Qt.AlignmentFlag.AlignLeft, faint=True)
        speed = styled(Choices("Playback speed"), "axis")
        speed.setToolTip("Playback speed")
        speed.addItems(list(_SPEEDS))
        speed.setCurrentText("1×")
        speed.currentTextChanged.connect(self._set_speed)
        self.speed_menu, group = QMenu("Playback Spee&d", self), QActionGroup(self)
        for text in _SPEEDS:
            action = group.addAction(self.speed_menu.addAction(text, partial(speed.setCurrentText, text)))
            action.setCheckable(True)
        self._set_speed(speed.currentText())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 3, 6, 3)
        for widget in (self.play, speed, self.scrubber, self.readout):
            layout.addWidget(widget, int(widget is self.scrubber))
        session.cursor_moved.connect(self._refresh)

    def _set_speed(self, text: str) -> None:
        self._playback.speed = _SPEEDS[text]
        self.speed_menu.actions()[list(_SPEEDS).index(text)].setChecked(True)

    def _refresh(self) -> None:
        shown, cursor = self._session.shown, self._session.cursor
        self.scrubber.setEnabled(cursor is not None)
        if not (shown and cursor):
            self.readout.setText("")
            return
        self.scrubber.show_value(cursor.arc / shown.result.branches[cursor.branch].length)
        variables = [shown.quantities[name] for name in cursor.values if name in shown.quantities]
        first = (shown.plots[0].x, *shown.plots[0].y) if shown.plots and len(variables) > 3 else ()
        variables.sort(key=lambda quantity: first.index(quantity.name) if quantity.name in first else len(first))
        words = [shown.in_words(quantity, cursor) for quantity in variables[:_MOST_READ]]
        while len(words) > 1 and self.fontMetrics().horizontalAdvance("   ".join(words)) > self.readout.width():
            words.pop()  # a number that is cut short would read as another
        self.readout.setText("   ".join(words))

    def _grab(self) -> None:
        self._playback.held = True
        self._grabbed_at = self.scrubber.value() / self.scrubber.maximum()

    def _scrub(self, share: float) -> None:
        shown, cursor = self._session.shown, self._session.cursor
        if shown and cursor:
            branch = shown.result.branches[cursor.branch]
            self._session.go_to(branch.at_length(share * branch.length))

    def _release(self, keep: bool) -> None:
        self._playback.held = False
        if not keep:
            self._scrub(self._grabbed_at)
