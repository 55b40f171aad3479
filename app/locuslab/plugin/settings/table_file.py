"""The setting that brings in a table of the user's."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from locuslab.errors import StudyError
from locuslab.sheets import Column, Sheet

from .single import Reading, Setting, Text
from .values import Values

MOST_PASTED = 600_000  # bytes as it is saved, so that the study stays within what a file may hold


@dataclass(frozen=True)
class TableFile(Setting):
    """A table, read as a `Sheet`: a file's path from the study's folder, or the table's text, in several lines.

    The file is not opened until its records are wanted, so a study whose table has gone missing still opens.
    """

    columns: Callable[[Values, str], Sequence[Column]]
    """A function that gives the wanted columns from the study's other settings and its length unit.

    The form tries a table on them before it takes it.
    """

    def read(self, stored: Any, reading: Reading) -> Sheet | None:
        text = Text("", sys.maxsize).read(stored, reading)
        if (size := len(json.dumps(text, ensure_ascii=False).encode())) > MOST_PASTED:
            raise StudyError(f"takes {size:,} bytes, and the limit is {MOST_PASTED:,}; import it as a file instead")
        if not text.strip():
            return None
        return Sheet(text if self.holds_table(text) else (reading.folder or Path()) / _portable(text))

    @staticmethod
    def holds_table(stored: str) -> bool:
        """Return whether a stored value is a table's own text, and not a file's path."""
        return "\n" in stored

    def moved(self, stored: str, old: Path | None, new: Path | None) -> str:
        """Return the path by which a study in the folder `new` names the file that one in `old` names as `stored`.

        If `new` is None, that is the file's whole path.
        """
        if old == new or not stored.strip() or self.holds_table(stored):
            return stored
        try:
            named = (old or Path()) / _portable(stored)
            file = Path(os.path.realpath(named.parent), named.name)  # ".." leads out of a folder's real place
            return Path(os.path.relpath(file, os.path.realpath(new)) if new else file).as_posix()
        except ValueError:  # it is on another drive, or is no path
            return named.absolute().as_posix()


def _portable(path: str) -> str:
    return os.path.expanduser(path.strip().replace("\\", "/"))  # noqa: PTH111 (never raises)
