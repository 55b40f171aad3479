"""Unroll a cylinder or a cone with the curves on it: the paper that a fabricator wraps round a pipe.

It is seen from outside, with the shape's far end at the top. Places on it are complex numbers.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Branch, CurveResult, Floats, StudyError

from ..pair import SHAPES
from ..placement import across, placed, rotation_matrix
from ..shapes import Barrel
from .fitting import tolerance_of

_MARGIN = 0.25  # of the radius, above and below the curves
_STRAIGHT = 1e-7  # the sine of a cone's half angle, below which it is a cylinder
_MOST_POINTS = 50_000
_FINEST = 1e-5  # of the radius: no saw or printer needs more


class Template(NamedTuple):
    """A flat pattern. Each of its lines is a complex array."""

    name: str
    cuts: list[Any]
    outline: Any
    marks: list[tuple[Any, str]]
    """A line at each quarter turn, with its words."""
    caption: str


class _Unrolling:
    """A place on the barrel is its angle round the axis, and its distance up the side from the first end."""

    def __init__(self, surface: Any, barrel: Barrel) -> None:
        self._start, axis = placed(surface, barrel.start), np.subtract(barrel.end, barrel.start)
        first, height = across(axis), float(np.linalg.norm(axis))
        self._frame = (
            rotation_matrix(surface.rotation) @ np.array([first, np.cross(axis / height, first), axis / height]).T
        )
        self.radius, self.side = barrel.start_radius, math.hypot(height, barrel.end_radius - barrel.start_radius)
        self._stretch, self.taper = self.side / height, (barrel.start_radius - barrel.end_radius) / self.side

    def polar(self, xyz: Floats) -> tuple[Floats, Floats]:
        x, y, z = ((xyz - self._start) @ self._frame).T
        return np.unwrap(np.arctan2(y, x)), z * self._stretch

    def flat(self, angle: Any, up: Any) -> Any:
        """The half turn is on the paper's middle line."""
        if abs(self.taper) < _STRAIGHT:
            return self.radius * (angle - math.pi) + 1j * up
        apex = self.radius / self.taper
        return 1j * (apex - (apex - up) * np.exp(1j * self.taper * (angle - math.pi)))


def _sampled(branch: Branch, unrolling: _Unrolling, tolerance: float) -> tuple[Floats, Floats]:
    """Return a branch's polar places, so close that the chords between them keep within the tolerance."""
    arcs = np.unique(branch.arcs)
    while True:
        both = np.sort(np.append(arcs, (arcs[:-1] + arcs[1:]) / 2))
        angles, ups = unrolling.polar(branch.at_lengths(both)["xyz"])
        places = unrolling.flat(angles, ups)
        strays = (np.abs(places[1::2] - (places[:-1:2] + places[2::2]) / 2) > tolerance) & (np.diff(arcs) > tolerance)
        if not strays.any() or len(arcs) > _MOST_POINTS:
            return angles[::2], ups[::2]
        arcs = np.union1d(arcs, both[1::2][strays])


def _within_a_turn(angles: Floats, ups: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Cut a line where it passes the seam, and bring each piece between 0 and a whole turn."""
    import shapely

    low, high = ups.min() - 1, ups.max() + 1
    laps = range(math.floor(angles.min() / math.tau), math.floor(angles.max() / math.tau) + 1)
    lines = (shapely.LineString(np.column_stack([angles - lap * math.tau, ups])) for lap in laps)
    pieces = shapely.get_parts([shapely.clip_by_rect(line, -1e-12, low, math.tau + 1e-12, high) for line in lines])
    for piece in (piece for piece in pieces if piece.length > 1e-9):
        yield tuple(shapely.get_coordinates(piece).T)


def _seam(lines: list[tuple[Floats, Floats]]) -> float:
    """Return the quarter turn that fewest curves pass, and after which they end soonest: a hole stays on one page."""
    quarters = np.arange(4) * math.pi / 2
    passes = sum(
        np.floor((angles.max() - quarters) / math.tau) - np.floor((angles.min() - quarters) / math.tau) > 0
        for angles, _ in lines
    )
    ends = [max((angles.max() - quarter) % math.tau for angles, _ in lines) for quarter in quarters]
    return float(quarters[np.lexsort(np.array([np.where(passes, 0, ends), passes]))[0]])


def _template(result: CurveResult, key: str, barrel: Barrel) -> Template:
    unrolling, unit = _Unrolling(result.settings[key], barrel), result.length_unit
    widest = max(barrel.start_radius, barrel.end_radius)
    tolerance = result.settings.tolerance or max(tolerance_of(result), _FINEST * widest)
    lines = [_sampled(branch, unrolling, tolerance) for branch in result.branches]
    seam, heights = _seam(lines), np.concatenate([ups for _, ups in lines])
    step = 10.0 ** math.floor(math.log10(_MARGIN * widest))  # so that the lower edge is easy to measure off
    low = max(step * math.floor((heights.min() - _MARGIN * widest) / step), 0.0)
    high = min(heights.max() + _MARGIN * widest, unrolling.side)
    turn = np.linspace(0, math.tau, 2 if abs(unrolling.taper) < _STRAIGHT else 721)
    outline = np.concatenate(
        [unrolling.flat(turn, low), unrolling.flat(turn[::-1], high), unrolling.flat(turn[:1], low)]
    )
    marks = [(unrolling.flat(np.full(2, k * math.pi / 2), np.array([low, high])), f"{90 * k}°") for k in range(4)]
    cuts = [unrolling.flat(*piece) for angles, ups in lines for piece in _within_a_turn(angles - seam, ups)]
    diameters = " to ".join(dict.fromkeys(f"{2 * each:.6g}" for each in (barrel.start_radius, barrel.end_radius)))
    first, last = ("start", "end") if result.settings[key].shape == "pipe" else ("base", "top")
    what = f"Surface {key.upper()}, diameter {diameters} {unit}{_meeting(result)}, seen from outside."
    where = (
        f"The lower edge is {low:.6g} {unit} from its {first}, and {unrolling.side - low:.6g} {unit} from its {last}."
    )
    return Template(key.upper(), cuts, outline, marks, f"{what} {where}")


def _meeting(result: CurveResult) -> str:
    """Return the words for the angle between the two surfaces' axes, if both have one."""
    surfaces = [result.settings[key] for key in "ab"]
    barrels = ((surface, SHAPES[surface.shape].barrel(surface)) for surface in surfaces)
    if len(axes := [np.subtract(*placed(surface, barrel[:2])) for surface, barrel in barrels if barrel]) < 2:
        return ""
    return f", axes at {math.degrees(math.atan2(np.linalg.norm(np.cross(*axes)), abs(axes[0] @ axes[1]))):.4g}°"


def templates_of(result: CurveResult) -> list[Template]:
    """Return the template of each surface that unrolls. Raises `StudyError` if there is none, or no curve."""
    p = result.settings
    barrels = {key: barrel for key in "ab" if (barrel := SHAPES[p[key].shape].barrel(p[key]))}
    if not barrels:
        raise StudyError("a template is of a cylinder, a pipe, a cone or a frustum, and neither surface is one")
    tolerance_of(result)
    return [_template(result, key, barrel) for key, barrel in barrels.items()]
