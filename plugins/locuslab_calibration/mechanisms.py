"""Get the mechanisms that a calibration's settings hold, and their measurement models. Each is worked out once."""

import math
from functools import lru_cache

from locuslab.plugin import ANGLE, Column, HeldStudy, Mechanism, Problem, Values

from .fit.readings import columns_of
from .model.measurement import MeasurementModel, roles
from .model.reach import Reach, reach_of


# Settings are immutable, and hash by identity.
@lru_cache(maxsize=64)
def _mechanism(problem: Problem, settings: Values) -> Mechanism:
    return problem.mechanism(settings)


def mechanism_of(study: HeldStudy) -> Mechanism:
    """Return the mechanism that a held study offers. Raises `StudyError` if it has none."""
    return _mechanism(study.problem, study.settings)


@lru_cache(maxsize=32)
def known_reach(mechanism: Mechanism) -> Reach:
    """Return where a mechanism can move. The answer is remembered, since most edits leave the mechanism alone."""
    return reach_of(mechanism)


def unit_of(p: Values, role: str) -> str:
    """Return the unit of an encoder. Where there are several, "input" and "output" mean the first of each."""
    mechanism = mechanism_of(p.mechanism)
    names = {"input": mechanism.inputs[0], "output": mechanism.outputs[0]}
    names |= zip(roles(mechanism), [*mechanism.inputs, *mechanism.outputs])
    return mechanism.variables[names.get(role, names["input"])].unit


def stated_noise(p: Values) -> dict[str, float]:
    """Return each encoder's standard deviation by its role, in the study's units. It is zero if not stated."""
    mechanism, stated = mechanism_of(p.mechanism), vars(p.noise)
    kinds = ["input"] * len(mechanism.inputs) + ["output"] * len(mechanism.outputs)
    return {role: stated.get(role, stated.get(kind, 0.0)) for role, kind in zip(roles(mechanism), kinds)}


def model_of(p: Values, study: HeldStudy) -> MeasurementModel:
    """Return the measurement model of the drawing or of a machine, with the calibration's unknowns and noise."""
    noise = {role: math.radians(size) if unit_of(p, role) == ANGLE else size for role, size in stated_noise(p).items()}
    return MeasurementModel(mechanism_of(study), p.fixed, p.zero_offsets, noise)


def table_columns(p: Values, length_unit: str) -> list[Column]:
    """Return the columns that a table of readings for this calibration must or may have."""
    return columns_of(mechanism_of(p.mechanism), length_unit)
