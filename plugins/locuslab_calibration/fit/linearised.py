"""A fit's readings at its poses, to first order: what it takes up of an encoder's error, and what it leaves."""

import numpy as np

from locuslab.plugin import Floats

from .estimate import Fit


class Linearised:
    """The poses of a fit, without its limits and its suspected outliers. Errors are (poses, outputs, any) arrays."""

    def __init__(self, made: Fit, posed: np.ndarray) -> None:
        model, solver = made.model, made.model.solver
        poses = solver.held(made.places[posed], made.values)
        self.table, self.by_zero = made.table.only(made.used).only(posed), model.by_zero(poses)
        self.misses: Floats = made.residuals[posed, model.freedoms :, None]
        self._weights = 1 / np.sqrt((self.by_zero**2) @ model.noise**2)[..., None]
        self._ways = model.columns[:, None] * made.directions.T
        rates = model.by_unknown(poses.rates[:, solver.outputs], self.by_zero, self.table.directions[:, None])
        self._basis, self._triangle = np.linalg.qr(self._weighted(rates @ self._ways))

    @classmethod
    def of(cls, made: Fit) -> "Linearised | None":
        """Return None if the fit has no pose, has moved nothing, or has made a length negative."""
        posed = (made.encoders < 0) & ~np.isin(np.flatnonzero(made.used), made.suspects)
        return cls(made, posed) if posed.any() and len(made.directions) and not made.negative else None

    @property
    def spare(self) -> int:
        """How many more numbers are read than fitted."""
        return int(self._basis.shape[0] - self._basis.shape[1])

    def _weighted(self, errors: Floats) -> Floats:
        return (self._weights * errors).reshape(-1, errors.shape[2])

    def unexplained(self, errors: Floats) -> Floats:
        """Return the weighted misses that each error leaves, as columns."""
        flat = self._weighted(errors)
        return flat - self._basis @ (self._basis.T @ flat)

    def absorbed(self, errors: Floats) -> Floats:
        """Return the change that each error makes in the fitted unknowns, as columns, or NaN if it is not known."""
        if not np.isfinite(self._triangle).all():
            return np.full((len(self._ways), errors.shape[2]), np.nan)
        return self._ways @ np.linalg.pinv(self._triangle, rtol=1e-12) @ self._basis.T @ self._weighted(errors)
