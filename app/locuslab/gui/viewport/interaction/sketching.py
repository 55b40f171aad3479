"""Hand the pointer's gestures to the chosen tool."""

from collections import deque

from PySide6.QtCore import QObject, QPoint, QTimer, Signal

from locuslab.errors import PluginError, StudyError
from locuslab.gui.state.session import Session
from locuslab.host import blaming
from locuslab.plugin import Ask, Gesture, Select, Tool

from .prompt import Prompt


class Sketcher(QObject):
    """Knows which tool is chosen, and turns its gestures into edits."""

    chosen = Signal()
    refused = Signal(str)  # why a gesture did nothing
    selected = Signal(list)  # the names of the pins that a gesture selects

    def __init__(self, session: Session, prompt: Prompt) -> None:
        super().__init__(prompt)
        self._session, self._prompt = session, prompt
        self.tool: Tool | None = None
        """With none, the pointer pulls handles."""
        self._waiting: deque[tuple[Tool, Gesture, QPoint]] = deque()
        session.opened.connect(self._waiting.clear)
        session.opened.connect(lambda: self.choose(None))
        session.status_changed.connect(self._resume)

    def _resume(self) -> None:
        if self._waiting:
            QTimer.singleShot(0, self, self._work)

    def choose(self, tool: Tool | None) -> None:
        self.tool = tool
        self.chosen.emit()

    def apply(self, gesture: Gesture, at: QPoint, tool: Tool | None = None) -> None:
        """Give a gesture to a tool, by default the chosen one.

        A tool works on what is shown, so a gesture that outruns the solver waits for it.
        """
        if tool := tool or self.tool:
            self._waiting.append((tool, gesture, at))
            self._work()

    def _work(self) -> None:
        session = self._session
        if session.trouble:
            self._waiting.clear()
        while self._waiting and session.shown and session.up_to_date:
            tool, gesture, at = self._waiting.popleft()
            try:
                with blaming(session.study.problem):
                    outcome = tool.act(session.shown.result, session.cursor, gesture)
                if isinstance(outcome, Ask):
                    self._prompt.ask(outcome, at)
                elif isinstance(outcome, Select):
                    self.selected.emit(list(outcome.pins))
                else:
                    session.edit(outcome, tool.name)
            except StudyError as error:
                self.refused.emit(": ".join(filter(None, (error.key, error.cause))))
            except PluginError as error:
                session.report(error)
