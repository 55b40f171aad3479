"""Rows of cells, and those of a text. What divides a text's cells is not guessed: each way gives a grid."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from locuslab.errors import StudyError

MOST_BYTES = 20_000_000

_BLANKS = " \t\xa0\u200b"
# A quoted text, or else a word with any unit that follows it.
_SPACED_CELL = re.compile(r'"(?!\s)((?:[^"\\]|\\.|"")*)"(?!\S)|(\S+(?:\s[(\[°]\S*)*)')


class Line(NamedTuple):
    """A row of a table that is not empty."""

    number: int
    """The row's number from 1, as a spreadsheet counts them."""
    cells: Mapping[int, Any]
    """The cells that are not blank, by their column from 0."""
    width: int
    """The number of cells that were written, with the blank ones."""
    text: str = ""
    """The row as it was written, with its quotation marks. Empty in a workbook."""


class Grid(NamedTuple):
    """One sheet of a workbook, or a text as one delimiter divides it."""

    lines: Iterable[Line]
    sheet: str = ""
    """The sheet's name in a workbook."""
    delimiter: str = ""
    hidden_rows: Collection[int] = ()
    hidden: bool = False
    """Whether the workbook hides the whole sheet."""


def column_letters(position: int) -> str:
    """A spreadsheet's name for a column: "A" for 0, and "AA" for 26."""
    letters = ""
    while position >= 0:
        position, letter = position // 26 - 1, position % 26
        letters = chr(ord("A") + letter) + letters
    return letters


def filled_cells(cells: Iterable[tuple[int, Any]]) -> dict[int, Any]:
    """Keep, of some (column, cell) pairs, those whose cell is not blank."""
    return {position: cell for position, cell in cells if not isinstance(cell, str) or cell.strip(_BLANKS)}


def text_grids(text: str) -> Iterator[Grid]:
    """Give a grid for each delimiter that may divide a text's cells."""
    text = text.lstrip("\ufeff").rstrip("\x1a")
    for delimiter in "\t;,|":
        yield Grid(_lines(_delimited(text, delimiter)), delimiter=delimiter)
    yield Grid(_lines(_spaced(text)), delimiter=" ")


def _lines(rows: Iterable[tuple[Sequence[str], str]]) -> Iterator[Line]:
    for number, (row, text) in enumerate(rows, 1):
        if any(row) and (cells := filled_cells(enumerate(row))):
            yield Line(number, cells, len(row), text)


def _spaced(text: str) -> Iterator[tuple[list[str], str]]:
    for line in text.splitlines():
        yield [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)], line


def _delimited(text: str, delimiter: str) -> Iterator[tuple[list[str], str]]:
    source, written = itertools.tee(io.StringIO(text, newline=None))
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    begins = 1
    try:
        for row in reader:
            # A quote that is never closed swallows the rows below it.
            if reader.line_num > begins and any(re.search(rf"\n[-+\d.,]+[{delimiter}]", cell) for cell in row):
                raise StudyError("a quotation mark is opened here, and takes in the rows below", f"line {begins}")
            yield row, "".join(itertools.islice(written, reader.line_num + 1 - begins))
            begins = reader.line_num + 1
    except csv.Error as error:
        raise StudyError(f"cannot be read: {error}", f"line {begins}") from None
