"""Solve many poses of a mechanism at once, with their derivatives by its inputs and its dimensions.

The loop equations leave one freedom for each input. A pose is picked by holding the inputs, or by as many further
equations: that it is the nearest to a reading, or that a variable turns back there. The engine's `correct` solves
them, with the dimensions as further variables that are held, so that the implicit function theorem gives the rates.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import ANGLE, LENGTH, Floats, Mechanism, correct, sensitivities, solve_each

from ..instrument.instrumented import size_of

Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]

_LONGEST_STEP = 0.3  # radians or sizes
_ROUGH = {"max_iterations": 6, "tolerance": 1e-5}
_CLOSING = {"max_iterations": 4, "tolerance": 1e-5}
_DIFFERENCE = 1e-5


class Poses(NamedTuple):
    """Solved poses, and how they move."""

    places: Floats
    """(poses, variables)."""
    tangents: Floats
    """(poses, variables, inputs): a basis of the motions. With the inputs held, it is the derivatives by them."""
    rates: Floats
    """(poses, variables, dimensions): the derivatives by the dimensions."""
    solved: Flags
    """(poses,): whether each converged. The other fields are meaningless where it did not."""

    def none(self) -> "Poses":
        """Return no poses, in arrays whose other axes are as long as these."""
        return Poses(self.places[:0], self.tangents[:0], self.rates[:0], self.solved[:0])


class PoseSolver:
    """The position analysis of a mechanism, for any values of its dimensions.

    A *place* is the variables' values in order, and `values` is always the dimensions' values in order.
    """

    def __init__(self, mechanism: Mechanism) -> None:
        self.mechanism = mechanism
        names, spans = list(mechanism.variables), mechanism.variables.values()
        self.inputs = [names.index(name) for name in mechanism.inputs]
        self.outputs = [names.index(name) for name in mechanism.outputs]
        self.read = self.inputs + self.outputs
        """The columns of the variables that have encoders."""
        self.size = size_of(mechanism)
        self.serial = {*names} <= {*mechanism.inputs, *mechanism.readouts}
        """Whether the inputs give the pose outright, with no loop to close."""
        self.units = np.array([{ANGLE: 1.0, LENGTH: self.size}.get(v.unit, (v.high - v.low) / 6) for v in spans])
        """For each variable, the change that counts as much as a radian."""
        self.periods = np.array([v.high - v.low if v.periodic else 0.0 for v in spans])
        """For each variable, its period, or zero if it has none."""
        self._count = len(names)
        self._dimensions = list(range(len(names), len(names) + len(mechanism.dimensions)))
        self._scales = np.append(self.units, np.full(len(self._dimensions), self.size))

    def shortest(self, differences: Floats, columns: list[int] | int) -> Floats:
        """Reduce differences in the variables of these columns to the short way round their periods."""
        periods = self.periods[columns]
        return differences - periods * np.rint(differences / np.where(periods > 0, periods, np.inf))

    def apart(self, places: Floats, other: Floats) -> Floats:
        """Return the greatest difference of any variable between each of `places` and `other`, in radians or sizes."""
        return np.abs(self.shortest(places - other, [*range(self._count)]) / self.units).max(axis=-1)

    def linearise(self, places: Floats) -> tuple[Floats, Floats]:
        """Return the loop equations' residuals and Jacobians at places, with the mechanism's own dimensions."""
        return self.mechanism.linearised(places)[:2]

    def held(self, places: Floats, values: Floats, inputs: Floats | None = None, steps: int = 25) -> Poses:
        """Solve for the poses near `places` that have these (poses, inputs) `inputs`, or else their own."""
        places = places.copy()
        if inputs is not None:
            places[:, self.inputs] += self.shortest(inputs - places[:, self.inputs], self.inputs)
        if self.serial:  # the equations are linear in the readouts, so one step solves them
            gaps, jacobians = self._loops(places, values)
            held = self.inputs + self._dimensions
            places[:, self.outputs] -= solve_each(jacobians[..., self.outputs], gaps[..., None])[..., 0]
            rates, solved = (
                sensitivities(jacobians, held)[:, : self._count],
                np.asarray(np.isfinite(places).all(axis=1)),
            )
        else:
            places, solved, rates = self._corrected(
                lambda at, rows: self._loops(at, values), places, values, self.inputs, max_iterations=steps
            )
        return Poses(places, rates[..., : len(self.inputs)], rates[..., len(self.inputs) :], solved)

    def motions(self, places: Floats, values: Floats) -> Floats:
        """Return a (poses, variables, inputs) basis of the motions at places. It exists at a dead point too."""
        jacobians = np.nan_to_num(self.mechanism.linearised(places, values).by_variable * self.units)
        return (np.linalg.svd(jacobians).Vh[:, -len(self.inputs) :] * self.units).mT

    def nearest(
        self, places: Floats, tangents: Floats, values: Floats, readings: Floats, weights: Floats, rough: bool
    ) -> Poses:
        """Solve for the poses whose inputs and outputs are nearest to `readings`, in the weighted sum of squares.

        Args:
            places: (poses, variables) starting points.
            tangents: A rough basis of the motions there, as `motions` gives.
            values: The dimensions.
            readings: (poses, encoders) values of the inputs and the outputs.
            weights: For each encoder, the inverse of its noise.
            rough: Take only a few steps. A pose that has not settled by then is closed where it has got to.
        """
        tangents = tangents.copy()

        def equations(at: Floats, rows: Rows, slides: bool = True) -> tuple[Floats, Floats]:
            """The loops close, and the weighted miss is square to every motion."""
            gaps, jacobians = self._loops(at, values)
            tangents[rows] = self._tangents(jacobians, tangents[rows])
            seen = weights[:, None] * tangents[rows][:, self.read]
            normals = (np.linalg.qr(seen).Q if len(self.inputs) > 1 else seen).mT * weights
            normals /= np.maximum(np.abs(normals) @ self.units[self.read], 1e-300)[..., None]
            misses = self.shortest(at[:, self.read] - readings[rows], self.read) if slides else 0 * readings[rows]
            border = np.zeros((len(at), len(self.inputs), jacobians.shape[2]))
            border[..., self.read] = normals
            return np.hstack([gaps, (normals @ misses[..., None])[..., 0]]), np.hstack([jacobians, border])

        places, solved, rates = self._corrected(equations, places, values, [], **(_ROUGH if rough else {}))
        if rough and len(late := np.flatnonzero(~solved)):
            places[late], solved[late], rates[late] = self._corrected(
                lambda at, rows: equations(at, late[rows], slides=False), places[late], values, [], **_CLOSING
            )
        return Poses(places, tangents, rates, solved)

    def folds(self, places: Floats, values: Floats, columns: list[int]) -> Poses:
        """Solve for the pose near each place at which the variable of its column turns back. There must be one input.

        The rate of the variable that stops is exact, since it is the same in any pose that the motion leads to. The
        others' come from differentiating the fold condition too, by central differences of the exact Jacobian.
        """
        tangents, stopping = self.motions(places, values), np.array(columns, np.intp)

        def equations(at: Floats, rows: Rows) -> tuple[Floats, Floats]:
            """The loops close, and the motion has no part in the variable that stops."""
            gaps, jacobians = self._loops(at, values)
            tangents[rows] = self._tangents(jacobians, tangents[rows])
            way, own = tangents[rows, :, 0], (np.arange(len(at)), stopping[rows])
            ahead, behind = (self._loops(at + by * way, values)[1] for by in (_DIFFERENCE, -_DIFFERENCE))
            bends = np.pad((ahead - behind) / (2 * _DIFFERENCE), ((0, 0), (0, 1), (0, 0)))
            turns = solve_each(self._bordered(jacobians, tangents[rows]), -bends)
            return np.column_stack([gaps, way[own]]), np.hstack([jacobians, turns[own][:, None]])

        places, solved, rates = self._corrected(equations, places, values, [])
        return Poses(places, tangents, rates, solved)

    def _loops(self, places: Floats, values: Floats) -> tuple[Floats, Floats]:
        """The loop equations' residuals, and their Jacobians by the variables and then the dimensions."""
        gaps, by_variable, by_dimension = self.mechanism.linearised(places, values)
        return gaps, np.concatenate([by_variable, by_dimension], axis=2)

    def _bordered(self, jacobians: Floats, tangents: Floats) -> Floats:
        """The Jacobians by the variables, made regular by a further row along each of the motions."""
        border = tangents.mT / self.units
        border /= np.maximum(np.linalg.norm(border, axis=2, keepdims=True), 1e-300) * self.units
        return np.hstack([jacobians[..., : self._count], border])

    def _tangents(self, jacobians: Floats, before: Floats) -> Floats:
        """The basis of the Jacobians' null spaces that continues the tangents `before`, or those if it is undefined."""
        matrices = self._bordered(jacobians, before)
        found = solve_each(matrices, np.eye(matrices.shape[1])[None, :, -len(self.inputs) :])
        return np.where(np.isfinite(found), found, before)

    def _corrected(
        self,
        equations: Callable[[Floats, Rows], tuple[Floats, Floats]],
        places: Floats,
        values: Floats,
        held: list[int],
        **options: Any,
    ) -> tuple[Floats, Flags, Floats]:
        """Solve `equations`: the places, whether each converged, and their rates by `held` and the dimensions."""
        count, held = self._count, held + self._dimensions
        found = correct(
            lambda at, rows: equations(at[:, :count], rows),
            np.hstack([places, np.broadcast_to(values, (len(places), len(values)))]),
            held=held,
            scales=self._scales,
            args=[np.arange(len(places))],
            max_step=_LONGEST_STEP,
            **options,
        )
        rates = sensitivities(found.jacobians, held)[:, :count]
        return found.places[:, :count], found.converged, np.where(np.isfinite(rates), rates, 0.0)
