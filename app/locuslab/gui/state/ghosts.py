"""Results that the user has pinned, to compare variants with."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from locuslab.plugin import Point
from locuslab.study.presentation import Presentation

from .frame import Frame

MOST_GHOSTS = 6


class Ghost(NamedTuple):
    """A pinned answer, with the cursor as it then was."""

    name: str
    shown: Presentation
    cursor: Point | None
    frame: Frame


class Ghosts(QObject):
    """The answers that are drawn faintly behind the present one."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pinned: list[Ghost] = []
        self._count = 0

    def pin(self, shown: Presentation, cursor: Point | None) -> None:
        """Keep an answer as a ghost. Past the limit, the oldest gives way."""
        self._count += 1
        ghost = Ghost(f"Ghost {self._count}", shown, cursor, Frame.at(shown, cursor))
        self.pinned = [*self.pinned[1 - MOST_GHOSTS :], ghost]
        self.changed.emit()

    def clear(self) -> None:
        self.pinned, self._count = [], 0
        self.changed.emit()
