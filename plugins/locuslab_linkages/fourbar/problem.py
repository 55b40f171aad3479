"""The `fourbar` problem type."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from locuslab.plugin import (
    Angle,
    Changes,
    Choice,
    Coordinate,
    CurveResult,
    Floats,
    Item,
    Length,
    Mechanism,
    Point,
    Scene,
    Values,
    Variable,
    Vector,
)

from ..base import LinkageProblem
from ..model import Design, LinkShape, Placement, Structure, structure_of
from ..settings import analysis_settings, centre_settings
from ..view.pose import LinkagePose
from .grashof import GrashofClass, classify
from .handles import BARS, handles
from .pose import drawn_angles, drawn_input, pose_of

_POINT = ("along", "across")


@cache
def _structure(traced: bool) -> Structure:
    links = {}
    for name, (first, second) in BARS.items():
        placements = [Placement(first, "origin"), Placement(second, "axis", (first,), (name,))]
        placements += [Placement("P", "offset", (), _POINT)] if traced and name == "coupler" else []
        links[name] = LinkShape(tuple(placement.joint for placement in placements), tuple(placements))
    return structure_of(tuple("OQABP" if traced else "OQAB"), tuple(links.items()), (), "input", "output")


def _dimensions(p: Values) -> dict[str, float]:
    return {name: p[name] for name in BARS} | dict(zip(_POINT, p.coupler_point or ()))


def _kind(p: Values) -> GrashofClass:
    return classify({name: p[name] for name in BARS})


def _assembly(place: Floats) -> str:
    return "left" if math.sin(place[2] - place[1]) >= 0 else "right"


def _link(default: float, between: str) -> Length:
    return Length(default, required=True, section="Links", help=f"The distance from {between}.")


class FourBar(LinkageProblem):
    """Four links in a loop: the input turns about O, the output about Q, and the coupler joins their pins A and B.

    Drag a pin to change the lengths that meet there, the input link to move the mechanism, or P to choose
    the point whose path is drawn. Drag a length's label, or double-click it and type, to change that alone.

    At a dead point the input can go no further; at a limit the output turns back. On a length's slider, a
    flag shows where the input stops turning fully, and a tick where the circuits change.

    Edit as a General Linkage lets you add links, as for a six-bar. Export writes the parts as DXF.
    """

    name = "fourbar"
    title = "Four-bar linkage"
    manual = "fourbar.md"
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
            purpose="view",
            help="From A: along the coupler towards B, and across it to the left.",
        ),
        **analysis_settings(lambda p: [*BARS, *_POINT], lambda p: False, all_circuits=True),
        **centre_settings(lambda p: ["coupler"], lambda p: True),
    }
    starter = {"coupler_point": [1.75, 1.2]}
    variables = {name: Variable.angle(name.capitalize()) for name in ("input", "coupler", "output")}

    def design(self, p: Values) -> Design:
        return Design(_structure(p.coupler_point is not None), _dimensions(p))

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        return self.variables

    def traced(self, p: Values) -> Sequence[str]:
        return ("B",) if p.coupler_point is None else ("P",)

    def seeds(self, p: Values) -> list[dict[str, float]]:
        return [drawn_angles(p)]

    def pose(self, result: CurveResult, point: Point) -> Changes:
        return pose_of(*(complex(*place) for place in (point[f"joints.{joint}"] for joint in "ABQ")))

    def mechanism(self, p: Values) -> Mechanism:
        def restate(lengths: Mapping[str, float], place: Floats) -> Changes:
            a = cmath.rect(lengths["input"], place[0])
            pose = pose_of(a, a + cmath.rect(lengths["coupler"], place[1]), complex(lengths["ground"]))
            return {**{name: length for name, length in lengths.items() if length != p[name]}, **pose}

        drawn = np.array(list(drawn_angles(p).values())) if _kind(p).moves else None
        return self.offer(p, self.model(p), drawn, assembly=_assembly, restate=restate)

    def automatic(self, p: Values) -> Changes:
        return {
            **super().automatic(p),
            "centrodes": "coupler",
            "start": round(math.degrees(drawn_input(p)[0]), 2),
            "coupler_point": [float(f"{share * p.coupler:.3g}") for share in (0.5, 0.35)],
        }

    def remarks(self, result: CurveResult) -> list[str]:
        p = result.settings
        angle, moved = drawn_input(p)
        if not (moved and result.branches):
            return super().remarks(result)
        drawn = f"It cannot be assembled at start = {p.start:g}°, so it is drawn at {math.degrees(angle):.4g}°."
        return [drawn, *super().remarks(result)]

    def summary(self, result: CurveResult) -> str:
        kind = _kind(result.settings)
        if not kind.moves:
            return f"{kind.name}: {kind.meaning}"
        found = super().summary(result)
        return f"{kind.name}: {found[:1].lower()}{found[1:]}"

    def scene(self, result: CurveResult) -> Scene:
        kind = _kind(result.settings)
        return replace(super().scene(result), caption=f"{kind.name}: {kind.meaning}." if result.branches else "")

    def handles(self, p: Values, pose: LinkagePose) -> Sequence[Item]:
        return handles(p, pose)
