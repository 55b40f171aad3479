"""A result as a short report for a terminal."""

from collections.abc import Sequence

from locuslab.host import blaming
from locuslab.plugin import CurveResult, Result, Solutions, Table
from locuslab.plugin.curves.views import solution_table
from locuslab.plugin.problem.measure_views import all_tables

from .export import cell_text

_ROWS_REPORTED = 12


def report(result: Result, at: Solutions | None = None) -> str:
    """Return the text that `locuslab run` prints for a result."""
    with blaming(result.problem):
        parts = [
            result.summary + ".",
            *(_layout(table) for table in all_tables(result) if table.rows),
        ]
    if at and isinstance(result, CurveResult):
        table = solution_table(result, at)
        parts.append(_layout(table) if table.rows else table.title + ".")
    return "\n\n".join([*parts, *(f"Warning: {warning}" for warning in result.warnings)])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with the cells in columns."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows]


def _layout(table: Table) -> str:
    lines = aligned([table.columns, *([cell_text(cell) for cell in row.cells] for row in table.rows[:_ROWS_REPORTED])])
    if len(table.rows) > _ROWS_REPORTED:
        lines.append(f"and {len(table.rows) - _ROWS_REPORTED} more")
    return "\n  ".join([table.title, *lines])
