"""The values that a linkage's optional settings take when they are turned on."""

from typing import Any

from locuslab.plugin import Values

from ...analysis.centres import has_moving_centre
from ...model import Kinematics
from ...model.plane import xy
from ..building.gearing import gears_of
from ..building.loading import in_drawing, link_section, springs_of
from ..building.reading import drawn_joints, drawn_values


def _round(value: float, digits: int = 6) -> float:
    return float(f"{value:.{digits}g}")


def proposals(p: Values, kinematics: Kinematics, tracer: str) -> dict[str, Any]:
    """Return a value for each, by path. As far as it can, it leaves the machine as it is without the setting."""
    structure, drawn, joints = kinematics.structure, drawn_values(p), drawn_joints(p)
    others = [name for name in structure.parts if name != structure.input] or [structure.input]
    guided = [name for name in others if structure.pivot(name) or name in structure.slots]
    geared = {name for gear in vars(p.gears).values() if structure.input in gear.links for name in gear.links}
    floating = [link for link in structure.links if has_moving_centre(structure, link)]
    reach = _round(0.15 * drawn.get(structure.input, 0) if structure.input in p.cylinders else 0.2 * kinematics.size, 1)
    found: dict[str, Any] = {
        "input": structure.input,
        "output": ([name for name in guided if name not in geared] or guided or others)[-1],
        "stroke": [0, reach if structure.input in structure.travels else 45],
        "centrodes": (floating or list(structure.links))[-1],
        "workspace": tracer,
        "straight_through": list(xy(joints.get(tracer, 0j))),
    }
    for name in p.cylinders:
        found |= {
            f"cylinders.{name}.closed": _round(drawn[name]),
            f"cylinders.{name}.stroke": _round(0.3 * drawn[name], 2),
        }
    for gear in (gear for gear in gears_of(p) if gear.kind == "belt"):
        found[f"gears.{gear.name}.radius"] = _round(gear.pulley)
    for spring in (spring for spring in springs_of(p) if spring.name in p.springs):
        found[f"springs.{spring.name}.free_length"] = _round(abs(joints[spring.joints[1]] - joints[spring.joints[0]]))
    for link, stated in vars(p.masses).items():
        area, centroid, moment = link_section(p, kinematics.design, link)
        found[f"masses.{link}.com"] = [_round(part) for part in xy(in_drawing(p, link, centroid))]
        found[f"masses.{link}.inertia"] = _round(vars(stated).get("mass", 0) * moment / area)
    return found
