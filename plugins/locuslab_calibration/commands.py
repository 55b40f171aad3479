"""What the buttons do that edit a calibration: simulate it, apply its fit, and reassemble its machine."""

import math
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Changes, Floats, HeldStudy, Result, StudyError

from .instrument.instrumented import Instrumented, machine_of
from .mechanisms import known_reach, mechanism_of, noise_key, stated_noise
from .model.circuit import Circuit
from .remarks.fit import doubt
from .result import Calibrated
from .starting import usual_noise

_OFF, _ROBOT_OFF = 0.01, 0.002  # of a dimension, where it has no tolerance
_PLAY = 0.005  # radians or sizes


def _built(study: HeldStudy, values: Floats, place: Floats) -> Changes:
    """Return the changes that give a mechanism's study these dimensions. Raises `StudyError` if it cannot hold them."""
    mechanism = mechanism_of(study)
    values = values[: len(mechanism.dimensions)]  # an instrument's come after them
    named = dict(zip(mechanism.dimensions, values.tolist()))
    if mechanism.restate:
        changes = mechanism.restate(named, place)
    else:
        angles = {name for name, dimension in mechanism.dimensions.items() if dimension.unit == ANGLE}
        moved = {name: value for name, value in named.items() if value != mechanism.dimensions[name].value}
        changes = {name: math.degrees(value) if name in angles else value for name, value in moved.items()}
    held = mechanism_of(study.replace(changes)).values
    if held.shape != values.shape or np.abs(held - values).max() > 1e-5 * np.abs(values).max():
        raise StudyError("the mechanism's study has no keys that give it exactly these dimensions")
    return changes


def _machine_place(result: Calibrated, place: Floats) -> Floats:
    mechanism = result.model.mechanism
    return mechanism.machine_place(place) if isinstance(mechanism, Instrumented) else place


def _within(key: str, changes: Changes) -> dict[str, Any]:
    return {f"{key}.{path}": value for path, value in changes.items()}


def may_simulate(result: Result) -> bool:
    return isinstance(result, Calibrated) and result.settings.readings is None


def simulate(result: Calibrated) -> Changes:
    """Return the changes that draw new readings. At first they also add noise, and a machine off its drawing."""
    p, model = result.settings, result.model
    changes: dict[str, Any] = {"simulate.seed": round(p.simulate.seed) + 1 if p.simulate else 1}
    if not model.noisy:
        stated = stated_noise(p)
        changes |= {
            f"noise.{noise_key(p, role)}": stated[role] or usual for role, usual in usual_noise(model.mechanism).items()
        }
    if p.backlash and not p.simulate:
        changes["simulate.backlash"] = float(
            f"{_PLAY * model.solver.units[model.solver.inputs[0]] * result.scales[0].factor:.1g}"
        )
    if p.machine is None and not p.simulate:
        values, dimensions = model.mechanism.values.copy(), list(model.mechanism.dimensions.values())
        for index, unknown, share in zip(
            model.free, model.unknowns, np.random.default_rng(1).uniform(-1, 1, len(model.free))
        ):
            part = _OFF if model.freedoms == 1 else _ROBOT_OFF
            off = dimensions[index].tolerance or part * max(abs(unknown.drawn), 0.2 * unknown.scale)
            values[index] = round(values[index] + share * off, 2 - math.floor(math.log10(off)))
        found = model.solver.held(result.reach.drawn[None], values)
        changes |= _within("machine", _built(p.mechanism, values, _machine_place(result, found.places[0])))
    return changes


def may_apply(result: Result) -> bool:
    return isinstance(result, Calibrated) and result.fit is not None


def apply_fit(result: Calibrated) -> Changes:
    """Return the changes that give the drawing the fitted dimensions, and keep each machine as it is.

    Raises `StudyError` if the fit is doubtful, or leaves a dimension undetermined.
    """
    p, made = result.settings, result.fit
    assert made
    if cause := doubt(result, made):
        raise StudyError(f"{cause}, so it is not applied")
    if not (made.determined | made.holds)[: len(result.model.free)].all():
        unseen = "; ".join(made.score.invisible(made.unknowns) + made.weak)
        raise StudyError(f"the readings cannot see {unseen}, so fix a dimension first")
    place = made.place
    if result.as_drawn(made) and (drawn := made.model.solver.held(result.reach.drawn[None], made.values)).solved[0]:
        place = drawn.places[0]
    values = made.values.copy()
    for index, error in zip(result.model.free, made.grains * ~made.holds):
        values[index] = round(values[index], 2 - math.floor(math.log10(error))) if error > 1e-12 else values[index]
    changes = _built(p.mechanism, values, _machine_place(result, place))
    machines = {"machine": p.machine, **{f"variants.{name}": study for name, study in vars(p.variants).items()}}
    edits = _within("mechanism", changes)
    for key, study in machines.items():
        if study:
            edits |= _within(key, _as_it_is(study, changes))
    return edits


def _as_it_is(machine: HeldStudy, changes: Changes) -> Changes:
    """The overrides that keep a machine the same when the drawing has these changes."""
    looked_up = {path: machine.lookup(path) for path in changes}
    kept = {path: stored for path, (_, stored, value) in looked_up.items() if isinstance(value, float | str | tuple)}
    # A key that the machine did not have cannot be kept from it, but it can be given the value that it had in effect.
    mechanism, reach = mechanism_of(machine), known_reach(mechanism_of(machine))
    changed = machine.replace({path: value for path, value in changes.items() if path not in kept})
    if reach.assembled and not np.allclose(mechanism_of(changed).values, mechanism.values, 1e-12, 1e-12):
        return {**kept, **_built(changed, mechanism.values, reach.drawn)}
    return kept


def may_reassemble(result: Result) -> bool:
    return (
        isinstance(result, Calibrated)
        and isinstance(result.reach, Circuit)
        and bool(machine_of(result.model.mechanism).restate)
    )


def reassemble(result: Calibrated) -> Changes:
    """Return the changes that put the machine on the next of its assemblies at its drawn input."""
    p = result.settings
    study = p.machine or p.mechanism
    mechanism, reach = mechanism_of(study), known_reach(mechanism_of(study))
    if not reach.assembled:
        raise StudyError("the machine cannot be assembled")
    solver, here = reach.solver, reach.drawn
    places = [point.place for point in mechanism.solve_at(float(here[solver.inputs[0]])).points]
    if len(places) < 2:
        raise StudyError("the machine has no other assembly at its drawn input")
    own = int(solver.apart(np.array(places), here).argmin())
    return _within("machine", _built(study, mechanism.values, places[(own + 1) % len(places)]))
