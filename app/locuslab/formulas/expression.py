"""A formula with its names bound to variables and parameters, ready to be evaluated."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from locuslab.errors import StudyError, excerpt, suggestion

from .functions import JUMPING, NAMES, RESERVED
from .graph import LITERAL, NAME, NUMBER, Step, evaluate
from .linking import Definitions, Linker, Use
from .syntax import NAME as NAME_PATTERN
from .syntax import terms_of

CONSTANTS = {"pi": math.pi, "e": math.e}

_ALGEBRAIC = {NUMBER, LITERAL, NAME, "+", "-", "*", "/", "^", "-a", "sqrt"}


@dataclass(frozen=True)
class Parsed:
    """A formula as primitive steps. Its text and definitions say which formula it is, so a copy is parsed again."""

    text: str
    steps: tuple[Step, ...] = field(compare=False)
    """The last is the formula's value. A literal's step has its index among the `literals`."""
    names: tuple[str, ...] = field(compare=False)
    functions: frozenset[str] = field(compare=False)
    literals: tuple[float, ...] = field(compare=False)
    """The formula's numbers that a proof must enclose, and not take as they are or combine in floats."""
    definitions: Definitions = ()
    """Those of the study's definitions that it uses."""
    uses: Mapping[str, Use] = field(default_factory=dict, compare=False)
    """Where each of the `names`, and each definition that is no function, comes in."""

    def __reduce__(self) -> tuple[Any, ...]:
        return parse, (self.text, True, self.definitions)


@lru_cache(maxsize=512)
def parse(text: str, equation: bool = False, definitions: Definitions = ()) -> Parsed:
    """Parse a formula. In an `equation`, "a = b" is accepted and means a - b. Raises `StudyError` naming the place."""
    linker = Linker(definitions)
    steps, _ = linker.graph.pruned([linker.link(terms_of(text, equation), {})])
    literals = {step.value: None for step in steps if step.operation == LITERAL}
    places = {value: index for index, value in enumerate(literals)}
    steps = tuple(step._replace(value=places[step.value]) if step.operation == LITERAL else step for step in steps)
    used = tuple(pair for pair, name in zip(definitions, linker.definitions) if name in linker.defined)
    plain = {name: Use(span) for name, span in linker.defined.items() if not linker.definitions[name].arguments}
    names = tuple(linker.uses)
    return Parsed(text, steps, names, frozenset(linker.functions), tuple(literals), used, linker.uses | plain)


def check_name(name: str) -> None:
    """Raise `StudyError` unless formulas could use this for a name of the user's."""
    if re.fullmatch(NAME_PATTERN, name) is None:
        raise StudyError("a name has only letters, digits and _, and starts with a letter", excerpt(name))
    if name in RESERVED:
        raise StudyError("this name already has a meaning in formulas", name)


def constant(name: str) -> float | None:
    """Return the value of e or of pi, in any of its spellings, or None for any other name."""
    return math.e if name == "e" else math.pi if name.lower() in ("pi", "π") else None


def unknown_names(names: Sequence[str], uses: Mapping[str, Use], known: Iterable[str]) -> StudyError:
    """Make the error for names that mean nothing. It speaks of the first, and lists all that could be created."""
    name, (span, through) = names[0], uses[names[0]]
    if name.lower() in RESERVED:
        return StudyError(f"{name} is a function: write {name}(…)", span=span)
    hint = f"; for the function, write {name}(…)" if name in NAMES else suggestion(name, [*known, *CONSTANTS])
    where = f" in {through}" if through else ""
    creatable = tuple(each for each in names if each.lower() not in RESERVED)
    return StudyError(f"unknown name {excerpt(name)}{where}{hint}", span=span, unknown=creatable)


@dataclass(frozen=True)
class Expression:
    """A formula with the study's parameters filled in. Call it with its variables, in order.

    It takes floats, arrays and symbols, and gives NaN where it is undefined. Equal expressions hash alike.
    """

    parsed: Parsed
    """The formula as primitive steps."""
    arguments: tuple[tuple[str, int], ...]  # each variable as it is spelt, and its place in a call
    names: tuple[str, ...]  # of the parameters and constants
    values: tuple[Any, ...]
    literals: tuple[Any, ...] | None = None
    """What stands in for the literals of `parsed` while a residual is recorded."""

    @classmethod
    def bind(cls, parsed: Parsed, variables: Collection[str], parameters: Mapping[str, float]) -> "Expression":
        """Give a parsed formula its variables, in order, and its parameters' values.

        Raises `StudyError` for an unknown name.
        """
        order = list(variables)
        arguments, known, unknown = [], {}, []
        for name in (name for name in order if name in parsed.uses):
            if name in parameters or name not in parsed.names:
                other = "a parameter" if name in parameters else "a definition"
                cause = f"'{name}' is a variable of this formula, so it cannot also be {other}"
                raise StudyError(cause, span=parsed.uses[name].span)
        for name in parsed.names:
            if name in parameters:
                known[name] = parameters[name]
            elif name in order or name.lower() in order:
                arguments.append((name, order.index(name if name in order else name.lower())))
            elif value := constant(name):
                known[name] = value
            else:
                unknown.append(name)
        if unknown:
            raise unknown_names(unknown, parsed.uses, [*order, *parameters])
        return cls(parsed, tuple(arguments), tuple(known), tuple(known.values()))

    @property
    def text(self) -> str:
        """The formula as it was typed."""
        return self.parsed.text

    @property
    def is_algebraic(self) -> bool:
        """Whether it has nothing but arithmetic, square roots, and powers whose exponents are typed as 1, 2, 3…"""
        steps = self.parsed.steps
        exponents = [steps[step.operands[1]] for step in steps if step.operation == "^"]
        whole = all(each.operation == NUMBER and each.value >= 1 and each.value % 1 == 0 for each in exponents)
        return whole and all(step.operation in _ALGEBRAIC for step in steps)

    def __call__(self, *variables: Any) -> Any:
        known: dict[Any, Any] = dict(zip(self.names, self.values))
        known.update((name, variables[place]) for name, place in self.arguments)
        known.update(enumerate(self.parsed.literals if self.literals is None else self.literals))
        return evaluate(self.parsed.steps, lambda index, step, values: known[step.value])[-1]


class Evaluated(float):
    """The value of a setting that is stated as a formula.

    It keeps the formula, so that a proof can allow for its rounding.
    """

    formula: Expression

    @classmethod
    def of(cls, formula: Expression) -> float:
        """Return a formula's value. One that has a step, as `ceil` has, is taken to be just the number that is shown.

        On the step, rounding would leave it in doubt by the step's whole height.
        """
        if any(step.operation in JUMPING for step in formula.parsed.steps):
            return float(formula())
        value = cls(formula())
        value.formula = formula
        return value
