"""Evaluate a study's measures at the points of a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from locuslab.engine import ANGLE, LENGTH, Branch, Floats, Point, Points
from locuslab.engine.functions.jets import Jet
from locuslab.formulas import Definitions, split_head
from locuslab.formulas.dimensions import powers_of, unit_in_words
from locuslab.formulas.graph import NAME
from locuslab.formulas.measures import Input, MeasureGraph, link_measures
from locuslab.mechanics.conversion import conversion

from ..settings.single import DEGREES
from ..view.plots import Quantity
from .measurables import Measurable, Measurables
from .removable import RemovableSingularities
from .sampling import Sample, Sampler
from .slopes import slopes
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
        """Check and prepare some formulas, by name. Raises `StudyError` under the name of the one that is wrong.

        Any name of the study's own hides that of a quantity.
        """
        offered = offered.spelt()
        own = {*parameters, *offered.numbers, *offered.points, *dict(formulas)}
        own |= {split_head(head)[0] for head, _ in definitions}
        quantities = {name: each for name, each in offered.quantities.items() if name not in own}
        points = tuple((name, offered.dimension) for name in offered.points)
        graph = link_measures(formulas, definitions, (*parameters,), (*offered.numbers,), points, (*quantities,))
        return cls(graph, replace(offered, quantities=quantities), parameters)

    @property
    def meaning(self) -> tuple[Any, ...]:
        """What two studies' measures have in common if they give the same values along the same curves."""
        used = [self.parameters[step.value] for step in self.graph.steps if step.operation == NAME]
        return self.graph.steps, self.graph.results, used

    def source(self, needed: Input) -> Measurable:
        """Return where the branches have one of the graph's inputs."""
        if needed.axis is None:
            return self.offered.quantities.get(needed.name) or self.offered.numbers[needed.name]
        return self.offered.points[needed.name]._replace(part=needed.axis)

    @cached_property
    def _inferred(self) -> dict[str, str]:
        """The unit that follows from each measure's formula, or "". Only a plain angle is shown in degrees."""
        powers = powers_of(self.graph.steps, lambda needed: self.source(needed).unit, ANGLE)
        found = {name: unit_in_words(powers[step]) for name, step in self.graph.results.items()}
        return {name: unit if unit == ANGLE else unit.replace(ANGLE, "rad") for name, unit in found.items()}

    def unit(self, name: str, length_unit: str) -> tuple[str, float]:
        """Return the unit in which a measure is shown, and the factor that takes its formula's value there.

        A stated unit converts the one that follows from the formula. If none follows, it is only a label.
        """
        inferred, stated = self._inferred[name], self.graph.stated_units.get(name)
        if stated is None:
            return inferred, 1.0
        own = inferred.replace(ANGLE, "rad").replace(LENGTH, length_unit or "?")
        # The derivative of an arcsine or the like has lost its radian.
        factor = conversion(own, stated) or (conversion(f"rad {own.removeprefix('1')}", stated) if own else None)
        return DEGREES if stated == "deg" else stated, factor or 1.0


class Measured:
    """A study's measures along the branches of one result."""

    def __init__(
        self,
        measures: Measures,
        branches: Sequence[Branch],
        drawn: Mapping[str, float] | None,
        offsets: Mapping[str, float],
        quantities: Callable[[], Sequence[Quantity]],
    ) -> None:
        """`drawn` has the variables in the drawn pose. `offsets` is added to the branches' variables, by name.

        `quantities` gives those of the result, and is called only if a measure names one.
        """
        offered = measures.offered.quantities
        named = [each.name for each in measures.graph.inputs if each.name in offered]
        found = {each.name: each for each in quantities()} if named and branches else {}
        self._quantities = {name: found.get(offered[name].source) for name in named}
        self.lacking = [name for name, quantity in self._quantities.items() if not quantity]
        """The quantities that a measure names, and that the result does not have."""
        self.measures, self._branches, self._offsets = measures, branches, offsets
        self.names = list(measures.graph.results)
        self._recent: dict[int, tuple[Point | Points, Floats]] = {}
        self._last_slopes: dict[str, tuple[Point | Points, Floats]] = {}
        self._removable: dict[int, RemovableSingularities] = {}
        self._drawn: Sequence[Any] = [np.nan] * len(measures.graph.steps)
        if drawn is not None and branches:
            supply = partial(self._supply, Jet.at_place(branches[0], drawn), {})
            self._drawn = measures.graph.evaluate(supply, measures.parameters)

    def _supply(self, jet: Jet, offsets: Mapping[str, float], needed: Input) -> Floats:
        if needed.name in self._quantities:
            return self._of_quantity(jet, self._quantities[needed.name], needed.order)
        source, _, part = self.measures.source(needed)
        values = jet.value(source, needed.order)
        return (values if part is None else values[:, part]) + (0.0 if needed.order else offsets.get(source, 0.0))

    def _of_quantity(self, jet: Jet, quantity: Quantity | None, order: int) -> Floats:
        if not quantity or (at := jet.points) is None:
            return np.full(len(jet), np.nan)
        values = np.broadcast_to(quantity.read(at), len(jet))
        if not order:
            return values
        index, arcs = _whereabouts(at)
        if not 0 <= index < len(self._branches):
            return np.full(len(jet), np.nan)
        if not (known := self._last_slopes.get(quantity.name)) or known[0] is not at:  # a jittered jet asks again
            known = self._last_slopes[quantity.name] = (
                at,
                slopes(quantity.read, self._branches[index], jet, arcs, values),
            )
        return known[1]

    def _sample(self, jet: Jet, jittered: bool = False) -> Sample:
        graph, jet = self.measures.graph, jet.jittered() if jittered else jet
        values = graph.evaluate(
            partial(self._supply, jet, self._offsets), self.measures.parameters, self._drawn, jittered
        )
        results, divisors = ([values[step] for step in steps] for steps in (graph.results.values(), graph.divisors))
        return Sample(*(_rows(own, len(jet)) for own in (results, graph.switch_states(values), divisors)))

    def _values(self, at: Point | Points) -> Floats:
        """Return the (measures, points) values, with their limits at any 0/0."""
        jet, (index, arcs) = Jet.of(at), _whereabouts(at)
        if not (self.measures.graph.divisors and 0 <= index < len(self._branches)):
            return self._sample(jet).values
        if index not in self._removable:
            self._removable[index] = RemovableSingularities(Sampler(self._branches[index], self._sample))
        return self._removable[index].values(jet, arcs)

    def line(self, branch: Branch) -> Points:
        """Return points of a branch that are close enough to plot the measures."""
        return Sampler(branch, self._sample).line()

    def read(self, index: int, at: Point | Points) -> Any:
        """Return one measure: an array for many points, and a number for one."""
        if not (known := self._recent.get(id(at))):
            known = at, self._values(at)  # it keeps the points alive, and so their id their own
            self._recent = {**dict(list(self._recent.items())[-_REMEMBERED:]), id(at): known}
        return float(known[1][index, 0]) if isinstance(at, Point) else known[1][index]

    @cached_property
    def statistics(self) -> dict[str, Statistics]:
        """Each measure's extremes, mean and RMS over the first branch. It is empty if there is no branch."""
        if not self._branches:
            return {}
        return dict(zip(self.names, statistics(Sampler(self._branches[0], self._sample), self.measures.offered.over)))


def _whereabouts(at: Point | Points) -> tuple[int, Floats]:
    """Return the index of the branch that some points are on, and their arc lengths."""
    return (at.branch, np.array([at.arc])) if isinstance(at, Point) else (at.index, at.arcs)


def _rows(values: Sequence[Any], count: int) -> Floats:
    """Return a row of `count` numbers for each value, of which some are arrays and some are constants."""
    table = np.empty((len(values), count))
    for row, own in zip(table, values):
        row[:] = own
    return table
