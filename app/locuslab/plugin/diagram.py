"""A curve problem's default scene: the branches in two or three of the variables."""

from collections.abc import Sequence

import numpy as np

from locuslab.engine import NO_BRANCH, Floats, Point

from .curve_result import CurveResult
from .curve_views import Namer, markers, regions
from .scene import Curve, Item, Scene


def place(result: CurveResult, axes: Sequence[str], point: Point) -> Floats:
    """A point's place on its drawn branch, whose periodic variables do not wrap."""
    coordinates = []
    for name in axes:
        value, span = point[name], result.ranges[name]
        if span.periodic and point.branch != NO_BRANCH:
            branch, period = result.branches[point.branch], span.high - span.low
            value += period * round(
                (np.interp(point.arc, branch.arcs, _drawn(result, point.branch, name)) - value) / period
            )
        coordinates.append(result.quantity(name).shown(value))
    return np.array(coordinates)


def _drawn(result: CurveResult, branch: int, name: str) -> Floats:
    """A variable along a branch, moved by whole periods to lie as nearly within its range as it can."""
    values, span = result.branches[branch][name], result.ranges[name]
    laps = round((values.min() + values.max() - span.low - span.high) / (2 * (span.high - span.low)))
    return values - laps * (span.high - span.low) if span.periodic else values


def scene(result: CurveResult, axes: Sequence[str], namer: Namer) -> Scene:
    shown = {name: result.quantity(name).shown for name in axes}
    items: list[Item] = [
        Curve(np.column_stack([shown[name](_drawn(result, k, name)) for name in axes]), k, branch=k)
        for k in range(len(result.branches))
    ]
    items += markers(result, lambda point: place(result, axes, point), namer)
    items += regions(result, lambda box: [shown[name](box.ranges[name]) for name in axes])
    extent = np.transpose([shown[name](np.array([result.ranges[name].low, result.ranges[name].high])) for name in axes])
    headings = [result.quantity(name).heading(result.length_unit) for name in axes]
    return Scene(items, planar=len(axes) == 2, axes=headings, extent=extent, diagram=True)
