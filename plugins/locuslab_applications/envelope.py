"""The envelope of a moving planar shape, and its clearance to a round obstacle."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Changes,
    Coordinate,
    Curve,
    CurveProblem,
    CurveResult,
    Flag,
    Floats,
    Formula,
    Handle,
    Interval,
    Item,
    Label,
    Length,
    Marker,
    Patch,
    Plot,
    Point,
    Quantity,
    Scene,
    StudyError,
    Tone,
    Values,
    Variable,
    Vector,
    derivative,
    markers,
    mechanics,
    regions,
)

_GRID, _GHOSTS = 161, 16
_PROBES = np.array([[0.83, -0.61, 0.17, -0.35, 0.52], [0.29, 0.47, -0.91, -0.23, 0.71]])  # in the shape's frame
_CLOSED = 1e-3  # loose enough for a period that is typed as 6.283


def _times(p: Values, count: int) -> Floats:
    return np.linspace(p.t[0], p.t[1], count)


def _pose(p: Values, t: Any) -> mechanics.PlanarTransform:
    """Return the transform from the shape's own frame to the world at a time."""
    return mechanics.PlanarTransform.from_angle(p.angle(t), (p.x(t), p.y(t)))


def _in_body(p: Values, x: Any, y: Any, t: Any) -> Any:
    """Return the value of the shape's formula at a place in the world and a time."""
    return p.shape(*_pose(p, t).apply_inverse((x, y)))


@np.errstate(invalid="ignore")  # the shape's formula may be infinite at a probe
def _closes(p: Values) -> bool:
    """Tell whether the motion is said to be cyclic, and does end with the shape where it began."""
    x, y = _pose(p, p.t[0]).apply(p.extent * _PROBES)
    first, last = (np.broadcast_to(_in_body(p, x, y, t), x.shape) for t in p.t)
    return p.cyclic and not (np.abs(first - last) > _CLOSED * np.abs(np.nan_to_num(first)).max()).any()


@lru_cache(maxsize=16)
def _outlines(p: Values, reach: float = 1.0) -> list[Floats]:
    """Return rough outlines of the shape in its own frame, within `reach` extents, to draw and to take seeds from."""
    from skimage.measure import find_contours

    ticks = np.linspace(-p.extent, p.extent, _GRID) * 1.0001 * reach
    values = np.broadcast_to(p.shape(*np.meshgrid(ticks, ticks + 1e-9, indexing="ij")), (_GRID, _GRID))
    return [np.interp(line, np.arange(_GRID), ticks) for line in find_contours(values, 0)]


def _placed(p: Values, t: float) -> list[Floats]:
    """Return the shape's outlines in the world at a time, each as (points, 2)."""
    pose = _pose(p, t)
    return [np.column_stack(pose.apply(line.T)) for line in _outlines(p)]


class Envelope(CurveProblem):
    """The curve that a moving shape touches all along: where F = 0 and ∂F/∂t = 0.

    The shape is where its formula in x and y is zero, in its own frame. That frame's origin and angle are formulas
    in t. Drag the obstacle or its rim. The clearance is from the envelope to the rim, and negative if they overlap.
    """

    name = "envelope"
    title = "Envelope of a moving shape"
    manual = "envelope.md"
    settings = {
        "shape": Formula("x^2 + y^2 = 0.5^2", ("x", "y"), equation=True, section="Shape", help="In its own frame."),
        "extent": Length(1, section="Shape", help="How far from its own origin the shape is drawn and followed."),
        "x": Formula("3 * cos(t)", ("t",), section="Motion", label="x(t)"),
        "y": Formula("2 * sin(t)", ("t",), section="Motion", label="y(t)"),
        "angle": Formula("0", ("t",), section="Motion", label="Angle(t)", help="In radians."),
        "t": Interval([0, "2 * pi"], section="Motion", label="t"),
        "cyclic": Flag(True, label="It ends where it began", section="Motion", help="The range of t is one period."),
        "obstacle": Vector([4, 2.5], Coordinate(0), "xy", section="Obstacle", label="Centre"),
        "radius": Length(0.5, section="Obstacle"),
    }
    length_in = "xy"

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        times = _times(p, 257)
        spans = {}
        for key in "xy":
            path = np.broadcast_to(p[key](times), times.shape)
            if not len(path := path[np.abs(path) < 1e9 * p.extent]):
                raise StudyError("is undefined, or far too large for the shape, at every t", key)
            spans[key] = Variable(path.min() - 1.6 * p.extent, path.max() + 1.6 * p.extent, unit=LENGTH)
        if not np.isfinite(p.angle(times)).any():
            raise StudyError("is undefined at every t", "angle")
        return {**spans, "t": Variable(p.t[0], p.t[1], _closes(p))}

    def residuals(self, x: Values, p: Values) -> list[Any]:
        return [_in_body(p, x.x, x.y, x.t), derivative(lambda t: _in_body(p, x.x, x.y, t), x.t)]

    def limits(self, x: Values, p: Values) -> list[Any]:
        return [2.2 - ((x.x - p.x(x.t)) ** 2 + (x.y - p.y(x.t)) ** 2) / p.extent**2]

    def outputs(self, x: Values, p: Values) -> dict[str, Any]:
        return {"xy": [x.x, x.y], "clearance": np.hypot(x.x - p.obstacle[0], x.y - p.obstacle[1]) - p.radius}

    def seeds(self, p: Values) -> list[dict[str, float]]:
        t = p.t[0] + 0.13 * (p.t[1] - p.t[0])
        return [{"x": x, "y": y, "t": t} for line in _placed(p, t)[:4] for x, y in line[:: len(line) // 6 + 1]]

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return ()

    def _nearest(self, result: CurveResult) -> Point | None:
        """Return the envelope's point of least clearance, or None if there is no envelope."""
        return min(
            (branch.least("clearance") for branch in result.branches), key=lambda at: at["clearance"], default=None
        )

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        nearest = self._nearest(result)
        return {"clearance": nearest and {"least": float(nearest["clearance"]), "at": nearest.values}}

    def remarks(self, result: CurveResult) -> list[str]:
        """Warn of each way in which the envelope's clearance is not the shape's."""
        p, times, remarks = result.settings, _times(result.settings, 2001), []
        loops = [line for reach in (2, 8, 32) for line in _outlines(p, reach) if np.array_equal(line[0], line[-1])]
        if (widest := max((np.abs(line).max() for line in loops), default=0)) > 1.04 * p.extent:
            remarks.append(
                f"The shape reaches about {widest:.2g} from its origin, so a part is left out: raise the extent."
            )
        nearest = self._nearest(result)
        if not _closes(p):
            remarks += ["The shape does not end where it began, so the range of t is taken for no period."] * p.cyclic
            for t in p.t:
                gap = min((np.hypot(*(line - p.obstacle).T).min() for line in _placed(p, t)), default=np.inf) - p.radius
                if gap < (nearest["clearance"] if nearest else np.inf) - 1e-3 * p.extent:
                    remarks.append(
                        f"At t = {t:.4g} the shape is nearer than its envelope: the clearance is about {gap:.2g}."
                    )
        values = _in_body(p, p.obstacle[0], p.obstacle[1], times) + 0 * times
        near = np.hypot(p.obstacle[0] - p.x(times), p.obstacle[1] - p.y(times)) + 0 * times <= 2**0.5 * p.extent
        if (near[1:] & (values[1:] * values[:-1] <= 0)).any():
            remarks.append("The shape passes over the obstacle's centre, so it hits it whatever the clearance.")
        return remarks

    def summary(self, result: CurveResult) -> str:
        nearest, found = self._nearest(result), super().summary(result)
        return (
            f"Least clearance {nearest['clearance']:.6g} {result.length_unit}".strip() + f": {found}"
            if nearest
            else found
        )

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        return [*super().quantities(result), Quantity.of("clearance", "Clearance", LENGTH)]

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        return Plot("t", ("clearance",)), Plot("t", ("x", "y"))

    def scene(self, result: CurveResult) -> Scene:
        p, centre, turn = result.settings, np.array(result.settings.obstacle), np.linspace(0, 2 * np.pi, 73)
        rim = centre + p.radius * np.column_stack([np.cos(turn), np.sin(turn)])

        def resize(start: Floats, now: Floats) -> Changes:
            return {"radius": max(float(np.linalg.norm(now[:2] - centre)), 1e-3 * p.radius)}

        items: list[Item] = [Curve(line, Tone.GUIDE, 1.0) for t in _times(p, _GHOSTS + 1) for line in _placed(p, t)]
        items += [Curve(branch["xy"], branch.index, branch=branch.index) for branch in result.branches]
        items += [
            *markers(result, lambda at: at["xy"], self.name_special),
            *regions(result, lambda box: box.outputs["xy"]),
        ]
        items += [
            Patch([rim], Tone.SECOND, "Obstacle"),
            Handle(
                "obstacle",
                centre,
                lambda start, now: {"obstacle": now[:2].tolist()},
                "Move the obstacle",
                typed="obstacle",
            ),
            Handle(
                "rim", rim[0], resize, "Resize the obstacle", style="ring", path=rim, colour=Tone.SECOND, typed="radius"
            ),
        ]
        if nearest := self._nearest(result):
            gap = nearest["xy"] - centre
            on_rim = centre + gap * p.radius / max(np.hypot(*gap), 1e-300)
            items += [
                Curve([nearest["xy"], on_rim], Tone.FAULT if nearest["clearance"] < 0 else Tone.INK, 1.5, dashed=True),
                Marker(nearest["xy"], "diamond", nearest.branch, "Least clearance", nearest),
                Label((nearest["xy"] + on_rim) / 2, "", float(nearest["clearance"]), (-gap[1], gap[0])),
            ]
        return Scene(
            items, True, [Quantity.of(axis, axis, LENGTH).heading(result.length_unit) for axis in "xy"], extent=rim
        )

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        outlines = (Curve(line, Tone.INK, 2.0) for line in _placed(result.settings, point["t"]))
        return [*outlines, Marker(point["xy"], "ring", point.branch)]
