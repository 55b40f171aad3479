"""A linkage's keys."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from locuslab.plugin import (
    Angle,
    Coordinate,
    File,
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
    Values,
    Vector,
)

from ...model import GROUND
from ...settings import analysis_settings, centre_settings
from ...view.underlay import EXTENSIONS
from ..building.drives import is_driven
from ..building.lengths import Pair, is_offset, readings
from ..building.reading import input_of, shapes_of
from ..building.references import Reference, is_length, link_name, links_of, moving_links, variables_of
from .load_settings import LOADS, WEIGHTS
from .part_settings import INPUTS, MOST_PARTS, PARTS, several_inputs

MOST_JOINTS, MOST_LINKS, MOST_SLOTS = 200, 100, 50
MOST_LOOPS_SEARCHED = 8  # each loop can double the circuits, and nine loops can have more than a search can list


@dataclass(frozen=True, kw_only=True)
class _Links(Named):
    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, Mapping):
            if len(links := {link_name(name): joints for name, joints in stored.items()}) < len(stored):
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


def _moves(p: Values) -> bool:
    return bool(variables_of(p))


def _has_underlay(p: Values) -> bool:
    return p.underlay is not None


def _moving_joints(p: Values) -> list[str]:
    return [joint for joint in p.joints if joint not in links_of(p)[GROUND]]


_ROLES = {
    "input": Name(
        "",
        variables_of,
        optional=True,
        label="Choose the input",
        section="Input and output",
        shown=lambda p: _moves(p) and not is_driven(p),
        help="The link, slot or cylinder that drives. By default, the first cylinder or the first link on the ground.",
    ),
    "output": Name(
        "",
        lambda p: list(dict.fromkeys([*variables_of(p), *_moving_joints(p)])),
        or_measure=True,
        optional=True,
        label="Choose an output",
        section="Input and output",
        shown=_moves,
        help="The link, slot, point or measure whose limits, swing and time ratio are found.",
    ),
}

_VIEW: dict[str, Setting] = {
    "names": Flag(True, label="Show the links' names", help="One that would cover another label is left out."),
    **centre_settings(moving_links, _moves),
    "workspace": Name(
        "",
        _moving_joints,
        optional=True,
        label="Shade a point's workspace",
        shown=lambda p: p.workspace is not None or len(vars(p.drives)) > 1 or bool(several_inputs(p)),
        help="All that it can reach while the inputs keep within their limits.",
    ),
}

_UNDERLAY: dict[str, Setting] = {
    "underlay": File("", extensions=EXTENSIONS, label="Picture", help="An image, a DXF or an SVG to sketch over."),
    "underlay_at": Vector(
        [0, 0],
        Coordinate(0),
        "xy",
        label="Origin",
        help="Where an image's lower left corner is, or a drawing's origin.",
    ),
    "underlay_scale": Number(
        1,
        positive=True,
        label="Scale",
        help="The length of one of its pixels or units. The Scale Underlay tool sets this by two clicks.",
    ),
    "underlay_opacity": Number(0.5, 0.05, 1, label="Opacity", help="That of an image."),
}


_POINTS = Items([], Vector([0, 0], Coordinate(0), "xy"), most=1000, shown=False)
_TARGET = Group(
    {
        "points": _POINTS,
        "closed": Flag(False, shown=False),
        "poses": Items([], Vector([0, 0, 0], Number(0), ("x", "y", "angle")), most=1000, shown=False),
        "outline": _POINTS,
        "marks": _POINTS,
    },
    optional=True,
    label="Keep the target",
    section="Analysis",
    purpose="view",
    shown=lambda p: p.target is not None,
    help="The path, poses or marks for which it was designed. They change no result. Unticking removes them.",
)


def linkage_settings(dimensions: Callable[[Values], Mapping[str, float]]) -> dict[str, Setting]:
    """Declare the settings of the general linkage."""
    drawn: dict[str, Any] = {"in_formulas": False, "shown": False}
    analysis = analysis_settings(lambda p: list(shapes_of(p)[1]), lambda p: is_length(p, input_of(p)), False, is_driven)
    slot = {
        "joint": Reference("", required=True),
        "on": Reference(GROUND, link=True, required=True),
        "angle": Angle(0, required=True),
        "block": Reference("", optional=True),
        "radius": Coordinate(1, optional=True),
    }
    view = {key: replace(each, section="Analysis", purpose="view") for key, each in _VIEW.items()}
    underlay = {
        key: replace(
            each, section="Underlay", purpose="view", seldom_used=True, shown=key == "underlay" or _has_underlay
        )
        for key, each in _UNDERLAY.items()
    }
    return {
        "joints": Named(
            {},
            Vector([0, 0], Coordinate(0), "xy"),
            most=MOST_JOINTS,
            required=True,
            in_formulas=False,
            grid=True,
            section="Drawing",
            purpose="view",
            shown=lambda p: bool(vars(p.joints)),
            help="Each joint's drawn position. Stated lengths override the distances between them.",
        ),
        "links": _Links(
            {},
            Items([], Reference(""), most=MOST_JOINTS),
            most=MOST_LINKS,
            required=True,
            help="Each rigid link's joints. The link named ground is fixed.",
            **drawn,
        ),
        "slots": Named(
            {},
            Group(slot),
            most=MOST_SLOTS,
            help="Each keeps a joint on a line or an arc that is fixed in a link.",
            **drawn,
        ),
        **_ROLES,
        **INPUTS,
        **PARTS,
        **LOADS,
        "lengths": _ByDimension(
            {},
            Length(1),
            most=1000,
            in_formulas=False,
            implied=dimensions,
            section="Lengths",
            help="The distance between two joints of a link, or a slot's to the left of its link's first joint.",
        ),
        **WEIGHTS,
        "circles": Named(
            {},
            Length(1),
            among=lambda p: list(p.joints),
            in_formulas=False,
            section="Circles",
            purpose="view",
            shown=lambda p: bool(vars(p.circles)),
            hint="Draw one round a joint…",
            help="The radius of a wheel or a roller that is drawn round a joint. It changes no result.",
        ),
        "pose": Named(
            {},
            Number(0),
            among=variables_of,
            most=MOST_LINKS + MOST_SLOTS + MOST_PARTS,
            optional=True,
            help="Where the linkage was left, if not as drawn: each link's angle in degrees, and each other variable.",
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
            [], Reference(""), most=1000, shown=False, help="The joints and lengths that dragging does not change."
        ),
        "traced": Items(
            [],
            Name("", lambda p: list(p.joints)),
            most=MOST_JOINTS,
            shown=False,
            help="The joints whose paths are drawn, beside the tracers'.",
        ),
        "untraced": Items(
            [],
            Name("", lambda p: list(p.joints)),
            most=MOST_JOINTS,
            shown=False,
            help="The points that only give a link its outline, and whose paths are not drawn.",
        ),
        "search": Flag(
            True,
            label="Search for the other circuits",
            section="Analysis",
            purpose="view",
            help="The work grows steeply with the number of loops. Without it, only the drawn circuit is followed.",
        ),
        **analysis,
        **view,
        **underlay,
        "target": _TARGET,
        "tolerances": _ByDimension(**vars(analysis["tolerances"])),
    }
