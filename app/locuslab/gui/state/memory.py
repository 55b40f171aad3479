"""Give memory back to the system when the user rests.

glibc keeps what each thread has freed for that thread, so one hard search would hold its hundred megabytes for good.
"""

import ctypes
import sys

from PySide6.QtCore import QTimer

from .session import Session

_REST_MS = 1000


def trim_at_rest(session: Session) -> None:
    """On Linux, have glibc release freed memory a second after solving, unless a drag is under way."""
    if sys.platform != "linux" or not (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        return
    timer = QTimer(session, singleShot=True, interval=_REST_MS)

    def on_due() -> None:
        if session.dragging:
            timer.start()
        else:
            trim(0)

    def schedule() -> None:
        if not timer.isActive():
            timer.start()

    timer.timeout.connect(on_due)
    session.status_changed.connect(schedule)
