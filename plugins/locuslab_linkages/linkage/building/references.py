"""The names by which a linkage's settings refer to its parts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab.plugin import StudyError, Text, Values, Vector, suggestion

from ...model import GROUND, unknowns


def link_name(name: Any) -> Any:
    """Return a link's name, with the ground's in its proper letter case."""
    return GROUND if isinstance(name, str) and name.lower() == GROUND else name


@dataclass(frozen=True)
class Reference(Text):
    """A name. TOML lets a key be a bare number, so that will do here too."""

    link: bool = False

    def tidy(self, stored: Any) -> Any:
        if type(stored) is int and abs(stored) < 1e18:
            return str(stored)
        return link_name(stored) if self.link else stored


def pair_setting(link: bool = False) -> Vector:
    """Declare the two joints, or the two links, between which a part acts."""
    return Vector(["", ""], Reference("", link=link), ("first", "second"), required=True, shown=False)


def check_known(name: str, names: Collection[str], kind: str, key: str) -> None:
    """Raise `StudyError` under `key` unless a name is among those of its kind."""
    if name not in names:
        raise StudyError(f"there is no {kind} {name!r}{suggestion(name, names)}", key)


def links_of(p: Values) -> dict[str, Sequence[str]]:
    """Return the joints of each link, the ground included."""
    return {GROUND: (), **vars(p.links)}


def moving_links(p: Values) -> list[str]:
    """Return the names of the links other than the ground."""
    return [name for name in p.links if name != GROUND]


def variables_of(p: Values) -> Sequence[str]:
    """Return the names of the links, slots and cylinders that are variables."""
    return unknowns(p.links, vars(p.slots), p.cylinders)


def is_length(p: Values, name: str) -> bool:
    """Tell whether a variable is a slot's travel or a cylinder's length, and not an angle."""
    return name in p.slots or name in p.cylinders


def check_ends(p: Values, joints: Sequence[str], key: str) -> None:
    """Raise `StudyError` unless a part's two ends are joints that can move apart, at different places."""
    for joint in joints:
        check_known(joint, vars(p.joints), "joint", key)
        if not any(joint in own for own in vars(p.links).values()):
            raise StudyError(f"{joint} is on no link", key)
    first, second = joints
    if shared := [name for name, own in vars(p.links).items() if first in own and second in own]:
        raise StudyError(f"{first} and {second} are both on {shared[0]}; its ends must be on different links", key)
    if p.joints[first] == p.joints[second]:
        raise StudyError(f"{first} and {second} are at one place, so it has no direction", key)
