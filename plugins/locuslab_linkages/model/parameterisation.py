"""A linkage by regular dimensions, as calibration needs them.

A link has the distance between its first two pins, and each further pin's coordinates along and across that line.
Three distances would be singular where the pins are in line. A tracer has none, since it moves nothing.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from locuslab.plugin import Dimension, Values

from .design import Design
from .equations import Configuration
from .graph import Attachment
from .plane import xy
from .shapes import Place, turned


class PinFrame(NamedTuple):
    origin: Place
    direction: Place
    pins: tuple[tuple[Attachment, str, str], ...]
    """With the names of their dimensions, along and across. The second pin has only the first."""


class Parameterisation:
    def __init__(self, design: Design) -> None:
        self._design, structure = design, design.structure
        self._values: dict[str, float] = {}
        self._joints: dict[str, str] = {}
        self._names = {frozenset(ends): name for name, (_, *ends) in structure.spans.items()}
        attachments = {attachment: complex(*place) for attachment, place in design.attachments().items()}
        frames = []
        for link, body in structure.links.items():
            pins = [Attachment(link, joint) for joint in body.joints if len(structure.attachments_at[joint]) > 1]
            frames += [self._frame({pin: attachments[pin] for pin in pins})] if len(pins) > 1 else []
        self._values |= {name: float(design.dimensions[name]) for name in structure.offsets}
        self.constants = {"design.": design, "frames.": tuple(frames)}  # no dimension's name has a dot

    def _frame(self, pins: Mapping[Attachment, complex]) -> PinFrame:
        (first, origin), *others = pins.items()
        second = next((pin for pin, place in others if place != origin), None)
        direction = (pins[second] - origin) / abs(pins[second] - origin) if second else 1 + 0j
        named = []
        for pin, place in others:
            local = (place - origin) / direction
            along, across = f"{pin.link} {pin.joint} along", f"{pin.link} {pin.joint} across"
            if pin == second:
                along, across = self._names.get(frozenset((first.joint, pin.joint)), f"{first.joint}-{pin.joint}"), ""
                self._values[along] = float(self._design.dimensions.get(along, local.real))
            else:
                self._values |= {along: local.real, across: local.imag if abs(local.imag) > 1e-13 * abs(local) else 0.0}
                self._joints |= {along: pin.joint, across: pin.joint}
            named.append((pin, along, across))
        return PinFrame(xy(origin), xy(direction), tuple(named))

    def dimensions(self, tolerance: float, own: Mapping[str, float]) -> dict[str, Dimension]:
        """A coordinate has the widest tolerance of the distances that place its pin."""
        structure = self._design.structure

        def widest(name: str) -> float:
            placement = [span for span, (_, _, joint) in structure.spans.items() if joint == self._joints.get(name)]
            return max(own.get(span, tolerance) for span in placement or [name])

        signed = {*self._joints, *structure.offsets}
        return {
            name: Dimension(value, tolerance=widest(name), positive=name not in signed)
            for name, value in self._values.items()
        }

    def attachments(self, values: Mapping[str, float]) -> dict[Attachment, Place]:
        return _attachments(Values({**self.constants, **values}))


def _attachments(p: Values) -> dict[Attachment, Place]:
    design = p["design."]
    attachments = design._replace(
        dimensions=design.dimensions | {name: p[name] for name in design.structure.offsets}
    ).attachments()
    for (x, y), direction, pins in p["frames."]:
        for pin, along, across in pins:
            u, v = turned((p[along], p[across] if across else 0.0), direction)
            attachments[pin] = x + u, y + v
    return attachments


def parameterised_residuals(x: Values, p: Values) -> list[Any]:
    return Configuration(p["design."], x, _attachments(p)).gaps()
