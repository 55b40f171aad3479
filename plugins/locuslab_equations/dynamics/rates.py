"""Read differential equations, such as x' = -x, as they are written."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from locuslab.plugin import Expression, Formula, Group, Name, Reading, Setting, StudyError, Values

from ..ranges import Range

_NAME = r"[^\W\d]\w*"
_LEFT_SIDE = re.compile(
    rf"\s*(?:(?P<factor>[^=#]*?[^=#\s*])\s*[*\s]\s*)??(?:(?P<primed>{_NAME})\s*['′’]|d(?P<leibniz>{_NAME})\s*/\s*dt)\s*="
)
_CONSTANTS = ("pi", "π")


def _is_sum(text: str) -> bool:
    """Tell whether a formula adds or subtracts outside all brackets."""
    while (flatter := re.sub(r"\([^()]*\)", "1", text)) != text:
        text = flatter
    return bool(re.search(r"[^\s*/^]\s*[-+−–]", re.sub(r"(?<=[\d.])[eE][-+]", "", text)))


class Rate(NamedTuple):
    """The equation factor·state' = formula. Calling it with the variables gives the state's rate."""

    state: str
    text: str
    formula: Expression
    factor: Expression | None = None

    def __call__(self, *variables: Any) -> Any:
        return self.formula(*variables) / self.factor(*variables) if self.factor else self.formula(*variables)


@dataclass(frozen=True)
class Equation(Formula):
    """An equation, which is read as a `Rate` if it is a differential one, and else as an `Expression`."""

    def read(self, stored: Any, reading: Reading) -> Any:
        text = self.text_of(stored)
        names = self.variables(reading.settings) if callable(self.variables) else self.variables
        left, own = _LEFT_SIDE.match(text), {*names, *reading.parameters, *(head for head, _ in reading.definitions)}
        if not left or (left["leibniz"] and "dt" in own):
            return super().read(stored, reading)
        group = "primed" if left["primed"] else "leibniz"
        if (state := left[group]) in reading.parameters:
            raise StudyError(f"'{state}' is a parameter, so it has no rate; make it a variable", span=left.span(group))

        def part(start: int, end: int) -> Expression:
            """Spaces keep each character in its place, for the errors."""
            return Formula("0", names).read(" " * start + text[start:end], reading)

        if state not in names:
            others: tuple[str, ...] = ()
            try:
                part(left.end(), len(text))
            except StudyError as error:
                others = error.unknown
            unknown = tuple(dict.fromkeys((state, *others)))  # so that one click can create them all
            raise StudyError(f"'{state}' needs a range, as a variable", span=left.span(group), unknown=unknown)
        if _is_sum(left["factor"] or ""):
            raise StudyError(f"only a factor may stand before the rate of {state}", span=left.span("factor"))
        factor = part(*left.span("factor")) if left["factor"] else None
        return Rate(state, text, part(left.end(), len(text)), factor)


def states_of(p: Values) -> list[str]:
    """Return the state of each equation, or nothing unless the study's curves are those of differential equations."""
    states = [equation.state for equation in p.equations if isinstance(equation, Rate)]
    return states if len(states) == len(p.equations) and p.mode == "curve" else []


def varied(p: Values) -> str:
    """Return the continuation parameter, which is the one variable that is no state, or "" if there is no such one."""
    states = states_of(p)
    others = [name for name in p.variables if name not in states]
    return others[0] if states and len(others) == 1 else ""


def _named_numbers(formulas: Sequence[Expression | None]) -> Iterator[tuple[str, float]]:
    for formula in filter(None, formulas):
        for name, value in zip(formula.names, formula.values):
            if name.lower() not in _CONSTANTS and not (name == "e" and value == 2.718281828459045):
                yield name, value
                yield from _named_numbers([getattr(value, "formula", None)])


def parameters_of(p: Values) -> dict[str, float]:
    """Return the parameters on which the differential equations depend, directly or through other parameters."""
    rates = [equation for equation in p.equations if isinstance(equation, Rate)]
    return dict(_named_numbers([part for rate in rates for part in (rate.factor, rate.formula)]))


def followers(parameters: Mapping[str, float], name: str) -> dict[str, str]:
    """Return the formulas of the parameters that depend on one of them."""
    formulas = {other: getattr(value, "formula", None) for other, value in parameters.items()}
    return {other: each.text for other, each in formulas.items() if each and name in dict(_named_numbers([each]))}


def _second_settings() -> dict[str, Setting]:
    return {
        "name": Name("", lambda p: list(parameters_of(p)), required=True, help="The parameter that is freed too."),
        "range": Range([0, 1], required=True, help='Its two ends, and then "log" for a logarithmic scale.'),
    }


@dataclass(frozen=True)
class Second(Group):
    """A second parameter. Besides its keys it is read with its `value`, and the `rates` in which it is a variable."""

    settings: Mapping[str, Setting] = field(default_factory=_second_settings)

    def read(self, stored: Any, reading: Reading) -> Values:
        p = reading.settings
        if not varied(p):
            raise StudyError("needs equations such as x' = …, with one variable that is no state")
        own = super().read(stored, reading)
        if isinstance(own.range, str):
            raise StudyError("must be two ends, such as [0, 2]", "range")
        derived = followers(reading.parameters, own.name)
        freed = replace(
            reading,
            parameters={name: value for name, value in reading.parameters.items() if name not in (own.name, *derived)},
            definitions=(*reading.definitions, *derived.items()),
        )
        rates = tuple(Equation("0", (*p.variables, own.name)).read(rate.text, freed) for rate in p.equations)
        return Values({**vars(own), "value": reading.parameters[own.name], "rates": rates})
