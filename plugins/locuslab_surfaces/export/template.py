"""Unroll a cylinder or a cone with the curves on it: the paper that a fabricator wraps round a pipe.

It is seen from outside, with the shape's far end at the top. Places on it are complex numbers.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import CurveResult, Request, StudyError, Values

from ..pair import SHAPES
from ..placement import placed
from ..shapes import Barrel
from .fitting import tolerance_of
from .matching import match_points
from .unrolling import Line, Unrolling, best_seam, within_a_turn
from .waste import Waste

_OTHER = {"a": "b", "b": "a"}
_MARGIN = 0.25  # of the radius, above and below the curves
_FINEST = 1e-5  # of the radius: no saw or printer needs more
_RING = 0.025 * np.exp(1j * np.linspace(0, math.tau, 25))  # of the radius
_LAYERS = 7  # through a wall, of which any may be the first to touch the other pipe


class Template(NamedTuple):
    """A flat pattern. Each of its lines is a complex array."""

    name: str
    cuts: list[Any]
    outline: Any
    marks: list[tuple[Any, str]]
    """A line at each quarter turn, and a ring where each of the other pipe's lines meets it, with their words."""
    caption: str
    top: float
    """The height of the cuts and the lower edge. Above it there is only margin."""
    waste: list[tuple[list[Any], complex]]
    """Each piece that is cut away, if that is known: its outline and its holes, and a place inside it."""


def _barrel(result: CurveResult, key: str) -> Barrel | None:
    surface = result.settings[key]
    return SHAPES[surface.shape].barrel(surface)


def _unrolling(result: CurveResult, key: str) -> Unrolling:
    barrel = _barrel(result, key)
    assert barrel
    return Unrolling(result.settings[key], barrel, result.settings.paper_thickness or 0.0)


def _through_the_wall(result: CurveResult) -> list[CurveResult]:
    """Solve the joint for layers of B's wall, from its outside to its bore. Raises `StudyError`."""
    p = result.settings
    if not (_barrel(result, "a") and p.b.shape in ("cylinder", "pipe")):
        raise StudyError("is allowed for only where B is a cylinder or a pipe, and A is one too or is a cone", "wall")
    if p.wall >= p.b.radius:
        raise StudyError(f"must be less than the radius of B, {p.b.radius:g}, not {p.wall:g}", "wall")
    radii = np.linspace(p.b.radius, p.b.radius - p.wall, _LAYERS)[1:].tolist()
    thinner = (Values(vars(p) | {"b": Values(vars(p.b) | {"radius": radius})}) for radius in radii)
    layers: list[Any] = [result.problem.solve(each, Request()) for each in thinner]
    if not all(each.branches for each in layers):
        raise StudyError("cannot be allowed for, since the bore of B does not meet A", "wall")
    return [result, *layers]


def _tolerance(result: CurveResult, key: str) -> float:
    return result.settings.tolerance or max(tolerance_of(result), _FINEST * _unrolling(result, key).widest)


def _seam(result: CurveResult, key: str) -> float:
    barrel, tolerance = _unrolling(result, key), _tolerance(result, key)
    return best_seam([barrel.sampled(each, tolerance) for each in result.branches])


def _match_marks(layer: CurveResult, key: str, seams: Mapping[str, float]) -> Iterator[tuple[Any, str]]:
    """Yield a ring, with its words, at each place of a surface's cut where a quarter line of the other one comes."""
    own, pipe = _unrolling(layer, key), _unrolling(layer, other := _OTHER[key])
    for degrees, at in match_points(layer.branches, pipe, seams[other], _tolerance(layer, other)):
        angle, up = own.polar(at[None])
        yield own.flat((angle - seams[key]) % math.tau, up) + own.widest * _RING, f"{other.upper()} {degrees}°"


def _cuts_and_waste(
    layers: Sequence[CurveResult], key: str, seam: float, tolerance: float
) -> tuple[list[Line], Waste | None]:
    """Return the lines along which a cut square to the surface leaves each layer clear, and what it removes."""
    own, other = [_unrolling(layer, key) for layer in layers], _OTHER[key]
    lines = [[barrel.sampled(each, tolerance) for each in layer.branches] for layer, barrel in zip(layers, own)]
    cuts, waste = [list(within_a_turn(each, seam)) for each in lines], Waste(own[0], seam, tolerance)
    is_parted = _barrel(layers[0], other) and all(
        waste.add(barrel, each, _unrolling(layer, other)) for layer, barrel, each in zip(layers, own, cuts)
    )
    if len(layers) > 1 and not is_parted:
        raise StudyError("cannot be allowed for, since the curves do not part off the end of B", "wall")
    return waste.edges() if len(layers) > 1 else cuts[0], waste if is_parted else None


def _template(result: CurveResult, key: str, layers: Sequence[CurveResult], seams: Mapping[str, float]) -> Template:
    barrel = _unrolling(result, key)
    cuts, waste = _cuts_and_waste(layers, key, seams[key], _tolerance(result, key))
    heights, margin = np.concatenate([ups for _, ups in cuts]), _MARGIN * barrel.widest
    step = 10.0 ** math.floor(math.log10(margin))  # so that the lower edge is easy to measure off
    low = max(step * math.floor((heights.min() - margin) / step), 0.0)
    high = min(heights.max() + margin, barrel.side)
    turn = np.linspace(0, math.tau, 2 if barrel.straight else 721)
    lines, lower_edge = [barrel.flat(*cut) for cut in cuts], barrel.flat(turn, low)
    marks = [(barrel.flat(np.full(2, k * math.pi / 2), np.array([low, high])), f"{90 * k}°") for k in range(4)]
    if _OTHER[key] in seams and len(layers) == 1:  # the cut through a wall is on no one curve
        marks += _match_marks(layers[0], key, seams)
    return Template(
        key.upper(),
        lines,
        np.concatenate([lower_edge, barrel.flat(turn[::-1], high), barrel.flat(turn[:1], low)]),
        marks,
        _caption(result, key, low, barrel.side - low),
        float(np.concatenate([lower_edge, *lines]).imag.max()),
        [
            ([barrel.flat(*ring) for ring in rings], complex(barrel.flat(*inside)[0]))
            for rings, inside in (waste.areas(low, high) if waste else ())
        ],
    )


def _caption(result: CurveResult, key: str, below: float, above: float) -> str:
    p, unit = result.settings, result.length_unit
    diameters = " to ".join(dict.fromkeys(f"{2 * each:.6g}" for each in (_barrel(result, key) or ())[2:]))
    wall = "" if not p.wall else f", wall {p.wall:.6g} {unit}" if key == "b" else ", for the bore of B"
    paper = f" For paper {p.paper_thickness:.6g} {unit} thick." if p.paper_thickness else ""
    first, last = ("start", "end") if p[key].shape == "pipe" else ("base", "top")
    return (
        f"Surface {key.upper()}, diameter {diameters} {unit}{wall}{_meeting(result)}, seen from outside. "
        f"The lower edge is {below:.6g} {unit} from its {first}, and {above:.6g} {unit} from its {last}.{paper}"
    )


def _meeting(result: CurveResult) -> str:
    """Return the words for the angle between the two surfaces' axes, if both have one."""
    surfaces = [result.settings[key] for key in "ab"]
    barrels = ((surface, SHAPES[surface.shape].barrel(surface)) for surface in surfaces)
    if len(axes := [np.subtract(*placed(surface, barrel[:2])) for surface, barrel in barrels if barrel]) < 2:
        return ""
    return f", axes at {math.degrees(math.atan2(np.linalg.norm(np.cross(*axes)), abs(axes[0] @ axes[1]))):.4g}°"


def templates_of(result: CurveResult) -> list[Template]:
    """Return the template of each surface that unrolls. Raises `StudyError` if there is none, or no curve."""
    if not (keys := [key for key in "ab" if _barrel(result, key)]):
        raise StudyError("a template is of a cylinder, a pipe, a cone or a frustum, and neither surface is one")
    tolerance_of(result)
    layers = _through_the_wall(result) if result.settings.wall else [result]
    own_layers = {key: layers if key == "b" else layers[-1:] for key in keys}
    seams = {key: _seam(own[0], key) for key, own in own_layers.items()}
    return [_template(result, key, own, seams) for key, own in own_layers.items()]
