"""The chain in the viewport, with its forces and handles."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from locuslab.plugin import Arrow, Changes, Curve, Floats, Handle, Item, Label, Point, Scene, Surface, Tone

from ..loads.dynamics_model import Rig
from ..loads.reactions import BODY
from ..model.chain import REVOLUTE, Chain, Joint
from ..model.frames import Frames, applied
from ..result import MultibodyResult
from .meshes import parts_of

_AXES = "x (m)", "y (m)", "z (m)"


def _moved(k: int, joint: Joint, rotation: Floats, start: Floats, now: Floats) -> Changes:
    """A pin does not move along itself, so a planar chain stays in its plane."""
    step = (now - start) @ rotation
    if joint.kind == REVOLUTE:
        step -= np.multiply(step @ joint.axis, joint.axis)
    return {f"joints.{k}.at": (joint.at + step).tolist()}


def _posed(rig: Rig, frames: Frames) -> Iterator[Item]:
    placings = np.tile(np.eye(4), (len(rig.chain.bodies), 1, 1))
    placings[:, :3, :3], placings[:, :3, 3] = frames.rotations[0], frames.shifts[0]
    for part in parts_of(rig.chain, tuple(map(tuple, rig.centres.tolist()))):
        yield Surface(part.mesh, placings[part.body], part.tone, opaque=True)
    yield from joint_handles(rig.chain, frames, rig.drives)


def _names(result: MultibodyResult, frames: Frames) -> Iterator[Label]:
    joints = zip(result.duty.rig.chain.joints, frames.places[0])
    return (Label(place, joint.name, away=(0, 0, 1)) for joint, place in joints if result.settings.labels)


def joint_handles(chain: Chain, frames: Frames, driven: Collection[int]) -> Iterator[Handle]:
    for k, (joint, place) in enumerate(zip(chain.joints, frames.places[0])):
        drag = partial(_moved, k, joint, frames.rotations[0, joint.child])
        hint, colour = f"Move the {joint.kind} joint {joint.name}", Tone.DRIVEN if k in driven else Tone.INK
        yield Handle(f"joint {joint.name}", place, drag, hint, colour=colour, typed=f"joints.{k}.at")


def scene(result: MultibodyResult) -> Scene:
    rig = result.duty.rig
    if not result.solved:
        drawn = Frames.at(rig.chain, rig.chain.drawn())
        return Scene((), False, _AXES, "As it is drawn", drawn.places[0], [*_posed(rig, drawn)])
    frames = result.at(result.branches[0]).frames
    centres = frames.carried(np.arange(len(rig.masses)), rig.centres)[:, 1:]
    sweeps = np.linalg.norm(np.ptp(centres, axis=0), axis=1)
    ends = np.bincount([end for joint in rig.chain.joints for end in (joint.parent, joint.child)])[1:]
    widest = int((sweeps * ends).argmax())  # a platform matters more than the rods that carry it
    path = Curve(centres[:, widest], 0, 1.5, branch=0, legend=f"Centre of {rig.chain.bodies[widest + 1]}")
    return Scene([path], False, _AXES, extent=np.concatenate([frames.places, centres], axis=1).reshape(-1, 3))


def _arrows(result: MultibodyResult, point: Point) -> Iterator[Arrow]:
    """All to one scale, which lasts for the whole motion. Of a joint's force, only what is determined is drawn."""
    rig, at = result.duty.rig, result.at(point)
    frames, slides, along = at.frames, rig.layout.slides[rig.actuated], result.at(result.branches[0])
    loads = [(frames.carried([load.body], load.at)[0, 0], at.dynamics.external(load.force)[0]) for load in rig.loads]
    sizes = np.abs(np.nan_to_num(np.hstack([along.forces, along.efforts[:, slides]]), posinf=0)).max(axis=1)
    if not (largest := min(sizes.max(), 3 * np.median(np.interp(np.linspace(0, along.t[-1], 33), along.t, sizes)))):
        return
    known = at.known(BODY)[0, :, :3]
    forces = applied(frames.rotations[0, [joint.child for joint in rig.chain.joints]], np.nan_to_num(known))
    found = [(*each, Tone.Y, "Load") for each in loads]
    for place, force, partly in zip(frames.places[0], forces, np.isnan(known.sum(axis=1))):
        found.append(
            (place, force, *((Tone.Z, "Known part of a joint's force") if partly else (Tone.X, "Joint's force")))
        )
    for joint, column, effort in zip(rig.actuators, rig.actuated, at.efforts[0]):
        if rig.layout.slides[column]:
            found.append((frames.places[0, joint], effort * frames.axes[0, column], Tone.DRIVEN, "Actuator's force"))
    for place, force, tone, legend in found:
        if (size := float(np.linalg.norm(force))) > 0.02 * largest:
            yield Arrow(place, force * 0.25 * rig.chain.size / max(largest, size / 3), tone, legend)


def scene_at(result: MultibodyResult, point: Point) -> list[Item]:
    frames = result.at(point).frames
    return [
        *_posed(result.duty.rig, frames),
        *(_arrows(result, point) if result.loaded else ()),
        *_names(result, frames),
    ]
