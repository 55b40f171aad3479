"""Cylinders, gears, belts, racks and springs, as they are drawn in a pose."""

import cmath
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from locuslab.plugin import Colour, Curve, Floats, Item, Link, Tone

from ..forces.loading import GasSpring, Spring
from ..model import Gear
from ..model.plane import xy
from .bodies import roles
from .pose import LinkagePose

_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 73))
_BARREL = 0.8  # of the closed length
_COILS = np.array([0, 0.15, *(np.linspace(0.175, 0.825, 14) + 1j * (-1) ** np.arange(14)), 0.85, 1])
_COIL_RADIUS = 0.022  # of the size


def points(places: Sequence[complex] | np.ndarray) -> Floats:
    """Return some complex places as an (n, 2) array."""
    return np.column_stack([np.real(places), np.imag(places)])


def _shortest(pose: LinkagePose, joints: Sequence[str]) -> float:
    """The least distance between two joints in the motion."""
    first, second = joints
    return min(abs(pose.joints[second] - pose.joints[first]), float(abs(pose.paths[second] - pose.paths[first]).min()))


def _strut(pose: LinkagePose, joints: Sequence[str], name: str, kind: str, colour: Colour, width: float) -> list[Item]:
    """A barrel from the first eye, in which a rod from the second slides."""
    first, second = (pose.joints[joint] for joint in joints)
    barrel = _BARREL * max(_shortest(pose, joints), 0.4 * abs(second - first))
    mouth = first + cmath.rect(barrel, cmath.phase(second - first))
    return [
        Link([xy(mouth), xy(second)], Tone.GUIDE, name=name, kind=kind, width=0.45 * width),
        Link([xy(first), xy(mouth)], colour, name=name, kind=kind, width=width),
    ]


def cylinders(pose: LinkagePose, culprits: Collection[str] = ()) -> Iterator[Item]:
    """Yield each cylinder's barrel and rod."""
    tones = roles(pose, culprits)
    for name, eyes in pose.structure.cylinders.items():
        yield from _strut(pose, eyes, name, "Cylinder", tones.get(name, Tone.MUTED), 1.45)


def springs(pose: LinkagePose, parts: Sequence[Spring | GasSpring]) -> Iterator[Item]:
    """Yield a coil for each spring, and a strut for each damper and gas spring."""
    for spring in parts:
        if isinstance(spring, GasSpring) or not spring.stiffness:
            kind = "Gas spring" if isinstance(spring, GasSpring) else "Damper"
            yield from _strut(pose, spring.joints, spring.name, kind, Tone.MUTED, 1.0)
            continue
        first, second = (pose.joints[joint] for joint in spring.joints)
        across = cmath.rect(_COIL_RADIUS * pose.kinematics.size, cmath.phase(1j * (second - first)))
        coil = first + (second - first) * _COILS.real + across * _COILS.imag
        yield Curve(points(coil), Tone.INK, 1.6, name=spring.name, kind="Spring")


def circles(pose: LinkagePose, radii: Mapping[str, float]) -> Iterator[Curve]:
    """Yield the wheels and rollers that are drawn round joints."""
    for joint, radius in radii.items():
        yield Curve(points(pose.joints[joint] + radius * _CIRCLE), Tone.MUTED, 4.0, name=joint, kind="Circle round")


def gear_lines(pose: LinkagePose, gear: Gear) -> Iterator[tuple[np.ndarray, bool]]:
    """Yield a gear's pitch circles and lines, each with whether it is dashed. A circle's dashes turn with its link."""
    if gear.kind == "coupling":
        return
    for link, centre, radius in zip((gear.first, gear.second), gear.centres, gear.radii(pose.joints)):
        yield pose.joints[centre] + radius * pose.frame(link)[1] * _CIRCLE, True
    if gear.kind == "belt":
        yield from ((np.array(strand), False) for strand in gear.strands(pose.joints))
    elif gear.kind == "rack":
        line, travel = pose.slots[gear.second], pose.values[gear.second]
        ends = np.array([travel, travel] if pose.branch is None else [f(pose.branch[gear.second]) for f in (min, max)])
        offsets = (ends - travel + abs(gear.ratio) * np.array([-1, 1])) * (1 if gear.rolls else -1)
        yield gear.pitch_point(pose.joints, line.direction) + offsets * line.direction, True


def gears(pose: LinkagePose, parts: Sequence[Gear]) -> Iterator[Curve]:
    """Yield the pitch circles of gears and pulleys, the runs of belts, and the pitch lines of racks."""
    for gear in parts:
        for line, dashed in gear_lines(pose, gear):
            yield Curve(points(line), Tone.INK, 1.3, dashed, name=gear.name, kind=gear.kind.capitalize())
