"""A slider over floats that jumps to the pointer, and whose drag Esc cancels."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider

from .scales import rounded

_STEPS = 1000
_KNOB = 12  # its width in the style sheet


class Slider(QSlider):
    grabbed = Signal()
    moved = Signal(float)  # by the user
    released = Signal(bool)  # whether the drag stands

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.span = (0.0, 1.0)
        self.held = False
        self._offset = 0.0
        self.setAccessibleName(name)
        self.setRange(0, _STEPS)
        self.setSingleStep(_STEPS // 100)
        self.setPageStep(_STEPS // 10)
        self.setMinimumWidth(50)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.actionTriggered.connect(lambda: self._report(self.sliderPosition() / _STEPS, 1 / _STEPS))

    def show_value(self, value: float) -> None:
        low, high = self.span
        self.setValue(round(_STEPS * min(max((value - low) / (high - low), 0), 1)))

    @property
    def knob_x(self) -> float:
        return _KNOB / 2 + (self.width() - _KNOB) * self.value() / _STEPS

    def _report(self, share: float, grain: float) -> None:
        low, high = self.span
        self.moved.emit(min(max(rounded(low + share * (high - low), grain * (high - low)), low), high))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.held = True
            self.grabbed.emit()
            offset = event.position().x() - self.knob_x
            self._offset = offset if abs(offset) <= _KNOB / 2 + 1 else 0.0
            if abs(offset) > _KNOB / 2 + 1:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.held:
            travel = max(self.width() - _KNOB, 1)
            self._report((event.position().x() - self._offset - _KNOB / 2) / travel, 1 / travel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._let_go(keep=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.held:
            self._let_go(keep=False)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel

    def _let_go(self, keep: bool) -> None:
        if self.held:
            self.held = False
            self.released.emit(keep)
