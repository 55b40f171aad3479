"""Lay parts out close together, on a cutter's sheets or a printer's bed."""

from collections.abc import Sequence

from locuslab.plugin import StudyError

_ASPECT = 1.5  # width over height, as of the usual cutter's bed
_APART = 1.1  # of a bed's width, from one bed to the next
_ROUNDING = 1 + 1e-9


def _fits(size: complex, room: complex) -> bool:
    return size.real <= room.real * _ROUNDING and size.imag <= room.imag * _ROUNDING


def turn_to_fit(link: str, size: complex, bed: complex | None) -> complex:
    """Return 1 if a link's box fits on the bed, or 1j if it does after a quarter turn. Raises `StudyError` if not."""
    if bed is None or _fits(size, bed):
        return 1
    if _fits(complex(size.imag, size.real), bed):
        return 1j
    cause = f"is {bed.real:g} by {bed.imag:g}, and the part for {link} needs {size.real:.6g} by {size.imag:.6g}"
    raise StudyError(cause, "bed")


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
