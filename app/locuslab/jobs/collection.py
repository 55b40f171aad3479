"""Hold off Python's cycle collector, where a collection would crash the process."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()
_holders, _was_enabled = 0, False


@contextmanager
def collector_paused() -> Iterator[None]:
    """Keep any thread from collecting cycles meanwhile. Pauses may overlap, also from different threads."""
    global _holders, _was_enabled
    with _lock:
        if not _holders:
            _was_enabled = gc.isenabled()
            gc.disable()
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _was_enabled and not _holders:
                gc.enable()
