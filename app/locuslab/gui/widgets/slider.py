"""A slider over floats that jumps to the pointer, and whose drag Esc cancels."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QRegion, QWheelEvent
from PySide6.QtWidgets import QApplication, QSlider

from locuslab.plugin import Mark, rounded

_STEPS = 1000
_CATCH = 1.1  # pixels
_KNOB = 12  # its width in the style sheet


class Slider(QSlider):
    """A horizontal slider over a range of floats, with marks at which it may stop."""

    grabbed = Signal()
    moved = Signal(float)  # by the user
    released = Signal(bool)  # whether the drag stands

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.span = (0.0, 1.0)
        self.held = False
        self.marks: Sequence[Mark] = ()
        self._offset = self._shown = 0.0
        self.setAccessibleName(name)
        self.setRange(0, _STEPS)
        self.setSingleStep(_STEPS // 100)
        self.setPageStep(_STEPS // 10)
        self.setMinimumWidth(50)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.actionTriggered.connect(lambda: self._report(self.sliderPosition() / _STEPS, 1 / _STEPS))

    def show_value(self, value: float) -> None:
        (low, high), self._shown = self.span, value
        self.setValue(round(_STEPS * min(max((value - low) / (high - low), 0), 1)))

    @property
    def knob_x(self) -> float:
        return _KNOB / 2 + (self.width() - _KNOB) * self.value() / _STEPS

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.update()

    def x_of(self, value: float) -> float:
        low, high = self.span
        return _KNOB / 2 + (self.width() - _KNOB) * (value - low) / (high - low)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the slider.

        A barrier is a flag over the groove, which is shaded beyond it. Any other mark is a tick under it.
        """
        super().paintEvent(event)
        if not self.marks:
            return
        middle, palette = self.height() / 2, QApplication.palette()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setClipRegion(
                QRegion(self.rect())
                - QRegion(round(self.knob_x) - 6, round(middle) - 6, 12, 12, QRegion.RegionType.Ellipse)
            )
            for mark in self.marks:
                x, colour = self.x_of(mark.value), (palette.brightText() if mark.side else palette.text()).color()
                painter.setBrush(colour)
                if not self.span[0] <= mark.value <= self.span[1]:  # an arrow points to it
                    tip, back = (self.width(), -6) if x > self.knob_x else (0, 6)
                    painter.drawPolygon([QPointF(tip, 4), QPointF(tip + back, 0.5), QPointF(tip + back, 7.5)])
                    continue
                if not mark.side:
                    painter.drawRect(QRectF(x - 0.75, middle - 2, 1.5, 10))
                    continue
                painter.drawPolygon([QPointF(x, middle - 2), QPointF(x - 4, middle - 9), QPointF(x + 4, middle - 9)])
                colour.setAlphaF(0.28)
                painter.setBrush(colour)
                beyond = QRectF(QPointF(x, middle - 2), QPointF(self.width() * (mark.side > 0), middle + 2))
                painter.drawRoundedRect(beyond.normalized(), 2, 2)

    def _report(self, share: float, resolution: float) -> None:
        low, high = self.span
        value = min(max(rounded(low + share * (high - low), resolution * (high - low)), low), high)
        self.moved.emit(self._snapped(value, resolution * (high - low)))

    def _snapped(self, value: float, resolution: float) -> float:
        """Return a value, or the mark that catches it: one near the pointer, or one that a key's step would pass."""
        stops = [mark.value for mark in self.marks if mark.snaps]
        if self.held:
            return min(
                (at for at in stops if abs(at - value) <= _CATCH * resolution),
                key=lambda at: abs(at - value),
                default=value,
            )
        passed = (at for at in stops if (at - self._shown) * (value - at) > 1e-6 * resolution**2)
        return min(passed, key=lambda at: abs(at - self._shown), default=value)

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
            self.let_go()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.held:
            self.let_go(keep=False)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel

    def let_go(self, keep: bool = True) -> None:
        if self.held:
            self.held = False
            self.released.emit(keep)
