"""Do two halves of a job at once. How a job is halved never depends on the machine, and so neither does an answer."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

_SECOND = ThreadPoolExecutor(1, "search")


def both(first: Callable[[], object], second: Callable[[], object]) -> None:
    """Return when both have. If the second thread is busy with another's job, this one does both."""
    try:
        future = _SECOND.submit(second)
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
