"""Keep a window that stays open for days from growing, and tidy its memory while the user rests.

glibc keeps what has been freed, so one hard search would hold its hundred megabytes for good.
"""

import ctypes
import gc
import sys
from collections.abc import Callable

from PySide6.QtCore import QTimer

from .session import Session

_REST_MS = 1000
_M_ARENA_MAX = -8  # from malloc.h
_PR_SET_THP_DISABLE = 41  # from linux/prctl.h
_DUE, _OVERDUE = 10, 100  # collections of the middle generation since the last full one
_LARGE_LIBRARY = 250  # modules, of about 1,500 that can be loaded late

_frozen_modules = 0


def _of_glibc(name: str) -> Callable[..., int] | None:
    return getattr(ctypes.CDLL(None), name, None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """On Linux, have the threads that start from now on allocate from the heaps that there are.

    glibc otherwise gives each new thread its own, and `trim_at_rest` cannot release the last 64 MB of any of those.
    Every abandoned or overtaken job starts a thread, so the memory in use would creep up.
    """
    if set_option := _of_glibc("mallopt"):
        set_option(_M_ARENA_MAX, 1)


def use_small_pages() -> None:
    """On Linux, keep huge pages out of this process.

    numpy asks for them wherever in the heap it puts a large array, and the request outlives the array. The kernel then
    fills in, two megabytes at a time, the gaps that `trim_at_rest` has released there.
    """
    if control := _of_glibc("prctl"):
        control(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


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


def freeze_libraries() -> None:
    """Leave all that exists now out of later collections of cycles, which would walk through every library.

    The results that are cached now are frozen too, and their cycles are never freed, so this must be rare.
    """
    global _frozen_modules
    gc.freeze()
    _frozen_modules = len(sys.modules)


def collect_at_rest(session: Session) -> None:
    """Put off each full collection of cycles until the session is idle, unless that takes very long.

    One holds up every thread, and Python starts it when many objects are being made, which is just when the window
    has the most to do. A large library that is loaded late would make each several times longer, so it is frozen.
    """
    gc.set_threshold(*gc.get_threshold()[:2], _OVERDUE)

    def on_tick() -> None:
        if session.busy or session.dragging or session.playing or session.jobs.tasks:
            return
        has_grown = len(sys.modules) >= _frozen_modules + _LARGE_LIBRARY
        if has_grown or gc.get_count()[2] >= _DUE:
            gc.collect()
        if has_grown:
            freeze_libraries()

    timer = QTimer(session, interval=_REST_MS)
    timer.timeout.connect(on_tick)
    timer.start()
