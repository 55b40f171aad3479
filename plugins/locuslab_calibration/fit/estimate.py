"""A finished fit, and what follows from it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request, solve_each

from ..described import Described
from ..model.choosing import Selection
from ..model.kinematics import Flags
from ..model.measurement import MeasurementModel
from ..model.observability import Observability
from ..model.reach import Reach, reach_of
from . import statistics
from .misfit import Evaluation
from .readings import ReadingTable
from .uncertainty import Rulers, Uncertainty

_LOOSE = 0.03  # radians or sizes: with a greater standard error, an unknown is not seen
_NAMED_BY = 50  # readings


class Assembly(NamedTuple):
    """How the fitted machine is assembled, and how many circuits were `tried`."""

    circuit: int
    """The index of the circuit. The drawn one is 0."""
    side: int | None
    """The index of the side of the dead points, or None if the readings are on several."""
    rivals: Sequence[int]
    """The other circuits that fit about as well."""
    tried: int


def counts_of(model: MeasurementModel, encoders: np.ndarray) -> Floats:
    """Return how many numbers each reading gives: one for each output at a pose, and one at a limit."""
    return np.where(encoders < 0, len(model.solver.outputs), 1)


class Fit(Described):
    """The fitted unknowns, with their standard errors, intervals and residuals."""

    def __init__(
        self,
        model: MeasurementModel,
        readings: ReadingTable,
        used: Flags,
        encoders: np.ndarray,
        found: Evaluation,
        score: Observability,
        assembly: Assembly,
        converged: bool,
        chosen: Selection | None,
        rulers: Rulers,
    ) -> None:
        """Work out the statistics of a finished fit. `found` has only the readings that are `used`.

        Without a selection of the `chosen` unknowns, the fit has moved them all, in the directions that are seen.
        """
        self.selection = chosen
        self.directions = np.eye(len(chosen.fitted))[chosen.fitted] if chosen else score.seen
        """The rows along which the fit has moved the unknowns."""
        self.model, self.table, self.used, self.score, self.placement = model, readings, used, score, assembly
        self.converged, self.encoders, self.places = converged, encoders[used], found.places
        self.suspects: Sequence[int] = ()
        """The indices of the suspected outliers among the readings, whether they are used or not."""
        self.reached: Sequence[int] = ()
        """The rows of the refusals that the fitted machine has a pose for."""
        self.values, zeros = model.split(found.unknowns)
        self.encoder_zeros = model.solver.shortest(zeros, model.solver.read)
        plays = found.unknowns[len(found.unknowns) - model.plays :]
        self.unknowns = np.concatenate([self.values[model.free], self.encoder_zeros[model.zeroed], plays])
        self.freedoms = int(counts_of(model, self.encoders).sum()) - len(self.directions)
        self.squares = float((found.errors**2).sum())
        self.scatter = (self.squares / self.freedoms) ** 0.5 if self.freedoms else 1.0 if model.noisy else np.nan
        """The noise that the misses show, in units of the stated noise, or else of the first output."""
        noise = np.nan_to_num(max(self.scatter, 1.0) if model.noisy else self.scatter)
        self.weak = [] if chosen else score.weaker_than(noise / (_LOOSE * model.solver.size))
        """In words, the directions that are lost in the noise. So far along them, nothing is linear."""
        loose = noise * score.errors > _LOOSE * np.array([unknown.scale for unknown in model.unknowns])
        dimensions = zip(model.mechanism.dimensions.items(), self.values)
        self.negative = [name for (name, dimension), value in dimensions if dimension.positive and value <= 0]
        self.determined = (chosen.fitted if chosen else score.determined & ~loose) & (not self.negative)
        """Which unknowns get a fitted number."""
        self.holds = ~chosen.fitted if chosen else np.zeros(len(model.unknowns), bool)
        """Which keep the drawing's."""
        moved = (self.unknowns - model.drawn) * self.determined
        self.uncertainty = Uncertainty(model, found.jacobian, self.directions, chosen, self.scatter, moved, rulers)
        self.spread = self.uncertainty.of_unknowns()
        self.errors = np.where(self.determined, self.spread.whole, np.nan)
        self.halves = self.errors * statistics.coverage_factor(self.freedoms)
        """The half-widths of the 95% intervals. Like the standard errors, they are NaN where nothing is known."""
        self.grains = self.scatter / np.maximum(np.linalg.norm(found.jacobian, axis=(0, 1)), 1e-300)
        """The standard error that each would have if the others were known: a far smaller change spoils nothing."""
        self.residuals = self._residuals(found)
        """(readings that are used, encoders): read less fitted, of the outputs at the input as read, or of a limit."""

    def reach(self, request: Request) -> Reach:
        """Work out where the fitted machine can move."""
        return reach_of(self.model.mechanism.built(self.values, self.place), request.control)

    def _residuals(self, found: Evaluation) -> Floats:
        solver, k, count = self.model.solver, self.model.freedoms, len(found.poses.places)
        shifts = self.model.shifts(self.unknowns, self.table.directions[self.used] * (self.encoders < 0)[:, None])
        misses = solver.shortest(self.table.values[self.used] - shifts - self.places[:, solver.read], solver.read)
        motions = found.poses.tangents
        along = motions[:, solver.outputs] @ solve_each(motions[:, solver.inputs], misses[:count, :k, None])
        misses[:count, k:] -= along[..., 0]
        columns = np.arange(len(solver.read))
        return np.where(
            np.where(self.encoders[:, None] < 0, columns >= k, columns == self.encoders[:, None]), misses, np.nan
        )

    @property
    def rms(self) -> float:
        """The root mean square of the outputs' residuals, in the first output's unit."""
        units = self.model.solver.units[self.model.solver.outputs]
        scaled = self.residuals[:, self.model.freedoms :] / units * units[0]
        return float(np.sqrt(np.nanmean(scaled**2))) if np.isfinite(scaled).any() else 0.0

    @property
    def correlation_matrix(self) -> Floats:
        """The correlations of the unknowns, with NaN for those that are not determined."""
        errors = np.where(self.determined, np.sqrt(self.uncertainty.cofactors.diagonal()), np.nan)
        return self.uncertainty.cofactors / np.outer(errors, errors)

    @property
    def unplaced(self) -> list[int]:
        """The indices of the readings that the fitted mechanism has no pose or limit for."""
        return sorted({*np.flatnonzero(~self.used).tolist()} - {*self.suspects})

    @property
    def words(self) -> list[str]:
        """What the mechanism calls the assembly of some readings from all over, if it has words for that."""
        name = self.model.mechanism.assembly
        return [*map(name, self.places[:: len(self.places) // _NAMED_BY + 1])] if name else []

    @property
    def word(self) -> str | None:
        """The commonest of `words`, or None."""
        return Counter(self.words).most_common(1)[0][0] if self.words else None

    @property
    def place(self) -> Floats:
        """A pose of the fitted mechanism, as near as the readings have one to the drawn pose."""
        solver, drawn = self.model.solver, self.model.mechanism.drawn or {}
        every = list(range(len(solver.units)))
        apart = solver.shortest(self.places - [drawn[name] for name in self.model.mechanism.variables], every)
        return self.places[(np.linalg.norm(apart / solver.units, axis=1) + 1e3 * (self.encoders == 0)).argmin()]
