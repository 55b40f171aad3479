"""Runners whose tasks report on the window's thread."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from locuslab.host.faults import third_party_name
from locuslab.jobs import Runner


class _Relay(QObject):
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, call: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the window is gone
            self._posted.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


def window_runner(owner: QObject, name: str, **options: Any) -> Runner:
    """Make a `Runner` that reports through the event loop, and is closed when its `owner` is destroyed."""
    runner = Runner(name, _Relay(owner).post, plugin_in=third_party_name, gives_way=True, **options)
    owner.destroyed.connect(runner.close)
    return runner
