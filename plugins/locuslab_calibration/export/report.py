"""The whole calibration as one HTML page that needs no other file."""

from dataclasses import replace
from importlib import resources
from typing import Any

from locuslab.plugin import Figure, Point, Scene, listed

from .. import remarks
from ..result import Calibrated
from ..settings import INDEX_LABELS
from ..view import dial, figures, scene, tables
from .pictures import picture
from .sheet import planned

_MOST_ROWS = 500


def _cell(cell: tables.Cell) -> str:
    return f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _facts(result: Calibrated) -> dict[str, str]:
    p, model = result.settings, result.model
    noise = ", ".join(f"{scale.name} {scale.amount(size, 6)}" for scale, size in zip(result.scales, model.noise))
    facts = {
        "Mechanism": p.mechanism.problem.title or p.mechanism.problem.name,
        "Set": ", ".join(model.mechanism.inputs),
        "Read": ", ".join(model.mechanism.outputs),
        "Noise of the encoders": noise if model.noisy else "Not stated",
        "Known by ruler": ", ".join(p.fixed) or "Nothing",
        "The plan cannot see": "; ".join(result.plan.score.invisible(model.drawn)),
        "Observability indices": f"{'; '.join(INDEX_LABELS)}. More is better.",
    }
    if result.readings:
        facts["Readings"] = (
            f"Simulated, with the random seed {p.simulate.seed:g}" if result.simulated else f"From {p.readings.name}"
        )
    if result.machines:
        facts[listed([*result.machines])] = "As the study describes, and not as measured"
    if made := result.fit:
        how = "As drawn" if result.as_drawn(made) else "Not as drawn"
        facts["Assembly"] = f"{how}{f' ({made.word})' if made.word else ''}; circuits tried: {made.placement.tried}"
        facts["The readings cannot see"] = "; ".join(made.score.invisible(made.unknowns) + made.weak)
    return {name: words for name, words in facts.items() if words}


def _pictures(result: Calibrated, cursor: Point | None) -> dict[str, Figure | Scene]:
    still = scene.still(result)
    parts = [*still.items, *(scene.moving(result, cursor) if cursor else still.idle)]
    scenes: dict[str, Figure | Scene] = (
        {"The drawing, and the planned poses": replace(still, items=parts)} if parts and still.planar else {}
    )
    if result.branches:
        face = dial.canvas(result)
        scenes[face.title] = face.scene
    return scenes


def page(answer: Any, cursor: Point | None) -> bytes:
    """Render the report. Raises `StudyError` if the drawing does not move."""
    import jinja2

    result = planned(answer)
    made = {table.title: table for table in tables.tables(result)}
    plots = {figure.title: figure for figure in figures.figures(result) if figure.series}
    fitted = {title: plots.pop(title) for title in list(plots) if title.startswith("Residuals")}
    sections = [
        ("The fit", [made.pop(title) for title in ("Fit", "Correlations") if title in made], fitted),
        (
            "The plan",
            [table for title, table in made.items() if title != "Readings"],
            _pictures(result, cursor) | plots,
        ),
        ("The readings", [made[title] for title in made if title == "Readings"], {}),
    ]
    source = (resources.files(__package__) / "report.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(
        title=result.title or "Calibration",
        summary=remarks.summary(result),
        warnings=result.warnings,
        facts=_facts(result),
        fitted=result.fit is not None,
        sections=[section for section in sections if section[1]],
        picture=picture,
        cell=_cell,
        most_rows=_MOST_ROWS,
    ).encode()
