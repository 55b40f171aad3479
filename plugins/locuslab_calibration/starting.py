"""From a mechanism's study to a calibration of it, and back."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Mechanism, Point, Request, Result, StudyError, listed

from .mechanisms import known_reach
from .model.measurement import Rig
from .model.observability import Score
from .model.reach import Reach
from .plan.pool import over_travel

_KEPT_OUTSIDE = ("format", "title", "description", "length_unit", "parameters")
_NOISE = 3.5e-4  # radians or sizes: 0.02°
_SPREAD = 72  # poses by which the rulers are chosen
_WELL_SEEN = 2e-3  # radians or sizes: the standard error that those must leave, with that noise


def usual_noise(mechanism: Mechanism) -> dict[str, float]:
    """For each encoder, in the study's units."""
    rig, spans = Rig(mechanism), list(mechanism.variables.values())
    sizes = (_NOISE * (180 / math.pi if spans[k].unit == ANGLE else rig.solver.units[k]) for k in rig.solver.read)
    return {role: float(f"{size:.1g}") for role, size in zip(rig.roles, sizes)}


def _rulers(mechanism: Mechanism, reach: Reach) -> list[str]:
    """Dimensions to fix, so that the others are all seen well."""
    rig = Rig(mechanism)
    fixed, noise = rig.locking(reach.samples), dict(zip(rig.roles, _NOISE * rig.solver.units[rig.solver.read]))
    stations = [each for each in reach.reach(over_travel(reach, _SPREAD), Request(search=False)) if not each.reason]
    while len(fixed) < len(mechanism.dimensions) - 1:
        rig = Rig(mechanism, fixed, noise=noise)
        score = Score(rig, rig.rows(stations))
        if not score.determined.all():
            fixed.append(rig.unknowns[int(np.where(score.determined, 0, 1 + (rig.drawn != 0)).argmax())].name)
        elif score.weaker_than(1 / (_WELL_SEEN * rig.solver.size)):
            fixed.append(score.weakest)
        else:
            break
    return fixed


def _advice(mechanism: Mechanism, reach: Reach, fixed: list[str]) -> str:
    rig = Rig(mechanism, Rig(mechanism).locking(reach.samples))
    stations = [each for each in reach.reach(over_travel(reach, 12), Request(search=False)) if not each.reason]
    sizes = np.abs(rig.rows(stations)).reshape(-1, len(rig.unknowns)).max(axis=0, initial=0)
    idle = [unknown.name for unknown, size in zip(rig.unknowns, sizes) if size < 1e-9 * sizes.max()]
    rulers = [name for name in fixed if name not in idle]
    words = [f"Measure {listed(rulers)} by ruler."] if rulers else []
    words += (
        [f"Reading {listed(mechanism.outputs)} says nothing of {listed(idle)}; another output may."] if idle else []
    )
    return " ".join(words)


def plan_a_calibration(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    """It starts with what most users want: some noise, a ruler for what no reading sees well, and a few good poses."""
    mechanism = result.problem.mechanism(result.settings)
    if not (reach := known_reach(mechanism)).assembled:
        raise StudyError("it does not move as it is drawn, so there is nothing to measure")
    fixed = _rulers(mechanism, reach)
    choose = max(8, 2 * math.ceil((len(mechanism.dimensions) - len(fixed)) / len(mechanism.outputs)))
    return {
        "type": "calibration",
        "title": f"Calibration of {table['title']}"[:200] if table.get("title") else "Calibration",
        **({"description": _advice(mechanism, reach, fixed)} if fixed else {}),
        **{key: table[key] for key in ("length_unit", "parameters") if key in table},
        "fixed": fixed,
        "mechanism": {key: value for key, value in table.items() if key not in _KEPT_OUTSIDE},
        "plan": {"pool": {"count": max(36, 12 * math.ceil(choose / 4))}, "choose": choose},
        "noise": usual_noise(mechanism),
    }


def open_the_mechanism(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    own = result.settings.mechanism.to_dict()
    parameters = table.get("parameters", {}) | own.get("parameters", {})
    unit = {"length_unit": result.length_unit} if result.length_unit else {}
    return own | unit | ({"parameters": parameters} if parameters else {})
