"""The links, slots and pins of a pose, their lengths, and the grips by which the pointer moves them."""

import cmath
import itertools
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from locuslab.plugin import (
    Changes,
    Colour,
    Curve,
    Drive,
    Floats,
    Handle,
    Item,
    Label,
    Link,
    Pin,
    Slot,
    StudyError,
    Tone,
)

from ..model import GROUND, Structure
from ..model.plane import cross, nearest_on, xy
from .pose import LinkagePose

_SHORTEST = 1e-3  # of its length before the drag


@lru_cache(maxsize=64)
def layers(structure: Structure) -> dict[str, int]:
    """Give each link a layer, so that links that share a joint have different ones. The input is in the first."""
    found: dict[str, int] = {}
    for link in sorted(
        structure.links.keys() - {GROUND}, key=lambda name: (name != structure.input, name != structure.output, name)
    ):
        taken = {
            found.get(other.link)
            for attachment in structure.attachments[link]
            for other in structure.attachments_at[attachment.joint]
        }
        found[link] = next(layer for layer in itertools.count() if layer not in taken)
    return found


def roles(pose: LinkagePose, culprits: Collection[str] = ()) -> dict[str, Colour]:
    """Return the colours of the parts that have a role: the output, the inputs, and those that are at fault."""
    inputs = dict.fromkeys(pose.design.inputs, Tone.DRIVEN)
    return {pose.structure.output: Tone.SECOND, **inputs, **dict.fromkeys(culprits, Tone.FAULT)}


def parts(pose: LinkagePose, culprits: Collection[str] = (), locked: Collection[str] = ()) -> Iterator[Item]:
    """Yield the links, slots and pins of a pose. `locked` holds paths of settings."""
    structure, joints, tones = pose.structure, pose.joints, roles(pose, culprits)

    def tone(name: str, otherwise: Colour = Tone.FIRST) -> Colour:
        return tones.get(name, otherwise)

    for link, layer in layers(structure).items():
        colour = tone(link, tone(structure.blocks.get(link, link)))
        if link not in structure.blocks or len(structure.links[link].joints) > 1:
            yield Link([*map(xy, pose.outline(link))], colour, layer, name=link)
        for attachment in (
            attachment for attachment in structure.attachments[link] if attachment.slot
        ):  # an arm that carries the slot
            line = pose.slots[attachment.slot]
            arms = ((at, line.nearest(at)) for at in pose.outline(link))
            yield Link([*map(xy, min(arms, key=lambda arm: abs(arm[1] - arm[0])))], colour, layer, name=link)
    for name, (joint, on, block, _) in structure.slots.items():
        line, holder = pose.slots[name], tone(on, tone(structure.blocks.get(on, on)))
        track = Tone.MUTED if on == GROUND and block else tone(name, Tone.MUTED if on == GROUND else holder)
        rider = xy(joints[joint]) if block else None
        yield Slot(
            [*map(xy, line.points)],
            track,
            rider,
            tone(block or name, tone(name)),
            layers(structure).get(on),
            name,
        )
    for joint, place in joints.items():
        yield Pin(xy(place), joint, joint in structure.links[GROUND].joints, f"joints.{joint}" in locked)


def ghost(pose: LinkagePose, colour: Colour) -> Iterator[Item]:
    """Yield the faint links of a pose that is shown beside the cursor's."""
    return (Link([*map(xy, pose.outline(link))], colour, ghost=True) for link in layers(pose.structure))


def lengths(pose: LinkagePose, path_of: Callable[[str], str], locked: Collection[str]) -> Iterator[Item]:
    """A label for each distance, outside its plate or else away from the middle of the linkage."""
    structure, joints = pose.structure, pose.joints
    middle = sum(joints.values()) / max(len(joints), 1)
    for name, (link, *ends) in structure.spans.items():
        first, second = (joints[joint] for joint in sorted(ends, key=lambda joint: len(structure.chains[joint])))
        along, length = second - first, pose.design.dimensions[name]
        own = [joints[joint] for joint in structure.links[link].joints]
        spots = [first + share * along for share in (0.5, 0.75, 0.25)]  # a joint in line may be at the middle
        centre = next((spot for spot in spots if min(abs(spot - at) for at in own) > 0.1 * length), spots[0])
        inside = cross(along, sum(own) / len(own) - centre)
        inside = inside if abs(inside) > 1e-6 * length**2 else cross(along, middle - centre)
        if link == GROUND:
            yield Curve([xy(first), xy(second)], Tone.MUTED, 1.0, dashed=True)
        label, handle = _label(name, path_of(name), length, centre, along, along * (-1j if inside >= 0 else 1j), locked)
        # Between three pivots a line crosses the links, whose own length its label could be taken for.
        yield from (replace(label, text=name) if link == GROUND and len(own) > 2 else label, handle)
    for name, slot in structure.offsets.items():
        line, offset = pose.slots[slot], pose.design.dimensions[name]
        if offset and len(line.points) == 2 and (holders := structure.links[structure.slots[slot].on].joints):
            first = joints[holders[0]]
            foot = first + 1j * line.direction * cross(line.direction, line.start - first)
            yield Curve([xy(first), xy(foot), xy(nearest_on(line.start, line.end, foot))], Tone.MUTED, 1.0, dashed=True)
            yield from _label(
                name, path_of(name), offset, (first + foot) / 2, 1j * line.direction, -line.direction, locked, -math.inf
            )


def names(pose: LinkagePose) -> Iterator[Label]:
    """Yield each moving link's name: in the middle of a plate, or beside a bar on the side without its length."""
    middle = sum(pose.joints.values()) / max(len(pose.joints), 1)
    for link in layers(pose.structure):
        corners = pose.outline(link)
        centre, along = sum(corners) / len(corners), corners[-1] - corners[0]
        away = along * (1j if cross(along, middle - centre) >= 0 else -1j) if len(corners) == 2 else -1j
        yield Label(xy(centre), link, away=(0, 0) if len(corners) > 2 else xy(away))


def _label(
    name: str,
    path: str,
    value: float,
    centre: complex,
    along: complex,
    away: complex,
    locked: Collection[str],
    least: float = 0.0,
) -> tuple[Label, Handle]:
    def drag(start: Floats, now: Floats) -> Changes:
        """The label is about at the middle, so it keeps up with the pointer if the length grows by twice the move."""
        if path in locked:
            raise StudyError(f"{name} is locked")
        move = (complex(*(now - start)[:2]) * along.conjugate()).real / abs(along)
        return {path: max(value + 2 * move, least or _SHORTEST * value)}

    hint, typed = (f"{name} is locked", None) if path in locked else (f"Change {name}", path)
    label = Label(xy(centre), "", value, xy(away), path, path in locked)
    return label, Handle(f"{path} label", xy(centre), drag, hint, style="grip", label=path, typed=typed)


def drives(pose: LinkagePose) -> Iterator[Handle]:
    """Yield the handles by which the input and the output can be taken hold of, anywhere along them."""
    structure = pose.structure
    for role, name in (("input", structure.input), ("output", structure.output)):
        if (role == "input" or name != structure.input) and (handle := grip(pose, name, role, f"the {role}")):
            yield handle


def grip(pose: LinkagePose, part: str, name: str, words: str) -> Handle | None:
    """Return the handle along a link, a slot or a cylinder whose drag gives a `Drive` of that part."""
    structure = pose.structure
    if part in structure.slots:
        line = pose.slots[part]
        path, drag, verb = line.points, partial(_slide, part, pose.values[part], line.direction), "Slide"
    elif part in structure.cylinders:
        path = [pose.joints[eye] for eye in structure.cylinders[part]]
        drag, verb = partial(_slide, part, pose.values[part], (path[1] - path[0]) / pose.values[part]), "Extend"
    elif part in structure.links and len(path := pose.outline(part)) > 1:
        about = pose.joints[structure.pivot(part) or structure.links[part].joints[0]]
        path, drag, verb = path + path[: len(path) > 2], partial(_turn, part, pose.values[part], about), "Turn"
    else:
        return None
    return Handle(name, xy(sum(path[:2]) / 2), drag, f"{verb} {words}", style="grip", path=[*map(xy, path)])


def _slide(name: str, travel: float, direction: complex, start: Floats, now: Floats) -> Drive:
    return Drive(name, travel + (complex(*(now - start)[:2]) * direction.conjugate()).real)


def _turn(name: str, angle: float, about: complex, start: Floats, now: Floats) -> Drive:
    return Drive(name, angle + cmath.phase((complex(*now[:2]) - about) * (complex(*start[:2]) - about).conjugate()))
