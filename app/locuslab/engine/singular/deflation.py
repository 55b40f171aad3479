"""Make a curve of tangency regular, by adding the equations that say that the Jacobian loses rank on it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..kernels.layout import Floats
from ..model.system import MAX_EQUATIONS, System
from .locating import Singularity, weights_near

_LARGEST_MINOR = 7  # expanding one takes 2 to this power of terms
_MOST_DEFLATIONS = 3  # each lowers the order of contact by one
_LONGEST_TAPE = 30_000


class Deflation(NamedTuple):
    """Adds minors of the weighted Jacobian, in rows and columns that are mixed so that none is special."""

    size: int
    weights: Floats
    scales: Floats

    def extend(self, residuals: Any, x: Any) -> Any:
        import casadi

        random, jacobian = np.random.default_rng(0), casadi.jacobian(residuals, x)
        minors = []
        for _ in range(len(self.scales) - self.size + 2):  # one more than the rank that is missing, and one spare
            rows, columns = (
                np.linalg.qr(random.normal(size=(len(factors), self.size))).Q * factors[:, None]
                for factors in (self.weights, self.scales)
            )
            minors.append(_determinant(casadi.DM(rows.T) @ jacobian @ casadi.DM(columns), self.size))
        return casadi.vertcat(residuals, *minors)


def _determinant(matrix: Any, size: int) -> Any:
    @cache
    def minor(columns: tuple[int, ...]) -> Any:
        row = size - len(columns)
        terms = (matrix[row, column] * minor(columns[:k] + columns[k + 1 :]) for k, column in enumerate(columns))
        return sum(-term if k % 2 else term for k, term in enumerate(terms)) if columns else 1

    return minor(tuple(range(size)))


def deflate(system: System, done: Sequence[Deflation], at: Singularity) -> tuple[System, list[Deflation]] | None:
    """Deflate once more a system that `done` made, or give None if that is out of reach."""
    from ..model.tape import record

    n, program = len(system.ranges), system.program
    too_large = at.rank >= _LARGEST_MINOR or program.equations + n >= MAX_EQUATIONS or len(program.code) > _LONGEST_TAPE
    if not system.recorded or too_large or len(done) >= _MOST_DEFLATIONS:
        return None
    deflations = [*done, Deflation(at.rank + 1, at.weights, system.scales)]
    extended = record(system.build, n, len(system.numbers), [each.extend for each in deflations])
    [weights] = weights_near(system.extended(extended), at.place[None])
    weights[: program.equations] = at.weights
    weights[program.equations :] = weights[program.equations :].min()
    return system.extended(extended, weights), deflations
