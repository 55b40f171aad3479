"""Notice when LocusLab's own code holds the window's thread for too long."""

import threading
import time

from PySide6.QtCore import QTimer

from locuslab.jobs.runner import frames_of

LONGEST = 0.25  # seconds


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
            frames, now = frames_of(threading.main_thread()), time.monotonic()
            own = [each for each in reversed(frames) if each.f_globals["__name__"].startswith("locuslab")]
            if (state := (own[:1], self._beats)) != last:
                self.stalls += [(now - began, where)] if where else []
                last, began, where = state, now, None
            elif own and not where and now - began > LONGEST:
                where = [each.f_code.co_qualname for each in own]

    def stop(self):
        self._running = False
        self._heart.stop()
        self._thread.join()
