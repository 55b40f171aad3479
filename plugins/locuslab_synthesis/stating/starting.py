"""The actions that lead from a linkage to its fit, and from a synthesis to its linkage."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import Adjusts, Point, Result, StudyError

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
    mechanism, branch = adjustable.mechanism, result.branches[0]
    dead = sorted(point.arc for point in branch.folds(mechanism.inputs[0]))
    before = max(
        (arc for arc in dead if arc <= branch.seed_arc),
        default=dead[-1] - branch.length if dead and branch.closed else 0,
    )
    after = min(
        (arc for arc in dead if arc > branch.seed_arc),
        default=dead[0] + branch.length if dead and branch.closed else branch.length,
    )
    clear = _CLEAR if dead else 0.0
    arcs = np.interp(np.linspace(clear, 1 - clear, 361), (0, 1), (before, after))
    places = branch.at_lengths(np.where((arcs < 0) | (arcs > branch.length), arcs % branch.length, arcs)).points
    places = places[:, : len(mechanism.variables)]
    laps = branch.closed and not dead
    if target.get("poses"):
        task = {"task": "poses", "poses": target["poses"], "outline": target.get("outline", [])}
    elif target.get("points"):
        task = {"task": "path", "points": target["points"], "closed": target.get("closed", False)}
    else:
        points = from_line(adjustable.joints(mechanism.values, places)[adjustable.tracer]).points
        task = {"task": "path", "points": points[:: len(points) // _POINTS], "closed": laps}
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
