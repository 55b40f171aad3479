"""The setting for the times at which a motion is sampled."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .compound import Group
from .lists import Items
from .single import Number, Reading, Setting

MOST_SAMPLES = 100_000

_TIME = Number(0, 0, 1e9, unit="s")
_SPACED = Group(
    settings={
        "stop": replace(_TIME, default=1, positive=True, required=True),
        "count": Number(51, 2, MOST_SAMPLES, whole=True, required=True),
    }
)
_LISTED = Items([], _TIME, least=1, most=MOST_SAMPLES)


@dataclass(frozen=True)
class Times(Setting):
    """A setting for the samples' times: a list, or {stop, count} from zero. It is read as a tuple of seconds."""

    def tidy(self, stored: Any) -> Any:
        return _form(stored).tidy(stored)

    def read(self, stored: Any, reading: Reading) -> tuple[float, ...]:
        if not isinstance(stored, Mapping):
            return _LISTED.read(stored, reading)
        spaced = _SPACED.read(stored, reading)
        return tuple(np.linspace(0, spaced.stop, int(spaced.count)).tolist())

    def from_text(self, text: str) -> Any:
        if found := re.fullmatch(r"(.+)\buntil\b(.+)", text, re.IGNORECASE):
            return {"stop": _TIME.from_text(found[2]), "count": _TIME.from_text(found[1])}
        return _LISTED.from_text(text)

    def to_text(self, stored: Any) -> str:
        if isinstance(stored, Mapping):
            return f"{stored['count']} until {_TIME.to_text(stored['stop'])}"
        return ", ".join(map(_TIME.to_text, stored))

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        return _form(stored).part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        return _form(stored).replaced(stored, path, value) if path else self.tidy(value)


def _form(stored: Any) -> Setting:
    return _SPACED if isinstance(stored, Mapping) else _LISTED
