"""The tools that select joints, and that shift, copy, mirror and scale them, or the underlay."""

import cmath
import math

from locuslab.plugin import Ask, Changes, Length, Number, Select, StudyError, Typed

from ...model.plane import xy
from .handles import aimed_angle
from .stroke import Stroke
from .transforms import Similarity, transform
from .transforms import copy as add_copy


def select(stroke: Stroke) -> Select:
    """Drag a box round some joints, or click joints and links to add them. A click on nothing selects none."""
    start, before = stroke.start, list(stroke.gesture.selected)
    if stroke.dragged:
        (left, right), (low, high) = (sorted(ends) for ends in zip(stroke.gesture.start[:2], stroke.gesture.end[:2]))
        joints = stroke.pose.joints.items()
        return Select([name for name, at in joints if left <= at.real <= right and low <= at.imag <= high])
    own = [start.joint] if start.joint else stroke.draft.links[start.link] if start.link else []
    if {*own} <= {*before}:
        return Select([name for name in before if own and name not in own])
    return Select(list(dict.fromkeys([*before, *own])))


def _joints(stroke: Stroke) -> list[str]:
    """The selected joints, or those of the selected link. With no selection they are all."""
    draft, gesture = stroke.draft, stroke.gesture
    chosen = {*gesture.selected, *draft.links.get(gesture.selected_link, ())}
    return [name for name in draft.joints if name in chosen] or list(draft.joints)


def _shift(stroke: Stroke) -> Similarity:
    if not (move := stroke.place(stroke.end) - stroke.place(stroke.start)):
        raise StudyError("Drag from any point to where that point is to go.")
    return Similarity(shift=move)


def _drawn(stroke: Stroke) -> tuple[complex, complex]:
    """The gesture's two ends. One that is on a joint is where that joint is drawn."""
    start, end = (stroke.draft.joints[at.joint] if at.joint else stroke.place(at) for at in (stroke.start, stroke.end))
    return start, end


def _mirror(stroke: Stroke) -> Similarity:
    start, end = _drawn(stroke)
    if start == end:
        raise StudyError("Drag along the line of the mirror.")
    way = end - start if stroke.end.joint else cmath.rect(1, math.radians(aimed_angle(end - start)))
    return Similarity.mirror(start, start + way)


def shift(stroke: Stroke) -> None:
    """Drag from any point to where it is to go. The selected joints go with it, or all if none is selected."""
    transform(stroke.draft, _joints(stroke), _shift(stroke))


def copy(stroke: Stroke) -> None:
    """Drag from any point to where its copy is to be. The selected joints are copied with their links."""
    add_copy(stroke.draft, _joints(stroke), _shift(stroke))


def mirror(stroke: Stroke) -> None:
    """Drag along the line in which the selected joints are mirrored, or all if none is selected."""
    transform(stroke.draft, _joints(stroke), _mirror(stroke))


def mirrored_copy(stroke: Stroke) -> None:
    """Drag along the line of symmetry. The selected joints are copied across it with their links."""
    add_copy(stroke.draft, _joints(stroke), _mirror(stroke))


def scale(stroke: Stroke) -> Ask:
    """Click the point that stays, and type the factor for the selected joints, or for all if none is selected."""
    centre = _drawn(stroke)[0]

    def apply(fresh: Stroke, typed: Typed) -> None:
        transform(fresh.draft, _joints(fresh), Similarity(typed.value, centre * (1 - typed.value)))

    return stroke.ask("Scale by", 2, Number(1, 1e-6, 1e6), apply)


def scale_underlay(stroke: Stroke) -> Ask:
    """Click two points of the underlay, and type their true distance."""
    p, (start, end) = stroke.settings, (complex(*at[:2]) for at in (stroke.gesture.start, stroke.gesture.end))
    if p.underlay is None:
        raise StudyError("Choose a picture first, in the form's Underlay section.")
    if start == end:
        raise StudyError("Click two different points.")

    def apply(typed: Typed) -> Changes:
        factor, unit = typed.value / abs(end - start), {} if stroke.length_unit else {"length_unit": "mm"}
        origin = start + factor * (complex(*p.underlay_at) - start)
        return {"underlay_scale": p.underlay_scale * factor, "underlay_at": list(xy(origin)), **unit}

    return Ask(
        f"Their distance ({stroke.length_unit or 'mm'})", f"{abs(end - start):.4g}", apply, Length(1), reframes=True
    )
