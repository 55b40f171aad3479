"""A table that a study names or holds."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from locuslab.errors import StudyError
from locuslab.reading import read_at_most

from .grids import MOST_BYTES, grids_of, text_grids
from .records import Column, Records, records_of


@dataclass(frozen=True)
class Sheet:
    """A user's table, which `records` reads."""

    source: Path | str
    """A file, or the table's own text."""

    @property
    def name(self) -> str:
        return self.source.name if isinstance(self.source, Path) else "the pasted table"

    def records(self, columns: Sequence[Column]) -> Records:
        """Of the file as it is now. The same content gives the same object. Raises `StudyError`."""
        try:
            return _records(_bytes_of(self.source) if isinstance(self.source, Path) else self.source, tuple(columns))
        except StudyError as error:
            raise self.error(error.cause, error.key) from None

    def error(self, cause: str, where: str = "") -> StudyError:
        """One that names the table, and a place in it such as "row 3"."""
        return StudyError(f"{', '.join(filter(None, (self.name, where)))}: {cause}")


def _bytes_of(path: Path) -> bytes:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise StudyError("this is not a file" if os.path.lexists(path) else f"there is no such file in {path.parent}")
    return read_at_most(path, MOST_BYTES)


@lru_cache(maxsize=2)
def _records(content: bytes | str, columns: tuple[Column, ...]) -> Records:
    return records_of(grids_of(content) if isinstance(content, bytes) else text_grids(content), columns)
