"""The commands that return to the drawn pose, take a new one, and set the inputs moving in time."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from locuslab.plugin import Changes, Command, CurveResult, Point, StudyError, Values

from ..analysis.circuits import turns_fully
from ..forces.loading import gas_spring_sizes
from ..model import Design
from ..view.pose import LinkagePose
from .building.drives import is_driven
from .building.inputs import limits_of, position_of
from .building.reading import drawn_values
from .building.references import is_length
from .sketch.changes import changes_of
from .sketch.draft import Draft
from .sketch.poses import Poses

_SECONDS = 2


def _tidy(value: float) -> float:
    return round(value, 9) + 0.0


def _return(result: Any) -> Changes | Point:
    p = result.settings
    if is_driven(p):
        return result.branches[0].point(0)
    return {"pose": None, "pose_lengths": None, **{f"inputs.{name}": 0 for name in p.inputs}}


def _redraw(p: Values, poses: Poses) -> Changes:
    return redrawn(p, Draft(p, poses.shown), poses.shown, poses.drawn.joints)


def redrawn(p: Values, draft: Draft, shown: LinkagePose, joints: Mapping[str, complex]) -> Changes:
    """Draw a linkage as the draft of a pose has it. All that counts from the drawn pose keeps its place in the motion.

    A spring with no stated length is free with the `joints` at these places.
    """
    drawn, changes = drawn_values(p), dict(changes_of(draft))
    spans = {f"limits.{name}": (name, span) for name, span in vars(p.limits).items()}
    for path, (name, span) in (spans | ({"stroke": (shown.structure.input, p.stroke)} if p.stroke else {})).items():
        changes[path] = [_tidy(end - position_of(p, name, shown.values[name])) for end in span]
    changes |= {f"inputs.{name}": 0 for name in p.inputs}
    for name, cylinder in vars(p.cylinders).items():
        if cylinder.stroke and cylinder.closed is None:
            changes[f"cylinders.{name}.closed"] = drawn[name]
    for name, spring in vars(p.springs).items():
        if spring.free_length is None:
            changes[f"springs.{name}.free_length"] = abs(joints[spring.joints[1]] - joints[spring.joints[0]])
    return changes


def _drive(result: CurveResult, design: Design) -> Changes:
    """Give each input a drive: a crank its steady speed, and any other a smooth step through most of its range."""
    p, branch, drives = result.settings, result.branches[0], dict[str, Any]()
    for name in design.inputs:
        limits, moves = limits_of(p, name), name == design.structure.input
        if moves and not (limits or is_length(p, name)) and turns_fully(branch, name):
            drives[name] = f"{6 * p.speed or 360:g}*t"
            continue
        ends = limits or ((branch[name].min(), branch[name].max()) if moves else (drawn_values(p)[name],))
        far = max((position_of(p, name, float(end)) for end in ends), key=abs)
        drives[name] = {
            "to": _tidy(far) if limits and len(design.inputs) == 1 else float(f"{far / 2:.2g}"),
            "start": 0,
            "end": _SECONDS,
        }
    return {"drives": drives}


def _fit_gas_springs(result: CurveResult) -> Changes:
    branch, changes = result.branches[0], dict[str, float]()
    for name, spring in vars(result.settings.gas_springs).items():
        lengths = np.linalg.norm(np.subtract(*(branch[f"joints.{joint}"] for joint in spring.joints)), axis=1)
        changes |= {f"gas_springs.{name}.{key}": size for key, size in gas_spring_sizes(lengths).items()}
    return changes


def commands(poses_of: Callable[[Any, Point | None], Poses]) -> list[Command]:
    """Return the commands. `poses_of` gives the poses of a result with the cursor at a point."""

    def posed(result: Any) -> Poses:
        if not (point := result.problem.start(result)):
            raise StudyError("it does not move, so it has no other pose")
        return poses_of(result, point)

    def moves(result: Any) -> bool:
        return bool(result.branches)

    def is_free(result: Any) -> bool:
        return moves(result) and not is_driven(result.settings)

    return [
        Command("Reset Pose", "home-outline", "Return to the drawn pose.", _return, moves),
        Command(
            "Make This the Drawn Pose",
            "home-edit-outline",
            "Draw the linkage anew as it stands now. Strokes and limits keep their places.",
            lambda result: _redraw(result.settings, posed(result)),
            is_free,
            button=False,
        ),
        Command(
            "Fit the Gas Springs",
            "gas-cylinder",
            "Give each gas spring the extended length and the stroke that the motion needs.",
            _fit_gas_springs,
            lambda result: moves(result) and bool(vars(result.settings.gas_springs)),
            button=False,
        ),
        Command(
            "Drive in Time",
            "timer-play-outline",
            "Give each input a drive, so that they move together.",
            lambda result: _drive(result, posed(result).shown.design),
            is_free,
            button=False,
        ),
    ]
