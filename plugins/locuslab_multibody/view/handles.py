"""The handles by which a chain's joints and points are moved."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial

import numpy as np

from locuslab.plugin import Ask, Changes, Coordinate, Floats, Handle, Tone, Values, Vector

from ..model.chain import REVOLUTE, Chain, Joint
from ..model.frames import Frames
from ..model.parts import bend_of, pins_of_strut

_AIMED = 1e-3  # radians
_PLACE = Vector([0, 0, 0], Coordinate(0))


def aimings(p: Values) -> dict[str, Changes]:
    """For each pin of a cylinder that is drawn by its slide, return the changes that keep that aimed at the pin."""
    found: dict[str, Changes] = {}
    for k, slide in enumerate(p.joints):
        pins = pins_of_strut(p.joints, slide) if bend_of(p, slide) < _AIMED else None
        if pins and np.subtract(pins[1].at, pins[0].at) @ slide.axis > 0:  # or aiming would reverse its coordinate
            found |= {pin.name: {f"joints.{k}.axis": None} for pin in pins}
    return found


def _moved(key: str, at: Floats, axis: Floats, rotation: Floats, more: Changes, start: Floats, now: Floats) -> Changes:
    """Return the changes for a drag, which has no part along `axis`: so a pin's keeps a planar chain planar."""
    step = (now - start) @ rotation
    return {f"{key}.at": (at + step - (step @ axis) * axis).tolist(), **more}


def _asked(joint: Joint, more: Changes) -> Ask:
    return Ask(
        f"Place of {joint.name}",
        _PLACE.to_text([*joint.at]),
        lambda typed: {f"{joint.key}.at": typed.stored, **more},
        _PLACE,
    )


def joint_handles(
    chain: Chain, frames: Frames, driven: Collection[int], aims: Mapping[str, Changes]
) -> Iterator[Handle]:
    """Yield a handle that moves each joint, at the first pose of `frames`. `driven` joints have their own colour."""
    for k, (joint, place) in enumerate(zip(chain.joints, frames.places[0])):
        if joint.key.startswith("joints"):
            axis, more = np.array(joint.axis if joint.kind == REVOLUTE else (0, 0, 0)), aims.get(joint.name, {})
            drag = partial(_moved, joint.key, np.array(joint.at), axis, frames.rotations[0, joint.child], more)
            hint, colour = f"Move the {joint.kind} joint {joint.name}", Tone.DRIVEN if k in driven else Tone.INK
            typed = partial(_asked, joint, more) if more else f"{joint.key}.at"
            yield Handle(f"joint {joint.name}", place, drag, hint, colour=colour, shows=f"{joint.key}.at", typed=typed)


def point_handles(chain: Chain, frames: Frames) -> Iterator[Handle]:
    """Yield a handle that moves each named point, at the first pose of `frames`."""
    for k, (name, body, at) in enumerate(chain.points):
        drag = partial(_moved, f"points.{k}", np.array(at), np.zeros(3), frames.rotations[0, body], {})
        place = frames.carried([body], at)[0, 0]
        yield Handle(f"point {name}", place, drag, f"Move the point {name}", colour=Tone.MUTED, typed=f"points.{k}.at")
