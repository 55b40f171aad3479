"""The rank tests of a mechanism: its mobility, its redundant constraints, and which reactions are determined.

A Jacobian has a row for each constraint and a column for each coordinate. Scale it so that lengths count in units of
the mechanism's size, or give a tolerance in the units that it has.
"""

from typing import NamedTuple

import numpy as np

from .stacks import Stack

RANK_TOLERANCE = 1e-8
"""The singular value at or below which a Jacobian with entries of order one has lost rank."""


class ConstraintCount(NamedTuple):
    """What the rank of a constraint Jacobian says of a mechanism in one pose."""

    mobility: int
    """The number of independent motions that the constraints allow, to first order."""
    redundant_constraints: int
    """The number of constraints that follow from the others. Each leaves one combination of reactions undetermined."""


def rank(matrix: Stack, tolerance: float = RANK_TOLERANCE) -> int:
    """The number of singular values of one matrix that exceed an absolute tolerance. An empty matrix has none."""
    return int((np.linalg.svd(matrix, compute_uv=False) > tolerance).sum()) if matrix.size else 0


def count_constraints(jacobian: Stack, tolerance: float = RANK_TOLERANCE) -> ConstraintCount:
    """The mobility and the redundant constraints of a (constraints, coordinates) Jacobian, by its `rank`."""
    independent = rank(jacobian, tolerance)
    return ConstraintCount(jacobian.shape[1] - independent, jacobian.shape[0] - independent)


def free_motions(jacobian: Stack, tolerance: float = RANK_TOLERANCE) -> Stack:
    """The motions that a (constraints, coordinates) Jacobian allows, as (mobility, coordinates) orthonormal rows."""
    _, values, axes = np.linalg.svd(jacobian)
    return axes[(values > tolerance).sum() :]


def determined(values: Stack, variations: Stack, scales: Stack | float = 1.0) -> Stack:
    """Reactions, with NaN in place of each that the balances of rigid bodies do not determine.

    Args:
        values: (poses, ...), the reactions of any one solution, or linear combinations of them.
        variations: (poses, redundant constraints, ...), what each of the `Equilibrium.self_stresses` adds to them.
        scales: How large a value is for a force of one: 1 for a force, and the mechanism's size for a moment. It
            broadcasts against `values`.

    A value is determined if no self-stress changes it by more than `RANK_TOLERANCE` times its scale.
    """
    freedom = np.einsum("nk...,nk...->n...", variations, variations)
    return np.where(freedom <= (RANK_TOLERANCE * scales) ** 2, values, np.nan)
