"""Many poses of a chain at once: where everything is, and the joints' screws.

A twist or a wrench has its angular part first, and is taken about the chain's centre. The arrays may be complex, which
carries a derivative through them, so nothing here conjugates or takes a modulus.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .chain import COORDINATES, SPHERICAL, Chain
from .poses import cross, rotated

Array = NDArray[Any]
RANK = 1e-8
"""A singular value below this, with lengths in sizes, is zero."""


def crossed(a: Array, b: Array) -> Array:
    """Along the last axis, and several times faster than numpy's."""
    return np.stack(cross(*([each[..., k] for k in range(3)] for each in (a, b))), axis=-1)


def applied(matrices: Array, vectors: Array) -> Array:
    if np.iscomplexobj(matrices) or np.iscomplexobj(vectors):
        # BLAS shares even a small complex product among threads, and on a busy machine each then waits milliseconds.
        return np.einsum("...ij,...j->...i", matrices, vectors)
    return (matrices @ vectors[..., None])[..., 0]


class Layout(NamedTuple):
    """A *column* is one freedom of one joint. A ball has three: its rates about its parent's axes."""

    joint: Array  # of each column
    slides: Array
    carrier: Array  # the body in which its axis is fixed
    axes: Array
    scales: Array  # a slide's is the size
    paths: Array  # (bodies, joints): the sign with which a joint lies between the ground and a body
    loops: Array  # (cuts, joints): the same, round each loop

    def column(self, joint: int) -> int:
        return int(self.joint.searchsorted(joint))


@lru_cache(maxsize=8)
def layout_of(chain: Chain) -> Layout:
    columns = []
    for k, joint in enumerate(chain.joints):
        if joint.kind == SPHERICAL:
            columns += [(k, False, joint.parent, axis) for axis in map(tuple, np.eye(3))]
        for part in COORDINATES[joint.kind]:
            carried = (joint.child, joint.axis2) if part == "angle 2" else (joint.parent, joint.axis)
            columns.append((k, part == "slide", *carried))
    paths, own = np.zeros((len(chain.bodies), len(chain.joints))), np.eye(len(chain.joints))
    for k, sign in chain.tree:
        inner, outer = (chain.joints[k].parent, chain.joints[k].child)[::sign]
        paths[outer] = paths[inner] + sign * own[k]
    loops = [paths[chain.joints[k].child] - paths[chain.joints[k].parent] - own[k] for k in chain.cuts]
    joints, slides, carriers, axes = map(np.array, zip(*columns))
    scales = np.where(slides, chain.size, 1.0)
    return Layout(joints, slides, carriers, axes, scales, paths, np.reshape(loops, (-1, len(chain.joints))))


class Frames:
    """Every array has the poses along its first axis."""

    def __init__(self, chain: Chain, x: Mapping[str, Array]) -> None:
        self.chain, self.layout, self.x = chain, layout_of(chain), x
        like = next(iter(x.values()))
        self.count = len(like)
        plain = {name: values.item() for name, values in x.items()} if self.count == 1 else x  # floats are faster
        parts = np.empty((7, self.count, len(chain.bodies)), like.dtype)
        for body, pose in enumerate(chain.poses(plain)):
            for row, value in zip(parts, (*pose.turn, *pose.shift)):
                row[:, body] = value
        self.turns, self.shifts = np.moveaxis(parts[:4], 0, -1), np.moveaxis(parts[4:], 0, -1)
        columns = [np.stack(rotated(tuple(parts[:4]), axis), axis=-1) for axis in np.eye(3).tolist()]
        self.rotations = np.stack(columns, axis=-1)

    @classmethod
    def at(cls, chain: Chain, x: Mapping[str, float]) -> "Frames":
        return cls(chain, {name: np.array([value], float) for name, value in x.items()})

    def carried(self, bodies: Sequence[int] | Array, points: Any) -> Array:
        """Where some bodies have taken a drawn point each."""
        return applied(self.rotations[:, bodies], np.reshape(points, (-1, 3))) + self.shifts[:, bodies]

    @cached_property
    def places(self) -> Array:
        """Of the joints, as their children carry them."""
        return self.carried([joint.child for joint in self.chain.joints], [joint.at for joint in self.chain.joints])

    @cached_property
    def axes(self) -> Array:
        """Of the columns."""
        return applied(self.rotations[:, self.layout.carrier], self.layout.axes)

    @cached_property
    def screws(self) -> Array:
        """(poses, columns, 6)"""
        slides, moments = (
            self.layout.slides[:, None],
            crossed(self.places[:, self.layout.joint] - self.chain.centre, self.axes),
        )
        return np.concatenate([np.where(slides, 0, self.axes), np.where(slides, self.axes, moments)], axis=-1)

    @cached_property
    def lines(self) -> Array:
        """(poses, spins, 3): the direction about which each idle spin turns."""
        spins = self.chain.spins
        lines = self.places[:, [spin.second for spin in spins]] - self.places[:, [spin.first for spin in spins]]
        return lines / np.sqrt((lines * lines).sum(axis=-1, keepdims=True))

    @cached_property
    def weights(self) -> Array:
        """What makes a twist's parts numbers of one order."""
        return np.repeat([1, 1 / self.chain.size], 3)

    def rows(self, twists: Array) -> Array:
        """(poses, rows, columns): what one twist for each column adds round each loop, and then to each idle spin."""
        layout, across = self.layout, np.swapaxes(twists, 1, 2)
        loops = layout.loops[:, None, layout.joint] * (self.weights[:, None] * across)[:, None]
        spins = layout.paths[[spin.body for spin in self.chain.spins]][:, layout.joint] * (self.lines @ across[:, :3])
        return np.concatenate([loops.reshape(self.count, -1, len(layout.joint)), spins], axis=1)

    @cached_property
    def jacobian(self) -> Array:
        """Of those rows, by the columns' rates."""
        return self.rows(self.screws)

    def rank(self, columns: Any = slice(None)) -> int:
        """That of some of the Jacobian's columns, at the first pose."""
        block = (self.jacobian[0] * self.layout.scales)[:, columns]
        return int(np.linalg.matrix_rank(block, RANK)) if block.size else 0
