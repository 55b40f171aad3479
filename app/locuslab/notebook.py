"""The HTML in which a notebook shows a study or a result. Every piece of text is escaped here."""

from collections.abc import Sequence
from html import escape
from typing import Any

_MOST_ROWS = 12
_MOST_LINES = 60


def heading(title: str, aside: str = "") -> str:
    """A line in bold, followed by a few plain words."""
    return f"<p><strong>{escape(title)}</strong> {escape(aside)}</p>"


def paragraph(text: str) -> str:
    """Return plain text as a paragraph of HTML, or nothing if it is empty."""
    return f"<p>{escape(text)}</p>" if text else ""


def warnings(sentences: Sequence[str]) -> str:
    """Return HTML that lists some warnings."""
    return "".join(heading("Warning:", sentence) for sentence in sentences)


def listing(text: str) -> str:
    """The first lines of a file, as they are."""
    lines = text.splitlines()
    return f"<pre>{escape(chr(10).join(lines[:_MOST_LINES]))}</pre>" + _left_out(len(lines) - _MOST_LINES)


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The first rows of a table, or nothing if it has none."""
    if not rows:
        return ""
    body = "".join(_row("td", cells) for cells in rows[:_MOST_ROWS])
    whole = (
        f"<table><caption>{escape(title)}</caption><thead>{_row('th', columns)}</thead><tbody>{body}</tbody></table>"
    )
    return whole + _left_out(len(rows) - _MOST_ROWS)


def solutions(found: Any) -> str:
    """What `solve_at` returns, with a row for each point."""
    points = [point.values for point in found.points]
    aside = f"(found: {len(points)}; coverage: {found.coverage}; unresolved boxes: {len(found.unresolved)})"
    return (
        heading(f"Solutions at {found.variable} = {found.value:.7g}", aside)
        + table("Angles are in radians", list(points[0]) if points else [], [list(each.values()) for each in points])
        + warnings(["Further solutions fill a curve."] if found.degenerate else [])
    )


def _row(tag: str, cells: Sequence[object]) -> str:
    texts = (f"{cell + 0.0:.7g}" if isinstance(cell, float) else str(cell) for cell in cells)
    return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"


def _left_out(count: int) -> str:
    return paragraph(f"and {count:,} more") if count > 0 else ""
