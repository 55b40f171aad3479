"""A table that a study names or holds."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.reading import decode, read_at_most

from .grids import MOST_BYTES, Grid, text_grids
from .records import Column, Records, records_of
from .workbooks import is_workbook, workbook_grids


@dataclass(frozen=True)
class Sheet:
    """A user's table, in a file (CSV or a workbook) or pasted as text. `records` reads it."""

    source: Path | str
    """The file's path, or the table's own text."""

    @property
    def name(self) -> str:
        """What messages call the table."""
        return self.source.name if isinstance(self.source, Path) else "the pasted table"

    @property
    def origin(self) -> str:
        """The whole path of the file that is read, with links followed. Empty for a pasted table."""
        return os.path.realpath(self.source) if isinstance(self.source, Path) else ""

    def grids(self) -> Iterable[Grid]:
        """The cells as they are written: each sheet of a workbook, or a text as each delimiter divides it.

        Raises `StudyError`, and so may reading a grid's lines.
        """
        return _grids(self._content())

    def _content(self) -> bytes | str:
        return _bytes_of(self.source) if isinstance(self.source, Path) else self.source

    def records(self, columns: Sequence[Column]) -> Records:
        """Read the wanted columns from the table as it is now.

        The same content gives the same object. Raises `StudyError`.
        """
        try:
            return _records(self._content(), tuple(columns))
        except StudyError as error:
            raise self.error(error.cause, error.key) from None

    def error(self, cause: str, where: str = "") -> StudyError:
        """Make a `StudyError` that names the table, and a place in it such as "row 3"."""
        return StudyError(f"{', '.join(filter(None, (self.name, where)))}: {cause}")


def _bytes_of(path: Path) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise StudyError("this is not a file" if os.path.lexists(path) else f"there is no such file in {path.parent}")
    return read_at_most(path, MOST_BYTES)


def _grids(content: bytes | str) -> Iterable[Grid]:
    if isinstance(content, str):
        return text_grids(content)
    if is_workbook(content):
        return workbook_grids(content)
    if (text := decode(content)) is None:
        raise StudyError("this is neither text nor a workbook; save it as CSV in UTF-8, or as XLSX")
    return text_grids(text)


@lru_cache(maxsize=2)
def _records(content: bytes | str, columns: tuple[Column, ...]) -> Records:
    return records_of(_grids(content), columns)
