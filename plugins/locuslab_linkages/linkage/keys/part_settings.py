"""The keys of a machine's cylinders, gears, inputs and drives."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from locuslab.plugin import (
    Angle,
    Coordinate,
    DriveLaw,
    Drives,
    Flag,
    Group,
    Length,
    Named,
    Number,
    Reading,
    Setting,
    StudyError,
    TableFile,
    Times,
    Values,
    Vector,
)

from ...model import GROUND, TIME
from ..building.designing import mechanism_of
from ..building.drives import is_driven, table_columns
from ..building.inputs import inputs_of, limits_of, position_of
from ..building.reading import input_of
from ..building.references import Reference, is_length, pair_setting, variables_of

MOST_PARTS = 50

_MOTION, _DRIVES = "Input and output", "Drives in time"
_FARTHEST_TURN = 36_000  # degrees


@dataclass(frozen=True)
class Part(Group):
    """A table of which the form shows only the keys that `matter` to it, given what it has stored."""

    matter: Callable[[Mapping[str, Any]], Sequence[str]] = field(default=lambda stored: (), kw_only=True)

    @cached_property
    def _hidden(self) -> dict[str, Setting]:
        return {key: replace(setting, shown=False) for key, setting in self.settings.items()}

    def members(self, stored: Mapping[str, Any]) -> Mapping[str, Setting]:
        return self._hidden | {key: self.settings[key] for key in self.matter(stored)}


def parts(item: Group, help: str, **options: Any) -> Named:
    """Declare a table of parts that the sketching tools add."""
    return Named({}, item, most=MOST_PARTS, in_formulas=False, purpose="view", help=help, **options)


def _position(p: Values, name: str) -> Number:
    """A number for an input's position from the drawn pose, in its own unit."""
    return Coordinate(0) if is_length(p, name) else Angle(0, -_FARTHEST_TURN, _FARTHEST_TURN)


@dataclass(frozen=True)
class _Span(Vector):
    """Two different positions of an input."""

    names: Sequence[str] = ("from", "to")

    def read(self, stored: Any, reading: Reading) -> tuple[Any, ...]:
        start, end = super().read(stored, reading)
        if abs(end - start) <= 1e-9 * max(abs(start), abs(end)):
            raise StudyError(f"must run from one position to another, and both are {start:g}")
        return start, end


@dataclass(frozen=True)
class _Stroke(_Span):
    @property
    def dependent(self) -> bool:
        return True

    def resolved(self, p: Values) -> Setting:
        return replace(self, item=_position(p, input_of(p)))


@dataclass(frozen=True, kw_only=True)
class _ByInput(Named):
    """A table with a position, or a span of them, for each of some inputs, in that input's unit."""

    in_formulas: bool = False
    items: Callable[[Values, str], Setting]
    settings: Values | None = field(default=None, compare=False)

    def resolved(self, p: Values) -> Setting:
        return replace(self, settings=p)

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        known = self.settings is not None and key in variables_of(self.settings)
        return key, self.items(self.settings, key) if self.settings is not None and known else self.item


def _slider(p: Values, name: str) -> Setting:
    """An input's position, with a slider that ends at its limits."""
    with suppress(LookupError):  # the parts are checked against each other only when all are read
        if limits := limits_of(p, name):
            low, high = (float(f"{position_of(p, name, end):.4g}") for end in limits)
            return replace(_position(p, name), slider=(low, high))
    return _position(p, name)


def several_inputs(p: Values) -> list[str]:
    """Return the inputs in the order of the variables, if there are several and no drives move them."""
    inputs = [] if is_driven(p) else inputs_of(p, mechanism_of(p).structure)
    return [name for name in variables_of(p) if name in inputs and len(inputs) > 1]


def _gear_keys(stored: Mapping[str, Any]) -> Sequence[str]:
    return ("ratio", "belt", "radius", "tension") if stored.get("belt") else ("ratio", "pressure_angle", "belt")


_CYLINDER = Group(
    {
        "joints": pair_setting(),
        "closed": Length(1, optional=True, label="Closed length", help="From eye to eye. By default, as it is drawn."),
        "stroke": Length(1, optional=True, help="How far it extends. Without one, only the links limit it."),
    },
    label="Cylinder",
)
_GEAR = Part(
    {
        "links": pair_setting(link=True),
        "carrier": Reference(GROUND, link=True, shown=False),
        "ratio": Number(
            -1,
            -1e6,
            1e6,
            required=True,
            slider=(-4, 4),
            help="The second's turn for each of the first's, such as -18/24: negative for external gears. For a rack, "
            "its travel for each radian, which is the pinion's pitch radius.",
        ),
        "pressure_angle": Angle(20, 0, 45, slider=None, label="Pressure", help="The teeth's pressure angle."),
        "belt": Flag(False, label="It is a belt or a chain", help="With a negative ratio, the belt is crossed."),
        "radius": Length(1, optional=True, label="First pulley's radius", help="Its pitch radius."),
        "tension": Number(0, 0, unit="N", help="That of the slack side, which both sides add to the bearings' loads."),
    },
    label="Gears",
    matter=_gear_keys,
)

PARTS: dict[str, Setting] = {
    "cylinders": parts(_CYLINDER, "Each runs from eye to eye, and its variable is that length."),
    "gears": parts(_GEAR, "Each makes two links, or a link and a slot, move in proportion."),
}

INPUTS: dict[str, Setting] = {
    "stroke": _Stroke(
        [-30, 30],
        optional=True,
        label="Limit it to a working stroke",
        section=_MOTION,
        purpose="view",
        shown=lambda p: bool(variables_of(p)) and not is_driven(p),
        help="The range of the input that is used, counted from the drawn pose. Drag its ends in the viewport.",
    ),
    "limits": _ByInput(
        {},
        _Span([-90, 90]),
        items=lambda p, name: _Span([-90, 90], _position(p, name)),
        among=variables_of,
        section="Limits of the inputs",
        purpose="view",
        seldom_used=True,
        shown=lambda p: bool(vars(p.limits) or several_inputs(p)),
        hint="Limit an input…",
        help="How far an input may go from the drawn pose. A cylinder's own stroke limits it too.",
    ),
    "inputs": _ByInput(
        {},
        Number(0),
        items=_slider,
        among=variables_of,
        implied=lambda p: dict.fromkeys(several_inputs(p), 0.0),
        section="Inputs",
        purpose="view",
        help="Each input's position from the drawn pose. The curve is that of one, with the others held here.",
    ),
    "drives": Drives(
        {},
        DriveLaw("0", (TIME,), angle_unit="deg"),
        sliding=lambda p: [*p.slots, *p.cylinders],
        among=variables_of,
        in_formulas=False,
        section=_DRIVES,
        purpose="view",
        seldom_used=True,
        hint="Drive an input…",
        help="One for each freedom: a link's turn, a slot's travel or a cylinder's extension, from the drawn pose. "
        "Type a formula in t, such as 30*t deg, or a smooth step, such as to 30 from 0 until 2. "
        "An angle is in degrees, unless its formula ends in rad.",
    ),
    "drive_table": TableFile(
        "",
        table_columns,
        label="Drive table",
        section=_DRIVES,
        purpose="view",
        seldom_used=True,
        help="A column t of seconds from 0, and a column for each input that it drives, headed by the input's name.",
    ),
    "times": Times(
        {"stop": 2, "count": 41},
        optional=True,
        label="Choose the times",
        section=_DRIVES,
        purpose="view",
        seldom_used=True,
        shown=is_driven,
        help="The samples, in seconds: a list, or so many from zero until an end, such as 41 until 2. By default they "
        "are the table's, or run until the last smooth step ends, or else for 2 s.",
    ),
}
