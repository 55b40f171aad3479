"""The four-bar, the slider-crank and the five six-bars. Each is driven by the link O-A."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from .plane import Planar
from .steps import Corner, Dyad, Numbers, Pivot, Places, Slider, Step, Tetrad

GROUND, INPUT, TRACER = "ground", "crank", "P"


@dataclass(frozen=True, eq=False)
class Family:
    """One kind of linkage."""

    name: str
    title: str
    links: Mapping[str, str]
    """Each link's pins, a letter each."""
    steps: tuple[Step, ...]
    carrier: str
    """The floating link that carries a tracer or a body."""
    output: str
    """The link that turns on the ground furthest from the input, or the slot."""
    makes_functions: bool = True
    """Whether its output can do more than a four-bar's."""

    @cached_property
    def free(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.free)

    @cached_property
    def held(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.held)

    @property
    def slides(self) -> bool:
        """Whether its output is a slot."""
        return self.output not in self.links

    @property
    def loops(self) -> int:
        return len(self.links) // 2 - 1

    def construct(self, n: Numbers, angle: Any) -> tuple[Places, list[Any]]:
        """Return a shape's pins with its crank at an angle, and the sines of its transmission angles."""
        places = {"O": Planar(0.0, 0.0), "A": Planar.at(angle)}
        return places, [sine for step in self.steps for sine in step.place(n, places)]

    def axis(self, link: str) -> tuple[str, str]:
        """Return the two pins whose line gives a link its direction."""
        return self.links[link][0], self.links[link][1]

    def members(self, traced: bool) -> dict[str, str]:
        """Return each link's joints, perhaps with the tracer."""
        return {link: pins + TRACER * (traced and link == self.carrier) for link, pins in self.links.items()}

    def spans(self, traced: bool) -> Iterator[tuple[str, str]]:
        """Yield each two joints of one link."""
        return (pair for joints in self.members(traced).values() for pair in combinations(joints, 2))

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


def _named(name: str) -> Family:
    return FAMILIES[name]


_FIRST_LOOP = Pivot("Q", on_axis=True), Dyad("B", "A", "Q")
FOURBAR = Family(
    "fourbar",
    "Four-bar",
    {GROUND: "OQ", INPUT: "OA", "coupler": "AB", "rocker": "QB"},
    _FIRST_LOOP,
    "coupler",
    "rocker",
)
FAMILIES = {
    family.name: family
    for family in (
        FOURBAR,
        Family(
            "slider-crank",
            "Slider-crank",
            {GROUND: "O", INPUT: "OA", "rod": "AB", "block": "B"},
            (Slider("B", "A"),),
            "rod",
            "slide",
        ),
        Family(
            "watt-1",
            "Watt I",
            {GROUND: "OQ", INPUT: "OA", "coupler": "ABC", "rocker": "QBD", "carrier": "CE", "stay": "DE"},
            (*_FIRST_LOOP, Corner("C", "A", "B"), Corner("D", "Q", "B"), Dyad("E", "C", "D")),
            "carrier",
            "rocker",
            makes_functions=False,
        ),
        Family(
            "watt-2",
            "Watt II",
            {GROUND: "OQR", INPUT: "OA", "coupler": "AB", "rocker": "QBC", "carrier": "CD", "follower": "RD"},
            (*_FIRST_LOOP, Corner("C", "Q", "B"), Pivot("R"), Dyad("D", "C", "R")),
            "carrier",
            "follower",
        ),
        Family(
            "stephenson-1",
            "Stephenson I",
            {GROUND: "OQ", INPUT: "OAC", "coupler": "AB", "rocker": "QBD", "carrier": "CE", "stay": "DE"},
            (*_FIRST_LOOP, Corner("C", "O", "A"), Corner("D", "Q", "B"), Dyad("E", "C", "D")),
            "carrier",
            "rocker",
            makes_functions=False,
        ),
        Family(
            "stephenson-2",
            "Stephenson II",
            {GROUND: "OQ", INPUT: "OA", "plate": "ABC", "lower": "BD", "upper": "CE", "rocker": "QDE"},
            (Pivot("Q", on_axis=True), Tetrad()),
            "lower",
            "rocker",
        ),
        Family(
            "stephenson-3",
            "Stephenson III",
            {GROUND: "OQR", INPUT: "OA", "coupler": "ABC", "rocker": "QB", "carrier": "CD", "follower": "RD"},
            (*_FIRST_LOOP, Corner("C", "A", "B"), Pivot("R"), Dyad("D", "C", "R")),
            "carrier",
            "follower",
        ),
    )
}
