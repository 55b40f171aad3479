"""Find the wanted columns under a grid's header, and read every row below it."""

import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from locuslab.errors import StudyError, excerpt
from locuslab.mechanics import metres_per

from . import margins, units
from .cells import Spelt, decimal_marks, settled, spelt
from .grids import Grid, Line, column_letters
from .splits import Split, Splits
from .units import plain

MOST_ROWS = 200_000

_LATEST_HEADER = 200
_ROWS_AHEAD = 200
_ROWS_NAMED = 8
_BRACKETED = re.compile(r"(.*?) ?[(\[{] ?([^()\[\]{}]*?) ?[)\]}]")
_PADDING = {"angle", "position", "travel", "reading", "measured", "value", "encoder"}
# A heading with one of these words is over numbers that were worked out or planned, and not over further readings.
_DERIVED = {
    *("expected", "nominal", "drawn", "planned", "target", "predicted", "calculated", "computed", "model", "fitted"),
    *("residual", "error", "deviation", "difference", "uncertainty", "tolerance", "std", "sigma"),
}


class Column(NamedTuple):
    """A column that is wanted of a user's table."""

    names: Sequence[str]
    """The headings that the column may have, in any letter case. The first is its key in a `Record`."""
    angular: bool = False
    """Whether the column holds angles. They are read as radians, from degrees unless the table states another unit."""
    unit: str = ""
    """The unit in which a column of anything but angles is wanted."""
    words: Sequence[str] = ()
    """The words that a cell may hold in place of a number."""
    required: bool = True
    """Whether a table without this column is refused."""
    numeric: bool = True
    """Whether the column's cells may hold numbers."""


class Record(NamedTuple):
    """One row of a user's table, with its cells by column."""

    row: int
    """The row's number, as a spreadsheet counts them."""
    cells: Mapping[str, float | str | None]
    """The cells by their columns' keys. None stands for a blank cell, or for a column that is not there."""


class Records(NamedTuple):
    """The rows that were read of a user's table."""

    rows: Sequence[Record]
    notes: Sequence[str]
    """Sentences about rows and columns that were left out, hidden ones that were read, and doubtful numbers."""


class _Place(NamedTuple):
    column: Column
    position: int
    unit: str


class _Header(NamedTuple):
    places: list[_Place]
    line: Line

    @property
    def width(self) -> int:
        """The number of columns up to the last heading."""
        return max(self.line.cells) + 1


def records_of(grids: Iterable[Grid], columns: Sequence[Column]) -> Records:
    """Read the wanted columns from the grid that has them.

    Raises `StudyError`, whose key names the row and the column.
    """
    found: list[tuple[Grid, _Header, Iterator[Line]]] = []
    for grid in grids:
        lines = _aligned(grid, columns) if grid.delimiter else iter(grid.lines)
        headers = (_header(line, columns) for line in itertools.islice(lines, _LATEST_HEADER))
        if header := next(filter(None, headers), None):
            found.append((grid, header, lines))
            if not grid.sheet:
                break
    if not found:
        wanted = " and ".join(column.names[0] for column in columns if column.required)
        raise StudyError(f"no row names the columns {wanted}; put those words above the numbers")
    if len(found) > 1:
        names = " and ".join(excerpt(grid.sheet) for grid, _, _ in found[:2])
        raise StudyError(f"the sheets {names} both have these columns; keep one, or paste the one that you mean")
    return _read(*found[0], columns)


def _where(row: int, position: int, name: str = "") -> str:
    return f"row {row}, column {column_letters(position)}" + (f" ({name})" if name else "")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_/,:#]+", text.replace("°", " °"))


@lru_cache(maxsize=4096)
def _unit_under(heading: str, aliases: tuple[str, ...]) -> str | None:
    """The unit that a heading states, which may be empty. None unless it heads the column with these names."""
    names, text = [_words(plain(name)) for name in aliases], plain(heading)
    if _words(text) in names:
        return ""
    bracketed = _BRACKETED.fullmatch(text)
    words, unit = _words(bracketed[1] if bracketed else text), bracketed[2] if bracketed else ""
    if not unit and len(words) > 1 and units.is_unit(words[-1]):
        unit = words.pop()
        words = words[:-1] if words[-1] == "in" else words
    return unit if words in names or [word for word in words if word not in _PADDING] in names else None


def _headings(line: Line) -> dict[int, str]:
    return {position: cell for position, cell in line.cells.items() if isinstance(cell, str) and len(cell) < 200}


def _header(line: Line, columns: Sequence[Column]) -> _Header | None:
    """Read a line as the header, or return None unless it names every required column."""
    if len(line.cells) < sum(column.required for column in columns):
        return None
    headings, matches = _headings(line), []
    for column in columns:
        stated = {position: _unit_under(cell, tuple(column.names)) for position, cell in headings.items()}
        matches.append([_Place(column, position, unit) for position, unit in stated.items() if unit is not None])
        if column.required and not matches[-1]:
            return None
    if ambiguous := [places for places in matches if len(places) > 1]:
        first, second = ambiguous[0][:2]
        cause = f"{excerpt(headings[first.position])} and {excerpt(headings[second.position])} could each be the"
        raise StudyError(f"{cause} {first.column.names[0]}; rename one", _where(line.number, second.position))
    return _Header([places[0] for places in matches if places], line)


def _with_units(header: _Header, line: Line) -> _Header | None:
    """The header with the units that a line states. None unless it is a row of units."""
    stated = {place.position: plain(str(line.cells.get(place.position, ""))).strip("()[]") for place in header.places}
    numeric = [place for place in header.places if place.column.numeric]
    if not all(units.is_unit(stated[place.position]) for place in numeric):
        return None
    return header._replace(places=[place._replace(unit=stated[place.position]) for place in header.places])


def _aligned(grid: Grid, columns: Sequence[Column]) -> Iterator[Line]:
    """A text's lines, with each heading over its numbers where a comment sign or row names had set them apart."""
    lines, ahead = iter(grid.lines), deque[Line]()
    moved: _Header | None = None
    named = False
    while line := ahead.popleft() if ahead else next(lines, None):
        comment = margins.is_comment(line, grid.delimiter)
        if (comment or margins.is_quoted(line) or moved) and _header(line, columns):
            ahead.extend(itertools.islice(lines, _ROWS_AHEAD - len(ahead)))
            shift = margins.shift_of(line, ahead, grid.delimiter)
            line, named = margins.shifted(line, shift), shift > 0
            moved = _header(line, columns) if shift else None
        elif moved and comment:
            bare = margins.shifted(line, 0 if named else -1)
            line = bare if _with_units(moved, bare) else line._replace(cells={})
        elif named and not margins.is_quoted(line) and margins.has_number(line):
            raise StudyError("does not begin with a row name in quotation marks, as others do", f"row {line.number}")
        yield line


def _check_width(line: Line, header: _Header, delimiter: str) -> None:
    """Refuse a row that is wider than its header, since a cell too many may have shifted the others."""
    if line.width == header.width or (line.width < header.width and delimiter != " "):
        return
    remedies = {" ": "divide them by tabs or semicolons", ",": "with decimal commas, divide the cells by semicolons"}
    remedy = remedies.get(delimiter, "give it one, or delete it")
    if line.width == header.width + 1 and (line.cells.get(0) == "1" or margins.is_quoted(line)):
        remedy += "; or if each row begins with its name or number, put a heading for that first"
    if delimiter == " ":
        raise StudyError(f"has {line.width} cells, and the header has {header.width}; {remedy}", f"row {line.number}")
    beyond = [position for position in line.cells if position >= header.width]
    # Nothing shifts a workbook's cells, so one that stands apart from the table is no part of its row.
    if beyond and (delimiter or beyond[0] == header.width):
        kind = "a number" if spelt(line.cells[beyond[0]]) else "a cell"
        cause = f"is {kind} with no heading, so the row is wider than its header; {remedy}"
        raise StudyError(cause, _where(line.number, beyond[0]))
    if delimiter == "," and line.width > header.line.width and _may_hold_a_split_number(line, header):
        cause = f"has {line.width} cells, and the header has {header.line.width}; {remedy}"
        raise StudyError(cause, f"row {line.number}")


def _may_hold_a_split_number(line: Line, header: _Header) -> bool:
    """Return whether an unread column's digits follow a whole number, as those after a decimal comma would."""
    read = {place.position for place in header.places}
    return any(
        re.fullmatch(r"\s*[-+−]?\d+,\d+\D*", f"{line.cells.get(position - 1, '')},{cell}")
        for position, cell in line.cells.items()
        if position not in read
    )


def _namesakes(header: _Header) -> dict[int, str]:
    """A note for each column that is not read though it is named like one that is, as "output 2" is."""

    def terms(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d_]+|\d+", plain(text)))

    read, notes = {place.position for place in header.places}, {}
    for position, heading in _headings(header.line).items():
        if position in read or terms(heading) & _DERIVED:
            continue
        for column in (place.column for place in header.places if place.column.numeric):
            if any(terms(name) <= terms(heading) for name in column.names):
                notes[position] = (
                    f"Column {column_letters(position)}, {excerpt(heading)}, is not read. If it holds further "
                    f"readings of the {column.names[0]}, give each a row of its own."
                )
    return notes


def _listed(rows: Sequence[int]) -> str:
    more = f" and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
    return ", ".join(map(str, rows[:_ROWS_NAMED])) + more


def _split_note(splits: Sequence[Split]) -> str:
    row, position, name, whole, decimals = splits[0]
    others = f" Other rows are like it: {_listed([each.row for each in splits[1:]])}." if splits[1:] else ""
    return (
        f"In {_where(row, position, name)}, {excerpt(f'{whole},{decimals}')} is read as {whole}, since the comma "
        f"begins column {column_letters(position + 1)}.{others} With decimal commas, divide the cells by semicolons. "
        f"If the number is whole, write {whole}.0."
    )


def _read(grid: Grid, header: _Header, lines: Iterator[Line], columns: Sequence[Column]) -> Records:
    taken: list[tuple[int, list[tuple[_Place, Any, Spelt | None]]]] = []
    skipped: list[int] = []
    namesakes, notes, splits = _namesakes(header), [], Splits()
    for line in lines:
        cells = line.cells
        own = [(place, cell, spelt(cell)) for place in header.places if (cell := cells.get(place.position)) is not None]
        if not any(parsed for _, _, parsed in own):
            if other := _header(line, columns) or (own and _with_units(header, line)):
                header, namesakes = other, _namesakes(other)
                continue
            if not any(_is_data(place, cell) for place, cell, _ in own):
                skipped.append(line.number)
                continue
        if len(taken) >= MOST_ROWS:
            raise StudyError(f"there are more than {MOST_ROWS:,} rows, which is the limit")
        _check_width(line, header, grid.delimiter)
        for position in [position for position in namesakes if spelt(cells.get(position))]:
            notes.append(namesakes.pop(position))
        if grid.delimiter == ",":
            numbers = [(place, parsed) for place, _, parsed in own if parsed and place.column.numeric]
            names = {place.position: place.column.names[0] for place, _ in numbers}
            read = [place.position for place in header.places]
            splits.add(line, names, read, any(parsed.mark for _, parsed in numbers))
        taken.append((line.number, own))
    marks = decimal_marks((parsed for _, own in taken for _, _, parsed in own if parsed), grid.delimiter)
    _check_one_unit(taken)
    empty: dict[str, float | str | None] = dict.fromkeys(column.names[0] for column in columns)
    records = [
        Record(number, empty | {each[0].column.names[0]: _value(number, *each, marks) for each in own})
        for number, own in taken
    ]
    notes.extend(map(_split_note, splits.likely()))
    if skipped:
        notes.append(f"Rows that hold no reading are left out: {_listed(skipped)}.")
    if hidden := [record.row for record in records if record.row in grid.hidden_rows]:
        notes.append(f"Hidden rows are read like the others: {_listed(hidden)}. Delete them to leave them out.")
    if grid.hidden:
        notes.append(f"The table was read from the hidden sheet {excerpt(grid.sheet)}.")
    return Records(records, list(dict.fromkeys(notes)))


def _check_one_unit(taken: Sequence[tuple[int, Sequence[tuple[_Place, Any, Spelt | None]]]]) -> None:
    """Refuse lengths in different units, where there is no unit to convert them to."""
    first = ""
    for number, own in taken:
        for place, _, parsed in own:
            if parsed and not (place.column.angular or place.column.unit) and (unit := parsed.unit or place.unit):
                first = first or unit
                if metres_per(unit) != metres_per(first):
                    cause = f"is in {unit}, and others are in {first}; give the study a length unit to convert them to"
                    raise StudyError(cause, _where(number, place.position, place.column.names[0]))


def _word(column: Column, cell: Any) -> str:
    """The column's word that a cell says, in any letter case unless that is all that tells two apart."""
    text = f"{cell:g}" if isinstance(cell, float) else str(cell).strip()
    alike = [word for word in column.words if word == text] or [w for w in column.words if plain(w) == plain(text)]
    return alike[0] if len(alike) == 1 else ""


def _is_data(place: _Place, cell: Any) -> bool:
    """Return whether a cell that is no number is one of the column's words or meant for a number, and not a remark."""
    return not isinstance(cell, str) or bool(_word(place.column, cell) or re.match(r"\s*[-+−.,]?\d", cell))


def _value(row: int, place: _Place, cell: Any, number: Spelt | None, marks: set[str]) -> float | str:
    column = place.column
    try:
        if number and column.numeric:
            if number.unit.rstrip(".") == "o":
                raise StudyError(f"{excerpt(cell)} ends in the letter O; write the digit 0, or the sign ° for degrees")
            value = number.value if column.angular else settled(number, marks, cell)
            return value * units.factor(number.unit or place.unit, column.angular, column.unit)
        if word := _word(column, cell):
            return word
        allowed = [*["a number"] * column.numeric, "a blank", *(f"'{word}'" for word in column.words)]
        raise StudyError(f"must be {', '.join(allowed[:-1])} or {allowed[-1]}, not {excerpt(str(cell))}")
    except StudyError as error:
        raise StudyError(error.cause, _where(row, place.position, column.names[0])) from None
