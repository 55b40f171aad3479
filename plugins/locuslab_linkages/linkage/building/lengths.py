"""Each link's dimensions, from its drawn joints and the lengths that the study states.

A link of k joints has 2k - 3 of them: its first two joints' distance, and two for each further joint. They are the
stated ones as far as those go, and otherwise distances from the first two joints. A joint that is drawn in line with
those two has only one, and stays in line.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from locuslab.plugin import StudyError, suggestion

from ...model import GROUND, LinkShape, Placement, offset_of
from ...model.plane import cross
from ...model.shapes import place

Pair = frozenset[str]

_IN_LINE = 1e-7  # of the distances; a flatter triangle's height is lost in the rounding of its sides
_SAME = 1e-9


class StatedLength(NamedTuple):
    """An entry of a study's `[lengths]`."""

    key: str
    length: float


def is_offset(key: str) -> bool:
    """Return whether a key names a slot's offset and not a distance."""
    return key.endswith(offset_of(""))


def readings(key: str) -> Iterator[tuple[str, str]]:
    """Each way to read a key as two names round a dash. A name may have dashes of its own."""
    return ((key[: dash.start()].strip(), key[dash.end() :].strip()) for dash in re.finditer("[-–−]", key))


def pair_of(key: str, links: Mapping[str, Sequence[str]]) -> Pair:
    """Return the two joints that a key such as "A-B" names. Raises `StudyError` unless they are of one link."""
    pairs = {Pair(pair) for pair in readings(key) if any(pair[0] in own and pair[1] in own for own in links.values())}
    if len(pairs) == 1 and len(pair := pairs.pop()) == 2:
        return pair
    known = [f"{a}-{b}" for own in links.values() for k, a in enumerate(own[:8]) for b in own[k + 1 : 8]]
    raise StudyError(f"is not two joints of one link{suggestion(key, known)}", key)


def stated_lengths(lengths: Mapping[str, float], links: Mapping[str, Sequence[str]]) -> dict[Pair, StatedLength]:
    """Return the stated distances by their pairs of joints."""
    found: dict[Pair, StatedLength] = {}
    for key, length in lengths.items():
        if is_offset(key):
            continue
        try:
            pair = pair_of(key, links)
        except StudyError as error:
            raise error.under("lengths") from None
        if pair in found:
            raise StudyError(f"is also given as {found[pair].key}", f"lengths.{key}")
        found[pair] = StatedLength(key, length)
    return found


def _order(joints: Sequence[str], stated: Mapping[Pair, StatedLength]) -> list[str]:
    """Order a link's joints as listed, unless one would then have over two stated lengths to earlier ones."""
    if len(joints) < 4 or not stated:
        return list(joints)
    left, order = list(joints), list[str]()
    while left:
        few = (joint for joint in reversed(left) if sum(Pair((joint, other)) in stated for other in left) <= 2)
        order.append(next(few, left[-1]))
        left.remove(order[-1])
    return order[::-1]


class ShapeBuilder:
    """Builds the bodies one by one, and gathers their dimensions."""

    def __init__(self, drawn: Mapping[str, complex], stated: Mapping[Pair, StatedLength]) -> None:
        self._drawn, self._stated = drawn, dict(stated)
        self._names: dict[Pair, str] = {pair: each.key for pair, each in stated.items()}
        self.dimensions: dict[str, float] = {}

    def body(self, link: str, joints: Sequence[str]) -> LinkShape:
        """Build one link's shape. Raises `StudyError` if the lengths make no rigid one."""
        placed: dict[str, tuple[float, float]] = {}
        placements: list[Placement] = []
        for joint in _order(joints, self._stated):
            given = [other for other in placed if Pair((other, joint)) in self._stated]
            apart = [each.joint for each in placements if each.kind != "same"]
            twin = None if given else next((other for other in apart if self._drawn[other] == self._drawn[joint]), None)
            if not placed or twin:
                placement = Placement(joint, "same", (twin,)) if twin else Placement(joint, "origin")
            elif len(apart) == 1:
                first = (given or apart)[0]
                placement = Placement(joint, "axis", (first,), (self._dimension(first, joint),))
            else:
                placement = self._from_two(link, joint, given, apart, placed)
            placements.append(placement)
            placed[joint] = place(placement, placed, self.dimensions)
            for other in given:
                self._confirm(
                    link, self._stated[Pair((other, joint))], abs(complex(*placed[other]) - complex(*placed[joint]))
                )
        if link != GROUND and len(joints) > 1 and placed[joints[0]] == placed[joints[1]]:
            raise StudyError(f"has no direction, since {joints[0]} and {joints[1]} are at one place", f"links.{link}")
        return LinkShape(tuple(joints), tuple(placements))

    def _length(self, first: str, second: str) -> float:
        stated = self._stated.get(Pair((first, second)))
        return stated.length if stated else abs(self._drawn[second] - self._drawn[first])

    def _dimension(self, first: str, second: str) -> str:
        name = self._names.setdefault(Pair((first, second)), f"{first}-{second}")
        self.dimensions[name] = self._length(first, second)
        return name

    def _from_two(
        self, link: str, joint: str, given: list[str], apart: list[str], placed: Mapping[str, tuple[float, float]]
    ) -> Placement:
        first, *others = dict.fromkeys([*given, *apart])
        second = next((other for other in others if placed[other] != placed[first]), None)
        if second is None:
            raise StudyError(f"its lengths put all the joints before {joint} at one place", f"links.{link}")
        base, to_joint = self._drawn[second] - self._drawn[first], self._drawn[joint] - self._drawn[first]
        near, far = self._length(first, joint), self._length(second, joint)
        span = abs(complex(*placed[second]) - complex(*placed[first]))
        along = (near**2 - far**2 + span**2) / (2 * span)
        height = (near - along) * (near + along) / max(near, far, span) ** 2  # squared, and relative
        if len(given) < 2 and abs(cross(base, to_joint)) <= _IN_LINE * abs(base) * max(abs(base), abs(to_joint)):
            along, height = (to_joint * base.conjugate()).real, 0.0  # drawn in line, it stays so whatever the base
        if height < -100 * _IN_LINE**2:
            sides = f"{first}-{second} = {span:g}, {first}-{joint} = {near:g} and {second}-{joint} = {far:g}"
            raise StudyError(f"{sides} make no triangle, so {link} has no shape", "lengths")
        if height <= _IN_LINE**2:
            return Placement(joint, "line", (first, second), (self._dimension(first, joint),), 1 if along >= 0 else -1)
        first, second = sorted((first, second), key=list(placed).index)
        side = cross(self._drawn[second] - self._drawn[first], self._drawn[joint] - self._drawn[first])
        names = self._dimension(first, joint), self._dimension(second, joint)
        return Placement(joint, "triangle", (first, second), names, 1 if side >= 0 else -1)

    def _confirm(self, link: str, stated: StatedLength, length: float) -> None:
        if abs(length - stated.length) > _SAME * length:
            cause = f"the other lengths of {link} already make it {length:.10g}, not {stated.length:.10g}"
            raise StudyError(cause, f"lengths.{stated.key}")
