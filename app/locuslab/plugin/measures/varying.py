"""A formula of a problem type's own settings that varies along its curves, as a measure does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from locuslab.engine import Floats, Point, Points
from locuslab.engine.functions.jets import Jet
from locuslab.errors import StudyError
from locuslab.formulas import Definitions, with_names
from locuslab.formulas.measures import Input, MeasureGraph, link_measures

from ..interaction.editing import Renamed
from .measurables import Measurables, in_formulas

_NAME = "this_formula_"

Adjustment = Callable[[Floats, int], Any]


@dataclass(frozen=True)
class Varying:
    """The value of a `CurveFormula` that is not constant."""

    text: str
    """The formula as it was typed."""
    _definitions: Definitions
    _parameters: Mapping[str, float] = field(hash=False)

    def _graph(self, offered: Measurables) -> MeasureGraph:
        points = tuple((name, offered.dimension) for name in offered.points)
        try:
            return link_measures(
                ((_NAME, self.text),), self._definitions, (*self._parameters,), (*offered.numbers,), points
            )
        except StudyError as error:
            cause = error.cause.replace(f", {_NAME}", "").replace(f"{_NAME}, ", "")
            raise StudyError(cause, span=error.span, unknown=error.unknown) from None

    def names(self, offered: Measurables) -> set[tuple[str, int]]:
        """Return the `offered` names that it uses, each with the order of a derivative. Raises `StudyError`."""
        return {(each.name, each.order) for each in self._graph(offered.spelt()).inputs}

    def renamed(self, renamed: Renamed) -> str:
        """Return its text with the new names of some parts."""
        names = {in_formulas(old): in_formulas(new) for old, new in renamed.names.items()}
        return with_names(self.text, names, renamed.points)

    def along(
        self, offered: Measurables, curve: Points, drawn: Mapping[str, float]
    ) -> Callable[[Point | Points, Mapping[str, Adjustment]], Floats]:
        """Return a function that evaluates the formula at one point or many, as an array.

        `curve` is any branch of the result, and `drawn` has the variables in the pose that `drawn(a)` means. The
        function's second argument may adjust an offered number, by name: the adjustment gets the values of its source,
        or of a derivative of that along the curve, and the derivative's order. So time can be made of a crank's angle.
        """
        offered = offered.spelt()
        graph = self._graph(offered)

        def steps(jet: Jet, adjustments: Mapping[str, Adjustment], as_drawn: list[Any] | None) -> list[Any]:
            def supply(needed: Input) -> Any:
                if needed.axis is not None:
                    return jet.value(offered.points[needed.name].source, needed.order)[:, needed.axis]
                values = jet.value(offered.numbers[needed.name].source, needed.order)
                return adjustments[needed.name](values, needed.order) if needed.name in adjustments else values

            return graph.evaluate(supply, self._parameters, as_drawn)

        drawn_jet = Jet.at_place(curve, drawn) if graph.uses_drawn else None

        def evaluate(at: Point | Points, adjustments: Mapping[str, Adjustment]) -> Floats:
            jet, as_drawn = Jet.of(at), steps(drawn_jet, adjustments, None) if drawn_jet else None
            return np.broadcast_to(steps(jet, adjustments, as_drawn)[graph.results[_NAME]], len(jet))

        return evaluate
