"""Resolve a formula's functions and the study's definitions, into one graph of primitive steps."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from locuslab.errors import Span, StudyError, excerpt

from .functions import COMPOSITES, FOLDED, NAMES, OF_POINTS, PRIMITIVES, RESERVED
from .graph import LITERAL, NAME, NUMBER, Graph
from .holes import filled
from .syntax import MAX_NESTING, Call, Case, Literal, Name, Term, terms_of
from .syntax import NAME as NAME_PATTERN

Definitions = tuple[tuple[str, str], ...]
"""A study's `[definitions]`: each head, such as "rate" or "gate(x, a)", with its formula."""

OF_MEASURES = {"diff": 2, "drawn": 1, **OF_POINTS}
"""The functions that only measures have, with their numbers of arguments."""

_HEAD = re.compile(rf"\s*({NAME_PATTERN})\s*(?:\(\s*({NAME_PATTERN}(?:\s*,\s*{NAME_PATTERN})*)\s*\))?\s*")
_COUNTS = {1: "one argument", 2: "two arguments", 3: "three arguments"}
_MIRRORED = {">": "<", ">=": "<="}


class Definition(NamedTuple):
    """A named formula, which is a function if it has `arguments`."""

    name: str
    arguments: tuple[str, ...]
    text: str


def split_head(head: str) -> tuple[str, tuple[str, ...]]:
    """Return the name and the arguments in a definition's head, such as "gate(x, a)". Raises `StudyError`."""
    if not (match := _HEAD.fullmatch(head)):
        raise StudyError("a definition is named like rate, or like gate(x, a) for a function", excerpt(head))
    arguments = tuple(re.findall(NAME_PATTERN, match[2] or ""))
    if taken := RESERVED.intersection((match[1], *arguments)) or {match[1]} & {"if"}:
        raise StudyError(f"{min(taken)} already has a meaning in formulas", head)
    if len(set(arguments)) < len(arguments):
        raise StudyError("has the same argument twice", head)
    return match[1], arguments


@lru_cache(maxsize=32)
def _by_name(definitions: Definitions) -> dict[str, Definition]:
    found: dict[str, Definition] = {}
    for head, text in definitions:
        name, arguments = split_head(head)
        if name in found:
            raise StudyError(f"{name} is defined twice", head)
        found[name] = Definition(name, arguments, text)
    return found


def _built_in(name: str) -> list[Definition]:
    heads = ((head, *head[:-1].split("(")) for head in COMPOSITES if head.startswith(f"{name}("))
    return [Definition(own, tuple(arguments.split(", ")), COMPOSITES[head]) for head, own, arguments in heads]


def _function_hint(name: str) -> str:
    if name in OF_MEASURES and len(name) > 1:
        return "; only a measure can use it"
    if name.startswith("arc") and f"a{name[3:]}" in NAMES:
        return f"; write it as a{name[3:]}(x)"
    # To suggest a name that is only spelt alike, such as sin for sinc, would change the model.
    mistyped = [known for known in NAMES if set(known) == set(name)]  # letters that were swapped or doubled
    mistyped += [name[:3]] if name in ("sine", "cosine", "tangent") else []
    return f"; did you mean '{mistyped[0]}'?" if mistyped else "; define it, or write * to multiply"


class Use(NamedTuple):
    """Where a name first comes into a formula: its place in the text, and the definition that brings it, if any."""

    span: Span
    through: str = ""


class Linker:
    """Adds formulas to one graph, with each definition and each function that is no primitive written out.

    Within a case of an `if`, an operation that could be undefined gets a harmless operand wherever that case is not
    taken. So `if(x > 0, sqrt(x), 0)` is defined, has a derivative and can be proved on both sides of zero.
    """

    fills_holes = True
    """Whether a quotient such as x/(1 - exp(-x)) is written so that it has its limit at 0/0."""

    def __init__(self, definitions: Definitions = ()) -> None:
        self.graph = Graph()
        self.definitions = dict(_by_name(definitions))
        self.uses: dict[str, Use] = {}
        """The names that are left for the caller to bind."""
        self.defined: dict[str, Span] = {}
        """The definitions that were used, each with where it first comes in."""
        self.functions: set[str] = set()
        self._within: list[tuple[Definition, Span]] = []
        self._written: dict[tuple[Definition, tuple[int, ...], int | None], int] = {}

    def link(self, terms: Sequence[Term], local: Mapping[str, int], taken: int | None = None) -> int:
        """Add a formula, and return its last step.

        `local` has the steps that some names stand for. `taken` is the step that is 1 wherever the value is used.
        """
        stack: list[int] = []
        cases = [taken]
        for term in terms:
            if isinstance(term, Literal):
                stack.append(self.graph.add(NUMBER if term.exact else LITERAL, value=term.value))
            elif isinstance(term, Name):
                stack.append(local[term.text] if term.text in local else self._name(term, cases[-1]))
            elif isinstance(term, Case):
                if not term.holds:
                    cases.pop()
                cases.append(self._case(cases[-1], stack[-1 if term.holds else -2], term.holds))
            else:
                if term.name == "if":
                    cases.pop()
                stack[-term.count :] = [self._call(term, stack[-term.count :], cases[-1])]
        return stack[0]

    def number(self, value: float) -> int:
        """Return the step of an exact number."""
        return self.graph.add(NUMBER, value=float(value))

    def apply(self, operation: str, operands: Sequence[int], taken: int | None = None) -> int:
        """Return the step that applies a primitive."""
        steps, operands = self.graph.steps, list(operands)
        if all(steps[each].operation == NUMBER for each in operands):
            if operation == "-a":
                return self.number(-steps[operands[0]].value)
            operands[0] = self.graph.add(LITERAL, value=steps[operands[0]].value)  # or floats would round the result
        elif taken is not None and (harmless := PRIMITIVES[operation].harmless):
            place, value = harmless
            if steps[operands[place]].operation not in (NUMBER, LITERAL):
                operands[place] = self.graph.add("?", taken, operands[place], self.number(value))
        return self.graph.add(operation, *operands)

    def free(self, name: Name) -> int:
        """Return the step for a name that is neither an argument nor a definition."""
        self.uses.setdefault(name.text, self._use(name.span))
        return self.graph.add(NAME, value=name.text)

    def special(self, call: Call, operands: Sequence[int]) -> int:
        """Return the step for a function that plain formulas lack, or raise `StudyError`."""
        raise StudyError(f"unknown function {excerpt(call.name)}{_function_hint(call.name.lower())}", span=call.span)

    def forget_uses(self) -> None:
        """Start on another formula, in whose text the names that follow have their places."""
        self.uses, self._written = {}, {}

    def _use(self, span: Span) -> Use:
        return Use(self._within[0][1], self._within[-1][0].name) if self._within else Use(span)

    def _case(self, outer: int | None, condition: int, holds: bool) -> int:
        own = condition if holds else self.graph.add("==", condition, self.number(0))
        return own if outer is None else self.graph.add("?", outer, own, self.number(0))

    def _name(self, name: Name, taken: int | None) -> int:
        definition = self.definitions.get(name.text)
        if definition is None:
            return self.free(name)
        if definition.arguments:
            raise StudyError(f"{name.text} is a function: write {name.text}(…)", span=name.span)
        return self.written_out(definition, (), name.span, taken)

    def _call(self, call: Call, operands: list[int], taken: int | None) -> int:
        if (own := self.definitions.get(call.name)) and own.arguments:
            check_count(call, [len(own.arguments)])
            return self.written_out(own, operands, call.span, taken)
        name = "?" if call.name == "if" else call.name.lower()
        self.functions.add(name)
        if name in _MIRRORED:
            return self.apply(_MIRRORED[name], operands[::-1])
        if name in FOLDED:
            if call.count < 2:
                raise StudyError(f"{call.name} takes two or more arguments, not 1", span=call.span)
            while len(operands) > 1:
                operands[:2] = [self.apply(name, operands[:2], taken)]
            return operands[0]
        if name == "/" and self.fills_holes and (smooth := filled(self.graph.steps, *operands)):
            return self.built_in(*smooth, taken)
        if name in PRIMITIVES:
            check_count(call, [PRIMITIVES[name].operands])
            return self.apply(name, operands, taken)
        if not (forms := {len(each.arguments): each for each in _built_in(name)}):
            return self.special(call, operands)
        check_count(call, list(forms))
        return self.built_in(forms[call.count].text, dict(zip(forms[call.count].arguments, operands)), taken)

    def built_in(self, text: str, local: Mapping[str, int], taken: int | None = None) -> int:
        """Add a formula of LocusLab's own, in which the study's definitions mean nothing."""
        own, self.definitions, self.fills_holes = (self.definitions, self.fills_holes), {}, False
        try:
            return self.link(terms_of(text), local, taken)
        finally:
            self.definitions, self.fills_holes = own

    def written_out(self, definition: Definition, operands: Sequence[int], span: Span, taken: int | None = None) -> int:
        """Add a definition with these steps for its arguments. `span` is where it is used."""
        key = definition, tuple(operands), taken
        if key in self._written:
            return self._written[key]
        names = [each.name for each, _ in self._within]
        if definition.name in names:
            circle = " → ".join([*names[names.index(definition.name) :], definition.name])
            raise StudyError(f"{definition.name} is defined by itself ({circle})", span=span)
        if len(names) >= MAX_NESTING:
            raise StudyError(f"definitions use each other more than {MAX_NESTING} deep, which is the limit", span=span)
        self.defined.setdefault(definition.name, self._use(span).span)
        self._within.append((definition, span))
        try:
            step = self.link(terms_of(definition.text), dict(zip(definition.arguments, operands)), taken)
        except StudyError as error:
            if not names:  # its span is in another formula's text
                raise StudyError(error.cause, span=span, unknown=error.unknown) from None
            raise
        finally:
            self._within.pop()
        self._written[key] = step
        return step


def check_count(call: Call, counts: Sequence[int]) -> None:
    """Raise `StudyError` unless a call has one of these numbers of arguments."""
    if call.count not in counts:
        needs = " or ".join(_COUNTS.get(count, f"{count} arguments") for count in counts)
        raise StudyError(f"{call.name} takes {needs}, not {call.count}", span=call.span)


class _Checker(Linker):
    """Lets a definition use what only a measure has, since a measure may use the definition."""

    def special(self, call: Call, operands: Sequence[int]) -> int:
        return operands[0] if call.name in OF_MEASURES else super().special(call, operands)


@lru_cache(maxsize=32)
def check_definitions(definitions: Definitions) -> None:
    """Raise `StudyError`, under its head, for a definition that is wrong wherever it is used.

    Its names are not checked, since it may use the variables of any formula that uses it.
    """
    linker, failures = _Checker(definitions), []
    for (head, text), definition in zip(definitions, _by_name(definitions).values()):
        try:
            linker.link(terms_of(text), {name: linker.graph.add(NAME, value=name) for name in definition.arguments})
        except StudyError as error:
            inherited = error.span is not None and text[slice(*error.span)] in linker.definitions
            failures.append((inherited, error.under(head)))
            if not inherited:
                break
    if failures:
        raise min(failures, key=lambda pair: pair[0])[1]
