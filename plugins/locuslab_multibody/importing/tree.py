"""A robot's tree of bodies as MuJoCo compiles it, with the masses and meshes that MuJoCo is not trusted with.

MuJoCo refuses the massless links and rough inertias that real files have, and the meshes that are absent. So each
stated inertia is set aside before compiling, and each mesh becomes a massless marker that only gives its place.
"""

import re
import threading
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from locuslab.plugin import Floats, StudyError, counted, excerpt, listed

from ..mesh_files import solid_of
from .documents import Document
from .loop_list import LoopList

FREE, BALL, SLIDE, HINGE = range(4)

_LEAST_MASS = 1e-13
_WARNINGS = threading.Lock()  # MuJoCo has one handler for the process, and without one it writes a log file
_AXES = dict(zip("XYZ", np.eye(3)))
_PLACES = "body_pos", "body_quat", "body_iquat", "geom_pos", "geom_quat", "jnt_pos", "jnt_axis", "site_pos", "qpos0"
_GEOM = mujoco.mjtGeom


class Lump(NamedTuple):
    """A mass with its centre, and its inertia about that."""

    mass: float
    centre: Floats
    inertia: Floats

    def moved(self, turn: Floats, shift: Floats) -> "Lump":
        return Lump(self.mass, turn @ self.centre + shift, turn @ self.inertia @ turn.T)


class Skin(NamedTuple):
    """A mesh on a body: its file's points are scaled, then turned and then shifted."""

    body: int
    file: Path
    scale: Floats
    turn: Floats
    shift: Floats


class _MeshGeom(NamedTuple):
    geom: Any
    file: Path | None
    scale: Floats
    turn: Floats
    shift: Floats
    mass: float  # or NaN
    density: float


def matrix_of(quaternion: Floats) -> Floats:
    """Return the rotation matrix of one of MuJoCo's quaternions, which has w first and any length."""
    return Rotation.from_quat(np.roll(quaternion, -1)).as_matrix() if quaternion.any() else np.eye(3)


class Tree:
    """The compiled `model`, with each body's lumps and skins in its own frame. Raises `StudyError`."""

    def __init__(self, document: Document, loop_list: LoopList) -> None:
        self.notes, self.skins = list[str](), list[Skin]()
        with _WARNINGS, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=__name__)  # those of compiling are about the stand-in inertias
            former = mujoco.get_mju_user_warning()
            mujoco.set_mju_user_warning(lambda words: self.notes.append(f"MuJoCo warns: {words}"))
            try:
                spec = mujoco.MjSpec.from_string(document.xml)
                self._replace_joints(spec, loop_list)
                stated, marked = self._set_inertias_aside(spec), self._mark_meshes(spec, document)
                self.model = spec.compile()
            except (ValueError, mujoco.FatalError) as error:
                raise StudyError(_cause(str(error))) from None
            finally:
                mujoco.set_mju_user_warning(former)
        numbers = [
            *(getattr(self.model, key) for key in _PLACES),
            *(np.append(each.scale, each.shift) for each in marked),
        ]
        if not all(np.abs(each).max(initial=0) < 1e9 for each in numbers):
            raise StudyError("a place, a turn or a scale in it is no finite number")
        stated = {body.id: own for body, *own in stated}
        self.lumps = [[self._own_lump(body, stated.get(body))] for body in range(self.model.nbody)]
        self._add_meshes(marked, {*stated}, spec.compiler)

    def _replace_joints(self, spec: Any, loop_list: LoopList) -> None:
        for name, kind in loop_list.replaced:
            if (joint := spec.joint(name)) is None:
                raise StudyError(f"its loop list names the joint {excerpt(name)}, which is not there")
            joint.limited, joint.range, joint.actfrclimited = False, [0, 0], False
            if kind == "SPHERICAL":
                joint.type, joint.axis = mujoco.mjtJoint.mjJNT_BALL, _AXES["Z"]
            elif found := re.fullmatch(r"UJOINT_([XYZ])(?!\1)([XYZ])", kind):
                joint.axis = _AXES[found[1]]
                joint.parent.add_joint(name=f"{name} second", axis=_AXES[found[2]])
            elif kind == "FIXED":
                spec.delete(joint)
            else:
                self.notes.append(f"{excerpt(name)} stays as the URDF has it, since {excerpt(kind)} is no known type.")

    @staticmethod
    def _set_inertias_aside(spec: Any) -> Any:
        """Return each body that states its inertia, with its mass and its tensor in its inertial frame."""
        compiler, stated = spec.compiler, []
        compiler.boundmass, compiler.boundinertia, compiler.fusestatic = _LEAST_MASS, _LEAST_MASS / 10, False
        compiler.discardvisual, compiler.balanceinertia, compiler.alignfree = False, True, False
        for body in (body for body in spec.bodies if body.explicitinertial):
            xx, yy, zz, xy, xz, yz = (*body.inertia, 0, 0, 0) if np.isnan(body.fullinertia[0]) else body.fullinertia
            if compiler.inertiafromgeom != mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE or not body.geoms:
                stated.append((body, body.mass, np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])))
            body.mass, body.inertia, body.fullinertia = 1.0, [1, 1, 1], [np.nan, 0, 0, 0, 0, 0]
        return stated

    def _mark_meshes(self, spec: Any, document: Document) -> list[_MeshGeom]:
        marked, plain = [], 0
        for geom in spec.geoms:
            geom.contype = geom.conaffinity = 0
            if (mesh := spec.mesh(geom.meshname) if geom.meshname else None) is not None:
                file = document.meshes.get(mesh.name, document.meshes.get(Path(mesh.file).stem))
                turn, scale = matrix_of(mesh.refquat).T, np.array(mesh.scale)
                marked.append(_MeshGeom(geom, file, scale, turn, -turn @ mesh.refpos * scale, geom.mass, geom.density))
            elif geom.type not in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_HFIELD, _GEOM.mjGEOM_SDF):
                plain += 1
                continue
            geom.type, geom.meshname, geom.size, geom.mass = _GEOM.mjGEOM_SPHERE, "", [1, 0, 0], 0.0
        for mesh in spec.meshes:
            spec.delete(mesh)
        if plain:
            self.notes.append(f"Left {counted(plain, 'plain shape')}, such as boxes and capsules, out of the picture.")
        return marked

    def _own_lump(self, body: int, stated: Any) -> Lump:
        model = self.model
        compiled = (
            (model.body_mass[body], np.diag(model.body_inertia[body]))
            if model.body_mass[body] > 2 * _LEAST_MASS
            else None
        )
        mass, inertia = stated or compiled or (0.0, np.zeros((3, 3)))
        if not (0 <= mass < 1e15 and np.abs(inertia).max() < 1e15 and np.abs(model.body_ipos[body]).max() < 1e9):
            raise StudyError(f"the mass or the inertia of {excerpt(model.body(body).name)} is negative or not finite")
        moments, axes = np.linalg.eigh(inertia)
        if moments[0] < -1e-9 * moments[2]:
            self.notes.append(
                f"{excerpt(model.body(body).name)} has a negative principal inertia, which is taken as zero."
            )
        lump = Lump(mass, np.zeros(3), axes * moments.clip(0) @ axes.T if moments[0] < 0 else inertia)
        return lump.moved(matrix_of(model.body_iquat[body]), model.body_ipos[body])

    def _add_meshes(self, marked: list[_MeshGeom], stated: set[int], compiler: Any) -> None:
        model, unweighed, absent = self.model, dict[str, None](), 0
        low, high = compiler.inertiagrouprange
        for each in marked:
            body, group = int(model.geom_bodyid[each.geom.id]), model.geom_group[each.geom.id]
            turn, shift = matrix_of(model.geom_quat[each.geom.id]), model.geom_pos[each.geom.id]
            turn, shift = turn @ each.turn, shift + turn @ each.shift
            weighs = body and body not in stated and int(compiler.inertiafromgeom) and low <= group <= high
            weighs = weighs and (each.density if np.isnan(each.mass) else each.mass) > 0
            volume, centre, inertia = (weighs and each.file and solid_of(each.file, each.scale)) or (
                0.0,
                np.zeros(3),
                np.zeros((3, 3)),
            )
            if weighs:
                mass = each.density * volume if np.isnan(each.mass) else each.mass
                self.lumps[body].append(Lump(mass, centre, inertia * mass / (volume or 1)).moved(turn, shift))
                unweighed |= {} if volume else {excerpt(model.body(body).name): None}
            absent += not each.file
            if each.file and (group < 3 or all(other.geom.group >= 3 for other in marked)):  # MuJoCo shows these
                self.skins.append(Skin(body, each.file, each.scale, turn, shift))
        if absent:
            self.notes.append(f"Left out {counted(absent, 'mesh')} for which no STL, OBJ, PLY or DAE file was found.")
        if unweighed:
            self.notes.append(f"The inertia of {listed([*unweighed])} lacks what those meshes would give it.")


def _cause(message: str) -> str:
    """Return MuJoCo's message without the line, which is not that of the user's file."""
    words = re.sub(r"^(XML )?Error: |,? line \d+|, id \d+", "", message.strip())
    return "; ".join(filter(None, map(str.strip, words.splitlines())))[:300]
