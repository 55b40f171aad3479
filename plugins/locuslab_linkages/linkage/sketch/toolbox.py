"""The sketcher's tools in the order of their buttons. Each is a function of a `Stroke`, whose docstring is its hint."""

from collections.abc import Callable
from functools import partial
from typing import Any

from locuslab.plugin import Ask, Changes, Gesture, Point, Select, Tool

from . import drive_tools, load_tools, role_tools, selection_tools
from . import tools as link_tools
from .poses import Poses
from .stroke import Stroke

Act = Callable[[Stroke], Changes | Ask | Select | None]
"""Gives the outcome, or None if that is the changes to the stroke's draft."""

_TOOLS: list[tuple[str, Act, str, dict[str, Any]]] = [
    ("Select", selection_tools.select, "selection-drag", {"key": "V", "group": "Select", "gesture": "box"}),
    ("Shift", selection_tools.shift, "cursor-move", {"group": "Select"}),
    ("Copy", selection_tools.copy, "content-copy", {"group": "Select"}),
    ("Mirror", selection_tools.mirror, "flip-horizontal", {"group": "Select"}),
    ("Mirrored Copy", selection_tools.mirrored_copy, "reflect-horizontal", {"group": "Select"}),
    ("Scale", selection_tools.scale, "resize", {"group": "Select"}),
    ("Scale Underlay", selection_tools.scale_underlay, "ruler", {"group": "Select", "gesture": "two clicks"}),
    ("Ground", link_tools.ground, "triangle-outline", {"key": "G"}),
    ("Link", link_tools.link, "vector-line", {"key": "L", "group": "Link"}),
    ("Bend", link_tools.bend, "angle-obtuse", {"group": "Link"}),
    ("Pin", link_tools.pin, "circle-double", {"key": "P"}),
    ("Slot", link_tools.slot, "ray-vertex", {"key": "S", "group": "Slot"}),
    ("Arc Slot", link_tools.arc_slot, "vector-radius", {"group": "Slot"}),
    ("Block", link_tools.block, "rectangle-outline", {"key": "B", "group": "Slot"}),
    ("Tracer", link_tools.tracer, "draw", {"key": "T", "group": "Tracer"}),
    ("Circle", link_tools.circle, "circle-outline", {"group": "Tracer"}),
    ("Cylinder", drive_tools.cylinder, "piston", {"key": "C", "group": "Drives"}),
    ("Gear", drive_tools.gear, "cog-outline", {"group": "Drives"}),
    ("Belt", drive_tools.belt, "bicycle", {"group": "Drives"}),
    ("Force", load_tools.force, "arrow-down-bold-outline", {"group": "Loads"}),
    ("Torque", load_tools.torque, "rotate-left", {"group": "Loads"}),
    ("Resistance", load_tools.resistance, "car-brake-hold", {"group": "Loads"}),
    ("Mass", load_tools.mass, "weight-kilogram", {"group": "Loads"}),
    ("Spring", load_tools.spring, "resistor", {"group": "Loads"}),
    ("Gas Spring", load_tools.gas_spring, "gas-cylinder", {"group": "Loads"}),
    ("Damper", load_tools.damper, "arrow-collapse-horizontal", {"group": "Loads"}),
    ("Friction", load_tools.friction, "texture", {"group": "Loads"}),
    ("Input", role_tools.input, "import", {"key": "I", "group": "Input", "offer": "Make It the Input"}),
    ("Stroke", role_tools.working_stroke, "arrow-expand-horizontal", {"group": "Input"}),
    ("Output", role_tools.output, "export", {"key": "O", "offer": "Make It the Output, or Not"}),
    ("Lock", role_tools.lock, "lock-outline", {"key": "K", "group": "Lock", "offer": "Lock or Unlock"}),
    ("Rename", role_tools.rename, "form-textbox", {"key": "R", "group": "Lock", "offer": "Rename…"}),
    ("Delete", role_tools.delete, "delete-outline", {"key": "D", "offer": "Delete"}),
]


def tools(poses_of: Callable[[Any, Point | None], Poses]) -> list[Tool]:
    """Return the sketching tools. `poses_of` gives the poses of a result with the cursor at a point."""

    def act(function: Act, result: Any, cursor: Point | None, gesture: Gesture) -> Changes | Ask | Select:
        stroke = Stroke(poses_of(result, cursor), gesture, result.length_unit)
        outcome = function(stroke)
        return stroke.changes() if outcome is None else outcome

    return [
        Tool(name, icon, function.__doc__ or "", partial(act, function), **more)
        for name, function, icon, more in _TOOLS
    ]
