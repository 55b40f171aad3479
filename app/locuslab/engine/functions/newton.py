"""Newton's method on many points at once."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..control import Control
from ..kernels.layout import Floats
from .linear import Flags, orientation_kept, solve_each

Linearise = Callable[..., tuple[Floats, Floats]]
"""Takes (points, variables) places, and gives (points, equations) residuals and their Jacobians."""

_CONSISTENT = 1e-8  # what a step may leave of the residuals, as a share of what a move by one scale would make them
_LEAST_DAMPING = 1e-3  # a step that must be cut to a smaller share has run into a fold or a local minimum
_ROUNDING_STEP = 1e-4  # scales: at a fold, so short a step changes the orientation through rounding alone


class Correction(NamedTuple):
    """Where `correct` left each point."""

    places: Floats
    """(points, variables): the solutions, or the last iterates of the points that did not converge."""
    converged: Flags
    """(points,): whether each place solves the equations. A least-squares fit that leaves residuals does not."""
    residuals: Floats
    """(points, equations), at the last evaluation. That is within `tolerance` of a converged place."""
    jacobians: Floats
    """(points, equations, variables), at the last evaluation."""


def correct(
    linearise: Linearise,
    places: ArrayLike,
    *,
    held: Sequence[int] = (),
    scales: ArrayLike = 1.0,
    args: Sequence[NDArray[Any]] = (),
    max_step: float = math.inf,
    max_iterations: int = 25,
    tolerance: float = 1e-9,
    residual_tolerance: float = 0.0,
    damped: bool = False,
    keep_orientation: bool = False,
    rank_tolerance: float = 1e-12,
    control: Control | None = None,
) -> Correction:
    """Move rough (points, variables) `places` onto the solutions of some equations, by Newton's method.

    With redundant equations the steps are Gauss-Newton's, and with too few they are the shortest in the scaled
    variables. A point that fails, or reaches a place where the equations are not finite, does not disturb the others.

    Args:
        linearise: `linearise(places, *args)` gives the (points, equations) residuals and their (points, equations,
            variables) Jacobians, at the points that are still moving. `EquationSystem.linearise` is such a function.
        places: The starting points. They are not changed.
        held: The columns of the variables that keep their values.
        scales: A typical change of each variable. Steps are measured in these, by their largest component.
        args: Arrays with a row for each point. `linearise` gets the rows that go with its places.
        max_step: Longer steps are shortened to this.
        max_iterations: The most steps that a point takes.
        tolerance: A point stops after a step no longer than this, which leaves an error of about its square.
        residual_tolerance: A point has also converged once its residuals' norm is no greater than this. Give one if
            a solution may be singular, where the steps never get short.
        damped: Halve each step until it reduces the residuals' norm, and give up a point for which none does.
        keep_orientation: Damp the steps, and also halve one that crosses a fold: a mechanism keeps its assembly.
        rank_tolerance: In least-squares steps, singular values below this share of the greatest count as zero.
        control: Lets another thread cancel the iteration.

    Raises:
        ValueError: An argument, or what `linearise` gives, has the wrong shape.
        Cancelled: `control` was cancelled.
    """
    x = as_places(places)
    free, sizes = free_columns(held, x.shape[1]), as_scales(scales, x.shape[1])
    if not max_step > 0:
        raise ValueError(f"max_step must be positive, not {max_step}")
    if any(len(each) != len(x) for each in args):
        raise ValueError(f"each of args must have a row for each of the {len(x)} places")
    residuals, jacobians = _checked(linearise(x, *args), *x.shape)
    found = Correction(x, np.zeros(len(x), bool), residuals, jacobians)
    rows, free_sizes = np.arange(len(x)), sizes[free]

    def evaluate(at: Floats, chosen: NDArray[np.intp]) -> tuple[Floats, Floats]:
        return linearise(at, *(each[chosen] for each in args))

    for iteration in range(max_iterations + 1):
        if control:
            control.check()
        norms = _norms(residuals)
        going = (norms > residual_tolerance) & np.isfinite(norms + jacobians.sum(axis=(1, 2)))
        if not going.all():
            found.converged[rows] = norms <= residual_tolerance
            rows, residuals, jacobians = rows[going], residuals[going], jacobians[going]
        if not len(rows) or iteration == max_iterations:
            break
        matrices = jacobians[..., free] * free_sizes
        scaled = solve_each(matrices, -residuals[..., None], rank_tolerance)
        lengths = np.abs(scaled).max(axis=(1, 2), initial=0.0)
        steps = np.zeros((len(rows), len(sizes)))
        steps[:, free] = scaled[..., 0] * free_sizes
        if not (going := (lengths > tolerance) & (lengths < math.inf)).all():
            left = np.abs((matrices @ scaled)[..., 0] + residuals).max(axis=1)
            short = lengths <= tolerance
            found.converged[rows] = short & (left <= _CONSISTENT * (np.abs(jacobians) @ sizes).max(axis=1))
            x[rows[short]] += steps[short]
            rows, steps, lengths = rows[going], steps[going], lengths[going]
        if not len(rows):
            break
        if max_step < math.inf:
            steps *= np.minimum(max_step / lengths, 1.0)[:, None]
        if damped or keep_orientation:
            guarded = (lengths > _ROUNDING_STEP) & keep_orientation
            rows = _take_damped_steps(evaluate, found, rows, steps, free, guarded)
            residuals, jacobians = found.residuals[rows], found.jacobians[rows]
        else:
            x[rows] = moved = x[rows] + steps
            found.residuals[rows], found.jacobians[rows] = residuals, jacobians = evaluate(moved, rows)
    return found


def _take_damped_steps(
    evaluate: Linearise,
    found: Correction,
    rows: NDArray[np.intp],
    steps: Floats,
    free: list[int],
    guarded: Flags,
) -> NDArray[np.intp]:
    """Move these rows of `found` by backtracking, and return those that moved. `guarded` ones may cross no fold."""
    trying, share = rows, 1.0
    while share >= _LEAST_DAMPING:
        trials = found.places[trying] + share * steps
        residuals, jacobians = evaluate(trials, trying)
        good = _norms(residuals) < _norms(found.residuals[trying])
        if guarded.any():
            with np.errstate(invalid="ignore"):
                good &= ~guarded | orientation_kept(found.jacobians[trying][..., free], jacobians[..., free])
        if good.all():
            found.places[trying], found.residuals[trying], found.jacobians[trying] = trials, residuals, jacobians
            return rows
        moved = trying[good]
        found.places[moved], found.residuals[moved] = trials[good], residuals[good]
        found.jacobians[moved] = jacobians[good]
        trying, steps, guarded, share = trying[~good], steps[~good], guarded[~good], share / 2
    return np.setdiff1d(rows, trying, assume_unique=True)


def sensitivities(jacobians: Floats, held: Sequence[int]) -> Floats:
    """The derivatives of solutions by their `held` variables, from the implicit function theorem.

    (points, equations, variables) Jacobians give (points, variables, held) derivatives. They have no bound near a fold.
    """
    held, (count, _, variables) = list(held), jacobians.shape
    free = free_columns(held, variables)
    rates = np.zeros((count, variables, len(held)))
    rates[:, held, range(len(held))] = 1.0
    rates[:, free] = solve_each(jacobians[..., free], -jacobians[..., held])
    return rates


def as_places(places: ArrayLike) -> Floats:
    """A copy of a caller's places, as (points, variables) floats."""
    copy = np.array(places, float)
    if copy.ndim != 2:
        raise ValueError(f"places must have the shape (points, variables), not {copy.shape}; give one point as [place]")
    return copy


def as_scales(scales: ArrayLike, variables: int) -> Floats:
    """A caller's scales, as one positive number for each variable."""
    sizes = np.asarray(scales, float)
    if sizes.shape not in ((), (variables,)) or not (sizes > 0).all():
        raise ValueError(f"scales must be one positive number, or one for each of the {variables} variables")
    return sizes if sizes.ndim else np.full(variables, sizes)


def free_columns(held: Sequence[int], variables: int) -> list[int]:
    """The columns that are not held."""
    taken = set(held)
    free = [column for column in range(variables) if column not in taken]
    if len(free) + len(held) != variables:
        raise ValueError(f"held must list different columns from 0 to {variables - 1}, not {list(held)}")
    return free


def _norms(residuals: Floats) -> Floats:
    return np.hypot.reduce(residuals, axis=1, initial=0.0)


def _checked(answer: tuple[Floats, Floats], count: int, variables: int) -> tuple[Floats, Floats]:
    """Copies of the residuals and Jacobians that a caller's function gave, which must have the right shapes."""
    residuals, jacobians = (np.array(part, float) for part in answer)
    if residuals.ndim != 2 or len(residuals) != count or jacobians.shape != (*residuals.shape, variables):
        raise ValueError(
            f"linearise must give residuals of shape ({count}, equations) and Jacobians of shape "
            f"({count}, equations, {variables}), not {residuals.shape} and {jacobians.shape}"
        )
    return residuals, jacobians
