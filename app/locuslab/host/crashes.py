"""Know at the next start that a plugin ended the process.

While a plugin's code first runs, a marker file names it. The process holds a lock on that, so a marker without a lock
was left by one that died.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from locuslab import folders

from .sources import BUNDLED, Source


def _marker(source: Source) -> Path:
    return folders.home() / "starting" / hashlib.sha256(source.name.encode(errors="replace")).hexdigest()[:16]


def _stamp(source: Source) -> str:
    """Identify a plugin's present code, so that one that has changed since it crashed gets another chance."""
    return hashlib.sha256(repr((source.version, source.fingerprint)).encode()).hexdigest()


def _lock(source: Source) -> Any:
    """Take the lock that marks a plugin as running. None if another process has it, or if nothing can be written."""
    from filelock import FileLock

    try:
        _marker(source).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(_marker(source).with_suffix(".lock"), thread_local=False)
        lock.acquire(timeout=0)
    except OSError:
        return None
    return lock


def has_crashed(source: Source) -> bool:
    """Return whether an earlier process died while it ran this plugin's present code."""
    if source.origin == BUNDLED or not _marker(source).exists() or not (lock := _lock(source)):
        return False
    try:
        return _marker(source).read_text() == _stamp(source)
    except (OSError, ValueError):
        return False
    finally:
        lock.release()


def forgive(source: Source) -> None:
    """Forget that a plugin has crashed, so that it is loaded again."""
    with suppress(OSError):
        _marker(source).unlink(missing_ok=True)


class Watch:
    """A mark on disk that a plugin's code is running.

    If the process dies before `end`, the next start blames the plugin.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._lock = source, None if source.origin == BUNDLED else _lock(source)
        if self._lock:
            with suppress(OSError):
                _marker(source).write_text(_stamp(source))

    def end(self) -> None:
        if self._lock:
            forgive(self._source)
            self._lock.release()
            self._lock = None
