"""A finished fit, and what follows from it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats

from ..model.observability import Score
from ..model.rig import Rig
from ..model.solving import Flags, solutions
from . import statistics
from .misfit import Evaluation
from .readings import Readings

_ROUNDING = 1e-8  # radians or sizes
_NAMED_BY = 50  # readings


class Assembly(NamedTuple):
    circuit: int
    """The drawn one is 0."""
    side: int | None
    """None if the readings are on several."""
    rivals: Sequence[int]
    """The other circuits that fit about as well."""
    tried: int


class Fit:
    def __init__(
        self,
        rig: Rig,
        readings: Readings,
        used: Flags,
        encoders: np.ndarray,
        found: Evaluation,
        score: Score,
        assembly: Assembly,
        converged: bool,
        dropped: Sequence[int],
    ) -> None:
        """The outliers that were `dropped` are indices of the readings, and `found` has only those that are `used`."""
        self.rig, self.readings, self.used, self.score, self.assembly = rig, readings, used, score, assembly
        self.converged, self.dropped, self.encoders, self.places = converged, dropped, encoders[used], found.places
        self.values, zeros = rig.split(found.unknowns)
        self.zeros = rig.solver.shortest(zeros, rig.solver.read)
        self.unknowns = np.concatenate([self.values[rig.free], self.zeros[rig.zeroed]])
        counts = np.where(self.encoders < 0, len(rig.solver.outputs), 1)
        self.freedoms = int(counts.sum()) - score.rank
        self.squares = float((found.errors**2).sum())
        self.scatter = (self.squares / self.freedoms) ** 0.5 if self.freedoms else 1.0 if rig.noisy else np.nan
        """The noise that the misses show, in units of the stated noise, or else of the first output."""
        self.errors = self.scatter * score.errors
        self.halves = self.errors * statistics.coverage_factor(self.freedoms)
        """Of the 95% intervals. Like the standard errors, NaN where nothing is known."""
        self.grains = self.scatter / np.maximum(np.linalg.norm(found.jacobian, axis=(0, 1)), 1e-300)
        """The standard error that each would have if the others were known: a far smaller change spoils nothing."""
        self.residuals = self._residuals(found)
        """(readings that are used, encoders): read less fitted, of the outputs at the input as read, or of a limit."""
        floor = _ROUNDING * rig.solver.units[rig.solver.outputs[0]] / rig.alone[rig.freedoms]
        seen = found.jacobian * rig.columns @ score.seen.T
        self.outliers = np.flatnonzero(used)[statistics.outliers(found.errors, seen, counts, floor)].tolist()
        """Indices of the readings."""

    def _residuals(self, found: Evaluation) -> Floats:
        solver, k, count = self.rig.solver, self.rig.freedoms, len(found.poses.places)
        misses = solver.shortest(
            self.readings.values[self.used] - self.zeros - self.places[:, solver.read], solver.read
        )
        motions = found.poses.tangents
        along = motions[:, solver.outputs] @ solutions(motions[:, solver.inputs], misses[:count, :k, None])
        misses[:count, k:] -= along[..., 0]
        columns = np.arange(len(solver.read))
        return np.where(
            np.where(self.encoders[:, None] < 0, columns >= k, columns == self.encoders[:, None]), misses, np.nan
        )

    @property
    def rms(self) -> float:
        """Of the outputs, in the first one's unit."""
        units = self.rig.solver.units[self.rig.solver.outputs]
        scaled = self.residuals[:, self.rig.freedoms :] / units * units[0]
        return float(np.sqrt(np.nanmean(scaled**2))) if np.isfinite(scaled).any() else 0.0

    @property
    def correlations(self) -> Floats:
        return self.score.covariance / np.outer(self.score.errors, self.score.errors)

    @property
    def unplaced(self) -> list[int]:
        """The readings that the fitted mechanism has no pose or limit for."""
        return sorted({*np.flatnonzero(~self.used).tolist()} - {*self.dropped})

    @property
    def word(self) -> str | None:
        """What the mechanism calls the assembly of most of the readings."""
        name = self.rig.mechanism.assembly
        some = self.places[:: len(self.places) // _NAMED_BY + 1]
        return Counter(map(name, some)).most_common(1)[0][0] if name else None

    @property
    def place(self) -> Floats:
        """A pose of the fitted mechanism, as near as the readings have one to the drawn pose."""
        solver, drawn = self.rig.solver, self.rig.mechanism.drawn or {}
        every = list(range(len(solver.units)))
        apart = solver.shortest(self.places - [drawn[name] for name in self.rig.mechanism.variables], every)
        return self.places[(np.linalg.norm(apart / solver.units, axis=1) + 1e3 * (self.encoders == 0)).argmin()]
