"""The kinds of setting that only a chain has."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Interval,
    Named,
    Number,
    Reading,
    Setting,
    Text,
    Values,
    check_key,
    mechanics,
)

from .model.chain import PRISMATIC
from .model.parts import joint_types


@dataclass(frozen=True)
class Key(Text):
    """A name by which other settings refer to a part."""

    def read(self, stored: Any, reading: Reading) -> str:
        check_key(name := super().read(stored, reading))
        return name


@dataclass(frozen=True)
class InUnits(Number):
    """A number whose unit has the study's length unit in it, or the metre if the study has none that is known."""

    def read(self, stored: Any, reading: Reading) -> float:
        if isinstance(stored, str) and not mechanics.metres_per(reading.length_unit):
            reading = replace(reading, length_unit="m")
        return super().read(stored, reading)


@dataclass(frozen=True, kw_only=True)
class _ByJoint(Named):
    """A table by the joints' names, whose parts are lengths for the slides and angles for the others."""

    slides: Mapping[str, float] = field(default_factory=dict)
    """A round length, to suit the chain's size, for each slide."""

    def resolved(self, p: Values) -> Setting:
        size = float(np.ptp([joint.at for joint in p.joints] or [[0]], axis=0).max()) or 1.0
        reach = 10.0 ** round(math.log10(size / 4))
        return replace(self, slides={name: reach for name, kind in joint_types(p).items() if kind == PRISMATIC})


@dataclass(frozen=True, kw_only=True)
class Offsets(_ByJoint):
    """A setting for the drives' offsets, each in the unit of its joint and with a slider to suit."""

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        reach, unit = (self.slides[key], LENGTH) if key in self.slides else (math.pi, "rad")
        return key, InUnits(0, unit=unit, slider=(-reach, reach))


@dataclass(frozen=True, kw_only=True)
class Limits(_ByJoint):
    """A setting for the two ends of each joint's travel, in degrees or in the length unit."""

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        if not (reach := self.slides.get(key)):
            return key, self.item
        return key, Interval([-reach, reach], InUnits(0, unit=LENGTH))

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        return super().added(stored, text) if "=" in text else {**stored, text: self.part(stored, text)[1].default}
