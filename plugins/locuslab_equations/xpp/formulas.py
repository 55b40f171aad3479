"""Turn XPPAUT's formulas into LocusLab's.

They differ in a few names, and in XPPAUT's comparisons, which are numbers that may stand anywhere and be joined by
& and |. Here those become `if(a < b, 1, 0)`, a product and a maximum.
"""

import re
from collections.abc import Mapping

from locuslab.plugin import StudyError, excerpt

_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z_]\w*|\*\*|[<>=!]=|\S", re.ASCII)
_RENAMED = {"flr": "floor", "**": "^"}
_COMPARISONS = "<", "<=", ">", ">=", "==", "!="
_WITHOUT_COUNTERPART = {
    "delay": "a delay",
    "del_shft": "a delay",
    "ran": "noise",
    "normal": "noise",
    "poisson": "noise",
    "sum": "a sum over an array",
    "shift": "an array",
    "[": "an array",
    "{": "an integral",
}
_DEEPEST = 60


def names_in(formula: str) -> set[str]:
    """Return the names that a formula uses."""
    return {token for token in _TOKEN.findall(formula) if token.isidentifier()}


def translated(formula: str, names: Mapping[str, str]) -> str:
    """Return a lower-case formula in LocusLab's language, with some `names` replaced. Raises `StudyError`."""
    levels: list[list[str]] = [[]]
    for token in _TOKEN.findall(formula):
        if token in _WITHOUT_COUNTERPART and token not in names:
            raise StudyError(f"it has {_WITHOUT_COUNTERPART[token]}, for which there is no counterpart")
        if token == "(" and len(levels) < _DEEPEST:
            levels.append([])
        elif token == ")" and len(levels) > 1:
            inner = levels.pop()
            levels[-1].append(f"({', '.join(map(_logic, _split(inner, ',')))})")
        elif token in "()":
            raise StudyError(f"the brackets of {excerpt(formula)} do not pair, or are nested too deep")
        else:
            levels[-1].append(names.get(token) or _RENAMED.get(token, token))
    if len(levels) > 1:
        raise StudyError(f"a bracket of {excerpt(formula)} is not closed")
    return _logic(levels[0])


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        parts.append([]) if token == separator else parts[-1].append(token)
    return parts


def _logic(tokens: list[str]) -> str:
    """Write tokens among which each bracket is one already."""
    if "|" in tokens:
        return f"min(1, {' + '.join(_truth(_logic(part)) for part in _split(tokens, '|'))})"
    if "&" in tokens:
        return f"({'*'.join(_truth(_logic(part)) for part in _split(tokens, '&'))})"
    if signs := [k for k, token in enumerate(tokens) if token in _COMPARISONS]:
        return f"if({_arithmetic(tokens[: signs[0]])} {tokens[signs[0]]} {_arithmetic(tokens[signs[0] + 1 :])}, 1, 0)"
    return _arithmetic(tokens)


def _truth(formula: str) -> str:
    return f"if({formula} != 0, 1, 0)"


def _condition(bracket: str) -> str:
    """Return the comparison that a bracket holds, if that is all that it holds."""
    inner, depth = bracket.removeprefix("(if(").removesuffix(", 1, 0))"), 0
    alone = all((depth := depth + (sign == "(") - (sign == ")")) >= (sign == ",") for sign in inner)
    return inner if alone and len(inner) == len(bracket) - len("(if(, 1, 0))") else f"{bracket} != 0"


def _arithmetic(tokens: list[str]) -> str:
    words, at = list[str](), 0
    while at < len(tokens):
        token, used = tokens[at], 1
        if tokens[at : at + 6 : 2] == ["if", "then", "else"] and at + 5 < len(tokens):
            token, used = f"if({_condition(tokens[at + 1])}, {tokens[at + 3]}, {tokens[at + 5]})", 6
        elif token == "not" and at + 1 < len(tokens):
            token, used = f"if({tokens[at + 1]} == 0, 1, 0)", 2
        elif token == "erfc" and at + 1 < len(tokens):
            token, used = f"(1 - erf{tokens[at + 1]})", 2
        follows = bool(words) and words[-1][-1] not in "+-*/^ "
        words.append(
            f" {token} " if token in "+-" and follows else f" {token}" if follows and token[0].isalnum() else token
        )
        at += used
    return "".join(words)
