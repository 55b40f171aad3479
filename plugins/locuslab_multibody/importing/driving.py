"""Give an imported chain a drive for each freedom, so that it has sliders and moves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import EquationSystem, Floats, StudyError, Variable, listed, mechanics, read_settings

from ..model.chain import PRISMATIC, REVOLUTE, SPHERICAL, Chain, chain_of
from ..model.motion import MOST_VARIABLES
from ..settings import SETTINGS
from .drawing import massless, unique_name

_HOLDS = 1e-3  # the least share that a joint may have in a motion, for a drive there to decide it
_FREE = -np.inf, np.inf
_SWING, _SWING_IN_LOOPS = np.radians([30, 9])  # radians, or half as many times the chain's size


def _closure(x: Any, chain: Chain) -> list[Any]:
    return chain.closure(x)


def _conditions(chain: Chain) -> tuple[list[str], Floats]:
    """Return a chain's variables, and the Jacobian of its closure as it is drawn."""
    drawn = chain.drawn()
    if len(drawn) >= MOST_VARIABLES:
        raise StudyError(f"it has {len(drawn)} joint coordinates, and the limit is {MOST_VARIABLES - 1}")
    rows = np.zeros((1, len(drawn)))
    if len(drawn) > 1 and chain.closure(drawn):
        system = EquationSystem(_closure, dict.fromkeys(drawn, Variable(-1, 1)), chain)
        rows = system.linearise(np.array([*drawn.values()]))[1]
    return [*drawn], rows * [chain.size if name.endswith(" slide") else 1.0 for name in drawn]


def _independent(chain: Chain, preferred: Sequence[str]) -> tuple[list[str], str]:
    """Return joints whose drives hold the chain, and the name of a ball that can turn all the same, if there is one."""
    variables, rows = _conditions(chain)
    motions = mechanics.free_motions(rows)
    columns = {
        each.name: variables.index(each.coordinates[0]) for each in chain.joints if each.kind in (REVOLUTE, PRISMATIC)
    }
    chosen = []
    while columns and len(motions):
        shares = {name: float(np.linalg.norm(motions[:, column])) for name, column in columns.items()}
        name = next((name for name in preferred if shares.get(name, 0) > _HOLDS), max(shares, key=shares.__getitem__))
        if shares[name] <= _HOLDS:
            break
        chosen.append(name)
        motions = mechanics.free_motions(motions[:, [columns.pop(name)]].T) @ motions
    turning = {ball.name: np.abs(motions[:, [*map(variables.index, ball.quaternion)]]).sum() for ball, _ in chain.balls}
    return chosen, next((name for name, share in turning.items() if share > _HOLDS), "")


def _with_gimbal(table: dict[str, Any], ball: str) -> dict[str, Any]:
    """Return a study with three pins in place of a ball, since only those can be driven."""
    [row] = (joint for joint in table["joints"] if joint["name"] == ball and joint["type"] == SPHERICAL)
    bodies, joints = [*table["bodies"]], [joint for joint in table["joints"] if joint is not row]
    ends = [row["parent"]]
    for ring in ("outer", "inner"):
        ends.append(unique_name(f"{ball} {ring} ring", [each["name"] for each in bodies]))
        bodies.append(massless(ends[-1], row["at"]))
    for letter, axis, parent, child in zip("xyz", np.eye(3).tolist(), ends, [*ends[1:], row["child"]]):
        name = unique_name(f"{ball} {letter}", [each["name"] for each in joints])
        joints.append(row | {"name": name, "type": REVOLUTE, "parent": parent, "child": child, "axis": axis})
    return table | {"bodies": bodies, "joints": joints}


def _coupled_room(table: dict[str, Any], room: Mapping[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    """Return how far each joint may move before it, or one that is coupled to it, reaches a limit."""
    narrowed, couplings = dict(room), table.get("couplings", [])
    for each in couplings * len(couplings):  # as often as a row of them may need
        for (own, other), ratio in ((each["joints"], 1 / each["ratio"]), (each["joints"][::-1], each["ratio"])):
            down, up = narrowed.get(own, _FREE)
            low, high = sorted(ratio * end for end in narrowed.get(other, _FREE))
            narrowed[own] = max(down, low), min(up, high)
    return narrowed


def with_drives(
    table: dict[str, Any], motors: Sequence[str], sprung: Sequence[str], room: Mapping[str, tuple[float, float]]
) -> tuple[dict[str, Any], list[str]]:
    """Return a study with its drives, and notes on them. Raises `StudyError` if it makes no chain that moves.

    The `motors` swing a little within their `room`. Further freedoms are held, by the joints that are `sprung` if those
    will do. With no motor, all swing.
    """
    notes, chain = list[str](), chain_of(read_settings(SETTINGS, table))
    while (found := _independent(chain, [*motors, *sprung]))[1]:
        notes.append(f"The ball {found[1]} is drawn as three pins, so that it has sliders.")
        chain = chain_of(read_settings(SETTINGS, table := _with_gimbal(table, found[1])))
    if not (chosen := found[0]):
        raise StudyError("with its loops closed, no joint can move")
    swinging, drives = [name for name in chosen if name in motors] or chosen, dict[str, str]()
    room = _coupled_room(table, room)
    for joint in (joint for joint in chain.joints if joint.name in chosen):
        most = (_SWING_IN_LOOPS if chain.cuts else _SWING) * (chain.size / 2 if joint.kind == PRISMATIC else 1.0)
        down, up = room.get(joint.name, _FREE)
        swing = min(most, 0.9 * up) if up >= -down else max(-most, 0.9 * down)
        law = f"{swing:.2g}*sin(pi*t/2)^2" if joint.kind == PRISMATIC else f"{np.degrees(swing):.2g}*sin(pi*t/2)^2 deg"
        drives[joint.name] = law if joint.name in swinging else "0"
    notes.append("A small swing was chosen for the drives, since the file has no motion.")
    if held := [name for name in chosen if name not in swinging]:
        notes.append(f"There are more freedoms than motors, so drives hold {listed(held)} still.")
    if idle := [name for name in dict.fromkeys(motors) if name not in chosen]:
        notes.append(f"The motors of {listed(idle)} follow from the others, and apply no effort.")
    return table | {"drives": drives}, notes
