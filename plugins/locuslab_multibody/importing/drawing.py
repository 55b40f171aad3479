"""Draw an assembled robot as a study does: all in world axes, with welded bodies as one."""

import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from locuslab.plugin import Floats, counted, excerpt, mechanics

from ..model.chain import GROUND, PRISMATIC, REVOLUTE, SPHERICAL
from .assembly import Loop, Tie
from .tree import BALL, FREE, HINGE, SLIDE, Lump, Tree

_KINDS = {BALL: SPHERICAL, SLIDE: PRISMATIC, HINGE: REVOLUTE}
_PARALLEL = 2e-4  # radians: more than a right angle that is written as 1.5708 is off
_COINCIDENT = 1e-9  # metres
_ENDLESS = 1e6  # degrees or metres: files state that a joint has no limit by any huge number


def _listed(numbers: Any) -> list[float]:
    return [float(f"{each:.13g}") for each in np.round(numbers, 14) + 0.0]


def unique_name(wanted: str, taken: Any) -> str:
    """Return a name that a study can use and that is not `taken`, as near as may be to a file's own."""
    base = (
        "".join(sign if sign.isprintable() else "_" for sign in re.sub(r"[.\[\]]", "_", wanted))[:80].strip() or "part"
    )
    return next(name for k in itertools.count(1) if (name := base if k == 1 else f"{base} {k}") not in taken)


def massless(name: str, at: Sequence[float]) -> dict[str, Any]:
    """Return the row of a body that only lies between two joints."""
    return {"name": name, "mass": 0, "com": list(at)}


def _body(name: str, lumps: Sequence[Lump]) -> dict[str, Any]:
    mass = sum(each.mass for each in lumps)
    centre = sum(each.mass * each.centre for each in lumps) / mass if mass else lumps[0].centre
    arms = [each.centre - centre for each in lumps]
    inertia = np.sum(
        [each.inertia + each.mass * (arm @ arm * np.eye(3) - np.outer(arm, arm)) for each, arm in zip(lumps, arms)],
        axis=0,
    )
    moments, products = (
        [float(f"{each:.13g}") for each in own] for own in (np.diag(inertia).clip(0), inertia[[0, 0, 1], [1, 2, 2]])
    )
    return {
        "name": name,
        "mass": float(f"{mass:.13g}"),
        "com": _listed(centre),
        "inertia": moments,
        "products": products,
    }


class Drawing:
    """The `table` of a robot's study in a pose, which has no drives yet."""

    def __init__(self, tree: Tree, qpos: Floats, loops: Sequence[Loop], ties: Sequence[Tie], folder: Path) -> None:
        self._model = model = tree.model
        self._data = data = mujoco.MjData(model)
        data.qpos = qpos
        mujoco.mj_kinematics(model, data)
        self._turns, self.notes = data.xmat.reshape(-1, 3, 3), list[str]()
        self.names: dict[int, str] = {}
        """The name of each of MuJoCo's joints that moves."""
        self.room: dict[str, tuple[float, float]] = {}
        """How far each joint that has limits may move from this pose, down and up."""
        still = {tie.second for tie in ties if not tie.ratio} | {*np.flatnonzero(model.jnt_type == FREE).tolist()}
        self._moving = [k for k in range(model.njnt) if k not in still]
        self._wholes = self._welded(loops)
        self._bodies, self._joints = dict[str, dict[str, Any]](), dict[str, dict[str, Any]]()
        self._body_names, self._axes, self._places = {0: GROUND}, list[Floats](), list[Floats]()
        self._add_bodies(tree)
        self._add_joints(loops)
        self.sprung = [name for k, name in self.names.items() if model.jnt_stiffness[k]]
        pairs = (tie for tie in ties if tie.first in self.names and tie.second in self.names)
        couplings = [
            {"joints": [self.names[each.first], self.names[each.second]], "ratio": each.ratio} for each in pairs
        ]
        meshes = self._meshes(tree, folder)
        lists = {"couplings": couplings, "limits": self._limits(), "meshes": meshes}
        self.table = {
            "type": "multibody",
            "title": unique_name(model.names.partition(b"\0")[0].decode(errors="replace"), ()),
            "length_unit": "m",
            "gravity": _listed(model.opt.gravity),
            "labels": len(self._joints) <= 12,
            **({"mesh_folder": "."} if meshes else {}),
            "bodies": [*self._bodies.values()],
            "joints": [*self._joints.values()],
        } | {key: rows for key, rows in lists.items() if rows}

    def _in_units(self, joint: str, coordinates: Any) -> list[float]:
        """Return some coordinates of a joint as a study has them, in degrees or metres."""
        own = np.asarray(coordinates) if self._joints[joint]["type"] == PRISMATIC else np.degrees(coordinates)
        return [float(f"{each:.9g}") for each in own.clip(-_ENDLESS, _ENDLESS).round(9) + 0.0]

    def _limits(self) -> dict[str, list[float]]:
        ends = {joint: self._in_units(joint, room) for joint, room in self.room.items()}
        return {joint: [low, high] for joint, (low, high) in ends.items() if 1e-6 < high - low < 2 * _ENDLESS}

    def away_from_zero(self) -> list[str]:
        """Return words for where each pin or slide is drawn, in the file's own coordinates, if that is not at zero."""
        model, places = self._model, self._data.qpos[self._model.jnt_qposadr]
        return [
            f"{excerpt(name)} at {self._in_units(name, [places[k]])[0]:.4g}{unit}"
            for k, name in self.names.items()
            if (unit := {SLIDE: " m", HINGE: "°"}.get(int(model.jnt_type[k]))) and abs(places[k]) > 1e-4
        ]

    def _welded(self, loops: Sequence[Loop]) -> list[int]:
        """Return for each body the first of those that it is welded to, which for the ground is 0."""
        model, wholes = self._model, np.arange(self._model.nbody)
        jointed = {*model.jnt_bodyid[self._moving].tolist()}
        welds = [(body, model.body_parentid[body]) for body in range(1, model.nbody) if body not in jointed]
        for pair in (*welds, *(loop.bodies for loop in loops if loop.welded)):
            first, second = sorted(wholes[[*pair]])
            wholes[wholes == second] = first
        if count := int((wholes != np.arange(model.nbody))[2:].sum()):  # the first is the base
            self.notes.append(
                f"Bodies that are welded together are drawn as one, which leaves out {counted(count, 'name')}."
            )
        return wholes.tolist()

    def _add_bodies(self, tree: Tree) -> None:
        for whole in sorted({*self._wholes} - {0}):
            name = unique_name(self._model.body(whole).name or f"body{whole}", [GROUND, *self._bodies])
            members = [body for body, own in enumerate(self._wholes) if own == whole]
            lumps = [lump.moved(self._turns[k], self._data.xpos[k]) for k in members for lump in tree.lumps[k]]
            self._body_names[whole], self._bodies[name] = name, _body(name, lumps)

    def _name_of(self, body: int) -> str:
        return self._body_names[self._wholes[body]]

    def _add_joints(self, loops: Sequence[Loop]) -> None:
        """A body with several joints becomes a row of bodies, of which the last has the mass."""
        model, data = self._model, self._data
        for body, own in itertools.groupby(self._moving, lambda k: int(model.jnt_bodyid[k])):
            joints, parent, last = list(own), self._name_of(model.body_parentid[body]), self._name_of(body)
            for k in joints if parent != last else ():
                child = last if k == joints[-1] else unique_name(f"{last} carrier", self._bodies)
                self._bodies.setdefault(child, massless(child, _listed(data.xanchor[k])))
                name = self._add_joint(
                    model.joint(k).name or f"joint{k + 1}", model.jnt_type[k], parent, child, data.xanchor[k]
                )
                self.names[k], parent = name, child
                if model.jnt_type[k] != BALL:
                    self._joints[name]["axis"] = _listed(self._aligned(data.xaxis[k]))
                    if model.jnt_limited[k]:
                        self.room[name] = tuple(model.jnt_range[k] - data.qpos[model.jnt_qposadr[k]])
        for name, (first, second), origins, _, welded in loops:
            if not welded and self._name_of(first) != self._name_of(second):
                at = data.xpos[first] + self._turns[first] @ origins[0]
                self._add_joint(name, BALL, self._name_of(first), self._name_of(second), at)

    def _add_joint(self, wanted: str, kind: int, parent: str, child: str, at: Floats) -> str:
        self._places.append(next((each for each in self._places if np.abs(each - at).max() < _COINCIDENT), at))
        name = unique_name(wanted, self._joints)
        self._joints[name] = {
            "name": name,
            "type": _KINDS[kind],
            "parent": parent,
            "child": child,
            "at": _listed(self._places[-1]),
        }
        return name

    def _aligned(self, axis: Floats) -> Floats:
        """Make an axis parallel to an earlier one that it nearly is, or a planar loop would be locked."""
        for other in self._axes:
            if (slant := np.linalg.norm(np.cross(other, axis))) < _PARALLEL:
                self.notes += ["Axes that were within 0.01° of parallel are drawn parallel."] * bool(slant > 1e-7)
                return other * np.sign(other @ axis)
        self._axes.append(axis)
        return axis

    def _meshes(self, tree: Tree, folder: Path) -> list[dict[str, Any]]:
        return [
            {
                "body": self._name_of(body),
                "file": Path(os.path.relpath(file, folder)).as_posix(),
                "at": _listed(self._data.xpos[body] + self._turns[body] @ shift),
                "rotation": _listed(np.degrees(mechanics.euler_angles(self._turns[body] @ turn))),
                "scale": _listed(scale),
            }
            for body, file, scale, turn, shift in tree.skins
        ]
