"""Forces as arrows with a scale and a value, and a link's free-body diagram."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from locuslab.plugin import Arrow, Branch, Curve, Item, Label, Link, Marker, Pin, Point, Tone, round_up

from ..forces.dynamics import Machine
from ..forces.free_body import APPLIED, INERTIAL, PIN, Action, free_body
from ..forces.loading import Load
from ..model import GROUND
from ..model.plane import xy
from .hardware import points
from .pose import LinkagePose

_TONES = {APPLIED: Tone.X, PIN: Tone.Z, INERTIAL: Tone.Y}
_LONGEST, _TURNING = 0.4, 0.09  # of the size: a great force's arrow, and the radius of a torque's
_ROUNDING = 1e-9  # of the greatest force
_ARC = np.exp(1j * np.linspace(-1.9, 1.9, 20))


def in_words(value: float, unit: str) -> str:
    """Write a force or a torque to three or four digits, in thousands if it is large."""
    if abs(value) >= 1e4:
        return f"{value / 1000:.4g} k{unit}"
    return f"{value:.{3 + (abs(value) >= 999)}g} {unit}"


class _Arrows:
    """Draws actions at one scale, in N for each unit of length, which the legend states."""

    def __init__(self, pose: LinkagePose, greatest: float, length_unit: str, metres: float) -> None:
        self._size = pose.kinematics.size
        self._least, self._lever = _ROUNDING * greatest, self._size * metres
        self._scale = round_up(greatest / (_LONGEST * self._size)) if greatest else 1.0
        self._legend = f", {in_words(self._scale, 'N')} to 1 {length_unit}"

    def of(self, action: Action, named: bool) -> Iterator[Item]:
        kind, name, place, force, couple = action
        prefix = f"{name} " if named else ""
        if cmath.isnan(force) or math.isnan(couple):
            yield Label(xy(place), f"{name}: not determined")
        if abs(force) > self._least:
            words, vector = in_words(abs(force), "N"), force / self._scale
            longest = 3 * _LONGEST * self._size
            if abs(vector) > longest:
                vector, prefix = vector * longest / abs(vector), f"{prefix}(cut short) "
            yield Arrow(xy(place), xy(vector), _TONES[kind], kind + self._legend, prefix + words, f"{name} {words}")
        if abs(couple) > self._least * self._lever:
            words = in_words(abs(couple), "N m")
            yield from torque(place, couple, self._size, _TONES[kind], prefix + words, f"{name} {words}")


def torque(place: complex, sense: float, size: float, tone: Tone, text: str, value: str) -> Iterator[Item]:
    """Yield a curved arrow about a place, anticlockwise if `sense` is positive."""
    arc = place + 1j * _TURNING * size * (_ARC if sense > 0 else _ARC[::-1])
    yield Curve(points(arc[:-3]), tone, 2.0, framed=False)
    yield Arrow(xy(arc[-4]), xy(arc[-1] - arc[-4]), tone, "", text, value)


@lru_cache(maxsize=8)
def _greatest(machine: Machine, branch: Branch, pins: bool) -> float:
    """Return one great force for a whole circuit's arrows, so that they can be compared. Poles must not set it."""
    forces, structure = machine.at(branch), machine.structure
    lever = machine.kinematics.size * machine.loading.metres
    sizes = [np.abs(part) for force, couple in forces.loads.values() for part in (force, couple / lever)]
    sizes += [np.abs(forces.effort(name)) for name in machine.inputs if name in structure.slots]
    sizes += [np.abs(forces.effort(name)) / lever for name in machine.inputs if name in structure.links]
    sizes += [forces.size_of(each) for own in structure.attachments.values() for each in own] if pins else []
    weights = [abs(each.mass * machine.loading.gravity) for each in machine.loading.masses]
    greatest = np.nan_to_num([np.zeros(len(branch.arcs)), *sizes], posinf=0).max(axis=0)
    acting = greatest[greatest > 0] if greatest.any() else greatest  # a clamp's load acts on little of its stroke
    return max([float(min(acting.max(), 3 * np.percentile(acting, 75))), *weights])


def arrows(machine: Machine, pose: LinkagePose, cursor: Point, pins: bool, length_unit: str) -> Iterator[Item]:
    """Yield the loads, the weights and the inputs' efforts, and with `pins` each pin's force on one of its links."""
    assert pose.branch
    forces, structure, loading, joints = machine.at(cursor), machine.structure, machine.loading, pose.joints
    drawing, actions = _Arrows(pose, _greatest(machine, pose.branch, pins), length_unit, loading.metres), []
    for load in loading.loads:
        force, couple = (each[0].item() for each in forces.loads[load.name])
        actions.append(Action(APPLIED, load.name, load_place(pose, load), force, couple))
    for link, mass, centre, _ in loading.masses if loading.gravity else ():
        actions.append(Action(APPLIED, f"Weight of {link}", pose.placed(link, centre), mass * loading.gravity))
    for name in machine.inputs:
        effort = float(forces.effort(name)[0])
        if name in structure.slots:
            actions.append(
                Action(APPLIED, name, joints[structure.slots[name].joint], effort * pose.slots[name].direction)
            )
        elif name in structure.links:
            actions.append(Action(APPLIED, name, _hub(pose, name), couple=effort))
    pushes = {name: (eyes, forces.effort(name)) for name, eyes in structure.cylinders.items() if name in machine.inputs}
    for eyes, push in [*pushes.values(), *((each.joints, forces.springs[each.name]) for each in loading.springs)]:
        first, second = (joints[eye] for eye in eyes)
        words = f"{'pushes' if push[0] >= 0 else 'pulls'} {in_words(round(abs(push[0]), 9), 'N')}"
        yield Label(
            xy((first + second) / 2), words if push[0] == push[0] else "not determined", away=xy(1j * (second - first))
        )
    for joint, attachments in structure.attachments_at.items() if pins else ():
        if own := [each.link for each in attachments if not each.slot and structure.is_pin(joint)]:
            link = min(own, key=lambda each: each != GROUND)
            x, y = forces.pin(joint, link)
            actions.append(Action(PIN, f"{joint} on {link}", joints[joint], complex(x[0], y[0])))
    for action in actions:
        yield from drawing.of(action, named=False)


def _hub(pose: LinkagePose, link: str) -> complex:
    corners = pose.outline(link)
    return pose.joints[pivot] if (pivot := pose.structure.pivot(link)) else sum(corners) / len(corners)


def load_place(pose: LinkagePose, load: Load) -> complex:
    """Return where a load is drawn."""
    return pose.joints[load.joint] if load.joint else _hub(pose, load.link)


def unsolved_loads(pose: LinkagePose, loads: Sequence[Load]) -> Iterator[Item]:
    """Yield a named arrow of no scale for each load of a machine that does not move."""
    size = pose.kinematics.size
    for load in loads:
        place, way = load_place(pose, load), complex(*(part if isinstance(part, float) else 1.0 for part in load.force))
        if way:
            yield Arrow(xy(place), xy(_LONGEST / 2 * size * way / abs(way)), Tone.MUTED, text=load.name)
        if load.torque:
            sense = load.torque if isinstance(load.torque, float) else 1.0
            yield from torque(place, sense, size, Tone.MUTED, load.name, "")


def centres_of_mass(pose: LinkagePose, centres: Mapping[str, complex]) -> Iterator[Marker]:
    """Yield a marker at each centre of mass, which is given in its link's own frame."""
    return (Marker(xy(pose.placed(*each)), "triangle", Tone.INK, "Centre of mass") for each in centres.items())


def free_body_diagram(machine: Machine, pose: LinkagePose, cursor: Point, link: str, length_unit: str) -> list[Item]:
    """Return a link alone, with every force and couple on it, at a scale of its own."""
    actions, joints = free_body(machine, cursor, link), pose.structure.links[link].joints
    sizes = [abs(each.force) for each in actions] + [
        1e-3 * abs(each.couple) / machine.loading.metres / pose.kinematics.size for each in actions
    ]
    drawing = _Arrows(pose, float(np.nan_to_num(sizes, posinf=0).max()), length_unit, machine.loading.metres)
    return [
        Link([*map(xy, pose.outline(link))], name=link),
        *(Pin(xy(pose.joints[joint]), joint) for joint in joints),
        *(item for action in actions for item in drawing.of(action, named=action.name not in joints)),
    ]
