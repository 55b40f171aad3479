"""From a study's settings to its `Design` and its drawn pose, checking that the parts go together."""

import cmath
import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from locuslab.plugin import Floats, StudyError, Values, suggestion

from ..model import GROUND, Design, LinkShape, SlotAxis, SlotJoint, Structure, offset_of, structure_of, unknowns
from ..model.plane import cross, xy
from .lengths import Pair, ShapeBuilder, StatedLength, is_offset, pair_of, stated_lengths


def links_of(p: Values) -> dict[str, Sequence[str]]:
    """Return the joints of each link, the ground included."""
    return {GROUND: (), **vars(p.links)}


def variables_of(p: Values) -> Sequence[str]:
    """Return the names of the links and slots that are variables."""
    return unknowns(p.links, vars(p.slots))


def default_input(links: Mapping[str, Sequence[str]], variables: Sequence[str]) -> str:
    """The first link that is pinned to the ground, or failing that the first slot or link."""
    ground = set(links.get(GROUND, ()))
    cranks = (name for name in variables if not ground.isdisjoint(links.get(name, ())))
    return next(cranks, next(iter(sorted(variables, key=links.__contains__)), ""))


def locked_pairs(p: Values) -> dict[Pair, str]:
    """Return each pair of joints whose distance is locked, with its entry of `locked`."""
    try:
        return {pair_of(entry, links_of(p)): entry for entry in p.locked if not (entry in p.joints or is_offset(entry))}
    except StudyError as error:
        raise StudyError(f"{error.key!r} is no joint, and {error.cause}", "locked") from None


def _known(name: str, names: Collection[str], kind: str, key: str) -> None:
    if name not in names:
        raise StudyError(f"there is no {kind} {name!r}{suggestion(name, names)}", key)


def _check(p: Values, links: Mapping[str, Sequence[str]]) -> None:
    for name, joints in links.items():
        for joint in joints:
            _known(joint, vars(p.joints), "joint", f"links.{name}")
        if len(set(joints)) < len(joints):
            raise StudyError("lists a joint twice", f"links.{name}")
        if not joints and name != GROUND:
            raise StudyError("has no joint", f"links.{name}")
    held: dict[str, str] = {}
    for name, slot in vars(p.slots).items():
        key = f"slots.{name}"
        if name in links:
            raise StudyError("is also the name of a link", key)
        _known(slot.joint, vars(p.joints), "joint", f"{key}.joint")
        _known(slot.on, links, "link", f"{key}.on")
        if slot.joint in links[slot.on]:
            raise StudyError(f"{slot.joint} is fixed in {slot.on}, so it cannot slide there", key)
        if slot.block is not None:
            _known(slot.block, [link for link in links if link != GROUND], "moving link", f"{key}.block")
            if slot.joint not in links[slot.block] or slot.block in held:
                cause = "is already the block of another slot" if slot.block in held else f"has no joint {slot.joint}"
                raise StudyError(f"{slot.block} {cause}", f"{key}.block")
            held[slot.block], carrier = slot.on, slot.on
            while carrier in held:
                if (carrier := held[carrier]) == slot.on:
                    raise StudyError("closes a ring of blocks that slide in each other", f"{key}.block")


def _drawn(p: Values) -> dict[str, complex]:
    return {name: complex(x, y) for name, (x, y) in vars(p.joints).items()}


def _angle(joints: Sequence[str], drawn: Mapping[str, complex]) -> float:
    return cmath.phase(drawn[joints[1]] - drawn[joints[0]]) if len(joints) > 1 else 0.0


def shapes_of(p: Values) -> tuple[dict[str, LinkShape], dict[str, float]]:
    """The bodies and their dimensions. Raises `StudyError`."""
    links, drawn = links_of(p), _drawn(p)
    _check(p, links)
    # The ground is laid out from its first pivot towards its second: locked ones, so that no length moves them.
    pivots = sorted(links[GROUND], key=lambda joint: joint not in p.locked)
    links[GROUND] = pivots[:1] + sorted(pivots[1:], key=lambda joint: drawn[joint] == drawn[pivots[0]])
    # A locked length counts as stated, so that it is among the dimensions and no other one changes it.
    locked = {
        pair: StatedLength(key, abs(drawn[min(pair)] - drawn[max(pair)])) for pair, key in locked_pairs(p).items()
    }
    builder = ShapeBuilder(
        drawn, {pair: each for pair, each in locked.items() if each.length} | stated_lengths(vars(p.lengths), links)
    )
    bodies, offsets = {name: builder.body(name, joints) for name, joints in links.items()}, _drawn_offsets(p)
    for table, keys in (("lengths", p.lengths), ("locked", p.locked)):
        for key in filter(is_offset, keys):
            _known(key, offsets, "dimension", table)
    return bodies, builder.dimensions | {key: vars(p.lengths).get(key, offset) for key, offset in offsets.items()}


def _drawn_offsets(p: Values) -> dict[str, float]:
    """Return the slots' offsets as drawn. On a ground without pivots, they count from the world's origin."""
    offsets = {}
    for name, slot in vars(p.slots).items():
        first = next((complex(*p.joints[joint]) for joint in links_of(p)[slot.on]), 0j)
        away = complex(*p.joints[slot.joint]) - first
        offset = cross(cmath.rect(1, math.radians(slot.angle)), away)
        offsets[offset_of(name)] = offset if abs(offset) > 1e-13 * abs(away) else 0.0
    return offsets


def design_of(p: Values) -> Design:
    """Return the design that a study's settings state."""
    (bodies, dimensions), drawn = shapes_of(p), _drawn(p)
    slots = tuple([(name, SlotJoint(slot.joint, slot.on, slot.block)) for name, slot in vars(p.slots).items()])
    input = p.input or default_input(
        links_of(p), [name for name in variables_of(p) if name != p.output] or variables_of(p)
    )
    output = p.output if p.output not in (None, input) else ""
    structure = structure_of(tuple(drawn), tuple(bodies.items()), slots, input, output)
    slot_axes, offsets = {}, _drawn_offsets(p)
    for name, slot in vars(p.slots).items():
        joints = bodies[slot.on].joints if slot.on != GROUND else ()
        angle = _angle(joints, drawn)
        origin = (drawn[slot.joint] - (drawn[joints[0]] if joints else 0)) * cmath.rect(1, -angle)
        turn = _angle(bodies[slot.block].joints, drawn) - angle if slot.block else 0.0
        direction = cmath.rect(1, math.radians(slot.angle) - angle)
        slot_axes[name] = SlotAxis(xy(origin - 1j * offsets[offset_of(name)] * direction), xy(direction), turn)
    pivots = bodies[GROUND].joints
    origin, way = drawn[pivots[0]] if pivots else 0j, cmath.rect(1, _angle(pivots, drawn))
    return Design(
        structure, dimensions, xy(origin), xy(way), slot_axes, {name: xy(drawn[name]) for name in structure.anchors}
    )


def drawn_place(p: Values, structure: Structure) -> Floats:
    """The links' angles and the slots' travels as they are drawn, or as `[pose]` has them."""
    drawn = _drawn(p)
    place = {name: 0.0 if name in p.slots else _angle(structure.links[name].joints, drawn) for name in variables_of(p)}
    if p.pose:
        place |= {name: value if name in p.slots else math.radians(value) for name, value in vars(p.pose).items()}
    return np.array(list(place.values()))


def settings_since_posed(p: Values) -> Callable[[float], Values] | None:
    """A function that blends the lengths that the drawing or `[pose]` had, at 0, into the present ones, at 1.

    It is None if they are the same. Raises `StudyError` if the former lengths no longer fit the links.
    """
    former = {} if p.pose is None else vars(p.lengths if p.pose_lengths is None else p.pose_lengths)
    if former == vars(p.lengths):
        return None
    drawn, ends = _drawn(p), [stated_lengths(each, links_of(p)) for each in (former, vars(p.lengths))]

    def length(pair: Pair, stated: Mapping[Pair, StatedLength]) -> float:
        first, second = pair
        return stated[pair].length if pair in stated else abs(drawn[first] - drawn[second])

    spans = {each.key: [length(pair, end) for end in ends] for pair, each in (ends[0] | ends[1]).items()}
    for key, offset in _drawn_offsets(p).items():
        spans[key] = [former.get(key, offset), vars(p.lengths).get(key, offset)]

    def settings(share: float) -> Values:
        lengths = {key: old + share * (new - old) for key, (old, new) in spans.items()}
        return Values(vars(p) | {"lengths": Values(lengths)})

    return settings


def pose_of(structure: Structure, place: Floats) -> dict[str, float]:
    """A pose as `[pose]` states it: each link's angle in degrees, and each slot's travel."""
    pose = {}
    for name, value in zip(unknowns(structure.links, structure.slots), place.tolist()):
        shown = value if name in structure.slots else round(math.degrees(math.remainder(value, math.tau)), 6)
        pose[name] = float(f"{shown:.10g}") + 0.0
    return pose
