"""Sort the lines of an `.ode` file by what they state."""

import re
from dataclasses import dataclass, field

from locuslab.plugin import StudyError, excerpt

MOST_LINES = 5000

_NAME = r"[a-z_]\w*+"
_RATE = re.compile(rf"(?:({_NAME})'|d({_NAME})/dt)=(.*)", re.ASCII)
_CALL = re.compile(rf"({_NAME})\(([^()=]*+)\)=(.*)", re.ASCII)
_PLAIN = re.compile(rf"!?({_NAME})=(.*)", re.ASCII)
_KEYWORD = re.compile(r"([a-z]++)\s++(?![=('/\s])(.*)")
_LISTS = {"p": "parameters", "n": "numbers", "i": "start"}
_LEFT_OUT = {
    "g": "global event",
    "b": "boundary condition",
    "se": "named set",
    "on": "choice of outputs",
    "o": "options file",
}
_UNKNOWN = {
    "t": "a table",
    "w": "noise",
    "m": "a Markov process",
    "v": "an integral equation",
    "sp": "a convolution",
    "e": "an external library",
}


@dataclass
class Statements:
    """What a file states, in lower case. A formula comes with the number of its line."""

    rates: dict[str, tuple[int, str]] = field(default_factory=dict)
    steps: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The next value of each state of a map."""
    conditions: list[tuple[int, str]] = field(default_factory=list)
    """Formulas that are zero."""
    definitions: dict[str, tuple[int, str]] = field(default_factory=dict)
    arguments: dict[str, list[str]] = field(default_factory=dict)
    outputs: dict[str, tuple[int, str]] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, str] = field(default_factory=dict)
    start: dict[str, str] = field(default_factory=dict)
    solved: list[str] = field(default_factory=list)
    """The variables that the conditions decide."""
    options: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    unsupported: dict[str, str] = field(default_factory=dict)
    """What each name is that has no counterpart."""

    def add(self, number: int, line: str) -> None:
        """Take one whole line. Raises `StudyError`."""
        tight = "".join(line.split())
        if line[0] == "@":
            self.options |= _pairs(line[1:])
        elif "[" in line or line[0] == "%":
            raise StudyError("it has an array, for which there is no counterpart")
        elif found := _KEYWORD.fullmatch(line):
            self._add_by_keyword(number, *found.groups())
        elif found := _RATE.fullmatch(tight):
            self.rates[found[1] or found[2]] = number, found[3]
        elif found := _CALL.fullmatch(tight):
            self._add_call(number, *found.groups())
        elif found := _PLAIN.fullmatch(tight):
            self.definitions[found[1]] = number, found[2]
        elif tight.startswith("0="):
            self.conditions.append((number, tight[2:]))
        else:
            raise StudyError(f"{excerpt(line)} is no statement that is known")

    def _add_call(self, number: int, name: str, inner: str, formula: str) -> None:
        if inner == "0":
            self.start[name] = formula
        elif inner == "t+1":
            self.steps[name] = number, formula
        else:
            self.definitions[name], self.arguments[name] = (number, formula), inner.split(",")

    def _add_by_keyword(self, number: int, word: str, rest: str) -> None:
        """XPPAUT goes by a keyword's first letter or two."""
        name, _, formula = "".join(rest.split()).partition("=")
        if word[0] in _LISTS:
            getattr(self, _LISTS[word[0]]).update(_pairs(rest))
        elif word[0] == "a":
            self.outputs[name] = number, formula
        elif word.startswith("so"):
            self.solved.append(name)
            self.start[name] = formula
        elif what := _LEFT_OUT.get(word[:2]) or _LEFT_OUT.get(word[0]):
            self.left_out.append(what)
        elif what := _UNKNOWN.get(word[:2]) or _UNKNOWN.get(word[0]):
            self.unsupported |= dict.fromkeys(_pairs(rest) if word[0] == "w" else [*_pairs(rest)][:1], what)
        else:
            raise StudyError(f"{excerpt(word)} is no keyword that is known")


def _pairs(text: str) -> dict[str, str]:
    """Read names with values, parted by commas or spaces. A name with no value has zero."""
    entries = "=".join(part.strip() for part in text.split("=")).replace(",", " ").split()
    return {name: value or "0" for name, _, value in (entry.partition("=") for entry in entries)}


def statements_of(text: str) -> Statements:
    """Read a file's text as far as `done`. Raises `StudyError`, which names the line."""
    found, carried = Statements(), ""
    for number, raw in enumerate(text.lower().split("\n"), 1):
        line = carried + raw.partition("#")[0].strip()
        carried = line[:-1] if line.endswith("\\") else ""
        if number > MOST_LINES:
            raise StudyError(f"it has more than {MOST_LINES:,} lines, which is the limit")
        if line in ("d", "don", "done"):
            break
        if raw.lstrip().startswith("#include"):
            found.left_out.append("included file")
        try:
            if line and not carried and line[0] not in '"{':
                found.add(number, line)
        except StudyError as error:
            raise StudyError(error.cause, f"line {number}") from None
    return found
