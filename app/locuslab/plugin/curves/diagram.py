"""A curve problem's default scene: the branches in two or three of the variables."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from locuslab.engine import Branch, Floats, Point

from ..view.scene import Curve, Item, Scene
from .result import CurveResult
from .views import Namer, markers, regions

_MOST_COPIES = 64


def _drawn(result: CurveResult, name: str, values: Any) -> Any:
    """Convert a variable's values to positions on its axis."""
    shown = result.quantity(name).shown(values)
    return np.log10(shown) if result.ranges[name].logarithmic else shown


def place(result: CurveResult, axes: Sequence[str], point: Point) -> Floats:
    """Return a point's position in the diagram whose `axes` are two or three of the variables."""
    return np.array([_drawn(result, name, point[name]) for name in axes])


def _copies(result: CurveResult, axes: Sequence[str], branch: Branch) -> Iterator[Floats]:
    """The branch, moved by each number of whole periods that brings a part of it within the ranges."""
    choices = []
    for name in axes:
        values, span = branch[name], result.ranges[name]
        first, last = (np.array([values.min(), values.max()]) - span.low) / (span.high - span.low)
        laps = range(math.floor(first + 1e-9), max(math.ceil(last - 1e-9), math.floor(first + 1e-9) + 1))
        moved = [values - lap * (span.high - span.low) for lap in laps] if span.periodic else [values]
        choices.append(map(partial(_drawn, result, name), moved))
    return map(np.column_stack, itertools.islice(itertools.product(*choices), _MOST_COPIES))


def scene(result: CurveResult, axes: Sequence[str], namer: Namer) -> Scene:
    """Draw the branches, their special points and the unresolved boxes against the variables that `axes` names."""
    shown = {name: partial(_drawn, result, name) for name in axes}
    items: list[Item] = [
        Curve(points, branch.index, branch=branch.index)
        for branch in result.branches
        for points in _copies(result, axes, branch)
    ]
    items += markers(result, lambda point: place(result, axes, point), namer)
    items += regions(result, lambda box: [shown[name](box.ranges[name]) for name in axes])
    extent = np.transpose([shown[name](np.array([result.ranges[name].low, result.ranges[name].high])) for name in axes])
    headings = [result.quantity(name).heading(result.length_unit) for name in axes]
    logarithmic = [result.ranges[name].logarithmic for name in axes]
    if len(axes) == 2:
        return Scene(items, planar=True, axes=headings, extent=extent, diagram=True, logarithmic=logarithmic)
    headings = [f"log10 {heading}" if is_log else heading for heading, is_log in zip(headings, logarithmic)]
    return Scene(items, axes=headings, extent=extent, diagram=True)
