"""The measurement model: what is read and how noisily, what is unknown, and the identification Jacobian."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Floats, Mechanism

from .kinematics import PoseSolver
from .stations import POSE, Station


class Unknown(NamedTuple):
    """A dimension or an encoder's zero that the calibration is to find."""

    name: str
    drawn: float
    unit: str
    scale: float
    """The change that counts as much as a radian."""


def roles(mechanism: Mechanism) -> list[str]:
    """Return the encoders' names, the inputs' first. They are "input" and "output" where there is only one of each."""
    names = [*mechanism.inputs, *mechanism.outputs]
    return ["input", "output"] if len(names) == 2 else names


def zero_of(role: str) -> str:
    """Return the name of the unknown that is an encoder's zero offset."""
    return f"{role} zero"


class MeasurementModel:
    """A mechanism with its encoders and its unknowns. An encoder reads the true value plus its zero."""

    def __init__(
        self, mechanism: Mechanism, fixed: Collection[str] = (), zeros: bool = False, noise: Mapping[str, float] = {}
    ) -> None:
        """Take as unknowns all that is not `fixed`, with the encoders' `zeros` if asked.

        `noise` gives a standard deviation for each role, with angles in radians.
        """
        self.mechanism, self.solver, self.roles = mechanism, PoseSolver(mechanism), roles(mechanism)
        solver, spans = self.solver, list(mechanism.variables.values())
        self.freedoms, units = len(solver.inputs), solver.units[solver.read]
        self.free = [index for index, name in enumerate(mechanism.dimensions) if name not in fixed]
        self.zeroed = [index for index, role in enumerate(self.roles) if zeros and zero_of(role) not in fixed]
        self.unknowns = [
            *(
                Unknown(name, value, unit, {ANGLE: 1.0, LENGTH: solver.size}.get(unit, abs(value) or 1.0))
                for name, (value, unit, _, _) in mechanism.dimensions.items()
                if name not in fixed
            ),
            *(Unknown(zero_of(self.roles[k]), 0.0, spans[solver.read[k]].unit, units[k]) for k in self.zeroed),
        ]
        self.drawn = np.array([unknown.drawn for unknown in self.unknowns])
        self.columns = np.array([unknown.scale / solver.size for unknown in self.unknowns])
        """Factors that make every column a derivative by a length, so that the length unit favours none."""
        stated = np.array([noise.get(role, 0.0) for role in self.roles])
        self.noisy = bool(stated[self.freedoms :].all())
        """Is the noise of every output stated? If not, rows are plain derivatives."""
        plain = units / units[self.freedoms] * (np.arange(len(units)) >= self.freedoms)
        self.noise = stated if self.noisy else plain
        first = self.noise[self.freedoms] / units[self.freedoms]
        self.alone = np.where(self.noise > 0, self.noise, first * units)
        """The noise of each encoder when it reads a limit. An input with none stated is as good as the output."""

    def split(self, unknowns: Floats) -> tuple[Floats, Floats]:
        """Return every dimension and every encoder's zero, for these values of the unknowns."""
        values, zeros = self.mechanism.values.copy(), np.zeros(len(self.roles))
        values[self.free], zeros[self.zeroed] = np.split(unknowns, [len(self.free)])
        return values, zeros

    def by_unknown(self, rates: Floats, by_zero: Floats) -> Floats:
        """Select the derivatives by the unknowns from those by every dimension and every zero, on the last axis."""
        return np.concatenate([rates[..., self.free], by_zero[..., self.zeroed]], axis=-1)

    def rows(self, stations: Sequence[Station]) -> Floats:
        """Return the (stations, outputs, unknowns) identification Jacobian, weighted by the noise.

        A limit fills only its first row.
        """
        solver, k = self.solver, self.freedoms
        rows = np.zeros((len(stations), len(solver.outputs), len(self.unknowns)))
        poses = [index for index, station in enumerate(stations) if station.kind == POSE]
        limits = [index for index, station in enumerate(stations) if station.kind != POSE]
        if poses:
            found = solver.held(np.array([stations[index].place for index in poses]), self.mechanism.values)
            slopes = found.tangents[:, solver.outputs]
            by_zero = np.concatenate([-slopes, np.tile(np.eye(len(solver.outputs)), (len(poses), 1, 1))], axis=2)
            spread = (slopes * self.noise[:k] ** 2) @ slopes.mT + np.diag(self.noise[k:] ** 2)
            plain = self.by_unknown(found.rates[:, solver.outputs], by_zero)
            rows[poses] = np.linalg.solve(np.linalg.cholesky(spread), plain)
        if limits:
            encoders = [stations[index].encoder for index in limits]
            rates = self.limit_rates([stations[index] for index in limits])
            own = rates[np.arange(len(limits)), np.take(solver.read, encoders)]
            rows[limits, 0] = self.by_unknown(own, np.eye(len(self.roles))[encoders]) / self.alone[encoders, None]
        return rows * self.columns

    def limit_rates(self, limits: Sequence[Station]) -> Floats:
        """Return the (limits, variables, dimensions) derivatives of each limit's place."""
        if not limits:
            return np.zeros((0, len(self.solver.units), len(self.mechanism.values)))
        places = np.array([limit.place for limit in limits])
        return self.solver.folds(places, self.mechanism.values, [self.solver.read[at.encoder] for at in limits]).rates

    def play(self, limits: Sequence[Station]) -> Floats:
        """Return how far the parts' tolerances can move each limit, to first order, as (limits, variables)."""
        tolerances = np.array([dimension.tolerance for dimension in self.mechanism.dimensions.values()])
        return np.abs(self.limit_rates(limits)) @ tolerances

    def locking(self, places: Floats) -> list[str]:
        """Name the unknowns that cannot change without locking the mechanism, because it is overconstrained."""
        _, by_variable, by_dimension = self.mechanism.linearised(places)
        if by_variable.shape[1] + self.freedoms <= by_variable.shape[2]:
            return []
        left = by_variable @ np.linalg.pinv(by_variable, rtol=1e-8) @ by_dimension - by_dimension
        shares = np.median(np.abs(left).max(axis=1) / np.maximum(np.abs(by_dimension).max(axis=1), 1e-300), axis=0)
        return [unknown.name for unknown, share in zip(self.unknowns, shares[self.free]) if share > 1e-6]
