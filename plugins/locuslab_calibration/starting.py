"""Convert a mechanism's study to a calibration of it, and back."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Mechanism, Point, Request, Result, StudyError, listed

from .instrument.instrumented import size_of
from .mechanisms import POSITION, ROTATION, UNKNOWN, known_reach
from .model.measurement import MeasurementModel
from .model.observability import Observability
from .model.reach import Reach
from .plan.pool import over_travel
from .result import ALL_LOCK

_KEPT_OUTSIDE = ("format", "title", "description", "length_unit", "parameters", "definitions")
_TITLE = "Calibration of "
_NOISE = 3.5e-4  # radians or sizes: 0.02°
_SPREAD = 72  # poses by which the rulers are chosen
_WELL_SEEN = 2e-3  # radians or sizes: the standard error that those must leave, with that noise


def usual_noise(mechanism: Mechanism) -> dict[str, float]:
    """Return a typical standard deviation for each encoder, in the study's units."""
    model, spans = MeasurementModel(mechanism), list(mechanism.variables.values())
    sizes = (_NOISE * (180 / math.pi if spans[k].unit == ANGLE else model.solver.units[k]) for k in model.solver.read)
    noise = {role: float(f"{size:.1g}") for role, size in zip(model.roles, sizes)}
    if mechanism.readouts:  # a robot's own encoders define its pose, and what reads that is finer
        noise = {
            role: float(f"{size / 10:.1g}") * (k >= model.freedoms) for k, (role, size) in enumerate(noise.items())
        }
    return noise


def usual_instrument(mechanism: Mechanism) -> dict[str, Any]:
    """Return the table of a camera for a planar mechanism, or of a laser tracker, whose own places are unknown."""
    table: dict[str, Any] = {"reads": ["x", "y", "z"][: 3 - mechanism.planar], "frame": UNKNOWN, "offset": UNKNOWN}
    if len(mechanism.inputs) > 1:  # on a flange's axis, a marker would not show the last joint's turn
        table["at"] = [
            float(f"{share * size_of(mechanism):.1g}") for share in (0.08, 0.05, 0.1 * (not mechanism.planar))
        ]
    return table


def _for_a_robot(mechanism: Mechanism) -> dict[str, Any]:
    """Return the keys with which a mechanism that reports a pose is calibrated. The fit chooses its unknowns."""
    noise, poses = [*usual_noise(mechanism).values()][len(mechanism.inputs) :], max(len(mechanism.dimensions), 24)
    keys: dict[str, Any] = {"plan": {"pool": {"count": 12 * math.ceil(poses / 6)}}, "validation": poses // 3}
    if len(mechanism.readouts) > 3:
        return keys | {"noise": {POSITION: noise[0], ROTATION: noise[-1]}}
    return keys | {"instrument": usual_instrument(mechanism), "noise": {POSITION: noise[0]}}


def _rulers(mechanism: Mechanism, reach: Reach) -> list[str]:
    """Choose dimensions to measure by ruler and fix, so that the readings determine all the others well."""
    model = MeasurementModel(mechanism)
    fixed, noise = model.locking(reach.samples), dict(zip(model.roles, _NOISE * model.solver.units[model.solver.read]))
    stations = [each for each in reach.reach(over_travel(reach, _SPREAD), Request(search=False)) if not each.reason]
    while len(fixed) < len(mechanism.dimensions) - 1:
        model = MeasurementModel(mechanism, fixed, noise=noise)
        score = Observability(model, model.rows(stations))
        if not score.determined.all():
            fixed.append(model.unknowns[int(np.where(score.determined, 0, 1 + (model.drawn != 0)).argmax())].name)
        elif score.weaker_than(1 / (_WELL_SEEN * model.solver.size)):
            fixed.append(score.weakest)
        else:
            break
    return fixed


def _advice(mechanism: Mechanism, reach: Reach, fixed: list[str]) -> str:
    """Return sentences that say what to measure by ruler, and which dimensions the outputs do not depend on.

    They are stored as the description, so they must stay true when the rulers or the instrument are changed.
    """
    model = MeasurementModel(mechanism, MeasurementModel(mechanism).locking(reach.samples))
    stations = [each for each in reach.reach(over_travel(reach, 12), Request(search=False)) if not each.reason]
    sizes = np.abs(model.rows(stations)).reshape(-1, len(model.unknowns)).max(axis=0, initial=0)
    idle = [unknown.name for unknown, size in zip(model.unknowns, sizes) if size <= 1e-9 * sizes.max()]
    words = ['Measure what is listed under "Known by ruler".'] if {*fixed} - {*idle} else []
    if idle:
        words.append(f"An encoder on {listed(mechanism.outputs)} says nothing of {listed(idle)}; a marker may.")
    return " ".join(words)


def plan_a_calibration(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    """Return a calibration of a study, with typical noise, a few good poses, and rulers for what is not seen."""
    mechanism = result.problem.mechanism(result.settings)
    if not (reach := known_reach(mechanism)).assembled:
        raise StudyError("it does not move as it is drawn, so there is nothing to measure")
    fixed = [] if mechanism.readouts else _rulers(mechanism, reach)
    if fixed and len(fixed) == len(mechanism.dimensions):
        raise StudyError(ALL_LOCK)
    choose = max(8, 2 * math.ceil((len(mechanism.dimensions) - len(fixed)) / len(mechanism.outputs)))
    study: dict[str, Any] = {
        "type": "calibration",
        "title": (_TITLE + table["title"])[:200] if table.get("title") else "Calibration",
        **({"description": _advice(mechanism, reach, fixed)} if fixed else {}),
        **{key: table[key] for key in ("length_unit", "parameters", "definitions") if key in table},
        "fixed": fixed,
        "mechanism": {key: value for key, value in table.items() if key not in _KEPT_OUTSIDE},
        "plan": {"pool": {"count": max(36, 12 * math.ceil(choose / 4))}, "choose": choose},
        "noise": usual_noise(mechanism),
    }
    usual = result.problem.automatic(result.settings).get("reading") if mechanism.readouts else None
    study["mechanism"] = ({"reading": usual} if usual else {}) | study["mechanism"]
    return study | (_for_a_robot(mechanism) if mechanism.readouts else {})


def open_the_mechanism(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    """Return a calibration's drawing as a study of its own."""
    own = result.settings.mechanism.to_dict()
    shared = {key: table.get(key, {}) | own.get(key, {}) for key in ("parameters", "definitions")}
    unit = {"length_unit": result.length_unit} if result.length_unit else {}
    title = {"title": table["title"].removeprefix(_TITLE)} if table.get("title", "").startswith(_TITLE) else {}
    return title | own | unit | {key: names for key, names in shared.items() if names}
