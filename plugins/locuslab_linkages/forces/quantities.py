"""A machine's forces as quantities to plot, tabulate and export, and to name in measures."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Measurable, Point, Points, Quantity

from ..analysis.quantities import output_rate
from ..model import Design
from .dynamics import Forces, Machine
from .loading import Loading

INPUTS, PINS, SHAKING = "Forces: inputs", "Forces: pins", "Forces: shaking"
PARTS, COMPONENTS = "Forces: slots, gears and springs", "Forces: pins, by link"

HAND = "output.holding"

_At = Point | Points


class _Force(NamedTuple):
    """A force that a loaded design has, before any machine is solved."""

    name: str
    label: str
    unit: str
    group: str
    values: Callable[[Machine, _At], Floats]


def _force(name: str, label: str, unit: str, group: str, value: Callable[..., Floats], /, **of: Any) -> _Force:
    return _Force(name, label, unit, group, lambda machine, at: value(machine.at(at), **of))


def _forces(design: Design, loading: Loading, moves: bool, output_point: str) -> Iterator[_Force]:
    structure = design.structure
    for name in design.inputs:
        word, unit = ("force", "N") if name in structure.travels else ("torque", "N m")
        yield _force(f"{name}.effort", f"{name} {word}", unit, INPUTS, Forces.effort, input=name)
        if moves and (structure.timed or name == structure.input):
            yield _force(f"{name}.power", f"{name} power", "W", INPUTS, Forces.power, input=name)
        yield _force(f"{name}.holding", f"{name} holding {word}", unit, INPUTS, Forces.holding_effort, input=name)
    if (output := output_point or structure.output) and (len(design.inputs) == 1 or not structure.timed):
        slides = bool(output_point) or output in structure.travels
        word, unit = ("force", "N") if slides else ("torque", "N m")
        yield _Force(HAND, f"Holding {word} at {output}", unit, INPUTS, partial(_at_output, output_point, slides))
    ends = {joint for spring in loading.springs for joint in spring.joints}
    for joint, attachments in structure.attachments_at.items():
        links = [each.link for each in attachments if not (each.slot and structure.slots[each.slot].block)]
        if links and (len(links) > 1 or joint in ends or (structure.is_pin(joint) and len(attachments) == 1)):
            yield _force(f"{joint}.force", f"Force in {joint}", "N", PINS, Forces.bearing, joint=joint)
            for link, axis in ((link, axis) for link in links for axis in (0, 1)):
                name, label = f"{joint}.{link}.f{'xy'[axis]}", f"{joint} on {link}, {'xy'[axis]}"
                yield _force(name, label, "N", COMPONENTS, _component, joint=joint, link=link, axis=axis)
    for name, slot in structure.slots.items():
        yield _force(f"{name}.normal", f"{name} side force", "N", PARTS, Forces.of, key=("slot", name))
        if slot.block:
            yield _force(f"{name}.moment", f"{name} tilting moment", "N m", PARTS, Forces.guide_moment, slot=name)
    for gear in (gear for gear in loading.gears if gear.kind != "coupling"):
        label = f"{gear.name} {'pull' if gear.kind == 'belt' else 'tooth force'}"
        yield _force(f"{gear.name}.tooth", label, "N", PARTS, Forces.size_of, key=("gear", gear.name))
    for spring in loading.springs:
        yield _force(f"{spring.name}.push", f"{spring.name} push", "N", PARTS, _push, name=spring.name)
    if loading.masses:
        for key, words, part in (("force", "", np.abs), ("fx", ", x", np.real), ("fy", ", y", np.imag)):
            yield _force(f"shaking.{key}", f"Shaking force{words}", "N", SHAKING, _shaking, part=part)
        yield _force("shaking.moment", "Shaking moment", "N m", SHAKING, lambda forces: forces.shaking_moment)


def force_quantities(machine: Machine, unbounded: bool, output_point: str = "") -> Iterator[Quantity]:
    """Yield each force. They are `unbounded` on a motion that has dead points or change points."""

    def read(force: _Force, at: _At) -> Any:
        values = force.values(machine, at)
        return float(values[0]) if isinstance(at, Point) else values

    for each in _forces(machine.kinematics.design, machine.loading, bool(machine.speed), output_point):
        poles = unbounded or each.name == HAND
        yield Quantity(each.name, each.label, partial(read, each), each.unit, unbounded=poles, group=each.group)


def nameable(design: Design, loading: Loading, moves: bool, output_point: str) -> dict[str, Measurable]:
    """Return the forces that a measure may name. What holds the output is `holding`, whichever part that is."""
    return {
        "holding" if each.name == HAND else each.name: Measurable(each.name, each.unit)
        for each in _forces(design, loading, moves, output_point)
        if each.group != COMPONENTS
    }


def _component(forces: Forces, joint: str, link: str, axis: int) -> Floats:
    return forces.pin(joint, link)[axis]


def _push(forces: Forces, name: str) -> Floats:
    return forces.springs[name]


def _shaking(forces: Forces, part: Callable[[Any], Floats]) -> Floats:
    return part(forces.shaking_force)


def _at_output(point: str, slides: bool, machine: Machine, at: _At) -> Any:
    """What would hold the machine still at its output, in place of its input: such as a hand's force on a lid."""
    forces, input = machine.at(at), machine.inputs[0]
    lever = (machine.loading.metres if slides else 1.0) / forces.in_metres(input)
    return forces.holding_effort(input) / (lever * output_rate(machine.kinematics, at, point))
