"""Do two halves of a job at once. How a job is halved never depends on the machine, and so neither does an answer."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numpy as np

_CACHE_LINE = 16  # numbers


@cache
def second_thread(process: int) -> ThreadPoolExecutor:
    """By the process's number, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(1, "search")


def both(first: Callable[[], object], second: Callable[[], object]) -> None:
    """Return when both have. If the second thread is busy with another's job, this one does both."""
    try:
        future = second_thread(os.getpid()).submit(second)
    except RuntimeError:  # Python is exiting, or can start no thread
        first(), second()
        return
    try:
        first()
    finally:
        taken = not future.cancel()
        if taken and not future.done():
            wait([future])
    future.result() if taken else second()


def apart(*shape: int, kind: type = np.float64, fill: int = 0) -> np.ndarray:
    """A small array that shares no cache line with the next, which the other core may be writing."""
    return np.full(math.prod(shape) + _CACHE_LINE, fill, kind)[:-_CACHE_LINE].reshape(shape)
