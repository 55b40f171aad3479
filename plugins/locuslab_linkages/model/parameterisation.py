"""A linkage by regular dimensions, as calibration needs them.

A link has the distance between its first two pins, and each further pin's coordinates along and across that line.
Three distances would be singular where the pins are in line. A tracer has none, since it moves nothing.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from locuslab.plugin import Dimension, Values, mechanics

from .design import Design
from .graph import GROUND, Attachment, Structure
from .plane import xy
from .shapes import Place


class PinFrame(NamedTuple):
    """The axes within a link from its first pin towards its second, in which its other pins are measured."""

    origin: Place
    direction: Place
    pins: tuple[tuple[Attachment, str, str], ...]
    """Each pin after the first, with the names of its dimensions along and across. The second has none across."""


class Parameterisation:
    """A design described by a minimal set of dimensions that is nowhere singular."""

    def __init__(self, design: Design) -> None:
        self._design, structure = design, design.structure
        self._values: dict[str, float] = {}
        self._joints: dict[str, str] = {}
        self.meanings: dict[str, str] = {}
        """What each coordinate of a pin is, in words."""
        self._names = {frozenset(ends): name for name, (_, *ends) in structure.spans.items()}
        attachments = {attachment: complex(*place) for attachment, place in design.attachments().items()}
        frames = []
        for link, body in structure.links.items():
            pins = [Attachment(link, joint) for joint in body.joints if structure.is_pin(joint)]
            if len(pins) > 1:
                frames.append(self._frame({pin: attachments[pin] for pin in pins}))
        self._values |= {name: float(design.dimensions[name]) for name in structure.offsets}
        self.constants = {"design.": design, "frames.": tuple(frames)}  # no dimension's name has a dot

    def _frame(self, pins: Mapping[Attachment, complex]) -> PinFrame:
        (first, origin), *others = pins.items()
        second = next((pin for pin, place in others if place != origin), None)
        direction = (pins[second] - origin) / abs(pins[second] - origin) if second else 1 + 0j
        named, aim = [], second.joint if second else "the right"
        for pin, place in others:
            local = (place - origin) / direction
            along, across = f"{pin.link} {pin.joint} along", f"{pin.link} {pin.joint} across"
            if pin == second:
                along, across = self._names.get(frozenset((first.joint, pin.joint)), f"{first.joint}-{pin.joint}"), ""
                self._values[along] = float(self._design.dimensions.get(along, local.real))
            else:
                self._values |= {along: local.real, across: local.imag if abs(local.imag) > 1e-13 * abs(local) else 0.0}
                self._joints |= {along: pin.joint, across: pin.joint}
                self.meanings[along] = f"How far {pin.joint} is ahead of {first.joint}, looking towards {aim}"
                self.meanings[across] = f"How far {pin.joint} is to the left, looking from {first.joint} towards {aim}"
            named.append((pin, along, across))
        return PinFrame(xy(origin), xy(direction), tuple(named))

    def dimensions(self, tolerance: float, own: Mapping[str, float]) -> dict[str, Dimension]:
        """The dimensions by name, with their `own` tolerances or else the general one.

        A coordinate has the widest tolerance of the distances that place its pin.
        """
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
        """The place of each attachment in its link's frame, when the dimensions have these values."""
        return _attachments(Values({**self.constants, **values}))


def _attachments(p: Values) -> dict[Attachment, Place]:
    design = p["design."]
    attachments = design._replace(
        dimensions=design.dimensions | {name: p[name] for name in design.structure.offsets}
    ).attachments()
    for origin, direction, pins in p["frames."]:
        frame = mechanics.PlanarTransform(direction, origin)
        for pin, along, across in pins:
            attachments[pin] = frame.apply((p[along], p[across] if across else 0.0))
    return attachments


def marker_places(structure: Structure) -> dict[str, tuple[str, str]]:
    """Return the link and the joint of each place for a marker: the tracers, the other joints, and then the links."""
    links = {link: body.joints for link, body in structure.links.items() if link != GROUND}
    moving = [joint for joint in structure.chains if joint not in structure.links[GROUND].joints]
    driven = links.get(structure.input, ())  # a pin of the input says nothing of the other links
    places = {
        joint: (next(link for link, own in links.items() if joint in own), joint)
        for joint in sorted(
            moving, key=lambda joint: (structure.is_pin(joint), structure.is_pin(joint) and joint in driven)
        )
    }
    return places | {link: (link, own[0]) for link, own in links.items() if link not in places}


def marker_pose(x: Values, p: Values, name: str) -> mechanics.RigidTransform:
    """Return the axes of a marker's link, moved to its joint. `p` is as for `parameterised_residuals`."""
    design: Design = p["design."]
    (link, joint), configuration = marker_places(design.structure)[name], design.at(x, _attachments(p))
    rotation = mechanics.Quaternion.about((0.0, 0.0, 1.0), configuration.angle(link))
    return mechanics.RigidTransform(rotation, (*configuration.joint(joint), 0.0))


def parameterised_residuals(x: Values, p: Values) -> list[Any]:
    """The constraints' residuals, where `p` has a `Parameterisation`'s constants and the values of its dimensions."""
    design: Design = p["design."]
    return design.residuals(design.at(x, _attachments(p)))
