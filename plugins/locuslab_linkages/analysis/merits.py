"""The kind of a linkage's motion, and the figures by which designs are compared. All are of the drawn circuit."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, CurveResult, Floats, Merit, Values

from ..model import Kinematics
from ..model.dyads import dyad_sides, dyads_of
from .circuits import revolutions, rise_over_fall, swing, time_ratio, transmission_angles, turns_fully
from .transmission import has_transmission

KinematicsOf = Callable[[Values], Kinematics]

_RIVAL = 0.05  # radians: a sampled minimum so near the least may be less between its samples
_MOST_RIVALS, _GRID = 6, np.linspace(0, 1, 33)


def least_transmission(result: CurveResult, kinematics: Kinematics) -> float:
    """Return the least transmission angle of all, to about 1e-9 of a radian. It is zero if the motion can jam."""
    branch = result.branches[0]
    if branch.folds(kinematics.structure.input) or branch.crossings():
        return 0.0
    angles = np.nan_to_num(transmission_angles(kinematics, branch.points)[0], nan=np.pi / 2)
    if ((angles[:, 1:] * angles[:, :-1] < 0) & (np.abs(np.diff(angles)) < 1)).any():
        return 0.0
    sizes, arcs = np.abs(angles), branch.arcs
    beside = np.pad(sizes, ((0, 0), (1, 1)), constant_values=np.inf)
    rows, dips = np.nonzero((sizes <= beside[:, :-2]) & (sizes <= beside[:, 2:]) & (sizes <= sizes.min() + _RIVAL))
    chosen = sizes[rows, dips].argsort()[:_MOST_RIVALS]
    low, high = arcs[np.maximum(dips[chosen] - 1, 0)], arcs[np.minimum(dips[chosen] + 1, len(arcs) - 1)]
    places = branch.at_lengths((low[:, None] + np.outer(high - low, _GRID)).ravel()).points
    near = np.abs(transmission_angles(kinematics, places)[0]).reshape(len(sizes), len(chosen), -1)
    return min(_lowest(each) for each in near[rows[chosen], np.arange(len(chosen))])


def _lowest(values: Floats) -> float:
    """Return the least of a smooth function between the first and the last of its evenly spaced samples."""
    best = int(np.nan_to_num(values, nan=np.inf).argmin())
    middle = min(max(best, 1), len(values) - 2)
    before, at, after = values[middle - 1 : middle + 2].tolist()
    slope, bend = (after - before) / 2, before - 2 * at + after
    return max(at - slope**2 / (2 * bend), 0.0) if abs(slope) < bend else float(values[best])


def _timing(function: Callable[..., float | None], result: CurveResult, kinematics: Kinematics) -> float | None:
    input, output = kinematics.structure.input, kinematics.structure.output
    return function(result.branches[0], input, output, (kinematics.input, result.variables.index(output)))


def merits(kinematics_of: KinematicsOf, moves: Callable[[Any], bool], p: Values) -> Iterator[Merit]:
    """Yield the swing, the time ratio and the least transmission angle, as far as a linkage has them."""
    design = kinematics_of(p).design
    structure, output = design.structure, design.structure.output

    def of(figure: Callable[[CurveResult, Kinematics], float | None]) -> Callable[[Any], float | None]:
        return lambda result: figure(result, kinematics_of(result.settings)) if moves(result) else None

    def ratio_gap(result: Any, value: float) -> float | None:
        ratio = of(partial(_timing, rise_over_fall))(result)
        return None if not ratio else math.log(ratio) if value == 1 else max(ratio, 1 / ratio) - value

    if output:
        yield Merit("swing", "Swing", of(lambda result, _: swing(result, output)), design.ranges()[output].unit)
    if output and structure.input not in structure.travels and not design.limited:
        yield Merit("time_ratio", "Time ratio", of(partial(_timing, time_ratio)), gap=ratio_gap)
    if has_transmission(structure) or dyads_of(design):
        yield Merit("transmission", "Least transmission angle", of(least_transmission), ANGLE)


def motion_in_words(result: CurveResult, kinematics: Kinematics) -> str:
    """Say how the input and the output move, as in "input turns, output rocks"."""
    branch, design, structure = result.branches[0], kinematics.design, kinematics.structure
    if design.limited:
        return "it jams" if branch.folds(structure.input) else "it works through its stroke"
    ways = {"input": turns_fully(branch, structure.input)} if structure.input not in structure.travels else {}
    if structure.output and structure.output not in structure.travels:
        ways["output"] = bool(revolutions(branch, structure.output))
    return ", ".join(f"{role} {'turns' if turns else 'rocks'}" for role, turns in ways.items()) or "it slides"


def assembly(kinematics: Kinematics, place: Floats) -> Hashable:
    """Return the side of each dyad in a pose, and the sign of the Jacobian for what the dyads leave out."""
    jacobian = kinematics.jacobian(place)[:, kinematics.followers]
    sign = np.linalg.det(jacobian) > 0 if len(jacobian) == len(kinematics.followers) else None
    return *dyad_sides(kinematics, dyads_of(kinematics.design), place).tolist(), sign
