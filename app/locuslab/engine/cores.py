"""Do two halves of a job at once. How a job is halved never depends on the machine, and so neither does an answer."""

import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numpy as np

_CACHE_LINE = 16  # numbers
_SIGNAL_POLL = 0.1  # seconds

_Value = TypeVar("_Value")

_alone = threading.Event()


def keep_to_one_core() -> None:
    """Do both halves on the caller's thread from now on, as suits a process that is one of many workers."""
    _alone.set()


@cache
def second_thread(process: int) -> ThreadPoolExecutor:
    """Return the thread for second halves. There is one for each process, since a fork inherits no threads."""
    return ThreadPoolExecutor(1, "search")


def run_both(first: Callable[[], object], second: Callable[[], object], stop: Callable[[], None]) -> None:
    """Run two functions at once, and return when both have. If the second thread is busy, this one runs both.

    On Ctrl-C, `stop` must make the second return soon.
    """
    if _alone.is_set():
        first()
        second()
        return
    try:
        future = second_thread(os.getpid()).submit(second)
    except RuntimeError:  # Python is exiting, or can start no thread
        first()
        second()
        return
    try:
        first()
        if future.cancel():
            second()
        else:
            future.result()
    except KeyboardInterrupt:
        stop()
        raise
    finally:
        if not future.cancel() and not future.done():
            wait([future])


def interruptibly(call: Callable[[], _Value], stop: Callable[[], None]) -> _Value:
    """Make a long call into a kernel, during which the main thread would not notice Ctrl-C, on another thread."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    with ThreadPoolExecutor(1, "kernel") as thread:
        try:
            future = thread.submit(call)
            while not wait([future], _SIGNAL_POLL).done:  # on some systems a signal does not end a wait
                pass
            return future.result()
        except KeyboardInterrupt:
            stop()
            raise


def padded_array(*shape: int, kind: type = np.float64) -> np.ndarray:
    """Make a small array of zeros that shares no cache line with the next, which the other core may be writing."""
    return np.zeros(math.prod(shape) + _CACHE_LINE, kind)[:-_CACHE_LINE].reshape(shape)
