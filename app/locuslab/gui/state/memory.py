"""Give memory back to the system when the user rests.

glibc keeps what each thread has freed for that thread, so one hard search would hold its hundred megabytes for good.
"""

import ctypes
import sys

from PySide6.QtCore import QTimer

from .session import Session

_REST_MS = 1000


def trim_at_rest(session: Session) -> None:
    if sys.platform != "linux" or not (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        return
    timer = QTimer(session, singleShot=True, interval=_REST_MS)
    timer.timeout.connect(lambda: timer.start() if session.dragging else trim(0))
    session.status_changed.connect(lambda: timer.isActive() or timer.start())
