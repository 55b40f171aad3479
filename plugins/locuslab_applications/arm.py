"""Inverse kinematics of a serial arm of revolute joints, along a path of its tip."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Angle,
    Changes,
    Coordinate,
    Curve,
    CurveProblem,
    CurveResult,
    Floats,
    Handle,
    Item,
    Items,
    Link,
    Marker,
    MarkerShape,
    Mechanism,
    Number,
    Pin,
    Plot,
    Point,
    Quantity,
    Scene,
    SpecialPoint,
    StudyError,
    Tone,
    Values,
    Variable,
    Vector,
    markers,
    mechanics,
)

from .dh_table import arm_mechanism

_COUNTS = 2, 3, 6


def forward(table: Sequence[Sequence[Any]], angles: Sequence[Any]) -> tuple[list[np.ndarray], np.ndarray]:
    """Return the arm's corners from its base to its tip, two for each link, and the tip's rotation matrix.

    `table` has the Denavit-Hartenberg row (a, alpha, d, offset) of each link, and perhaps Hayati's beta, with its
    angles in degrees. The joint `angles` are in radians. Any of them may be symbols.
    """
    corners, axes = [np.zeros(3, object)], np.eye(3, dtype=object)
    for (a, alpha, d, offset, *beta), angle in zip(table, angles):
        corners.append(corners[-1] + axes[:, 2] * d)
        axes = axes @ np.array(mechanics.axis_rotation(2, angle + np.radians(offset)), object)
        corners.append(corners[-1] + axes[:, 0] * a)
        axes = axes @ np.array(mechanics.axis_rotation(0, np.radians(alpha)), object)
        axes = axes @ np.array(mechanics.axis_rotation(1, np.radians(*beta or [0])), object)
    return corners, axes


def _table(p: Values) -> list[tuple[Any, ...]]:
    return [(*row, beta) for row, beta in zip(p.links, [*p.beta, *[0] * len(p.links)])]


def _picture(corners: Floats) -> list[Item]:
    bars = [(k // 2, pair) for k, pair in enumerate(pairwise(corners)) if np.any(pair[0] != pair[1])]
    links = [Link(np.array(pair), (Tone.FIRST, Tone.SECOND)[link % 2], link) for link, pair in bars]
    return [*links, *(Pin(corner, grounded=not k) for k, corner in enumerate(corners[:-1:2]))]


def _drawing(table: Sequence[Sequence[float]]) -> Callable[[Floats, Any], list[Item]]:
    return lambda place, branch: _picture(np.array(forward(table, place.tolist())[0], float))


def along(path: Sequence[Sequence[Any]], share: Any) -> np.ndarray:
    """Return the point at the parameter `share`, from 0 to 1, of the Bézier curve with the control points `path`."""
    points = [np.array(point, object) for point in path]
    while len(points) > 1:
        points = [first + (second - first) * share for first, second in pairwise(points)]
    return points[0]


def _joints(p: Values) -> list[str]:
    return [f"q{number}" for number in range(1, len(p.links) + 1)]


class Arm(CurveProblem):
    """The joint angles that carry an arm's tip along a path.

    Each link is a row of a Denavit-Hartenberg table. Two joints follow the path in x and y, three follow it in space,
    and six also keep the tool's orientation. Drag the path's points.

    Where the path leaves the arm's reach, the pose is singular. The curve does not fail there: it turns back along the
    path, on the other elbow.
    """

    name = "arm"
    title = "Serial arm on a path"
    manual = "arm.md"
    settings = {
        "links": Items(
            [[1, 0, 0, 0], [0.8, 0, 0, 0]],
            Vector([1, 0, 0, 0], Number(0), ("a", "alpha", "d", "offset")),
            least=2,
            most=6,
            section="Links: a, alpha°, d, offset°",
            hint="Add one, such as 1, 0, 0, 0",
            help="A standard DH table.",
        ),
        "beta": Items(
            [],
            Angle(0),
            most=6,
            section="Tilts of parallel axes (°)",
            seldom_used=True,
            hint="Add the next link's",
            help="Hayati's beta of each link: a turn about y that follows alpha. A calibration finds them.",
        ),
        "path": Items(
            [[0.6, -0.7, 0], [1.4, 1.5, 0]],
            Vector([0, 0, 0], Coordinate(0)),
            least=2,
            most=8,
            section="Path: x, y, z",
            purpose="view",
            hint="Add a point, such as 1, 0, 0",
            help="Two points give a line, and more a Bézier curve.",
        ),
        "tool": Vector(
            [0, 0, 0],
            Angle(0),
            section="Tool",
            purpose="view",
            label="Rotation",
            shown=lambda p: len(p.links) == 6,
            help="Its orientation, as Rx·Ry·Rz.",
        ),
        "start": Items(
            [-110, 120],
            Angle(0),
            most=6,
            section="Rough joint angles (°)",
            hint="Add an angle",
            help="They choose the elbow. Those left out are zero.",
        ),
    }

    def check(self, p: Values) -> None:
        if all(point == p.path[0] for point in p.path):
            raise StudyError("must lead somewhere", "path")

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        if len(p.links) not in _COUNTS:
            raise StudyError(f"a path takes 2, 3 or 6 joints, not {len(p.links)}", "links")
        return {"s": Variable(0, 1, label="Share of the path"), **{name: Variable.angle() for name in _joints(p)}}

    def _misses(self, x: Values, p: Values) -> tuple[np.ndarray, np.ndarray]:
        """Return the vector from the path to the tip, and the rotation from the wanted orientation to the tool's."""
        corners, axes = forward(_table(p), [x[name] for name in _joints(p)])
        wanted = np.array(mechanics.euler_rotation([np.radians(angle) for angle in p.tool]), object)
        return corners[-1] - along(p.path, x.s), wanted.T @ axes

    def residuals(self, x: Values, p: Values) -> list[Any]:
        away, turned = self._misses(x, p)
        return [*away, *(turned[j, i] - turned[i, j] for i, j in ((1, 2), (2, 0), (0, 1)))][: len(p.links)]

    def limits(self, x: Values, p: Values) -> list[Any]:
        """Keep the tool away from half a turn, at which the orientation's residuals are zero too."""
        return [np.trace(self._misses(x, p)[1])] if len(p.links) == 6 else []

    def outputs(self, x: Values, p: Values) -> dict[str, Any]:
        return {"tip": forward(_table(p), [x[name] for name in _joints(p)])[0][-1]}

    def seeds(self, p: Values) -> list[dict[str, float]]:
        return [{"s": 0.01, **dict(zip(_joints(p), map(math.radians, [*p.start, *[0.0] * 6])))}]

    def searches(self, p: Values) -> bool:
        return len(p.links) < 6

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return ["s"]

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        names: dict[str, tuple[str, MarkerShape]] = {
            "fold": ("Singular pose", "diamond"),
            "boundary": ("End of the path", "square"),
        }
        return names.get(special.kind) or super().name_special(special)

    def summary(self, result: CurveResult) -> str:
        found = super().summary(result) if result.solved else self.nothing(result, "pose on the path")
        folds = result.branches[0].folds("s") if result.branches else []
        return f"It turns back at {folds[0]['s']:.1%} of the path: {found}" if folds else found

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        names = _joints(result.settings)
        groups = [names[:3], names[3:]] if len(names) == 6 else [[name] for name in names]
        return [*(Plot("s", tuple(group)) for group in groups), Plot("arc", ("s",))]

    def scene(self, result: CurveResult) -> Scene:
        p, flat = result.settings, len(result.settings.links) == 2

        def move(index: int, start: Floats, now: Floats) -> Changes:
            return {f"path.{index}": [*now[:2].tolist(), p.path[index][2] if flat else now[2]]}

        items: list[Item] = [
            Curve(
                np.array([along(p.path, s) for s in np.linspace(0, 1, 65)], float), Tone.MUTED, 1.5, True, legend="Path"
            )
        ]
        items += [Curve(branch["tip"], branch.index, branch=branch.index) for branch in reversed(result.branches)]
        items += markers(result, lambda point: point["tip"], self.name_special)
        items += [
            Handle(f"point {k + 1}", at, partial(move, k), "Move the path", typed=f"path.{k}")
            for k, at in enumerate(p.path)
        ]
        swept = [corner for branch in result.branches for at in [*branch][::8] for corner in self._corners(p, at)]
        axes = [Quantity.of(axis, axis, LENGTH).heading(result.length_unit) for axis in "xyz"]
        return Scene(items, flat, axes, extent=np.array([(0, 0, 0), *swept]))

    def _corners(self, p: Values, point: Point) -> Floats:
        return np.array(forward(_table(p), [point[name] for name in _joints(p)])[0], float)

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        corners = self._corners(result.settings, point)
        return [*_picture(corners), Marker(corners[-1], "ring", point.branch)]

    def mechanism(self, p: Values) -> Mechanism:
        return arm_mechanism(_table(p), np.radians([*p.start, *[0.0] * len(p.links)]).tolist(), _drawing(_table(p)))
