"""From a study's settings to the mechanisms that it holds, each worked out once."""

import math
from functools import lru_cache

from locuslab.plugin import ANGLE, Column, HeldStudy, Mechanism, Problem, Values

from .fit.readings import columns_of
from .model.measurement import Rig, roles
from .model.reach import Reach, reach_of


# Settings are immutable, and hash by identity.
@lru_cache(maxsize=64)
def _mechanism(problem: Problem, settings: Values) -> Mechanism:
    return problem.mechanism(settings)


def mechanism_of(study: HeldStudy) -> Mechanism:
    return _mechanism(study.problem, study.settings)


@lru_cache(maxsize=32)
def known_reach(mechanism: Mechanism) -> Reach:
    return reach_of(mechanism)


def unit_of(p: Values, role: str) -> str:
    """Where there are several encoders, "input" and "output" mean the first of each."""
    mechanism = mechanism_of(p.mechanism)
    names = {"input": mechanism.inputs[0], "output": mechanism.outputs[0]}
    names |= zip(roles(mechanism), [*mechanism.inputs, *mechanism.outputs])
    return mechanism.variables[names.get(role, names["input"])].unit


def stated_noise(p: Values) -> dict[str, float]:
    """For each encoder, in the study's units."""
    mechanism, stated = mechanism_of(p.mechanism), vars(p.noise)
    kinds = ["input"] * len(mechanism.inputs) + ["output"] * len(mechanism.outputs)
    return {role: stated.get(role, stated.get(kind, 0.0)) for role, kind in zip(roles(mechanism), kinds)}


def rig_of(p: Values, study: HeldStudy) -> Rig:
    noise = {role: math.radians(size) if unit_of(p, role) == ANGLE else size for role, size in stated_noise(p).items()}
    return Rig(mechanism_of(study), p.fixed, p.zero_offsets, noise)


def table_columns(p: Values, length_unit: str) -> list[Column]:
    return columns_of(mechanism_of(p.mechanism), length_unit)
