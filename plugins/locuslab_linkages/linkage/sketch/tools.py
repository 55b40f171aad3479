"""The tools that build a linkage of links, pins and slots. Each turns a stroke into changes of its draft."""

import cmath
import math

from locuslab.plugin import Ask, Number, StudyError, Typed, Vector, rounded

from ...model import GROUND
from ..building.loading import springs_of
from .draft import SlotDraft
from .handles import aimed_angle, plain_text
from .stroke import Stroke, toggled

_BEND = Vector([1, 90], Number(0), ("length", "angle"))


def ground(stroke: Stroke) -> None:
    """Click to set a pivot on the ground, or a joint to ground or free it."""
    joint, draft = stroke.joint(stroke.start), stroke.draft
    if joint in draft.links[GROUND]:
        draft.links[GROUND].remove(joint)
    else:
        draft.attach(joint, GROUND)


def link(stroke: Stroke) -> None:
    """Drag from end to end. An end on a joint or on a link is pinned there."""
    draft = stroke.draft
    _keep_tracers(stroke)
    if stroke.place(stroke.start) == stroke.place(stroke.end) or not stroke.dragged:
        raise StudyError("Drag from one end of the new link to the other.")
    ends = [stroke.joint(stroke.start), stroke.joint(stroke.end)]
    if shared := set(draft.links_at(ends[0])) & set(draft.links_at(ends[1])):
        raise StudyError(f"Both ends are on {min(shared)} already.")
    pivots = draft.links[GROUND]
    name = draft.add_link(sorted(ends, key=lambda joint: joint not in pivots))
    _offer_output(stroke, name, any(joint in pivots for joint in ends))


def _keep_tracers(stroke: Stroke) -> None:
    """Keep the traced points traced. One with one link is so by default, and must stay so when a link is hung on it."""
    draft = stroke.draft
    for joint in (at.joint for at in (stroke.start, stroke.end) if at.joint and at.joint not in draft.traced):
        holders = draft.links_at(joint)
        if (
            joint not in draft.untraced
            and len(holders) == 1
            and holders != [GROUND]
            and len(draft.links[holders[0]]) > 2
        ):
            draft.traced = [*draft.traced, joint]


def _offer_output(stroke: Stroke, name: str, on_ground: bool) -> None:
    """Make a new part the output if it is the second on the ground, as it most often is."""
    if on_ground and stroke.draft.input and not stroke.draft.output:
        stroke.draft.output = name


def bend(stroke: Stroke) -> Ask:
    """Drag from a link's joint along a further arm of that link, or to a joint of it, and type its length and angle."""
    draft, knee, tip = stroke.draft, stroke.start.joint, stroke.end.joint
    links = [name for name in draft.links_at(knee or "") if name != GROUND and (not tip or tip in draft.links[name])]
    arms = [(name, joint) for name in reversed(links) for joint in draft.links[name] if joint not in (knee, tip)]
    arms = [(name, joint) for name, joint in arms if draft.joints[joint] != draft.joints[knee or ""]]
    if not (knee and arms and stroke.dragged) or tip == knee:
        raise StudyError("Drag from the joint at which a link bends, to where its further arm ends.")
    (name, base), joints = arms[0], stroke.pose.joints
    arm = stroke.place(stroke.end) - joints[knee]
    turn = arm / (joints[base] - joints[knee])
    proposal = (abs(arm), math.degrees(cmath.phase(turn))) if tip else (float(f"{abs(arm):.3g}"), aimed_angle(turn))

    def apply(fresh: Stroke, typed: Typed) -> None:
        (length, angle), drawn = typed.value, fresh.draft.joints
        if length <= 0:
            raise StudyError("The length must be more than zero.")
        place = drawn[knee] + cmath.rect(length, cmath.phase(drawn[base] - drawn[knee]) + math.radians(angle))
        if tip:
            fresh.draft.move(tip, place)
        else:
            fresh.draft.add_joint(place, [name])

    return stroke.ask(f"Length, and degrees from {knee}-{base}", ", ".join(map(plain_text, proposal)), _BEND, apply)


def pin(stroke: Stroke) -> None:
    """Click where links cross, or drag a joint onto a joint or a link."""
    start, end = stroke.start, stroke.end
    if start.joint and end.joint and start.joint != end.joint:
        stroke.draft.merge(start.joint, end.joint)
    elif (joint := start.joint or end.joint) and (on := start.link or end.link):
        stroke.draft.attach(joint, on)
    elif links := list(dict.fromkeys(start.links[:1] + end.links))[: 2 if start.link or len(end.links) > 1 else 0]:
        stroke.add_joint(end, links)
    else:
        raise StudyError("Click where two links cross, or drag a joint onto another joint or onto a link.")


def tracer(stroke: Stroke) -> None:
    """Click a link, or drag from it to the point to be traced. A click on a joint shows or hides its path."""
    start, end, draft = stroke.start, stroke.end, stroke.draft
    if start.joint and end.joint == start.joint:
        p, joint, draft.redrawn = stroke.settings, start.joint, False
        is_eye = any(joint in spring.joints for spring in springs_of(p))
        if joint in draft.traced or is_eye or stroke.pose.structure.is_pin(joint):
            draft.traced = toggled(draft.traced, joint)
        else:
            draft.untraced = toggled(draft.untraced, joint)
    elif (on := start.link or end.link) and not (start.joint or end.joint):
        stroke.add_joint(end if start.link else start, [on])
    elif not end.joint and len(links := draft.links_at(start.joint or "")) == 1:
        stroke.add_joint(end, links)
    else:
        raise StudyError("Click a link or a joint, or drag from a link to where the tracer goes.")


def circle(stroke: Stroke) -> None:
    """Drag from a joint to the rim of a wheel or a roller that is drawn round it."""
    if not stroke.start.joint or stroke.start.joint == stroke.end.joint:
        raise StudyError("Drag from a joint to the circle's rim.")
    radius = rounded(abs(stroke.end.place - stroke.start.place), stroke.gesture.pixel)
    stroke.draft.added[f"circles.{stroke.start.joint}"] = radius
    stroke.keep_drawing()


def _add_slot(stroke: Stroke, joint: str, block: str | None, curved: bool = False) -> None:
    """Add a slot in the link on which the stroke ends, or else in the ground: along the stroke, or round its end."""
    draft, end = stroke.draft, stroke.end
    holders = draft.links_at(end.joint) if end.joint else end.links
    on = next((name for name in sorted(holders, key=GROUND.__eq__) if joint not in draft.links[name]), GROUND)
    if end.joint or curved:
        way = (draft.joints[end.joint] if end.joint else stroke.poses.carried(on, stroke.place(end))) - draft.joints[
            joint
        ]
        angle = math.degrees(cmath.phase(-1j * way if curved else way))
    else:
        way = end.place - stroke.start.place
        angle = aimed_angle(way) + stroke.poses.turn(on)
    _offer_output(
        stroke, draft.add_slot(SlotDraft(joint, on, angle, block, abs(way) if curved else None)), on == GROUND
    )


def slot(stroke: Stroke) -> None:
    """Drag from a joint along its slot. Let go on a link, or on nothing for the ground."""
    if not stroke.start.joint or stroke.start.joint == stroke.end.joint:
        raise StudyError("Drag from a joint along its slot, and let go on the link that has the slot, or on nothing.")
    _add_slot(stroke, stroke.start.joint, None)


def arc_slot(stroke: Stroke) -> None:
    """Drag from a joint to the centre of its curved slot. Let go on a link, or on nothing for the ground."""
    if not stroke.start.joint or stroke.start.joint == stroke.end.joint:
        raise StudyError("Drag from a joint to the centre of the arc along which it is to run.")
    _add_slot(stroke, stroke.start.joint, None, curved=True)


def block(stroke: Stroke) -> None:
    """Drag from a joint or a link, the way that it slides without turning."""
    start, draft = stroke.start, stroke.draft
    if not stroke.dragged or (start.joint and start.joint == stroke.end.joint):
        raise StudyError("Drag from a joint or a link, the way that it is to slide.")
    if not start.link:
        joint = stroke.joint(start)
        _add_slot(stroke, joint, draft.add_link([joint], "block"))
    elif start.link in stroke.pose.structure.blocks:
        raise StudyError(f"{start.link} is a block already.")
    else:
        nearest = min(draft.links[start.link], key=lambda name: abs(stroke.pose.joints[name] - start.place))
        _add_slot(stroke, nearest, start.link)
