"""A report as one HTML page that needs no other file."""

from collections.abc import Mapping, Sequence
from importlib import resources

from .pictures import picture
from .plots import Figure, Table
from .scene import Scene

_MOST_ROWS = 500


def _cell(cell: object) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def report_page(
    title: str,
    summary: str,
    warnings: Sequence[str],
    facts: Mapping[str, str],
    sections: Sequence[tuple[str, Sequence[Table], Mapping[str, Figure | Scene]]],
    explanations: Sequence[str],
) -> bytes:
    """Return a page of HTML with its pictures inside it, for an `Exporter`. All its text is plain text.

    `facts` are short answers by their headings. Each section has a heading, tables, and figures or planar scenes by
    their captions. The `explanations` are paragraphs on how to read it all.
    """
    import jinja2

    source = (resources.files(__package__) / "report.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        title=title,
        summary=summary,
        warnings=warnings,
        facts=facts,
        sections=sections,
        explanations=explanations,
        picture=picture,
        cell=_cell,
        most_rows=_MOST_ROWS,
    ).encode()
