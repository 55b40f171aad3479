"""Follow a linkage's dead points while one dimension varies.

A dead point is a pose at which the links can move, by rates v, with the input still: F = 0, J·v = 0 and |v| = 1. With
the dimension as a further variable those poses form curves. Where such a curve folds in the dimension, dead points are
born or die; and if the whole Jacobian loses rank there, so are circuits, or they meet.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, EquationSystem, Floats, Values, Variable, directional_derivative, trace

from ..model import Design, Kinematics

_VALUE = ".value"  # no link's name has a dot
_SHARE = Variable(-2, 2)


class DeadPoint(NamedTuple):
    """A pose `place` that is a dead point, or near one, when the varying dimension has a `value`."""

    value: float
    place: Floats
    whole: bool = False
    """Whether it is a whole curve of dead points. With the input held the links then move on, as a folded kite's do."""


def critical_dead_points(
    kinematics: Kinematics, dimension: str, span: Variable, starts: Sequence[DeadPoint], control: Control
) -> list[DeadPoint]:
    """The folds and singular points of the curves of dead points to which some rough `starts` lead.

    The dimension varies within `span`. Raises `StudyError` if the curves need more points than the engine allows.
    """
    design, structure = kinematics.design, kinematics.structure
    ranges = design.with_dimension(dimension, max(span.high, span.low, key=abs)).ranges()
    rates = {f"{name}.rate": _SHARE for name in ranges if name != structure.input}
    # One recording serves every dimension: numbers that are all zero but one say which of them varies.
    chosen = {name: float(name == dimension) for name in design.dimensions}
    system = EquationSystem(_residuals, {**ranges, **rates, _VALUE: span}, (design, chosen), watch=[_VALUE])
    scales = np.array([_size(design) if name in structure.travels else 1.0 for name in ranges])
    places = np.array([start.place for start in starts])
    shares = np.linalg.svd((kinematics.jacobian(places) * scales)[..., kinematics.followers]).Vh[:, -1]
    shares *= np.sign(shares @ np.cos(np.arange(shares.shape[1])))[:, None]  # v and -v are one dead point: take one
    curves = trace(system, np.column_stack([places, shares, [start.value for start in starts]]), control=control)
    points = (special.point for special in curves.special_points if special.kind != "boundary")
    found = [DeadPoint(point[_VALUE], point.place[: len(ranges)]) for point in points]
    level = (branch for branch in curves.branches if np.ptp(branch[_VALUE]) < 1e-9 * (span.high - span.low))
    return found + [
        DeadPoint(float(branch[_VALUE][0]), branch.points[0, : len(ranges)], whole=True) for branch in level
    ]


def _size(design: Design) -> Any:
    """A rough size of the linkage, the root mean square of its dimensions, which also works on symbols."""
    return (1e-200 + sum(value * value for value in design.dimensions.values()) / len(design.dimensions)) ** 0.5


def _residuals(x: Values, p: tuple[Design, dict[str, Any]]) -> list[Any]:
    """F, J·v and |v|² - 1."""
    design, chosen = p
    structure, size = design.structure, _size(design)
    varied = {name: chosen[name] * x[_VALUE] + (1 - chosen[name]) * own for name, own in design.dimensions.items()}
    design = design._replace(dimensions=varied)
    attachments, followers = design.attachments(), [name for name in structure.variables if name != structure.input]

    def constraints(values: Sequence[Any]) -> list[Any]:
        variables = {structure.input: x[structure.input], **dict(zip(followers, values))}
        return design.residuals(design.at(variables, attachments))

    place, shares = [x[name] for name in followers], [x[f"{name}.rate"] for name in followers]
    rates = [share * size if name in structure.travels else share for name, share in zip(followers, shares)]
    unit_length = sum(share * share for share in shares) - 1
    return [*constraints(place), *directional_derivative(constraints, place, rates), unit_length]
