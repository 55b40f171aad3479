"""A sketched linkage with its unlocked dimensions free, so that it can be fitted to a target."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Adjustable, Changes, Dimension, Floats, Mechanism, StudyError, Values, mechanics

from ..analysis.transmission import has_transmission, transmission
from ..model import GROUND, Design, Kinematics
from ..model.dyads import dyads_of, signed_dyad_angles
from ..model.plane import xy
from ..model.shapes import Placement, coordinates
from ..view.pose import LinkagePose
from .building.lengths import Pair, is_offset, pair_of
from .building.reading import locked_pairs
from .building.references import links_of
from .commands import redrawn
from .diagnosis import DrawnPose
from .sketch.draft import Draft

_SPARE = 2e-3  # of a length, at each end of a cylinder's new stroke
_SHIFT, _TURN = ("x.", "y."), "turn."  # no dimension's name has a dot


def _adjusted(design: Design, values: Mapping[str, Any]) -> Design:
    """Return a design with other dimensions, and with its ground shifted and turned about its first joint."""
    origin = mechanics.add(design.origin, [values[name] for name in _SHIFT])
    moved = mechanics.PlanarTransform.from_angle(values[_TURN], origin)
    axes = dict(design.slot_axes)
    for name in (name for name, slot in design.structure.slots.items() if slot.on == GROUND):
        start, direction, turn, radius = axes[name]
        start = moved.apply(mechanics.subtract(start, design.origin))
        axes[name] = type(axes[name])(start, moved.rotate(direction), turn + values[_TURN], radius)
    dimensions = {name: values.get(name, value) for name, value in design.dimensions.items()}
    return design._replace(
        dimensions=dimensions, origin=origin, direction=moved.rotate(design.direction), slot_axes=axes
    )


def _residuals(x: Values, p: Values) -> list[Any]:
    design = _adjusted(p["design."], vars(p))
    return design.residuals(design.at(x))


def _joints(design: Design, names: Sequence[str], values: Floats, places: Floats) -> dict[str, Any]:
    adjusted = _adjusted(design, dict(zip(names, np.moveaxis(values, -1, 0))))
    configuration = adjusted.at(dict(zip(design.structure.variables, np.moveaxis(places, -1, 0))))
    zeros = np.zeros(np.broadcast_shapes(values.shape[:-1], places.shape[:-1]))
    coordinates = {joint: configuration.joint(joint) for joint in design.structure.joints}
    return {joint: x + 1j * y + zeros for joint, (x, y) in coordinates.items()}


def _transmission(design: Design, names: Sequence[str], values: Floats, places: Floats) -> Floats:
    """Each dyad's angle, and the output's if some loops are no dyads."""
    kinematics, dyads = Kinematics(_plain(design, dict(zip(names, values.tolist())))), dyads_of(design)
    angles = [*np.abs(signed_dyad_angles(kinematics, dyads, places))] if dyads else []
    if len(dyads) < len(design.structure.loops) and has_transmission(design.structure):
        angles.append(transmission(kinematics, places))
    return np.reshape(angles, (len(angles), len(places)))


def _plain(design: Design, values: Mapping[str, float]) -> Design:
    return _adjusted(design, {name: float(value) for name, value in values.items()})


def _restated(
    p: Values, design: Design, fixed: Mapping[str, complex], values: Mapping[str, float], place: Floats
) -> Changes:
    """Return the changes that draw a study anew, and restate the stated lengths that are no longer true."""
    pose = LinkagePose(Kinematics(_plain(design, values)), place)
    draft = Draft(p, pose)
    draft.joints |= fixed
    changes = dict(redrawn(p, draft, pose, pose.joints))
    for key in (key for key in p.lengths if not is_offset(key)):
        first, second = (draft.joints[joint] for joint in pair_of(key, links_of(p)))
        if not math.isclose(abs(second - first), p.lengths[key], rel_tol=1e-10):
            changes[f"lengths.{key}"] = float(f"{abs(second - first):.12g}")
    return changes | {"stroke": None}


def _make_room(p: Values, input: str, drawn: float, low: float, high: float) -> Changes:
    """Return the changes that let the input move between two values. A cylinder gets a longer stroke if it must."""
    changes: dict[str, Any] = {f"limits.{input}": None} if input in p.limits else {}
    if input in p.cylinders and (cylinder := p.cylinders[input]).stroke:
        closed = cylinder.closed or drawn
        low, high = min(closed, low - _SPARE), max(closed + cylinder.stroke, high + _SPARE)
        if (low, high) != (closed, closed + cylinder.stroke) or not cylinder.closed:
            changes |= {f"cylinders.{input}.closed": round(low, 9), f"cylinders.{input}.stroke": round(high - low, 9)}
    return changes


def _without_triangles(design: Design, locked: Collection[str]) -> Design:
    """Give each unlocked corner of a plate coordinates in place of two distances, so that the plate can turn over."""
    links, dimensions = {}, dict(design.dimensions)
    for link, shape in design.structure.links.items():
        placements, places = list(shape.placements), coordinates(shape, design.dimensions)
        for index, (joint, kind, references, names, _) in enumerate(shape.placements):
            if kind == "triangle" and not any(name in locked for name in names):
                here, first, second = (complex(*places[each]) for each in (joint, *references))
                own = f"{link} {joint} along", f"{link} {joint} across"
                dimensions = {name: value for name, value in dimensions.items() if name not in names}
                dimensions |= zip(own, xy((here - first) * abs(second - first) / (second - first)))
                placements[index] = Placement(joint, "beside", references, own)
        links[link] = shape._replace(placements=tuple(placements))
    return design._replace(structure=design.structure.with_links(links), dimensions=dimensions)


def adjustable(p: Values, drawn: DrawnPose, tracer: str) -> Adjustable:
    """Offer the linkage of the settings `p`, given its `drawn` pose without strokes or limits.

    A locked pivot keeps its place, and a locked moving joint the lengths that meet there.
    """
    design, structure = drawn.kinematics.design, drawn.structure
    others = [name for name in structure.variables if name != structure.input]
    if drawn.place is None or not others or drawn.has_no_curve(False):
        raise StudyError("it does not move with one input as it is drawn")
    pivots, places, pairs = structure.links[GROUND].joints, drawn.kinematics.places(drawn.place), locked_pairs(p)
    fixed = {joint: places[joint] for joint in pivots if joint in p.locked}
    locked = {*filter(is_offset, p.locked)}
    for name, (_, *ends) in structure.spans.items():
        held = [end for end in ends if end in p.locked]
        if Pair(ends) in pairs or len(held) == 2 or any(end not in pivots for end in held):
            locked.add(name)
    design = _without_triangles(design, locked)
    dimensions = {
        name: Dimension(float(value), positive=name in design.structure.spans)
        for name, value in design.dimensions.items()
        if name not in locked
    }
    dimensions |= {**dict.fromkeys(_SHIFT, Dimension(0.0)), _TURN: Dimension(0.0, ANGLE)}
    mechanism = Mechanism(
        variables=design.ranges(),
        inputs=(structure.input,),
        outputs=(structure.output or others[-1],),
        dimensions=dimensions,
        residuals=_residuals,
        constants={"design.": design},
        drawn=dict(zip(structure.variables, drawn.place.tolist())),
        restate=partial(_restated, p, design, fixed),
    )
    given = design, tuple(dimensions)
    measures = partial(_joints, *given), partial(_transmission, *given)
    room = partial(_make_room, p, structure.input, float(drawn.place[structure.variables.index(structure.input)]))
    return Adjustable(mechanism, links_of(p), tracer, fixed, *measures, (*_SHIFT, _TURN), room)
