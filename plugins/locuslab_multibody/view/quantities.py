"""What can be plotted along the motion."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, SOLVER_GROUP, Floats, Measurable, Plot, Point, Points, Quantity, Values

from ..instants import Instants
from ..loads.dynamics_model import DynamicsModel
from ..loads.reactions import BODY, COMPONENTS
from ..model.chain import PRISMATIC
from ..model.parts import joint_types
from ..model.systems import TIME
from ..result import MultibodyResult, once_per_result
from .peaks import peaks

Reader = Callable[[Instants], Any]
UNKNOWN, _UNBOUNDED = "undetermined", "no bound found"
PARTLY = ", known part"
_MOST_LINES = 3


def effort_unit(model: DynamicsModel, actuator: int) -> str:
    return "N" if model.topology.slides[model.actuated[actuator]] else "N m"


def reaction_unit(component: int) -> str:
    return "N" if component < 3 else "N m"


def _quantity(result: MultibodyResult, name: str, unit: str, values: Reader, *index: int) -> Quantity:
    def read(points: Point | Points) -> Any:
        found = values(result.at(points))[:, *index]
        return found[0] if isinstance(points, Point) else found

    return Quantity(name, name, read, unit)


def _motion(result: MultibodyResult) -> Iterator[Quantity]:
    model = result.model
    for k, joint in enumerate(model.chain.joints):
        for column, name in enumerate(joint.coordinates, model.topology.column(k)):
            unit = result.unit if model.topology.slides[column] else "rad"
            yield _quantity(result, name, ANGLE if unit == "rad" else unit, lambda at: at.coordinates, column)
            if result.loaded:
                yield _quantity(result, f"{name} rate", f"{unit}/s", lambda at: at.rates, column)
                yield _quantity(result, f"{name} acceleration", f"{unit}/s²", lambda at: at.accelerations, column)


def _points(result: MultibodyResult) -> Iterator[Quantity]:
    def coordinate(point: str, axis: int, at: Point | Points) -> Any:
        return at[f"points.{point}"][..., axis]

    for point in result.model.chain.points:
        for k, axis in enumerate("xyz" if point.body else ""):
            yield Quantity(
                f"{point.name} {axis}", f"{point.name} {axis}", partial(coordinate, point.name, k), result.unit
            )


def powers(result: MultibodyResult) -> list[Quantity]:
    """Return a quantity for each actuator's power."""
    names = (result.model.chain.joints[joint].name for joint in result.model.actuators)
    return [_quantity(result, f"{name} power", "W", lambda at: at.powers, k) for k, name in enumerate(names)]


def springs(result: MultibodyResult) -> list[Quantity]:
    """Return a quantity for each spring's push."""
    each = enumerate(result.model.springs)
    return [_quantity(result, f"{spring.name} push", "N", lambda at: at.spring_forces, k) for k, spring in each]


def efforts(result: MultibodyResult) -> list[Quantity]:
    """Return a quantity for each actuator's effort."""
    model = result.model
    return [
        _quantity(result, f"{model.chain.joints[joint].name} effort", effort_unit(model, k), lambda at: at.efforts, k)
        for k, joint in enumerate(model.actuators)
    ]


def forces(result: MultibodyResult) -> list[Quantity]:
    """Return a quantity for the size of the force in each joint of which any component is determined."""
    along, joints = result.at(result.branches[0]), result.model.chain.joints
    whole = np.isfinite(along.known(BODY)[..., :3].sum(axis=(0, 2)))
    return [
        _quantity(result, f"{joints[k].name} force{'' if whole[k] else PARTLY}", "N", lambda at: at.forces, k)
        for k in np.flatnonzero(usual(along.forces)).tolist()
    ]


def sums(result: MultibodyResult) -> list[Quantity]:
    """Return a quantity for each of the study's sums of reactions."""

    def of(name: str, weights: Floats) -> Quantity:
        unit = "" if weights[:, :3].any() == weights[:, 3:].any() else reaction_unit(3 * bool(weights[:, 3:].any()))
        return _quantity(result, f"sum {name}", unit, lambda at: at.reactions.combined(weights, result.settings.axes))

    return [of(*each) for each in result.weights.items()]


def nameable(p: Values) -> dict[str, Measurable]:
    """Return the loads that a measure may name."""
    kinds = joint_types(p)
    units = {f"{spring.name} push": "N" for spring in p.springs} | {f"{name} force": "N" for name in kinds}
    for name in (kinds if p.drive_table else p.drives) if p.actuators is None else p.actuators:
        units |= {f"{name} effort": "N" if kinds.get(name) == PRISMATIC else "N m", f"{name} power": "W"}
    return {name: Measurable(name, unit) for name, unit in units.items()}


def usual(values: Floats) -> Any:
    """Tell for each of (poses, ...) values whether it is determined in general, and not only at special poses."""
    return np.isfinite(values).mean(axis=0) > 0.5


def _loads(result: MultibodyResult) -> list[Quantity]:
    return [*efforts(result), *springs(result), *sums(result), *forces(result), *powers(result)]


@once_per_result
def _judged(result: MultibodyResult) -> list[tuple[float | str, Point | None]]:
    """Each load's peak and its place, or why it has none."""
    found, near = _loads(result), 0.01 * result.ranges[TIME].high
    judged: list[tuple[float | str, Point | None]] = []
    for each, (value, point) in zip(found, peaks(result, found) if found else ()):
        if not usual(along := each.read(result.branches[0])):
            judged.append((UNKNOWN, None))
        elif np.any(np.abs(result.poles - point[TIME]) < near) and abs(value) > 3 * np.nanpercentile(np.abs(along), 25):
            judged.append((_UNBOUNDED, None))
        else:
            judged.append((value, point))
    return judged


def loads(result: MultibodyResult) -> list[tuple[Quantity, float | str]]:
    """The efforts, the sums, the forces and the powers, each with its peak or with why it has none."""
    return [
        (replace(each, peak=point, unbounded=peak == _UNBOUNDED), peak)
        for each, (peak, point) in zip(_loads(result), _judged(result))
    ]


def peak_effort(actuator: int, result: MultibodyResult) -> float | None:
    """Return the size of an actuator's greatest effort, or None if that is not known or the motion stops early."""
    peak = _judged(result)[actuator][0] if result.loaded and not result.stop else UNKNOWN
    return None if isinstance(peak, str) else abs(peak)


def rms_effort(actuator: int, result: MultibodyResult) -> float | None:
    """Return an actuator's root mean square effort, or None if that is not known."""
    return rms if result.loaded and np.isfinite(rms := float(result.duty.rms[actuator])) else None


def _reactions(result: MultibodyResult) -> Iterator[Quantity]:
    axes, joints = result.settings.axes, result.model.chain.joints
    for k, part in np.argwhere(usual(result.at(result.branches[0]).known(axes))).tolist():
        name = f"{joints[k].name} {COMPONENTS[part]}"
        yield _quantity(result, name, reaction_unit(part), lambda at: at.known(axes), k, part)


def quantities(result: MultibodyResult) -> list[Quantity]:
    """Return all that can be plotted: the time, the loads that are determined, and the joints' motion."""
    if not result.loaded:
        return [*_motion(result), *_points(result)] if result.solved else []
    time = Quantity(TIME, "Time", itemgetter(TIME), "s")
    residual = _quantity(result, "balance residual", "", lambda at: at.reactions.residual)
    known = (each for each, peak in loads(result) if peak != UNKNOWN or " effort" in each.name)
    groups = (
        ("Time", [time]),
        ("Loads", known),
        ("Reactions", _reactions(result)),
        ("Motion", [*_motion(result), *_points(result)]),
    )
    return [replace(each, group=group) for group, own in (*groups, (SOLVER_GROUP, [residual])) for each in own]


def _largest(result: MultibodyResult, found: list[Quantity]) -> list[Plot]:
    """Return a plot for each unit, with the largest few quantities that have it."""
    ranked = sorted(found, key=lambda each: -np.nan_to_num(np.abs(each.read(result.branches[0]))).max())
    units = dict.fromkeys(each.unit for each in found)
    return [Plot(TIME, tuple(each.name for each in ranked if each.unit == unit)[:_MOST_LINES]) for unit in units]


def plots(result: MultibodyResult) -> list[Plot]:
    """Return the plots that open first: the largest efforts and forces, and a passive joint's motion."""
    names = [name for joint in result.model.chain.joints for name in joint.coordinates]
    if not result.loaded:
        return [Plot(names[0], (name,)) for name in names[:0:-1][:3]] if result.solved else []
    passive = [name for name in names if name not in [law.name for law in result.model.laws]] or names
    motion = [Plot(TIME, (name,)) for name in passive[:1]]
    return [*_largest(result, efforts(result)), *_largest(result, springs(result) or forces(result)), *motion][:3]
