"""A serial arm as a mechanism to calibrate, whose dimensions are its Denavit-Hartenberg table.

Between parallel axes the common normal is nowhere, so that a slight tilt sends d far off. Such a link also has Hayati's
beta, a turn about y, which takes up the tilt and stays regular.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from locuslab.plugin import ANGLE, LENGTH, Changes, Dimension, Floats, Item, Mechanism, Values, Variable, mechanics

_PARTS = {"a": LENGTH, "alpha": ANGLE, "d": LENGTH, "offset": ANGLE, "beta": ANGLE}
_READOUTS = "x", "y", "z"
_PARALLEL = 0.2  # the sine of alpha, below which d is poorly determined
_ORIGIN, _X, _Y, _Z = (0.0, 0.0, 0.0), (1, 0, 0), (0, 1, 0), (0, 0, 1)


def _flange(x: Values, p: Values, name: str = "") -> mechanics.RigidTransform:
    pose = mechanics.RigidTransform()
    for k in range(1, p.count + 1):
        pose = pose.translated(_Z, p[f"d{k}"]).rotated(_ORIGIN, _Z, x[f"q{k}"] + p[f"offset{k}"])
        pose = pose.translated(_X, p[f"a{k}"]).rotated(_ORIGIN, _X, p[f"alpha{k}"])
        pose = pose.rotated(_ORIGIN, _Y, p[f"beta{k}"]) if f"beta{k}" in p else pose
    return pose


def _residuals(x: Values, p: Values) -> list[Any]:
    return [x[name] - at for name, at in zip(_READOUTS, _flange(x, p).translation)]


def _restated(count: int, values: Mapping[str, float], place: Floats) -> Changes:
    def stated(part: str, k: int) -> float:
        value = values.get(f"{part}{k}", 0.0)
        return float(f"{math.degrees(value) if _PARTS[part] == ANGLE else value:.12g}")

    rows = [[stated(part, k) for part in _PARTS] for k in range(1, count + 1)]
    return {"links": [row[:-1] for row in rows], "beta": [row[-1] for row in rows]}


def arm_mechanism(
    table: Sequence[Sequence[float]], angles: Sequence[float], scene: Callable[[Floats, Any], Sequence[Item]]
) -> Mechanism:
    """Return the arm whose rows are (a, alpha, d, offset, beta) in degrees, drawn at these joint `angles`."""
    dimensions, joints = {}, [f"q{k}" for k in range(1, len(table) + 1)]
    for k, row in enumerate(table, 1):
        tilts = bool(row[-1]) or (k < len(table) and abs(math.sin(math.radians(row[1]))) < _PARALLEL)
        for (part, unit), value in zip(_PARTS.items(), row[: None if tilts else -1]):
            dimensions[f"{part}{k}"] = Dimension(math.radians(value) if unit == ANGLE else float(value), unit)
    reach, drawn = 2 * sum(abs(row[0]) + abs(row[2]) for row in table) or 1.0, dict(zip(joints, angles))
    tip = _flange(
        Values(drawn), Values({"count": len(table)} | {name: each.value for name, each in dimensions.items()})
    )
    return Mechanism(
        variables=dict.fromkeys(joints, Variable.angle())
        | dict.fromkeys(_READOUTS, Variable(-reach, reach, unit=LENGTH)),
        inputs=joints,
        outputs=_READOUTS,
        dimensions=dimensions,
        residuals=_residuals,
        drawn=drawn | dict(zip(_READOUTS, map(float, tip.translation))),
        constants={"count": len(table)},
        scene=scene,
        planar=False,
        restate=partial(_restated, len(table)),
        searchable=False,
        markers=["flange"],
        marker_pose=_flange,
        readouts=_READOUTS,
        offsets={name: f"offset{k}" for k, name in enumerate(joints, 1)},
    )
