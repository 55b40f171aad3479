"""Notice decimal commas in a table that commas divide, where a further heading leaves room for the decimals."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from . import units
from .cells import spelt
from .grids import Line

_WHOLE = re.compile(r"[-+−–]?[0-9]+")
_DECIMALS = re.compile(r"[0-9]+(?:e[-+]?[0-9]+)? ?(\D*)")
_SUSPECTS_PER_OTHER = 4


class Split(NamedTuple):
    """A whole number that is read, and the digits after it that are not."""

    row: int
    position: int
    name: str
    whole: str
    decimals: str


@dataclass
class _Neighbour:
    """What is in the unread column after one that is read."""

    suspects: list[Split] = field(default_factory=list)
    others: int = 0
    """How many of its numbers could not be decimals."""
    beside_decimals: bool = False
    """Whether it has a number in a row whose readings kept their decimals. Its numbers are then its own."""


class Splits:
    """Gathers, row by row, the numbers that a decimal comma may have cut in two."""

    def __init__(self) -> None:
        self._neighbours: dict[tuple[int, str], _Neighbour] = defaultdict(_Neighbour)

    def add(self, line: Line, numbers: Mapping[int, str], read: Collection[int], has_decimals: bool) -> None:
        """Note one row.

        `numbers` names its readings by position, and `read` has the position of every column that is read.
        """
        for position, name in numbers.items():
            if position + 1 in read or (after := line.cells.get(position + 1)) is None:
                continue
            neighbour = self._neighbours[position, name]
            if neighbour.beside_decimals or not spelt(after):
                continue
            whole, decimals = line.cells[position].strip(), _DECIMALS.fullmatch(units.plain(after))
            if has_decimals:
                neighbour.beside_decimals = True
            elif _WHOLE.fullmatch(whole) and decimals and (not decimals[1] or units.is_unit(decimals[1])):
                neighbour.suspects.append(Split(line.number, position, name, whole, after.strip()))
            else:
                neighbour.others += 1

    def likely(self) -> Iterator[list[Split]]:
        """Return the split numbers of each column whose neighbour's numbers nearly all look like its decimals."""
        for each in self._neighbours.values():
            if each.suspects and not each.beside_decimals and len(each.suspects) >= _SUSPECTS_PER_OTHER * each.others:
                yield each.suspects
