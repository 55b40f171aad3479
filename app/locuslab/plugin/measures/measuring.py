"""Evaluate a study's measures at the points of a result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from locuslab.engine import ANGLE, LENGTH, Branch, Floats, Point, Points
from locuslab.engine.functions.jets import Jet
from locuslab.formulas import Definitions
from locuslab.formulas.dimensions import powers_of, unit_in_words
from locuslab.formulas.measures import Input, MeasureGraph, link_measures

from .measurables import Measurable, Measurables
from .statistics import Statistics, statistics

_REMEMBERED = 16  # sets of points


@dataclass(frozen=True, eq=False)
class Measures:
    """A study's measures, checked against what its problem type offers."""

    graph: MeasureGraph
    offered: Measurables
    parameters: Mapping[str, float]

    @classmethod
    def link(
        cls, formulas: Definitions, definitions: Definitions, parameters: Mapping[str, float], offered: Measurables
    ) -> "Measures":
        """Check and prepare some formulas, by name. Raises `StudyError` under the name of the one that is wrong."""
        offered = offered.spelt()
        points = tuple((name, offered.dimension) for name in offered.points)
        return cls(
            link_measures(formulas, definitions, (*parameters,), (*offered.numbers,), points), offered, parameters
        )

    def source(self, needed: Input) -> Measurable:
        """Return where the branches have one of the graph's inputs."""
        if needed.axis is None:
            return self.offered.numbers[needed.name]
        return self.offered.points[needed.name]._replace(part=needed.axis)

    @cached_property
    def units(self) -> dict[str, str]:
        """Each measure's unit: the one that it states, or else the one that follows from its formula, or ""."""
        powers = powers_of(self.graph.steps, lambda needed: self.source(needed).unit, ANGLE)
        found = {name: unit_in_words(powers[step]) for name, step in self.graph.results.items()}
        # Only a plain angle is shown in degrees.
        found = {name: unit if unit in (ANGLE, LENGTH) else unit.replace(ANGLE, "rad") for name, unit in found.items()}
        return found | {name: {"deg": "°"}.get(unit, unit) for name, unit in self.graph.stated_units.items()}


class Measured:
    """A study's measures along the branches of one result."""

    def __init__(
        self,
        measures: Measures,
        branches: Sequence[Branch],
        drawn: Mapping[str, float] | None,
        offsets: Mapping[str, float],
    ) -> None:
        """`drawn` has the variables in the drawn pose. `offsets` is added to the branches' variables, by name."""
        self.measures, self._branches, self._offsets = measures, branches, offsets
        self.names = list(measures.graph.results)
        self._recent: dict[int, tuple[Point | Points, Floats]] = {}
        self._drawn: Sequence[Any] = [np.nan] * len(measures.graph.steps)
        if drawn is not None and branches:
            supply = partial(self._supply, Jet.at_place(branches[0], drawn), {})
            self._drawn = measures.graph.evaluate(supply, measures.parameters)

    def _supply(self, jet: Jet, offsets: Mapping[str, float], needed: Input) -> Floats:
        source, _, part = self.measures.source(needed)
        values = jet.value(source, needed.order)
        return (values if part is None else values[:, part]) + (0.0 if needed.order else offsets.get(source, 0.0))

    def on_jet(self, jet: Jet) -> Floats:
        """Return the (measures, points) values at the points of a jet."""
        graph = self.measures.graph
        values = graph.evaluate(partial(self._supply, jet, self._offsets), self.measures.parameters, self._drawn)
        return np.array([np.broadcast_to(values[step], len(jet)) for step in graph.results.values()], float)

    def read(self, index: int, at: Point | Points) -> Any:
        """Return one measure: an array for many points, and a number for one."""
        if not (known := self._recent.get(id(at))):
            known = at, self.on_jet(Jet.of(at))  # it keeps the points alive, and so their id their own
            self._recent = {**dict(list(self._recent.items())[-_REMEMBERED:]), id(at): known}
        return float(known[1][index, 0]) if isinstance(at, Point) else known[1][index]

    @cached_property
    def statistics(self) -> dict[str, Statistics]:
        """Each measure's extremes, mean and RMS over the first branch. It is empty if there is no branch."""
        if not self._branches:
            return {}
        return dict(zip(self.names, statistics(self._branches[0], self.on_jet, self.measures.offered.over)))
