"""Many poses of a chain at once: where everything is, and the joints' screws.

A twist or a wrench has its angular part first, and is taken about the chain's centre. The arrays may be complex, which
carries a derivative through them, so nothing here conjugates or takes a modulus.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import mechanics

from .chain import COORDINATES, SPHERICAL, Chain

Array = mechanics.Stack


class ChainTopology(NamedTuple):
    """The columns of a chain's Jacobian, and the joints on its paths and loops.

    A *column* is one freedom of one joint. A spherical joint has three: its rates about its parent's axes.
    """

    joint: Array  # (columns,): the joint that each belongs to
    slides: Array  # (columns,): whether it slides or turns
    carrier: Array  # (columns,): the body in which its axis is fixed
    axes: Array  # (columns, 3), as drawn
    scales: Array  # (columns,): the chain's size for a slide, and 1 for a turn
    paths: Array  # (bodies, joints): the sign with which a joint lies between the ground and a body
    loops: Array  # (cuts, joints): the same, round each loop
    gearing: Array  # (couplings, columns): the Jacobian's rows for the couplings

    def column(self, joint: int) -> int:
        """Return the first column of a joint."""
        return int(self.joint.searchsorted(joint))


@lru_cache(maxsize=8)
def topology_of(chain: Chain) -> ChainTopology:
    """Work out a chain's columns, paths and loops."""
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
    gearing = [
        weight * ((joints == second) - ratio * (joints == first)) for first, second, ratio, weight in chain.couplings
    ]
    rows = np.reshape(loops, (-1, len(chain.joints))), np.reshape(gearing, (-1, len(joints)))
    return ChainTopology(joints, slides, carriers, axes, scales, paths, *rows)


class Frames:
    """The frames of a chain's bodies at many poses, from (poses,) values `x` of each variable.

    `quaternions`, `rotations` and `translations` are (poses, bodies, ...), and take a body from where it is drawn to
    where it is. Every other array has the poses along its first axis too.
    """

    def __init__(self, chain: Chain, x: Mapping[str, Array]) -> None:
        self.chain, self.topology, self.x = chain, topology_of(chain), x
        like = next(iter(x.values()))
        self.count = len(like)
        plain = {name: values.item() for name, values in x.items()} if self.count == 1 else x  # floats are faster
        parts = np.empty((7, self.count, len(chain.bodies)), like.dtype)
        for body, pose in enumerate(chain.poses(plain)):
            for row, value in zip(parts, (*pose.rotation, *pose.translation)):
                row[:, body] = value
        self.quaternions, self.translations = np.moveaxis(parts[:4], 0, -1), np.moveaxis(parts[4:], 0, -1)
        rows = mechanics.Quaternion(*parts[:4]).matrix()
        self.rotations = np.stack([np.stack(row, axis=-1) for row in rows], axis=-2)

    @classmethod
    def at(cls, chain: Chain, x: Mapping[str, float]) -> "Frames":
        """Return the frames of one pose."""
        return cls(chain, {name: np.array([value], float) for name, value in x.items()})

    def orientation(self, body: int) -> mechanics.Quaternion:
        """Return a body's rotation from its drawn pose, with a value for each pose in each component."""
        return mechanics.Quaternion(*self.quaternions[:, body].T)

    def carried(self, bodies: Sequence[int] | Array, points: Any) -> Array:
        """Return the (poses, points, 3) places to which some bodies have taken one drawn point each."""
        return mechanics.matvec(self.rotations[:, bodies], np.reshape(points, (-1, 3))) + self.translations[:, bodies]

    @cached_property
    def places(self) -> Array:
        """The (poses, joints, 3) places of the joints, as their children carry them."""
        return self.carried([joint.child for joint in self.chain.joints], [joint.at for joint in self.chain.joints])

    @cached_property
    def axes(self) -> Array:
        """The (poses, columns, 3) directions of the columns, in world axes."""
        return mechanics.matvec(self.rotations[:, self.topology.carrier], self.topology.axes)

    @cached_property
    def screws(self) -> Array:
        """The (poses, columns, 6) twists that a unit rate of each column gives."""
        slides, moments = (
            self.topology.slides[:, None],
            mechanics.stacked_cross(self.places[:, self.topology.joint] - self.chain.centre, self.axes),
        )
        return np.concatenate([np.where(slides, 0, self.axes), np.where(slides, self.axes, moments)], axis=-1)

    @cached_property
    def lines(self) -> Array:
        """The (poses, spins, 3) directions about which the idle spins turn."""
        spins = self.chain.spins
        lines = self.places[:, [spin.second for spin in spins]] - self.places[:, [spin.first for spin in spins]]
        return lines / np.sqrt((lines * lines).sum(axis=-1, keepdims=True))

    @cached_property
    def weights(self) -> Array:
        """The six factors that make a twist's angular and linear parts numbers of one order."""
        return np.repeat([1, 1 / self.chain.size], 3)

    def rows(self, twists: Array) -> Array:
        """Return (poses, rows, columns): what a twist for each column adds round each loop, then to each idle spin.

        The last rows are the couplings', to which a twist adds nothing.
        """
        topology, across = self.topology, np.swapaxes(twists, 1, 2)
        loops = topology.loops[:, None, topology.joint] * (self.weights[:, None] * across)[:, None]
        spins = topology.paths[[spin.body for spin in self.chain.spins]][:, topology.joint] * (
            self.lines @ across[:, :3]
        )
        geared = np.zeros((self.count, *topology.gearing.shape))
        return np.concatenate([loops.reshape(self.count, -1, len(topology.joint)), spins, geared], axis=1)

    @cached_property
    def jacobian(self) -> Array:
        """The (poses, rows, columns) Jacobian of the loops, the idle spins and the couplings, by the columns' rates."""
        rows, gearing = self.rows(self.screws), self.topology.gearing
        rows[:, rows.shape[1] - len(gearing) :] = gearing
        return rows

    @property
    def scaled_jacobian(self) -> Array:
        """The `jacobian` with slides counted in units of the chain's size, as rank tests need it."""
        return self.jacobian * self.topology.scales
