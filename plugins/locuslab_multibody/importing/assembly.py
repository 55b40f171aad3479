"""Close a robot's loops, in a pose that is regular and as near as may be to the one that its file gives."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from locuslab.plugin import Control, Floats, StudyError, correct

from .tree import FREE, HINGE, SLIDE

_STEP = 1e-6  # of a difference
_WEAK = 1e-4  # of the greatest singular value: a condition that only the rounding of a file's angles makes
_CLOSED = 1e-3  # of the robot's size, or radians
_STARTS, _MOST_STARTS = 8, 60
_REGULAR = 0.25  # of the best conditioning that was found


class Loop(NamedTuple):
    """Two frames, each fixed in a body, whose origins meet. If they are `welded`, so do their axes."""

    name: str
    bodies: tuple[int, int]
    origins: Floats
    axes: Floats
    welded: bool


class Tie(NamedTuple):
    """The coordinate of the joint `second` is `offset` plus `ratio` times that of `first`, both from their zeros."""

    first: int
    second: int
    ratio: float
    offset: float


class Assembled(NamedTuple):
    """MuJoCo's `qpos`, the widest gap that is left in metres or radians, and whether that is the file's own pose."""

    qpos: Floats
    gap: float
    unmoved: bool


class Closure:
    """A robot's loops and ties, as functions of a move from a pose. A free joint does not move."""

    def __init__(self, model: Any, loops: Sequence[Loop], ties: Sequence[Tie]) -> None:
        self._model, self._data, self._loops, self._ties = model, mujoco.MjData(model), loops, ties
        mujoco.mj_kinematics(model, self._data)
        self.size = float(np.linalg.norm(np.ptp([*self._data.xanchor, *self._data.xpos[1:]], axis=0))) or 1.0
        kinds = model.jnt_type[model.dof_jntid]
        self._scales = np.where(kinds == SLIDE, self.size, 1.0) * (kinds != FREE)
        self._limited = np.flatnonzero(model.jnt_limited & np.isin(model.jnt_type, (SLIDE, HINGE)))

    def _moved(self, start: Floats, move: Floats) -> Floats:
        qpos = start.copy()
        mujoco.mj_integratePos(self._model, qpos, move * self._scales, 1.0)
        return qpos

    def _misses(self, poses: Floats) -> Floats:
        """Return each pose's gaps. A loop's are in its first body's frame, so that joints outside it have no part."""
        model, data = self._model, self._data
        places, turns = np.empty((len(poses), model.nbody, 3)), np.empty((len(poses), model.nbody, 3, 3))
        for k, qpos in enumerate(poses):
            data.qpos = qpos
            mujoco.mj_kinematics(model, data)
            places[k], turns[k] = data.xpos, data.xmat.reshape(-1, 3, 3)
        rows = []
        for _, (a, b), origins, axes, welded in self._loops:
            reach = places[:, b] + turns[:, b] @ origins[1] - places[:, a]
            rows.append((np.einsum("kij,ki->kj", turns[:, a], reach) - origins[0]) / self.size)
            rows += (
                [Rotation.from_matrix((turns[:, a] @ axes[0]).mT @ turns[:, b] @ axes[1]).as_rotvec()] if welded else []
            )
        moves = (poses - model.qpos0)[:, model.jnt_qposadr]
        rows += [moves[:, [second]] - ratio * moves[:, [first]] - offset for first, second, ratio, offset in self._ties]
        if sum(row.shape[1] for row in rows) == model.nv:  # a square system would be solved whatever its rank
            rows.append(np.zeros((len(poses), 1)))
        return np.hstack(rows)

    def _linearise(self, start: Floats, moves: Floats) -> tuple[Floats, Floats]:
        count = self._model.nv
        around = moves[0] + _STEP * np.vstack([np.zeros(count), np.eye(count), -np.eye(count)])
        misses = self._misses(np.array([self._moved(start, move) for move in around]))
        return misses[:1], (misses[1 : count + 1] - misses[count + 1 :]).T[None] / (2 * _STEP)

    def _closed(self, start: Floats, control: Control) -> Floats:
        for _ in range(2):  # the second from where the first ends, since a ball's long move is a poor coordinate
            moves = correct(
                partial(self._linearise, start),
                np.zeros((1, self._model.nv)),
                max_step=0.3,
                max_iterations=30,
                residual_tolerance=1e-13,
                rank_tolerance=_WEAK,
                control=control,
            ).places
            start = self._moved(start, np.nan_to_num(moves[0]))
        return start

    def _within_limits(self, qpos: Floats) -> Floats:
        model, kept = self._model, qpos.copy()
        at = model.jnt_qposadr[self._limited]
        kept[at] = kept[at].clip(*model.jnt_range[self._limited].T)
        return kept

    def _regularity(self, qpos: Floats, passive: np.ndarray) -> list[tuple[int, float]]:
        """Return the rank and the least singular value that counts, of all the joints and of the passive ones."""
        jacobian = self._linearise(qpos, np.zeros((1, self._model.nv)))[1][0]
        values = [np.linalg.svd(part, compute_uv=False) for part in (jacobian, jacobian * passive)]
        return [(len(kept := each[each > _WEAK * values[0][0]]), kept.min(initial=np.inf)) for each in values]

    def assemble(self, motors: Sequence[int], control: Control) -> Assembled:
        """Close the loops from the first keyframe, the zero pose and scattered ones. Raises `StudyError`."""
        model = self._model
        given = [key.copy() for key in model.key_qpos[:1] if np.abs(key).max(initial=0) < 1e9]
        given.append(self._within_limits(model.qpos0))
        for qpos in given:
            mujoco.mj_normalizeQuat(model, qpos)
        if not (self._loops or self._ties):
            return Assembled(given[0], 0.0, True)
        random, passive = np.random.default_rng(0), ~np.isin(model.dof_jntid, motors)
        involved = np.abs(self._linearise(given[0], random.normal(size=(1, model.nv)))[1][0]).max(axis=0) > 1e-6
        found, least = [], np.inf
        for number in range(_MOST_STARTS):
            spread = min(0.3 * (number - len(given) + 1), np.pi)
            scattered = self._moved(given[0], involved * random.uniform(-1, 1, model.nv) * spread)
            qpos = self._closed(given[number] if number < len(given) else self._within_limits(scattered), control)
            least = min(least, gap := float(np.abs(self._misses(qpos[None])).max()))
            found += [(qpos, gap, self._regularity(qpos, passive))] if gap < _CLOSED else []
            if len(found) >= _STARTS:
                break
        if not found:
            raise StudyError(
                f"its loops do not close: the nearest of {_MOST_STARTS} tries misses by {least:.2g} of its size"
            )
        for kind in range(2):
            rank, best = max(regularity[kind] for *_, regularity in found)
            found = [each for each in found if each[2][kind][0] == rank and each[2][kind][1] >= _REGULAR * best]
        qpos, gap, _ = min(found, key=lambda each: np.abs(self._within_limits(each[0]) - each[0]).max() > 0.01)
        return Assembled(qpos, gap * self.size, bool(np.abs(qpos - given[0]).max() < _CLOSED))
