"""Get the mechanisms that a calibration's settings hold, and their measurement models. Each is worked out once."""

import math
from functools import lru_cache

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Column, HeldStudy, Mechanism, Problem, StudyError, Values, mechanics

from .fit.fitting import Policy
from .fit.readings import columns_of
from .instrument.instrumented import Instrumented, instrumented
from .instrument.setup import DISTANCE, READS, Instrument, rows_of
from .model.measurement import MeasurementModel, roles
from .model.reach import Reach, reach_of

UNKNOWN = "unknown"
POSITION, ROTATION = "position", "rotation"


# Settings are immutable, and hash by identity.
@lru_cache(maxsize=64)
def _mechanism(problem: Problem, settings: Values) -> Mechanism:
    return problem.mechanism(settings)


@lru_cache(maxsize=64)
def _outline(problem: Problem, settings: Values) -> Mechanism:
    return problem.mechanism_outline(settings)


def outline_of(study: HeldStudy) -> Mechanism:
    """Return a held study's mechanism for its names alone, which needs no assembling. It may raise `StudyError`."""
    return _outline(study.problem, study.settings)


def mechanism_of(study: HeldStudy) -> Mechanism:
    """Return the mechanism that a held study offers. Raises `StudyError` if it has none."""
    return outline if (outline := outline_of(study)).drawn else _mechanism(study.problem, study.settings)


def _instrument(p: Values, machine: Mechanism) -> Instrument | None:
    """Return the stated instrument. With none, a mechanism that reports a pose is read by one in its own axes."""
    if (stated := p.instrument) is None:
        if not (machine.readouts and machine.markers):
            return None
        columns = tuple(machine.readouts)
        # Only a platform with every freedom can be taken to read as drawn in some pose that is regular.
        offset = len(machine.inputs) < len(columns) or {*machine.variables} == {*machine.inputs, *columns}
        return Instrument(machine.markers[0], READS[: len(columns)], columns, p.zero_offsets, offset)
    if not machine.markers:
        raise StudyError("this kind of mechanism offers no place for a marker", "instrument")
    if DISTANCE in stated.reads[1:]:
        raise StudyError("a distance is read alone, without coordinates", "instrument.reads")
    marker, axes = stated.marker or machine.markers[0], rows_of(mechanics.euler_rotation(np.radians(stated.rotation)))
    unknown = stated.frame == UNKNOWN, stated.offset == UNKNOWN
    place, at = rows_of(stated.position), rows_of(stated.at)
    return Instrument(marker, stated.reads, stated.reads, *unknown, place, axes, at)


def _with_instrument(p: Values, machine: Mechanism) -> Mechanism:
    return instrumented(machine, instrument) if (instrument := _instrument(p, machine)) else machine


def as_read(p: Values, study: HeldStudy | None = None, key: str = "mechanism") -> Mechanism:
    """Return the drawing, or the machine at another `key`, with the calibration's instrument on it.

    Raises `StudyError` if that turns out to be no mechanism when it is assembled.
    """
    try:
        machine = mechanism_of(study or p.mechanism)
    except StudyError as error:
        raise error.under(key) from None
    return _with_instrument(p, machine)


def outline_as_read(p: Values) -> Mechanism:
    """Return the drawing's outline with the instrument on it. This is all that reading the settings may use."""
    return _with_instrument(p, outline_of(p.mechanism))


@lru_cache(maxsize=32)
def known_reach(mechanism: Mechanism) -> Reach:
    """Return where a mechanism can move. The answer is remembered, since most edits leave the mechanism alone."""
    return reach_of(mechanism)


def unit_of(p: Values, role: str) -> str:
    """Return the unit of an encoder. Where there are several, "input" and "output" mean the first of each."""
    mechanism = outline_as_read(p)
    names = dict(zip(roles(mechanism), [*mechanism.inputs, *mechanism.outputs]))
    if role not in names and role in (POSITION, ROTATION):
        return LENGTH if role == POSITION else ANGLE
    return mechanism.variables[names.get(role, mechanism.outputs[0] if role == "output" else mechanism.inputs[0])].unit


def noise_key(p: Values, role: str) -> str:
    """Return the key under which the form shows an encoder's noise. An instrument's coordinates share theirs."""
    mechanism = outline_as_read(p)
    if not isinstance(mechanism, Instrumented) or role in vars(p.noise):
        return role
    if role in roles(mechanism)[: len(mechanism.inputs)]:
        return "input" if len({mechanism.variables[name].unit for name in mechanism.inputs}) == 1 else role
    return ROTATION if unit_of(p, role) == ANGLE else POSITION


def stated_noise(p: Values) -> dict[str, float]:
    """Return each encoder's standard deviation by its role, in the study's units. It is zero if not stated."""
    mechanism, stated, found = outline_as_read(p), vars(p.noise), {}
    for index, role in enumerate(roles(mechanism)):
        shared = ("input",) if index < len(mechanism.inputs) else (POSITION, "output")
        keys = role, *((ROTATION, "output") if POSITION in shared and unit_of(p, role) == ANGLE else shared)
        found[role] = next((stated[key] for key in keys if key in stated), 0.0)
    return found


def shown_noise(p: Values) -> dict[str, float]:
    """Return the standard deviations by the keys that the form shows."""
    return {noise_key(p, role): size for role, size in stated_noise(p).items()}


def model_of(p: Values, mechanism: Mechanism) -> MeasurementModel:
    """Return the measurement model of a mechanism as read, with the calibration's unknowns and noise."""
    noise = {role: math.radians(size) if unit_of(p, role) == ANGLE else size for role, size in stated_noise(p).items()}
    return MeasurementModel(mechanism, p.fixed, p.zero_offsets, noise, p.backlash)


def policy_of(p: Values) -> Policy:
    """Return how the readings are fitted. Whoever fixes the rulers of a simple mechanism chooses its unknowns too."""
    mechanism = outline_as_read(p)
    errors = {
        name: math.radians(size) if mechanism.dimensions[name].unit == ANGLE else size
        for name, size in vars(p.uncertainty).items()
    }
    return Policy(p.drop_outliers, not p.fixed or isinstance(mechanism, Instrumented), errors)


def table_columns(p: Values, length_unit: str) -> list[Column]:
    """Return the columns that a table of readings for this calibration must or may have."""
    return columns_of(outline_as_read(p), length_unit, p.backlash)
