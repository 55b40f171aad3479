"""Play the cursor along its branch, at the pace of the problem type's `clock`."""

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from .session import Session

_LAP_SECONDS = 6.0
_FRAME_MS = 16
_LONGEST_FRAME = 0.1  # seconds: after a stall the motion carries on from where it was


class Playback(QObject):
    """Moves the cursor at each tick of a timer while the session is playing."""

    toggled = Signal(bool)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.speed = 1.0
        self.held = False
        """True while the pointer holds the cursor or a handle that moves with it."""
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        session.opened.connect(lambda: self.play(False))

    def play(self, playing: bool = True) -> None:
        """Start or pause."""
        if playing != self._session.playing:
            self._session.playing = playing
            self._clock.start()
            if playing:
                self._timer.start()
            else:
                self._timer.stop()
            self.toggled.emit(playing)

    def step(self, laps: float) -> None:
        """Move by a share of the branch, in the direction of play."""
        self._session.advance(laps)

    def _tick(self) -> None:
        seconds = min(self._clock.restart() / 1000, _LONGEST_FRAME)
        if not self.held:
            self.step(seconds * self.speed / _LAP_SECONDS)
