"""From a study's settings to its `Design` and its drawn pose, checking that the parts go together."""

import cmath
import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from locuslab.plugin import Floats, StudyError, Values

from ...model import GROUND, Design, LinkShape, SlotAxis, SlotJoint, offset_of, structure_of
from ...model.plane import cross, xy
from .lengths import Pair, ShapeBuilder, StatedLength, is_offset, pair_of, stated_lengths
from .references import check_ends, check_known, is_length, links_of, variables_of


def default_input(links: Mapping[str, Sequence[str]], variables: Sequence[str], cylinders: Collection[str] = ()) -> str:
    """The first cylinder, or the first link that is pinned to the ground, or failing those the first slot or link."""
    ground = set(links.get(GROUND, ()))
    cranks = (name for name in variables if not ground.isdisjoint(links.get(name, ())))
    rams = (name for name in variables if name in cylinders)
    return next(itertools.chain(rams, cranks, sorted(variables, key=links.__contains__)), "")


def input_of(p: Values) -> str:
    """Return the input that moves along the curve while any others are held."""
    others = [name for name in variables_of(p) if name != vars(p).get("output")]
    return p.input or default_input(links_of(p), others or variables_of(p), p.cylinders)


def locked_pairs(p: Values) -> dict[Pair, str]:
    """Return each pair of joints whose distance is locked, with its entry of `locked`."""
    try:
        return {pair_of(entry, links_of(p)): entry for entry in p.locked if not (entry in p.joints or is_offset(entry))}
    except StudyError as error:
        raise StudyError(f"{error.key!r} is no joint, and {error.cause}", "locked") from None


def _check(p: Values, links: Mapping[str, Sequence[str]]) -> None:
    for name, joints in links.items():
        for joint in joints:
            check_known(joint, vars(p.joints), "joint", f"links.{name}")
        if len(set(joints)) < len(joints):
            raise StudyError("lists a joint twice", f"links.{name}")
        if not joints and name != GROUND:
            raise StudyError("has no joint", f"links.{name}")
    held: dict[str, str] = {}
    for name, slot in vars(p.slots).items():
        key = f"slots.{name}"
        if name in links:
            raise StudyError("is also the name of a link", key)
        check_known(slot.joint, vars(p.joints), "joint", f"{key}.joint")
        check_known(slot.on, links, "link", f"{key}.on")
        if slot.joint in links[slot.on]:
            raise StudyError(f"{slot.joint} is fixed in {slot.on}, so it cannot slide there", key)
        if slot.radius == 0:
            raise StudyError("cannot be zero; leave it out for a straight slot", f"{key}.radius")
        if slot.block is not None and slot.radius is not None:
            raise StudyError("a curved slot takes no block; pin a link at the arc's centre instead", f"{key}.block")
        if slot.block is not None:
            check_known(slot.block, [link for link in links if link != GROUND], "moving link", f"{key}.block")
            if slot.joint not in links[slot.block] or slot.block in held:
                cause = "is already the block of another slot" if slot.block in held else f"has no joint {slot.joint}"
                raise StudyError(f"{slot.block} {cause}", f"{key}.block")
            held[slot.block], carrier = slot.on, slot.on
            while carrier in held:
                if (carrier := held[carrier]) == slot.on:
                    raise StudyError("closes a ring of blocks that slide in each other", f"{key}.block")
    for name, cylinder in vars(p.cylinders).items():
        if name in links or name in p.slots:
            raise StudyError("is also the name of a link or a slot", f"cylinders.{name}")
        check_ends(p, cylinder.joints, f"cylinders.{name}.joints")


def drawn_joints(p: Values) -> dict[str, complex]:
    """Return the joints' places in the drawing."""
    return {name: complex(x, y) for name, (x, y) in vars(p.joints).items()}


def drawn_angle(joints: Sequence[str], drawn: Mapping[str, complex]) -> float:
    """Return the direction in which a link with these joints is drawn. That of a link with one joint is zero."""
    return cmath.phase(drawn[joints[1]] - drawn[joints[0]]) if len(joints) > 1 else 0.0


def shapes_of(p: Values) -> tuple[dict[str, LinkShape], dict[str, float]]:
    """The bodies and their dimensions. Raises `StudyError`."""
    links, drawn = links_of(p), drawn_joints(p)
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
            check_known(key, offsets, "dimension", table)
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


def frame_of(p: Values, input: str) -> Design:
    """Return the design of a study's links, slots and cylinders alone."""
    (bodies, dimensions), drawn = shapes_of(p), drawn_joints(p)
    slots = tuple(
        (name, SlotJoint(slot.joint, slot.on, slot.block, slot.radius is not None))
        for name, slot in vars(p.slots).items()
    )
    output = p.output if p.output != input and p.output in variables_of(p) else ""
    cylinders = tuple((name, cylinder.joints) for name, cylinder in vars(p.cylinders).items())
    structure = structure_of(tuple(drawn), tuple(bodies.items()), slots, input, output, cylinders)
    slot_axes, offsets = {}, _drawn_offsets(p)
    for name, slot in vars(p.slots).items():
        joints = bodies[slot.on].joints if slot.on != GROUND else ()
        angle = drawn_angle(joints, drawn)
        origin = (drawn[slot.joint] - (drawn[joints[0]] if joints else 0)) * cmath.rect(1, -angle)
        turn = drawn_angle(bodies[slot.block].joints, drawn) - angle if slot.block else 0.0
        direction = cmath.rect(1, math.radians(slot.angle) - angle)
        slot_axes[name] = SlotAxis(
            xy(origin - 1j * offsets[offset_of(name)] * direction), xy(direction), turn, slot.radius
        )
    pivots = bodies[GROUND].joints
    origin, way = drawn[pivots[0]] if pivots else 0j, cmath.rect(1, drawn_angle(pivots, drawn))
    return Design(
        structure, dimensions, xy(origin), xy(way), slot_axes, {name: xy(drawn[name]) for name in structure.anchors}
    )


def drawn_values(p: Values) -> dict[str, float]:
    """The links' angles, the slots' travels and the cylinders' lengths as they are drawn."""
    drawn = drawn_joints(p)
    values = {name: drawn_angle(p.links[name], drawn) if name in p.links else 0.0 for name in variables_of(p)}
    return values | {
        name: abs(drawn[each.joints[1]] - drawn[each.joints[0]]) for name, each in vars(p.cylinders).items()
    }


def drawn_place(p: Values) -> Floats:
    """The parts' variables as they are drawn, or as `[pose]` has them."""
    place = drawn_values(p)
    if p.pose:
        place |= {name: value if is_length(p, name) else math.radians(value) for name, value in vars(p.pose).items()}
    return np.array(list(place.values()))


def settings_since_posed(p: Values) -> Callable[[float], Values] | None:
    """A function that blends the lengths that the drawing or `[pose]` had, at 0, into the present ones, at 1.

    It is None if they are the same. Raises `StudyError` if the former lengths no longer fit the links.
    """
    former = {} if p.pose is None else vars(p.lengths if p.pose_lengths is None else p.pose_lengths)
    if former == vars(p.lengths):
        return None
    drawn, ends = drawn_joints(p), [stated_lengths(each, links_of(p)) for each in (former, vars(p.lengths))]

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


def pose_of(design: Design, place: Floats) -> dict[str, float]:
    """A pose as `[pose]` states it: each link's angle in degrees, and each slot's travel and cylinder's length.

    An angle keeps its whole turns where they count, as in a stroke.
    """
    structure, pose = design.structure, {}
    counted = {name for each in design.added_constraints for name in each.ranges()}
    for name, value in zip(structure.parts, place.tolist()):
        if name not in structure.travels:
            value = round(math.degrees(value if name in counted else math.remainder(value, math.tau)), 6)
        pose[name] = float(f"{value:.10g}") + 0.0
    return pose
