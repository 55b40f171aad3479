"""Where a traced motion must end, and what its tracing has stepped over."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Points, locate_minimum

from .chain import Chain
from .frames import Frames, topology_of
from .systems import TIME, BriefEvent, MotionLaw, Trajectory

LIMIT, SINGULAR, LOST = "limit", "singular pose", "lost"
REASONS = {
    LIMIT: "the chain is at a limit, and its drives cannot take it further",
    SINGULAR: "the pose is singular, and the drives do not decide how the chain goes on",
    LOST: "it could not be followed, since a formula jumps, is undefined or too wild, or a slide runs away",
}
_SINGULAR = 1e-3  # of the best regularity along the motion. Accelerations lose its cube in rounding
_SUSPECT = 0.1  # of the best regularity: a lower minimum is looked into
_MOST_DIPS, _DIP_TOLERANCE = 8, 5e-3
_SAG = 3e-3  # of a drive's range: how far it can be beyond both ends of a step that has followed it
_GRID = 2**15


class Stop(NamedTuple):
    """The time in seconds at which a motion must end, and the reason, which is a key of `REASONS`."""

    time: float
    reason: str

    @property
    def t(self) -> float:
        """The time, by the name that the result's `stop` field has for it."""
        return self.time


def _regularity(chain: Chain, laws: Sequence[MotionLaw], names: Sequence[str], places: Floats) -> Floats:
    """Return the least singular value of the passive joints' Jacobian, at each of (points, variables) places."""
    topology, driven = topology_of(chain), {law.name for law in laws}
    passive = np.array([driven.isdisjoint(chain.joints[k].coordinates) for k in topology.joint])
    if not passive.any():
        return np.ones(len(places))
    jacobian = Frames(chain, dict(zip(names, places.T))).scaled_jacobian
    return np.linalg.svd(jacobian[..., passive], compute_uv=False)[:, -1]


def ending(chain: Chain, laws: Sequence[MotionLaw], trajectory: Trajectory) -> Stop | None:
    """Return the first limit or singular pose of a traced motion, or where it was lost. None if it reaches its end."""
    if not trajectory.curves.branches:
        return Stop(0.0, LOST)
    branch, names = trajectory.curves.branches[0], [*trajectory.ranges]

    def regularity(points: Points) -> Floats:
        return _regularity(chain, laws, names, points.points)

    along, arcs = regularity(branch), branch.arcs
    stops = [(point.arc + 1e-6 * branch.length, point[TIME], LIMIT) for point in branch.folds(TIME)]
    for point in branch.crossings():  # an idle spin's own variables cross where its link is turned right round
        if _regularity(chain, laws, names, point.place[None])[0] < _SUSPECT**2 * along.max():
            stops.append((point.arc, point[TIME], SINGULAR))
    padded, first = np.pad(along, 1, constant_values=np.inf), min(stops, default=(np.inf,))[0]
    dips = np.flatnonzero((along <= padded[:-2]) & (along <= padded[2:]) & (along < _SUSPECT * along.max()))
    dips = dips[arcs[np.minimum(dips + 1, len(arcs) - 1)] < first - 2e-6 * branch.length]
    for dip in sorted(dips[along[dips].round(2).argsort(kind="stable")[:_MOST_DIPS]]):  # a drive may only touch one
        between = arcs[max(dip - 1, 0)], arcs[min(dip + 1, len(arcs) - 1)]
        point, least = locate_minimum(branch, regularity, between, tolerance=_DIP_TOLERANCE)
        if least < _SINGULAR * along.max():
            stops.append((point.arc, point[TIME], SINGULAR))
            break
    if stops:
        return Stop(float(min(stops)[1]), min(stops)[2])
    last = float(branch[TIME].max())
    return None if last >= trajectory.ranges[TIME].high * (1 - 1e-12) else Stop(last, LOST)


def skipped(laws: Sequence[MotionLaw], trajectory: Trajectory, wanted: Sequence[float]) -> list[BriefEvent]:
    """Return an event for each traced step within which a drive goes somewhere else and comes back.

    The laws are sampled on a fine grid, and at the `wanted` times.
    """
    if not trajectory.curves.branches:
        return []
    branch = trajectory.curves.branches[0]
    ends = branch[TIME][: np.argmin(np.append(np.diff(branch[TIME]) >= 0, False)) + 1]
    times = np.union1d(np.linspace(0, ends[-1], _GRID), [t for t in wanted if t < ends[-1]])
    steps, beyond = ends.searchsorted(times).clip(1, max(len(ends) - 1, 1)), np.zeros(len(times))
    for law in laws:
        values, span = law.at(times) + 0 * times, trajectory.ranges[law.name]
        low, high = np.sort([branch[law.name][steps - 1], branch[law.name][steps]], axis=0)
        beyond = np.fmax(beyond, np.fmax(low - values, values - high) / (span.high - span.low))
    found = []
    for step in np.unique(steps[beyond > _SAG]):
        own = np.where(steps == step, beyond, 0)
        width = ends[-1] / _GRID * (own > own.max() / 2).sum()
        found.append(BriefEvent(float(times[own.argmax()]), float(width)))
    return found
