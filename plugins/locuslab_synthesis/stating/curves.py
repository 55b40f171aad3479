"""Turn a freehand stroke, or a curve of a drawing, into a path's targets."""

from typing import NamedTuple

import numpy as np

from locuslab.plugin import StudyError, Values, mechanics, read_drawing, rounded

from ..task import Points

_STROKE_TARGETS, _DRAWN_TARGETS = 24, 36
_DENSE, _TREMOR = 240, 2.0  # the points along a stroke, and so many of them over which the hand's tremor is smoothed
_CLOSING = 0.15  # of a stroke's size
_MEETING = 1e-6  # of a drawing's size


class Path(NamedTuple):
    """Targets along a curve."""

    points: list[list[float]]
    closed: bool


def _size(line: Points) -> float:
    return float(np.hypot(np.ptp(line.real), np.ptp(line.imag)))


def _evenly(line: Points, count: int, closed: bool) -> Points:
    line = np.append(line, line[0]) if closed else line
    arcs = np.append(0, np.cumsum(np.abs(np.diff(line))))
    return np.interp(np.linspace(0, arcs[-1], count, endpoint=not closed), arcs, line)


def _path(points: Points, closed: bool, step: float) -> Path:
    return Path([[rounded(point.real, step), rounded(point.imag, step)] for point in points.tolist()], closed)


def from_stroke(line: Points, pixel: float) -> Path:
    """Resample a freehand stroke. It is closed if it ends near its start, and what runs on past that is dropped."""
    from scipy.ndimage import gaussian_filter1d

    if _size(line) < 12 * pixel:
        raise StudyError("Hold the button down, and draw the path.")
    line = _evenly(line, _DENSE, False)
    gaps = np.abs(line[(tail := 3 * _DENSE // 4) :] - line[0])
    closed = bool(gaps.min() < _CLOSING * _size(line))
    line = _evenly(line[: tail + gaps.argmin()], _DENSE, True) if closed else line
    smooth = gaussian_filter1d(line, _TREMOR, mode="wrap" if closed else "nearest")
    return _path(_evenly(smooth, _STROKE_TARGETS, closed), closed, pixel / 10)


def from_line(line: Points) -> Path:
    """Take targets along a curve of a drawing."""
    closed = bool(abs(line[-1] - line[0]) <= _MEETING * _size(line))
    return _path(_evenly(line, _DRAWN_TARGETS, closed), closed, _MEETING * _size(line))


def drawn_curves(p: Values, length_unit: str) -> list[Points]:
    """Return the curves of a study's drawing in its unit, the longest first. Lines that meet end to end are joined."""
    import shapely

    try:
        lines, _, metres = read_drawing(p.drawing)
    except StudyError as error:
        raise error.under("drawing") from None
    own = mechanics.metres_per(length_unit)
    scale, grid = metres / own if metres and own else 1.0, _MEETING * _size(np.concatenate(lines))
    parts = [np.column_stack([line.real, line.imag]) for line in lines]
    for part in parts:
        part[[0, -1]] = np.round(part[[0, -1]] / grid) * grid
    joined = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(parts)))
    return [scale * (shapely.get_coordinates(each) @ (1, 1j)) for each in sorted(joined, key=lambda each: -each.length)]
