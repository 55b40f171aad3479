"""The dial of the input: a ring for each side of the dead points, with the travel, the margins, and every station."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    Around,
    Ask,
    Canvas,
    Changes,
    Curve,
    Floats,
    Handle,
    Item,
    Label,
    Marker,
    Number,
    Point,
    Scene,
    StudyError,
    Tone,
    round_up,
    rounded,
)

from ..model.circuit import Circuit
from ..model.stations import MARGIN, POSE, Station
from ..poses import stored_pose
from ..result import Calibrated
from .marks import CIRCUIT, NAMES, SHAPES, colour_of

_INNERMOST, _WIDEST_GAP = 0.45, 0.2
_OPEN = math.radians(300)  # the sweep of an input that does not go round
_NEAR_RING = 0.14
_TICKS = 1.09, 1.14
_EXTENT = [(-1.16, -1.16), (1.16, 1.16)]
_HINT = "Click the ring to add a pose. Drag to move one, right-click to remove it."


class Dial:
    """Draws the dial of a calibration with one input, and turns clicks and drags on it into changes of the plan."""

    def __init__(self, result: Calibrated) -> None:
        assert isinstance(result.reach, Circuit)
        self._result, self._circuit, self._scale = result, result.reach, result.scales[0]
        self._sides = result.reach.sides
        self._gap = min(_WIDEST_GAP, (1 - _INNERMOST) / len(self._sides))
        self._poses = [station for station in result.plan.stations if station.kind == POSE]
        travel = [end for side in self._sides for end in (side.low, side.high)]
        inputs = self._scale.shown(np.array([*travel, *(each.inputs[0] for each in self._poses)])) / self._scale.factor
        low, high = float(inputs.min()), float(inputs.max())
        # A short travel is spread over the whole face, as a slide's is, or its poses could not be told apart.
        self._round = self._scale.period > 0 and (
            self._sides[0].endless or high - low > self._scale.period / 3 or np.ptp(travel[:2]) > self._scale.period / 3
        )
        self._ends = (
            (0.0, self._scale.period) if self._round else (low - 0.05 * (high - low), high + 0.05 * (high - low))
        )
        self._zero, self._sweep = (0.0, math.tau) if self._round else ((math.pi + _OPEN) / 2, -_OPEN)

    def _radius(self, side: int) -> float:
        return 1 - self._gap * min(side, len(self._sides) - 1)

    def _place(self, value: Any, radius: float) -> Floats:
        value = value if self._round else self._scale.shown(value) / self._scale.factor
        angle = self._zero + self._sweep * (value - self._ends[0]) / (self._ends[1] - self._ends[0])
        return radius * np.stack([np.cos(angle), np.sin(angle)], axis=-1)

    def _value(self, place: Floats) -> float:
        """Return the input at a place on the dial, in the study's unit, rounded to what the pointer can aim at."""
        (low, high), middle = self._ends, self._zero + self._sweep / 2
        share = 0.5 + math.remainder(math.atan2(place[1], place[0]) - middle, math.tau) / self._sweep
        shown = float(self._scale.shown(low + (high - low) * min(max(share, 0.0), 1.0)))
        return rounded(shown, (high - low) * self._scale.factor / 360)

    def _arc(self, low: float, high: float, radius: float) -> Floats:
        return self._place(
            np.linspace(low, high, 2 + int(120 * min((high - low) / (self._ends[1] - self._ends[0]), 3))), radius
        )

    def _face(self) -> Iterator[Item]:
        (low, high), scale = self._ends, self._scale
        if self._round:
            ticks = np.arange(12) * scale.period / 12
        else:
            step = round_up((high - low) * scale.factor / 9) / scale.factor
            ticks = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
        for tick in ticks.tolist():
            yield Curve([self._place(tick, radius) for radius in _TICKS], Tone.MUTED, 1.0)
            yield Label(
                self._place(tick, _TICKS[0]),
                scale.words(tick).removesuffix(f" {scale.unit}"),
                away=self._place(tick, 1),
            )
        for number, (side, (below, above)) in enumerate(zip(self._sides, self._result.plan.margins)):
            radius, room = self._radius(number), side.high - side.low
            yield Curve(self._arc(low, high, radius), Tone.GUIDE, 1.0, dashed=True)
            used = side.shared_with(*stroke) if (stroke := self._circuit.mechanism.stroke) else None
            yield Curve(self._arc(side.low, side.high, radius), CIRCUIT, 1.2 if used else 3.0, legend="Travel")
            if used:
                yield Curve(self._arc(*used, radius), CIRCUIT, 5.0, legend="Working stroke")
            for start, end in ((side.low, side.low + min(below, room)), (side.high - min(above, room), side.high)):
                if end > start:
                    yield Curve(self._arc(start, end, radius), Tone.SECOND, 9.0, legend="Margin")

    def _marker(self, station: Station) -> Marker:
        at = self._place(station.inputs[0], self._radius(station.side))
        if station.reason:
            return Marker(at, "cross", Tone.FAULT, "Refused")
        return Marker(at, SHAPES[station.kind], colour_of(station), NAMES[station.kind], station.point)

    def _stations(self) -> Iterator[Item]:
        plan = self._result.plan
        for station in plan.spare:
            at, radius = station.inputs[0], self._radius(station.side)
            yield Curve([self._place(at, radius + by) for by in (-0.04, 0.04)], Tone.MUTED, 1.2)
        read = {station.point.arc for station in plan.taken if station.point and station.kind != POSE}
        for limit in self._circuit.limits():
            if limit.point and limit.point.arc not in read:
                marker = self._marker(limit)
                yield Marker(marker.position, marker.shape, Tone.MUTED, marker.legend, marker.point)
        yield from map(self._marker, plan.stations)
        inner = self._radius(len(self._sides)) - 0.16
        for measurements in self._result.machines.values():
            for station in measurements.refusals:
                yield Marker(self._place(station.inputs[0], inner), "triangle", Tone.FAULT, "Machine refuses")
        readings = self._result.readings
        if readings and not self._result.simulated:
            for inputs in {inputs for _, inputs in readings.refusals if inputs}:
                yield Marker(self._place(inputs[0], inner), "triangle", Tone.FAULT, "Machine refuses")

    def _listed(self) -> list[tuple[Station, Any]]:
        """Return the poses that an edit keeps, each as the study states it. A pool's refusals are not among them."""
        stated = self._result.settings.plan.poses is not None
        kept = [station for station in self._poses if stated or not station.reason]
        return [(each, stored_pose([round(each.inputs[0] * self._scale.factor, 6) + 0.0], each.side)) for each in kept]

    def _with(self, old: Station | None, new: Any = None) -> Changes:
        poses = [new if station is old else stored for station, stored in self._listed()]
        if not any(station is old for station, _ in self._listed()):
            poses.append(new)
        return {"plan.poses": [pose for pose in poses if pose is not None], "plan.choose": None}

    def _within_travel(self, shown: float, number: int) -> float:
        """Return the value nearest to `shown` that a side offers within its margins."""
        side, (below, above), factor = self._sides[number], self._result.plan.margins[number], self._scale.factor
        value = float(side.passes(np.array([shown / factor]))[0, 0])
        step = 10.0 ** math.floor(math.log10((side.high - side.low) * factor / 200))
        low, high = (
            math.floor((side.low + below) * factor / step + 1),
            math.ceil((side.high - above) * factor / step - 1),
        )
        if side.endless or low * step <= value * factor <= high * step:
            return shown
        if low > high:
            raise StudyError("The margins leave no travel")
        return self._scale.cell((low if value * factor < low * step else high) * step / factor)

    def _drag(self, station: Station, start: Floats, now: Floats) -> Changes:
        side = min(station.side, len(self._sides) - 1)
        return self._with(station, stored_pose([self._within_travel(self._value(now), side)], side))

    def _ask(self, station: Station) -> Ask:
        def apply(text: str) -> Changes:
            return self._with(station, stored_pose([Number(0, unit=self._scale.unit).from_text(text)], station.side))

        return Ask(self._scale.heading, f"{self._scale.cell(station.inputs[0]):g}", apply)

    def _handles(self) -> Iterator[Handle]:
        for number, station in enumerate(self._poses, 1):
            state = f"{station.reason}. {station.detail}" if station.reason else ""
            yield Handle(
                f"pose {number}",
                self._place(station.inputs[0], self._radius(station.side)),
                partial(self._drag, station),
                ": ".join(filter(None, (self._scale.words(station.inputs[0]), state))),
                Around((0, 0, 0), (0, 0, 1)),
                "grip",
                rounds="place",
                typed=partial(self._ask, station),
                removal=partial(self._with, station),
            )

    def click(self, place: Floats) -> Changes:
        """Return the changes that add a pose where a ring is clicked. Raises `StudyError` outside the travel."""
        misses = [abs(math.hypot(*place[:2]) - self._radius(number)) for number in range(len(self._sides))]
        number, shown = int(np.argmin(misses)), self._value(place)
        if misses[number] > _NEAR_RING:
            return {}
        if self._within_travel(shown, number) != shown:
            reached = np.isfinite(self._sides[number].within(np.array([shown / self._scale.factor]))[0])
            why = f"is within the {MARGIN}" if reached else "is beyond the travel"
            raise StudyError(f"{self._scale.with_unit(f'{shown:g}')} {why}")
        return self._with(None, stored_pose([shown], number))

    def needle(self, point: Point) -> Sequence[Item]:
        """Return the needle that shows the cursor's input."""
        radius, value = self._radius(self._circuit.side_at(point)), point[self._result.model.mechanism.inputs[0]]
        return [
            Curve(np.outer([0, radius - 0.05], self._place(value, 1)), Tone.DRIVEN, 2.0),
            Marker((0, 0), "dot", Tone.DRIVEN),
        ]

    def scene(self) -> Scene:
        return Scene([*self._face(), *self._stations(), *self._handles()], True, caption=_HINT, extent=_EXTENT)


def canvas(result: Calibrated) -> Canvas:
    dial = Dial(result)
    return Canvas(
        f"Dial of the {result.scales[0].heading.replace('Input', 'input', 1).removesuffix(' (°)')}",
        dial.scene(),
        dial.needle,
        dial.click,
    )
