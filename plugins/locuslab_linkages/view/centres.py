"""Instant centres and centrodes, as they are drawn."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Curve, Item, Label, Marker, Point, Tone

from ..analysis.centres import has_moving_centre, instant_centre
from ..model.plane import xy
from .hardware import points
from .pose import LinkagePose

_FARTHEST = 8.0  # sizes from its link, beyond which a centre is not drawn


def _near(pose: LinkagePose, offsets: np.ndarray) -> np.ndarray:
    return np.abs(np.nan_to_num(offsets, nan=np.inf)) < _FARTHEST * pose.kinematics.size


def instant_centres(pose: LinkagePose, cursor: Point) -> Iterator[Item]:
    """Yield the centre of each link that has no pivot, with the lines to it from the link's joints."""
    for link in (link for link in pose.structure.links if has_moving_centre(pose.structure, link)):
        centre = instant_centre(pose.kinematics, link, cursor.place, cursor.direction)
        if _near(pose, centre - pose.frame(link)[0]):
            at, (first, *_, last) = xy(complex(centre)), pose.outline(link) * 2
            yield Curve([xy(first), at, xy(last)], Tone.MUTED, 1.0, dashed=True, framed=False)
            yield from (Marker(at, "cross", Tone.Z, "Instant centre"), Label(at, link))


def centrodes(pose: LinkagePose, link: str) -> Iterator[Curve]:
    """Yield the paths of a link's instant centre on the ground and on the link. They break where it is far away."""
    if not (branch := pose.branch) or not has_moving_centre(pose.structure, link):
        return
    fixed = instant_centre(pose.kinematics, link, branch.points, branch.directions)
    origin, direction = pose.frame(link)
    origins = pose.path_of(link, origin)
    own = (fixed - origins) / (pose.path_of(link, origin + direction) - origins)
    shown = _near(pose, own) & (np.abs(np.diff(own, prepend=own[0])) < _FARTHEST / 2 * pose.kinematics.size)
    for path, tone, kind in ((fixed, Tone.Z, "Fixed"), (origin + direction * own, Tone.X, "Moving")):
        yield Curve(points(np.where(shown, path, np.nan)), tone, 1.5, legend=f"{kind} centrode", framed=False)
