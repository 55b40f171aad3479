"""Follow a linkage's dead points while one dimension varies.

A dead point is a pose at which the links can move, by rates v, with the input still: F = 0, J·v = 0 and |v| = 1. With
the dimension as a further variable those poses form curves. Where such a curve folds in the dimension, dead points are
born or die; and if the whole Jacobian loses rank there, so are circuits, or they meet.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, CurveProblem, Floats, Request, Values, Variable

from ..model import Configuration, Design, Kinematics

_VALUE = ".value"  # no link's name has a dot
_SHARE = Variable(-2, 2)


class DeadPoint(NamedTuple):
    value: float
    place: Floats
    whole: bool = False
    """Is it a whole curve of dead points? With the input held, the links can then move on, as a folded kite's can."""


def _size(design: Design) -> Any:
    """Of the linkage, roughly, and also on symbols."""
    return (1e-200 + sum(value * value for value in design.dimensions.values()) / len(design.dimensions)) ** 0.5


class _FoldLocus(CurveProblem):
    """One recording serves every dimension: numbers that are all zero but one say which of them varies."""

    def model(self, p: Values) -> tuple[Design, dict[str, float]]:
        return p.design, {name: float(name == p.dimension) for name in p.design.dimensions}

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        return {
            **p.ranges,
            **{f"{name}.rate": _SHARE for name in p.ranges if name != p.design.structure.input},
            _VALUE: p.span,
        }

    def residuals(self, x: Values, p: tuple[Design, dict[str, Any]]) -> list[Any]:
        design, chosen = p
        varied = {name: chosen[name] * x[_VALUE] + (1 - chosen[name]) * own for name, own in design.dimensions.items()}
        structure, configuration = design.structure, Configuration(design._replace(dimensions=varied), x)
        shares = {name: x[f"{name}.rate"] for name in structure.variables if name != structure.input}
        size = _size(design)
        rates = {name: share * size if name in structure.slots else share for name, share in shares.items()}
        return [
            *configuration.gaps(),
            *configuration.gap_rates(rates),
            sum(share * share for share in shares.values()) - 1,
        ]

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        return p.seeds

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return (_VALUE,)


_LOCUS = _FoldLocus()


def events(
    design: Design, dimension: str, span: Variable, starts: Sequence[DeadPoint], control: Control
) -> list[DeadPoint]:
    """The folds and singular points of the curves of dead points to which some rough starts lead."""
    ranges = design.changed(dimension, max(span.high, span.low, key=abs)).ranges()
    kinematics, size = Kinematics(design), _size(design)
    units = np.array([size if name in design.structure.slots else 1.0 for name in ranges])
    places = np.array([start.place for start in starts])
    shares = np.linalg.svd((kinematics.jacobian(places) * units)[..., kinematics.followers]).Vh[:, -1]
    shares *= np.sign(shares @ np.cos(np.arange(shares.shape[1])))[:, None]  # v and -v are one dead point: take one
    p = {"design": design, "dimension": dimension, "span": span, "ranges": ranges}
    names = list(_LOCUS.ranges(Values(p)))
    seeds = [dict(zip(names, [*start.place, *share, start.value])) for start, share in zip(starts, shares)]
    result = _LOCUS.solve(Values(p | {"seeds": seeds}), Request(search=False, control=control))
    points = (special.point for special in result.special_points if special.kind != "boundary")
    found = [DeadPoint(point[_VALUE], point.place[: len(ranges)]) for point in points]
    level = (branch for branch in result.branches if np.ptp(branch[_VALUE]) < 1e-9 * (span.high - span.low))
    return found + [
        DeadPoint(float(branch[_VALUE][0]), branch.points[0, : len(ranges)], whole=True) for branch in level
    ]
