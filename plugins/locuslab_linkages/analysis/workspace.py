"""The workspace of a point of a machine with several inputs, and its boundary.

On the boundary the point cannot move along some normal n: each input is at a limit, or does not move the point along n.
With multipliers λ for the constraints F, that is ∇(λ·F + n·P) = 0 in every variable that is not at a limit. For each
choice of the inputs that are at limits, those poses form curves, which the engine traces. So do the dead points, at
which n = 0. The curves divide the plane into faces, and a face is shaded if poses are solved that reach into it.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import (
    Control,
    EquationSystem,
    Floats,
    Values,
    Variable,
    directional_derivative,
    trace,
)

from ..model import Design, Kinematics
from .reach import Limits, moved_to, reach

MOST_INPUTS, MOST_VARIABLES = 4, 30

_SAMPLES, _SEEDS = 80, 24  # for each choice of the inputs that are at limits
_PROBES = 5  # places tried in each face
_STARTS = slice(0, 9, 3), slice(1, 72, 4)  # the poses from which each is tried, by nearness: a few, and then more
_GAP = 1e-3  # of the size: curves that come within twice this meet, as those that only touch must
_ROUNDS = 3  # of sampling, as long as a part seems to be missing
_SHARE = Variable(-1.5, 1.5)


class Workspace(NamedTuple):
    """Closed rings of (n, 2) points: anticlockwise round what is reached, and clockwise round the holes in it."""

    rings: list[Floats]
    complete: bool
    """Whether every face was reached at all the places that were tried, or at none. The others are left out."""


class _Condition(NamedTuple):
    """An input's equation is the sum of these, each times a factor that is zero or one."""

    limit: float
    at_limit: float
    stationary: float
    normal_x: float = 0.0
    normal_y: float = 0.0


class _Boundary(NamedTuple):
    design: Design
    joint: str
    size: float
    conditions: dict[str, _Condition]


def _residuals(x: Values, p: _Boundary) -> list[Any]:
    design, names = p.design, p.design.structure.variables
    attachments, place = design.attachments(), [x[name] for name in names]
    multipliers = [x[f".{row}"] for row in range(design.structure.equations + 2)]

    def lagrangian(values: Sequence[Any]) -> list[Any]:
        configuration = design.at(dict(zip(names, values)), attachments)
        terms = [*design.residuals(configuration), *configuration.joint(p.joint)]
        return [sum(multiplier * term for multiplier, term in zip(multipliers, terms))]

    rows = design.residuals(design.at(x, attachments))
    for name, along in zip(names, np.eye(len(names)).tolist()):
        scale = p.size if name in design.structure.travels else 1.0
        row = scale * directional_derivative(lagrangian, place, along)[0]
        if own := p.conditions.get(name):
            others = own.at_limit * (x[name] - own.limit) / scale
            others += own.normal_x * multipliers[-2] + own.normal_y * multipliers[-1]
            row = own.stationary * row + p.size * others
        rows.append(row)
    return [*rows, p.size * (sum(each * each for each in multipliers) - 1)]


def _point(x: Values, p: _Boundary) -> dict[str, Any]:
    return {"point": p.design.at(x).joint(p.joint)}


def workspace(mechanism: Kinematics, place: Floats, joint: str, limits: Limits, control: Control) -> Workspace:
    """Find all that a joint reaches from a pose. An input with infinite limits turns or slides as far as it can."""
    structure, random = mechanism.structure, np.random.default_rng(0)
    ranges, inputs = mechanism.design.ranges(), [structure.variables.index(name) for name in limits]
    spans = []
    for (name, (low, high)), column in zip(limits.items(), inputs):
        own = ranges[name]
        around = (place[column] - math.pi, place[column] + math.pi) if own.periodic else (own.low, own.high)
        spans.append((low, high) if math.isfinite(low) else around)
        if math.isfinite(low):  # the curves run a little over, so that they cross and do not only touch
            ranges[name] = Variable(low - 2e-3 * (high - low), high + 2e-3 * (high - low))
    ends = [(None, *(span if math.isfinite(span[0]) else ())) for span in limits.values()]
    choices = [choice for choice in itertools.product(*ends) if None in choice]
    fixed, (lows, highs) = np.array(choices, float)[:, None], np.transpose(spans)
    curves, poses = list[Floats](), place[None]
    for _ in range(_ROUNDS):
        targets = np.where(np.isnan(fixed), random.uniform(lows, highs, (len(choices), _SAMPLES, len(inputs))), fixed)
        starts = poses[random.integers(len(poses), size=len(choices) * _SAMPLES)]
        more = moved_to(mechanism, starts, inputs, targets.reshape(-1, len(inputs)))
        for choice, own_poses in zip(choices, more.reshape(len(choices), _SAMPLES, -1)):
            curves += _curves(mechanism, ranges, joint, dict(zip(limits, choice)), own_poses, control)
        poses = np.vstack([poses, more])
        if (found := _shaded(mechanism, curves, poses, joint, limits, random)).complete:
            break
    return found


def _shaded(
    mechanism: Kinematics,
    curves: Sequence[Floats],
    poses: Floats,
    joint: str,
    limits: Limits,
    random: np.random.Generator,
) -> Workspace:
    """Shade the faces between some curves that are reached. It is complete only if it holds all the solved `poses`."""
    import shapely

    gap = _GAP * mechanism.size
    walls = shapely.union_all([shapely.LineString(each).simplify(gap / 8).buffer(gap, quad_segs=2) for each in curves])
    rooms = [shapely.Polygon(ring) for part in shapely.get_parts(walls) for ring in getattr(part, "interiors", ())]
    faces = [face for room in rooms for face in shapely.get_parts(room.difference(walls))]
    probes = [list(_probes(face, random)) for face in faces]
    arrived = iter(_reached(mechanism, poses, joint, np.array([each for own in probes for each in own]), limits))
    counts = [(sum(itertools.islice(arrived, len(own))), len(own)) for own in probes]
    reached = shapely.union_all([face for face, (some, tried) in zip(faces, counts) if 0 < some == tried])
    whole = reached.buffer(3 * gap, join_style="mitre", mitre_limit=20).buffer(
        -2 * gap, join_style="mitre", mitre_limit=20
    )
    parts = [shapely.geometry.polygon.orient(part) for part in shapely.get_parts(whole.simplify(gap / 8)) if part.area]
    rings = [np.array(ring.coords) for part in parts for ring in (part.exterior, *part.interiors)]
    places = mechanism.joints(poses)[:, mechanism.structure.joints.index(joint)]
    holds_all = shapely.contains_xy(shapely.union(whole, walls).buffer(gap), places.real, places.imag).all()
    return Workspace(rings, bool(rings and holds_all) and all(some in (0, tried) for some, tried in counts))


def _curves(
    mechanism: Kinematics,
    ranges: dict[str, Variable],
    joint: str,
    choice: dict[str, float | None],
    poses: Floats,
    control: Control,
) -> Iterator[Floats]:
    """Yield the point's paths along the curves on which the inputs are at these limits, or free where that is None."""
    structure, size = mechanism.structure, mechanism.size
    free = [name for name, limit in choice.items() if limit is None]
    conditions = {
        name: _Condition(limit or 0.0, float(name not in free), float(name in free)) for name, limit in choice.items()
    }
    speeds = mechanism.velocities(poses[:, None], np.diag(mechanism.scales))[..., structure.joints.index(joint)]
    matrices = np.concatenate([mechanism.scaled_jacobian(poses), np.stack([speeds.real, speeds.imag], 1)], axis=1)
    kinds = [(conditions, [name not in choice or name in free for name in structure.variables], matrices)]
    if len(free) == 2 and structure.equations:
        dead = {free[0]: _Condition(0.0, 0.0, 0.0, 1.0, 0.0), free[1]: _Condition(0.0, 0.0, 0.0, 0.0, 1.0)}
        kinds.append((conditions | dead, [name not in choice for name in structure.variables], matrices[:, :-2]))
    variables = ranges | {f".{row}": _SHARE for row in range(structure.equations + 2)}
    for own, columns, rows in kinds:
        bases, values, _ = np.linalg.svd(rows[..., columns])
        nearest = np.argsort(values[:, -1])[: _SEEDS if len(free) > 1 else 2]
        nearest = nearest[values[nearest, -1] < 0.3 * size] if len(free) > 1 else nearest
        multipliers = np.zeros((len(nearest), structure.equations + 2))
        multipliers[:, : rows.shape[1]] = bases[nearest, :, -1]
        multipliers *= np.sign(multipliers @ np.cos(np.arange(multipliers.shape[1])))[:, None]
        system = EquationSystem(_residuals, variables, _Boundary(mechanism.design, joint, size, own), outputs=_point)
        for branch in (
            trace(system, np.hstack([poses[nearest], multipliers]), control=control).branches if len(nearest) else ()
        ):
            yield branch["point"]


def _probes(face: Any, random: np.random.Generator) -> Iterator[complex]:
    """Yield a few places within a face."""
    import shapely

    if not face.is_empty:
        yield complex(*face.representative_point().coords[0])
        places = random.uniform(face.bounds[:2], face.bounds[2:], (8 * _PROBES, 2))
        yield from (places[shapely.contains_xy(face, places)] @ (1, 1j))[: _PROBES - 1]


def _reached(mechanism: Kinematics, poses: Floats, joint: str, targets: np.ndarray, limits: Limits) -> list[bool]:
    """Tell for each target whether the joint gets there from any of the poses in which it is nearest."""
    if not len(targets):
        return []
    places = mechanism.joints(poses)[:, mechanism.structure.joints.index(joint)]
    nearest, arrived = np.argsort(np.abs(places - targets[:, None]), axis=1), np.zeros(len(targets), bool)
    for ranks in _STARTS:
        left = np.flatnonzero(~arrived)
        starts = nearest[left][:, ranks]
        found = reach(mechanism, poses[starts.ravel()], joint, targets[left].repeat(starts.shape[1]), limits)
        arrived[left] = found.arrived.reshape(starts.shape).any(axis=1)
        if arrived.all():
            break
    return [bool(each) for each in arrived]
