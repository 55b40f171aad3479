"""The chain in the viewport, with its forces and handles."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from locuslab.plugin import (
    Arrow,
    Curve,
    Floats,
    Item,
    Label,
    Marker,
    Point,
    Result,
    Scene,
    StudyError,
    Surface,
    Tone,
    Values,
    mechanics,
    round_up,
)

from ..loads.dynamics_model import DynamicsModel
from ..loads.reactions import BODY
from ..mesh_files import Worn, worn_by
from ..model.chain import PRISMATIC, REVOLUTE, Chain
from ..model.frames import Frames
from ..result import MultibodyResult, once_per_result
from .graph import highlighted
from .handles import aimings, joint_handles, point_handles
from .meshes import Travels, parts_of

_LONGEST = 0.25  # of the chain's size: the arrow of the largest usual force
_TURNS = 9


def _coil(start: Floats, end: Floats, radius: float) -> Floats:
    line, shares = end - start, np.linspace(0, 1, 16 * _TURNS + 1)[:, None]
    across = np.linalg.svd(line[None])[2][1:]
    turns = np.cos(2 * np.pi * _TURNS * shares) * across[0] + np.sin(2 * np.pi * _TURNS * shares) * across[1]
    return np.vstack(
        [start, start + 0.1 * line, start + (0.1 + 0.8 * shares) * line + radius * turns, end - 0.1 * line, end]
    )


@lru_cache(maxsize=4)
def _worn(p: Values, chain: Chain) -> list[Worn]:
    """Solving has read the files already, and has said what is wrong with them."""
    try:
        return worn_by(p, chain)[0]
    except StudyError:
        return []


def _posed(p: Values, model: DynamicsModel, frames: Frames, travels: Travels) -> Iterator[Item]:
    chain, placings = model.chain, mechanics.homogeneous(frames.rotations[0], frames.translations[0])
    down = tuple((model.gravity if model.gravity.any() else np.array([0, 0, -1.0])).tolist())
    lit = highlighted(chain, p.highlight if p.graph else "")
    worn, tones = _worn(p, chain), {0: Tone.MUTED}
    for part in parts_of(chain, tuple(map(tuple, model.centres.tolist())), travels, down):
        tone = Tone.DRIVEN if part.body in lit else part.tone
        tones.setdefault(part.body, tone)
        if all(body != part.body for body, *_ in worn):
            yield Surface(part.mesh, placings[part.body], tone, opaque=True, name=chain.bodies[part.body])
    for body, mesh, placing in worn:
        yield Surface(mesh, placings[body] @ placing, tones.get(body, Tone.FIRST), True, name=chain.bodies[body])
    for spring in model.springs:
        ends = frames.carried([end.body for end in spring.ends], [end.at for end in spring.ends])[0]
        yield Curve(_coil(ends[0], ends[1], chain.size / 28), Tone.INK, 2.0)
    yield from joint_handles(chain, frames, model.drives, aimings(p))
    yield from point_handles(chain, frames)
    for joint, place in zip(chain.joints, frames.places[0]):
        if p.graph and joint.name == p.highlight:
            yield Marker(place, "ring", Tone.FAULT)
        if p.labels and not joint.key.startswith("points"):
            yield Label(place, joint.name, away=(0, 0, 1))
    for name, body, at in chain.points if p.labels else ():
        yield Label(frames.carried([body], at)[0, 0], name, away=(0, 0, -1))


@once_per_result
def _travels(result: MultibodyResult) -> Travels:
    """Return the least and the greatest coordinate of each slide."""
    slides = (joint for joint in result.model.chain.joints if joint.kind == PRISMATIC)
    along = {joint.name: result.branches[0][joint.coordinates[0]] for joint in slides}
    return tuple((name, float(values.min()), float(values.max())) for name, values in along.items())


def _axes(result: Result) -> list[str]:
    return [f"{axis} ({mechanics.length_symbol(result.length_unit) or 'm'})" for axis in "xyz"]


def as_drawn(result: Result) -> Scene:
    """Return the scene of a chain that does not move: as it is drawn, or empty space if its parts make no chain."""
    p = result.settings
    try:
        model = DynamicsModel(p)
    except StudyError:
        room = np.array([(-0.5, -0.5, 0), (0.5, 0.5, 0.6)]) / (mechanics.metres_per(result.length_unit) or 1)
        return Scene(
            (), False, _axes(result), "" if p.bodies else "Choose Body, and drag from its pivot to its end", room
        )
    drawn = Frames.at(model.chain, model.chain.drawn())
    extent = np.vstack([drawn.places[0], model.centres[1:], *(point.at for point in model.chain.points)])
    return Scene(
        (), False, _axes(result), "As it is drawn", extent, [*_posed(p, model, drawn, ())], normal=_normal(model.chain)
    )


def _normal(chain: Chain) -> Floats | None:
    """Return the direction of the pins if the chain moves in a plane: all are parallel, with any slides across."""
    pins, slides = (
        np.reshape([each.axis for each in chain.joints if each.kind == kind], (-1, 3)) for kind in (REVOLUTE, PRISMATIC)
    )
    if not len(pins) or len(pins) + len(slides) < len(chain.joints):
        return None
    return pins[0] if np.abs(np.append(np.cross(pins, pins[0]), slides @ pins[0])).max() < 1e-9 else None


def scene(result: MultibodyResult) -> Scene:
    """Return what stays still: the path of the most telling body, or the drawn chain if it cannot move."""
    model = result.model
    frames = result.at(result.branches[0]).frames
    centres = frames.carried(np.arange(len(model.masses)), model.centres)[:, 1:]
    sweeps = np.linalg.norm(np.ptp(centres, axis=0), axis=1)
    ends = np.bincount([end for joint in model.chain.joints for end in (joint.parent, joint.child)])[1:]
    widest = int((sweeps * ends).argmax())  # a platform matters more than the rods that carry it
    path = Curve(centres[:, widest], 0, 1.5, branch=0, legend=f"Centre of {model.chain.bodies[widest + 1]}")
    extent = np.concatenate([frames.places, centres], axis=1).reshape(-1, 3)
    items: list[Item] = [path]
    if result.loaded and (largest := _largest_force(result)):
        corner, force = extent.min(axis=0) - (0.05 * model.chain.size,) * 3, round_up(largest / 2)
        along = np.eye(3)[np.ptp(extent, axis=0).argmax()] * force * _LONGEST * model.chain.size / largest
        items.append(Arrow(corner, along, Tone.MUTED, "Scale of the forces", f"{force:,g} N"))
    return Scene(items, False, _axes(result), extent=extent, normal=_normal(model.chain))


@once_per_result
def _largest_force(result: MultibodyResult) -> float:
    """Return the largest force of the motion, or three times the usual one if that is less."""
    model, along = result.model, result.at(result.branches[0])
    forces = np.hstack([along.forces, along.efforts[:, model.topology.slides[model.actuated]]])
    sizes = np.abs(np.nan_to_num(forces, posinf=0)).max(axis=1)
    return float(min(sizes.max(), 3 * np.median(np.interp(np.linspace(0, along.t[-1], 33), along.t, sizes))))


def _arrows(result: MultibodyResult, point: Point) -> Iterator[Arrow]:
    """Yield the forces at a point, to one scale for the whole motion. Of a joint's, only the known part is drawn."""
    model, at = result.model, result.at(point)
    frames = at.frames
    loads = [(frames.carried([load.body], load.at)[0, 0], at.dynamics.external(load.force)[0]) for load in model.loads]
    if not (largest := _largest_force(result)):
        return
    known = at.known(BODY)[0, :, :3]
    forces = mechanics.matvec(frames.rotations[0, [joint.child for joint in model.chain.joints]], np.nan_to_num(known))
    found = [(*each, Tone.Y, "Load") for each in loads]
    for place, force, partly in zip(frames.places[0], forces, np.isnan(known.sum(axis=1))):
        found.append(
            (place, force, *((Tone.Z, "Known part of a joint's force") if partly else (Tone.X, "Joint's force")))
        )
    for joint, column, effort in zip(model.actuators, model.actuated, at.efforts[0]):
        if model.topology.slides[column]:
            found.append((frames.places[0, joint], effort * frames.axes[0, column], Tone.DRIVEN, "Actuator's force"))
    for place, force, tone, legend in found:
        if (size := float(np.linalg.norm(force))) > 0.02 * largest:
            yield Arrow(
                place, force * _LONGEST * model.chain.size / max(largest, size / 3), tone, legend, value=f"{size:.5g} N"
            )


def scene_at(result: MultibodyResult, point: Point) -> list[Item]:
    """Return the bodies, handles, forces and names at a point of the motion."""
    posed = _posed(result.settings, result.model, result.at(point).frames, _travels(result))
    return [*posed, *(_arrows(result, point) if result.loaded else ())]
