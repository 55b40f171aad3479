"""What the Jacobian's rank says about solutions that are no regular curve."""

import numpy as np

from ..kernels.layout import Floats
from ..model.sampling import scatter
from ..model.system import System
from .locating import RANK_LOST, Singularity, least_squares, linearise, noise, rounding, weights_near

_RADIUS = 2e-3  # scaled; a mere tangency leaves a gap of its square there, far above rounding


def generic_freedoms(system: System) -> int:
    """Return the number of variables less the Jacobian's rank at places that are not special."""
    places = scatter(system.variables.values(), 4)
    jacobians = linearise(system, places, weights_near(system, places)).jacobians
    return len(system.ranges) - int(np.linalg.matrix_rank(jacobians, rtol=RANK_LOST).max())


def surface_round(system: System, at: Singularity) -> Floats | None:
    """Return solutions beside a singular point in every direction of a plane, if there are such."""
    axes = np.linalg.svd(linearise(system, at.place, at.weights).jacobians).Vh
    angles, across = np.arange(5) + 0.3, axes[: at.rank]
    ring = at.place + _RADIUS * system.scales * (
        np.outer(np.cos(angles), axes[-1]) + np.outer(np.sin(angles), axes[-2])
    )
    for _ in range(8 if at.rank else 0):  # Newton's method across the plane, never along it
        residuals, jacobians = linearise(system, ring, at.weights)
        ring = ring + least_squares(jacobians @ across.T, -residuals, 1e-14) @ across * system.scales
    uncertainty = (noise(system, ring) * at.weights).max() + (10 * rounding(system, at.place) if at.rank else 0)
    return ring if np.abs(linearise(system, ring, at.weights).residuals).max() <= 4 * uncertainty else None
