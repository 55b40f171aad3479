"""The tools that add cylinders, gears, racks and belts."""

from locuslab.plugin import Ask, Number, StudyError, Typed

from ...model import GROUND
from ...model.plane import cross
from .draft import Draft
from .hit_testing import Hit
from .stroke import Stroke


def eyes(stroke: Stroke, part: str) -> list[str]:
    """Return the joints at the two ends of a stroke, which must be on different links. New ones are made as needed."""
    if not stroke.dragged or stroke.place(stroke.start) == stroke.place(stroke.end):
        raise StudyError(f"Drag from one end of the {part} to the other. An end on nothing is fixed to the ground.")
    ends = [stroke.joint(at, on_ground=True) for at in (stroke.start, stroke.end)]
    first, second = (set(stroke.draft.links_at(end)) for end in ends)
    if shared := first & second:
        raise StudyError(f"Both ends are on {min(shared)}, so the {part} could not move.")
    return ends


def cylinder(stroke: Stroke) -> None:
    """Drag from the barrel's eye to the rod's. An end on nothing is fixed to the ground."""
    draft = stroke.draft
    name = draft.add("cylinders", "cylinder", {"joints": eyes(stroke, "cylinder")})
    if stroke.pose.structure.input not in stroke.settings.cylinders:
        draft.input, draft.output = name, draft.output or draft.input
    elif draft.held and draft.held[-1] not in stroke.settings.cylinders:
        draft.held.pop()


def _wheel(stroke: Stroke, at: Hit, arm: str | None) -> str | None:
    """The link at a hit, other than the `arm` that carries the pair. A joint that has none gets a wheel of its own."""
    draft = stroke.draft
    if not at.joint:
        return at.link
    links = (name for name in draft.links_at(at.joint) if name not in (GROUND, arm))
    return min(links, key=lambda name: len(draft.links[name]) > 1, default=None) or draft.add_link([at.joint], "wheel")


def _arm(stroke: Stroke) -> str | None:
    """The moving link that holds both ends of a stroke. A stroke to nothing ends at the pivot of a fixed gear."""
    draft, start, end = stroke.draft, stroke.start, stroke.end
    others = [end.joint] if end.joint else [] if end.links or end.slot else draft.links[GROUND]
    holders = (name for name in draft.links_at(start.joint or "") if name != GROUND)
    return next((name for name in holders if {*others} & {*draft.links[name]} - {start.joint}), None)


def _carrier(draft: Draft, first: str, second: str) -> str:
    pair = first, second
    for name in sorted(draft.links, key=lambda link: link != GROUND):
        if name not in pair and all({*draft.links[name]} & {*draft.links[each]} for each in pair):
            return name
    raise StudyError(f"The centres of {first} and {second} would part, since no link holds both.")


def _pair(stroke: Stroke) -> tuple[str, str, str]:
    """The two links or the link and the slot that a stroke joins, and their carrier."""
    draft, end, arm = stroke.draft, stroke.end, _arm(stroke)
    first = _wheel(stroke, stroke.start, arm)
    if not (first and stroke.dragged):
        raise StudyError("Drag from one gear's link or pivot to the other's, or to a rack's slot.")
    rack = stroke.pose.structure.blocks.get(stroke.moving_link(end) or "") or (None if end.joint else end.slot)
    if rack:
        return first, rack, draft.slots[rack].on
    second = _wheel(stroke, end, arm) or GROUND
    if first == second:
        raise StudyError(f"{first} cannot mesh with itself.")
    return first, second, _carrier(draft, first, second)


def _mesh(stroke: Stroke, belt: bool) -> Ask:
    first, second, carrier = _pair(stroke)
    prompt, proposal = f"Turns of {second} for each of {first}", 1.0 if belt else 0.25 if second == GROUND else -1.0
    prompt += f", seen from {carrier}" if carrier != GROUND else ""
    if is_rack := second in stroke.draft.slots:
        if belt:
            raise StudyError("A belt joins two links. For a slot, use the Gear tool.")
        pose, slot = stroke.pose, stroke.draft.slots[second]
        rolls = not {*stroke.draft.links[first]} & {*stroke.draft.links[slot.on]}
        centre = pose.joints[pose.structure.pivot(first) or stroke.draft.links[first][0]]
        offset = 0.0 if rolls else cross(pose.slots[second].direction, centre - pose.joints[slot.joint])
        prompt = f"Travel of {second} for each radian: the pitch radius"
        proposal = offset if abs(offset) > 1e-6 * pose.kinematics.size else float(f"{pose.kinematics.size / 10:.1g}")

    def apply(fresh: Stroke, typed: Typed) -> None:
        _pair(fresh)
        values = {"links": [first, second], "ratio": typed.stored} | ({"carrier": carrier} if carrier != GROUND else {})
        fresh.draft.add(
            "gears", "belt" if belt else "rack" if is_rack else "gears", values | ({"belt": True} if belt else {})
        )

    return stroke.ask(prompt, proposal, Number(-1), apply)


def gear(stroke: Stroke) -> Ask:
    """Drag from a link or a joint to the one that it meshes with, to a rack, or to nothing for a fixed gear."""
    return _mesh(stroke, belt=False)


def belt(stroke: Stroke) -> Ask:
    """Drag from one pulley's link or pivot to the other's."""
    return _mesh(stroke, belt=True)
