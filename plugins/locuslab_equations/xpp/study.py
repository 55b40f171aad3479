"""Make the study of an XPPAUT model: its steady states as one parameter varies."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

from locuslab.plugin import Imported, Question, StudyError, counted, excerpt, listed, read_text, round_up

from .formulas import names_in, translated
from .statements import Statements, statements_of

MOST_BYTES = 300_000

_TAKEN = {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "log", "ln", "sqrt"}
_TAKEN |= {"abs", "min", "max", "hypot", "pi"}
_LEAST_REACH, _UNKNOWN_REACH, _REACH = 2.0, 10.0, 3.0


def _number(text: str | None) -> float | None:
    try:
        return value if abs(value := float(text or "")) < 1e50 else None
    except ValueError:
        return None


class _Model:
    def __init__(self, stated: Statements) -> None:
        self._stated = stated
        if stated.options.get("meth", stated.options.get("method", "")).startswith("d"):
            stated.steps, stated.rates = stated.steps | stated.rates, {}
        self._states = [*stated.rates, *stated.steps, *stated.solved]
        if not (stated.rates or stated.steps or stated.solved):
            raise StudyError("it has no differential equation")
        own = (*self._states, *stated.parameters, *stated.numbers, *stated.definitions)
        self._names = {name: f"{name}_" if name in _TAKEN else name for name in own}
        self._used = self._needed([*stated.rates.values(), *stated.steps.values(), *stated.conditions])
        if lacking := sorted(self._used & {*stated.unsupported}):
            raise StudyError(
                f"{excerpt(lacking[0])} is {stated.unsupported[lacking[0]]}, for which there is no counterpart"
            )
        self._notes = [f"Left out {counted(count, noun)}." for noun, count in Counter(stated.left_out).items()]
        self._notes += [
            f"{name} is called {new}, since formulas have a {name}." for name, new in self._names.items() if name != new
        ]

    def _needed(self, formulas: list[tuple[int, str]]) -> set[str]:
        """Return the names that some formulas use, also through definitions."""
        used, waiting = set[str](), [text for _, text in formulas]
        while waiting:
            new = names_in(waiting.pop()) - used
            used |= new
            waiting += [self._stated.definitions[name][1] for name in new if name in self._stated.definitions]
        return used

    def _formula(self, stated: tuple[int, str]) -> str:
        try:
            return translated(stated[1], self._names)
        except StudyError as error:
            raise StudyError(error.cause, f"line {stated[0]}") from None

    def _equations(self, notes: list[str]) -> list[str]:
        stated, names = self._stated, self._names
        if not (stated.steps or stated.conditions):
            return [f"{names[state]}' = {self._formula(rate)}" for state, rate in stated.rates.items()]
        notes.append("It is a map or has algebraic conditions, so its fixed points are drawn without their stability.")
        steps = [f"{names[state]} = {self._formula(step)}" for state, step in stated.steps.items()]
        return [*steps, *(f"{self._formula(each)} = 0" for each in (*stated.rates.values(), *stated.conditions))]

    def _outputs(self, notes: list[str]) -> tuple[dict[str, str], set[str]]:
        """Return the outputs that can be measures, and the names that they use."""
        measures, used, stated = dict[str, str](), set[str](), self._stated
        known = {*self._names, *_TAKEN, "heav", "sign", "flr", "mod", "log10", "if", "then", "else"}
        known |= {name for names in stated.arguments.values() for name in names} - {"t"}
        for name, output in stated.outputs.items():
            if (needed := self._needed([output])) <= known and name.isidentifier():
                measures[f"{name}_out" if name in known else name] = self._formula(output)
                used |= needed
            else:
                notes.append(f"Left out the output {excerpt(name)}.")
        return measures, used

    def _range(self, state: str) -> list[float]:
        """A plot's window is where the author expects a state, so it is taken with room to spare."""
        options, start = self._stated.options, _number(self._stated.start.get(state)) or 0.0
        for axis in "xy":
            low, high = (_number(options.get(axis + end)) for end in ("lo", "hi"))
            plotted = options.get(f"{axis}p", options.get(f"{axis}plot", self._states[0] if axis == "y" else "t"))
            if plotted == state and low is not None and high is not None and low < high:
                return [
                    float(f"{each:.6g}")
                    for each in (min(low, start) - (high - low) / 4, max(high, start) + (high - low) / 4)
                ]
        reach = round_up(max(_REACH * abs(start), _LEAST_REACH)) if start else _UNKNOWN_REACH
        return [-reach, reach]

    def _travel(self, value: float, is_first: bool) -> list[float]:
        low, high = (_number(self._stated.options.get(key)) for key in ("parmin", "parmax"))
        if is_first and low is not None and high is not None and low < high:
            return [low, high]
        return sorted([0.0, math.copysign(round_up(_REACH * abs(value)), value)]) if value else [-1.0, 1.0]

    def imported(self, chosen: int = 0) -> Imported:
        """Return the study in which one of the parameters that the equations use varies."""
        stated, names, notes = self._stated, self._names, [*self._notes]
        equations, (measures, also_used) = self._equations(notes), self._outputs(notes)
        values: dict[str, Any] = {
            names[name]: translated(text, names) if (value := _number(text)) is None else value
            for name, text in (stated.numbers | stated.parameters).items()
        }
        if "t" in self._used and "t" not in names:
            values["t"] = 0.0
            notes.append("The equations depend on the time, which is held at t = 0.")
        variables = {names[state]: self._range(state) for state in self._states}
        start = {
            names[state]: value for state in self._states if (value := _number(stated.start.get(state))) is not None
        }
        candidates = [
            names[name] for name in stated.parameters if name in self._used and isinstance(values[names[name]], float)
        ]
        for varied in candidates[chosen : chosen + 1]:
            start[varied] = values.pop(varied)
            variables = {varied: self._travel(start[varied], not chosen)} | variables
            notes.append(f"{varied} varies, from {variables[varied][0]:g} to {variables[varied][1]:g}.")
        notes.append(
            f"The file gives no ranges, so those of {listed(self._states)} are guesses. Check them under Variables."
        )
        needed = self._used | also_used
        definitions = {
            names[name]
            + (
                f"({', '.join(names.get(each, each) for each in stated.arguments[name])})"
                if name in stated.arguments
                else ""
            ): self._formula(text)
            for name, text in stated.definitions.items()
            if name in needed
        }
        if unused := [name for name in stated.definitions if name not in needed]:
            notes.append(f"Left out {listed(unused)}, which nothing uses.")
        start = {name: value for name, value in start.items() if variables[name][0] <= value <= variables[name][1]}
        table = {
            "equations": equations,
            "parameters": values,
            "definitions": definitions,
            "variables": variables,
            "start": start,
            "measures": measures,
        }
        questions = [Question("Which parameter varies?", candidates, chosen, self.imported)] * (len(candidates) > 1)
        return Imported({"type": "equations"} | {key: value for key, value in table.items() if value}, notes, questions)


def read(path: Path) -> Imported:
    """Return the study of an `.ode` file. Raises `StudyError`."""
    return _Model(statements_of(read_text(path, MOST_BYTES))).imported()
