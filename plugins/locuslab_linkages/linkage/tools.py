"""The sketcher: each tool turns a click or a stroke into changes of the drawing."""

import cmath
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import Ask, Changes, Gesture, Point, StudyError, Tool, Values

from ..model import GROUND
from ..model.plane import xy
from ..view.pose import LinkagePose
from .changes import changes_of
from .draft import Draft, SlotDraft
from .handles import aimed_angle
from .hit_testing import Hit, hit
from .lengths import Pair


class _ToolStroke:
    """A gesture on a draft. Each public method is a tool, and gives a question if it needs one answered."""

    def __init__(self, p: Values, pose: LinkagePose, gesture: Gesture) -> None:
        self._p, self._pose, self._gesture = p, pose, gesture
        self.draft = Draft(p, pose)
        self._start, self._end = (hit(pose, complex(*at[:2]), gesture.pixel) for at in (gesture.start, gesture.end))
        self._dragged = bool((gesture.start != gesture.end).any())

    def _place(self, at: Hit) -> complex:
        return at.place if at.joint or at.edge else complex(*self._gesture.tidy(np.array([*xy(at.place), 0.0]))[:2])

    def _joint(self, at: Hit) -> str:
        """Return the joint at a place, or else make one: on the link that is there, if any is."""
        return at.joint or self.draft.add_joint(self._place(at), at.links[:1])

    def link(self) -> None:
        self._keep_tracers()
        if self._place(self._start) == self._place(self._end) or not self._dragged:
            raise StudyError("Drag from one end of the new link to the other.")
        ends = [self._joint(self._start), self._joint(self._end)]
        if shared := set(self.draft.links_at(ends[0])) & set(self.draft.links_at(ends[1])):
            raise StudyError(f"Both ends are on {min(shared)} already.")
        pivots = self.draft.links[GROUND]
        name = self.draft.add_link(sorted(ends, key=lambda joint: joint not in pivots))
        self._offer_output(name, any(joint in pivots for joint in ends))

    def _keep_tracers(self) -> None:
        """Keep the traced points traced.

        A point with one link is so by default, and must stay so when a link is hung on it.
        """
        draft = self.draft
        for joint in (at.joint for at in (self._start, self._end) if at.joint and at.joint not in draft.traced):
            holders = [name for name, joints in draft.links.items() if joint in joints]
            if len(holders) == 1 and holders != [GROUND] and len(draft.links[holders[0]]) > 2:
                draft.traced = [*draft.traced, joint]

    def _offer_output(self, name: str, on_ground: bool) -> None:
        """Make a new part the output if it is the second on the ground, as it most often is."""
        if on_ground and self.draft.input and not self.draft.output:
            self.draft.output = name

    def pin(self) -> None:
        start, end = self._start, self._end
        if start.joint and end.joint and start.joint != end.joint:
            self.draft.merge(start.joint, end.joint)
        elif (joint := start.joint or end.joint) and (link := start.link or end.link):
            self.draft.attach(joint, link)
        elif len(links := list(dict.fromkeys(start.links[:1] + end.links))) > 1:
            self.draft.add_joint(self._place(end), links[:2])
        elif start.link:
            self.draft.add_joint(self._place(end), [start.link])
        else:
            raise StudyError("Click where two links cross, or drag a joint onto another joint or onto a link.")

    def tracer(self) -> None:
        start, end, draft = self._start, self._end, self.draft
        if start.joint and end.joint == start.joint:
            draft.traced, draft.redrawn = _toggled(draft.traced, start.joint), False
        elif (link := start.link or end.link) and not (start.joint or end.joint):
            draft.add_joint(self._place(end if start.link else start), [link])
        else:
            raise StudyError("Click a link or a joint, or drag from a link to where the tracer goes.")

    def _slot(self, joint: str, block: str | None) -> None:
        """Add a slot along the stroke, in the link on which the stroke ends, or else in the ground."""
        draft, end = self.draft, self._end
        way = end.place - self._start.place
        holders = draft.links_at(end.joint) if end.joint else end.links
        on = next((link for link in sorted(holders, key=GROUND.__eq__) if joint not in draft.links[link]), GROUND)
        angle = math.degrees(cmath.phase(end.place - draft.joints[joint])) if end.joint else aimed_angle(way)
        self._offer_output(draft.add_slot(SlotDraft(joint, on, angle, block)), on == GROUND)

    def slot(self) -> None:
        if not self._start.joint or self._start.joint == self._end.joint:
            raise StudyError(
                "Drag from a joint along its slot, and let go on the link that has the slot, or on nothing."
            )
        self._slot(self._start.joint, None)

    def block(self) -> None:
        start, draft = self._start, self.draft
        if not self._dragged or (start.joint and start.joint == self._end.joint):
            raise StudyError("Drag from a joint or a link, the way that it is to slide.")
        if start.link:
            if start.link in self._pose.structure.blocks:
                raise StudyError(f"{start.link} is a block already.")
            self._slot(min(draft.links[start.link], key=lambda name: abs(draft.joints[name] - start.place)), start.link)
        else:
            joint = self._joint(start)
            self._slot(joint, draft.add_link([joint], "block"))

    def ground(self) -> None:
        joint, draft = self._joint(self._start), self.draft
        if joint in draft.links[GROUND]:
            draft.links[GROUND].remove(joint)
        else:
            draft.attach(joint, GROUND)

    def lock(self) -> None:
        start, draft = self._start, self.draft
        label = self._gesture.label.removeprefix("lengths.")
        span = self._pose.structure.spans.get(label)
        spans, stated = self._pose.structure.spans.values(), set(draft.keyed["lengths"].values())
        # A lock that changes which lengths are the dimensions needs a drawing that has the true ones.
        if start.joint:
            draft.locked_joints = _toggled(draft.locked_joints, start.joint)
            draft.redrawn = start.joint in draft.links[GROUND] and any(
                pair <= {*draft.links[GROUND]} for pair in stated
            )
        elif slot := self._pose.structure.offsets.get(label) or (None if span or start.edge else start.slot):
            draft.locked_offsets, draft.redrawn = _toggled(draft.locked_offsets, slot), False
        elif ends := span[1:] if span else start.edge:
            draft.locked = _toggled(draft.locked, Pair(ends))
            holders = (joints for joints in draft.links.values() if {*ends} <= {*joints})
            plain = all(len(joints) <= 3 for joints in holders) and any(Pair(ends) == Pair(each[1:]) for each in spans)
            draft.redrawn = bool(stated) and not plain
        else:
            raise StudyError("Click a joint, a link or a length.")

    def _variable(self) -> str:
        at, blocks = self._start, self._pose.structure.blocks
        in_slots = (name for name, slot in self.draft.slots.items() if slot.joint == at.joint)
        name = next(in_slots, None) or (at.link if at.edge else at.slot or at.link)
        if name is None:
            raise StudyError("Click a link or a slot.")
        return blocks.get(name, name)

    def input(self) -> None:
        draft, name = self.draft, self._variable()
        draft.input, draft.redrawn, draft.states_pose = name, False, bool(vars(self._p.lengths))
        draft.output = self._pose.structure.input if draft.output == name else draft.output

    def output(self) -> None:
        name = self._variable()
        if name == self._pose.structure.input:
            raise StudyError(f"{name} is the input.")
        self.draft.output, self.draft.redrawn = None if self.draft.output == name else name, False

    def _part(self) -> str:
        at = self._start
        name = at.joint or (at.link if at.edge or at.link in self._pose.structure.blocks else at.slot or at.link)
        if name is None:
            raise StudyError("Click a joint, a link or a slot.")
        return name

    def rename(self) -> Ask:
        old = self._part()

        def apply(text: str) -> Changes:
            draft = Draft(self._p, self._pose)
            draft.redrawn = False
            if text.strip() == old:
                return {}
            (draft.rename_joint if self._start.joint else draft.rename_part)(old, text.strip())
            return changes_of(draft)

        return Ask(f"Rename {old}", old, apply)

    def delete(self) -> None:
        name, draft = self._part(), self.draft
        if self._start.joint:
            draft.delete_joint(name)
        elif name in draft.slots:
            draft.delete_slot(name)
        else:
            draft.delete_link(name)


def _toggled(entries: list[Any], entry: Any) -> list[Any]:
    return [each for each in entries if each != entry] if entry in entries else [*entries, entry]


_TOOLS: list[tuple[Callable[[_ToolStroke], Ask | None], str, str, str]] = [
    (
        _ToolStroke.ground,
        "triangle-outline",
        "G",
        "Click to set a pivot on the ground, or a joint to ground or free it.",
    ),
    (_ToolStroke.link, "vector-line", "L", "Drag from end to end. An end on a joint or on a link is pinned there."),
    (_ToolStroke.pin, "circle-double", "P", "Click where links cross, or drag a joint onto a joint or a link."),
    (
        _ToolStroke.slot,
        "ray-vertex",
        "S",
        "Drag from a joint along its slot. Let go on a link, or on nothing for the ground.",
    ),
    (
        _ToolStroke.block,
        "rectangle-outline",
        "B",
        "Drag from a joint or a link, the way that it slides without turning.",
    ),
    (_ToolStroke.tracer, "draw", "T", "Click a link or a joint, or drag from a link to the point to be traced."),
    (_ToolStroke.input, "import", "I", "Click the link or the slot that drives."),
    (_ToolStroke.output, "export", "O", "Click the link or the slot that is driven."),
    (_ToolStroke.lock, "lock-outline", "K", "Click a pivot, a length or a slot to lock or unlock it."),
    (_ToolStroke.rename, "form-textbox", "R", "Click a joint, a link or a slot."),
    (_ToolStroke.delete, "delete-outline", "D", "Click a joint, a link or a slot."),
]


_OFFERS = {
    "I": "Make It the Input",
    "O": "Make It the Output, or Not",
    "K": "Lock or Unlock",
    "R": "Rename…",
    "D": "Delete",
}
"""The tools that a right click offers, by their keys."""


def toolbox(pose_of: Callable[[Any, Point | None], LinkagePose]) -> list[Tool]:
    """Return the sketching tools. `pose_of` gives the pose that is shown, from the result and the cursor."""

    def act(
        method: Callable[[_ToolStroke], Ask | None], result: Any, cursor: Point | None, gesture: Gesture
    ) -> Changes | Ask:
        stroke = _ToolStroke(result.settings, pose_of(result, cursor), gesture)
        unit = {} if result.length_unit or vars(result.settings.joints) else {"length_unit": "mm"}  # for a new sheet
        return method(stroke) or {**changes_of(stroke.draft), **unit}

    return [
        Tool(method.__name__.capitalize(), icon, hint, partial(act, method), key, _OFFERS.get(key, ""))
        for method, icon, key, hint in _TOOLS
    ]
