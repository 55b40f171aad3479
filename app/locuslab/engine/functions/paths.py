"""Natural-parameter continuation of many solutions at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..control import Control
from ..kernels.layout import Floats
from .linear import Flags, orientation_kept
from .newton import Linearise, as_places, as_scales, correct, free_columns, sensitivities

_ARRIVED = 1 - 1e-12


class PathEnds(NamedTuple):
    """How far `follow_path` carried each solution."""

    places: Floats
    """(points, variables): the solution at the target, or the last one before the path was lost."""
    reached: Flags
    """(points,): whether each got all the way."""
    progress: Floats
    """(points,): the share of the way that each got, from 0 to 1."""


def follow_path(
    linearise: Linearise,
    places: ArrayLike,
    held: Sequence[int],
    targets: ArrayLike,
    *,
    scales: ArrayLike = 1.0,
    args: Sequence[NDArray[Any]] = (),
    max_step: float = 0.1,
    min_share: float = 1e-5,
    max_steps: int = 400,
    max_iterations: int = 5,
    residual_tolerance: float = 0.0,
    control: Control | None = None,
) -> PathEnds:
    """Carry solutions along while their `held` variables go in a straight line to `targets`.

    Each step is predicted along the tangent and corrected by Newton's method. It is halved unless it converges
    quickly, near the prediction, and with the Jacobian's orientation unchanged. So a solution stays on its branch, as a
    mechanism keeps its assembly, and is lost where that branch folds back; `trace` goes round folds.

    To vary a parameter, make it a held variable. For a curved path, hold a variable that the parameters depend on.

    Args:
        linearise: Gives the residuals and Jacobians, as for `correct`. The Jacobians' held columns serve only to
            predict, so they may be zero.
        places: (points, variables) solutions. Rough ones are corrected first, and stay at no progress if that fails.
        held: The columns of the variables that are driven.
        targets: (points, held) values for those variables, or (held,) values for all the points.
        scales: A typical change of each variable.
        args: Arrays with a row for each point, as for `correct`.
        max_step: The most that a prediction changes any variable, in scales. Its correction may be half of that.
        min_share: A solution is lost when a step of no more than this share of the way fails.
        max_steps: A solution is also lost after so many steps, counting those that fail.
        max_iterations: The Newton steps within which a correction must converge.
        residual_tolerance: As for `correct`.
        control: Lets another thread cancel the work.

    Raises:
        ValueError: An argument has the wrong shape, or `max_step` is not a positive number.
        Cancelled: `control` was cancelled.
    """
    x, held = as_places(places), list(held)
    free, sizes = free_columns(held, x.shape[1]), as_scales(scales, x.shape[1])
    if np.shape(targets) not in ((len(held),), (len(x), len(held))):
        raise ValueError(f"targets must have the shape ({len(x)}, {len(held)}), not {np.shape(targets)}")
    if not 0 < max_step < np.inf:
        raise ValueError(f"max_step must be a positive number, not {max_step}")
    options: dict[str, Any] = {
        "held": held,
        "scales": sizes,
        "max_step": 3 * max_step,
        "residual_tolerance": residual_tolerance,
        "control": control,
    }
    change = np.asarray(targets, float) - x[:, held]
    x, started, _, jacobians = correct(linearise, x, args=args, **options)
    progress, trust, rows = np.zeros(len(x)), np.ones(len(x)), np.flatnonzero(started)
    for _ in range(max_steps):
        if not len(rows):
            break
        before = jacobians[rows]
        ways = (sensitivities(before, held) @ change[rows, :, None])[..., 0]
        speeds = np.maximum(np.abs(ways / sizes).max(axis=1), 1e-300)
        shares = np.minimum(trust[rows] * np.minimum(max_step / speeds, 1.0), 1 - progress[rows])
        guesses = x[rows] + shares[:, None] * ways
        own = [each[rows] for each in args]
        found = correct(linearise, guesses, args=own, max_iterations=max_iterations, **options)
        good = found.converged & (np.abs((found.places - guesses) / sizes).max(axis=1) < max_step / 2)
        good[good] = orientation_kept(before[good][..., free], found.jacobians[good][..., free])
        moved = rows[good]
        x[moved], jacobians[moved] = found.places[good], found.jacobians[good]
        progress[moved] += shares[good]
        trust[rows] = np.where(good, np.minimum(2 * trust[rows], 1), trust[rows] / 2)
        rows = rows[(progress[rows] < _ARRIVED) & (good | (shares > min_share))]
    reached = progress >= _ARRIVED
    return PathEnds(x, reached, np.where(reached, 1.0, progress))
