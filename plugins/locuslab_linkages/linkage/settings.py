"""A linkage's keys."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from locuslab.plugin import (
    Angle,
    Coordinate,
    Flag,
    Group,
    Items,
    Length,
    Name,
    Named,
    Number,
    Reading,
    Setting,
    StudyError,
    Text,
    Values,
    Vector,
)

from ..model import GROUND
from ..settings import analysis_settings
from .lengths import Pair, is_offset, readings
from .reading import default_input, links_of, shapes_of, variables_of

MOST_JOINTS, MOST_LINKS, MOST_SLOTS = 200, 100, 50
MOST_LOOPS_SEARCHED = 6  # each loop multiplies the circuits, and the work of finding them


def _link_name(name: Any) -> Any:
    return GROUND if isinstance(name, str) and name.lower() == GROUND else name


@dataclass(frozen=True)
class _Reference(Text):
    """A name. TOML lets a key be a bare number, so that will do here too."""

    link: bool = False

    def tidy(self, stored: Any) -> Any:
        return (
            str(stored) if type(stored) is int and abs(stored) < 1e18 else _link_name(stored) if self.link else stored
        )


@dataclass(frozen=True, kw_only=True)
class _Links(Named):
    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, Mapping):
            if len(links := {_link_name(name): joints for name, joints in stored.items()}) < len(stored):
                raise StudyError("is given twice, in different letter case", GROUND)
            stored = links
        return super().tidy(stored)


@dataclass(frozen=True, kw_only=True)
class _ByDimension(Named):
    """A table keyed by dimensions, in which B-A is the length that the study may call A-B."""

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        signed = is_offset(key) and isinstance(self.item, Length)
        return _same(key, stored), Coordinate(0) if signed else self.item

    def read(self, stored: Any, reading: Reading) -> Values:
        if self.among and isinstance(stored, dict) and stored:
            names = self.among(reading.settings)
            stored = {_same(key, names): value for key, value in stored.items()}
        return super().read(stored, reading)


def _same(key: str, names: Collection[str]) -> str:
    pairs = set(map(Pair, readings(key)))
    return key if key in names else next((name for name in names if pairs & set(map(Pair, readings(name)))), key)


def _slides(p: Values) -> bool:
    return (p.input or default_input(links_of(p), variables_of(p))) in p.slots


def _role(label: str, help: str) -> Name:
    def moves(p: Values) -> bool:
        return bool(variables_of(p))

    return Name("", variables_of, optional=True, label=label, section="Input and output", help=help, shown=moves)


def linkage_settings(dimensions: Callable[[Values], Mapping[str, float]]) -> dict[str, Setting]:
    """Declare the settings of the general linkage."""
    drawn: dict[str, Any] = {"in_formulas": False, "shown": False}
    analysis = analysis_settings(lambda p: list(shapes_of(p)[1]), _slides, all_circuits=False)
    slot = {
        "joint": _Reference("", required=True),
        "on": _Reference(GROUND, link=True, required=True),
        "angle": Angle(0, required=True),
        "block": _Reference("", optional=True),
    }
    return {
        "joints": Named(
            {},
            Vector([0, 0], Coordinate(0), "xy"),
            most=MOST_JOINTS,
            required=True,
            help="Each joint's drawn position.",
            **drawn,
        ),
        "links": _Links(
            {},
            Items([], _Reference(""), most=MOST_JOINTS),
            most=MOST_LINKS,
            required=True,
            help="Each rigid link's joints. The link named ground is fixed.",
            **drawn,
        ),
        "slots": Named(
            {}, Group(slot), most=MOST_SLOTS, help="Each keeps a joint on a line that is fixed in a link.", **drawn
        ),
        "lengths": _ByDimension(
            {},
            Length(1),
            most=1000,
            in_formulas=False,
            implied=dimensions,
            section="Lengths",
            help="The distance between two joints of a link, or a slot's to the left of its link's first joint.",
        ),
        "input": _role("Choose the input", "The link or slot that drives. By default, the first link on the ground."),
        "output": _role("Choose an output", "The link or slot whose limits, transmission and time ratio are found."),
        "pose": Named(
            {},
            Number(0),
            among=variables_of,
            most=MOST_LINKS + MOST_SLOTS,
            optional=True,
            help="Where the linkage was left, if not as drawn: each link's angle in degrees, and each slot's travel.",
            **drawn,
        ),
        "pose_lengths": _ByDimension(
            {},
            Length(1),
            most=1000,
            optional=True,
            help="The stated lengths at which the pose was taken. It is carried from those to the present ones.",
            **drawn,
        ),
        "locked": Items(
            [], _Reference(""), most=1000, shown=False, help="The joints and lengths that dragging does not change."
        ),
        "traced": Items(
            [],
            Name("", lambda p: list(p.joints)),
            most=MOST_JOINTS,
            shown=False,
            help="The joints whose paths are drawn, beside the tracers'.",
        ),
        "search": Flag(
            True,
            label="Search for the other circuits",
            section="Analysis",
            purpose="view",
            help="The work grows steeply with the number of loops. Without it, only the drawn circuit is followed.",
        ),
        **analysis,
        "tolerances": _ByDimension(**vars(analysis["tolerances"])),
    }
