"""The user's own combinations of reactions."""

import numpy as np

from locuslab.plugin import Expression, Floats, StudyError, Values, in_formulas

from ..model.parts import joint_types
from .reactions import COMPONENTS


def terms(p: Values) -> list[str]:
    """Return the names by which a formula refers to each component of each joint's reaction."""
    return [f"{in_formulas(name)}_{component}" for name in joint_types(p) for component in COMPONENTS]


def weights_of(p: Values) -> dict[str, Floats]:
    """Return the (joints, 6) weights of each of the study's sums. Raises `StudyError` for one that is not linear."""
    return {name: _weights(p.sums[name], terms(p), f"sums.{name}") for name in p.sums}


def _weights(formula: Expression, names: list[str], key: str) -> Floats:
    trials = np.random.default_rng(0).normal(size=(len(names), 12)) * np.logspace(-6, 6, 12)
    weights, found = (formula(*values) + 0 * values[0] for values in (np.eye(len(names)), trials))
    if not (np.abs(found - weights @ trials) <= 1e-9 * np.abs(weights) @ np.abs(trials)).all():
        raise StudyError("must be a sum of components, each times a number", key)
    for name, weight in zip(names, weights):
        if weight and names.count(name) > 1:
            raise StudyError(f"'{name}' could mean two joints; rename one", key)
    return np.reshape(weights, (-1, 6))
