"""Watch and stop a computation from another thread."""

import threading
from collections.abc import Callable

import numpy as np

from .kernels.layout import SEEDS_DONE, STOP


class _ThisThread(threading.local):
    pause: Callable[[], None] | None = None


this_thread = _ThisThread()
"""Its `pause`, if a thread has set one, is called at each `Control.check` on that thread."""


class Cancelled(Exception):
    """The computation was stopped through its `Control`."""


class Control:
    """Lets one thread watch and cancel a computation that another is doing. It serves one computation."""

    __slots__ = ("searched", "seeds", "signals")

    def __init__(self) -> None:
        self.signals = np.zeros(2, np.int64)
        """The two numbers that compiled kernels share with this object. Only the engine writes them."""
        self.seeds = 0
        """How many seeds the computation has to follow. The engine sets it."""
        self.searched: float | None = None
        """The share of its budget that a running search has spent, or None outside a search. The engine sets it."""

    def cancel(self) -> None:
        """Make the computation raise `Cancelled` at its next step."""
        self.signals[STOP] = 1

    def check(self) -> None:
        """Raise `Cancelled` if the computation is to stop."""
        if pause := this_thread.pause:
            pause()
        if self.cancelled:
            raise Cancelled

    @property
    def cancelled(self) -> bool:
        """Whether `cancel` has been called."""
        return bool(self.signals[STOP])

    @property
    def progress(self) -> float:
        """The share, from 0 to 1, of a search's budget that is spent, or else of the seeds that are followed."""
        if self.searched is not None:
            return self.searched
        return min(1.0, int(self.signals[SEEDS_DONE]) / self.seeds) if self.seeds else 0.0
