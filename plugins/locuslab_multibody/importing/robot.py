"""Import a robot: read its tree and its loops, assemble it, and draw it as a study."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from locuslab.plugin import Control, Imported, StudyError, counted, excerpt, listed

from . import documents, loop_list
from .assembly import Closure, Loop, Tie
from .drawing import Drawing
from .driving import with_drives
from .tree import BALL, FREE, Tree, matrix_of

_EQUALITY, _OBJECT = mujoco.mjtEq, mujoco.mjtObj
_SAME_AXES = np.array([np.eye(3), np.eye(3)])


def _equality_loop(model: Any, k: int) -> Loop:
    ends, data, welded = (
        (model.eq_obj1id[k], model.eq_obj2id[k]),
        model.eq_data[k],
        model.eq_type[k] == _EQUALITY.mjEQ_WELD,
    )
    name = model.equality(k).name or f"loop{k + 1}"
    if model.eq_objtype[k] == _OBJECT.mjOBJ_SITE:
        axes = np.array([matrix_of(model.site_quat[site]) for site in ends])
        return Loop(name, tuple(model.site_bodyid[[*ends]].tolist()), model.site_pos[[*ends]], axes, welded)
    bodies, origins = (int(ends[0]), int(ends[1])), data[:6].reshape(2, 3)
    if welded:
        return Loop(name, bodies, origins[::-1], np.array([matrix_of(data[6:10]), np.eye(3)]), True)
    return Loop(name, bodies, origins, _SAME_AXES, False)


def _equalities(model: Any, notes: list[str]) -> tuple[list[Loop], list[Tie]]:
    loops, ties = [], []
    for k in range(model.neq):
        second, first, (offset, ratio, *higher) = int(model.eq_obj1id[k]), int(model.eq_obj2id[k]), model.eq_data[k, :5]
        if not np.abs(model.eq_data[k]).max() < 1e9:
            raise StudyError("an equality constraint has a number that is not finite")
        if not model.eq_active0[k]:
            notes.append("Left out an equality constraint that is not active.")
        elif model.eq_type[k] != _EQUALITY.mjEQ_JOINT:
            loops.append(_equality_loop(model, k))
        elif first >= 0 and any(higher):
            notes.append(f"Left out the coupling of {excerpt(model.joint(second).name)}, which is not linear.")
        else:
            ties.append(Tie(first, second, float(ratio) * (first >= 0), float(offset)))
    return loops, ties


def _index(model: Any, kind: Any, name: str, noun: str) -> int:
    if (index := mujoco.mj_name2id(model, kind, name.replace("\0", ""))) < 0:
        raise StudyError(f"its loop list names the {noun} {excerpt(name)}, which is not there")
    return int(index)


def _left_out(model: Any) -> list[str]:
    """Say which properties of the joints a study has no place for."""
    by_joint = {
        "limits": model.jnt_limited * (model.jnt_type == BALL),
        "springs": model.jnt_stiffness,
        "damping": model.dof_damping[model.jnt_dofadr],
        "friction": model.dof_frictionloss[model.jnt_dofadr],
        "rotor inertia": model.dof_armature[model.jnt_dofadr],
    }
    counts = {words: int(np.count_nonzero(values)) for words, values in by_joint.items()}
    lost = [f"the {words} of {counted(count, 'joint')}" for words, count in counts.items() if count]
    free = [excerpt(model.body(body).name) for body in model.jnt_bodyid[model.jnt_type == FREE]]
    notes = [f"Left out {listed(lost)}."] if lost else []
    return notes + [f"{listed(free)} floated freely, and {'are' if free[1:] else 'is'} fixed to the ground."] * bool(
        free
    )


def imported(format: str, path: Path, control: Control) -> Imported:
    """Return the study of a file in the format "urdf" or "mjcf". Raises `StudyError` or `Cancelled`."""
    document = documents.urdf(path) if format == "urdf" else documents.mjcf(path)
    stated = loop_list.beside(path) if format == "urdf" else loop_list.LoopList()
    tree = Tree(document, stated)
    model = tree.model
    if not (model.jnt_type != FREE).any():
        raise StudyError("it has no joint that moves")
    notes = [*document.notes, *tree.notes, *_left_out(model)]
    loops, ties = _equalities(model, notes)
    for first, second, welded in stated.loops:
        a, b = (_index(model, _OBJECT.mjOBJ_BODY, name, "link") for name in (first, second))
        loops.append(Loop(first, (a, b), np.zeros((2, 3)), _SAME_AXES, welded))
    motors = [_index(model, _OBJECT.mjOBJ_JOINT, name, "motor") for name in stated.motors]
    motors += [k for k in range(model.njnt) if model.joint(k).name in document.motors and model.jnt_type[k] > BALL]
    pose = Closure(model, loops, ties).assemble(motors, control)
    if not pose.unmoved:
        own = "first keyframe" if model.nkey else "zero pose"
        notes.append(f"Its {own} is open or singular, so it is drawn in an assembly that was found from there.")
    elif np.abs(pose.qpos - model.qpos0).max() > 1e-3:
        notes.append(f"It is drawn {'in its first keyframe' if model.nkey else 'with its joints within their limits'}.")
    notes += [f"A loop missed by {1e3 * pose.gap:.2g} mm, and is drawn closed."] * (pose.gap > 1e-7)
    drawing = Drawing(tree, pose.qpos, loops, ties, path.parent)
    if away := drawing.away_from_zero():
        notes.append(f"Drives and limits count from the drawn pose, which has {', '.join(away)}.")
    table, remarks = with_drives(
        drawing.table, [drawing.names[k] for k in motors if k in drawing.names], drawing.sprung, drawing.room
    )
    return Imported(table, [*dict.fromkeys([*notes, *drawing.notes, *remarks])])
