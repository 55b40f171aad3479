"""Let a thread that people wait for, such as a window's, have the interpreter when it falls behind.

A job that makes many tiny calls into numpy or a kernel takes Python's global lock back after each, before a thread that
waits for it has woken. That thread then gets next to none of it, and a repaint of 10 ms takes a second.
"""

import threading
import time
from collections.abc import Callable

_BETWEEN_CALLS = 0.02  # seconds
_PATIENCE = 0.05  # longer than a frame of a drag, which is painted beside the solve of the next
_LONGEST_PAUSE = 0.25  # the other thread may be waiting for this one


class GivingWay:
    """Call this often from a job. It calls on the owner's thread through `deliver`, and pauses if the reply is late."""

    def __init__(self, deliver: Callable[[Callable[[], object]], object]) -> None:
        self._deliver, self._called, self._replied = deliver, 0.0, threading.Event()
        self._replied.set()

    def __call__(self) -> None:
        since = time.monotonic() - self._called
        if since < _BETWEEN_CALLS:
            return
        if self._replied.is_set():
            self._called += since
            self._replied.clear()
            self._deliver(self._replied.set)
        elif _PATIENCE < since < _PATIENCE + _LONGEST_PAUSE:
            self._replied.wait(_PATIENCE + _LONGEST_PAUSE - since)
