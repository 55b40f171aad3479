"""What the buttons do: start a calibration, simulate it, apply its fit, and go back to the mechanism."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Changes, HeldStudy, Point, Request, Result, StudyError

from .drawing import known_reach, mechanism_of, stated_noise, unit_of
from .model.circuit import Circuit
from .model.observability import Score
from .model.rig import Rig
from .plan.pool import over_travel
from .result import Calibrated

_KEPT_OUTSIDE = ("format", "title", "description", "length_unit", "parameters")
_NOISE = 3.5e-4  # radians or sizes: 0.02°
_OFF = 0.01  # of a dimension, where it has no tolerance


def _usual_noise(rig: Rig, role: str, unit: str) -> float:
    size = _NOISE * rig.solver.units[rig.solver.read[rig.roles.index(role)]]
    return float(f"{math.degrees(size) if unit == ANGLE else size:.1g}")


def plan_a_calibration(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    """It starts with what most users want: some noise, a ruler for what no reading sees, and a few good poses."""
    mechanism = result.problem.mechanism(result.settings)
    rig, reach = Rig(mechanism), known_reach(mechanism)
    if not reach.assembled:
        raise StudyError("it does not move as it is drawn, so there is nothing to measure")
    fixed = rig.locking(reach.samples)
    stations = reach.reach(over_travel(reach, 72), Request(search=False))
    while len(fixed) < len(mechanism.dimensions) - 1:
        rig = Rig(mechanism, fixed)
        unseen = ~Score(rig, rig.rows([station for station in stations if not station.reason])).determined
        if not unseen.any():
            break
        fixed.append(rig.unknowns[int(np.where(unseen, 1 + (rig.drawn != 0), 0).argmax())].name)
    choose = max(8, 2 * math.ceil(len(rig.unknowns) / len(mechanism.outputs)))
    units = {
        role: mechanism.variables[name].unit for role, name in zip(rig.roles, [*mechanism.inputs, *mechanism.outputs])
    }
    return {
        "type": "calibration",
        "title": f"Calibration of {table['title']}"[:200] if table.get("title") else "Calibration",
        **{key: table[key] for key in ("length_unit", "parameters") if key in table},
        "fixed": fixed,
        "mechanism": {key: value for key, value in table.items() if key not in _KEPT_OUTSIDE},
        "plan": {"pool": {"count": max(36, 12 * math.ceil(choose / 4))}, "choose": choose},
        "noise": {role: _usual_noise(rig, role, unit) for role, unit in units.items()},
    }


def open_the_mechanism(table: dict[str, Any], result: Result, cursor: Point | None) -> dict[str, Any]:
    own = result.settings.mechanism.to_dict()
    parameters = table.get("parameters", {}) | own.get("parameters", {})
    unit = {"length_unit": result.length_unit} if result.length_unit else {}
    return own | unit | ({"parameters": parameters} if parameters else {})


def _built(study: HeldStudy, values: Any, place: Any) -> Changes:
    """What gives a mechanism's study these dimensions. Raises `StudyError` if it cannot hold them."""
    mechanism = mechanism_of(study)
    named = dict(zip(mechanism.dimensions, values.tolist()))
    if mechanism.settings:
        changes = mechanism.settings(named, place)
    else:
        angles = {name for name, dimension in mechanism.dimensions.items() if dimension.unit == ANGLE}
        moved = {name: value for name, value in named.items() if value != mechanism.dimensions[name].value}
        changes = {name: math.degrees(value) if name in angles else value for name, value in moved.items()}
    held = mechanism_of(study.replace(changes)).values
    if held.shape != values.shape or np.abs(held - values).max() > 1e-5 * np.abs(values).max():
        raise StudyError("the mechanism's study has no keys that give it exactly these dimensions")
    return changes


def _within(key: str, changes: Changes) -> dict[str, Any]:
    return {f"{key}.{path}": value for path, value in changes.items()}


def may_simulate(result: Result) -> bool:
    return isinstance(result, Calibrated) and result.settings.readings is None


def simulate(result: Calibrated) -> Changes:
    """The first time, it also supplies what is missing: noise, and a machine a little off its drawing."""
    p, rig = result.settings, result.rig
    changes: dict[str, Any] = {"simulate.seed": round(p.simulate.seed) + 1 if p.simulate else 1}
    if not rig.noisy:
        stated = stated_noise(p)
        changes |= {f"noise.{role}": stated[role] or _usual_noise(rig, role, unit_of(p, role)) for role in rig.roles}
    if p.machine is None and not p.simulate:
        values, dimensions = rig.mechanism.values.copy(), list(rig.mechanism.dimensions.values())
        for index, unknown, share in zip(
            rig.free, rig.unknowns, np.random.default_rng(1).uniform(-1, 1, len(rig.free))
        ):
            off = dimensions[index].tolerance or _OFF * max(abs(unknown.drawn), 0.2 * unknown.scale)
            values[index] = round(values[index] + share * off, 2 - math.floor(math.log10(off)))
        found = rig.solver.held(_drawn_place(result), values)
        changes |= _within("machine", _built(p.mechanism, values, found.places[0]))
    return changes


def _drawn_place(result: Calibrated) -> Any:
    branches = result.branches
    return branches[0].at_length(branches[0].seed_arc).place[None] if branches else result.reach.samples


def may_apply(result: Result) -> bool:
    return isinstance(result, Calibrated) and result.fit is not None


def apply_fit(result: Calibrated) -> Changes:
    """A machine keeps what it had of the drawing, since the fit does not change it."""
    p, made = result.settings, result.fit
    assert made
    unknown = ~made.score.determined[: len(result.rig.free)]
    if unknown.any():
        raise StudyError(
            f"the readings cannot see {'; '.join(made.score.invisible(made.unknowns))}, so fix a dimension first"
        )
    place = made.place
    if result.as_drawn(made) and (drawn := result.rig.solver.held(_drawn_place(result), made.values)).solved[0]:
        place = drawn.places[0]
    values = made.values.copy()
    for index, error in zip(result.rig.free, made.grains):
        values[index] = round(values[index], 2 - math.floor(math.log10(error))) if error > 1e-12 else values[index]
    changes = _built(p.mechanism, values, place)
    machines = ({"machine": p.machine} if p.machine else {}) | {
        f"variants.{name}": each for name, each in vars(p.variants).items()
    }
    kept = {key: _as_it_is(study, changes) for key, study in machines.items()}
    return _within("mechanism", changes) | {
        path: value for key, own in kept.items() for path, value in _within(key, own).items()
    }


def _as_it_is(machine: HeldStudy, changes: Changes) -> Changes:
    kept = {}
    for path in changes:
        _, stored, value = machine.lookup(path)
        if isinstance(value, float | str | tuple):
            kept[path] = stored
    return kept


def may_reassemble(result: Result) -> bool:
    return isinstance(result, Calibrated) and isinstance(result.reach, Circuit) and bool(result.rig.mechanism.settings)


def reassemble(result: Calibrated) -> Changes:
    """The machine on the next of its assemblies at its drawn input."""
    p = result.settings
    study = p.machine or p.mechanism
    mechanism, reach = mechanism_of(study), known_reach(mechanism_of(study))
    if not reach.assembled:
        raise StudyError("the machine cannot be assembled")
    solver, here = reach.solver, reach.branches[0].at_length(reach.branches[0].seed_arc).place
    places = [point.place for point in mechanism.solve_at(float(here[solver.inputs[0]])).points]
    if len(places) < 2:
        raise StudyError("the machine has no other assembly at its drawn input")
    own = int(np.abs(solver.shortest(np.array(places) - here, [*range(len(here))]) / solver.units).sum(axis=1).argmin())
    return _within("machine", _built(study, mechanism.values, places[(own + 1) % len(places)]))
