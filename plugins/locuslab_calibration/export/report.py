"""The whole calibration as one HTML page that needs no other file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from typing import Any

from locuslab.plugin import Figure, Point, Scene, Table, listed, report_page

from .. import remarks
from ..instrument.instrumented import Instrumented
from ..result import Calibrated
from ..settings import INDEX_LABELS
from ..view import dial, figures, scene, tables
from .sheet import planned

_OF_A_FIT = "Accuracy", "Fit", "Meanings", "Held", "Instrument", "Predictions", "Correlations"
_OF_THE_FIT = (
    "The dimensions minimise the squared errors of the readings. ± is one standard error, from the scatter of the "
    "residuals, and the intervals use Student's t. They take the model to be exact, and each dimension known by ruler "
    "too unless its uncertainty is stated."
)
_OF_THE_PLAN = (
    "Observability is an index of the singular values of the readings' derivatives by the dimensions: the greater, the "
    "better the poses tell the dimensions apart. The condition number is the greatest singular value over the least."
)


def _facts(result: Calibrated) -> dict[str, str]:
    p, model = result.settings, result.model
    noise = ", ".join(f"{scale.name} {scale.amount(size, 6)}" for scale, size in zip(result.scales, model.noise))
    facts = {
        "Verdict": remarks.verdict(result),
        "Serial number": p.report.serial,
        "Operator": p.report.operator,
        "Measured on": p.report.date,
        "Report made": f"{date.today().isoformat()}, by LocusLab {version('locuslab')}",
        "Mechanism": p.mechanism.problem.title or p.mechanism.problem.name,
        "Set": ", ".join(model.mechanism.inputs),
        "Read": ", ".join(model.mechanism.outputs),
        "Marker": model.mechanism.instrument.marker if isinstance(model.mechanism, Instrumented) else "",
        "Noise of the readings": noise if model.noisy else "Not stated",
        "Not fitted, so to be known by ruler": ", ".join(p.fixed) or "Nothing",
        "What the plan leaves": "" if result.fit else remarks.caption(result),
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
        facts["The readings cannot see"] = (
            "" if made.selection else "; ".join(made.score.invisible(made.unknowns) + made.weak)
        )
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
    result = planned(answer)
    made = {table.title: table for table in tables.tables(result)}
    plots = {figure.title: figure for figure in figures.figures(result) if figure.series}
    fitted = {title: plots.pop(title) for title in list(plots) if title.startswith("Residuals")}
    sections: list[tuple[str, Sequence[Table], Mapping[str, Figure | Scene]]] = [
        ("The fit", [made.pop(title) for title in _OF_A_FIT if title in made and result.fit], fitted),
        (
            "The plan",
            [table for title, table in made.items() if title != "Readings"],
            _pictures(result, cursor) | plots,
        ),
        ("The readings", [made[title] for title in made if title == "Readings"], {}),
    ]
    return report_page(
        result.title or "Calibration",
        remarks.summary(result),
        result.warnings,
        _facts(result),
        [section for section in sections if section[1]],
        [_OF_THE_FIT, _OF_THE_PLAN] if result.fit else [_OF_THE_PLAN],
    )
