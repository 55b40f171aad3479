"""Let a handle's drag stop exactly on a slider's mark."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Changes, Mark, Number, Setting, Vector
from locuslab.plugin.settings.single import DEGREES
from locuslab.study import Study

_PIXELS, _ANGLE = 2.5, 0.8  # how near is near enough


class Detents(NamedTuple):
    """The study and its marks as they were when the handle was grabbed."""

    study: Study
    marks: Mapping[str, Sequence[Mark]]

    def caught(self, changes: Changes, pixel: float) -> tuple[str, Mark] | None:
        """Return a path and the mark that the changes have reached, if any.

        A mark holds only while no other number moves.
        """
        if not any(mark.snaps for marks in self.marks.values() for mark in marks):
            return None
        moved = [each for path, value in changes.items() for each in self._moved(path, value)]
        if len(moved) != 1:
            return None
        [(path, number, value)] = moved
        if not (isinstance(number, Number) and isinstance(value, int | float)):
            return None
        near = [mark for mark in self.marks.get(path, ()) if mark.snaps]
        mark = min(near, key=lambda mark: abs(mark.value - value), default=None)
        reach = _ANGLE if number.unit == DEGREES else _PIXELS * pixel
        return (path, mark) if mark and abs(mark.value - value) <= reach else None

    def _moved(self, path: str, value: Any) -> list[tuple[str, Setting, Any]]:
        setting, stored, before = self.study.lookup(path)
        if isinstance(setting, Vector) and before is not None and np.ndim(value):
            return [each for name, part in zip(setting.names, value) for each in self._moved(f"{path}.{name}", part)]
        if isinstance(before, float) and isinstance(value, int | float):
            return [] if abs(value - before) <= 1e-9 * max(abs(before), 1e-3) else [(path, setting, value)]
        return [] if np.array_equal(value, stored) else [(path, setting, value)]
