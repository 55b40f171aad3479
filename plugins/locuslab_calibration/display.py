"""Values as people read them: in degrees, with their units, and with no more digits than are known."""

import math
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, capitalised, unit_text, with_unit

from .model.measurement import MeasurementModel
from .model.reach import Reach


class DisplayUnit(NamedTuple):
    """How one quantity is shown: its name, its unit's text, the factor from the engine's unit, and its period."""

    name: str
    unit: str
    factor: float
    period: float = 0.0
    low: float = 0.0
    """Where a period begins."""

    @classmethod
    def of(cls, name: str, unit: str, length_unit: str) -> "DisplayUnit":
        """Make one for a quantity with no period. Angles are shown in degrees."""
        return cls(name, unit_text(unit, length_unit), 180 / math.pi if unit == ANGLE else 1.0)

    @property
    def heading(self) -> str:
        """The name and the unit, for a column or an axis."""
        return with_unit(capitalised(self.name) if self.name in ("input", "output") else self.name, self.unit)

    def shown(self, value: Any) -> Any:
        """Convert a value or an array to the shown unit, wrapped into its period."""
        hair = 1e-10 * self.period
        return self.factor * ((value - self.low + hair) % self.period + self.low - hair if self.period else value)

    def cell(self, value: float) -> float:
        """Convert a value for a table's cell, without the noise of rounding."""
        return round(float(self.shown(value)), 9) + 0.0

    def words(self, value: float) -> str:
        """Return a value to four digits, with its unit."""
        return self.with_unit(f"{self.cell(value):.4g}")

    def amount(self, size: float, digits: int = 2) -> str:
        """Return a difference or an error, which is not wrapped, to so many digits and with its unit."""
        return self.with_unit(f"{float(f'{size * self.factor:.{digits}g}'):g}")

    def with_unit(self, number: str) -> str:
        return number + (self.unit if self.unit in ("", "°") else f" {self.unit}")

    def known_to(self, value: float, error: float) -> str:
        """Return a value rounded to the second digit of its error."""
        value, error = value * self.factor, max(error * self.factor, 1e-11 * abs(value * self.factor), 1e-15)
        decimals = 1 - math.floor(math.log10(error))
        return f"{round(value, decimals) + 0.0:.{max(decimals, 0)}f}"


def scales_of(model: MeasurementModel, reach: Reach, length_unit: str) -> list[DisplayUnit]:
    """Return how each encoder is shown. An angle that goes round is shown from 0, and any other in one piece."""
    scales, spans = [], list(model.mechanism.variables.values())
    for role, column in zip(model.roles, model.solver.read):
        period, travel = (
            float(model.solver.periods[column]),
            (reach.branches[0].points if reach.branches else reach.samples)[:, column],
        )
        middle = math.remainder((travel.min() + travel.max()) / 2, period) if period else 0.0
        low = 0.0 if np.ptp(travel) >= period * (1 - 1e-9) else middle - period / 2
        scales.append(DisplayUnit.of(role, spans[column].unit, length_unit)._replace(period=period, low=low))
    return scales


def figure(value: float | None) -> str:
    """Return an index or a condition number to four digits, or a dash for None."""
    return "–" if value is None else f"{float(f'{value:.4g}'):g}"
