"""Complex numbers whose parts may be floats, arrays, or the engine's symbols."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_TINY = 1e-24  # under a root, so that its derivative is finite at zero


@dataclass(frozen=True, slots=True)
class Planar:
    """A point or a vector of the plane, as x + iy. A real factor must stand to its right."""

    x: Any
    y: Any

    @classmethod
    def at(cls, angle: Any) -> "Planar":
        """Make the unit vector in a direction."""
        return cls(np.cos(angle), np.sin(angle))

    @classmethod
    def of(cls, value: Any) -> "Planar":
        """Make one from a complex number, or an array of them."""
        return cls(value.real, value.imag)

    def __add__(self, other: "Planar") -> "Planar":
        return Planar(self.x + other.x, self.y + other.y)

    def __sub__(self, other: "Planar") -> "Planar":
        return Planar(self.x - other.x, self.y - other.y)

    def __mul__(self, other: Any) -> "Planar":
        if isinstance(other, Planar):
            return Planar(self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x)
        return Planar(self.x * other, self.y * other)

    def __abs__(self) -> Any:
        return np.sqrt(self.square + _TINY)

    def dot(self, other: "Planar") -> Any:
        return self.x * other.x + self.y * other.y

    def cross(self, other: "Planar") -> Any:
        return self.x * other.y - self.y * other.x

    @property
    def square(self) -> Any:
        """The square of its length."""
        return self.dot(self)

    @property
    def unit(self) -> "Planar":
        return self * (1 / abs(self))

    @property
    def conjugate(self) -> "Planar":
        return Planar(self.x, -self.y)

    @property
    def value(self) -> Any:
        """It as a complex number, or an array of them."""
        return self.x + 1j * self.y
