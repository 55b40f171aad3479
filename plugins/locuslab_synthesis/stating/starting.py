"""The action that leads from a sketched linkage to its fit."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import Adjusts, Point, Result, StudyError

from ..fitting.sketch import drawn_stretch
from .curves import from_line

_KEPT_OUTSIDE = "format", "title", "description", "length_unit", "parameters", "target", "view"
_POINTS = 12
_USUAL_ANGLE = 30
_CLEAR = 0.2  # of a stretch, which is left out at each dead point


def fit_to_a_target(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    """Return a synthesis that fits a linkage: to its own target, or else to points on its path, ready to be dragged."""
    assert isinstance(result.problem, Adjusts)
    adjustable, target = result.problem.adjustable(result.settings), table.get("target", {})
    if not result.branches:
        raise StudyError("it does not move as it is drawn")
    mechanism = adjustable.mechanism
    places, laps = drawn_stretch(result.branches[0], mechanism, _CLEAR)
    if target.get("poses"):
        task = {"task": "poses", "poses": target["poses"], "outline": target.get("outline", [])}
    elif target.get("points"):
        task = {"task": "path", "points": target["points"], "closed": target.get("closed", False)}
    else:
        points = from_line(adjustable.joints(mechanism.values, places)[adjustable.tracer]).points
        task = {
            "task": "path",
            "points": points[:: len(points) // _POINTS if laps else len(points) // 7],
            "closed": laps,
        }
    least = np.nanmin(adjustable.transmission(mechanism.values, places), initial=math.pi / 2)
    return {
        "type": "synthesis",
        "title": f"Fit of {table['title']}"[:200] if table.get("title") else "Fit to a target",
        **{key: table[key] for key in ("length_unit", "parameters") if key in table},
        **task,
        "full_turn": laps,
        "least_transmission": max(min(_USUAL_ANGLE, math.floor(math.degrees(least) - 1)), 0),
        "linkage": {key: value for key, value in table.items() if key not in _KEPT_OUTSIDE},
    }
