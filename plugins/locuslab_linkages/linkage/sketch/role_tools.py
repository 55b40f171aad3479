"""The tools that give a part a role, a lock or a name, or delete it."""

import math

from locuslab.plugin import Ask, Changes, Stored, StudyError, check_key

from ...model import GROUND
from ..building.designing import mechanism_of
from ..building.drives import is_driven, motion_of
from ..building.inputs import position_of
from ..building.lengths import Pair
from .changes import changes_of
from .machine_handles import InputTrack
from .stroke import Stroke, toggled


def _variable(stroke: Stroke) -> str:
    at, fitting = stroke.start, stroke.fitting() or ""
    if fitting.startswith("cylinders."):
        return fitting.removeprefix("cylinders.")
    in_slots = (name for name, slot in stroke.draft.slots.items() if slot.joint == at.joint)
    lone = (
        link for link in stroke.draft.links_at(at.joint or "") if link != GROUND and len(stroke.draft.links[link]) == 1
    )
    name = next(in_slots, None) or next(lone, None) or (at.link if at.edge else at.slot or at.link)
    if name is None:
        raise StudyError("Click a link, a slot or a cylinder.")
    return stroke.pose.structure.blocks.get(name, name)


def input(stroke: Stroke) -> None:
    """Click the link, slot or cylinder that drives. While a freedom is to spare, the former input is held."""
    p, draft, name = stroke.settings, stroke.draft, _variable(stroke)
    if is_driven(p):
        raise StudyError("Drives in time move it. Change those in the form.")
    structure, former = mechanism_of(p).structure, stroke.pose.structure.input
    if name in draft.held or len(structure.variables) - structure.equations > 1 + len(draft.held):
        draft.held = [each for each in (*draft.held, former) if each != name]
    draft.input, draft.redrawn, draft.states_pose = name, False, bool(vars(p.lengths))
    draft.output = former if draft.output == name else draft.output


def output(stroke: Stroke) -> None:
    """Click the link, slot, cylinder or point that does the work."""
    joint, draft = stroke.start.joint, stroke.draft
    is_point = joint and joint not in draft.links[GROUND] and all(slot.joint != joint for slot in draft.slots.values())
    name = joint if joint and is_point else _variable(stroke)
    if name == stroke.pose.structure.input:
        raise StudyError(f"{name} is the input.")
    draft.output, draft.redrawn = None if draft.output == name else name, False


def working_stroke(stroke: Stroke) -> Changes:
    """Drag round the input's pivot, or beside a slot or a cylinder, from where its stroke begins to where it ends."""
    p, name = stroke.settings, stroke.pose.structure.input
    if is_driven(p) or not name:
        raise StudyError("A stroke is that of an input, and there is none that could have one.")
    track = InputTrack(stroke.poses, name)
    start = track.value_at(complex(*stroke.gesture.start[:2]), stroke.poses.drawn.values[name])
    ends = [position_of(p, name, each) for each in (start, track.value_at(complex(*stroke.gesture.end[:2]), start))]
    if not stroke.dragged or ends[0] == ends[1]:
        raise StudyError("Drag from where the stroke begins to where it ends.")
    digits = 1 - math.floor(math.log10(abs(ends[1] - ends[0])))
    near = 0.04 * abs(ends[1] - ends[0])  # most strokes begin or end in the drawn pose
    return {"stroke": [round(end, digits) if abs(end) > near else 0.0 for end in ends]}


def lock(stroke: Stroke) -> None:
    """Click a pivot, a length or a slot to lock or unlock it."""
    start, draft, structure = stroke.start, stroke.draft, stroke.pose.structure
    label = stroke.gesture.label.removeprefix("lengths.")
    span, stated = structure.spans.get(label), set(draft.keyed["lengths"].values())
    # A lock that changes which lengths are the dimensions needs a drawing that has the true ones.
    if start.joint:
        draft.locked_joints = toggled(draft.locked_joints, start.joint)
        draft.redrawn = start.joint in draft.links[GROUND] and any(pair <= {*draft.links[GROUND]} for pair in stated)
    elif slot := structure.offsets.get(label) or (None if span or start.edge else start.slot):
        draft.locked_offsets, draft.redrawn = toggled(draft.locked_offsets, slot), False
    elif ends := span[1:] if span else start.edge:
        draft.locked = toggled(draft.locked, Pair(ends))
        holders = (joints for joints in draft.links.values() if {*ends} <= {*joints})
        is_dimension = any(Pair(ends) == Pair(each[1:]) for each in structure.spans.values())
        draft.redrawn = bool(stated) and not (all(len(joints) <= 3 for joints in holders) and is_dimension)
    else:
        raise StudyError("Click a joint, a link or a length.")


def _part(stroke: Stroke) -> str:
    at = stroke.start
    name = at.joint or (at.link if at.edge or at.link in stroke.pose.structure.blocks else at.slot or at.link)
    if name is None:
        raise StudyError("Click a joint, a link, a slot, a cylinder, a spring or a gear.")
    return name


def rename(stroke: Stroke) -> Ask:
    """Click a joint, a link, a slot, a cylinder, a spring or a gear."""
    table, _, fitting = (stroke.fitting() or "").partition(".")
    old = fitting or _part(stroke)

    def apply(text: str) -> Changes:
        draft, new = stroke.poses.draft(), text.strip()
        draft.redrawn = False
        if new == old:
            return {}
        motion = motion_of(stroke.settings)
        if motion and old in motion.laws and old not in stroke.settings.drives and not stroke.start.joint:
            raise StudyError(f"{old} heads a column of the drive table. Remove that table first.")
        if table in ("", "masses", "cylinders"):
            (draft.rename_joint if stroke.start.joint else draft.rename_part)(old, new)
            return changes_of(draft)
        check_key(new)
        if draft.unused(new) != new:
            raise StudyError(f"There is already a part named {new}.")
        return {f"{table}.{new}": Stored(f"{table}.{old}"), f"{table}.{old}": None}

    return Ask(f"Rename {old}", old, apply)


def delete(stroke: Stroke) -> None:
    """Click a part. A click on one of several selected joints deletes them all."""
    draft, joint = stroke.draft, stroke.start.joint
    if path := stroke.fitting():
        draft.removed.add(path)
        draft.redrawn = path.startswith(("cylinders.", "gears."))
    elif joint:
        for name in stroke.gesture.selected if joint in stroke.gesture.selected else [joint]:
            if name in draft.joints:
                draft.delete_joint(name)
    elif (name := _part(stroke)) in draft.slots:
        draft.delete_slot(name)
    else:
        draft.delete_link(name)
