"""A study's measures as one graph, in which `diff` has been worked out by the chain rule.

What is left to supply at each point is the variables and the points' coordinates, and their derivatives by any one
parameter of the curve. The parameter cancels in each `diff`.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.errors import StudyError, excerpt, suggestion

from .expression import check_name, constant, unknown_names
from .functions import JUMPING, PRIMITIVES
from .graph import LITERAL, NAME, NUMBER, Step, evaluate
from .linking import OF_MEASURES, Definition, Definitions, Linker, check_count
from .syntax import Call, terms_of

MAX_ORDER = 2
INPUT, DRAWN = "input", "drawn"

SIGNATURES = ("diff(a, b)", "drawn(a)")
POINT_SIGNATURES = ("x(P)", "y(P)", "z(P)", "distance(P, Q)")

_JITTER = 4e-15
_UNIT = re.compile(r"([^#\[]*(?:#.*\n[^#\[]*)*)\[([^\]\n]{0,20})\]((?:\s*#.*)*\s*)")


def _half_turns(angle: Any) -> Any:
    return np.floor(angle / np.pi + 0.5)


class Input(NamedTuple):
    """A number that the curve supplies: a named one or a point's coordinate, or a derivative of that."""

    name: str
    axis: int | None = None
    order: int = 0


@dataclass(frozen=True)
class MeasureGraph:
    """The steps of all a study's measures."""

    steps: tuple[Step, ...]
    results: Mapping[str, int]
    """Each measure's step, by name."""
    stated_units: Mapping[str, str]

    @property
    def inputs(self) -> list[Input]:
        """All that the curve must supply."""
        return [step.value for step in self.steps if step.operation == INPUT]

    @property
    def uses_drawn(self) -> bool:
        """Whether any measure needs the drawn pose."""
        return any(step.operation == DRAWN for step in self.steps)

    @cached_property
    def _switches(self) -> list[tuple[Callable[[Any], Any], int]]:
        """The steps whose state changes wherever a measure may jump or have a pole, each with what gives that state."""
        steps, found, factors = self.steps, list[tuple[Callable[[Any], Any], int]](), list[int]()
        for index, (operation, operands, _) in enumerate(steps):
            exponent = steps[operands[1]] if operation == "^" else None
            if operation in ("/", "log", "atan2") or (
                exponent and not (exponent.operation == NUMBER and exponent.value > 0)
            ):
                factors.append(operands[operation == "/"])
            elif operation in JUMPING:
                found.append((np.positive, index))
            elif operation == "tan":
                found.append((_half_turns, operands[0]))
        for index in factors:  # which grows: a product is zero where a factor is, even if its own sign stays
            operation, operands, _ = steps[index]
            if operation in ("*", "^", "abs", "sqrt", "-a"):
                factors += [each for each in operands[: 1 + (operation == "*")] if each not in factors]
            elif operation not in (NUMBER, LITERAL, NAME):
                found.append((np.sign, index))
        return list(dict.fromkeys(found))

    @cached_property
    def divisors(self) -> list[int]:
        """The steps at whose zeros a measure may be undefined."""
        return [index for state, index in self._switches if state is np.sign]

    @cached_property
    def _jitter(self) -> list[float]:
        shares = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(self.steps)).tolist()
        return [1.0 if step.operation in (*JUMPING, "?") else 1 + share for step, share in zip(self.steps, shares)]

    def switch_states(self, values: Sequence[Any]) -> list[Any]:
        """Return the numbers that change wherever a measure may jump or have a pole, from the values of the steps."""
        return [state(values[index]) for state, index in self._switches]

    def evaluate(
        self,
        supply: Callable[[Input], Any],
        parameters: Mapping[str, float],
        drawn: Sequence[Any] | None = None,
        jittered: bool = False,
    ) -> list[Any]:
        """Return the value of every step. `drawn` has them in the drawn pose, and is None for that pose itself.

        If they are `jittered`, each is changed in its last digits, which shows how much the measures' rounding matters.
        """

        def other(index: int, step: Step, values: list[Any]) -> Any:
            if step.operation == DRAWN:
                return values[step.operands[0]] if drawn is None else drawn[index]
            if step.operation == INPUT:
                return supply(step.value)
            return step.value if step.operation == LITERAL else float(parameters[step.value])

        return evaluate(self.steps, other, self._jitter if jittered else ())


def split_unit(text: str) -> tuple[str, str | None]:
    """Return a measure's formula, and the unit that follows it in square brackets, if there is one."""
    match = _UNIT.fullmatch(text) if "[" in text else None
    return (match[1], match[2].strip()) if match else (text, None)


class _MeasureLinker(Linker):
    def __init__(
        self, definitions: Definitions, numbers: Collection[str], points: Mapping[str, int], quantities: Collection[str]
    ) -> None:
        super().__init__(definitions)
        self._numbers, self._points, self._quantities = numbers, points, quantities
        self._derivatives: dict[int, int] = {}
        self._zero = self.number(0)
        self._differentiating = False

    def apply(self, operation: str, operands: Sequence[int], taken: int | None = None) -> int:
        """Leave out what is zero, so that a constant's derivative does not bring in an undefined factor."""
        first, last = operands[0], operands[-1]
        if self._differentiating and self._zero in operands:
            if operation in ("*", "-a") or (operation == "/" and first == self._zero):
                return self._zero
            if operation in ("+", "-") and last == self._zero:
                return first
        return super().apply(operation, operands, taken)

    def special(self, call: Call, operands: Sequence[int]) -> int:
        if call.name not in OF_MEASURES or not (self._points or call.name in ("diff", DRAWN)):
            return super().special(call, operands)
        check_count(call, [OF_MEASURES[call.name]])
        if call.name == DRAWN:
            for own in filter(None, map(self.input_of, self.graph.pruned(operands)[0] if self._quantities else ())):
                if own.name in self._quantities:
                    raise StudyError(
                        f"{own.name} is worked out after solving, so it has no drawn value", span=call.span
                    )
            return self.graph.add(DRAWN, *operands)
        if call.name == "diff":
            above, below = (self._derivative(each, call) for each in operands)
            if below == self._zero:
                raise StudyError("diff(a, b) needs a b that changes along the curve", span=call.span)
            return self.graph.add("/", above, below)
        places = [self._point(each, call) for each in operands]
        if call.name == "distance":
            gaps = [self.apply("-", pair) for pair in zip(*places)]
            across = self.apply("hypot", gaps[:2])
            return self.apply("hypot", [across, gaps[2]]) if len(gaps) > 2 else across
        if (axis := "xyz".index(call.name)) >= len(places[0]):
            raise StudyError("that point lies in a plane, and has no z", span=call.span)
        return places[0][axis]

    def _point(self, operand: int, call: Call) -> list[int]:
        step = self.graph.steps[operand]
        name = step.value if step.operation == NAME else ""
        if name not in self._points:
            cause = f"there is no point {excerpt(name)}" if name else f"{call.name} needs the name of a point"
            span = self.uses[name].span if name and not self.uses[name].through else call.span
            raise StudyError(cause + suggestion(name, self._points), span=span)
        return [self.graph.add(INPUT, value=Input(name, axis)) for axis in range(self._points[name])]

    def _derivative(self, result: int, call: Call) -> int:
        """Return the step of a step's derivative along the curve. Operands come first, so nothing recurses."""
        known, steps = self._derivatives, self.graph.steps
        waiting, needed = [result], set()
        while waiting:
            if (index := waiting.pop()) not in known and index not in needed:
                needed.add(index)
                waiting += steps[index].operands if steps[index].operation != DRAWN else ()
        self._differentiating = True
        try:
            for index in sorted(needed):
                known[index] = self._rule(steps[index], call)
        finally:
            self._differentiating = False
        return known[result]

    def _rule(self, step: Step, call: Call) -> int:
        if step.operation in PRIMITIVES:
            rates = [self._derivatives[each] for each in step.operands]
            if all(rate == self._zero for rate in rates):
                return self._zero
            local = dict(zip("abc", step.operands)) | dict(zip(("da", "db", "dc"), rates))
            return self.built_in(PRIMITIVES[step.operation].derivative, local)
        if not (own := self.input_of(step)):
            return self._zero
        if own.order and own.axis is None and own.name in self._quantities:
            raise StudyError(
                f"{own.name} is worked out after solving, so diff is taken of it only once", span=call.span
            )
        if own.order == MAX_ORDER:
            raise StudyError(f"diff may be nested {MAX_ORDER} deep, which is the limit", span=call.span)
        return self.graph.add(INPUT, value=own._replace(order=own.order + 1))

    def input_of(self, step: Step) -> Input | None:
        """Return what the curve supplies for a step, if it is such a leaf."""
        if step.operation == NAME and step.value in self._numbers:
            return Input(step.value)
        return step.value if step.operation == INPUT else None


@lru_cache(maxsize=64)
def link_measures(
    measures: Definitions,
    definitions: Definitions,
    parameters: tuple[str, ...],
    numbers: tuple[str, ...],
    points: tuple[tuple[str, int], ...],
    quantities: tuple[str, ...] = (),
) -> MeasureGraph:
    """Make the graph of some measures, each a name and a formula. Raises `StudyError` under the measure's name.

    `numbers` are the names that the curve supplies, and `points` those of its points with their dimensions.
    `quantities` are further names, of which it supplies only the values and the first derivatives.
    """
    numbers += quantities
    linker = _MeasureLinker(definitions, numbers, dict(points), {*quantities})
    formulas = {name: split_unit(text) for name, text in measures}
    for name, (text, _) in formulas.items():
        check_name(name)
        for taken, kind in ((parameters, "parameter"), (numbers, "variable"), (linker.definitions, "definition")):
            if name in taken:
                raise StudyError(f"is also the name of a {kind}", name)
        linker.definitions[name] = Definition(name, (), text)
    results, failures = {}, []
    for name, (text, _) in formulas.items():
        try:
            results[name] = _linked(linker, text, parameters, numbers, dict(points))
        except StudyError as error:  # the blame goes to the measure that is at fault, and not to one that uses it
            failures.append((error.span is not None and text[slice(*error.span)] in formulas, error.under(name)))
    if failures:
        raise min(failures, key=lambda pair: pair[0])[1]
    steps, indices = linker.graph.pruned(list(results.values()))
    units = {name: unit for name, (_, unit) in formulas.items() if unit is not None}
    return MeasureGraph(tuple(_bound(linker, step, parameters) for step in steps), dict(zip(results, indices)), units)


def _linked(
    linker: _MeasureLinker, text: str, parameters: Collection[str], numbers: Collection[str], points: Collection[str]
) -> int:
    """Add one measure, and check the names that it comes to."""
    linker.forget_uses()
    result = linker.link(terms_of(text), {})
    names = [step.value for step in linker.graph.pruned([result])[0] if step.operation == NAME]
    for name in (name for name in names if name in parameters and name in numbers):
        raise StudyError(f"'{name}' is both a variable and a parameter", span=linker.uses[name].span)
    known = {*parameters, *numbers}
    unknown = [name for name in names if not (name in known or constant(name))]
    # The derivative of an unknown name is zero, and would hide it.
    unknown += [
        name
        for name in linker.uses
        if not (name in known or name in points or name in linker.definitions or name in names or constant(name))
    ]
    if unknown and unknown[0] in points:
        raise StudyError(f"{unknown[0]} is a point: write x({unknown[0]})", span=linker.uses[unknown[0]].span)
    if unknown:
        raise unknown_names(unknown, linker.uses, [*numbers, *parameters, *linker.definitions])
    return result


def _bound(linker: _MeasureLinker, step: Step, parameters: Collection[str]) -> Step:
    """Return a step with a variable's name made an input, and a constant's a number."""
    if own := linker.input_of(step):
        return Step(INPUT, value=own)
    return Step(NUMBER, value=constant(step.value)) if step.operation == NAME and step.value not in parameters else step
