"""A mechanism's pose, between the cursor and the settings that store it."""

import math
from typing import Any

from locuslab.host import blaming
from locuslab.plugin import Changes, Named, Number, Point, Setting, Values
from locuslab.study import Study
from locuslab.study.presentation import Presentation

_SAME = 1e-3  # a plugin rounds the pose that it gives, and that must not count as a change


def pose_at(shown: Presentation | None, point: Point | None) -> Changes:
    """Return the changes that store a point's pose: none if the problem type has no poses. Raises `PluginError`."""
    if shown is None or point is None:
        return {}
    with blaming(shown.study.problem):
        return shown.study.problem.pose(shown.result, point)


def is_formula(study: Study, pose: Changes) -> bool:
    """Return whether the study gives this pose by a formula, which only the user's own edit may replace."""
    looked_up = (study.lookup(path) for path in pose)
    return any(_has_formula(setting, stored) for setting, stored, _ in looked_up)


def _has_formula(setting: Setting, stored: Any) -> bool:
    if isinstance(setting, Named):
        return any(_has_formula(setting.item, part) for part in stored.values())
    return isinstance(setting, Number) and isinstance(stored, str)


def with_pose(study: Study, pose: Changes, moved: bool) -> Study:
    """Return the study with a pose stored, or the same object if it states that pose already.

    A setting that it leaves automatic stays so, unless the user has `moved` the cursor.
    """

    def holds(old: Any, new: Any) -> bool:
        if isinstance(old, float) and isinstance(new, float):
            return math.isclose(old, new, abs_tol=_SAME)
        if isinstance(old, Values):
            return vars(old).keys() == new.keys() and all(holds(old[name], part) for name, part in new.items())
        return old == new or (old is None and not moved)

    changes = {path: value for path, value in pose.items() if not holds(study.lookup(path)[2], value)}
    return study.replace(changes) if changes else study
