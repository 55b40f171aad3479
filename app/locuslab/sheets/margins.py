"""What programs write before a row's cells: a comment sign before the header, or a name before each other row."""

import re
import statistics
from collections.abc import Iterable

from .cells import spelt
from .grids import Line

_COMMENT = re.compile(r"\s*(?:#+|%+|//)(?!\S)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"?')
_SCIENTIFIC = re.compile(r"[-+]?[0-9][.,][0-9]+[eE][-+]?[0-9]+")


def is_comment(line: Line, delimiter: str) -> bool:
    """Return whether a line begins with a comment sign that has become a cell of its own, as only spaces make it."""
    return delimiter == " " and bool(_COMMENT.match(line.text))


def is_quoted(line: Line) -> bool:
    """Return whether a line begins with a quotation mark."""
    return line.text.lstrip(" ").startswith('"')


def has_number(line: Line) -> bool:
    """Return whether one of a line's cells is a number."""
    return any(map(spelt, line.cells.values()))


def shift_of(header: Line, below: Iterable[Line], delimiter: str) -> int:
    """How many columns to the right the headings belong: -1 after a comment sign, 1 over rows with names, or 0."""
    rows = (line for line in below if not is_comment(line, delimiter) and has_number(line))
    if (first := next(rows, None)) is None:
        return 0
    if is_comment(header, delimiter):
        # The sign may instead head a column of its own, as "#" does the numbers of the rows.
        width = statistics.mode(line.width for line in (first, *rows))
        return 0 if width == header.width and not _SCIENTIFIC.fullmatch(first.cells.get(0, "")) else -1
    if not (is_quoted(header) and is_quoted(first) and first.width == header.width + 1 and header.width in first.cells):
        return 0
    # Row names are quoted where numbers are not. Between commas, only a point shows that no number was cut in two.
    number = r"[0-9]\.[0-9]" if delimiter == "," else "[0-9]"
    return int(any(re.search(number, _QUOTED.sub("", line.text)) for line in (first, *rows)))


def shifted(line: Line, shift: int) -> Line:
    """Return a line with its cells moved `shift` columns to the right. A cell moved off the left edge is dropped."""
    cells = {position + shift: cell for position, cell in line.cells.items() if position + shift >= 0}
    return line._replace(cells=cells, width=line.width + shift)
