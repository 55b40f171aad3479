"""The units that a table may state, in its header or beside a number."""

import math
import re
import unicodedata

from locuslab.errors import StudyError, excerpt

ANGLES = {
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
LENGTHS = {
    **dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    **dict.fromkeys(("mm", "millimetre", "millimetres", "millimeter", "millimeters"), 1e-3),
    **dict.fromkeys(("μm", "um", "micron", "microns"), 1e-6),
    **dict.fromkeys(("in", "inch", "inches", '"'), 0.0254),
    "cm": 1e-2,
    "ft": 0.3048,
}


def plain(text: str) -> str:
    """In lower case, with one form of each sign and each kind of space."""
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text))
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).casefold().split())


def is_unit(word: str) -> bool:
    return word in ANGLES or word in LENGTHS


def factor(stated: str, angular: bool, own: str) -> float:
    """From a stated unit to radians, or else to the unit `own`. An angle with none is in degrees."""
    stated, own = stated.removeprefix("in ").rstrip("."), plain(own)
    if angular:
        if stated and stated not in ANGLES:
            hint = "" if stated.isascii() else ", or save the file as UTF-8 if its encoding has garbled a degree sign"
            raise StudyError(f"{excerpt(stated)} is not a unit of angle that is known; use deg or rad{hint}")
        return ANGLES[stated or "°"]
    if stated in LENGTHS and own in LENGTHS:
        return LENGTHS[stated] / LENGTHS[own]
    if stated in ("", own) or (not own and stated in LENGTHS):
        return 1.0
    bare, wanted = (re.sub(r"[ *·⋅.-]", "", each) for each in (stated, own))
    if wanted and bare in (wanted, f"k{wanted}"):
        return 1.0 if bare == wanted else 1000.0
    raise StudyError(f"{excerpt(stated)} cannot be converted to {own or 'the unit of the study'}")
