"""The units that a table may state, in its header or beside a number."""

import re
import unicodedata
from functools import lru_cache

from locuslab.errors import StudyError, excerpt
from locuslab.mechanics import metres_per, radians_per

_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "min": 60.0}


def plain(text: str) -> str:
    """Return text in lower case, with one form of each sign and each kind of space."""
    text = unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text))
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).casefold().split())


def is_unit(word: str) -> bool:
    """Return whether a word is a known unit of length or angle."""
    return bool(radians_per(word) or metres_per(word))


@lru_cache(maxsize=256)
def factor(stated: str, angular: bool, own: str) -> float:
    """Return the factor from a stated unit to radians, or for a length to the unit `own`.

    An angle with no stated unit is in degrees.
    """
    stated, own = stated.removeprefix("in ").rstrip("."), plain(own)
    if angular:
        if not (radians := radians_per(stated or "°")):
            hint = "" if stated.isascii() else ", or save the file as UTF-8 if its encoding has garbled a degree sign"
            raise StudyError(f"{excerpt(stated)} is not a unit of angle that is known; use deg or rad{hint}")
        return radians
    stated_metres, own_metres = metres_per(stated), metres_per(own)
    if stated_metres and own_metres:
        return stated_metres / own_metres
    if own == "s" and stated in _SECONDS:
        return _SECONDS[stated]
    if stated in ("", own) or (not own and stated_metres):
        return 1.0
    bare, wanted = (re.sub(r"[ *·⋅.-]", "", each) for each in (stated, own))
    if wanted and bare in (wanted, f"k{wanted}"):
        return 1.0 if bare == wanted else 1000.0
    if wanted == "nm" and bare.startswith("n") and (arm := metres_per(bare[1:])):
        return arm
    raise StudyError(f"{excerpt(stated)} cannot be converted to {own or 'the unit of the study'}")
