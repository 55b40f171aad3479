"""What refusals say about where a machine's travel ends."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple


class Gap(NamedTuple):
    """A run of neighbouring inputs that were all refused. The travel ends between each end and the input beside it."""

    refused: list[float]
    below: float | None
    above: float | None
    """The nearest inputs that were reached."""

    @property
    def brackets(self) -> list[tuple[float, float]]:
        """The intervals in which the travel ends, each from the lower input to the higher."""
        pairs = (self.below, self.refused[0]), (self.refused[-1], self.above)
        return [(low, high) for low, high in pairs if low is not None and high is not None]


def gaps_of(reached: Iterable[float], refused: Iterable[float], period: float) -> list[Gap]:
    """Find the runs of refused inputs. An input that was reached once counts as reached."""

    def spot(value: float) -> float:
        return round(value % period, 9) % round(period, 9) if period else value

    tried = sorted(({spot(value): False for value in refused} | {spot(value): True for value in reached}).items())
    if period and (first := next((index for index, (_, good) in enumerate(tried) if good), None)) is not None:
        tried = [*tried[first:], *((value + period, good) for value, good in tried[: first + 1])]
    runs = [(good, [value for value, _ in run]) for good, run in groupby(tried, key=lambda each: each[1])]
    return [
        Gap(values, runs[index - 1][1][-1] if index else None, runs[index + 1][1][0] if index + 1 < len(runs) else None)
        for index, (good, values) in enumerate(runs)
        if not good
    ]
