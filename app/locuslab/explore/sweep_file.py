"""A sweep's CSV file, to which rows are added as they come, and from which an unfinished sweep goes on."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from locuslab.errors import StudyError
from locuslab.study.export import Cell, delimited
from locuslab.writing import write_atomically


class SweepFile:
    """The rows of a sweep, in a file or else in memory.

    While a file is unfinished, a second one beside it has a digest of the sweep, so that only that sweep goes on there.
    """

    def __init__(self, path: Path | None, columns: Sequence[str], digest: str) -> None:
        self.path, self._digest, self._memory = path, digest, io.BytesIO()
        self._end = 0
        header = delimited([columns], ",")
        self._header = header.encode("utf-8" if header.isascii() else "utf-8-sig")  # as for a result's CSV

    @property
    def _marker(self) -> Path | None:
        return self.path.with_name(f"{self.path.name}.unfinished") if self.path else None

    def _open(self, mode: str) -> BinaryIO:
        return self.path.open(mode) if self.path else io.BytesIO(self._memory.getvalue())  # type: ignore[return-value]

    def begin(self) -> int:
        """Start the file, or keep the whole rows that this sweep left in it. Return how many there are."""
        if not (self.path and self._marker):
            self._memory.write(self._header)
            return 0
        if self._marker.exists() and self.path.is_file():
            if self._marker.read_bytes().strip() != self._digest.encode():
                cause = "it holds another sweep that is unfinished; finish that, delete it, or choose another name"
                raise StudyError(cause, "out", str(self.path))
            with self._open("r+b") as file:
                if file.readline() == self._header:
                    rows, end = 0, file.tell()
                    for line in (line for line in file if line.endswith(b"\n")):
                        rows, end = rows + 1, end + len(line)
                    self._end = file.truncate(end)
                    return rows
        self._end = len(self._header)
        write_atomically(self.path, self._header)
        write_atomically(self._marker, self._digest.encode())
        return 0

    def add(self, rows: Sequence[Sequence[Cell]]) -> None:
        """Add some rows, each on one line whatever text it has. Raises `StudyError` if another run has added any."""
        lines = ([" ".join(cell.splitlines()) if isinstance(cell, str) else cell for cell in row] for row in rows)
        data = delimited(lines, ",").encode()
        if self.path is None:
            self._memory.write(data)
            return
        with self._open("ab") as file:
            if file.tell() != self._end:
                raise StudyError("something else is writing to it, so this sweep stops", "out", str(self.path))
            self._end += file.write(data)

    def finish(self) -> None:
        if self._marker:
            self._marker.unlink(missing_ok=True)

    def contents(self) -> bytes:
        """Return the whole file."""
        with self._open("rb") as file:
            return file.read()

    def rows(self) -> Iterator[list[str]]:
        """Yield the cells of each row below the header."""
        with io.TextIOWrapper(self._open("rb"), "utf-8-sig", newline="") as text:
            rows = csv.reader(text)
            next(rows, None)
            yield from rows
