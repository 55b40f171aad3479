"""Keep a pose on its assembly while the dimensions change, however far they go.

Assemblies are divided by the dead points, at which the Jacobian without the input is singular. The engine's path
following never crosses one. Where a dead point comes up to the pose, the input gives way before it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from locuslab.plugin import Correction, Floats, correct, follow_path, mechanics, orientation_kept, trace

from .dyads import dyad_sides, dyads_of
from .kinematics import RANK_LOST, Kinematics

Homotopy = Callable[[float], Kinematics]
"""Gives the linkage at each share of a change of its dimensions, from 0 to 1."""

_CLOSED = 1e-12  # of the size
_LONGEST_STEP = 0.1  # of Newton's method, in radians or sizes of the linkage
_MOST_ITERATIONS = 200
_QUICK = 7  # Newton steps within which a step along the path must close
_LONGEST_PREDICTION = 0.5  # radians or sizes. A correction may be half of that
_SHORT_STRIDE, _LEAST_STRIDE = 0.02, 1e-5  # of the whole change: the input gives way before either is undercut
_RETREATS = (0.2, -0.2, 0.05, -0.05, 0.01, -0.01)  # along the curve from a dead point
_MOST_RETREATS = 150
_PATIENCE, _MOST_DYADS, _SEEDS_EACH = 1, 5, 8  # retreats; and seeds for each way of assembling the dyads
_ARRIVED = 1 - 1e-12


def follow_assembly(homotopy: Homotopy, guess: Floats) -> Floats | None:
    """The pose of `homotopy(1)` that has the same assembly as a rough pose of `homotopy(0)`.

    The input keeps its value if it can. The answer is None if the assembly ceases to exist. In a linkage of dyads
    it may cease on the way and return: it is the same if `homotopy(1)` has one stretch with each dyad on its old side.
    """
    first, last = homotopy(0.0), homotopy(1.0)
    if not (last.structure.equations and last.structure.variables):
        return guess if np.abs(last.linearise(guess)[0]).max(initial=0) <= _CLOSED * last.size else None
    start = _assemble(first, [guess], [first.input])
    if not start.converged[0]:  # rounding has put it beyond a dead point, or it was written by hand
        start = _assemble(first, start.places)
    if not start.converged[0]:
        return None
    if first is last:
        return np.asarray(start.places[0])
    if not _input_moves(first, start.jacobians[0]):
        return _solution(_assemble(last, start.places))
    if (carried := _through_change(homotopy, first, last, start.places[0])) is not None:
        return _driven_to(last, carried, guess[last.input])
    # The assembly may exist again beyond a gap, as when the drawing is rough.
    end = _assemble(last, start.places, [last.input])
    return _solution(end) if _same_side(last, start.jacobians, end.jacobians)[0] else None


def moved_inputs(kinematics: Kinematics, place: Floats, targets: Mapping[str, float]) -> tuple[Floats, bool]:
    """Take a pose along while all its inputs go straight to `targets`. Also tell whether no dead point stopped it."""
    columns, wanted = [kinematics.structure.variables.index(name) for name in targets], list(targets.values())
    if not kinematics.structure.equations or (place[columns] == wanted).all():
        moved = place.copy()
        moved[columns] = wanted
        return moved, True
    end = follow_path(
        kinematics.linearise,
        [place],
        columns,
        wanted,
        scales=kinematics.scales,
        max_step=0.2,
        residual_tolerance=_CLOSED * kinematics.size,
    )
    return end.places[0], bool(end.reached[0])


def _assemble(kinematics: Kinematics, guesses: Floats | Sequence[Floats], held: Sequence[int] = ()) -> Correction:
    """Satisfy the constraints from rough poses, by short steps. With the input `held`, none crosses a dead point."""
    return correct(
        kinematics.linearise,
        guesses,
        held=held,
        scales=kinematics.scales,
        max_step=_LONGEST_STEP,
        max_iterations=_MOST_ITERATIONS,
        tolerance=0.0,
        residual_tolerance=_CLOSED * kinematics.size,
        damped=True,
        keep_orientation=bool(held),
        rank_tolerance=1e-11,
    )


def _solution(found: Correction) -> Floats | None:
    return found.places[0] if found.converged[0] else None


def _same_side(kinematics: Kinematics, before: Floats, after: Floats) -> np.ndarray:
    """Tell for each pair of Jacobians whether no dead point lies between them."""
    return orientation_kept(before[..., kinematics.followers], after[..., kinematics.followers])


def _input_moves(kinematics: Kinematics, jacobian: Floats) -> bool:
    """Tell whether the input can move. In a rigid part, or at a dead point, holding it would stop the loops closing."""
    motions = mechanics.free_motions(jacobian * kinematics.scales, RANK_LOST * kinematics.size)
    return bool(np.abs(motions[:, kinematics.input]).sum() > RANK_LOST)


def _through_change(homotopy: Homotopy, first: Kinematics, last: Kinematics, place: Floats) -> Floats | None:
    """Follow a pose through the whole change with the input held, but back away from each dead point that comes."""

    @lru_cache(maxsize=8)
    def linkage(share: float) -> Kinematics:
        if 0 < share < _ARRIVED:
            return homotopy(share)
        return last if share else first

    def linearise(points: Floats) -> tuple[Floats, Floats]:
        """The share is a last, held variable. Its column would serve only to predict, and is left zero."""
        residuals, jacobians = linkage(float(points[0, -1])).linearise(points[:, :-1])
        return residuals, np.concatenate([jacobians, np.zeros((*residuals.shape, 1))], axis=-1)

    share, longest, shortest = 0.0, 1.0, _SHORT_STRIDE
    for retreats in range(_MOST_RETREATS):
        if (
            retreats == _PATIENCE
            and (alike := _alike_stretches(linkage(share), last, place)) is not None
            and len(alike) < 2
        ):
            return _nearest_input(last, alike[0], place[last.input]) if alike else None
        end = follow_path(
            linearise,
            [[*place, share]],
            [last.input, len(place)],
            [place[last.input], 1.0],
            scales=[*last.scales, longest / _LONGEST_PREDICTION],
            max_step=_LONGEST_PREDICTION,
            min_share=shortest / (1 - share),
            max_iterations=_QUICK,
            residual_tolerance=_CLOSED * last.size,
        )
        place, share = end.places[0, :-1], float(end.places[0, -1])
        if end.reached[0]:
            return place
        if (retreated := _away_from_dead_point(linkage(share), place)) is not None:
            place, shortest = retreated, min(4 * shortest, _SHORT_STRIDE)
        elif shortest > _LEAST_STRIDE:
            shortest /= 2
        else:
            break
        longest = min(2 * shortest, _SHORT_STRIDE) if shortest < _SHORT_STRIDE else 4 * _SHORT_STRIDE
    return None


def _alike_stretches(present: Kinematics, last: Kinematics, place: Floats) -> list[Floats] | None:
    """Return the poses of each stretch of `last` on which every dyad is assembled as it is in a present pose.

    If there is one such stretch or none, the pose need not be followed there, which beside dead points takes hundreds
    of steps. The answer is None for a linkage that is not made of dyads alone.
    """
    structure, dyads = last.structure, dyads_of(last.design)
    if (
        not (len(structure.variables) - 1 == structure.equations == 2 * len(dyads) <= 2 * _MOST_DYADS)
        or structure.travels
    ):
        return None
    seeds = np.random.default_rng(0).uniform(-np.pi, np.pi, (_SEEDS_EACH * 2 ** len(dyads), len(place)))
    curves, stretches = trace(last.equations, [place, *seeds]), []
    for branch in curves.branches:
        same = (dyad_sides(present, dyads, place) == dyad_sides(last, dyads, branch.points).T).all(axis=1)
        cuts = np.flatnonzero(np.diff(same)) + 1
        runs = [run for run, flags in zip(np.split(branch.points, cuts), np.split(same, cuts)) if flags[0]]
        stretches += [np.vstack([runs[-1], runs[0]]), *runs[1:-1]] if len(runs) > 1 and same[0] and same[-1] else runs
    is_regular = all(each.kind == "fold" for each in curves.special_points) and not (curves.stalls or curves.degenerate)
    return stretches if is_regular else None


def _nearest_input(kinematics: Kinematics, stretch: Floats, wanted: float) -> Floats:
    """Return the pose of a stretch whose input is nearest to a value, but clear of the dead points at its ends."""
    inner = stretch[len(stretch) // 10 : len(stretch) - len(stretch) // 10]
    offsets = (inner[:, kinematics.input] - wanted + np.pi) % (2 * np.pi) - np.pi
    place = inner[np.abs(offsets).argmin()].copy()
    place[kinematics.input] = wanted + offsets[np.abs(offsets).argmin()]
    return place


def _driven_to(kinematics: Kinematics, place: Floats, wanted: float) -> Floats:
    """The pose on the same stretch at which the input is `wanted`, or else `place` itself."""
    moved, reached = moved_inputs(kinematics, place, {kinematics.structure.input: wanted})
    return moved if reached else place


def _away_from_dead_point(kinematics: Kinematics, place: Floats) -> Floats | None:
    """A pose further along the same stretch that is less nearly dead, if there is one."""

    def margins(jacobians: Floats) -> Floats:
        driven = (jacobians * kinematics.scales)[..., kinematics.followers]
        return np.asarray(np.linalg.svd(driven, compute_uv=False).min(axis=-1, initial=np.inf))

    jacobian = kinematics.jacobian(place)
    tangent = np.linalg.svd(jacobian * kinematics.scales).Vh[-1] * kinematics.scales
    found = _assemble(kinematics, place + np.outer(_RETREATS, tangent))
    places, jacobians = found.places[found.converged], found.jacobians[found.converged]
    better = (margins(jacobians) > 1.01 * margins(jacobian)) & _same_side(kinematics, jacobian[None], jacobians)
    return places[better][0] if better.any() else None
