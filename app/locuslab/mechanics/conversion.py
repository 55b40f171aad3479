"""Convert between the units that people type after a number, such as "lbf", "km/h" and "kg m²"."""

import math
import re
from typing import NamedTuple

import numpy as np

from .units import metres_per, radians_per


class _Unit(NamedTuple):
    size: float  # in SI
    powers: tuple[int, int, int, int]  # of length, mass, time and angle


_LENGTH, _MASS, _TIME, _ANGLE = (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)
_FORCE, _TORQUE, _SPEED = (1, 1, -2, 0), (2, 1, -2, 0), (1, 0, -1, 0)
_POUND, _GRAVITY = 0.45359237, 9.80665

_OTHERS = {
    **{name: _Unit(size, _MASS) for name, size in (("kg", 1), ("g", 1e-3), ("t", 1e3), ("lb", _POUND))},
    **{name: _Unit(size, _TIME) for name, size in (("s", 1), ("ms", 1e-3), ("min", 60), ("h", 3600))},
    **{name: _Unit(size, _FORCE) for name, size in (("N", 1), ("kN", 1e3), ("kgf", _GRAVITY))},
    **{name: _Unit(size, _TORQUE) for name, size in (("Nm", 1), ("kNm", 1e3), ("Nmm", 1e-3))},
    **{name: _Unit(size, _SPEED) for name, size in (("mph", 0.44704), ("kn", 1852 / 3600), ("kt", 1852 / 3600))},
    "km": _Unit(1e3, _LENGTH),
    "lbf": _Unit(_POUND * _GRAVITY, _FORCE),
    "rpm": _Unit(math.tau / 60, (0, 0, -1, 1)),
}
_FACTOR = re.compile(r"(.+?)(?:\^?([23²³]))?")


def _simple(word: str) -> _Unit | None:
    if word in _OTHERS:
        return _OTHERS[word]
    if metres := metres_per(word):
        return _Unit(metres, _LENGTH)
    return _Unit(radians, _ANGLE) if word != "o" and (radians := radians_per(word)) else None


def _compound(text: str) -> _Unit | None:
    size, powers = 1.0, np.zeros(4, int)
    for depth, product in enumerate(text.split("/")):
        for word in filter(None, re.split(r"[\s*·⋅]+", product)):
            name, digit = _FACTOR.fullmatch(word).groups()  # type: ignore[union-attr]
            if not (unit := _simple(name)):
                return None
            power = (-1 if depth else 1) * (1 if not digit else 2 if digit in "2²" else 3)
            size, powers = size * unit.size**power, powers + np.multiply(unit.powers, power)
    return _Unit(size, tuple(powers.tolist())) if powers.any() else None


def is_unit(text: str) -> bool:
    """Tell whether a text is a known unit, or a product or quotient of some."""
    return len(text) < 40 and _compound(text) is not None


def conversion(stated: str, wanted: str) -> float | None:
    """Return the factor from one unit to another, or None if either is not known or they measure different things."""
    one, other = (_compound(each) if is_unit(each) else None for each in (stated, wanted))
    return one.size / other.size if one and other and one.powers == other.powers else None
