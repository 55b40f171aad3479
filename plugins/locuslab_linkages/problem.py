"""What all linkage problem types share: equations, results and pictures from the links alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Curve,
    CurveProblem,
    CurveResult,
    Item,
    Link,
    MarkerShape,
    Pin,
    Point,
    Quantity,
    Scene,
    SpecialPoint,
    Tone,
    Values,
    markers,
    regions,
)

from .model import GROUND, Links, assemble


class LinkageProblem(CurveProblem):
    """A subclass gives `links`, a variable for each moving link, and its drawn pose as the seed."""

    branch_noun = "circuit"
    input = "input"
    output = "output"

    def links(self, p: Values) -> Links:
        raise NotImplementedError

    def traced_joints(self, p: Values) -> Sequence[str]:
        """The joints whose paths are drawn. The first carries the special points."""
        raise NotImplementedError

    def residuals(self, x: Values, p: Values) -> list[Any]:
        return assemble(self.links(p), x).gaps

    def outputs(self, x: Values, p: Values) -> Mapping[str, Any]:
        return {"joints": assemble(self.links(p), x).joints}

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return self.input, self.output

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        return {"mobility": result.freedoms}

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        if special.kind == "fold":
            return ("Dead point", "diamond") if special.variable == self.input else ("Output limit", "square")
        return ("Change point", "cross") if special.kind == "crossing" else super().name_special(special)

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        general, count = super().quantities(result), len(result.variables)
        links = self.links(result.settings)
        moving = dict.fromkeys(joint for link in links.values() for joint in link if joint not in links[GROUND])
        coordinates = [_coordinate(joint, axis) for joint in moving for axis in range(2)]
        return [*general[:count], *coordinates, *self.own_quantities(), *general[count:]]

    def own_quantities(self) -> Sequence[Quantity]:
        """Those that only this kind of linkage has."""
        return ()

    def scene(self, result: CurveResult) -> Scene:
        first, *others = self.traced_joints(result.settings)
        items: list[Item] = []
        for branch in result.branches:
            items += [Curve(branch[f"joints.{joint}"], Tone.GUIDE, 1.0) for joint in others]
        # The drawn circuit goes on top, where two circuits share a path.
        for branch in reversed(result.branches):
            items.append(Curve(branch[f"joints.{first}"], branch.index, branch=branch.index))
        items += markers(result, lambda point: point[f"joints.{first}"], self.name_special)
        items += regions(result, lambda box: box.outputs[f"joints.{first}"])
        swept = [path for branch in result.branches for path in branch.outputs.values()]
        unit = f" ({result.length_unit})" if result.length_unit else ""
        return Scene(items, True, ["x" + unit, "y" + unit], extent=np.vstack(swept) if swept else None)

    def summary(self, result: CurveResult) -> str:
        return super().summary(result) if result.solved or result.degenerate else self.nothing(result, "assembly")

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        links = self.links(result.settings)
        joints = places(point, {joint for link in links.values() for joint in link})
        tones = {self.input: Tone.DRIVEN, self.output: Tone.SECOND}
        items: list[Item] = [
            Link([joints[joint] for joint in link], tones.get(name, Tone.FIRST), int(name not in tones))
            for name, link in links.items()
            if name != GROUND
        ]
        return items + [Pin(joints[joint], joint, joint in links[GROUND]) for joint in sorted(joints)]


def places(point: Point, joints: Iterable[str]) -> dict[str, Any]:
    return {joint: point[f"joints.{joint}"] for joint in joints}


def _coordinate(joint: str, axis: int) -> Quantity:
    name = "xy"[axis]
    return Quantity(f"{joint}.{name}", f"{joint} {name}", lambda at: at[f"joints.{joint}"][..., axis], LENGTH)
