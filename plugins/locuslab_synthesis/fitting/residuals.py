"""The residuals of a family's fit, as formulas that the engine records.

Lengths are in the task's size, from its centre. A joint is at `origin` + `scale` · its place in the shape, and the
tracer is a further `arm` times its link. A path's misses are linear in those three complex numbers.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from locuslab.plugin import Regression, derivative

from ..families import GROUND, TRACER, Family, Planar
from ..families.steps import Numbers, Places
from ..task import Kind

_PLACEMENT = "origin x", "origin y", "scale x", "scale y"
_ARM, _DATUM = ("arm x", "arm y"), ("datum x", "datum y")


def excess(value: Any) -> Any:
    """The amount by which a number is above zero."""
    return np.maximum(value, 0.0)


def beyond(places: Iterable[Planar], box: Sequence[Any]) -> list[Any]:
    """How far each place is outside a box, in x and in y. The box is its left, right, bottom and top."""
    left, right, bottom, top = box
    return [
        excess(part - high) - excess(low - part)
        for at in places
        for part, low, high in ((at.x, left, right), (at.y, bottom, top))
    ]


def _planar(n: Numbers, name: str) -> Planar:
    return Planar(n[f"{name} x"], n[f"{name} y"])


@dataclass(frozen=True)
class Residuals:
    """The terms for one family and one kind of task. A target's *place* is the input's travel from the first target.

    Each method has the arguments of a `Term`'s function.
    """

    family: Family
    kind: Kind

    @property
    def traced(self) -> bool:
        return self.kind in ("path", "poses")

    @cached_property
    def regression(self) -> Regression:
        """`start` is the crank's angle at the first target. `datum` is the direction from which turns are counted."""
        linear = {"path": (*_PLACEMENT, *_ARM), "poses": (*_PLACEMENT, *_ARM, *_DATUM)}.get(self.kind, _DATUM)
        others = *(() if self.traced else _PLACEMENT), "start", *self.family.free
        return Regression(linear, others, ("sense", "mirror", *self.family.held))

    def _shape(self, n: Numbers, travel: Any) -> Places:
        places = self.family.construct(n, n["start"] + n["sense"] * travel)[0]
        return {joint: Planar(at.x, n["mirror"] * at.y) for joint, at in places.items()}

    def _placed(self, n: Numbers, shape: Places) -> Places:
        places = {joint: _planar(n, "origin") + _planar(n, "scale") * at for joint, at in shape.items()}
        if self.traced:
            first, second = self.family.axis(self.family.carrier)
            places[TRACER] = places[first] + _planar(n, "arm") * (shape[second] - shape[first])
        return places

    def joints(self, n: Numbers, travel: Any) -> Places:
        """Return the places of all the joints."""
        return self._placed(n, self._shape(n, travel))

    def _heading(self, shape: Mapping[str, Planar]) -> Planar:
        first, second = self.family.axis(self.family.carrier if self.traced else self.family.output)
        return (shape[second] - shape[first]).unit

    def misses(self, n: Numbers, travel: Any, point: Planar, turn: Planar) -> list[Planar]:
        """Return how far a target is missed. A pose has a miss in place and one in angle.

        A slider's target is the x of `point`.
        """
        shape = self._shape(n, travel)
        if self.family.slides and not self.traced:
            return [Planar(shape["B"].x * abs(_planar(n, "scale")) - n["datum x"] - point.x, 0.0)]
        misses = [self._placed(n, shape)[TRACER] - point] if self.traced else []
        return misses + ([] if self.kind == "path" else [self._heading(shape) * turn.conjugate - _planar(n, "datum")])

    def targets(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is a target's point, the cosine and the sine of its turn, and a weight for each miss."""
        misses = self.misses(n, place, Planar(*row[:2]), Planar(*row[2:4]))
        return [part * weight for miss, weight in zip(misses, row[4:]) for part in (miss.x, miss.y)]

    def tolerances(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is as for `targets`, but with a tolerance for each miss before the weights."""
        misses = self.misses(n, place, Planar(*row[:2]), Planar(*row[2:4]))
        return [weight * excess(abs(miss) - tolerance) for miss, tolerance, weight in zip(misses, row[4:6], row[6:])]

    def reversals(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The output's rate, which is zero at each end of a swing. The row is a weight."""

        def output(travel: Any) -> Any:
            [miss] = self.misses(n, travel, Planar(0.0, 0.0), Planar(1.0, 0.0))
            return miss.x if self.family.slides else self._heading(self._shape(n, place)).cross(miss)

        return [row[0] * derivative(output, place)]

    def strays(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is a share of the way to the next target, the guide's point there, and its normal times a weight."""
        tracer = self.joints(n, place + row[0] * (following - place))[TRACER]
        return [(tracer - Planar(*row[1:3])).dot(Planar(*row[3:5]))]

    def transmission(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is a share of the way to the next target, the least sine, and a weight."""
        sines = self.family.construct(n, n["start"] + n["sense"] * (place + row[0] * (following - place)))[1]
        return [row[2] * excess(row[1] - sine) for sine in sines]

    def transmission_all_round(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is the crank's angle, the least sine, and a weight."""
        return [row[2] * excess(row[1] - sine) for sine in self.family.construct(n, row[0])[1]]

    def sizes(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is the shortest and the longest length, the box of the pivots, and a weight."""
        joints, misses = self.joints(n, place), []
        for first, second in self.family.spans(self.traced):
            length = abs(joints[first] - joints[second])
            misses.append(excess(length - row[1]) - (0.0 if second == TRACER else excess(row[0] - length)))
        misses += beyond((joints[pivot] for pivot in self.family.links[GROUND]), row[2:6])
        return [row[6] * miss for miss in misses]

    def pins(self, n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
        """The row is a share of the way to the next target, a further travel, the moving pins' box, and a weight."""
        joints, links = self.joints(n, place + row[0] * (following - place) + row[1]), self.family.links
        names = links[self.family.carrier] if self.kind == "poses" else joints.keys() - {*links[GROUND], TRACER}
        return [row[6] * miss for miss in beyond((joints[name] for name in sorted(names)), row[2:6])]


def order(n: Numbers, place: Any, following: Any, row: Sequence[Any]) -> list[Any]:
    """The row is the least step from one target to the next, the greatest travel, and a weight."""
    return [row[2] * (excess(row[0] - (following - place)) - excess(following - row[1]))]
