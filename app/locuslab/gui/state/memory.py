"""Give memory back to the system when the user rests.

glibc keeps what has been freed, so one hard search would hold its hundred megabytes for good.
"""

import ctypes
import sys
from collections.abc import Callable

from PySide6.QtCore import QTimer

from .session import Session

_REST_MS = 1000
_M_ARENA_MAX = -8  # from malloc.h


def _of_glibc(name: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), name, None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """On Linux, have the threads that start from now on allocate from the heaps that there are.

    glibc otherwise gives each new thread its own, and `trim_at_rest` cannot release the last 64 MB of any of those.
    Every abandoned or overtaken job starts a thread, so the memory in use would creep up.
    """
    if set_option := _of_glibc("mallopt"):
        set_option(_M_ARENA_MAX, 1)


def trim_at_rest(session: Session) -> None:
    """On Linux, have glibc release freed memory a second after solving, unless a drag is under way."""
    if not (trim := _of_glibc("malloc_trim")):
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
