"""A chain as a mechanism to calibrate.

Its dimensions are where the joints are drawn, the directions of its pins, and each drive's offset. A built machine is
then a drawing of it in some pose. The rods' lengths follow from those.
"""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import (
    ANGLE,
    LENGTH,
    Branch,
    Changes,
    Dimension,
    Floats,
    Item,
    Link,
    Mechanism,
    Pin,
    StudyError,
    Tone,
    Values,
    Variable,
    counted,
    mechanics,
)

from .loads.dynamics_model import DynamicsModel
from .model.chain import (
    CYLINDRICAL,
    FIXED,
    PRISMATIC,
    REVOLUTE,
    SPHERICAL,
    UNIVERSAL,
    BodyPoint,
    Chain,
    Joint,
    links_of,
)
from .model.frames import Frames
from .model.motion import ranges_of
from .view.handles import joint_handles


class ChainParameterisation(NamedTuple):
    """A chain as a calibration sees it: the coordinates that are its inputs, and the body that is read."""

    chain: Chain
    inputs: tuple[str, ...]
    body: int
    """The body whose pose is read, or 0 if a joint is read."""
    point: mechanics.Components
    """The drawn point of that body whose place is read."""
    markers: tuple[BodyPoint, ...]

    @property
    def pose(self) -> list[str]:
        """The names of the variables of the body that is read: its point's place, and its rotation as Rx·Ry·Rz."""
        return [f"{self.chain.bodies[self.body]} {part}" for part in ("x", "y", "z", "rx", "ry", "rz") if self.body]


def _places(joint: Joint) -> list[str]:
    """Return the names of a joint's three coordinates in the drawing. A slide or a weld has none that matter."""
    return [f"{joint.name} {axis}" for axis in "xyz" if joint.kind not in (PRISMATIC, FIXED)]


def _tilts(joint: Joint) -> list[str]:
    """Return the names of a pin's tilts towards each of the world's axes. That towards the nearest is no dimension."""
    return [f"{joint.name} tilt {axis}" for axis in "xyz" if joint.kind in (REVOLUTE, CYLINDRICAL)]


def _dimensions(chain: Chain, inputs: Mapping[str, float], ranges: Mapping[str, Variable]) -> dict[str, Dimension]:
    """Return the joints' places and tilts, and the drives' offsets. A pin's place along itself is no dimension."""
    found: dict[str, Dimension] = {}
    for joint in chain.joints:
        along = int(np.argmax(np.abs(joint.axis))) if _tilts(joint) else -1
        found |= {name: Dimension(joint.at[k]) for k, name in enumerate(_places(joint)) if k != along}
        for k, name in enumerate(_tilts(joint)):
            if k != along:
                found[name] = Dimension(math.atan(joint.axis[k] / joint.axis[along]), ANGLE)
    return found | {f"{name} offset": Dimension(value, ranges[name].unit) for name, value in inputs.items()}


def _meanings(chain: Chain, inputs: Iterable[str]) -> dict[str, str]:
    """Return what each dimension is, in words."""
    found = {}
    for joint in chain.joints:
        nearest = "xyz"[np.argmax(np.abs(joint.axis))] if _tilts(joint) else ""
        which = f"the joint of {chain.bodies[joint.parent]} and {chain.bodies[joint.child]}"
        for name, axis in zip(_places(joint), "xyz"):
            if axis != nearest:
                found[name] = f"The {axis} of {which}, in the drawn pose"
        for name, axis in zip(_tilts(joint), "xyz"):
            if axis != nearest:
                found[name] = f"How far the axis of {which} leans from +{nearest} towards +{axis}"
    return found | {f"{name} offset": f"What is added to the reading of {name}" for name in inputs}


def _built(joint: Joint, p: Mapping[str, Any]) -> Joint:
    """Return a joint with the place and the axis that the dimensions `p` give it."""
    if places := _places(joint):
        joint = joint._replace(at=tuple([p.get(name, drawn) for name, drawn in zip(places, joint.at)]))
    if tilts := _tilts(joint):
        along = next(drawn for name, drawn in zip(tilts, joint.axis) if name not in p)
        axis = [along * np.tan(p[name]) if name in p else along for name in tilts]
        joint = joint._replace(axis=mechanics.scale(axis, 1 / np.sqrt(mechanics.dot(axis, axis))))
    return joint


def _coordinates(parameterisation: ChainParameterisation, x: Mapping[str, Any], p: Any) -> dict[str, Any]:
    return {**x, **{name: x[name] + p[f"{name} offset"] for name in parameterisation.inputs}}


def _built_chain(parameterisation: ChainParameterisation, p: Mapping[str, Any]) -> Chain:
    return parameterisation.chain._replace(joints=tuple(_built(joint, p) for joint in parameterisation.chain.joints))


def _marker_pose(x: Values, p: Values, name: str) -> mechanics.RigidTransform:
    parameterisation: ChainParameterisation = p.parameterisation
    _, body, at = next(each for each in parameterisation.markers if each.name == name)
    pose = _built_chain(parameterisation, vars(p)).poses(_coordinates(parameterisation, vars(x), p))[body]
    return pose._replace(translation=pose.apply(at))


def _markers(model: DynamicsModel, read: int) -> tuple[BodyPoint, ...]:
    """Return the places for a marker: the centre of the body that is read, the named points, and the other centres."""
    chain = model.chain
    centres = [BodyPoint(name, k, tuple(model.centres[k].tolist())) for k, name in enumerate(chain.bodies)]
    places = [each for each in (centres[read], *chain.points, *centres) if each.body]
    return tuple({each.name: next(own for own in places if own.name == each.name) for each in places}.values())


def _rod_lengths(parameterisation: ChainParameterisation, values: Mapping[str, float]) -> dict[str, float]:
    """Return the length of each rod, and of each leg where its drive reads zero, between its balls or crosses."""
    chain, found = _built_chain(parameterisation, values), {}
    for bodies, ends in links_of(chain.joints).items():
        if len(ends) == 2 and all(chain.joints[k].kind in (SPHERICAL, UNIVERSAL) for k in ends):
            slides = [joint for joint in chain.joints if {joint.parent, joint.child} <= bodies]
            line = np.subtract(*(chain.joints[k].at for k in ends))
            outer = [chain.joints[ends[0]].parent, chain.joints[ends[0]].child]
            for slide in slides:
                stroke = np.multiply(slide.axis, values.get(f"{slide.name} slide offset", 0.0))
                line += stroke if slide.child in outer else -stroke
            found[f"{slides[0].name if slides else chain.bodies[min(bodies)]} length"] = float(np.linalg.norm(line))
    return found


def _residuals(x: Values, p: Values) -> list[Any]:
    parameterisation: ChainParameterisation = p.parameterisation
    chain = _built_chain(parameterisation, vars(p))
    coordinates = _coordinates(parameterisation, vars(x), p)
    rows = chain.closure(coordinates)
    if parameterisation.body:
        pose = chain.poses(coordinates)[parameterisation.body]
        read, rotation = [x[name] for name in parameterisation.pose], mechanics.Quaternion()
        for axis, angle in zip(np.eye(3).tolist(), read[3:]):
            rotation @= mechanics.Quaternion.about(axis, angle)
        rows += mechanics.scale(mechanics.subtract(pose.apply(parameterisation.point), read[:3]), 1 / chain.size)
        rows += (rotation.conjugate() @ pose.rotation)[1:]
    return rows


def _scene(
    parameterisation: ChainParameterisation,
    names: list[str],
    values: Mapping[str, float],
    place: Floats,
    circuit: Branch | None,
) -> list[Item]:
    chain, frames = (
        parameterisation.chain,
        Frames.at(parameterisation.chain, _coordinates(parameterisation, dict(zip(names, place.tolist())), values)),
    )
    items: list[Item] = [
        Pin(at, grounded=not each.parent * each.child) for each, at in zip(chain.joints, frames.places[0])
    ]
    for body in range(1, len(chain.bodies)):
        ends = [k for k, joint in enumerate(chain.joints) if body in (joint.parent, joint.child)]
        items.append(Link(frames.places[0, ends], (Tone.FIRST, Tone.SECOND)[body % 2]))
    return [*items, *joint_handles(chain, frames, (), {})]


def _restated(parameterisation: ChainParameterisation, values: Mapping[str, float], place: Floats) -> Changes:
    """Return the changes that make a study's drawing that of a machine with these dimensions."""
    changes: dict[str, Any] = {}
    for joint in parameterisation.chain.joints:
        built, keys = _built(joint, values), ["at", "axis"] if _tilts(joint) else ["at"] if _places(joint) else []
        changes |= {f"{joint.key}.{key}": [*map(float, getattr(built, key))] for key in keys}
        changes |= {
            f"offsets.{joint.name}": values[f"{name} offset"]
            for name in joint.coordinates
            if name in parameterisation.inputs
        }
    return changes


def _reading(model: DynamicsModel, stated: str | None, inputs: Mapping[str, float]) -> tuple[list[str], int]:
    """Return what is read: a joint's coordinates, or else a body's index.

    By default it is the last pin on the ground if there is one input, and the best-connected body if there are more.
    """
    chain = model.chain
    joints = [joint for joint in chain.joints if joint.coordinates and joint.coordinates[0] not in inputs]
    if stated is None and len(inputs) == 1:
        joints.sort(key=lambda joint: (not joint.parent * joint.child, joint.kind in (REVOLUTE, PRISMATIC)))
        return (joints[-1].coordinates, 0) if joints else ([], len(chain.bodies) - 1)
    if stated is None:
        return [], chain.hub
    for joint in joints:
        if joint.name == stated:
            return joint.coordinates, 0
    if stated not in chain.bodies:
        raise StudyError("must be a body, or a joint that is neither driven nor spherical", "reading")
    return [], chain.bodies.index(stated)


def mechanism(p: Values) -> Mechanism:
    """Return a study's chain as a mechanism. Raises `StudyError` if it lacks drives or has redundant constraints."""
    model = DynamicsModel(p)
    model.check_drives()
    if model.redundant_constraints:
        raise StudyError(
            f"it has {counted(model.redundant_constraints, 'redundant constraint')}, so as rigid bodies built off the "
            "drawing it could not move; calibrate a model with balls for the spare pins, or a planar linkage"
        )
    if not model.laws:
        raise StudyError("a calibration needs a drive for each freedom, whose coordinates are its inputs", "drives")
    chain, laws = model.chain, model.laws
    inputs, ranges = {law.name: law.offset for law in laws}, ranges_of(chain, (), 1.0)
    ranges = {
        name: Variable(-chain.size, chain.size, unit=LENGTH) if name.endswith("slide") else each
        for name, each in ranges.items()
    }
    outputs, body = _reading(model, p.reading, inputs)
    parameterisation = ChainParameterisation(
        chain, tuple(inputs), body, tuple(model.centres[body].tolist()), _markers(model, body)
    )
    drawn = (
        chain.drawn()
        | {name: -offset for name, offset in inputs.items()}
        | dict(zip(parameterisation.pose, (*parameterisation.point, 0, 0, 0)))
    )
    for k, name in enumerate(parameterisation.pose):
        ranges[name] = (
            Variable(drawn[name] - 2 * chain.size, drawn[name] + 2 * chain.size, unit=LENGTH)
            if k < 3
            else Variable.angle()
        )
    dimensions = _dimensions(chain, inputs, ranges)
    return Mechanism(
        variables=ranges,
        inputs=parameterisation.inputs,
        outputs=outputs or parameterisation.pose,
        dimensions=dimensions,
        residuals=_residuals,
        drawn=drawn,
        constants={"parameterisation": parameterisation},
        scene=partial(_scene, parameterisation, [*ranges], {name: each.value for name, each in dimensions.items()}),
        planar=False,
        restate=partial(_restated, parameterisation),
        searchable=False,
        markers=[each.name for each in parameterisation.markers],
        marker_pose=_marker_pose,
        readouts=parameterisation.pose,
        offsets={name: f"{name} offset" for name in inputs},
        derived=partial(_rod_lengths, parameterisation),
        meanings=_meanings(chain, inputs),
    )
