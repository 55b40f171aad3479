"""Notice when LocusLab's own code holds the window's thread for too long."""

import sys
import threading
import time
import traceback

from PySide6.QtCore import QTimer

LONGEST = 0.25  # seconds


def _outermost_call(frame):
    calls = [each for each, _ in traceback.walk_stack(frame) if each.f_globals["__name__"].startswith("locuslab")]
    return calls[-1] if calls else None


class StallWatch:
    """Samples the window's thread from another. A call in which the event loop runs, as for a dialog, is no stall."""

    def __init__(self):
        self.stalls = []
        """For each: its length in seconds, and where it was when it became one."""
        self._beats, self._running = 0, True
        self._heart = QTimer(interval=20, timeout=self._beat)
        self._heart.start()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def _beat(self):
        self._beats += 1

    def _watch(self):
        last, began, where = None, 0.0, None
        while self._running:
            time.sleep(0.02)
            frame, now = sys._current_frames().get(threading.main_thread().ident), time.monotonic()
            if (state := (_outermost_call(frame), self._beats)) != last:
                self.stalls += [(now - began, where)] if where else []
                last, began, where = state, now, None
            elif state[0] and not where and now - began > LONGEST:
                own = [
                    each for each, _ in traceback.walk_stack(frame) if each.f_globals["__name__"].startswith("locuslab")
                ]
                where = [each.f_code.co_qualname for each in reversed(own)]

    def stop(self):
        self._running = False
        self._heart.stop()
        self._thread.join()
