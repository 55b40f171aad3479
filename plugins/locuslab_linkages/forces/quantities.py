"""A machine's forces as quantities to plot, tabulate and export."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import Floats, Point, Points, Quantity

from ..analysis.quantities import output_rate
from .dynamics import Forces, Machine

INPUTS, PINS, SHAKING = "Forces: inputs", "Forces: pins", "Forces: shaking"
PARTS, COMPONENTS = "Forces: slots, gears and springs", "Forces: pins, by link"

HAND = "output.holding"


def _read(machine: Machine, value: Callable[[Forces], Floats], at: Point | Points) -> Any:
    values = value(machine.at(at))
    return float(values[0]) if isinstance(at, Point) else values


def force_quantities(machine: Machine, unbounded: bool, output_point: str = "") -> Iterator[Quantity]:
    """Yield each force. They are `unbounded` on a motion that has dead points or change points."""
    structure = machine.structure

    def quantity(name: str, label: str, unit: str, group: str, value: Callable[..., Floats], /, **of: Any) -> Quantity:
        read = partial(_read, machine, partial(value, **of))
        return Quantity(name, label, read, unit, unbounded=unbounded, group=group)

    for name in machine.inputs:
        word, unit = ("force", "N") if name in structure.travels else ("torque", "N m")
        yield quantity(f"{name}.effort", f"{name} {word}", unit, INPUTS, Forces.effort, input=name)
        if machine.speed and (structure.timed or name == structure.input):
            yield quantity(f"{name}.power", f"{name} power", "W", INPUTS, Forces.power, input=name)
        yield quantity(f"{name}.holding", f"{name} holding {word}", unit, INPUTS, Forces.holding_effort, input=name)
    if (output_point or structure.output) and (len(machine.inputs) == 1 or not structure.timed):
        yield _at_output(machine, output_point)
    ends = {joint for spring in machine.loading.springs for joint in spring.joints}
    for joint, attachments in structure.attachments_at.items():
        links = [each.link for each in attachments if not (each.slot and structure.slots[each.slot].block)]
        if links and (len(links) > 1 or joint in ends or (structure.is_pin(joint) and len(attachments) == 1)):
            yield quantity(f"{joint}.force", f"Force in {joint}", "N", PINS, Forces.bearing, joint=joint)
            for link, axis in ((link, axis) for link in links for axis in (0, 1)):
                name, label = f"{joint}.{link}.f{'xy'[axis]}", f"{joint} on {link}, {'xy'[axis]}"
                yield quantity(name, label, "N", COMPONENTS, _component, joint=joint, link=link, axis=axis)
    for name, slot in structure.slots.items():
        yield quantity(f"{name}.normal", f"{name} side force", "N", PARTS, Forces.of, key=("slot", name))
        if slot.block:
            yield quantity(f"{name}.moment", f"{name} tilting moment", "N m", PARTS, Forces.guide_moment, slot=name)
    for gear in (gear for gear in machine.loading.gears if gear.kind != "coupling"):
        label = f"{gear.name} {'pull' if gear.kind == 'belt' else 'tooth force'}"
        yield quantity(f"{gear.name}.tooth", label, "N", PARTS, Forces.size_of, key=("gear", gear.name))
    for spring in machine.loading.springs:
        yield quantity(f"{spring.name}.push", f"{spring.name} push", "N", PARTS, _push, name=spring.name)
    if machine.loading.masses:
        for key, words, part in (("force", "", np.abs), ("fx", ", x", np.real), ("fy", ", y", np.imag)):
            yield quantity(f"shaking.{key}", f"Shaking force{words}", "N", SHAKING, _shaking, part=part)
        yield quantity("shaking.moment", "Shaking moment", "N m", SHAKING, lambda forces: forces.shaking_moment)


def _component(forces: Forces, joint: str, link: str, axis: int) -> Floats:
    return forces.pin(joint, link)[axis]


def _push(forces: Forces, name: str) -> Floats:
    return forces.springs[name]


def _shaking(forces: Forces, part: Callable[[Any], Floats]) -> Floats:
    return part(forces.shaking_force)


def _at_output(machine: Machine, point: str) -> Quantity:
    """What would hold the machine still at its output, in place of its input: such as a hand's force on a lid."""
    structure, input = machine.structure, machine.inputs[0]
    slides = bool(point) or structure.output in structure.travels

    def read(at: Point | Points) -> Any:
        forces = machine.at(at)
        lever = (machine.loading.metres if slides else 1.0) / forces.in_metres(input)
        values = forces.holding_effort(input) / (lever * output_rate(machine.kinematics, at, point))
        return float(values[0]) if isinstance(at, Point) else values

    label = f"Holding {'force' if slides else 'torque'} at {point or structure.output}"
    return Quantity(HAND, label, read, "N" if slides else "N m", unbounded=True, group=INPUTS)
