"""The values of each size, position and turn at which the surfaces touch, so that the curves cross, split or vanish.

There both formulas are zero and their gradients are parallel. Gauss-Newton solves that for the place and the value
together, from scattered starts: each value is solved, but one can be missed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats, Mark, Values

from .pair import SHAPES, fitted_box
from .placement import to_local
from .typed import Parametric

_STARTS, _STEPS = 48, 24
_DIFFERENCE, _LONGEST_STEP = 1e-5, 0.3  # of a scale, like the two below
_SOLVED, _ALIKE = 1e-9, 1e-6
_MOST_MARKS = 12  # with more, the surfaces touch whatever the value
_AROUND = _DIFFERENCE * np.vstack([np.zeros(4), np.eye(4), -np.eye(4)])


class _Knob(NamedTuple):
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
        own = p[self.surface]
        if self.axis is not None:
            value = tuple(value if axis == self.axis else part for axis, part in enumerate(own[self.key]))
        return [Values(vars(own) | {self.key: value}) if name == self.surface else p[name] for name in "ab"]


def _knobs(p: Values) -> Iterator[_Knob]:
    for name in "ba":
        yield from (_Knob(name, key, axis) for key in ("rotation", "position") for axis in range(3))
        for size in SHAPES[p[name].shape].sizes(p[name]):
            key, _, axis = size.key.partition(".")
            yield _Knob(name, key, "xyz".index(axis) if axis else None)


class _Contact:
    """The unknowns are the place and the knob's value, scaled to lie between about -1 and 1."""

    def __init__(self, p: Values, knob: _Knob, box: Floats) -> None:
        self._p, self._knob = p, knob
        value, reach = knob.value(p), np.ptp(box, axis=1) / 2
        middle, scale = {"rotation": (0.0, 180.0), "position": (value, 2 * reach.max())}.get(knob.key, (value, value))
        self._middle, self._scales = np.append(box.mean(axis=1), middle), np.append(reach, scale)

    def _unscaled(self, unknowns: Floats) -> Floats:
        return np.moveaxis(self._middle + unknowns * self._scales, -1, 0)

    def _misses(self, unknowns: Floats) -> Floats:
        """About the distance to each surface, and the cross product of their normals."""
        *place, value = self._unscaled(unknowns[..., None, :] + np.delete(_AROUND, [4, 8], axis=0))
        distances, normals = [], []
        for surface in self._knob.surfaces(self._p, value):
            found = SHAPES[surface.shape].implicit(surface, *to_local(surface, place)) + 0 * value
            gradient = (found[..., 1:4] - found[..., 4:]) / (2 * _DIFFERENCE)
            steepness = np.linalg.norm(gradient, axis=-1, keepdims=True)
            distances.append(found[..., :1] / steepness)
            normals.append(gradient / steepness)
        return np.concatenate([*distances, np.cross(*normals)], axis=-1)

    def _is_on_both(self, unknowns: Floats) -> np.ndarray:
        *place, value = self._unscaled(unknowns)
        limits = [value if self._knob.key not in ("rotation", "position") else np.ones_like(value)]
        for surface in self._knob.surfaces(self._p, value):
            limits += SHAPES[surface.shape].implicit_limits(surface, *to_local(surface, place))
        limits += [1 - np.abs(unknowns[:, :3]).max(axis=1)] if self._p.box else []
        return np.min(np.broadcast_arrays(*limits), axis=0) > _ALIKE

    def values(self, control: Control) -> list[float]:
        unknowns = np.random.default_rng(0).uniform(-0.9, 0.9, (_STARTS, 4))
        for _ in range(_STEPS):
            control.check()
            misses = np.nan_to_num(self._misses(unknowns[:, None] + _AROUND), nan=1.0, posinf=1.0, neginf=1.0)
            slopes = (misses[:, 1:5] - misses[:, 5:]).mT / (2 * _DIFFERENCE)
            if np.abs(slopes[:, :2, 3]).max() < _ALIKE:  # such as a turn about a shape's own axis
                return []
            steps = (np.linalg.pinv(slopes, rtol=1e-5) @ misses[:, 0, :, None])[..., 0]
            unknowns -= steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
        solved = (np.abs(self._misses(unknowns)).max(axis=1) < _SOLVED) & self._is_on_both(unknowns)
        decisive = np.abs(slopes[:, :2, 3]).max(axis=1) > 1e-3  # otherwise they touch there whatever the value
        found = np.sort(self._unscaled(unknowns[solved & decisive & (np.abs(unknowns[:, 3]) < 3)])[3])
        if self._knob.key == "rotation":
            found = np.sort((found + 180) % 360 - 180)
        groups = np.split(found, np.flatnonzero(np.diff(found) > _ALIKE * self._scales[3]) + 1)
        return [self._tidy(float(np.median(group))) for group in groups if len(group) and len(groups) <= _MOST_MARKS]

    def _tidy(self, value: float) -> float:
        """A value within rounding of a round number is that number."""
        short = round(value, 6 - int(np.log10(self._scales[3]))) + 0.0
        return short if abs(short - value) < 1e-12 * self._scales[3] else value


def marks(p: Values, control: Control) -> Iterator[tuple[str, list[Mark]]]:
    if any(isinstance(SHAPES[surface.shape], Parametric) for surface in (p.a, p.b)):
        return
    box = np.array(p.box or fitted_box(p))
    for knob in _knobs(p):
        with np.errstate(all="ignore"):
            values = _Contact(p, knob, box).values(control)
        yield knob.path, [Mark(value, "the surfaces touch", snaps=True) for value in values]
