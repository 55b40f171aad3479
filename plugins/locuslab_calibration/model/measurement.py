"""The measurement model: what is read and how noisily, what is unknown, and the identification Jacobian."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Floats, Mechanism

from ..instrument.instrumented import Instrumented, machine_of
from ..instrument.setup import DISTANCE
from .kinematics import Poses, PoseSolver
from .stations import POSE, Station

INSTRUMENT, ZERO, PLAY, DIMENSION = KINDS = "instrument", "zero", "play", "dimension"
"""The kinds of unknown. Of two that the readings cannot tell apart, the one of the earlier kind is fitted."""


class Unknown(NamedTuple):
    """Something that the calibration is to find."""

    name: str
    drawn: float
    unit: str
    scale: float
    """The change that counts as much as a radian."""
    kind: str = DIMENSION


def roles(mechanism: Mechanism) -> list[str]:
    """Return the encoders' names, the inputs' first. They are "input" and "output" where there is only one of each."""
    names = [*mechanism.inputs, *mechanism.outputs]
    return ["input", "output"] if len(names) == 2 else names


def zero_of(role: str) -> str:
    """Return the name of the unknown that is an encoder's zero offset."""
    return f"{role} zero"


def of_input(word: str, role: str, inputs: int) -> str:
    """Return the name of something that each input has, such as its backlash. With one input, it is the word alone."""
    return word if inputs == 1 else f"{role} {word}"


def _zeroed(mechanism: Mechanism, fixed: Collection[str]) -> list[int]:
    """Return the encoders that have a zero of their own: an offset or an instrument's frame stands for some."""
    reads = dict(zip(mechanism.outputs, mechanism.instrument.reads)) if isinstance(mechanism, Instrumented) else {}
    covered = {name for name, offset in mechanism.offsets.items() if offset not in fixed}
    covered |= {name for name, part in reads.items() if part != DISTANCE}
    encoders = enumerate(zip(roles(mechanism), [*mechanism.inputs, *mechanism.outputs]))
    return [index for index, (role, name) in encoders if name not in covered and zero_of(role) not in fixed]


def _cholesky_of_product(roots: Floats) -> Floats:
    """Return the Cholesky factors of `roots @ roots.mT`, without that product, which rounds away a small noise."""
    upper = np.linalg.qr(roots.mT).R
    return upper.mT * np.sign(np.diagonal(upper, axis1=-2, axis2=-1))[..., None, :]


class MeasurementModel:
    """A mechanism with its encoders and its unknowns.

    An encoder reads the true value plus its zero. That of an input adds half its backlash in the direction of approach.
    """

    def __init__(
        self,
        mechanism: Mechanism,
        fixed: Collection[str] = (),
        zeros: bool = False,
        noise: Mapping[str, float] = {},
        backlash: bool = False,
    ) -> None:
        """Take as unknowns all that is not `fixed`, with the encoders' `zeros` and the `backlash` if asked.

        `noise` gives a standard deviation for each role, with angles in radians.
        """
        self.mechanism, self.solver, self.roles = mechanism, PoseSolver(mechanism), roles(mechanism)
        solver, spans = self.solver, list(mechanism.variables.values())
        self.freedoms, units = len(solver.inputs), solver.units[solver.read]
        self.free = [index for index, name in enumerate(mechanism.dimensions) if name not in fixed]
        self.zeroed, self.plays = _zeroed(mechanism, fixed) if zeros else [], self.freedoms * backlash
        self.assumed_zeros = [] if zeros else _zeroed(mechanism, fixed)
        """The encoders whose zeros are taken to be exact, though nothing says that they were set."""
        self._options = fixed, zeros, noise, backlash
        own = machine_of(mechanism).dimensions
        encoders = [(role, spans[column].unit, unit) for role, column, unit in zip(self.roles, solver.read, units)]
        self.unknowns = [
            *(
                Unknown(
                    name,
                    value,
                    unit,
                    {ANGLE: 1.0, LENGTH: solver.size}.get(unit, abs(value) or 1.0),
                    DIMENSION if name in own else INSTRUMENT,
                )
                for name, (value, unit, _, _) in mechanism.dimensions.items()
                if name not in fixed
            ),
            *(Unknown(zero_of(encoders[k][0]), 0.0, *encoders[k][1:], ZERO) for k in self.zeroed),
            *(
                Unknown(of_input("backlash", role, self.plays), 0.0, unit, scale, PLAY)
                for role, unit, scale in encoders[: self.plays]
            ),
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
        values[self.free], zeros[self.zeroed] = np.split(unknowns[: len(unknowns) - self.plays], [len(self.free)])
        return values, zeros

    def shifts(self, unknowns: Floats, directions: Floats) -> Floats:
        """Return what each encoder adds to the truth in each reading, from its (readings, inputs) `directions`."""
        shifts = np.tile(self.split(unknowns)[1], (len(directions), 1))
        shifts[:, : self.plays] += directions[:, : self.plays] * unknowns[len(unknowns) - self.plays :] / 2
        return shifts

    def changed(self, mechanism: Mechanism | None = None, freed: Collection[str] = ()) -> "MeasurementModel":
        """Return the model of another `mechanism` with the same parts, or with some fixed dimensions `freed`."""
        fixed, zeros, noise, backlash = self._options
        kept = [name for name in fixed if name not in freed]
        return MeasurementModel(mechanism or self.mechanism, kept, zeros, noise, backlash)

    def by_zero(self, poses: Poses) -> Floats:
        """Return the (poses, outputs, encoders) derivatives of what is read by each zero, with the inputs as read."""
        slopes = poses.tangents[:, self.solver.outputs]
        return np.concatenate([-slopes, np.tile(np.eye(slopes.shape[1]), (len(slopes), 1, 1))], axis=2)

    def by_unknown(self, rates: Floats, by_zero: Floats, directions: Floats | float = 0.0) -> Floats:
        """Select the derivatives by the unknowns from those by every dimension and every zero, on the last axis."""
        plays = (by_zero[..., : self.freedoms] * directions / 2)[..., : self.plays]
        return np.concatenate([rates[..., self.free], by_zero[..., self.zeroed], plays], axis=-1)

    def rows(self, stations: Sequence[Station]) -> Floats:
        """Return the (stations, outputs, unknowns) identification Jacobian, weighted by the noise.

        A limit fills only its first row. With backlash, a pose is read from both directions, and has twice the rows.
        """
        solver = self.solver
        rows = np.zeros((len(stations), len(solver.outputs) * len(self.approaches(0)), len(self.unknowns)))
        poses = [index for index, station in enumerate(stations) if station.kind == POSE]
        limits = [index for index, station in enumerate(stations) if station.kind != POSE]
        if poses:
            found = solver.held(np.array([stations[index].place for index in poses]), self.mechanism.values)
            by_zero = self.by_zero(found)
            factors = _cholesky_of_product(by_zero * self.noise)
            ways = np.array([self.approaches(number) for number in poses]).transpose(1, 0, 2)[:, :, None]
            plain = (self.by_unknown(found.rates[:, solver.outputs], by_zero, way) for way in ways)
            rows[poses] = np.hstack([np.linalg.solve(factors, each) for each in plain])
        if limits:
            encoders = [stations[index].encoder for index in limits]
            rates = self.limit_rates([stations[index] for index in limits])
            own = rates[np.arange(len(limits)), np.take(solver.read, encoders)]
            rows[limits, 0] = self.by_unknown(own, np.eye(len(self.roles))[encoders]) / self.alone[encoders, None]
        return rows * self.columns

    def approaches(self, number: int) -> Floats:
        """Return the (readings, inputs) directions from which the pose with this number in a plan is approached."""
        if not self.plays:
            return np.zeros((1, self.freedoms))
        others = np.random.default_rng(number).choice([-1.0, 1.0], self.freedoms - 1)
        return np.outer([1, -1], [1.0, *others])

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
