"""Read a formula's text into postfix terms, which need no recursion to work through."""

import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, NoReturn

from locuslab.errors import Span, StudyError, excerpt

from .functions import OF_ONE_ARGUMENT, OF_POINTS, RESERVED

MAX_LENGTH = 10_000
MAX_NESTING = 100

NAME = r"[^\W\d²³][^\W²³]*"

# What arrives when a formula is pasted from a document.
_TYPESET = {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "**": "^", "≤": "<=", "≥": ">=", "≠": "!="}
_SUPERSCRIPTS = {"²": "2", "³": "3"}
_TOKEN = re.compile(
    rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{NAME})|(?P<comment>#.*)|\*\*|[<>=!]=|\S"
)
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")


class Literal(NamedTuple):
    """A number as it was typed, which is not `exact` if the nearest float is another number."""

    value: float
    exact: bool


class Name(NamedTuple):
    """A name that stands alone."""

    text: str
    span: Span


class Call(NamedTuple):
    """An operator or a function, applied to the last `count` values. The span is that of its name."""

    name: str
    count: int  # type: ignore[assignment]
    span: Span


class Case(NamedTuple):
    """The start of the value that an `if` has where its condition `holds`, or where it does not."""

    holds: bool


Term = Literal | Name | Call | Case


class _Token(NamedTuple):
    kind: str  # "number", "name", "end", or the sign itself
    text: str
    at: int

    @property
    def span(self) -> Span:
        return self.at, self.at + len(self.text)


def _tokens(text: str) -> Iterator[_Token]:
    end = 0
    for match in _TOKEN.finditer(text):
        word, at = match.group(), match.start()
        if word in _SUPERSCRIPTS:
            yield from (_Token("^", word, at), _Token("number", word, at))
        elif match.lastgroup != "comment":
            yield _Token(match.lastgroup or _TYPESET.get(word, word), word, at)
        end = end if match.lastgroup == "comment" else match.end()
    yield _Token("end", "", end)


def _literal(text: str) -> Literal:
    value = float(text)
    exact = Decimal(text) == value if value else not text.lower().partition("e")[0].strip("0.")
    if not exact and value.is_integer() and value <= 2**53:  # the proof would take a whole number to be exact
        value = math.nextafter(value, math.inf if not value or Decimal(text) > value else 0)
    return Literal(value, exact)


class _Parser:
    """Recursive descent into postfix terms."""

    def __init__(self, text: str) -> None:
        self._tokens = _tokens(text)
        self._last = self._next = next(self._tokens)
        self._depth = 0
        self.terms: list[Term] = []

    def parse(self, equation: bool) -> None:
        if self._next.kind == "end":
            raise StudyError("the formula is empty")
        self._sum()
        if equation and (sign := self._take("=")):
            self._sum()
            self.terms.append(Call("-", 2, sign.span))
        if self._next.kind != "end":
            self._unexpected()

    def _take(self, *kinds: str) -> _Token | None:
        if self._next.kind not in kinds:
            return None
        self._last, self._next = self._next, next(self._tokens)
        return self._last

    def _unexpected(self) -> NoReturn:
        token = self._next
        if token.kind == "end":
            raise StudyError("the formula ends too soon", span=self._last.span)
        hint = {
            **dict.fromkeys(("name", "number", "("), "; write * to multiply"),
            **dict.fromkeys(_COMPARISONS, "; a comparison goes in if(a < b, then, otherwise)"),
            ",": "; write decimals with a point",
        }.get(token.kind, "")
        raise StudyError(f"unexpected {excerpt(token.text)} at character {token.at + 1}{hint}", span=token.span)

    def _sum(self) -> None:
        self._product()
        while sign := self._take("+", "-"):
            self._product()
            self.terms.append(Call(sign.kind, 2, sign.span))

    def _product(self) -> None:
        sign: _Token | None = None
        while True:
            self._factor()
            if sign:
                self.terms.append(Call(sign.kind, 2, sign.span))
            if self._juxtaposed():
                self._refuse_if(sign is not None and sign.kind == "/", "1/(2x) or x/2")
                sign = _Token("*", "", self._next.at)
            elif not (sign := self._take("*", "/")):
                return

    def _juxtaposed(self) -> bool:
        """Tell whether a number is followed by a name or a bracket, which it then multiplies."""
        return self._last.kind == "number" and self._next.kind in ("name", "(")

    def _refuse_if(self, ambiguous: bool, ways: str) -> None:
        if ambiguous:
            typed, span = excerpt(self._last.text + self._next.text), (self._last.at, self._next.span[1])
            raise StudyError(f"{typed} is ambiguous there; use brackets or *, as in {ways}", span=span)

    def _factor(self) -> None:
        if self._depth > MAX_NESTING:
            raise StudyError(f"the formula is nested more than {MAX_NESTING} deep, which is the limit")
        self._depth += 1
        if sign := self._take("+", "-"):
            self._factor()
            if sign.kind == "-":
                self.terms.append(Call("-a", 1, sign.span))
        else:
            self._atom()
            if power := self._take("^"):
                self._factor()
                self._refuse_if(self._juxtaposed() and self._last.text not in _SUPERSCRIPTS, "e^(2x) or x^2*y")
                self.terms.append(Call("^", 2, power.span))
        self._depth -= 1

    def _atom(self) -> None:
        if number := self._take("number"):
            text = _SUPERSCRIPTS.get(number.text, number.text)
            if not math.isfinite(float(text)):
                raise StudyError(f"{excerpt(text)} is too large to be a finite number", span=number.span)
            self.terms.append(_literal(text))
        elif name := self._take("name"):
            if opening := self._take("("):
                self._call(name, opening)
            elif name.text in RESERVED - {"pi"} and self._next.kind in ("name", "number"):
                raise StudyError(f"{name.text} is a function: write {name.text}(…)", span=name.span)
            else:
                self.terms.append(Name(name.text, name.span))
        elif opening := self._take("("):
            self._sum()
            self._close(opening)
        else:
            self._unexpected()

    def _call(self, name: _Token, opening: _Token) -> None:
        chooses, count = name.text.lower() == "if", 1
        self._sum()
        if chooses:
            self._comparison(name)
        while self._take(","):
            if chooses and count < 3:
                self.terms.append(Case(count == 1))
            self._sum()
            count += 1
        self._close(opening)
        if chooses and count != 3:
            raise StudyError("if takes a comparison and two values: if(a < b, then, otherwise)", span=name.span)
        self.terms.append(Call("if" if chooses else name.text, count, name.span))

    def _comparison(self, name: _Token) -> None:
        if not (sign := self._take(*_COMPARISONS, "=")):
            raise StudyError("if needs a comparison first: if(a < b, then, otherwise)", span=name.span)
        self._sum()
        self.terms.append(Call("==" if sign.kind == "=" else sign.kind, 2, sign.span))

    def _close(self, opening: _Token) -> None:
        if self._next.kind == "end":
            raise StudyError(f"the bracket at character {opening.at + 1} is never closed", span=opening.span)
        if not self._take(")"):
            self._unexpected()


@lru_cache(maxsize=1024)
def terms_of(text: str, equation: bool = False) -> tuple[Term, ...]:
    """Return a formula's terms in postfix order. In an `equation`, "a = b" means a - b. Raises `StudyError`."""
    if len(text) > MAX_LENGTH:
        raise StudyError(f"the formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    parser = _Parser(text)
    parser.parse(equation)
    return tuple(parser.terms)


def with_names(text: str, names: Mapping[str, str], points: bool) -> str:
    """Return a formula with some names replaced: those of `points`, as in x(P), or else those of numbers.

    Its numbers, its comments and a unit in square brackets stay as they are.
    """
    tokens, calls, parts, done = list(_tokens(text)), [""], list[str](), 0
    for before, token, after in zip([tokens[-1], *tokens], tokens, tokens[1:]):
        if token.kind == "[":
            break
        if token.kind == "(":
            calls.append(before.text)
        elif token.kind == ")" and len(calls) > 1:
            calls.pop()
        elif token.kind == "name" and token.text in names and after.kind != "(" and points == (calls[-1] in OF_POINTS):
            parts += text[done : token.at], names[token.text]
            done = token.span[1]
    return "".join([*parts, text[done:]])


def decimal_points(text: str) -> str:
    """Typed text with decimal commas made points. A comma in a function that may have several arguments stays."""
    tokens = list(_tokens(text))
    characters, separating = list(text), [False]
    for before, token in zip([tokens[-1], *tokens], tokens):
        if token.kind == "(":
            separating.append(before.kind == "name" and before.text.lower() not in OF_ONE_ARGUMENT)
        elif token.kind == ")" and len(separating) > 1:
            separating.pop()
        elif not separating[-1] and before.kind == "number" and _DECIMAL_COMMA.match(text, token.at):
            characters[token.at] = "."
    return "".join(characters)
