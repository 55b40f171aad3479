"""Watch and stop a computation from another thread."""

import numpy as np

from .kernels.layout import SEEDS_DONE, STOP


class Cancelled(Exception):
    """The computation was stopped through its `Control`."""


class Control:
    """Shared by the thread that computes and one that watches. It serves one computation."""

    __slots__ = ("seeds", "signals")

    def __init__(self) -> None:
        self.signals = np.zeros(2, np.int64)
        self.seeds = 0

    def cancel(self) -> None:
        """Make the computation raise `Cancelled` at its next step."""
        self.signals[STOP] = 1

    @property
    def cancelled(self) -> bool:
        return bool(self.signals[STOP])

    @property
    def progress(self) -> float:
        """From 0 to 1: the share of the seeds known so far that have been followed."""
        return min(1.0, int(self.signals[SEEDS_DONE]) / self.seeds) if self.seeds else 0.0
