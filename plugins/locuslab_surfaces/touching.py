"""The values of each size, position and turn at which the surfaces touch, so that the curves cross, split or vanish.

There both formulas are zero and their gradients are parallel. Gauss-Newton solves that for the place and the value
together, from scattered starts: each value is solved, but one can be missed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats, Mark, Values, correct, mechanics

from .pair import SHAPES, fitted_box
from .placement import to_local

_STARTS, _STEPS = 48, 24
_DIFFERENCE, _LONGEST_STEP = 1e-5, 0.3  # of a scale, like the two below
_SOLVED, _ALIKE = 1e-9, 1e-6
_MOST_MARKS = 12  # with more, the surfaces touch whatever the value
_AROUND = _DIFFERENCE * np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])
_AROUND_PLACE = np.delete(_AROUND, [4, 8], axis=0)


class _Parameter(NamedTuple):
    """One number in the settings of surface "a" or "b": a size, or one `axis` of a vector such as its position."""

    surface: str
    key: str
    axis: int | None = None

    @property
    def path(self) -> str:
        return f"{self.surface}.{self.key}" + ("" if self.axis is None else f".{'xyz'[self.axis]}")

    def value(self, p: Values) -> float:
        stored = p[self.surface][self.key]
        return stored if self.axis is None else stored[self.axis]

    def surfaces(self, p: Values, value: Any) -> list[Values]:
        """Return the settings of both surfaces, with `value`, which may be an array, for this parameter."""
        own = p[self.surface]
        if self.axis is not None:
            value = tuple(value if axis == self.axis else part for axis, part in enumerate(own[self.key]))
        return [Values(vars(own) | {self.key: value}) if name == self.surface else p[name] for name in "ab"]


def _parameters(p: Values) -> Iterator[_Parameter]:
    for name in "ba":
        yield from (_Parameter(name, key, axis) for key in ("rotation", "position") for axis in range(3))
        for size in SHAPES[p[name].shape].sizes(p[name]):
            key, _, axis = size.key.partition(".")
            yield _Parameter(name, key, "xyz".index(axis) if axis else None)


class _Contact:
    """The equations of tangency. The unknowns are the place and a parameter's value, scaled to about -1 to 1."""

    def __init__(self, p: Values, parameter: _Parameter, box: Floats) -> None:
        self._p, self._parameter = p, parameter
        value, reach = parameter.value(p), np.ptp(box, axis=1) / 2
        middle, scale = {"rotation": (0.0, 180.0), "position": (value, 2 * reach.max())}.get(
            parameter.key, (value, value)
        )
        self._middle, self._scales = np.append(box.mean(axis=1), middle), np.append(reach, scale)

    def _unscaled(self, unknowns: Floats) -> Floats:
        return np.moveaxis(self._middle + unknowns * self._scales, -1, 0)

    def _misses(self, unknowns: Floats) -> Floats:
        """Return the distance to each surface, to first order, and the cross product of their unit normals."""
        *place, value = self._unscaled(unknowns[..., None, :] + _AROUND_PLACE)
        distances, normals = [], []
        for surface in self._parameter.surfaces(self._p, value):
            found = SHAPES[surface.shape].implicit(surface, *to_local(surface, place)) + 0 * value
            gradient = (found[..., 1:4] - found[..., 4:]) / (2 * _DIFFERENCE)
            steepness = np.linalg.norm(gradient, axis=-1, keepdims=True)
            distances.append(found[..., :1] / steepness)
            normals.append(gradient / steepness)
        return np.concatenate([*distances, mechanics.stacked_cross(*normals)], axis=-1)

    def _is_on_both(self, unknowns: Floats) -> np.ndarray:
        """Tell for each of the points whether it is within both shapes' limits and the box, with a positive size."""
        *place, value = self._unscaled(unknowns)
        limits = [value if self._parameter.key not in ("rotation", "position") else np.ones_like(value)]
        for surface in self._parameter.surfaces(self._p, value):
            limits += SHAPES[surface.shape].implicit_limits(surface, *to_local(surface, place))
        if self._p.box:
            limits.append(1 - np.abs(unknowns[:, :3]).max(axis=1))
        return np.min(np.broadcast_arrays(*limits), axis=0) > _ALIKE

    def _linearise(self, unknowns: Floats) -> tuple[Floats, Floats]:
        """Return the (points, 5) misses and their (points, 5, 4) Jacobians, by central differences."""
        misses = np.nan_to_num(self._misses(unknowns[:, None] + _AROUND), nan=1.0, posinf=1.0, neginf=1.0)
        return misses[:, 0], (misses[:, 1:5] - misses[:, 5:]).mT / (2 * _DIFFERENCE)

    def values(self, control: Control) -> list[float]:
        """Return the parameter's values at which the surfaces were found to touch, in order."""
        starts = np.random.default_rng(0).uniform(-0.9, 0.9, (_STARTS, 4))
        if np.abs(self._linearise(starts)[1][:, :2, 3]).max() < _ALIKE:  # such as a turn about a shape's own axis
            return []
        unknowns, _, _, slopes = correct(
            self._linearise, starts, max_step=_LONGEST_STEP, max_iterations=_STEPS, rank_tolerance=1e-5, control=control
        )
        solved = (np.abs(self._misses(unknowns)).max(axis=1) < _SOLVED) & self._is_on_both(unknowns)
        decisive = np.abs(slopes[:, :2, 3]).max(axis=1) > 1e-3  # otherwise they touch there whatever the value
        found = np.sort(self._unscaled(unknowns[solved & decisive & (np.abs(unknowns[:, 3]) < 3)])[3])
        if self._parameter.key == "rotation":
            found = np.sort((found + 180) % 360 - 180)
        groups = np.split(found, np.flatnonzero(np.diff(found) > _ALIKE * self._scales[3]) + 1)
        if not len(found) or len(groups) > _MOST_MARKS:
            return []
        return [self._tidy(float(np.median(group))) for group in groups]

    def _tidy(self, value: float) -> float:
        """Return the round number that a value is within rounding of, or else the value."""
        short = round(value, 6 - int(np.log10(self._scales[3]))) + 0.0
        return short if abs(short - value) < 1e-12 * self._scales[3] else value


def marks(p: Values, control: Control) -> Iterator[tuple[str, list[Mark]]]:
    """Yield each parameter's path with its marks. A surface with no implicit form gets none."""
    if not all(SHAPES[surface.shape].has_implicit_form for surface in (p.a, p.b)):
        return
    box = np.array(p.box or fitted_box(p))
    for parameter in _parameters(p):
        control.check()
        with np.errstate(all="ignore"):
            values = _Contact(p, parameter, box).values(control)
        yield parameter.path, [Mark(value, "the surfaces touch", snaps=True) for value in values]
