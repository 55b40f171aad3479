"""Orthogonal distance regression from many starts at once: fit a curve to samples at unknown places along it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..control import Control
from ..cores import run_both
from ..kernels.entries import fit_starts
from ..kernels.layout import FitProgram, Floats
from ..model.terms import Residuals, Unknowns, fit_memory, join_tapes
from ..warmup import warm_up

_LEAST_SHARED = 100  # steps, below which a second thread costs more than it saves


class Term(NamedTuple):
    """One kind of residual of a `Regression`, with the samples at which it is taken."""

    residuals: Residuals
    """Gives a list of numbers from the shared numbers by name, a sample's place, the next place, and its row of data.

    It is recorded once, so give a plain function or a method of something hashable, and use numpy's functions.
    """
    places: ArrayLike
    """For each sample, the index of its place, which must not be the last."""
    data: ArrayLike
    """Of shape (samples, columns)."""
    penalty: bool = False
    """Whether it is zero most of the time. Its derivatives are then worked out only where it is not."""


class Fitted(NamedTuple):
    """What `Regression.fit` made of each start."""

    numbers: Floats
    """(starts, names)."""
    places: Floats
    """(starts, places)."""
    costs: Floats
    """(starts, terms): the sums of squares, which are infinite where a residual is undefined."""

    def best(self, count: int) -> "Fitted":
        """Return so many of the fits, those with the least sum of all their terms first."""
        order = self.costs.sum(axis=1).argsort(kind="stable")[:count]
        return Fitted(*(each[order] for each in self))


class Regression:
    """Least squares in some shared numbers and a chain of places, such as where a curve passes each of some points.

    A residual may use all the numbers, but only two neighbouring places. All of them should be of order one.

    Args:
        linear: The names of the numbers in which the main residuals are linear. They need no good start.
        others: The names of the other numbers that are fitted.
        held: The names of the numbers that each start keeps, such as signs.
    """

    def __init__(self, linear: Sequence[str], others: Sequence[str], held: Sequence[str] = ()) -> None:
        self.names = (*linear, *others, *held)
        """The order of the columns of the numbers."""
        if len(set(self.names)) < len(self.names):
            raise ValueError("each number needs a name of its own")
        self._unknowns = Unknowns(self.names, len(linear) + len(others), len(linear))

    def fit(
        self,
        terms: Sequence[Term],
        numbers: ArrayLike,
        places: ArrayLike,
        loose: ArrayLike,
        steps: int = 50,
        least_gain: float = 1e-6,
        control: Control | None = None,
    ) -> Fitted:
        """Run Levenberg-Marquardt from each row of `numbers` and `places`, on two cores.

        The places that are `loose` may move. A start ends after so many `steps`, or when its steps lower its sum of
        squares by less than the share `least_gain`. With no steps, only the linear numbers are solved for. Each answer
        depends on its own start alone. Raises `ValueError` if the shapes do not fit, or `Cancelled`.
        """
        if steps < 0 or not terms:
            raise ValueError("a fit needs at least one term, and no fewer than zero steps")
        control, found = control or Control(), (np.array(each, float, order="C", ndmin=2) for each in (numbers, places))
        fitted = Fitted(first := next(found), next(found), np.empty((len(first), len(terms))))
        flags = np.array(loose, float)
        if first.shape[1] != len(self.names) or fitted.places.shape != (len(first), len(flags)):
            raise ValueError("each start needs a number for each name, and as many places as `loose` has flags")
        program, registers = self._program(terms, flags, control)
        warm_up()

        def run(rows: slice) -> None:
            memory = fit_memory(registers, self._unknowns, len(flags), len(terms))
            fit_starts(program, memory, *(each[rows] for each in fitted), steps, np.array([least_gain]))

        if (half := len(first) // 2) * (steps + 1) >= _LEAST_SHARED:
            run_both(partial(run, slice(half)), partial(run, slice(half, None)), control.cancel)
        else:
            run(slice(None))
        control.check()
        fitted.costs[np.isnan(fitted.costs)] = np.inf
        return fitted

    def _program(self, terms: Sequence[Term], loose: Floats, control: Control) -> tuple[FitProgram, int]:
        tables = [np.asarray(term.data, float) for term in terms]
        intervals = [np.asarray(term.places, np.int64) for term in terms]
        for table, own in zip(tables, intervals):
            if table.ndim != 2 or own.shape != (len(table),) or not ((own >= 0) & (own < len(loose) - 1)).all():
                raise ValueError("each sample of a term needs a row of data, and a place that is not the last")
        linked = join_tapes(
            tuple((term.residuals, table.shape[1]) for term, table in zip(terms, tables)), self._unknowns
        )
        ends = np.cumsum([0, *map(len, tables)])
        data = np.zeros((max(table.shape[1] for table in tables), ends[-1]))
        for table, first in zip(tables, ends):
            data[: table.shape[1], first : first + len(table)] = table.T
        spans = np.column_stack([ends[:-1], ends[1:], [term.penalty for term in terms]])
        samples = data, np.concatenate(intervals), loose, self._unknowns.linear, control.signals
        program = FitProgram(linked.code, linked.tapes, linked.entries, spans, linked.constants, *samples)
        return program, linked.registers
