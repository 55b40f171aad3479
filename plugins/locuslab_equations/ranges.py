"""A variable's range as a study states it: two ends, or the word "angle"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.plugin import Interval, Reading, Setting, StudyError, Variable

_ANGLE = "angle"
_ENDS = Interval([-2, 2])


@dataclass(frozen=True)
class Range(Setting):
    """The setting for one variable's range."""

    def tidy(self, stored: Any) -> Any:
        return _ANGLE if isinstance(stored, str) and stored.strip().lower() == _ANGLE else _ENDS.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> Any:
        if stored == _ANGLE:
            return stored
        if not isinstance(stored, list | tuple) or len(stored) != 2:
            raise StudyError('must be two ends, such as [-2, 2], or "angle"')
        return _ENDS.read(stored, reading)

    def from_text(self, text: str) -> Any:
        return _ANGLE if self.tidy(text) == _ANGLE else _ENDS.from_text(text)

    def to_text(self, stored: Any) -> str:
        return stored if stored == _ANGLE else ", ".join(map(_ENDS.item.to_text, stored))

    def part(self, stored: Any, key: str) -> tuple[int, Setting]:
        if stored == _ANGLE:
            raise StudyError("an angle has no ends to change; give both, such as [-2, 2]", key)
        return _ENDS.part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        if not path:
            return self.tidy(value)
        self.part(stored, path[0])
        return _ENDS.replaced(stored, path, value)


def variable_of(span: Any) -> Variable:
    """Return the engine's variable for a range that has been read."""
    return Variable.angle() if span == _ANGLE else Variable(*span)


def middle_of(span: Any) -> Any:
    """Return the middle of a range, or zero for an angle. The ends may be symbols."""
    return 0.0 if isinstance(span, str) else (span[0] + span[1]) / 2
