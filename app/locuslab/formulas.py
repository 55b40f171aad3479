"""Users' formulas. They are parsed here and never given to Python, so opening a study cannot run code."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache, reduce
from typing import Any, NamedTuple, NoReturn

import numpy as np

from locuslab.errors import StudyError, excerpt, suggestion

MAX_LENGTH = 10_000
MAX_NESTING = 100

CONSTANTS = {"pi": math.pi, "e": math.e}


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: int


def _fold(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *values: reduce(function, values)


_TWO_OR_MORE = -1
FUNCTIONS = {
    **{name: _Call(getattr(np, name), 1) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: _Call(getattr(np, name), 1) for name in ("exp", "log", "sqrt", "abs")},
    **{f"a{name}": _Call(getattr(np, f"arc{name}"), 1) for name in ("sin", "cos", "tan")},
    "ln": _Call(np.log, 1),
    "atan2": _Call(np.arctan2, 2),
    "min": _Call(_fold(np.minimum), _TWO_OR_MORE),
    "max": _Call(_fold(np.maximum), _TWO_OR_MORE),
    "hypot": _Call(_fold(np.hypot), _TWO_OR_MORE),
}
# numpy's division and power give NaN or infinity where Python's raise or turn complex.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": np.divide,
    "^": np.power,
}

# What arrives when a formula is pasted from a document.
_TYPESET = {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "**": "^"}
_SUPERSCRIPTS = {"²": "2", "³": "3"}
_NAME = r"[^\W\d²³][^\W²³]*"
_TOKEN = re.compile(rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{_NAME})|\*\*|\S")

_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")

# Functions that people expect and formulas lack. To suggest a name that is spelt alike would change the model.
_INSTEAD = {
    **{f"arc{name}": f"a{name}(x)" for name in ("sin", "cos", "tan")},
    "log10": "log(x)/log(10)",
    "log2": "log(x)/log(2)",
    "sign": "x/abs(x)",
    "cot": "cos(x)/sin(x)",
    "sec": "1/cos(x)",
    "csc": "1/sin(x)",
    "sech": "1/cosh(x)",
    "asinh": "log(x + sqrt(x^2 + 1))",
    "acosh": "log(x + sqrt(x^2 - 1))",
    "atanh": "log((1 + x)/(1 - x))/2",
    "pow": "x^y",
}


class _Literal(NamedTuple):
    """A number as it was typed, which is not `exact` if the nearest float is another number."""

    value: float
    exact: bool


_Step = _Literal | str | _Call


class _Token(NamedTuple):
    kind: str  # "number", "name", "end", or the sign itself
    text: str
    at: int


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        word, at = match.group(), match.start()
        if word in _SUPERSCRIPTS:
            yield from (_Token("^", word, at), _Token("number", _SUPERSCRIPTS[word], at))
        else:
            yield _Token(match.lastgroup or _TYPESET.get(word, word), word, at)
    yield _Token("end", "", len(text))


def _literal(text: str) -> _Literal:
    value = float(text)
    exact = Decimal(text) == value if value else not text.lower().partition("e")[0].strip("0.")
    if not exact and value.is_integer() and value <= 2**53:  # the proof would take a whole number to be exact
        value = math.nextafter(value, math.inf if not value or Decimal(text) > value else 0)
    return _Literal(value, exact)


def _function_hint(name: str) -> str:
    if name in _INSTEAD:
        return f"; write it as {_INSTEAD[name]}"
    mistyped = [known for known in FUNCTIONS if set(known) == set(name)]  # letters that were swapped or doubled
    mistyped += [name[:3]] if name in ("sine", "cosine", "tangent") else []
    return f"; did you mean '{mistyped[0]}'?" if mistyped else f"; the functions are {', '.join(FUNCTIONS)}"


class _Parser:
    """Recursive descent into postfix steps, which need no recursion to evaluate."""

    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self._next = next(self._tokens)
        self._depth = 0
        self.steps: list[_Step] = []
        self.functions: set[str] = set()

    def parse(self, equation: bool) -> None:
        self._sum()
        if equation and self._take("="):
            self._sum()
            self.steps.append(_Call(operator.sub, 2))
        if self._next.kind != "end":
            self._unexpected()

    def _take(self, *kinds: str) -> _Token | None:
        token = self._next
        if token.kind not in kinds:
            return None
        self._next = next(self._tokens)
        return token

    def _unexpected(self) -> NoReturn:
        token = self._next
        if token.kind == "end":
            raise StudyError("the formula ends too soon")
        hint = {
            **dict.fromkeys(("name", "number", "("), "; write * to multiply"),
            ",": "; write decimals with a point",
        }.get(token.kind, "")
        raise StudyError(f"unexpected {excerpt(token.text)} at character {token.at + 1}{hint}")

    def _sum(self) -> None:
        self._product()
        while sign := self._take("+", "-"):
            self._product()
            self.steps.append(_Call(_OPERATORS[sign.kind], 2))

    def _product(self) -> None:
        self._factor()
        while sign := self._take("*", "/"):
            self._factor()
            self.steps.append(_Call(_OPERATORS[sign.kind], 2))

    def _factor(self) -> None:
        if self._depth > MAX_NESTING:
            raise StudyError(f"the formula is nested more than {MAX_NESTING} deep, which is the limit")
        self._depth += 1
        if sign := self._take("+", "-"):
            self._factor()
            if sign.kind == "-":
                self.steps.append(_Call(operator.neg, 1))
        else:
            self._atom()
            if self._take("^"):
                self._factor()
                self.steps.append(_Call(_OPERATORS["^"], 2))
        self._depth -= 1

    def _atom(self) -> None:
        if number := self._take("number"):
            if not math.isfinite(float(number.text)):
                raise StudyError(f"{excerpt(number.text)} is too large to be a finite number")
            self.steps.append(_literal(number.text))
        elif name := self._take("name"):
            if self._next.kind == "(":
                self._call(name.text)
            elif name.text in FUNCTIONS and self._next.kind in ("name", "number"):
                raise StudyError(f"{name.text} is a function: write {name.text}(…)")
            else:
                self.steps.append(name.text)
        elif opening := self._take("("):
            self._sum()
            self._close(opening)
        else:
            self._unexpected()

    def _call(self, name: str) -> None:
        if name.lower() not in FUNCTIONS:
            raise StudyError(f"unknown function {excerpt(name)}{_function_hint(name.lower())}")
        function, wanted = FUNCTIONS[name.lower()]
        opening, count = self._next, 0
        while self._take("," if count else "("):
            self._sum()
            count += 1
        self._close(opening)
        if count != wanted and not (wanted == _TWO_OR_MORE and count >= 2):
            needs = {1: "one argument", 2: "two arguments", _TWO_OR_MORE: "two or more arguments"}[wanted]
            raise StudyError(f"{name} takes {needs}, not {count}")
        self.functions.add(name.lower())
        self.steps.append(_Call(function, count))

    def _close(self, opening: _Token) -> None:
        if self._next.kind == "end":
            raise StudyError(f"the bracket at character {opening.at + 1} is never closed")
        if not self._take(")"):
            self._unexpected()


@dataclass(frozen=True)
class Parsed:
    """A formula as postfix steps. Its text alone says which formula it is, so a copy is parsed again."""

    text: str
    steps: tuple[float | int | str | _Call, ...] = field(compare=False)
    """The postfix steps. A float stands for itself, and an integer for one of the `literals`."""
    names: tuple[str, ...] = field(compare=False)
    functions: frozenset[str] = field(compare=False)
    literals: tuple[float, ...] = field(compare=False)
    """The formula's numbers that a proof must enclose, and not take as they are or combine in floats."""

    def __reduce__(self) -> tuple[Any, ...]:
        return parse, (self.text, True)


@lru_cache(maxsize=512)
def parse(text: str, equation: bool = False) -> Parsed:
    """Parse a formula. In an `equation`, "a = b" is accepted and means a - b. Raises `StudyError` naming the place."""
    if len(text) > MAX_LENGTH:
        raise StudyError(f"the formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    if not text.strip():
        raise StudyError("the formula is empty")
    parser = _Parser(text)
    parser.parse(equation)
    names = dict.fromkeys(step for step in parser.steps if isinstance(step, str))
    enclosed = _to_enclose(parser.steps)
    places = {value: k for k, value in enumerate(dict.fromkeys(enclosed.values()))}
    steps = [
        places[step.value] if k in enclosed else step.value if isinstance(step, _Literal) else step  # type: ignore[union-attr]
        for k, step in enumerate(parser.steps)
    ]
    return Parsed(text, tuple(steps), tuple(names), frozenset(parser.functions), tuple(places))


def _to_enclose(steps: list[_Step]) -> dict[int, float]:
    """Return the literals that are inexact, or are operands with no name beside them, by their steps."""
    enclosed = {k: step.value for k, step in enumerate(steps) if isinstance(step, _Literal) and not step.exact}
    stack: list[dict[int, float]] = []  # for each operand that is only a literal, that one
    for k, step in enumerate(steps):
        if not isinstance(step, _Call):
            stack.append({k: step.value} if isinstance(step, _Literal) else {})
        elif step.function is not operator.neg:
            operands = stack[-step.arguments :]
            if all(operands[:2]):  # a function of many arguments starts with its first two
                enclosed |= operands[0]
            stack[-step.arguments :] = [{}]
    return enclosed


def check_name(name: str) -> None:
    """Raise `StudyError` unless formulas could use this for a name of the user's."""
    if re.fullmatch(_NAME, name) is None:
        raise StudyError("a name has only letters, digits and _, and starts with a letter", excerpt(name))
    if name in FUNCTIONS or name == "pi":
        raise StudyError("this name already has a meaning in formulas", name)


@dataclass(frozen=True)
class Expression:
    """A formula with the study's parameters filled in. Call it with its variables, in order.

    It takes floats, arrays and symbols, and gives NaN where it is undefined. Equal expressions hash alike.
    """

    parsed: Parsed
    """The formula as postfix steps."""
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
        arguments, known = [], {}
        for name in parsed.names:
            if name in order and name in parameters:
                raise StudyError(f"'{name}' is a variable of this formula, so it cannot also be a parameter")
            if name in parameters:
                known[name] = parameters[name]
            elif name in order or name.lower() in order:
                arguments.append((name, order.index(name if name in order else name.lower())))
            elif name == "e" or name.lower() in ("pi", "π"):
                known[name] = math.e if name == "e" else math.pi
            elif name.lower() in FUNCTIONS:
                raise StudyError(f"{name} is a function: write {name}(…)")
            else:
                raise StudyError(f"unknown name {excerpt(name)}{suggestion(name, [*order, *parameters, *CONSTANTS])}")
        return cls(parsed, tuple(arguments), tuple(known), tuple(known.values()))

    @property
    def text(self) -> str:
        """The formula as it was typed."""
        return self.parsed.text

    def __call__(self, *variables: Any) -> Any:
        known = dict(zip(self.names, self.values))
        known.update((name, variables[place]) for name, place in self.arguments)
        literals = self.parsed.literals if self.literals is None else self.literals
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.parsed.steps:
                if isinstance(step, _Call):
                    stack[-step.arguments :] = [step.function(*stack[-step.arguments :])]
                elif isinstance(step, str):
                    stack.append(known[step])
                else:
                    stack.append(literals[step] if isinstance(step, int) else step)
        return stack[0]


class Evaluated(float):
    """The value of a setting that is stated as a formula.

    It keeps the formula, so that a proof can allow for its rounding.
    """

    formula: Expression

    @classmethod
    def of(cls, formula: Expression) -> "Evaluated":
        value = cls(formula())
        value.formula = formula
        return value


def decimal_points(text: str) -> str:
    """Typed text with decimal commas made points. A comma in a function of several arguments stays."""
    tokens = list(_tokens(text))
    characters, separating = list(text), [False]
    for before, token in zip([tokens[-1], *tokens], tokens):
        if token.kind == "(":
            function = FUNCTIONS.get(before.text.lower())
            separating.append(function is not None and function.arguments != 1)
        elif token.kind == ")" and len(separating) > 1:
            separating.pop()
        elif not separating[-1] and before.kind == "number" and _DECIMAL_COMMA.match(text, token.at):
            characters[token.at] = "."
    return "".join(characters)
