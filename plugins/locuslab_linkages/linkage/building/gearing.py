"""From a study's `[gears]` to their geometry and their constraints."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from locuslab.plugin import StudyError, Values

from ...model import Design, Gear, Mesh
from .reading import drawn_joints, drawn_values
from .references import check_known, links_of

MOST_TURNS = 100
"""A pair that comes back to its start only after more turns than this is taken never to."""

_PULLEY = 0.3  # of the centres' distance: the larger pulley's radius, unless one is stated


def gears_of(p: Values) -> list[Gear]:
    """Return a study's gear pairs, belts and racks. Raises `StudyError`."""
    gears = []
    for name, stated in vars(p.gears).items():
        try:
            gears.append(_gear(p, name, stated))
        except StudyError as error:
            raise error.under(f"gears.{name}") from None
    return gears


def _gear(p: Values, name: str, stated: Values) -> Gear:
    links, (first, second), carrier = links_of(p), stated.links, stated.carrier
    check_known(first, links, "link", "links")
    check_known(second, [*links, *p.slots], "link or slot", "links")
    check_known(carrier, links, "link", "carrier")
    if stated.ratio == 0:
        raise StudyError("cannot be zero", "ratio")
    if first == second:
        raise StudyError(f"{first} cannot mesh with itself", "links")
    if carrier in (first, second):
        raise StudyError(f"{carrier} is a gear of the pair; the carrier is the link on which both turn", "carrier")
    gear = Gear(name, "gears", first, second, carrier, float(stated.ratio), ())
    gear = gear._replace(pressure_angle=math.radians(stated.pressure_angle), tension=stated.tension)
    if second in p.slots:
        return _rack(gear, p.slots[second], links)
    centres = tuple(_centre(gear, link, links) for link in (first, second))
    apart = abs(drawn_joints(p)[centres[1]] - drawn_joints(p)[centres[0]])
    if not apart:
        return gear._replace(kind="coupling", centres=centres)
    if not stated.belt and stated.ratio != 1:
        return gear._replace(centres=centres)
    pulley = stated.radius or _PULLEY * apart * min(1, abs(stated.ratio))
    if abs(pulley - pulley / stated.ratio) >= apart:
        raise StudyError(f"no belt fits pulleys so large whose centres are {apart:g} apart", "radius")
    return gear._replace(kind="belt", centres=centres, pulley=pulley)


def _centre(gear: Gear, link: str, links: Mapping[str, Sequence[str]]) -> str:
    if centre := next((joint for joint in links[link] if joint in links[gear.carrier]), None):
        return centre
    pair = gear.first, gear.second
    holders = [name for name, own in links.items() if name not in pair and all({*own} & {*links[a]} for a in pair)]
    remedy = f"; {holders[0]} holds both, so make that the carrier" if holders else ""
    cause = f"the centres of {gear.first} and {gear.second} would part, since {link} is not pinned to {gear.carrier}"
    raise StudyError(cause + remedy)


def _rack(gear: Gear, slot: Values, links: Mapping[str, Sequence[str]]) -> Gear:
    if slot.radius is not None:
        raise StudyError(f"a rack is straight, and the slot {gear.second} is curved", "links")
    riders = links[slot.block] if slot.block else [slot.joint]
    for bearer, rolls in ((links[slot.on], False), (riders, True)):
        centre = next((joint for joint in links[gear.first] if joint in bearer), None)
        if centre and gear.carrier in (slot.on, slot.block) and gear.first not in (slot.on, slot.block):
            return gear._replace(kind="rack", centres=(centre,), rolls=rolls)
    if gear.carrier not in (slot.on, slot.block):
        raise StudyError(f"must be {slot.on}, in which the slot {gear.second} runs", "carrier")
    raise StudyError(f"{gear.first} would leave its rack, since it is pinned neither to {slot.on} nor in {gear.second}")


def _teeth(gear: Gear) -> Fraction | None:
    """The ratio as a fraction, if it is one after which the pair repeats soon enough."""
    fraction = Fraction(gear.ratio).limit_denominator(MOST_TURNS)
    return fraction if abs(fraction - gear.ratio) <= 1e-13 * abs(gear.ratio) else None


def never_repeat(gears: Sequence[Gear]) -> list[Gear]:
    """Return the pairs that do not come back to their start."""
    return [gear for gear in gears if gear.kind != "rack" and not _teeth(gear)]


def mesh_of(gear: Gear, design: Design, p: Values, size: float) -> Mesh:
    """Return a gear's constraint, which holds in the drawn pose."""
    slots: tuple[tuple[str, float], ...] = ()
    links: tuple[tuple[str, float], ...]
    if gear.kind == "rack":
        links, slots, radius = ((gear.first, 1.0), (gear.carrier, -1.0)), ((gear.second, -1 / gear.ratio),), gear.ratio
    else:
        teeth = _teeth(gear)
        first, second = (float(teeth.numerator), float(teeth.denominator)) if teeth else (gear.ratio, 1.0)
        links = (gear.first, -first), (gear.second, second), (gear.carrier, first - second)
        radius = size / max(abs(first), second)
    drawn = drawn_values(p)
    return Mesh(links, slots, float(sum(factor * design.angle(link, drawn) for link, factor in links)), float(radius))


def geared_travels(design: Design, travels: Mapping[str, float]) -> dict[str, float]:
    """Estimate how far the meshes take each of their variables, when the inputs go as far as their `travels`."""
    structure, rows = design.structure, []
    for mesh in (each for each in design.added_constraints if isinstance(each, Mesh)):
        rows.append([*((structure.angle_variable(link), factor) for link, factor in mesh.links), *mesh.slots])
    names = list(dict.fromkeys(name for row in rows for name, _ in row if name))
    # A train that a loop drives, and no input, is taken to turn once.
    given = {name: travel for name, travel in travels.items() if name in names} or {names[0]: math.tau}
    rows += [[(name, 1.0)] for name in given]
    matrix = np.array([[sum(factor for own, factor in row if own == name) for name in names] for row in rows])
    spread = np.abs(np.linalg.pinv(matrix)[:, -len(given) :]) @ list(given.values())
    return dict(zip(names, spread.tolist()))
