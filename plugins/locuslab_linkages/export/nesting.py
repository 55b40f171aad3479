"""Lay parts out close together, on a cutter's sheets or a printer's bed."""

import decimal
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from locuslab.plugin import StudyError, listed

from ..model.plane import hull, xy

Cutouts = Sequence[Sequence[complex]]
"""The places of each hole or slot of a link."""

_ASPECT = 1.5  # width over height, as of the usual cutter's bed
_APART = 1.1  # of a bed's width, from one bed to the next
_ROUNDING = 1 + 1e-9
_SLANTS = np.radians(np.arange(0, 180, 0.5))


def _fits(size: complex, room: complex) -> bool:
    return size.real <= room.real * _ROUNDING and size.imag <= room.imag * _ROUNDING


def box_round(places: Iterable[complex], margin: float) -> tuple[complex, complex]:
    """Return the lower left corner and the size of the box that has a margin round some places."""
    points = np.array([xy(place) for place in places])
    return complex(*points.min(axis=0) - margin), complex(*np.ptp(points, axis=0) + 2 * margin)


def turned_to_fit(links: Mapping[str, Cutouts], margin: float, bed: complex | None, unit: str) -> dict[str, Cutouts]:
    """Turn each link that fits on the bed only so. A link covers all within a margin of the hull of its cuts.

    Raises `StudyError` if one fits in no way.
    """
    if bed is None:
        return dict(links)
    ways = {link: _ways_to_lie(hull(chain(*cuts)), margin) for link, cuts in links.items()}
    turns = {link: next((turn for turn, size in own if _fits(size, bed)), 0) for link, own in ways.items()}
    if too_large := [link for link, turn in turns.items() if not turn]:
        short, long = np.max([min((sorted(xy(size)) for _, size in own), key=math.prod) for own in ways.values()], 0)
        stated, enough = f"{bed.real:g} by {bed.imag:g} {unit}", f"{_rounded_up(long)} by {_rounded_up(short)} {unit}"
        raise StudyError(f"{stated} is too small for {listed(too_large)}; one of {enough} would do", "bed")
    return {link: [[turns[link] * place for place in cut] for cut in cuts] for link, cuts in links.items()}


def _ways_to_lie(corners: Sequence[complex], margin: float) -> list[tuple[complex, complex]]:
    """Return turns of a convex part, as factors, with the size of its box: the square ones, and then the tightest."""
    sides = [after - corner for corner, after in zip(corners, [*corners[1:], corners[0]]) if after != corner]
    turns = [1, 1j, *(way * abs(side) / side for side in sides for way in (1, 1j)), *np.exp(1j * _SLANTS).tolist()]
    ways = [(turn, box_round((turn * corner for corner in corners), margin)[1]) for turn in turns]
    return [*ways[:2], *sorted(ways[2:], key=lambda way: math.prod(xy(way[1])))]


def _rounded_up(size: float) -> str:
    """Write a size to four digits, so that a bed of the written size is large enough."""
    return f"{float(decimal.Context(4, decimal.ROUND_CEILING).create_decimal(f'{size:.10g}')):g}"


def nested(sizes: Sequence[complex], gap: float, bed: complex | None = None) -> list[complex]:
    """Return the lower left corner of each box of a width and a height.

    They stand in rows, with the tallest first, and each goes into the first row that has room. They fill as many beds
    of a stated size as they need, side by side. With none stated, they need one bed that is as small as can be.
    """
    padding = gap * (1 + 1j)
    padded = [size + padding for size in sizes]
    if bed:
        return [corner + number * _APART * bed.real for number, corner in _in_rows(padded, bed + padding)]
    widest, total = max(size.real for size in padded), sum(padded)

    def needed(corners: Sequence[complex]) -> float:
        ends = [corner + size for corner, size in zip(corners, padded)]
        return max(max(end.real, _ASPECT * end.imag) for end in ends)

    rooms = (complex(widest + (total.real - widest) * k / 32, total.imag) for k in range(33))
    return min(([corner for _, corner in _in_rows(padded, room)] for room in rooms), key=needed)


def beds_under(corners: Sequence[complex], bed: complex) -> list[float]:
    """Return the left edge of each bed on which `nested` has put boxes."""
    step = _APART * bed.real
    return [number * step for number in range(int(max(corner.real for corner in corners) * _ROUNDING / step) + 1)]


def _in_rows(sizes: Sequence[complex], room: complex) -> list[tuple[int, complex]]:
    """Return the number of each box's bed, and its corner on that."""
    places = [(0, 0j)] * len(sizes)
    rows: list[tuple[int, complex]] = []  # where each row's next box would stand
    tops: list[float] = []  # of each bed's rows
    for index, size in sorted(enumerate(sizes), key=lambda each: -each[1].imag):
        row = next((k for k, (_, end) in enumerate(rows) if _fits(end + size, room)), len(rows))
        if row == len(rows):
            number = next((k for k, top in enumerate(tops) if _fits(1j * top + size, room)), len(tops))
            if number == len(tops):
                tops.append(0.0)
            rows.append((number, 1j * tops[number]))
            tops[number] += size.imag
        number, end = places[index] = rows[row]
        rows[row] = number, end + size.real
    return places
