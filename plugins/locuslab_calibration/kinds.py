"""The kinds of setting that only a calibration has."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from locuslab.plugin import (
    ANGLE,
    Angle,
    Group,
    HeldStudy,
    Named,
    Nested,
    Number,
    Overrides,
    Reading,
    Setting,
    StudyError,
    Values,
    Vector,
)

from .mechanisms import POSITION, ROTATION, outline_as_read, outline_of, unit_of
from .model.measurement import roles

_DEGREES = Angle(0).unit


def _in_unit(number: Number, unit: str) -> Number:
    """Return a number's declaration in another unit. Only an angle keeps the slider, which is in degrees."""
    own = {**vars(number), "unit": _DEGREES} if unit == ANGLE else {**vars(number), "unit": unit, "slider": None}
    return Number(**own)


@dataclass(frozen=True)
class OfInput(Number):
    """A number in the unit of the mechanism's input."""

    @property
    def dependent(self) -> bool:
        return True

    def resolved(self, p: Values) -> Setting:
        return _in_unit(self, unit_of(p, "input"))


@dataclass(frozen=True)
class OfOutput(OfInput):
    """A number in the unit of the first output."""

    def resolved(self, p: Values) -> Setting:
        return _in_unit(self, unit_of(p, "output"))


@dataclass(frozen=True, kw_only=True)
class InOwnUnits(Named):
    """A number for each of some parts, or a vector of numbers, in the unit that `unit` gives for the part's name."""

    unit: Callable[[Values, str], str]
    units: Mapping[str, str] = field(default_factory=dict)

    def resolved(self, p: Values) -> Setting:
        assert self.among
        return replace(self, units={name: self.unit(p, name) for name in self.among(p)})

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        item, unit = self.item, self.units.get(key, "")
        if isinstance(item, Vector):
            assert isinstance(item.item, Number)
            return key, replace(item, item=_in_unit(item.item, unit))
        assert isinstance(item, Number)
        return key, _in_unit(item, unit)


@dataclass(frozen=True, kw_only=True)
class Noise(InOwnUnits):
    """The standard deviation of each encoder, in that encoder's unit."""

    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, Mapping):
            stored = {
                str(key).lower() if str(key).lower() in ("input", "output") else key: stored[key] for key in stored
            }
        return super().tidy(stored)


@dataclass(frozen=True)
class MechanismStudy(Nested):
    """The drawing: a study of any type that offers a mechanism."""

    def read(self, stored: Any, reading: Reading) -> HeldStudy:
        study = super().read(stored, reading)
        outline_of(study)
        return study


@dataclass(frozen=True)
class BuiltMachine(Overrides):
    """A machine as built: the drawing with some settings overridden, but with the same parts."""

    def read(self, stored: Any, reading: Reading) -> HeldStudy:
        study = super().read(stored, reading)
        built, drawn = outline_of(study), outline_of(reading.settings[self.base])
        for own, other in (
            (built.inputs, drawn.inputs),
            (built.outputs, drawn.outputs),
            (built.variables, drawn.variables),
            (built.dimensions, drawn.dimensions),
        ):
            if len(own) != len(other) or (own is not built.dimensions and list(own) != list(other)):
                raise StudyError("must have the parts, the inputs and the outputs of the mechanism")
        return study


@dataclass(frozen=True, kw_only=True)
class BuiltMachines(Named):
    """Several machines as built, by name. Typed as "name: key = value", or with no name to get a numbered one."""

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        name, colon, changes = text.partition(":")
        if not colon and "=" in text:
            name, changes = (
                next(name for k in range(1, len(stored) + 2) if (name := f"Variant {k}") not in stored),
                text,
            )
        return {**stored, name.strip(): self.item.from_text(changes)}


@dataclass(frozen=True)
class PlanTable(Group):
    """The `[plan]` table. It has a list of poses or a pool, and setting either takes the other out."""

    def read(self, stored: Any, reading: Reading) -> Values:
        if isinstance(stored, dict) and {"poses", "pool"} <= stored.keys():
            raise StudyError("has both poses and a pool; keep one")
        plan = super().read(stored, reading)
        if plan.pool.stop is not None and plan.pool.start is None:
            raise StudyError("is missing, though there is a stop", "pool.start")
        return plan

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        rival = {"poses": "pool", "pool": "poses"}.get(path[0].lower()) if path and value is not None else None
        if rival and isinstance(stored, dict):
            stored = {key: part for key, part in stored.items() if key != rival}
        return super().replaced(stored, path, value)


@dataclass(frozen=True)
class PoolTable(Group):
    """The `[plan.pool]` table. Removing its start removes its stop too."""

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        table = super().replaced(stored, path, value)
        if [part.lower() for part in path] == ["start"] and value is None:
            table.pop("stop", None)
        return table


def encoders(p: Values) -> list[str]:
    """Return the names under which noise may be stated."""
    return list(dict.fromkeys(["input", "output", POSITION, ROTATION, *roles(outline_as_read(p))]))
