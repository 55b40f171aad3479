"""The tools that add masses, forces, torques, springs and friction. Each asks for the one number that it needs."""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from locuslab.plugin import LENGTH, Ask, CurveFormula, Number, StudyError, Typed, Vector, in_formulas

from ...forces.loading import gas_spring_sizes
from ...model import GROUND, TIME
from .drive_tools import eyes
from .handles import aimed_angle
from .stroke import Stroke

_GRAVITY = [0, -9.81]
_PIN_FRICTION = Vector([0.1, 1], Number(0, 0), ("coefficient", "diameter"))


def _link(stroke: Stroke) -> str:
    if not (link := stroke.moving_link(stroke.start)):
        raise StudyError("Click a link.")
    return link


def _fit(stroke: Stroke, table: str, stem: str, values: dict[str, Any]) -> None:
    stroke.draft.add(table, stem, values)
    stroke.keep_drawing()


def mass(stroke: Stroke) -> Ask:
    """Click a link, and type its mass. Then drag its centre of mass, or choose a material in the form."""
    p, link = stroke.settings, _link(stroke)

    def apply(fresh: Stroke, typed: Typed) -> None:
        fresh.draft.added |= {f"masses.{link}.mass": typed.stored}
        fresh.draft.added |= {} if vars(p.masses) or any(p.gravity) else {"gravity": _GRAVITY}
        fresh.keep_drawing()

    present = vars(p.masses[link]).get("mass", 1) if link in p.masses else 1
    return stroke.ask(f"Mass of {link} (kg)", present, Number(1, 0, unit="kg"), apply)


def force(stroke: Stroke) -> Ask:
    """Drag from a joint or a link the way that the force acts, and type its size."""
    start = stroke.start
    if not (stroke.dragged and stroke.moving_link(start)) or stroke.end.place == start.place:
        raise StudyError("Drag from a joint or a link, the way that the force acts.")
    way = cmath.rect(1, math.radians(aimed_angle(stroke.end.place - start.place)))

    def apply(fresh: Stroke, typed: Typed) -> None:
        parts = [_times(typed, round(share, 12)) for share in (way.real, way.imag)]
        _fit(fresh, "loads", "force", {"joint": fresh.joint(fresh.start), "force": parts})

    return stroke.ask("Force (N)", 100, CurveFormula(0, unit="N"), apply)


def _times(typed: Typed, factor: float) -> Any:
    """A typed size times a factor, which stays a formula if it varies or is a parameter."""
    if factor == 1 or not factor:
        return typed.stored if factor else 0
    is_number = isinstance(typed.value, float) and not str(typed.stored).isidentifier()
    return float(f"{typed.value * factor:.6g}") if is_number else f"{factor:.6g}*({typed.stored})"


def torque(stroke: Stroke) -> Ask:
    """Click a link, and type the torque on it, anticlockwise."""
    link = _link(stroke)

    def apply(fresh: Stroke, typed: Typed) -> None:
        _fit(fresh, "loads", "torque", {"link": link, "torque": typed.stored})

    return stroke.ask(f"Torque on {link} (N m)", 1, CurveFormula(0, unit="N m"), apply)


def resistance(stroke: Stroke) -> Ask:
    """Click a link or a slot in the ground, and type the torque or the force that always opposes its motion."""
    at, structure = stroke.start, stroke.pose.structure
    slot = structure.blocks.get(stroke.moving_link(at) or "") or (None if at.edge else at.slot)
    if slot and (structure.slots[slot].on != GROUND or structure.slots[slot].curved):
        raise StudyError(f"{slot} is no straight slot in the ground. Give it friction instead.")
    name = slot or _link(stroke)
    if TIME in structure.parts:
        raise StudyError(f"Time is called {TIME}, so rename the part of that name first.")

    def apply(fresh: Stroke, typed: Typed) -> None:
        def against(share: float) -> Any:
            return f"{-typed.value * share:.6g}*sign(diff({in_formulas(name)}, t))" if abs(share) > 1e-12 else 0

        way = stroke.pose.slots[slot].direction if slot else 0j
        along = {"joint": structure.slots[slot].joint, "force": [against(way.real), against(way.imag)]} if slot else {}
        _fit(fresh, "loads", "resistance", along or {"link": name, "torque": against(1)})

    unit = "N" if slot else "N m"
    return stroke.ask(f"Resistance of {name} ({unit})", 100 if slot else 1, Number(1, unit=unit, positive=True), apply)


def _strut(stroke: Stroke, kind: str, table: str, values: Callable[[float], dict[str, Any]]) -> None:
    """Add a part between the stroke's ends. `values` gives its keys from its drawn length."""
    joints = eyes(stroke, kind)
    length = abs(stroke.draft.joints[joints[1]] - stroke.draft.joints[joints[0]])
    _fit(stroke, table, kind.replace(" ", "_"), {"joints": joints, **values(length)})


def spring(stroke: Stroke) -> Ask:
    """Drag from end to end, and type its stiffness. It is free as it is drawn, until the form says otherwise."""
    eyes(stroke, "spring")

    def apply(fresh: Stroke, typed: Typed) -> None:
        _strut(fresh, "spring", "springs", lambda length: {"stiffness": typed.stored, "free_length": length})

    return stroke.ask(f"Stiffness (N/{stroke.length_unit})", 1, Number(1, unit=f"N/{LENGTH}", positive=True), apply)


def damper(stroke: Stroke) -> Ask:
    """Drag from end to end, and type its damping."""
    eyes(stroke, "damper")

    def apply(fresh: Stroke, typed: Typed) -> None:
        _strut(fresh, "damper", "springs", lambda length: {"damping": typed.stored})

    return stroke.ask(f"Damping (N s/{stroke.length_unit})", 1, Number(1, unit=f"N s/{LENGTH}", positive=True), apply)


def gas_spring(stroke: Stroke) -> Ask:
    """Drag from end to end, and type its force. It gets the length and the stroke that the motion needs."""
    eyes(stroke, "gas spring")
    first, second = (
        stroke.pose.path_of(at.link or stroke.poses.link_of(at.joint), stroke.place(at))
        for at in (stroke.start, stroke.end)
    )
    sizes = gas_spring_sizes(np.abs(second - first))

    def apply(fresh: Stroke, typed: Typed) -> None:
        _strut(fresh, "gas spring", "gas_springs", lambda length: {"force": typed.stored, **sizes})

    return stroke.ask("Force when extended (N)", 100, Number(1, 0, unit="N"), apply)


def friction(stroke: Stroke) -> Ask:
    """Click a pin or a slot, and type its coefficient of friction. A pin needs its diameter too."""
    at, draft = stroke.start, stroke.draft
    is_pin = at.joint and len(draft.links_at(at.joint)) > 1
    riding = (
        name for name, slot in draft.slots.items() if slot.joint == at.joint or (at.link and slot.block == at.link)
    )
    if not (name := at.joint if is_pin else at.slot or next(riding, None)):
        raise StudyError("Click a pin that joins two links, or a slot.")

    def apply(fresh: Stroke, typed: Typed) -> None:
        stated = dict(zip(_PIN_FRICTION.names, typed.stored)) if is_pin else {"coefficient": typed.stored}
        fresh.draft.added[f"friction.{name}"] = stated
        fresh.keep_drawing()

    if is_pin:
        diameter = f"{stroke.pose.kinematics.size / 30:.1g}"
        return stroke.ask(f"{name}: coefficient, pin diameter", f"0.1, {float(diameter):g}", _PIN_FRICTION, apply)
    return stroke.ask(f"Coefficient of friction in {name}", 0.1, Number(0, 0), apply)
