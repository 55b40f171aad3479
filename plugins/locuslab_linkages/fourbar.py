"""The `fourbar` problem type."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import (
    ANGLE,
    Angle,
    Changes,
    Choice,
    Coordinate,
    Curve,
    CurveResult,
    Item,
    Length,
    Plot,
    Point,
    Quantity,
    Scene,
    Tone,
    Values,
    Variable,
    Vector,
    residual_plot,
)

from .fourbar_handles import handles
from .fourbar_pose import drawn_angles, drawn_input, pose_of
from .grashof import Kind, classify
from .model import GROUND, Links
from .problem import LinkageProblem, places


def _kind(p: Values) -> Kind:
    return classify({name: p[name] for name in ("ground", "input", "coupler", "output")})


def _link(default: float, between: str) -> Length:
    return Length(default, required=True, section="Links", help=f"The distance from {between}.")


class FourBar(LinkageProblem):
    """Four links in a loop: the input turns about O, the output about Q, and the coupler joins their pins A and B.

    Drag a pin to change the lengths that meet there, the input link to move the mechanism, or P to choose
    the point whose path is drawn. At a dead point the input can go no further; at a limit the output turns back.
    """

    name = "fourbar"
    title = "Four-bar linkage"
    settings = {
        "ground": _link(4, "O to Q"),
        "input": _link(1, "O to A"),
        "coupler": _link(3.5, "A to B"),
        "output": _link(3, "Q to B"),
        "start": Angle(
            0,
            optional=True,
            label="Start angle",
            section="Drawn pose",
            help="The input's angle. Without it, one that assembles is chosen.",
        ),
        "assembly": Choice(
            "left", ("left", "right"), section="Drawn pose", help="The side of the line from A to Q on which B is."
        ),
        "coupler_point": Vector(
            [0, 0],
            Coordinate(0),
            ("along", "across"),
            optional=True,
            label="Trace a point P",
            section="Coupler point",
            help="From A: along the coupler towards B, and across it to the left.",
        ),
    }
    variables = {name: Variable.angle(name.capitalize()) for name in ("input", "coupler", "output")}

    def links(self, p: Values) -> Links:
        tracer = {} if p.coupler_point is None else {"P": p.coupler_point}
        return {
            GROUND: {"O": (0, 0), "Q": (p.ground, 0)},
            "input": {"O": (0, 0), "A": (p.input, 0)},
            "coupler": {"A": (0, 0), "B": (p.coupler, 0), **tracer},
            "output": {"Q": (0, 0), "B": (p.output, 0)},
        }

    def traced_joints(self, p: Values) -> Sequence[str]:
        return ("B", "A") if p.coupler_point is None else ("P", "A", "B")

    def seeds(self, p: Values) -> list[dict[str, float]]:
        return [drawn_angles(p)]

    def pose(self, result: CurveResult, point: Point) -> Changes:
        return pose_of(*(complex(*place) for place in places(point, "ABQ").values()))

    def automatic(self, p: Values) -> Changes:
        return {
            "start": round(math.degrees(drawn_input(p)[0]), 2),
            "coupler_point": [float(f"{share * p.coupler:.3g}") for share in (0.5, 0.35)],
        }

    def remarks(self, result: CurveResult) -> list[str]:
        p = result.settings
        angle, moved = drawn_input(p)
        if not (moved and result.branches):
            return []
        return [f"It cannot be assembled at start = {p.start:g}°, so it is drawn at {math.degrees(angle):.4g}°."]

    def summary(self, result: CurveResult) -> str:
        kind = _kind(result.settings)
        if not kind.moves:
            return f"{kind.name}: {kind.meaning}"
        found = super().summary(result)
        return f"{kind.name}: {found[:1].lower()}{found[1:]}"

    def own_quantities(self) -> Sequence[Quantity]:
        between = Quantity(
            "transmission", "Transmission", lambda at: np.arccos(np.cos(at["output"] - at["coupler"])), ANGLE
        )
        return [between]

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        return Plot("input", ("output",)), Plot("input", ("transmission",)), residual_plot(result)

    def scene(self, result: CurveResult) -> Scene:
        scene, kind = super().scene(result), _kind(result.settings)
        if not result.branches:
            return scene
        ground = Curve([(0, 0), (result.settings.ground, 0)], Tone.MUTED, 1.0, dashed=True)
        return replace(scene, items=[ground, *scene.items], caption=f"{kind.name}: {kind.meaning}.")

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        return [*super().scene_at(result, point), *handles(result.settings, point)]
