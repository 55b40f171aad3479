"""The units of length and angle, by the names that people write for them."""

import math
import unicodedata

_LENGTH_UNITS = {  # by symbol: the size in metres, and the other names
    "μm": (1e-6, ("um", "micron", "microns")),
    "mm": (1e-3, ("millimetre", "millimetres", "millimeter", "millimeters")),
    "cm": (1e-2, ("centimetre", "centimetres", "centimeter", "centimeters")),
    "dm": (1e-1, ()),
    "m": (1.0, ("metre", "metres", "meter", "meters")),
    "in": (0.0254, ("inch", "inches", '"')),
    "ft": (0.3048, ("foot", "feet")),
}
_LENGTH_SYMBOLS = {name: symbol for symbol, (_, names) in _LENGTH_UNITS.items() for name in (symbol, *names)}
_RADIANS = {
    **dict.fromkeys(("°", "o", "deg", "degs", "degree", "degrees"), math.pi / 180),
    **dict.fromkeys(("rad", "rads", "radian", "radians"), 1.0),
    **dict.fromkeys(("'", "′", "arcmin"), math.pi / 10_800),
    **dict.fromkeys(('"', "′′", "''", "arcsec"), math.pi / 648_000),
    **dict.fromkeys(("rev", "revs", "turn", "turns"), math.tau),
    "mrad": 1e-3,
    "μrad": 1e-6,
    "urad": 1e-6,
    "gon": math.pi / 200,
}


def _normalised(unit: str) -> str:
    """A unit's name in lower case, with one form of each sign that Unicode has twice, such as micro."""
    return unicodedata.normalize("NFKC", unit).strip().casefold()


def length_symbol(unit: str) -> str | None:
    """The symbol of a unit of length, such as "in" for "Inches": μm, mm, cm, dm, m, in or ft. None for any other."""
    return _LENGTH_SYMBOLS.get(_normalised(unit))


def metres_per(unit: str) -> float | None:
    """The size in metres of a unit of length, given by its symbol or name in any case. None if it is not known."""
    symbol = length_symbol(unit)
    return _LENGTH_UNITS[symbol][0] if symbol else None


def radians_per(unit: str) -> float | None:
    """The size in radians of a unit of angle, such as "°", "rad", "arcsec" or "rev". None if it is not known."""
    return _RADIANS.get(_normalised(unit))
