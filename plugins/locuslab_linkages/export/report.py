"""A machine as one HTML page that needs no other file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from locuslab.plugin import (
    CurveResult,
    Figure,
    Item,
    Marker,
    Point,
    Row,
    Scene,
    Table,
    Values,
    all_tables,
    listed,
    plotted,
    report_page,
    with_unit,
)

from ..forces.loading import GasSpring, Loading
from ..view.pose import LinkagePose

_OF_THE_MOTION = (
    "A transmission angle is the acute angle between the two members of a dyad, which jams at zero. The time ratio is "
    "the slow stroke's time over the quick one's, at a steady input."
)
_OF_THE_FORCES = (
    "The links are rigid, and the inputs move as is stated. A torque is positive anticlockwise, and a cylinder's or a "
    "spring's force when it pushes. A force that rigid bodies do not determine has no number. Peaks are found by "
    "sampling and narrowing, and are not proved. A free-body diagram includes the inertial force and torque."
)


@dataclass(frozen=True)
class Contents:
    """What a report says of a machine, besides its result's tables and plots."""

    drawn: LinkagePose
    facts: Mapping[str, str]
    fittings: Sequence[Table] = ()
    loading: Loading | None = None
    free_bodies: Mapping[str, Scene] = field(default_factory=dict)
    """By the name of each link."""


def _of_circuit(items: Sequence[Item], branch: int) -> Iterator[Item]:
    """Yield the items that belong in the picture of one circuit."""
    for item in items:
        own = item.point.branch if isinstance(item, Marker) and item.point else getattr(item, "branch", None)
        if own in (None, branch) and getattr(item, "framed", True):
            yield item


def _parts(result: CurveResult, drawn: LinkagePose) -> Iterator[Table]:
    unit, structure = result.length_unit, drawn.structure
    joints = [
        Row(
            (
                name,
                round(place.real, 9),
                round(place.imag, 9),
                ", ".join(each.link for each in structure.attachments_at[name]),
            )
        )
        for name, place in drawn.joints.items()
    ]
    yield Table("Joints, as drawn", ("Joint", with_unit("x", unit), with_unit("y", unit), "On"), joints)
    lengths = [Row((name, link, float(drawn.design.dimensions[name]))) for name, (link, *_) in structure.spans.items()]
    yield Table("Lengths", ("Between", "Link", with_unit("Length", unit)), lengths)


def fittings(p: Values, drawn: LinkagePose, unit: str) -> Iterator[Table]:
    """Yield the table of a general linkage's cylinders and gears, if it has any."""
    rows = []
    for name, each in vars(p.cylinders).items():
        stroke = f"closed {each.closed or drawn.values[name]:g}, stroke {each.stroke:g} {unit}" if each.stroke else ""
        rows.append(Row((name, "Cylinder", listed(each.joints), stroke)))
    for name, each in vars(p.gears).items():
        kind = "Belt" if each.belt else "Rack" if each.links[1] in p.slots else "Gears"
        rows.append(Row((name, kind, listed(each.links), f"ratio {each.ratio:g}, on {each.carrier}")))
    if rows:
        yield Table("Cylinders and gears", ("Name", "Kind", "Between", "Data"), rows)


def _loads(loading: Loading, drawn: LinkagePose, unit: str) -> Iterator[Table]:
    def text(part: object) -> str:
        return f"{part:g}" if isinstance(part, float) else getattr(part, "text", "")

    centres = (drawn.placed(each.link, each.centre) for each in loading.masses)
    masses = [
        Row((link, mass, at.real, at.imag, inertia)) for (link, mass, _, inertia), at in zip(loading.masses, centres)
    ]
    if masses:
        columns = "Link", "Mass (kg)", f"Centre x ({unit})", f"Centre y ({unit})", f"Inertia (kg {unit}²)"
        yield Table("Masses", columns, masses)
    rows = []
    for name, joint, link, force, torque in loading.loads:
        rows += [Row((name, "Force", joint, f"x: {text(force[0])} N, y: {text(force[1])} N"))] if joint else []
        rows += [Row((name, "Torque", link, f"{text(torque)} N m"))] if torque else []
    for each in loading.springs:
        if isinstance(each, GasSpring):
            kind, data = "Gas spring", f"{each.force:g} N at {each.extended:g} {unit}, stroke {each.stroke:g} {unit}"
            data += f", progression {each.progression:g}"
        else:
            kind, data = "Spring", f"{each.stiffness:g} N/{unit}, free length {each.free_length:g} {unit}"
        damping = f", damping {each.damping:g} N s/{unit}" if each.damping else ""
        rows.append(Row((each.name, kind, listed(each.joints), data + damping)))
    for name, coefficient, radius in loading.friction:
        rows.append(
            Row((name, "Friction", name, f"{coefficient:g}" + (f", diameter {2 * radius:g} {unit}" if radius else "")))
        )
    if rows:
        yield Table("Loads", ("Name", "Kind", "At", "Data"), rows)


def page(result: CurveResult, point: Point, contents: Contents) -> bytes:
    """Render the report, with the machine and its free bodies as they are at a point."""
    problem, drawn, loading = result.problem, contents.drawn, contents.loading
    input, scene = drawn.structure.input, problem.scene(result)
    where = result.in_words(input, result.ranges[input].wrap(point[input]))
    picture = replace(scene, items=[*_of_circuit(scene.items, point.branch), *problem.scene_at(result, point)])
    loads = list(_loads(loading, drawn, result.length_unit)) if loading else []
    sections: list[tuple[str, Sequence[Table], Mapping[str, Figure | Scene]]] = [
        (
            "Results",
            [each for each in all_tables(result) if each.rows],
            {f"The machine at {where}": picture, **plotted(result, problem.plots(result))},
        ),
        ("Free-body diagrams", [], {f"{link}, at {where}": each for link, each in contents.free_bodies.items()}),
        ("The machine", [*_parts(result, drawn), *contents.fittings, *loads], {}),
    ]
    return report_page(
        result.title or problem.title,
        result.summary,
        result.warnings,
        {name: words for name, words in contents.facts.items() if words},
        [section for section in sections if section[1] or section[2]],
        [_OF_THE_MOTION, _OF_THE_FORCES] if loading else [_OF_THE_MOTION],
    )
