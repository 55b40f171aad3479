"""Newton's method on many poses at once, and their derivatives by the implicit function theorem.

The loop equations leave one freedom for each input. A *border* is that many further linear equations, which pick one
pose: those that hold the inputs, or, where a dead point may be near, those square to the motion.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import ANGLE, LENGTH, Floats, Mechanism, solve_each

Flags = NDArray[np.bool_]

_LONGEST_STEP = 0.3  # radians or sizes
_SETTLED = 1e-9  # a step so short leaves only its square
_MOST_STEPS = 25
_ROUGHLY = 10, 1e-5  # steps, and how short the last must be
_CLOSING_STEPS = 4  # the last ones no longer move along the curve
_DIFFERENCE = 1e-5


class Poses(NamedTuple):
    places: Floats  # (poses, variables)
    tangents: Floats  # (poses, variables, inputs): the motions. With the inputs held, the derivatives by those
    rates: Floats  # (poses, variables, dimensions)
    solved: Flags

    def part(self, chosen: NDArray[np.int64]) -> "Poses":
        """A copy of some."""
        return Poses(self.places[chosen], self.tangents[chosen], self.rates[chosen], self.solved[chosen])


class Solver:
    def __init__(self, mechanism: Mechanism) -> None:
        self.mechanism = mechanism
        names, spans = list(mechanism.variables), mechanism.variables.values()
        self.inputs = [names.index(name) for name in mechanism.inputs]
        self.outputs = [names.index(name) for name in mechanism.outputs]
        self.read = self.inputs + self.outputs
        self.size = max((abs(each.value) for each in mechanism.dimensions.values() if each.unit == LENGTH), default=0)
        self.size = self.size or 1.0
        self.units = np.array([{ANGLE: 1.0, LENGTH: self.size}.get(v.unit, (v.high - v.low) / 6) for v in spans])
        """For each variable, the change that counts as much as a radian."""
        self.periods = np.array([v.high - v.low if v.periodic else 0.0 for v in spans])
        self.holding = np.eye(len(names))[self.inputs]

    def shortest(self, differences: Floats, columns: list[int] | int) -> Floats:
        """Of these variables, the short way round."""
        periods = self.periods[columns]
        return differences - periods * np.rint(differences / np.where(periods > 0, periods, np.inf))

    def apart(self, places: Floats, other: Floats) -> Floats:
        """The greatest difference of any variable, in radians or sizes."""
        return np.abs(self.shortest(places - other, [*range(len(self.units))]) / self.units).max(axis=-1)

    def _bordered(self, jacobians: Floats, border: Floats) -> Floats:
        return np.concatenate([jacobians, np.broadcast_to(border, (len(jacobians), *border.shape[-2:]))], axis=1)

    def _linear(self, places: Floats, values: Floats, border: Floats) -> tuple[Floats, Poses]:
        """The step that closes the loops, and the derivatives. It is `solved` where that step does close them."""
        gaps, by_variable, by_dimension = self.mechanism.linearised(places, values)
        (count, equations), freedoms = gaps.shape, len(self.inputs)
        sides = np.zeros((count, equations + freedoms, 1 + freedoms + len(values)))
        sides[:, :equations, 0], sides[:, :equations, 1 + freedoms :] = -gaps, -by_dimension
        sides[:, equations:, 1 : 1 + freedoms] = np.eye(freedoms)
        found = solve_each(self._bordered(by_variable, border), sides)
        step = found[..., 0]
        left = np.abs((by_variable @ step[..., None])[..., 0] + gaps)
        solved = (left <= 1e-8 * (np.abs(by_variable) @ self.units).max(axis=1, keepdims=True)).all(axis=1)
        found[~solved] = 0.0
        return step, Poses(places, found[..., 1 : 1 + freedoms], found[..., 1 + freedoms :], solved)

    def _lengths(self, steps: Floats) -> Floats:
        return np.abs(steps / self.units).max(axis=1)

    def _limited(self, steps: Floats) -> Floats:
        return steps * (_LONGEST_STEP / np.maximum(self._lengths(steps), _LONGEST_STEP))[:, None]

    def held(self, places: Floats, values: Floats, inputs: Floats | None = None, steps: int = _MOST_STEPS) -> Poses:
        """The poses near these places that have these inputs, or else their own."""
        places = places.copy()
        if inputs is not None:
            places[:, self.inputs] += self.shortest(inputs - places[:, self.inputs], self.inputs)
        step, found = self._linear(places, values, self.holding)
        moving = np.arange(len(places))
        for _ in range(steps):
            places[moving] += self._limited(step)
            moving = moving[self._lengths(step) > _SETTLED]
            if not len(moving):
                break
            step, part = self._linear(places[moving], values, self.holding)
            for whole, new in zip(found[1:], part[1:]):
                whole[moving] = new
        found.solved[moving] = False
        return found

    def orientation(self, before: Floats, after: Floats, values: Floats) -> Flags:
        """Does no dead point lie between these places and those, as far as the Jacobians' orientations tell?"""
        followers = [column for column in range(len(self.units)) if column not in self.inputs]
        one, other = (self.mechanism.linearised(at, values).by_variable[..., followers] for at in (before, after))
        return np.asarray(np.linalg.slogdet(one.mT @ other)[0] > 0)

    def motions(self, places: Floats, values: Floats) -> Floats:
        """Tangents that need no border."""
        jacobians = np.nan_to_num(self.mechanism.linearised(places, values).by_variable * self.units)
        return (np.linalg.svd(jacobians).Vh[:, -len(self.inputs) :] * self.units).mT

    def _square_to(self, tangents: Floats) -> Floats:
        border = tangents.mT / self.units
        return border / np.maximum(np.linalg.norm(border, axis=2, keepdims=True), 1e-300) / self.units

    def nearest(self, near: Poses, values: Floats, readings: Floats, weights: Floats, rough: bool) -> Poses:
        """The poses whose inputs and outputs are nearest to these, in the weighted sum of squares."""
        places, found = near.places.copy(), near.part(np.arange(len(near.places)))
        moving, (steps, settled) = np.arange(len(places)), _ROUGHLY if rough else (_MOST_STEPS, _SETTLED)
        for number in range(steps):
            step, part = self._linear(places[moving], values, self._square_to(found.tangents[moving]))
            seen = weights[:, None] * part.tangents[:, self.read]
            errors = self.shortest((places[moving] + step)[:, self.read] - readings[moving], self.read)
            sides = weights[:, None] * np.concatenate([errors[..., None], part.rates[:, self.read]], axis=2)
            along = part.tangents @ solve_each(seen.mT @ seen, seen.mT @ sides)
            step = step - along[..., 0] * (number < steps - _CLOSING_STEPS)
            places[moving] += self._limited(np.nan_to_num(step))
            found.tangents[moving[part.solved]] = part.tangents[part.solved]
            found.rates[moving], found.solved[moving] = part.rates - along[..., 1:], part.solved
            moving = moving[self._lengths(step) > settled]
            if not len(moving):
                break
        found.solved[moving] = False
        return found._replace(places=places)

    def folds(self, places: Floats, values: Floats, columns: list[int]) -> Poses:
        """For one input: near each place, the pose at which that column's variable turns back, and how that moves.

        The rate of the variable that stops is exact, since it is the same in any pose that the motion leads to. The
        others' come from differentiating the fold condition too, by central differences of the exact Jacobian.
        """
        places, tangents, each = places.copy(), self.motions(places, values), np.arange(len(places))
        for _ in range(_MOST_STEPS):
            border = self._square_to(tangents)
            step, found = self._linear(places, values, border)
            tangents, way = found.tangents, found.tangents[..., 0]
            ahead, behind = (self.mechanism.linearised(places + by * way, values) for by in (_DIFFERENCE, -_DIFFERENCE))
            bend, by_dimension = ((one - other) / (2 * _DIFFERENCE) for one, other in zip(ahead[1:], behind[1:]))
            sides = -np.concatenate([bend @ tangents, bend @ step[..., None], bend @ found.rates + by_dimension], 2)
            middle = self._bordered((ahead.by_variable + behind.by_variable) / 2, border)
            turns = solve_each(middle, np.pad(sides, ((0, 0), (0, 1), (0, 0))))[each, columns]
            with np.errstate(all="ignore"):
                step = step - way * ((way[each, columns] + turns[:, 1]) / turns[:, 0])[:, None]
                rates = found.rates - tangents * (turns[:, 2:] / turns[:, :1])[:, None]
            places += self._limited(np.nan_to_num(step, posinf=0, neginf=0))
            if (settled := self._lengths(step) <= _SETTLED).all():
                break
        rates[each, columns] = found.rates[each, columns]
        return Poses(places, tangents, rates, found.solved & settled)
