"""An unknown, and the range in which it is sought."""

import math
from dataclasses import dataclass

LENGTH = "{length}"
"""The unit of a length: whatever the study's `length_unit` says."""

ANGLE = "{angle}"
"""The unit of an angle: radians in equations and results, degrees wherever people read it."""


@dataclass(frozen=True, slots=True)
class Variable:
    """An unknown with its range. Curves end where it leaves the range, unless it is periodic with that as one period.

    The range is also the variable's scale, so make it no wider than is of interest.
    """

    low: float
    high: float
    periodic: bool = False
    unit: str = ""
    label: str = ""
    rising: bool = False
    """Whether branches run the way that raises it at their seeds, in place of the first that is watched."""
    logarithmic: bool = False
    """Whether it is drawn by powers of ten. Branches then have points in every decade, and hold its own value."""

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise ValueError(f"a variable needs a finite range from low to high, not {self.low} to {self.high}")
        if self.logarithmic and (self.low <= 0 or self.periodic):
            raise ValueError(f"a logarithmic variable needs a positive range and no period, not one from {self.low}")

    def at_share(self, share: float) -> float:
        """Return the value that is a share of the way from low to high, as the variable is drawn."""
        return (
            self.low * (self.high / self.low) ** share
            if self.logarithmic
            else self.low + (self.high - self.low) * share
        )

    @classmethod
    def angle(cls, label: str = "") -> "Variable":
        """Make a direction in radians, periodic in one turn."""
        return cls(-math.pi, math.pi, periodic=True, unit=ANGLE, label=label)

    def wrap(self, value: float) -> float:
        """Return the same value within the range if the variable is periodic, and otherwise as it is."""
        if not self.periodic or self.low <= value <= self.high:
            return value
        return (value - self.low) % (self.high - self.low) + self.low
