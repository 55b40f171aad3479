"""Convert a planar linkage to the study of a spatial chain, which lies in the plane z = 0."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from locuslab.plugin import StudyError, Varying, listed

from ...forces.loading import Loading, Spring
from ...model import GROUND
from ...view.pose import LinkagePose

_KEPT = "title", "length_unit", "parameters", "definitions", "times"
_ACROSS = [0, 0, 1]


def _in_space(place: complex) -> list[float]:
    return [float(f"{part:.12g}") + 0.0 for part in (place.real, place.imag, 0.0)]


class _Chain:
    """The rows of a spatial chain, as they are added."""

    def __init__(self, pose: LinkagePose) -> None:
        self.pose, self.left_out = pose, list[str]()
        self.rows: dict[str, list[dict[str, Any]]] = {
            table: [] for table in ("bodies", "joints", "points", "cylinders", "springs", "couplings", "loads")
        }

    def links_at(self, joint: str) -> list[str]:
        """Return the links that have a joint, with the ground first."""
        links = self.pose.structure.links.items()
        return sorted((name for name, link in links if joint in link.joints), key=lambda name: name != GROUND)

    def join(self, name: str, parent: str, child: str, at: complex, along: complex | None = None) -> None:
        taken = {row["name"] for row in self.rows["joints"]}
        name = next(each for each in (f"{name} {k}" if k > 1 else name for k in count(1)) if each not in taken)
        kind = (
            {"type": "revolute", "axis": _ACROSS} if along is None else {"type": "prismatic", "axis": _in_space(along)}
        )
        self.rows["joints"].append({"name": name, **kind, "parent": parent, "child": child, "at": _in_space(at)})

    def point(self, joint: str) -> str:
        if all(row["name"] != joint for row in self.rows["points"]):
            at = _in_space(self.pose.joints[joint])
            self.rows["points"].append({"name": joint, "body": self.links_at(joint)[0], "at": at})
        return joint

    def joint_of(self, part: str, carrier: str = GROUND) -> str | None:
        """Return the joint whose coordinate is a slot's travel, a cylinder's, or a link's turn on a carrier."""
        if part not in self.pose.structure.links:
            return part
        pins = (row for row in self.rows["joints"] if row["type"] == "revolute")
        return next((row["name"] for row in pins if (row["parent"], row["child"]) == (carrier, part)), None)

    def add_parts(self, loading: Loading) -> None:
        pose, structure, masses = self.pose, self.pose.structure, {mass.link: mass for mass in loading.masses}
        for name, link in structure.links.items():
            middle, mass = sum(pose.joints[joint] for joint in link.joints) / len(link.joints), masses.get(name)
            body = {
                "name": name,
                "mass": mass.mass if mass else 0,
                "com": _in_space(pose.placed(name, mass.centre) if mass else middle),
            }
            inertia = {"inertia": [mass.inertia / 2, mass.inertia / 2, mass.inertia]} if mass else {}
            self.rows["bodies"] += [body | inertia] if name != GROUND else []
        for name, slot in structure.slots.items():
            if slot.curved:
                raise StudyError(
                    "a spatial chain has no curved slide; draw it as a link about its centre", f"slots.{name}"
                )
            at, shoe = pose.joints[slot.joint], slot.block or f"{name} shoe"
            self.join(name, slot.on, shoe, at, pose.slots[name].direction)
            if not slot.block:
                self.rows["bodies"].append({"name": shoe, "mass": 0, "com": _in_space(at)})
                self.join(f"{slot.joint} pin", shoe, self.links_at(slot.joint)[0], at)
        for joint in (joint for joint in structure.joints if self.links_at(joint)):
            first, *others = self.links_at(joint)
            for other in others:
                self.join(joint, first, other, pose.joints[joint])
            if not others and first != GROUND:
                self.point(joint)
        self.rows["cylinders"] += [
            {"name": name, "points": [*map(self.point, eyes)]} for name, eyes in structure.cylinders.items()
        ]

    def add_loading(self, loading: Loading) -> None:
        for spring in loading.springs:
            if isinstance(spring, Spring):
                numbers = {"stiffness": spring.stiffness, "free_length": spring.free_length, "damping": spring.damping}
                self.rows["springs"].append(
                    {"name": spring.name, "points": [*map(self.point, spring.joints)], **numbers}
                )
            else:
                self.left_out.append(f"the gas spring {spring.name}")
        for gear in loading.gears:
            joints = [self.joint_of(part, gear.carrier) for part in (gear.first, gear.second)]
            if None in joints:
                raise StudyError(
                    "a spatial chain couples only links that are pinned to their carrier", f"gears.{gear.name}"
                )
            self.rows["couplings"].append({"joints": joints, "ratio": gear.ratio})
        for load in loading.loads:
            if any(isinstance(part, Varying) for part in (*load.force, load.torque)):
                self.left_out.append(f"the load {load.name}, which varies")
                continue
            body = load.link or self.links_at(load.joint)[-1]
            at = self.pose.joints[load.joint] if load.joint else self.pose.frame(body)[0]
            self.rows["loads"].append(
                {"body": body, "at": _in_space(at), "force": [*load.force, 0], "moment": [0, 0, load.torque]}
            )
        self.left_out += [f"the friction in {each.name}" for each in loading.friction]

    def drives(self, stated: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        """Yield the stated drives, or else one that moves the input a little while any others are held."""
        pose, inputs = self.pose, self.pose.design.inputs
        for part in stated or inputs:
            turns, moves = part in pose.structure.links, part == inputs[0] if inputs else False
            law = stated.get(
                part, f"{10 if turns else float(f'{pose.kinematics.size / 50:.1g}'):g}*t" if moves else "0"
            )
            if not (joint := self.joint_of(part)):
                self.left_out.append(f"the drive of {part}, which is not pinned to the ground")
            else:
                is_bare = turns and not isinstance(law, dict) and not str(law).rstrip().endswith((" deg", " rad", "°"))
                yield joint, f"{law} deg" if is_bare else law


def chain_of(table: dict[str, Any], pose: LinkagePose, loading: Loading) -> dict[str, Any]:
    """Return the table of a spatial chain that is drawn in a linkage's pose. Its description says what is left out."""
    chain = _Chain(pose)
    chain.add_parts(loading)
    chain.add_loading(loading)
    drives = dict(chain.drives(table.get("drives", {})))
    chain.left_out += [
        noun for key, noun in (("drive_table", "the table of drives"), ("measures", "the measures")) if table.get(key)
    ]
    return {
        "type": "multibody",
        **{key: table[key] for key in _KEPT if key in table},
        **({"description": f"Left out of the sketch: {listed(chain.left_out)}."} if chain.left_out else {}),
        "gravity": _in_space(loading.gravity),
        "drives": drives,
        **{key: rows for key, rows in chain.rows.items() if rows},
    }
