"""Where a traced motion must end, and what its tracing has stepped over."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import CurveResult, Floats, Points

from .chain import Chain
from .frames import Frames, layout_of
from .systems import TIME, Law, Pace

LIMIT, SINGULAR, LOST = "limit", "singular pose", "lost"
REASONS = {
    LIMIT: "the chain is at a limit, and its drives cannot take it further",
    SINGULAR: "the pose is singular, and the drives do not decide how the chain goes on",
    LOST: "it could not be followed, since a formula jumps, is undefined or too wild, or a slide runs away",
}
_SINGULAR = 1e-3  # of the best regularity along the motion. Accelerations lose its cube in rounding
_SUSPECT, _MOST_DIPS, _NARROWINGS = 0.1, 8, 5
_SAG = 3e-3  # of a drive's range: how far it can be beyond both ends of a step that has followed it
_GRID = 2**15


class Stop(NamedTuple):
    time: float
    reason: str

    @property
    def t(self) -> float:
        """The time, by the name that the result's `stop` field has for it."""
        return self.time


def _regularity(chain: Chain, laws: Sequence[Law], names: Sequence[str], places: Floats) -> Floats:
    """The least singular value of the passive joints' Jacobian."""
    layout, driven = layout_of(chain), {law.name for law in laws}
    passive = np.array([driven.isdisjoint(chain.joints[k].coordinates) for k in layout.joint])
    if not passive.any():
        return np.ones(len(places))
    jacobian = Frames(chain, dict(zip(names, places.T))).jacobian * layout.scales
    return np.linalg.svd(jacobian[..., passive], compute_uv=False)[:, -1]


def ending(chain: Chain, laws: Sequence[Law], curve: CurveResult) -> Stop | None:
    if not curve.branches:
        return Stop(0.0, LOST)
    branch = curve.branches[0]

    def regularity(points: Points) -> Floats:
        return _regularity(chain, laws, curve.variables, points.points)

    along, arcs = regularity(branch), branch.arcs
    events = [(point.arc + 1e-6 * branch.length, point[TIME], LIMIT) for point in branch.folds(TIME)]
    for point in branch.crossings():  # an idle spin's own variables cross where its link is turned right round
        if _regularity(chain, laws, curve.variables, point.place[None])[0] < _SUSPECT**2 * along.max():
            events.append((point.arc, point[TIME], SINGULAR))
    padded, first = np.pad(along, 1, constant_values=np.inf), min(events, default=(np.inf,))[0]
    dips = np.flatnonzero((along <= padded[:-2]) & (along <= padded[2:]) & (along < _SUSPECT * along.max()))
    dips = dips[arcs[np.minimum(dips + 1, len(arcs) - 1)] < first - 2e-6 * branch.length]
    for dip in sorted(dips[along[dips].round(2).argsort(kind="stable")[:_MOST_DIPS]]):  # a drive may only touch one
        low, high = arcs[max(dip - 1, 0)], arcs[min(dip + 1, len(arcs) - 1)]
        for _ in range(_NARROWINGS):
            tried = branch.at_lengths(grid := np.linspace(low, high, 7))
            best = int((found := regularity(tried)).argmin())
            low, high = grid[max(best - 1, 0)], grid[min(best + 1, 6)]
        if found[best] < _SINGULAR * along.max():
            events.append((grid[best], tried[TIME][best], SINGULAR))
            break
    if events:
        return Stop(float(min(events)[1]), min(events)[2])
    last = float(branch[TIME].max())
    return None if last >= curve.ranges[TIME].high * (1 - 1e-12) else Stop(last, LOST)


def skipped(laws: Sequence[Law], curve: CurveResult, wanted: Sequence[float]) -> list[Pace]:
    """One for each step within which a drive goes somewhere else and comes back."""
    if not curve.branches:
        return []
    branch = curve.branches[0]
    ends = branch[TIME][: np.argmin(np.append(np.diff(branch[TIME]) >= 0, False)) + 1]
    times = np.union1d(np.linspace(0, ends[-1], _GRID), [t for t in wanted if t < ends[-1]])
    steps, beyond = ends.searchsorted(times).clip(1, max(len(ends) - 1, 1)), np.zeros(len(times))
    for law in laws:
        values, span = law.at(times) + 0 * times, curve.ranges[law.name]
        low, high = np.sort([branch[law.name][steps - 1], branch[law.name][steps]], axis=0)
        beyond = np.fmax(beyond, np.fmax(low - values, values - high) / (span.high - span.low))
    found = []
    for step in np.unique(steps[beyond > _SAG]):
        own = np.where(steps == step, beyond, 0)
        width = ends[-1] / _GRID * (own > own.max() / 2).sum()
        found.append(Pace(float(times[own.argmax()]), float(width)))
    return found
