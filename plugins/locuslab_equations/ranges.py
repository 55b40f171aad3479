"""A variable's range as a study states it: two ends, those with a logarithmic scale, or the word "angle"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from locuslab.plugin import Choice, Group, Interval, Reading, Setting, StudyError, Variable, split_list

_ANGLE, _LOG = "angle", "log"
_ENDS = Interval([-2, 2])
_SCALED = Group({"range": Interval([1, 10], required=True), "scale": Choice("linear", ("linear", _LOG))})


class Decades(NamedTuple):
    """The ends of a range that is drawn by powers of ten."""

    low: float
    high: float


@dataclass(frozen=True)
class Range(Setting):
    """The setting for one variable's range."""

    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, Mapping):
            return _SCALED.tidy(stored)
        return _ANGLE if isinstance(stored, str) and stored.strip().lower() == _ANGLE else _ENDS.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> Any:
        if isinstance(stored, dict):
            scaled = _SCALED.read(stored, reading)
            if scaled.scale == _LOG and scaled.range[0] <= 0:
                raise StudyError(f"a logarithmic scale needs a positive range, not one from {scaled.range[0]:g}")
            return Decades(*scaled.range) if scaled.scale == _LOG else scaled.range
        if stored == _ANGLE:
            return stored
        if not isinstance(stored, list | tuple) or len(stored) != 2:
            raise StudyError('must be two ends, such as [-2, 2], or "angle"')
        return _ENDS.read(stored, reading)

    def from_text(self, text: str) -> Any:
        if self.tidy(text) == _ANGLE:
            return _ANGLE
        *ends, last = split_list(text)
        if last.lower() == _LOG:
            return {"range": [_ENDS.item.from_text(end) for end in ends], "scale": _LOG}
        return _ENDS.from_text(text)

    def to_text(self, stored: Any) -> str:
        if isinstance(stored, dict):
            return _ENDS.to_text(stored["range"]) + (f", {_LOG}" if stored.get("scale") == _LOG else "")
        return stored if stored == _ANGLE else _ENDS.to_text(stored)

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        if stored == _ANGLE:
            raise StudyError("an angle has no ends to change; give both, such as [-2, 2]", key)
        return (_SCALED if isinstance(stored, dict) else _ENDS).part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        if not path:
            return self.tidy(value)
        self.part(stored, path[0])
        return (_SCALED if isinstance(stored, dict) else _ENDS).replaced(stored, path, value)


def variable_of(span: Any) -> Variable:
    """Return the engine's variable for a range that has been read."""
    return Variable.angle() if span == _ANGLE else Variable(span[0], span[1], logarithmic=isinstance(span, Decades))


def stored_range(span: Variable) -> Any:
    """Return what a study stores for a variable's range."""
    ends = [float(span.low), float(span.high)]
    return _ANGLE if span.periodic else {"range": ends, "scale": _LOG} if span.logarithmic else ends


def middle_of(span: Any) -> Any:
    """Return the middle of a range, or zero for an angle. The ends may be symbols."""
    if isinstance(span, Decades):
        return (span.low * span.high) ** 0.5
    return 0.0 if isinstance(span, str) else (span[0] + span[1]) / 2
