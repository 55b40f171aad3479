"""What the Jacobian's rank says about solutions that are no regular curve."""

import numpy as np

from .kernels.layout import SCALE, Floats
from .sampling import sample, scatter
from .system import System

_RANK_LOST = 1e-6
_RADIUS = 1e-3  # scaled; a mere tangency leaves a gap of its square there, far above rounding
_SOLVED = 1e-11


def freedoms(system: System, solutions: Floats) -> int:
    """The variables less the Jacobian's greatest rank at these solutions, or in general if there are none."""
    places = solutions if len(solutions) else scatter(system.variables.values(), 4)
    jacobians = np.nan_to_num(sample(system, places).jacobians * system.frame[:, SCALE], posinf=0, neginf=0)
    return len(system.frame) - int(np.linalg.matrix_rank(jacobians, rtol=_RANK_LOST).max())


def fills_a_surface(system: System, place: Floats) -> bool:
    """Is there a solution beside `place` in every direction of a plane?"""
    scales = system.frame[:, SCALE]
    jacobian = sample(system, place[None]).jacobians[0] * scales
    if not np.isfinite(jacobian).all():
        return False
    norms = np.linalg.norm(jacobian, axis=1)
    weights = 1 / np.where(norms > 0, norms, 1)
    _, singular_values, axes = np.linalg.svd(jacobian * weights[:, None])
    rank = int(np.sum(singular_values > _RANK_LOST))
    if len(place) - rank < 2:
        return False
    angles = np.arange(5) + 0.3
    ring = place + _RADIUS * scales * (np.outer(np.cos(angles), axes[-1]) + np.outer(np.sin(angles), axes[-2]))
    for _ in range(8):  # Newton's method across the plane, never along it
        found = sample(system, ring)
        residuals, across = (found.residuals * weights, (found.jacobians * scales * weights[:, None]) @ axes[:rank].T)
        if not (np.isfinite(residuals).all() and np.isfinite(across).all()):
            return False
        if np.abs(residuals).max() < _SOLVED:
            return True
        ring -= (np.linalg.pinv(across) @ residuals[:, :, None])[:, :, 0] @ axes[:rank] * scales
    return False
