"""The chain in the viewport, with its forces and handles."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from locuslab.plugin import Arrow, Changes, Curve, Floats, Handle, Item, Label, Point, Scene, Surface, Tone, mechanics

from ..loads.dynamics_model import DynamicsModel
from ..loads.reactions import BODY
from ..model.chain import PRISMATIC, REVOLUTE, Chain, Joint
from ..model.frames import Frames
from ..result import MultibodyResult
from .meshes import parts_of

_AXES = "x (m)", "y (m)", "z (m)"


def _moved(k: int, joint: Joint, rotation: Floats, start: Floats, now: Floats) -> Changes:
    """Return the changes for a dragged joint. A pin does not move along itself, so a planar chain stays planar."""
    step = (now - start) @ rotation
    if joint.kind == REVOLUTE:
        step -= np.multiply(step @ joint.axis, joint.axis)
    return {f"joints.{k}.at": (joint.at + step).tolist()}


def _posed(model: DynamicsModel, frames: Frames) -> Iterator[Item]:
    placings = mechanics.homogeneous(frames.rotations[0], frames.translations[0])
    for part in parts_of(model.chain, tuple(map(tuple, model.centres.tolist()))):
        yield Surface(part.mesh, placings[part.body], part.tone, opaque=True, name=model.chain.bodies[part.body])
    yield from joint_handles(model.chain, frames, model.drives)


def _names(result: MultibodyResult, frames: Frames) -> Iterator[Label]:
    if result.settings.labels:
        for joint, place in zip(result.model.chain.joints, frames.places[0]):
            yield Label(place, joint.name, away=(0, 0, 1))


def joint_handles(chain: Chain, frames: Frames, driven: Collection[int]) -> Iterator[Handle]:
    """Yield a handle that moves each joint, at the first pose of `frames`. `driven` joints have their own colour."""
    for k, (joint, place) in enumerate(zip(chain.joints, frames.places[0])):
        drag = partial(_moved, k, joint, frames.rotations[0, joint.child])
        hint, colour = f"Move the {joint.kind} joint {joint.name}", Tone.DRIVEN if k in driven else Tone.INK
        yield Handle(f"joint {joint.name}", place, drag, hint, colour=colour, typed=f"joints.{k}.at")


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
    if not result.solved:
        drawn = Frames.at(model.chain, model.chain.drawn())
        return Scene(
            (), False, _AXES, "As it is drawn", drawn.places[0], [*_posed(model, drawn)], normal=_normal(model.chain)
        )
    frames = result.at(result.branches[0]).frames
    centres = frames.carried(np.arange(len(model.masses)), model.centres)[:, 1:]
    sweeps = np.linalg.norm(np.ptp(centres, axis=0), axis=1)
    ends = np.bincount([end for joint in model.chain.joints for end in (joint.parent, joint.child)])[1:]
    widest = int((sweeps * ends).argmax())  # a platform matters more than the rods that carry it
    path = Curve(centres[:, widest], 0, 1.5, branch=0, legend=f"Centre of {model.chain.bodies[widest + 1]}")
    return Scene(
        [path],
        False,
        _AXES,
        extent=np.concatenate([frames.places, centres], axis=1).reshape(-1, 3),
        normal=_normal(model.chain),
    )


def _arrows(result: MultibodyResult, point: Point) -> Iterator[Arrow]:
    """Yield the forces at a point, to one scale for the whole motion. Of a joint's, only the known part is drawn."""
    model, at = result.model, result.at(point)
    frames, slides, along = at.frames, model.topology.slides[model.actuated], result.at(result.branches[0])
    loads = [(frames.carried([load.body], load.at)[0, 0], at.dynamics.external(load.force)[0]) for load in model.loads]
    sizes = np.abs(np.nan_to_num(np.hstack([along.forces, along.efforts[:, slides]]), posinf=0)).max(axis=1)
    if not (largest := min(sizes.max(), 3 * np.median(np.interp(np.linspace(0, along.t[-1], 33), along.t, sizes)))):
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
                place, force * 0.25 * model.chain.size / max(largest, size / 3), tone, legend, value=f"{size:.5g} N"
            )


def scene_at(result: MultibodyResult, point: Point) -> list[Item]:
    """Return the bodies, handles, forces and names at a point of the motion."""
    frames = result.at(point).frames
    return [
        *_posed(result.model, frames),
        *(_arrows(result, point) if result.loaded else ()),
        *_names(result, frames),
    ]
