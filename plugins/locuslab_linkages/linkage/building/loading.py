"""From a study's masses, loads, springs and friction to its `Loading`, checking that they fit its parts."""

import cmath
from collections.abc import Iterator, Mapping

from locuslab.plugin import Measurables, StudyError, Values, Varying, mechanics

from ...export.cuts import hole_and_width
from ...forces.loading import Friction, GasSpring, Load, Loading, Mass, Spring
from ...forces.outline import Section, section_of
from ...model import GROUND, Attachment, Design
from .gearing import gears_of
from .reading import drawn_angle, drawn_joints
from .references import check_ends, check_known, links_of

DENSITIES = {
    "steel": 7850,
    "stainless steel": 8000,
    "aluminium": 2700,
    "brass": 8500,
    "titanium": 4500,
    "acrylic": 1190,
    "nylon": 1140,
    "plywood": 600,
}
"""Typical ones, in kg/m³."""

LOAD_TABLES = "masses", "loads", "springs", "gas_springs", "friction"


def is_loaded(p: Values) -> bool:
    """Tell whether a study has anything from which forces follow."""
    return any(vars(p[table]) for table in LOAD_TABLES)


def load_formulas(p: Values) -> Iterator[tuple[str, Varying]]:
    """Yield the path and the formula of each part of a load that is not constant."""
    for name, load in vars(p.loads).items():
        for key, part in (("force.x", load.force[0]), ("force.y", load.force[1]), ("torque", load.torque)):
            if isinstance(part, Varying):
                yield f"loads.{name}.{key}", part


def check_loads(p: Values, design: Design, offered: Measurables) -> None:
    """Raise `StudyError` unless all that acts on a machine acts on parts that it has."""
    links = links_of(p)
    for name, load in vars(p.loads).items():
        key = f"loads.{name}"
        if load.joint or any(load.force):
            check_known(load.joint or _missing("a force", "joint", key), vars(p.joints), "joint", f"{key}.joint")
        if load.link or load.torque or not load.joint:
            check_known(load.link or _missing("a torque", "link", key), links, "link", f"{key}.link")
        if load.joint and not any(load.joint in own for name, own in links.items() if load.link in ("", name)):
            raise StudyError(
                f"{load.joint} is on {f'another link than {load.link}' if load.link else 'no link'}", f"{key}.joint"
            )
        if load.link == GROUND:
            raise StudyError("the ground does not move, so a load on it does nothing", f"{key}.link")
    for path, formula in load_formulas(p):
        try:
            formula.names(offered)
        except StudyError as error:
            raise error.under(path) from None
    for table in ("springs", "gas_springs"):
        for name, spring in vars(p[table]).items():
            check_ends(p, spring.joints, f"{table}.{name}.joints")
    for name, spring in vars(p.gas_springs).items():
        if name in p.springs:
            raise StudyError("is also the name of a spring", f"gas_springs.{name}")
        if spring.stroke >= spring.extended:
            raise StudyError(
                f"must be less than its extended length, {spring.extended:g}", f"gas_springs.{name}.stroke"
            )
    for name, friction in vars(p.friction).items():
        key = f"friction.{name}"
        check_known(name, [*p.slots, *p.joints], "pin or slot", key)
        if not is_slot_friction(p, name):
            if sum(not each.slot for each in design.structure.attachments_at[name]) < 2:
                raise StudyError(f"{name} joins no two links, so nothing rubs there", key)
            if friction.diameter is None:
                raise StudyError("is missing, and a pin's friction needs it", f"{key}.diameter")


def _missing(what: str, key: str, path: str) -> str:
    raise StudyError(f"is missing, and {what} needs it", f"{path}.{key}")


def is_slot_friction(p: Values, name: str) -> bool:
    """Tell whether friction is a slot's. If a joint has the same name, friction with a diameter is the pin's."""
    return name in p.slots and not (name in p.joints and p.friction[name].diameter)


def link_section(p: Values, design: Design, link: str) -> Section:
    """Return the section of a link's outline, in the link's own frame."""
    attachments, (hole, width) = design.attachments(), hole_and_width(design, p.hole, p.width, rounded=False)
    if hole >= width:
        raise StudyError(f"must be less than the links' width, {width:g}, not {hole:g}", "hole")
    return section_of([complex(*attachments[Attachment(link, joint)]) for joint in p.links[link]], width, hole)


def in_own_frame(p: Values, link: str, place: complex) -> complex:
    """Return a place of the drawing in a link's own frame."""
    drawn = drawn_joints(p)
    return (place - drawn[p.links[link][0]]) * cmath.rect(1, -drawn_angle(p.links[link], drawn))


def in_drawing(p: Values, link: str, own: complex) -> complex:
    """Return where a place of a link's own frame is in the drawing."""
    drawn = drawn_joints(p)
    return drawn[p.links[link][0]] + own * cmath.rect(1, drawn_angle(p.links[link], drawn))


def _mass(p: Values, design: Design, link: str, metres: float) -> Mass:
    stated = p.masses[link]
    if "mass" in stated and stated.com:
        return Mass(link, stated.mass, in_own_frame(p, link, complex(*stated.com)), stated.inertia or 0.0)
    area, centroid, moment = link_section(p, design, link)
    if "mass" in stated:
        return Mass(
            link, stated.mass, centroid, stated.mass * moment / area if stated.inertia is None else stated.inertia
        )
    each_area = (
        (DENSITIES[stated.material] if stated.density is None else stated.density) * stated.thickness * metres**3
    )
    return Mass(link, each_area * area, centroid, each_area * moment)


def centres_of(p: Values, design: Design) -> dict[str, complex]:
    """Return each centre of mass in its link's own frame. There are none if the links' outline is impossible."""
    try:
        return {link: _mass(p, design, link, 1.0).centre for link in p.masses}
    except StudyError:  # solving the study says why
        return {}


def loads_of(p: Values) -> list[Load]:
    """Return a study's forces and torques."""
    return [Load(name, each.joint, each.link, each.force, each.torque) for name, each in vars(p.loads).items()]


def springs_of(p: Values, joints: Mapping[str, complex] | None = None) -> list[Spring | GasSpring]:
    """Return a study's springs, dampers and gas springs. `joints` is the drawn pose with the stated lengths."""
    drawn, springs = joints or drawn_joints(p), list[Spring | GasSpring]()
    for name, each in vars(p.springs).items():
        free = abs(drawn[each.joints[1]] - drawn[each.joints[0]]) if each.free_length is None else each.free_length
        springs.append(Spring(name, each.joints, each.stiffness, free, each.damping))
    return [*springs, *(GasSpring(name, **vars(each)) for name, each in vars(p.gas_springs).items())]


def metres_of(p: Values, length_unit: str) -> float:
    """Return the size of the length unit. Raises `StudyError` if forces need one, and there is none that is known."""
    metres = mechanics.metres_per(length_unit)
    if metres is None and is_loaded(p):
        part = next(f"{table}.{name}" for table in LOAD_TABLES for name in p[table])
        lack = f"{length_unit!r} is not one that is known" if length_unit else "this study has none"
        raise StudyError(
            f"forces need a length unit, for {part}, and {lack}; choose one such as mm, m or in", "length_unit"
        )
    return metres or 1.0


def loading_of(p: Values, design: Design, length_unit: str, joints: Mapping[str, complex] | None = None) -> Loading:
    """Return all that acts on a study's machine. Raises `StudyError`."""
    metres = metres_of(p, length_unit)
    return Loading(
        metres,
        complex(*p.gravity),
        [_mass(p, design, link, metres) for link in p.masses],
        loads_of(p),
        springs_of(p, joints),
        [
            Friction(name, each.coefficient, None if is_slot_friction(p, name) else each.diameter / 2)
            for name, each in vars(p.friction).items()
        ],
        gears_of(p),
    )
