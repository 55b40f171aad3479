"""Which back end compiles the kernels: the one that `LOCUSLAB_JIT` names, or else the fast one unless it has failed.

A failure is recorded in the cache's folder. So other processes and later starts do not try again, until numba or the
kernels change, or the record is deleted.
"""

import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from locuslab.writing import write_atomically

from .cache import folder

BackEnd = Literal["fast", "njit"]

_failed: set[Path] = set()  # the records of this process, which a full disk may have refused


def _record() -> Path:
    return folder() / "fast-back-end-failed.txt"


def requested() -> BackEnd | None:
    """The back end that `LOCUSLAB_JIT` insists on, if it is set. Raises `ValueError` if it names none."""
    match os.environ.get("LOCUSLAB_JIT", ""):
        case "":
            return None
        case "fast":
            return "fast"
        case "njit":
            return "njit"
        case other:
            raise ValueError(f"LOCUSLAB_JIT must be 'fast' or 'njit', not {other!r}")


def back_end() -> BackEnd:
    """The back end that the next kernel will be loaded with."""
    if insisted := requested():
        return insisted
    if _record() in _failed or _record().exists():
        _warn_once(_record())
        return "njit"
    return "fast"


def give_up_fast(reason: str) -> None:
    """Use the `njit` back end from now on, unless `LOCUSLAB_JIT` insists on another."""
    _failed.add(_record())
    with suppress(OSError):
        write_atomically(_record(), reason.encode(errors="replace"))
    _warn_once(_record())


@cache
def _warn_once(record: Path) -> None:
    logging.getLogger(__name__).warning(
        "LocusLab's usual kernels do not work with the installed numba, so it uses slower ones. The reason is in %s",
        record,
    )
