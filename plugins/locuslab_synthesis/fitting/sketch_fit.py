"""Fit a sketched linkage from one start. It needs no closed form: the engine solves its poses at every step."""

import math
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import (
    ANGLE,
    Floats,
    correct,
    orientation_kept,
    sensitivities,
)

from ..checking.bounds import pins_of
from ..families import GROUND, Planar
from .objective import LEAST_STEP, MARGIN, in_order, length_bounds, scaled_box, target_rows
from .residuals import beyond, excess
from .sketch import Sketch, Start

_GUARDS = 48  # poses in which the bounds are looked at
_SHRUNK = 0.1  # of its sketched length, below which no link goes unless a shortest one is stated
_GROWN = 1.5  # times the sketch's longest link, above which none goes unless a longest one is stated
_STEP, _ASIDE = 1e-7, 1e-3  # of differences, and to each side of a swing's end
_LOCKED, _AS_SKETCHED = 30.0, 1e-5  # the weights of a locked pivot, over the bounds', and of the sketch's own shape


class Fit(NamedTuple):
    """A sketch's new dimensions, with its pose at the first target."""

    values: Floats
    place: Floats
    turns: Floats
    cost: float


class SketchFit:
    """The least squares of one start. The unknowns are the dimensions, the first input and any free travels, scaled."""

    def __init__(self, sketch: Sketch, start: Start) -> None:
        self._sketch, self._task, mechanism = sketch, sketch.task, sketch.mechanism
        task, self._count = sketch.task, len(mechanism.dimensions)
        self._unit = math.copysign(task.size if sketch.slides else 1.0, start.turns[-1])
        self._scales = np.array([1.0 if each.unit == ANGLE else task.size for each in mechanism.dimensions.values()])
        self._targets, self._penalty = target_rows(task), 1.0
        self._mix, self._offsets = self._inputs(start)
        loose = start.turns[1:] / self._unit if task.timing is None else np.zeros(0)
        self._z = np.concatenate([mechanism.values / self._scales, [start.first / self._unit], loose])
        self._drawn = sketch.adjustable.joints(mechanism.values, sketch.places[0])
        self._longest = _GROWN * sketch.longest_link() / task.size
        self._sketched = self._z[: self._count].copy()
        self._known: tuple[Floats, Floats, Floats, Floats] | None = None  # unknowns, poses, their slopes and Jacobians
        self._solved: tuple[bytes, Floats | None] = b"", None

    def _inputs(self, start: Start) -> tuple[Floats, Floats]:
        """Return the matrix and the offsets that give the inputs of the targets, of a swing's sides, and of guards."""
        task, count = self._task, len(self._task)
        mix = np.column_stack([np.ones(count), np.eye(count)[:, 1:] if task.timing is None else np.zeros((count, 0))])
        offsets = np.zeros(count) if task.timing is None else start.turns / self._unit
        rows, shifts = [mix], [offsets]
        for side in (-_ASIDE, _ASIDE) if task.kind == "swing" else ():
            rows, shifts = [*rows, mix], [*shifts, offsets + side]
        shares = np.linspace(0, 1, _GUARDS)
        if task.full_turn:
            return np.vstack([*rows, mix[[0] * _GUARDS]]), np.concatenate([*shifts, math.tau * shares])
        between = np.outer(1 - shares, mix[0]) + np.outer(shares, mix[-1])
        return np.vstack([*rows, between]), np.concatenate([*shifts, shares * offsets[-1]])

    def _values(self, z: Floats) -> Floats:
        return z[..., : self._count] * self._scales

    def _poses(self, z: Floats) -> Floats | None:
        """Solve the poses from those of the last accepted step. There are none if one fails or changes assembly."""
        sketch, values = self._sketch, self._values(z)
        if self._solved[0] != z.tobytes():
            inputs = self._unit * (self._mix @ z[self._count :] + self._offsets)
            guess = (
                self._known[1] + self._known[2] @ (z - self._known[0]) if self._known else sketch.rough_places(inputs)
            )
            guess[:, sketch.input] = inputs
            scales = [1.0 if span.unit == ANGLE else self._task.size for span in sketch.mechanism.variables.values()]
            found = correct(
                lambda x: sketch.mechanism.linearised(x, values)[:2],
                guess,
                held=[sketch.input],
                scales=scales,
                max_iterations=8,
                max_step=0.5,
                control=sketch.control,
            )
            after = np.delete(found.jacobians, sketch.input, axis=2)
            kept = found.converged.all() and (not self._known or orientation_kept(self._known[3], after).all())
            positive = all(
                value > 0 for value, each in zip(values, sketch.mechanism.dimensions.values()) if each.positive
            )
            self._solved = z.tobytes(), found.places if kept and positive else None
        return self._solved[1]

    def _rows(self, z: Floats, places: Floats) -> Floats:
        """Return the residuals other than of transmission, for (batch, unknowns) and (batch, poses, variables)."""
        sketch, task, count = self._sketch, self._task, len(self._task)
        joints = sketch.adjustable.joints(self._values(z)[:, None], places)
        joints = {name: (at - task.centre) / task.size for name, at in joints.items()}
        rows = [_AS_SKETCHED * (z[:, : self._count] - self._sketched)]
        for column, miss in enumerate(self._misses(joints, places)):
            rows += [part * self._targets[:, 4 + column] for part in (miss.real, miss.imag)]
            rows.append(
                self._penalty * self._targets[:, 8 + column] * excess(np.abs(miss) - self._targets[:, 6 + column])
            )
        if task.kind == "swing":
            outputs = places[:, count : 3 * count, sketch.output] / task.error_size
            rows.append((outputs[:, count:] - outputs[:, :count]) / (2 * _ASIDE))
        if task.timing is None:
            travels = np.pad(z[:, self._count + 1 :], ((0, 0), (1, 0)))
            rows.append(self._penalty * excess(LEAST_STEP - np.diff(travels)))
            rows.append(self._penalty * excess(travels[:, -1:] - math.tau + LEAST_STEP) * (not sketch.slides))
        return np.hstack([*rows, *(self._penalty * row for row in self._bounds(joints))])

    def _misses(self, joints: Mapping[str, Any], places: Floats) -> list[Any]:
        sketch, task, count = self._sketch, self._task, len(self._task)
        if not task.traced:
            errors = (places[:, :count, sketch.output] - task.outputs) / task.error_size
            return [errors - errors.mean(axis=1, keepdims=True)]
        misses = [joints[sketch.tracer][:, :count] - self._targets[:, :2] @ (1, 1j)]
        if task.kind == "poses":
            first, second = (joints[name][:, :count] for name in sketch.adjustable.links[sketch.link][:2])
            misses.append(np.angle((second - first) / (second - first)[:, :1] * np.exp(-1j * task.outputs)))
        return misses

    def _bounds(self, joints: Mapping[str, Any]) -> Iterator[Floats]:
        sketch, task, links = self._sketch, self._task, self._sketch.adjustable.links
        pins, (low, high) = pins_of(links), length_bounds(task)
        for name, place in sketch.adjustable.fixed.items():
            gap = _LOCKED * (joints[name][:, :1] - (place - task.centre) / task.size)
            yield from (gap.real, gap.imag)
        for pair in (pair for own in links.values() for pair in combinations(own, 2)):
            length = np.abs(joints[pair[0]][:, :1] - joints[pair[1]][:, :1])
            yield excess(length - (high if task.longest_link else max(self._longest, 3 * low)))
            least = (
                low if task.shortest_link else _SHRUNK * abs(self._drawn[pair[0]] - self._drawn[pair[1]]) / task.size
            )
            yield from [excess(least - length)] if pins.issuperset(pair) else ()
        moving = pins.intersection(links[sketch.link]) if task.kind == "poses" else pins.difference(links[GROUND])
        regions = (
            (task.pivot_region, pins.intersection(links[GROUND]), 1),
            (task.pin_region, moving, 1 if task.kind == "poses" else None),
        )
        for box, names, count in (each for each in regions if each[0]):
            yield from beyond((Planar.of(joints[name][:, :count]) for name in sorted(names)), scaled_box(task, box))

    def _shortfalls(self, z: Floats, places: Floats) -> Floats:
        """Return by how much the transmission angles fall short in some poses, weighted."""
        angles = np.nan_to_num(self._sketch.adjustable.transmission(self._values(z), places))
        return self._penalty / 4 * excess(self._task.least_angle + 6 * MARGIN - angles)

    def _residuals(self, z: Floats) -> Floats:
        if (places := self._poses(z)) is None:
            return np.full(self._length, np.nan)
        return np.append(self._rows(z[None], places[None]), self._shortfalls(z, places))

    def _jacobian(self, z: Floats) -> Floats:
        """Take differences along the poses' exact slopes, which needs no further solve."""
        sketch, places = self._sketch, self._poses(z)
        assert places is not None
        _, by_variable, by_dimension = sketch.mechanism.linearised(places, self._values(z))
        width = places.shape[1]
        held = [*range(width, width + self._count), sketch.input]
        rates = sensitivities(np.concatenate([by_variable, by_dimension], axis=2), held)[:, :width]
        slopes = np.concatenate(
            [rates[..., :-1] * self._scales, rates[..., -1:] * self._unit * self._mix[:, None]], axis=2
        )
        self._known = z.copy(), places, slopes, np.delete(by_variable, sketch.input, axis=2)
        steps = _STEP * np.eye(len(z) + 1, len(z), -1)
        moved = places + np.moveaxis(slopes @ steps.T, -1, 0)
        rows, short = self._rows(z + steps, moved), self._shortfalls(z, places)
        angles, tight = np.repeat(short[None], len(steps), axis=0), short.any(axis=0)
        if tight.any():
            own, shared = slice(1, self._count + 1), slice(self._count + 1, None)
            angles[own, :, tight] = [self._shortfalls(z + step, at[tight]) for step, at in zip(steps[own], moved[own])]
            along = self._shortfalls(z, moved[shared, tight].reshape(-1, width))
            angles[shared, :, tight] = along.reshape(len(short), -1, tight.sum()).swapaxes(0, 1)
        every = np.hstack([rows, angles.reshape(len(steps), -1)])
        return np.nan_to_num((every[1:] - every[0]).T / _STEP)

    def run(self, penalty: float, evaluations: int) -> Fit | None:
        """Go on from where the last run ended. There is no fit if the sketch cannot take the start's inputs."""
        from scipy.optimize import least_squares

        self._penalty = penalty
        with np.errstate(all="ignore"):
            if (places := self._poses(self._z)) is None or not np.isfinite(first := self._residuals(self._z)).all():
                return None
            self._length, base = len(first), self._z.copy()
            found = least_squares(
                lambda step: self._residuals(base + step),
                np.zeros(len(base)),
                lambda step: self._jacobian(base + step),
                x_scale=0.1,
                ftol=1e-7,
                gtol=1e-13,
                max_nfev=evaluations,
            )
        assert self._known
        self._z, places = self._known[:2]
        self._solved = self._z.tobytes(), places
        inputs = places[: len(self._task), self._sketch.input]
        farthest = math.inf if self._sketch.slides else math.tau
        return Fit(
            self._values(self._z),
            places[0],
            in_order((inputs - inputs[0]) / self._unit, farthest) * self._unit,
            2 * found.cost,
        )
