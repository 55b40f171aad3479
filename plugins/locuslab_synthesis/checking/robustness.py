"""Whether a linkage is still free of defects when its links are made off their sizes.

Near each least transmission angle, the slopes by the dimensions give the worst corner of the tolerances. The engine
then traces the linkage as it is at those corners. That is a test of the worst cases to first order, and not a proof.
"""

import math
from typing import NamedTuple

import numpy as np

from locuslab.plugin import LENGTH, Adjusts, correct, sensitivities

from ..task import Task
from .motion import Motion, StudySolver, trace_motion
from .proposal import Proposal

_STEP = 1e-6  # of the size
_MOST_CORNERS = 4


class Robustness(NamedTuple):
    """What became of a linkage at the worst corners of its tolerances."""

    survives: bool
    least_transmission: float = math.nan


def robustness(proposal: Proposal, task: Task, motion: Motion, solver: StudySolver) -> Robustness | None:
    """Try a linkage with each dimension off by the task's `link_tolerance`. With no transmission angle, give None."""
    if math.isnan(motion.least_transmission):
        return None
    study, least = motion.study.replace({"locked": None}), motion.least_transmission
    assert isinstance(study.problem, Adjusts)
    adjustable = study.problem.adjustable(study.settings)
    mechanism, places = adjustable.mechanism, motion.whole.places
    assert mechanism.restate
    assert task.link_tolerance
    values, input = mechanism.values, [list(mechanism.variables).index(mechanism.inputs[0])]
    made = np.array(
        [each.unit == LENGTH and name not in adjustable.placement for name, each in mechanism.dimensions.items()]
    )

    angles = adjustable.transmission(values, places)
    padded = np.pad(angles, ((0, 0), (1, 1)), constant_values=np.inf)
    kinds, poses = np.nonzero((angles <= padded[:, :-2]) & (angles < padded[:, 2:]))
    worst = angles[kinds, poses].argsort()[:_MOST_CORNERS]
    kinds, poses, count = kinds[worst], poses[worst], places.shape[1]
    _, by_variable, by_dimension = mechanism.linearised(places[poses])
    held = [*input, *range(count, count + len(values))]
    moves, step = (
        sensitivities(np.concatenate([by_variable, by_dimension], axis=2), held)[:, :count, 1:],
        _STEP * task.size,
    )
    slopes = np.zeros((len(poses), len(values)))
    for column in np.flatnonzero(made):
        moved = adjustable.transmission(
            values + step * (np.arange(len(values)) == column), places[poses] + step * moves[..., column]
        )
        slopes[:, column] = moved[kinds, range(len(poses))] - angles[kinds, poses]

    for corner in values - task.link_tolerance * np.unique(np.sign(np.nan_to_num(slopes)), axis=0):
        with np.errstate(all="ignore"):
            first = correct(
                lambda x, own=corner: mechanism.linearised(x, own)[:2], places[:1], held=input, keep_orientation=True
            )
        if not first.converged[0] or min(corner[[each.positive for each in mechanism.dimensions.values()]]) <= 0:
            return Robustness(False)
        changes = {**mechanism.restate(dict(zip(mechanism.dimensions, corner.tolist())), first.places[0])}
        table = study.replace(changes | {"stroke": study.settings.stroke}).to_dict()
        if isinstance(off := trace_motion(proposal, task, solver._replace(proves=False), table), str):
            return Robustness(False)
        least = min(least, off.least_transmission)
    return Robustness(True, least)
