"""By how much a mechanism misses some readings, with the exact derivatives, and scipy's least squares on that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats, solve_each

from ..model.kinematics import Flags, Poses
from ..model.measurement import MeasurementModel

_ROBUST = 0.03  # radians or sizes, beyond which a miss counts for less and less
_MANY = 20  # unknowns: their weakest directions curve, and the last crawl along those gains far less than the noise
_LEAPS, _LEAP = 12, 0.1  # steps, and the longest in radians or sizes
_SETTLED = 1e-6  # of the cost
_LOST = 1.0  # the miss of a reading to which no pose was found


class Evaluation(NamedTuple):
    """The misfit at some values of the unknowns. Poses come before limits, and a limit fills only its first row."""

    unknowns: Floats
    errors: Floats  # (readings, rows), weighted
    jacobian: Floats  # (readings, rows, unknowns)
    solved: Flags
    poses: Poses
    limits: Poses

    @property
    def places(self) -> Floats:
        return np.concatenate([self.poses.places, self.limits.places])


class Misfit:
    """The weighted errors of some readings, as a function of the unknowns.

    With an exact input, the pose of a reading is the one with that input. Otherwise it is the nearest one, in units of
    the noise. To first order, that divides the output's error by √(σ_out² + slope²·σ_in²), and it has no pole at a dead
    point.
    """

    def __init__(
        self,
        model: MeasurementModel,
        readings: Floats,
        places: Floats,
        encoders: Sequence[int],
        pull: float | None,
        directions: Floats | None = None,
    ) -> None:
        """The last readings are limits, one for each of the `encoders`. Only backlash needs the `directions`.

        With a `pull` it is a rough misfit, which counts all encoders alike, far misses for little, and a dimension's
        change from the drawing, in sizes, as a miss of so many times that.
        """
        rough, self._pull = pull is not None, pull or 0.0
        self._model, self._encoders, self._rough = model, list(encoders), rough
        self._readings, self._limits = np.split(readings, [len(readings) - len(encoders)])
        self._starts = np.split(places, [len(self._readings)])
        count, solver = len(self._readings), model.solver
        self._directions = np.zeros((count, model.freedoms)) if directions is None else directions[:count]
        self._holds = not (rough or model.noise[: model.freedoms].any())
        self._alone = solver.units[solver.read] if rough else model.alone
        self._weights = 1 / (self._alone if rough else np.maximum(model.noise, 1e-6 * model.alone))
        self._best: tuple[float, Evaluation] | None = None
        self._last: Evaluation | None = None

    def at(self, unknowns: Floats) -> Evaluation:
        """Evaluate the misfit. The poses are solved from those of the best unknowns so far."""
        if self._last is None or not np.array_equal(self._last.unknowns, unknowns):
            self._last = found = self._evaluate(unknowns.copy())
            cost = self.cost(found) if self._rough or found.solved.all() else np.inf
            if self._best is None or cost <= self._best[0]:
                self._best = cost, found
        return self._last

    def cost(self, found: Evaluation) -> float:
        """Return the sum of the squared errors, or of their Cauchy losses if the misfit is rough."""
        squares = self._flat(found)[0] ** 2
        return float(np.sum(_ROBUST**2 * np.log1p(squares / _ROBUST**2) if self._rough else squares))

    def _evaluate(self, unknowns: Floats) -> Evaluation:
        model, solver, k = self._model, self._model.solver, self._model.freedoms
        values, zeros = model.split(unknowns)
        wanted, (places, folds) = self._readings - model.shifts(unknowns, self._directions), self._starts
        if (best := self._best and self._best[1]) and not (solver.serial and self._holds):
            change = values - model.split(best.unknowns)[0]
            moves = best.poses.rates @ change
            places = best.poses.places + moves * (np.abs(moves / solver.units).max(axis=1, initial=0) < 0.3)[:, None]
            folds = best.limits.places
        identity = np.eye(len(zeros))
        if self._holds:
            poses = solver.held(places, values, wanted[:, :k])
            by_zero = identity - np.pad(poses.tangents[:, solver.read], ((0, 0), (0, 0), (0, len(zeros) - k)))
        else:
            tangents = best.poses.tangents if best else solver.motions(places, values)
            poses = solver.nearest(places, tangents, values, wanted, self._weights, self._rough)
            motions = poses.tangents[:, solver.read]
            seen = motions.mT * self._weights**2
            by_zero = identity - motions @ solve_each(seen @ motions, seen)
        kept = slice(k if self._holds else 0, None)
        errors = (self._weights * solver.shortest(poses.places[:, solver.read] - wanted, solver.read))[:, kept]
        rates = model.by_unknown(poses.rates[:, solver.read[kept]], by_zero[:, kept], self._directions[:, None])
        jacobian = self._weights[kept, None] * rates
        if not self._encoders:
            return Evaluation(unknowns, errors, jacobian, poses.solved, poses, poses.none())
        each, encoders = np.arange(len(folds)), self._encoders
        columns = [solver.read[encoder] for encoder in encoders]
        limits = solver.folds(folds, values, columns)
        misses = solver.shortest(limits.places[each, columns] - (self._limits - zeros)[each, encoders], columns)
        more, rows = np.zeros((len(each), errors.shape[1])), np.zeros((len(each), *jacobian.shape[1:]))
        more[:, 0] = misses / self._alone[encoders]
        rows[:, 0] = model.by_unknown(limits.rates[each, columns], identity[encoders]) / self._alone[encoders, None]
        solved = np.concatenate([poses.solved, limits.solved])
        return Evaluation(unknowns, np.vstack([errors, more]), np.vstack([jacobian, rows]), solved, poses, limits)

    def _flat(self, found: Evaluation) -> tuple[Floats, Floats]:
        """Return the errors and the Jacobian for scipy. A reading with no pose makes an exact misfit infinite."""
        errors = np.where(found.solved[:, None], found.errors, _LOST if self._rough else np.inf).ravel()
        jacobian = np.where(found.solved[:, None, None], found.jacobian, 0.0).reshape(len(errors), len(found.unknowns))
        if not self._rough:
            return errors, jacobian
        model = self._model
        pull = np.diag([self._pull / unknown.scale for unknown in model.unknowns])[: len(model.free)]
        return np.concatenate([errors, pull @ (found.unknowns - model.drawn)]), np.vstack([jacobian, pull])

    def _leapt(self, start: Floats, basis: Floats, control: Control | None) -> tuple[Floats, bool]:
        """Return the best of some whole Gauss-Newton steps, and whether they have converged there.

        They cut across a curved valley that a trust region follows.
        """
        best, at = (self.cost(self.at(start)), start), start
        for _ in range(_LEAPS):
            if control:
                control.check()
            errors, jacobian = self._flat(self.at(at))
            if not np.isfinite(errors).all():
                break
            step = np.linalg.lstsq(rows := jacobian @ basis, errors)[0]
            if np.abs(step).max() > _LEAP:
                break
            if ((rows @ step) ** 2).sum() < _SETTLED * (errors @ errors):
                return best[1], best[1] is at
            at = at - basis @ step
            best = min((self.cost(self.at(at)), at), best, key=lambda each: each[0])
        return best[1], False

    def minimised(
        self, start: Floats, directions: Floats, control: Control | None, most: int = 200
    ) -> tuple[Evaluation, bool]:
        """Minimise the cost along the rows of `directions`, which are in units of the unknowns' scales.

        Return the evaluation there, and whether it converged within `most` evaluations.
        """
        from scipy.optimize import least_squares

        basis = directions.T * np.array([[unknown.scale] for unknown in self._model.unknowns])

        def errors(moves: Floats) -> Floats:
            if control:
                control.check()
            return self._flat(self.at(start + basis @ (moves - 1)))[0]

        def jacobian(moves: Floats) -> Floats:
            return self._flat(self.at(start + basis @ (moves - 1)))[1] @ basis

        if len(start) >= _MANY and not self._rough:
            start, converged = self._leapt(start, basis, control)
            if converged:
                return self.at(start), True

        # scipy's first trust region and its last step are relative to the start, so that is put at one.
        rough = {"loss": "cauchy", "f_scale": _ROBUST, "ftol": 1e-4, "xtol": 1e-6}
        exact = {"ftol": 1e-10 if len(directions) < _MANY else _SETTLED, "xtol": 1e-10}
        found = least_squares(
            errors, np.ones(len(directions)), jacobian, gtol=None, max_nfev=most, **(rough if self._rough else exact)
        )
        return self.at(start + basis @ (found.x - 1)), found.status > 0
