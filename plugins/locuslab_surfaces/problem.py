"""The `surfaces` problem type."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Angle,
    Changes,
    Choice,
    Control,
    Coordinate,
    CurveProblem,
    CurveResult,
    File,
    Interval,
    Item,
    Length,
    Mark,
    Marker,
    Measurable,
    Measurables,
    Plot,
    Point,
    Quantity,
    Scene,
    StudyError,
    Values,
    Variable,
    Variants,
    Vector,
    residual_plot,
)

from . import touching
from .export import EXPORTERS
from .freeform.cad import CAD_EXTENSIONS
from .freeform.picking import TOOLS
from .freeform.poles import crossed_poles, deflated_residual
from .pair import SHAPES, ball, fitted_box, sides
from .picture import picture
from .placement import Triple, seen_from, to_local, to_world

# Where the seeds are, as fractions of each variable's range: far apart, and off every plane of symmetry.
_SEEDS = (
    (0.73, 0.61, 0.83, 0.71, 0.79),
    (0.29, 0.37, 0.19, 0.27, 0.23),
    (0.31, 0.77, 0.67, 0.43, 0.59),
    (0.69, 0.21, 0.39, 0.57, 0.41),
)


def _surface(label: str, shape: str) -> Variants:
    return Variants(
        {
            "position": Vector([0, 0, 0], Coordinate(0), help="Of its centre."),
            "rotation": Vector([0, 0, 0], Angle(0), help="Turns about z, then y, then x."),
        },
        key="shape",
        kinds={name: kind.settings for name, kind in SHAPES.items()},
        labels={"nurbs": "NURBS", "pipe": "Pipe, by its axis"},
        default={"shape": shape},
        label=label,
        required=True,
    )


class Surfaces(CurveProblem):
    """The curves in which two surfaces meet. Each is a built-in shape, a NURBS or a typed formula.

    Drag a knob to change a size. Click a surface for its arrows, which move it, and its rings, which turn it.
    Double-click a control point to type its place and its weight.

    A tick on a slider is a value at which the surfaces touch, so that the curves cross, split or vanish. A drag that
    comes near one stops exactly on it.
    """

    name = "surfaces"
    title = "Surface pair"
    manual = "surfaces.md"
    invitation = "Intersect surfaces", "pipe-joint"
    length_in = "xyz"
    settings = {
        "a": _surface("Surface A", "ellipsoid"),
        "b": _surface("Surface B", "cylinder"),
        "box": Vector(
            [[-5, 5]] * 3,
            Interval([-5, 5], Coordinate(0)),
            optional=True,
            label="Clip to a box",
            section="Region",
            help="Without one, the region is fitted to the shapes.",
        ),
        "part": File(
            "",
            extensions=CAD_EXTENSIONS,
            label="STEP or IGES file",
            section="Faces from CAD",
            purpose="view",
            seldom_used=True,
            help="It is shown faintly. Click its faces with the tools beside the view. The study keeps them as NURBS.",
        ),
        "tolerance": Length(
            0.001,
            optional=True,
            label="Set the curves' tolerance",
            section="Export",
            purpose="view",
            seldom_used=True,
            help="By how much a spline or a template may miss a curve. By default, a millionth of the curves' size.",
        ),
        "wall": Length(
            3,
            optional=True,
            label="Allow for the wall of B",
            section="Export",
            purpose="view",
            seldom_used=True,
            help="B's template then suits a cut that is square to its surface, and the hole in A matches B's bore.",
        ),
        "paper": Choice(
            "a4",
            ("a4", "a3", "letter", "tabloid"),
            labels=("A4", "A3", "Letter", "Tabloid"),
            section="Export",
            purpose="view",
            seldom_used=True,
            help="The pages over which a cutting template is tiled.",
        ),
        "paper_thickness": Length(
            0.1,
            optional=True,
            label="Allow for the paper's thickness",
            section="Export",
            purpose="view",
            seldom_used=True,
            help="Paper bends about its middle, so the template is made longer by π times this, and its ends meet.",
        ),
    }
    templates = "pipe-joint", "freeform", "torus-plane", "helicoid-sphere"
    starter_title = "Two Shapes"
    exporters = EXPORTERS
    tools = TOOLS

    def check(self, p: Values) -> None:
        for key in "ab":
            try:
                SHAPES[p[key].shape].check(p[key])
            except StudyError as error:
                raise error.under(key) from None

    def automatic(self, p: Values) -> Changes:
        return {"box": [[float(f"{end:.6g}") for end in ends] for ends in fitted_box(p)]}

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        variables: dict[str, Variable] = {}
        for key, (surface, shape, names) in zip("ab", sides(p)):
            if names:
                ball(p, key, guess=True)  # refuses formulas that give no surface
                variables.update(zip(names, shape.ranges(surface)))
        if len(variables) < 4 and "nurbs" not in (p.a.shape, p.b.shape):
            for name, (low, high) in zip("xyz", p.box or fitted_box(p)):
                variables[name] = Variable(low, high, unit=LENGTH)
        return variables

    def model(self, p: Values) -> Values:
        """Add `crossed_poles`, if an implicit surface cuts through poles of a NURBS."""
        for nurbs, other in ((p.a, p.b), (p.b, p.a)):
            if nurbs.shape == "nurbs" and (found := crossed_poles(nurbs, other, SHAPES[other.shape])):
                return Values({**vars(p), "crossed_poles": found})
        return p

    def _point(self, x: Values, p: Values) -> Triple:
        if "x" in x:
            return x.x, x.y, x.z
        surface, shape, _ = next(side for side in sides(p) if side[2])
        return to_world(surface, shape.explicit(surface, x.u, x.v))

    def residuals(self, x: Values, p: Values) -> list[Any]:
        pair = sides(p)
        explicit = [(s, shape.explicit(s, x[names[0]], x[names[1]])) for s, shape, names in pair if names]
        if not explicit:
            return [shape.implicit(s, *to_local(s, self._point(x, p))) for s, shape, _ in pair]
        if len(explicit) == 2:  # in the frame of a curved one, whose coordinates then stay apart
            (frame, own), (other, point) = explicit[::-1] if p.a.shape == "plane" else explicit
            return [here - there for here, there in zip(own, seen_from(frame, other, point))]
        [(surface, point)] = explicit
        [(frame, shape)] = [(s, shape) for s, shape, names in pair if not names]
        if "crossed_poles" in p:
            return [deflated_residual(surface, frame, shape, p.crossed_poles, x.u, x.v)]
        placing = [here - there for here, there in zip(to_world(surface, point), self._point(x, p))]
        return [*(placing if "x" in x else ()), shape.implicit(frame, *seen_from(frame, surface, point))]

    def limits(self, x: Values, p: Values) -> list[Any]:
        point, limits = self._point(x, p), []
        for surface, shape, names in sides(p):
            if names:
                limits += shape.explicit_limits(surface, x[names[0]], x[names[1]])
            else:
                limits += shape.implicit_limits(surface, *to_local(surface, point))
        if p.box is not None and "x" not in x:
            for along, (low, high) in zip(point, p.box):
                limits += [(along - low) / (high - low), (high - along) / (high - low)]
        return limits

    def outputs(self, x: Values, p: Values) -> Mapping[str, Any]:
        return {"xyz": self._point(x, p)}

    def measurables(self, p: Values) -> Measurables:
        coordinates = {name: Measurable("xyz", LENGTH, part) for part, name in enumerate("xyz")}
        return Measurables({**Measurables.of(self.ranges(p)).numbers, **coordinates})

    def seeds(self, p: Values) -> list[dict[str, float]]:
        variables = self.ranges(p).items()
        return [{name: v.low + (v.high - v.low) * f for (name, v), f in zip(variables, seed)} for seed in _SEEDS]

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        """Watch no variable, since a fold in a coordinate or a parameter says nothing about the surfaces."""
        return ()

    def remarks(self, result: CurveResult) -> list[str]:
        p = result.settings
        if p.box is None and "x" in result.ranges and not any(ball(p, key) for key in "ab"):
            return ["Two typed formulas have no known size, so the region is a guess. Set a box to choose it."]
        is_joint = p.box is None and p.a.shape == p.b.shape == "pipe"
        if is_joint and any(each.kind == "boundary" for each in result.special_points):
            return ["The joint runs off the end of a pipe, so its templates are not whole. Make that pipe longer."]
        return []

    def summary(self, result: CurveResult) -> str:
        if result.degenerate:
            return "The surfaces coincide"
        if result.solved:
            return super().summary(result)
        if result.untraced:
            return "The surfaces touch, or meet in a curve too small to follow"
        return self.nothing(result, "intersection")

    def marks(self, result: CurveResult, point: Point | None, control: Control) -> Iterable[tuple[str, Sequence[Mark]]]:
        return touching.marks(result.settings, control)

    def scene(self, result: CurveResult) -> Scene:
        return picture(result, self.name_special)

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        return [Marker(point["xyz"], "ring", point.branch)]

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        quantities, count = list(super().quantities(result)), 0
        for key, (surface, shape, names) in zip("AB", sides(result.settings)):
            for index, name in enumerate(names or ()):
                read = partial(_parameter, partial(shape.own_parameter, surface, index), name)
                quantities[count] = replace(quantities[count], label=f"{name} on {key}", read=read)
                count += 1
        if "x" not in result.variables:
            quantities[count:count] = [_coordinate(column, name) for column, name in enumerate("xyz")]
        return quantities

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        planes = [Plot(names[0], (names[1],)) for *_, names in sides(result.settings) if names]
        level = all(np.ptp(branch["xyz"][:, 2]) < 1e-9 * branch.length for branch in result.branches)
        in_space = [Plot("arc", ("x", "y", "z")), Plot("x", ("y" if level else "z",))]
        first, second, *more = planes + in_space
        return first, second, residual_plot(result), *more


def _parameter(own: Callable[[Any], Any], name: str, at: Any) -> Any:
    return own(at[name])


def _coordinate(column: int, name: str) -> Quantity:
    return Quantity(name, name, lambda at: at["xyz"][..., column], LENGTH, group="Variables")
