"""What a tolerance study comes to: the spread of each figure, its histogram, and the yield."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Figure, Floats, Row, Series, Table, Tone
from locuslab.study import Study

from .scores import Condition, Score
from .sweeping import SweepTable, tabled

_MOST_BINS = 40


class Spread(NamedTuple):
    """The values that a score has over a sweep's designs, in the unit that people read."""

    score: Score
    values: Floats

    @property
    def deviation(self) -> float:
        """The standard deviation of the sample."""
        return float(self.values.std(ddof=len(self.values) > 1))

    def bins(self, most: int = _MOST_BINS) -> tuple[Floats, Floats]:
        """Return the count in each bin, and the bins' edges."""
        is_constant = np.ptp(self.values) <= 1e-9 * np.abs(self.values).max()
        number = 1 if is_constant else min(math.ceil(math.sqrt(len(self.values))), most)
        return np.histogram(np.full_like(self.values, self.values[0]) if is_constant else self.values, number)

    def histogram(self, conditions: Sequence[Condition]) -> Figure:
        """Draw the counts, with a line at each limit that a condition sets."""
        counts, edges = self.bins()
        bars = Series(np.repeat(edges, 3)[1:-1], np.append(np.column_stack([0 * counts, counts, counts]), 0), 1)
        limits = [
            Series([each.value] * 2, [0, 1.05 * counts.max()], Tone.INK, legend="Limit", dashed=True)
            for each in conditions
            if each.score == self.score.name
        ]
        return Figure(self.score.merit.label, self.score.heading, "Designs", [bars, *limits])


def spreads(study: Study, table: SweepTable) -> list[Spread]:
    """Return the finite values of each score that any design has."""
    found = [
        (score, table[column] * (score.factor if score.of_measure else 1.0)) for column, score in tabled(study).items()
    ]
    return [Spread(score, values[np.isfinite(values)]) for score, values in found if np.isfinite(values).any()]


def spread_table(found: Sequence[Spread]) -> Table:
    """Tabulate each score's mean, standard deviation and extremes."""
    rows = [
        Row(
            (
                each.score.heading,
                *map(float, (each.values.mean(), each.deviation, each.values.min(), each.values.max())),
            )
        )
        for each in found
    ]
    return Table("Figures", ("Figure", "Mean", "Deviation", "Least", "Greatest"), rows, units_by_row=True)


def verdict(table: SweepTable, conditions: Sequence[Condition], is_random: bool) -> str:
    """Say how many designs there are and how many pass. Random ones give a yield, with Wilson's 95% interval."""
    count, errors = len(table), table.errors
    words = f"{count:,} design{'s' * (count != 1)}" + (
        f", of which {errors:,} failed or were refused" if errors else ""
    )
    if not conditions:
        return f"{words}."
    share, spread = table.passed / count, 1.96**2 / count
    middle, half = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (max(middle - half, 0) / (1 + spread), (middle + half) / (1 + spread))
    interval = f", and between {low:.1%} and {high:.1%} with 95% confidence" if is_random else ""
    return f"{words}. {table.passed:,} meet every condition: a yield of {share:.1%}{interval}."
