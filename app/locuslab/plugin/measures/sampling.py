"""Sample measures along a branch: where they jump or have poles, how much rounding they carry, and lines to plot."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from locuslab.engine import Branch, Floats, Points
from locuslab.engine.functions.jets import Jet

_MOST_SWITCHES = 2000
_GRID, _NARROWINGS = 9, 13  # each narrows a switch to an eighth
_NUDGE = 1e-11  # of the branch's length: so little that only rounding changes a smooth function
_MARGIN = 100
_SAG, _HALVINGS, _MOST_POINTS = 2e-3, 6, 5000  # of a line to plot; the sag is a share of its usual span
_CLEAR = 1e-4  # of the branch's length, from a 0/0
BESIDE = 1e-10
"""The share of a branch's length by which a point on one side of a switch stands off from it."""


class Sample(NamedTuple):
    """The measures at some points, and the states of their *switches* there.

    A switch is a part of a formula at whose change the formula may jump or have a pole, such as a divisor's sign.
    """

    values: Floats  # (measures, points)
    switches: Floats  # (switches, points)
    divisors: Floats  # (factors, points): what may vanish and leave a measure undefined


class Sampler:
    """Evaluates measures at any arc lengths of one branch."""

    def __init__(self, branch: Branch, evaluate: Callable[..., Sample]) -> None:
        """`evaluate` takes a jet, and optionally whether to jitter the formulas."""
        self.branch, self.length, self.evaluate = branch, branch.length, evaluate

    def jet(self, arcs: Floats) -> Jet:
        """Return the jet at some arc lengths, flat. Those beyond the branch's ends count as the ends."""
        return Jet.of(self.branch.at_lengths(arcs.ravel().clip(0, self.length)))

    def values(self, arcs: Floats) -> Floats:
        """Return the (measures, ...) values at arc lengths of any shape, with NaN beyond the branch's ends."""
        found = self.evaluate(self.jet(arcs)).values.reshape(-1, *arcs.shape)
        return np.where((arcs >= 0) & (arcs <= self.length), found, np.nan)

    def with_rounding(self, arcs: Floats) -> tuple[Floats, Floats]:
        """Return the values, and an estimate of their rounding.

        That of the formulas shows when they are jittered, and that of the points in a second difference over a nudge.
        """
        inward = np.where(arcs < self.length / 2, _NUDGE, -_NUDGE) * self.length
        jet = self.jet(arcs + np.multiply.outer(np.arange(3), inward))
        plain, jittered = (self.evaluate(jet, each).values.reshape(-1, 3, *arcs.shape) for each in (False, True))
        with np.errstate(invalid="ignore"):
            rounding = np.abs(jittered - plain).max(axis=1) + np.abs(np.diff(plain, 2, axis=1)[:, 0])
        return np.where((arcs >= 0) & (arcs <= self.length), plain[:, 0], np.nan), rounding

    def floors(self, arcs: Floats) -> Floats:
        """Return each measure's usual rounding, with a wide margin, from a few of these arc lengths.

        A measure that is zero throughout is all rounding, and has no other size by which to judge it.
        """
        return _MARGIN * np.median(np.nan_to_num(self.with_rounding(arcs[1 :: len(arcs) // 8])[1], posinf=0), axis=1)

    def switches(self, arcs: Floats, states: Floats) -> Floats:
        """Locate a change of the switches between each two neighbouring samples at which their `states` differ."""
        changes = np.flatnonzero(_differ(states[:, :-1], states[:, 1:]))[:_MOST_SWITCHES]
        low, high, each = arcs[changes], arcs[changes + 1], np.arange(len(changes))
        for _ in range(_NARROWINGS if len(changes) else 0):
            grid = np.linspace(low, high, _GRID, axis=1)
            found = self.evaluate(self.jet(grid)).switches.reshape(len(states), *grid.shape)
            first = _differ(found[..., :1], found[..., 1:]).argmax(axis=1)
            low, high = grid[each, first], grid[each, first + 1]
        return (low + high) / 2

    def line(self) -> Points:
        """Return points that are close enough to draw every measure, with one on each side of each switch."""
        arcs = np.unique(self.branch.arcs)
        values, states, _ = self.evaluate(self.jet(arcs))
        with np.errstate(all="ignore"):
            floors = self.floors(arcs)[:, None] if len(arcs) > 8 else 0.0
            spans = np.ptp(np.percentile(np.nan_to_num(values, posinf=0, neginf=0), [10, 90], axis=1), axis=0)[:, None]
            allowed = _SAG * spans + floors
            bent = np.arange(len(arcs) - 1)
            for _ in range(_HALVINGS):
                middles = (arcs[bent] + arcs[bent + 1]) / 2
                between, more, _ = self.evaluate(self.jet(middles))
                sags = (np.abs(between - (values[:, bent] + values[:, bent + 1]) / 2) > allowed).any(axis=0)
                bent = bent[sags]
                if not len(bent) or len(arcs) + len(bent) > _MOST_POINTS:
                    break
                arcs = np.insert(arcs, bent + 1, middles[sags])
                values, states = (np.insert(a, bent + 1, b[:, sags], 1) for a, b in ((values, between), (states, more)))
                bent = np.add.outer(bent + np.arange(len(bent)), [0, 1]).ravel()
        return self.branch.at_lengths(np.union1d(arcs, self._beside(self.switches(arcs, states), spans + floors)))

    def _beside(self, switches: Floats, sizes: Floats) -> Floats:
        """Return the arc lengths on both sides of each switch, given the measures' usual `sizes`.

        They stand farther off where rounding swamps a measure, as it does beside a 0/0.
        """
        sides = np.array([-1.0, 1.0]) * self.length
        offsets = np.full((len(switches), 1), BESIDE)
        if len(switches):
            values, rounding = self.with_rounding(switches[:, None] + offsets * sides)
            offsets[(rounding > np.maximum(np.abs(values), sizes[..., None])).any(axis=(0, 2))] = _CLEAR
        return (switches[:, None] + offsets * sides).clip(0, self.length)


def _differ(one: Floats, other: Floats) -> np.ndarray:
    """Tell for each point whether any switch has two different states. One that is undefined has none."""
    with np.errstate(invalid="ignore"):
        return np.asarray((np.abs(one - other) > 0).any(axis=0))
