"""The numbers by which a study's designs are compared, and conditions on them."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.host import blaming
from locuslab.plugin import ANGLE, Merit, Result, unit_text, with_unit
from locuslab.plugin.problem.asking import ask
from locuslab.study import Study

RELATIONS = {">=": "at least", "<=": "at most", "=": "equal to"}

_CONDITION = re.compile(r"\s*(.+?)\s*(>=|<=|≥|≤|==|=|>|<)\s*([^<>=]+?)\s*°?\s*")
_SPELLINGS = {"≥": ">=", ">": ">=", "≤": "<=", "<": "<=", "==": "="}
_EQUAL = 1e-6  # of the value


@dataclass(frozen=True)
class Score:
    """A figure of merit or a measure's extreme, in the unit that people read."""

    merit: Merit
    unit: str
    factor: float
    """What takes the result's own number to that unit."""
    of_measure: bool = False

    @property
    def name(self) -> str:
        return self.merit.name

    @property
    def heading(self) -> str:
        """Its label with its unit."""
        return with_unit(self.merit.label, self.unit)

    def read(self, result: Result) -> float:
        """Return the score of a result, or NaN if it has none. Raises `PluginError`."""
        return self.factor * self.own(result)

    def own(self, result: Result) -> float:
        """As `read`, but in the result's own unit, which for an angle is the radian."""
        return _number(self.merit.read, result)

    def gap(self, result: Result, value: float) -> float:
        """Return a smooth number that is zero where a result's score has a value."""
        if (gap := self.merit.gap) is None:
            return self.read(result) - value
        return self.factor * _number(lambda result: gap(result, value / self.factor), result)


def _number(read: Callable[[Result], float | None], result: Result) -> float:
    with blaming(result.problem):
        value = read(result) if result.solved else None
        return math.nan if value is None else float(value)


def _extreme(name: str, weights: tuple[int, int], result: Result) -> float | None:
    """Return a measure's least and greatest value, added up with some weights."""
    found = result._measured_curves.statistics.get(name) if result._measured_curves else None
    return sum(weight * end.value for weight, end in zip(weights, found[:2]) if weight) if found else None


def _rms(name: str, result: Result) -> float | None:
    found = result._measured_curves.statistics.get(name) if result._measured_curves else None
    return found.rms if found else None


def scores_of(study: Study) -> dict[str, Score]:
    """Return a study's scores by name: each measure's least, greatest, range and RMS, and its type's figures."""

    def score(merit: Merit, factor: float = 1.0, of_measure: bool = False) -> Score:
        factor *= math.degrees(1) if merit.unit == ANGLE else 1.0
        return Score(merit, unit_text(merit.unit, study.length_unit), factor, of_measure)

    scores = []
    for name in study._measures.graph.results if study._measures else ():
        assert study._measures
        unit, factor = study._measures.unit(name, study.length_unit)
        for end, words, weights in (
            ("min", "Least", (1, 0)),
            ("max", "Greatest", (0, 1)),
            ("range", "Range of", (-1, 1)),
        ):
            scores.append(
                score(Merit(f"{name} {end}", f"{words} {name}", partial(_extreme, name, weights), unit), factor, True)
            )
        scores.append(score(Merit(f"{name} rms", f"RMS of {name}", partial(_rms, name), unit), factor, True))
    with blaming(study.problem):
        scores += map(score, ask(study.problem, "figures_of_merit", study.settings))
    return {each.name: each for each in scores}


def chosen(study: Study, names: Sequence[str]) -> list[Score]:
    """Return some of a study's scores. Raises `StudyError` for a name that it lacks."""
    scores = scores_of(study)
    for name in names:
        if name not in scores:
            hint = suggestion(name, scores) or "; add a measure to the study"
            raise StudyError(f"there is no figure named {excerpt(name)}{hint}", file=study.source)
    return [scores[name] for name in names]


class Condition(NamedTuple):
    """That a score is at least, at most or equal to a value, in the unit that people read."""

    score: str
    relation: str
    """One of `RELATIONS`."""
    value: float

    @classmethod
    def from_text(cls, text: str) -> "Condition":
        """Read a condition such as "swing >= 99". Raises `StudyError`."""
        match = _CONDITION.fullmatch(text)
        try:
            if match and math.isfinite(value := float(match[3].replace("−", "-"))):
                return cls(match[1], _SPELLINGS.get(match[2], match[2]), value)
        except ValueError:
            pass
        raise StudyError(f"a condition is a figure, >= or <=, and a number, as in 'swing >= 99', not {excerpt(text)}")

    def holds(self, score: float) -> bool:
        """Tell whether a score meets it. NaN does not."""
        if self.relation == "=":
            return abs(score - self.value) <= _EQUAL * (abs(self.value) or 1.0)
        return bool({">=": operator.ge, "<=": operator.le}[self.relation](score, self.value))
