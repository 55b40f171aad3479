"""Lay parts out close together, on a sheet or a printer's bed."""

from collections.abc import Sequence

_ASPECT = 1.5  # width over height, as of the usual cutter's bed


def nested(sizes: Sequence[complex], gap: float) -> list[complex]:
    """Return the lower left corner of each box of a width and a height, so that they need the smallest bed.

    They stand in rows, with the tallest first, and each goes into the first row that has room.
    """
    padded = [size + gap * (1 + 1j) for size in sizes]
    widest, total = max(size.real for size in padded), sum(size.real for size in padded)

    def bed(corners: Sequence[complex]) -> float:
        ends = [corner + size for corner, size in zip(corners, padded)]
        return max(max(end.real, _ASPECT * end.imag) for end in ends)

    return min((_in_rows(padded, widest + (total - widest) * k / 32) for k in range(33)), key=bed)


def _in_rows(sizes: Sequence[complex], width: float) -> list[complex]:
    corners, ends, top = [0j] * len(sizes), list[complex](), 0.0  # each row ends where its next box would stand
    for index, size in sorted(enumerate(sizes), key=lambda each: -each[1].imag):
        row = next((k for k, end in enumerate(ends) if end.real + size.real <= width), len(ends))
        if row == len(ends):
            ends.append(1j * top)
            top += size.imag
        corners[index] = ends[row]
        ends[row] += size.real
    return corners
