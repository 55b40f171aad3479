"""The setting that brings in a table of the user's."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.errors import StudyError
from locuslab.sheets import Column, Sheet

from .file import File
from .single import Reading, Text
from .values import Values

MOST_PASTED = 600_000  # bytes as it is saved, so that the study stays within what a file may hold


@dataclass(frozen=True)
class TableFile(File):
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
        return Sheet(text if self.holds_table(text) else super().read(text, reading))

    @staticmethod
    def holds_table(stored: str) -> bool:
        """Return whether a stored value is a table's own text, and not a file's path."""
        return "\n" in stored
