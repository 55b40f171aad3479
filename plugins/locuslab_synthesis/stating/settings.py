"""The keys of a synthesis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from locuslab.plugin import (
    LENGTH,
    Adjusts,
    Angle,
    Choice,
    Choices,
    Coordinate,
    File,
    Flag,
    Formula,
    Group,
    Items,
    Length,
    Name,
    Named,
    Nested,
    Number,
    Reading,
    Setting,
    Values,
    Vector,
    split_list,
)

from ..families import FAMILIES

MOST_TARGETS = 200
SKETCH = "sketch"
"""The family of a linkage that the user has sketched."""
PINS = "OABQ"
"""A four-bar's pins, from the input's pivot round to the other."""

_LIST = Items([], Number(0), most=MOST_TARGETS)
_POINT = Vector([0, 0], Coordinate(0), "xy")
_BOX = Vector([[0, 100], [0, 100]], Vector([0, 100], Coordinate(0), ("from", "to")), "xy", optional=True)


@dataclass(frozen=True)
class _FullTurn(Flag):
    """A flag that, unless it is stated, is true of a closed path and of a swing."""

    @property
    def dependent(self) -> bool:
        return True

    def read(self, stored: Any, reading: Reading) -> bool:
        p = reading.settings
        return (p.task == "path" and p.closed) or p.task == "swing" if stored is None else super().read(stored, reading)


@dataclass(frozen=True)
class _OfTarget(Number):
    """A number in the targets' unit: degrees for a turning output, and otherwise a length."""

    @property
    def dependent(self) -> bool:
        return True

    def resolved(self, p: Values) -> Number:
        turns = p.task in ("function", "swing") and p.output == "turn"
        members: dict[str, Any] = vars(self) | {"unit": "°" if turns else LENGTH}
        return Number(**members)


@dataclass(frozen=True)
class _Numbers(Setting):
    """A list of numbers, which is typed in one line."""

    def tidy(self, stored: Any) -> Any:
        return _LIST.tidy(stored)

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        return _LIST.part(stored or [], key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        return _LIST.replaced(stored or [], path, value)

    def read(self, stored: Any, reading: Reading) -> tuple[float, ...]:
        return _LIST.read(stored, reading)

    def from_text(self, text: str) -> list[Any]:
        return [Number(0).from_text(part) for part in split_list(text) if part]

    def to_text(self, stored: Any) -> str:
        return ", ".join(map(Number(0).to_text, stored))


def _for(*kinds: str) -> Callable[[Values], bool]:
    return lambda p: p.task in kinds


def _has_formula(p: Values) -> bool:
    return p.task == "function" and p.formula is not None


def numbers_targets(p: Values) -> bool:
    """Tell whether the user has listed the targets, so that each has a number."""
    return p.task != "swing" and not _has_formula(p)


def _joints(p: Values) -> list[str]:
    return list(p.linkage.settings.joints) if p.linkage else []


def _grid(item: Vector, **more: Any) -> Items:
    return Items([], item, most=MOST_TARGETS, grid=True, **more)


_TASK: dict[str, Setting] = {
    "task": Choice(
        "path",
        ("path", "poses", "function", "swing"),
        labels=("Follow a path", "Guide a body", "Follow a function", "Swing to and fro"),
        label="It must",
        help="What the linkage is for.",
    ),
    "points": _grid(_POINT, shown=_for("path"), help="The points that a tracer passes, in order."),
    "closed": Flag(False, label="The path is closed", shown=_for("path"), help="After the last point comes the first."),
    "timing": _Numbers(
        [],
        optional=True,
        label="Set the timing",
        shown=_for("path", "poses"),
        help="The input's turn in degrees from the first target to each.",
    ),
    "poses": _grid(
        Vector([0, 0, 0], Number(0), ("x", "y", "angle")),
        shown=_for("poses"),
        help="Where a frame on the body is, in order, with its angle in degrees.",
    ),
    "outline": _grid(_POINT, shown=_for("poses"), help="The body's corners in its own frame. They change no result."),
    "output": Choice(
        "turn",
        ("turn", "slide"),
        labels=("Turns", "Slides"),
        shown=_for("function", "swing"),
        help="A sliding output is a slider-crank's, and its values are lengths.",
    ),
    "pairs": _grid(
        Vector([0, 0], Number(0), ("input", "output")),
        shown=lambda p: p.task == "function" and p.formula is None,
        help="The input's turn in degrees and the output's turn or travel, both from the first pair.",
    ),
    "formula": Formula(
        "log10(x)",
        ("x",),
        optional=True,
        label="Use a formula",
        shown=_for("function"),
        help="A function of x, in place of the pairs. It is scaled to the input's and the output's turn.",
    ),
    "domain": Vector([1, 2], Number(0), ("from", "to"), label="x", shown=_has_formula, help="The range of x."),
    "input_turn": Angle(60, -355, 355, label="Input", shown=_has_formula, help="Its turn over the range of x."),
    "swing": _OfTarget(
        60,
        slider=(-180, 180),
        label="Swing",
        shown=lambda p: p.task == "swing" or _has_formula(p),
        help="The output's whole turn, or its whole travel if it slides.",
    ),
    "time_ratio": Number(
        1,
        0.1,
        10,
        slider=(1, 3),
        shown=_for("swing"),
        help="The time of the stroke out over that of the stroke back, at a steady input.",
    ),
    "tracer": Name(
        "",
        _joints,
        optional=True,
        label="Choose the tracer",
        shown=lambda p: p.linkage is not None and p.task in ("path", "poses"),
        help="The joint of your linkage that must pass the targets. By default, the first whose path is drawn.",
    ),
    "drawing": File(
        "",
        extensions=(".dxf", ".svg"),
        label="DXF or SVG",
        section="From a DXF or SVG",
        shown=_for("path", "poses"),
        help="A DXF or an SVG drawing to work over. While there are no points, its longest curve is the path.",
    ),
}

_BOUNDS: dict[str, Setting] = {
    "full_turn": _FullTurn(
        None,
        label="The input turns fully",
        shown=lambda p: p.task != "swing",
        help="As a motor's crank does. Otherwise it may rock.",
    ),
    "least_transmission": Angle(
        30,
        0,
        89,
        slider=(0, 80),
        label="Least transmission",
        help="The least angle at every dyad, over the motion that is used.",
    ),
    "shortest_link": Length(10, optional=True, help="The least distance between two pins of a link."),
    "longest_link": Length(100, optional=True, help="The greatest distance between two joints of a link."),
    "pivot_region": replace(_BOX, label="Keep the pivots in a region", help="The box for the ground's pins."),
    "pin_region": replace(
        _BOX,
        label="Keep the moving pins in a region",
        help="With poses, the box for the body's pins in the first pose. Otherwise all moving pins stay in it.",
    ),
}

_TOLERANCES: dict[str, Setting] = {
    "tolerance": _OfTarget(
        1,
        positive=True,
        optional=True,
        label="On every target",
        help="How far a target may be missed.",
    ),
    "tolerances": Named(
        {},
        _OfTarget(1, positive=True),
        in_formulas=False,
        most=MOST_TARGETS,
        shown=numbers_targets,
        hint="One target's, as in 3 = 0.5",
        help="A target's own tolerance, by its number from 1.",
    ),
    "angle_tolerance": Angle(
        1,
        positive=True,
        slider=(0.1, 20),
        optional=True,
        label="On the body's angle",
        shown=_for("poses"),
        help="How far each pose's angle may be missed.",
    ),
    "link_tolerance": Length(
        0.1,
        optional=True,
        label="On the links as made",
        help="Each candidate is also tried with its dimensions off by this much, in the worst directions.",
    ),
}

SETTINGS: dict[str, Setting] = {
    **{key: replace(each, section=each.section or "Task") for key, each in _TASK.items()},
    "families": Choices(
        ["fourbar"],
        tuple(FAMILIES),
        labels=[family.title for family in FAMILIES.values()],
        section="Linkages",
        shown=lambda p: p.linkage is None and not (p.task in ("function", "swing") and p.output == "slide"),
        help="The kinds of linkage to search.",
    ),
    **{key: replace(each, section="Bounds") for key, each in _BOUNDS.items()},
    **{key: replace(each, section="Tolerances") for key, each in _TOLERANCES.items()},
    "seed": Number(
        0,
        0,
        2**31,
        whole=True,
        slider=(0, 20),
        section="Search",
        seldom_used=True,
        help="The same seed always gives the same candidates. Another may find others.",
    ),
    "linkage": Nested(
        {},
        lambda problem: isinstance(problem, Adjusts),
        optional=True,
        shown=False,
        help="A sketched linkage, which is fitted in place of the families.",
    ),
    "chosen": Group(
        {
            "family": Choice("fourbar", (*FAMILIES, SKETCH), required=True),
            "joints": Named({}, _POINT, in_formulas=False),
            "turns": _Numbers([], required=True),
            "start": Number(0, optional=True),
        },
        optional=True,
        shown=False,
        help="The linkage that was chosen, at the first target. It is fitted again after each edit.",
    ),
    "pivots": Vector(
        [[0, 0], [1, 0]],
        _POINT,
        ("input", "other"),
        optional=True,
        shown=False,
        help="With three to five poses, show the exact four-bar whose ground pivots are nearest these places.",
    ),
    "mapped": Choice(
        "q", tuple(PINS.lower()), shown=False, help="With three poses, the pin whose sound places are shaded."
    ),
}
