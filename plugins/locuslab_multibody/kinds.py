"""The kinds of setting that only a chain has."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from locuslab.plugin import (
    Group,
    Items,
    Named,
    Number,
    Reading,
    Setting,
    Text,
    Values,
    check_key,
)

from .model.chain import PRISMATIC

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


@dataclass(frozen=True)
class Key(Text):
    """A name by which other settings refer to a part."""

    def read(self, stored: Any, reading: Reading) -> str:
        check_key(name := super().read(stored, reading))
        return name


@dataclass(frozen=True, kw_only=True)
class Offsets(Named):
    """A setting for the drives' offsets, each in the unit of its joint and with a slider to suit."""

    slides: Mapping[str, float] = field(default_factory=dict)

    def resolved(self, p: Values) -> Setting:
        size = float(np.ptp([joint.at for joint in p.joints] or [[0]], axis=0).max()) or 1.0
        reach = 10.0 ** round(math.log10(size / 4))
        return replace(self, slides={joint.name: reach for joint in p.joints if joint.type == PRISMATIC})

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        reach, unit = (self.slides[key], "m") if key in self.slides else (math.pi, "rad")
        return key, Number(0, unit=unit, slider=(-reach, reach))
