"""What some rows of the identification Jacobian can tell about the unknowns, and what they cannot."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from locuslab.plugin import LENGTH, Floats, listed

from .kinematics import Flags
from .measurement import MeasurementModel

Index = Callable[[Floats, int], Floats]
"""An observability index, from singular values that fall along the last axis and from the number of rows."""

INDICES: dict[str, Index] = {
    "O1": lambda values, rows: np.exp(np.log(values).mean(axis=-1)) / np.sqrt(rows),
    "O2": lambda values, rows: values[..., -1] / values[..., 0],
    "O3": lambda values, rows: values[..., -1],
    "O4": lambda values, rows: values[..., -1] ** 2 / values[..., 0],
    "O5": lambda values, rows: 1 / (1 / values).sum(axis=-1),
}
MOST_CONDITION = 100

_RANK_LOST = 1e-8  # of the greatest singular value; derivatives by differences are good to about 1e-10
_TAKES_PART, _MOVES_MUCH = 1e-6, 0.2


class Observability:
    """The rank, indices and covariance that some rows of the identification Jacobian give, from their SVD."""

    def __init__(self, model: MeasurementModel, rows: Floats, independent: int | None = None) -> None:
        """Take rows of `model.rows`, in any stacking. By default, all that are not zero count as `independent`."""
        self._model, count = model, len(model.unknowns)
        rows = rows.reshape(rows.size // count, count)
        self.rows = independent or int(rows.any(axis=1).sum())
        square = np.linalg.qr(rows, mode="r") if len(rows) > count else np.pad(rows, ((0, count - len(rows)), (0, 0)))
        _, values, axes = np.linalg.svd(square)
        self.singular_values = values[: self.rows]
        self.rank = int((values > _RANK_LOST * values[0]).sum())
        self.seen, self.unseen = axes[: self.rank], axes[self.rank :]
        self.determined = np.linalg.norm(self.unseen, axis=0) < _TAKES_PART
        """For each unknown, whether it stays the same along every direction that the readings do not see."""

    def index(self, name: str = "O3") -> float:
        """Return one of the `INDICES`, over the directions that are seen."""
        return float(INDICES[name](self.singular_values[: self.rank], self.rows)) if self.rank else 0.0

    def delivered(self, name: str, promised: "Observability") -> float:
        """Return an index, or zero if the rank is less than was promised: a lost direction would look like a gain.

        Nor do directions count that only a machine off its drawing shows, which would look like a loss.
        """
        values = self.singular_values[: promised.rank]
        return float(INDICES[name](values, self.rows)) if self.rank >= promised.rank > 0 else 0.0

    @property
    def condition(self) -> float | None:
        """The condition number over the directions that are seen, or None if there are none."""
        return 1 / self.index("O2") if self.rank else None

    @cached_property
    def covariance(self) -> Floats:
        """The unknowns' covariance, for rows whose noise is one. It is NaN for those that are not determined."""
        spread = self.seen / self.singular_values[: self.rank, None] * self._model.columns
        return np.where(np.outer(self.determined, self.determined), spread.T @ spread, np.nan)

    @property
    def errors(self) -> Floats:
        """The unknowns' standard errors, for rows whose noise is one."""
        return np.sqrt(self.covariance.diagonal())

    @property
    def of_a_marker(self) -> bool:
        """Whether the readings are an instrument's."""
        return bool(self._model.mechanism.readouts)

    @property
    def factor(self) -> Floats:
        """A few rows that see all that the given ones do."""
        return self.singular_values[: self.rank, None] * self.seen

    def errors_without(self, held: Flags) -> Floats:
        """Return the standard errors if the `held` unknowns are exact. They are NaN unless all the others are seen."""
        errors, rows = np.full(len(held), np.nan), self.factor[:, ~held]
        if rows.size and np.linalg.matrix_rank(rows, rtol=_RANK_LOST) == rows.shape[1]:
            errors[~held] = np.linalg.norm(np.linalg.pinv(rows), axis=1) * self._model.columns[~held]
        return errors

    def invisible(self, unknowns: Floats) -> list[str]:
        """Describe each direction that is not seen, with the unknowns at these values."""
        scaling = np.where([unknown.unit == LENGTH for unknown in self._model.unknowns], unknowns, 0.0)
        left, words = self.unseen, []
        if scaling.any() and _parallel(self.unseen.T @ self.unseen @ scaling, scaling):
            words.append("the overall scale")
            left = _reduced(left, int(np.abs(scaling).argmax()))[1:]
        return words + [self._in_words(direction, _TAKES_PART, scaling) for direction in _reduced(left)]

    def weaker_than(self, least: float) -> list[str]:
        """Describe each direction that is seen with a singular value below `least`, by what it moves most."""
        weak = self.seen[self.singular_values[: self.rank] < least]
        return [self._in_words(direction, _MOVES_MUCH, 0 * direction) for direction in _reduced(weak)]

    @property
    def weakest(self) -> str:
        """The name of the unknown that would do most good if it were known."""
        return self._model.unknowns[int(np.abs(self.seen[-1]).argmax())].name

    def _in_words(self, direction: Floats, share: float, scaling: Floats) -> str:
        names, moved = (
            [unknown.name for unknown in self._model.unknowns],
            np.abs(direction) > share * np.abs(direction).max(),
        )
        up, down = ([name for name, part in zip(names, direction * moved * sign) if part > 0] for sign in (1, -1))
        if moved.sum() > 1 and _parallel(direction, scaling * moved):
            return f"the common scale of {listed([name for name, own in zip(names, moved) if own])}"
        if up and down:
            return f"{listed(up)} against {listed(down)}"
        return f"{listed(up or down)} together" if moved.sum() > 1 else listed(up or down)


def _parallel(one: Floats, other: Floats) -> bool:
    lengths = np.linalg.norm(one) * np.linalg.norm(other)
    return bool(np.linalg.norm(one) > 1e-9 * np.linalg.norm(other) > 0 and abs(one @ other) > (1 - 1e-10) * lengths)


def _reduced(basis: Floats, first: int | None = None) -> Floats:
    """Return a basis of the same space in reduced echelon form, so that each direction moves few unknowns."""
    basis = basis.copy()
    for row in range(len(basis)):
        sizes = np.abs(basis[row:])
        column = int(sizes.max(axis=0).argmax()) if first is None or row else first
        best = row + int(sizes[:, column].argmax())
        basis[[row, best]] = basis[[best, row]]
        pivot = basis[row] / basis[row, column]
        basis -= np.outer(basis[:, column], pivot)
        basis[row] = pivot
    return basis
