"""A problem type's own kinds of export."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from locuslab.engine import Point
from locuslab.jobs import Job
from locuslab.sheets import Sheet

from ..view.plots import Table


@dataclass(frozen=True)
class Exporter:
    """A kind of file that a problem type can export, offered in File > Export and by `locuslab run --as`.

    `write` gets the result and the cursor, and returns the file's bytes, a `Table` to be saved as CSV, or a `Job` that
    makes either. It runs on a background thread, and may raise `StudyError`.
    """

    name: str
    """A lower-case word, by which the command line asks for it."""
    title: str
    extension: str
    write: Callable[[Any, Point | None], bytes | Table | Job[bytes | Table]]
    button: str = ""
    """A word for its button in the tool bar, if it deserves one."""
    parts: Callable[[Any, Point | None], Iterable[Table]] | None = None
    """The table that `write` gives, some rows at a time, which is then how it is saved. `in_parts` sets both."""
    protects: Callable[[Sheet, str], bool] | None = None
    """For an export that people fill in: does an existing file hold their entries? If so, no export replaces it.

    It gets the file, and the name of the export that would replace it, which is empty for a standard format.
    """

    @classmethod
    def in_parts(
        cls, name: str, title: str, extension: str, parts: Callable[[Any, Point | None], Iterable[Table]]
    ) -> "Exporter":
        """The export of a table that may be too large to hold. `parts` gives one or more, with the same columns."""

        def write(result: Any, point: Point | None) -> Table:
            tables = list(parts(result, point))
            return replace(tables[0], rows=[row for table in tables for row in table.rows])

        return cls(name, title, extension, write, parts=parts)
