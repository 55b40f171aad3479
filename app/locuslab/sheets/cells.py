"""A cell's number, however it is spelt."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from locuslab.errors import StudyError, excerpt

from .units import plain

_SIMPLE = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]{1,30})?")
_NUMBER = re.compile(r"'?([-+]?) ?([0-9]{1,3}(?:[ '’][0-9]{3})+(?:[.,][0-9]*)?|[0-9.,]+)(e[-+]?[0-9]{1,3})? ?(\D*)")
_SEXAGESIMAL = re.compile(r"""([-+]?)([0-9]+) ?° ?([0-9.,]+) ?['′’] ?(?:([0-9.,]+) ?(?:"|''|′′|”))?""")
_GROUPS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(?:\1[0-9]{3})*")
_LONGEST = 100


class Spelt(NamedTuple):
    """A number as a cell spells it."""

    value: float
    unit: str = ""
    mark: str = ""
    """The point or comma that was taken for the decimal mark."""
    doubtful: bool = False
    """Whether the mark could be one of thousands instead, as in 1,250."""


def spelt(cell: Any) -> Spelt | None:
    """Read the number in a cell, or return None if it has none."""
    if type(cell) in (int, float):
        return Spelt(float(cell)) if math.isfinite(cell) else None
    if not isinstance(cell, str) or len(cell) > _LONGEST:
        return None
    if _SIMPLE.fullmatch(cell):
        return _digits(cell.lstrip("-"), -1.0 if cell[0] == "-" else 1.0, "")
    text = re.sub("[−–‑‐]", "-", plain(cell))
    if found := _SEXAGESIMAL.fullmatch(text):
        parts = [_digits(part or "0", 1.0, "") for part in found.groups()[1:]]
        if not all(part and (part.value < 60 or not place) for place, part in enumerate(parts)):
            return None
        degrees = sum(part.value / 60**place for place, part in enumerate(parts) if part)
        return Spelt(-degrees if found[1] == "-" else degrees, "°")
    if not (found := _NUMBER.fullmatch(text)):
        return None
    sign, digits, power, unit = found.groups()
    number = _digits(re.sub("[ '’]", "", digits), float(f"{sign}1{power or ''}"), unit)
    return number._replace(doubtful=number.doubtful and not power) if number and math.isfinite(number.value) else None


def _digits(digits: str, times: float, unit: str) -> Spelt | None:
    cut = max(digits.rfind("."), digits.rfind(","))
    if cut < 0:
        return Spelt(times * float(digits), unit)
    whole, mark, fraction = digits[:cut], digits[cut], digits[cut + 1 :]
    if mark in whole:
        return Spelt(times * float(digits.replace(mark, "")), unit) if _GROUPS.fullmatch(digits) else None
    if not (whole.isdigit() or _GROUPS.fullmatch(whole) or (fraction and not whole)):
        return None
    value = float(f"0{whole.replace('.', '').replace(',', '')}.{fraction}")
    return Spelt(times * value, unit, mark, len(fraction) == 3 and bool(_GROUPS.fullmatch(digits)))


def decimal_marks(numbers: Iterable[Spelt], delimiter: str) -> set[str]:
    """Return the decimal marks that a table's numbers show it to use beyond doubt."""
    marks = {number.mark for number in numbers if number.mark and not number.doubtful}
    return marks or ({"."} if delimiter != ";" else set())


def settled(number: Spelt, marks: set[str], cell: Any) -> float:
    """The value of a length such as 1,250, if the rest of the table tells what it is."""
    if not number.doubtful or marks == {number.mark}:
        return number.value
    either = f"{number.value:g} or {1000 * number.value:g}"
    raise StudyError(f"{excerpt(cell)} could be {either}; write it with four decimals, or with no mark of thousands")
