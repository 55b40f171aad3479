"""Find the wanted columns under a grid's header, and read every row below it."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from locuslab.errors import StudyError, excerpt

from . import units
from .cells import Spelt, decimal_marks, settled, spelt
from .grids import Grid
from .units import plain

MOST_ROWS = 200_000

_LATEST_HEADER = 200
_ROWS_NAMED = 8
_BRACKETED = re.compile(r"(.*?) ?[(\[{] ?(.*?) ?[)\]}]")
_PADDING = {"angle", "position", "travel", "reading", "measured", "value", "encoder"}


class Column(NamedTuple):
    """It goes by any of its `names`, in any letter case. The first is its key in a record."""

    names: Sequence[str]
    angular: bool = False
    """If so, it is read in radians, from degrees unless the table says otherwise."""
    unit: str = ""
    """Otherwise, the unit in which it is wanted."""
    words: Sequence[str] = ()
    """What a cell may say instead of a number."""
    required: bool = True
    numeric: bool = True


class Record(NamedTuple):
    """One row of a user's table, with its cells by column."""

    row: int
    """As a spreadsheet counts them."""
    cells: Mapping[str, float | str | None]
    """None is a blank cell, or a column that is not there."""


class Records(NamedTuple):
    """The rows that were read of a user's table."""

    rows: Sequence[Record]
    notes: Sequence[str]
    """Sentences about rows that are not among those."""


class _Place(NamedTuple):
    column: Column
    position: int
    unit: str


class _Header(NamedTuple):
    places: list[_Place]
    width: int


def records_of(grids: Iterable[Grid], columns: Sequence[Column]) -> Records:
    """Raises `StudyError`, whose key names the row and the column."""
    found: list[tuple[Grid, _Header, Iterator[tuple[int, Sequence[Any]]]]] = []
    for grid in grids:
        rows = enumerate(grid.rows, 1)
        headers = (_header(number, cells, columns) for number, cells in itertools.islice(rows, _LATEST_HEADER))
        if header := next(filter(None, headers), None):
            found.append((grid, header, rows))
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
    letters = ""
    while position >= 0:
        position, letter = position // 26 - 1, position % 26
        letters = chr(ord("A") + letter) + letters
    return f"row {row}, column {letters}" + (f" ({name})" if name else "")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_/,:#]+", text.replace("°", " °"))


def _unit_under(heading: str, column: Column) -> str | None:
    """None unless it is that column's heading."""
    names, text = [_words(plain(name)) for name in column.names], plain(heading)
    if _words(text) in names:
        return ""
    bracketed = _BRACKETED.fullmatch(text)
    words, unit = _words(bracketed[1] if bracketed else text), bracketed[2] if bracketed else ""
    if not unit and len(words) > 1 and units.is_unit(words[-1]):
        unit = words.pop()
        words = words[:-1] if words[-1] == "in" else words
    return unit if words in names or [word for word in words if word not in _PADDING] in names else None


def _header(number: int, cells: Sequence[Any], columns: Sequence[Column]) -> _Header | None:
    headings = [(position, cell) for position, cell in enumerate(cells) if isinstance(cell, str) and len(cell) < 200]
    matches = [
        [
            _Place(column, position, unit)
            for position, cell in headings
            if (unit := _unit_under(cell, column)) is not None
        ]
        for column in columns
    ]
    if not all(places for places, column in zip(matches, columns) if column.required):
        return None
    for first, second in (places[:2] for places in matches if len(places) > 1):
        cause = f"{excerpt(cells[first.position])} and {excerpt(cells[second.position])} could each be the"
        raise StudyError(f"{cause} {first.column.names[0]}; rename one", _where(number, second.position))
    width = max(position for position, cell in enumerate(cells) if not _blank(cell)) + 1
    return _Header([places[0] for places in matches if places], width)


def _blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip(" \t\xa0\u200b"))


def _cell(cells: Sequence[Any], place: _Place) -> Any:
    return None if place.position >= len(cells) or _blank(cells[place.position]) else cells[place.position]


def _with_units(header: _Header, cells: Sequence[Any]) -> _Header | None:
    """If this is a row of units."""
    stated = {place.position: plain(str(_cell(cells, place) or "")).strip("()[]") for place in header.places}
    numeric = [place for place in header.places if place.column.numeric]
    if not all(units.is_unit(stated[place.position]) for place in numeric):
        return None
    return header._replace(places=[place._replace(unit=stated[place.position]) for place in header.places])


def _check_width(number: int, cells: Sequence[Any], header: _Header, delimiter: str) -> None:
    """Where the delimiter can also stand within a number, or for a blank, a cell too many shifts the others."""
    if delimiter == " " and len(cells) != header.width:
        cause = f"has {len(cells)} cells, and the header has {header.width}; divide them by tabs or semicolons"
        raise StudyError(cause, f"row {number}")
    if delimiter == "," and any(map(spelt, cells[header.width :])):
        cause = "is a number with no heading; with decimal commas, divide the cells by semicolons"
        raise StudyError(cause, _where(number, header.width))


def _read(grid: Grid, header: _Header, rows: Iterator[tuple[int, Sequence[Any]]], columns: Sequence[Column]) -> Records:
    taken: list[tuple[int, list[tuple[_Place, Any, Spelt | None]]]] = []
    skipped: list[int] = []
    for number, cells in rows:
        if len(taken) >= MOST_ROWS:
            raise StudyError(f"there are more than {MOST_ROWS:,} rows, which is the limit")
        own = [(place, cell, spelt(cell)) for place in header.places if (cell := _cell(cells, place)) is not None]
        if not any(parsed for _, _, parsed in own):
            if other := _header(number, cells, columns) or _with_units(header, cells):
                header = other
                continue
            if not any(_is_data(place, cell) for place, cell, _ in own):
                skipped += [] if all(map(_blank, cells)) else [number]
                continue
        _check_width(number, cells, header, grid.delimiter)
        taken.append((number, own))
    marks = decimal_marks((parsed for _, own in taken for _, _, parsed in own if parsed), grid.delimiter)
    _check_one_unit(taken)
    empty: dict[str, float | str | None] = dict.fromkeys(column.names[0] for column in columns)
    records = [
        Record(number, empty | {each[0].column.names[0]: _value(number, *each, marks) for each in own})
        for number, own in taken
    ]
    listed = ", ".join(map(str, skipped[:_ROWS_NAMED])) + (" and more" if len(skipped) > _ROWS_NAMED else "")
    notes = [f"Rows that hold no reading are left out: {listed}."] if skipped else []
    return Records(records, notes)


def _check_one_unit(taken: Sequence[tuple[int, Sequence[tuple[_Place, Any, Spelt | None]]]]) -> None:
    """With no unit to convert lengths to, they must all have the same."""
    first = ""
    for number, own in taken:
        for place, _, parsed in own:
            if parsed and not (place.column.angular or place.column.unit) and (unit := parsed.unit or place.unit):
                first = first or unit
                if units.LENGTHS.get(unit) != units.LENGTHS.get(first):
                    cause = f"is in {unit}, and others are in {first}; give the study a length unit to convert them to"
                    raise StudyError(cause, _where(number, place.position, place.column.names[0]))


def _word(column: Column, cell: Any) -> str:
    """The column's word that a cell says, in any letter case unless that is all that tells two apart."""
    text = f"{cell:g}" if isinstance(cell, float) else str(cell).strip()
    alike = [word for word in column.words if word == text] or [w for w in column.words if plain(w) == plain(text)]
    return alike[0] if len(alike) == 1 else ""


def _is_data(place: _Place, cell: Any) -> bool:
    """Of a cell that is no number: is it one of the column's words, or meant for a number, rather than a remark?"""
    return not isinstance(cell, str) or bool(_word(place.column, cell) or re.match(r"\s*[-+−.,]?\d", cell))


def _value(row: int, place: _Place, cell: Any, number: Spelt | None, marks: set[str]) -> float | str:
    column = place.column
    try:
        if number and column.numeric:
            value = number.value if column.angular else settled(number, marks, cell)
            return value * units.factor(number.unit or place.unit, column.angular, column.unit)
        if word := _word(column, cell):
            return word
        allowed = [*["a number"] * column.numeric, "a blank", *(f"'{word}'" for word in column.words)]
        raise StudyError(f"must be {', '.join(allowed[:-1])} or {allowed[-1]}, not {excerpt(str(cell))}")
    except StudyError as error:
        raise StudyError(error.cause, _where(row, place.position, column.names[0])) from None
