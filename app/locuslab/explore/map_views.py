"""A design map as a figure, in words, and as a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from locuslab.plugin import Figure, HeatMap, Series, Tone
from locuslab.plugin.view.plots import with_suffix
from locuslab.study.export import Cell as TableCell
from locuslab.study.export import plain_heading

from .boundaries import SINGULAR
from .designs import Failure
from .maps import Cell, DesignMap, strides

_PROVED = "Branches proved"  # and not what is computed on them, such as a Hopf point
_MOST_KINDS = 15
_OTHER = "Another kind"


def _blank(cell: Cell | Failure, is_scored: bool) -> str:
    """Say why a design has no colour, or return "" if it has one."""
    if isinstance(cell, Failure):
        return "Refused" if cell.refused else "Failed"
    if not cell.solved:
        return "No curve" if cell.kind == "None" else cell.kind
    if is_scored and not np.isfinite(cell.value):
        return "No value" if np.isnan(cell.value) else "No bound"
    return ""


def _nearest_solved(design_map: DesignMap) -> np.ndarray:
    """Return the cells, with each that is not solved yet replaced by the nearest of a coarser level."""
    cells = design_map.cells.copy()
    for stride in reversed(strides(cells.shape)[:-1]):
        rows, columns = (
            np.minimum((np.arange(size) + stride // 2) // stride, (size - 1) // stride) for size in cells.shape
        )
        cells = np.where(
            np.equal(cells, np.array(None)), design_map.cells[np.ix_(stride * rows, stride * columns)], cells
        )
    return cells


def figure_of(design_map: DesignMap, headings: Sequence[str], kinds: list[str]) -> Figure:
    """Draw a map. New kinds are added to `kinds`, so that each keeps its colour while the map fills in."""
    cells, score = _nearest_solved(design_map), design_map.score
    values, reasons = np.full(cells.shape, np.nan), np.full(cells.shape, "", object)
    for index, cell in np.ndenumerate(cells):
        if cell is None:
            continue
        if reason := _blank(cell, bool(score)):
            reasons[index] = reason
        elif score:
            values[index] = cell.value
        else:
            kind = cell.kind if cell.kind in kinds or len(kinds) < _MOST_KINDS else _OTHER
            kinds += [] if kind in kinds else [kind]
            values[index] = kinds.index(kind)
    order = sorted(set(reasons.ravel()) - {""}, key=lambda reason: (reason == "Failed", reason == "Refused", reason))
    heat_map = HeatMap(
        design_map.x,
        design_map.y,
        values,
        score.heading if score else "",
        () if score else tuple(kinds),
        blanks={reason: reasons == reason for reason in order},
    )
    lines = [
        Series(points[:, 0], points[:, 1], Tone.INK, legend=what, dashed=what != SINGULAR)
        for what, points in design_map.boundaries
    ]
    return Figure("Design map", headings[0], headings[1], lines, heat_map=heat_map)


def words_for(design_map: DesignMap, index: tuple[int, int]) -> str:
    """Say what is known of one design."""
    cell, score = design_map.cells[index], design_map.score
    if cell is None:
        return "Not solved yet: it has a neighbour's colour"
    if isinstance(cell, Failure):
        return f"{_blank(cell, False)}: {cell.words}"
    if score:
        return _blank(cell, True) or f"{score.merit.label} {with_suffix(f'{cell.value:.5g}', score.unit)}"
    return f"{_blank(cell, False) or cell.kind}\n{_PROVED if cell.proved else 'Traced, not proved'}"


def summary(design_map: DesignMap) -> str:
    """Say how much of a finished map is proved."""
    cells = design_map.cells.ravel()
    proved = sum(isinstance(cell, Cell) and cell.proved for cell in cells)
    failed = sum(isinstance(cell, Failure) for cell in cells)
    words = f"{len(cells) - failed:,} designs are solved" + (f", and {failed:,} refused or failed." if failed else ".")
    if proved and not design_map.score:
        which = "all" if proved == len(cells) - failed else f"{proved:,}, at every change of kind,"
        words += f" The branches of {which} are proved."
    return f"{words} {design_map.remark}".strip()


def table_rows(design_map: DesignMap, headings: Sequence[str]) -> Iterator[list[TableCell]]:
    """Yield a header, and a row for each design that is solved."""
    score = design_map.score
    yield [*map(plain_heading, headings), plain_heading(score.heading) if score else "Kind", "Remark"]
    for (row, column), cell in np.ndenumerate(design_map.cells):
        place: list[TableCell] = [float(design_map.x[column]), float(design_map.y[row])]
        if isinstance(cell, Failure):
            yield [*place, "", words_for(design_map, (row, column))]
        elif cell and score:
            yield [*place, "" if _blank(cell, True) else cell.value, _blank(cell, True)]
        elif cell:
            yield [*place, cell.kind, _PROVED if cell.proved else "Traced"]


def boundary_rows(design_map: DesignMap, headings: Sequence[str]) -> Iterator[list[TableCell]]:
    """Yield a header, and a row for each point of each boundary."""
    yield ["Boundary", "What happens", *map(plain_heading, headings)]
    for number, (what, points) in enumerate(design_map.boundaries, 1):
        for x, y in points[np.isfinite(points[:, 0])].tolist():
            yield [number, what, x, y]
