"""Keep one thread's cached properties from holding up another's."""

import sys
from contextlib import nullcontext
from functools import cached_property


def unlock_cached_properties() -> None:
    """Have `functools.cached_property` take no lock in this process, as it takes none from Python 3.12 on.

    In 3.11, all the objects of a class share one lock for each such property. The window would wait for a job that is
    at work on another result, and a job that gives way to the window would meanwhile wait for that.
    """
    if sys.version_info < (3, 12):
        unlocked = nullcontext()
        cached_property.lock = property(lambda self: unlocked, lambda self, lock: None)  # type: ignore[attr-defined]
