"""A setting that may vary along a curve, such as a load that depends on the pose."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from locuslab.errors import StudyError
from locuslab.formulas import Definitions
from locuslab.formulas.measures import split_unit

from ..settings.single import Formula, Number, Reading
from ..settings.values import Values
from .varying import Varying


@dataclass(frozen=True)
class CurveFormula(Formula):
    """A number, or a formula that may use all that a measure may, and the study's measures too.

    It is read as a float if it is constant, and otherwise as a `Varying`, whose names the problem type checks.
    """

    variables: Sequence[str] | Callable[[Values], Sequence[str]] = ()
    """The names that the form completes, or a function that gives them from the study's other settings."""
    unit: str = field(default="", kw_only=True)
    """The unit of its value. A constant that is typed with another is converted to it."""

    @property
    def dependent(self) -> bool:
        return False

    def read(self, stored: Any, reading: Reading) -> Any:
        try:
            return float(Number(0, unit=self.unit).read(stored, reading))
        except StudyError as error:
            if not isinstance(stored, str) or "converted" in error.cause or error.cause.startswith("must be"):
                raise
        measures: Definitions = tuple((name, split_unit(text)[0]) for name, text in reading.measures)
        parameters: Mapping[str, float] = dict(reading.parameters)
        return Varying(stored, reading.definitions + measures, parameters)

    def from_text(self, text: str) -> Any:
        return Number(0).from_text(text)
