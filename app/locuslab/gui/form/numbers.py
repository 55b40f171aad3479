"""A number's row: a slider with its marks, a typed value, and a unit."""

import math
from collections.abc import Sequence
from typing import Any

from locuslab.engine import LENGTH
from locuslab.plugin import Mark, Number, round_up
from locuslab.plugin.view.plots import unit_text, with_suffix

from ..widgets.controls import label, tooltip
from ..widgets.scales import without_unit
from ..widgets.slider import Slider
from .fields import CONTROL, UNIT, VALUE
from .typed import TextField


class NumberField(TextField):
    """The form's row for a number: a slider, a typed value and a unit."""

    def _lay_out(self) -> None:
        assert isinstance(self.entry.setting, Number)
        self._number, self._spanned, self._size, self._value = self.entry.setting, False, 1.0, 0.0
        self.slider = Slider(self._name)
        self.slider.grabbed.connect(lambda: self._session.begin_drag(f"Change {self._name}"))
        self.slider.moved.connect(self._slide)
        self.slider.released.connect(self._release)
        self.line.setFixedWidth(self.line.fontMetrics().horizontalAdvance("0" * 7) + 14)
        self._unit = label(role="faint")
        self._add(self.slider, CONTROL)
        self._add(self.line, VALUE)
        if not self.entry.removable:
            self._add(self._unit, UNIT)

    def refresh(self, size: float) -> None:
        study, self._size = self._session.study, size
        _, stored, value = study.lookup(self.entry.path)
        if value is None or (self._session.dragging and stored == self._shown and not isinstance(stored, str)):
            return
        self._value = value
        if stored != self._shown:
            self._show(stored)
        whole = f"{stored} = {value:.8g}" if isinstance(stored, str) else f"{value:.12g}"
        self.line.setToolTip(tooltip(self.error or (self._help if whole == self.line.text() else whole)))
        self._unit.setText(unit_text(self._number.unit, study.length_unit))
        low, high = self.slider.span
        ideal = self._span(value)
        serves = self._spanned and low < value < high and high - low <= 3 * (ideal[1] - ideal[0])
        if not (serves or self._session.dragging):
            self.slider.span, self._spanned = ideal, True
        self.slider.show_value(value)

    def _remark(self) -> str:
        """Show a formula whole with its value, since the line is short."""
        text = self.line.text()
        if self.line.isModified():
            return text if len(text) > 8 else ""
        return (
            f"{text} = {with_suffix(f'{self._value:.8g}', self._unit.text())}" if isinstance(self._shown, str) else ""
        )

    def _meant(self, text: str) -> Any:
        unit = self._unit.text()
        return super()._meant(text if unit in self._session.study.parameters else without_unit(text, unit))

    def lock(self, locked: bool) -> None:
        self.slider.setEnabled(not locked)
        self.line.setEnabled(not locked)

    def mark(self, marks: Sequence[Mark]) -> None:
        """Show marks on the slider. They do not depend on its own value, so it keeps them while it is held."""
        if not self.slider.held and marks != self.slider.marks:
            self._take_in(marks)
            self.slider.show_marks(marks)
            lines = [f"At {with_suffix(f'{mark.value:.6g}', self._unit.text())}: {mark.text}." for mark in marks]
            self.slider.setToolTip("".join(map(tooltip, [self._help, *lines])))

    def _take_in(self, marks: Sequence[Mark]) -> None:
        """Widen the slider to show its marks, unless that would make it too coarse."""
        if not marks:
            return
        value = self._session.study.lookup(self.entry.path)[2]
        (low, high), (least, most) = self.slider.span, self._span(value)
        if not self._number.slider:
            for mark in marks:
                wider = min(low, 1.1 * mark.value), max(high, 1.1 * mark.value)
                low, high = wider if wider[1] - wider[0] <= 3 * (most - least) else (low, high)
        self.slider.span = low, high
        self.slider.show_value(value)

    def _text(self, stored: Any) -> str:
        """Write a stored value with as many digits as the field has room for."""
        texts = [f"{stored:.{digits}g}" for digits in range(8, 4, -1)] if isinstance(stored, float) else [str(stored)]
        return next((text for text in texts if len(text.replace(".", "")) <= 6), texts[-1])

    def _span(self, value: float) -> tuple[float, float]:
        """Return the slider's range: the declared one, or one in which the value has room to move both ways."""
        number = self._number
        if number.slider:
            return min(number.slider[0], value), max(number.slider[1], value)
        if math.isfinite(number.high - number.low) and number.low < number.high:
            return number.low, number.high
        typical = self._size / 2 if number.unit == LENGTH and not number.positive else 0.0
        typical *= 0.02 if number.low == 0 else 1  # a size that may be nothing is a small one, such as a tolerance
        reach = round_up(max(1.6 * abs(value), typical) or 1.0)
        return max(number.low, 0.0 if number.positive else -reach), min(number.high, reach)

    def _slide(self, value: float) -> None:
        value = round(value) if self._number.whole else value
        self._set(max(value, self.slider.span[1] / 200) if self._number.positive else value)

    def _release(self, keep: bool) -> None:
        self._session.end_drag(keep)
        self._mark("")
        self.refresh(self._size)
