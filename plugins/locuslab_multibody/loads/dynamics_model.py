"""A chain with its masses, loads, drives and actuators."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locuslab.plugin import Expression, Floats, StudyError, Values, counted, excerpt, listed, mechanics

from ..limits import limits_of
from ..model.chain import PRISMATIC, REVOLUTE, BodyPoint, Chain, chain_of
from ..model.frames import Array, ChainTopology, Frames, topology_of
from ..model.parts import ends_of, index_of, plain_parts
from ..model.systems import MotionLaw


@dataclass(frozen=True)
class Load:
    """An external force and moment, as formulas in time and in world axes, at a drawn point that a body carries."""

    body: int
    at: tuple[float, ...]
    force: Sequence[Expression]
    moment: Sequence[Expression]


@dataclass(frozen=True)
class Spring:
    """A linear spring with a damper beside it, between two of the chain's points."""

    name: str
    ends: tuple[BodyPoint, BodyPoint]
    stiffness: float
    free_length: float
    damping: float


def _spring(p: Values, chain: Chain, number: int) -> Spring:
    stated = p.springs[number]
    if any(other.name == stated.name for other in p.springs[:number]):
        raise StudyError(f"the name {excerpt(stated.name)} is taken", f"springs.{number}.name")
    first, second = (chain.points[k] for k in ends_of(p, stated.points, f"springs.{number}.points"))
    free = math.dist(first.at, second.at) if stated.free_length is None else stated.free_length
    return Spring(stated.name, (first, second), stated.stiffness, free, stated.damping)


def _tensor(inertia: Sequence[float], products: Sequence[float], key: str) -> Floats:
    (xx, yy, zz), (xy, xz, yz) = inertia, products
    tensor = np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])
    if np.linalg.eigvalsh(tensor)[0] < -1e-9 * max(inertia):
        raise StudyError("these give the inertia a negative principal moment", key)
    return tensor


class DynamicsModel:
    """A chain with its masses, loads, drives and actuators. The ground is body 0, and has no mass.

    Its lengths are as the settings have them, so loads follow only from settings that are in SI units.
    `drives` and `actuators` list joints by their indices. Raises `StudyError` for settings that do not go together.
    """

    def __init__(self, p: Values) -> None:
        self.chain: Chain = chain_of(p)
        self.springs = [_spring(p, self.chain, number) for number in range(len(p.springs))]
        self.limits = [*limits_of(p, self.chain)]
        p = plain_parts(p)
        self.topology: ChainTopology = topology_of(self.chain)
        self.gravity = np.array(p.gravity)
        self.masses = np.array([0, *(body.mass for body in p.bodies)])
        self.centres = np.array([(0, 0, 0), *(body.com for body in p.bodies)])
        tensors = (_tensor(body.inertia, body.products, f"bodies.{k}.products") for k, body in enumerate(p.bodies))
        self.tensors = np.array([np.zeros((3, 3)), *tensors])
        self.loads = [
            Load(self.body(load.body, f"loads.{k}.body"), load.at, load.force, load.moment)
            for k, load in enumerate(p.loads)
        ]
        self.drives = [self._powered(name, f"drives.{name}") for name in p.drives]
        named = p.drives if p.actuators is None else p.actuators
        self.actuators = [self._powered(name, "actuators") for name in named]
        if len({*self.actuators}) < len(self.actuators):
            raise StudyError("a joint is named twice", "actuators")
        self.laws = tuple(
            MotionLaw(self.chain.joints[k].coordinates[0], p.drives[name], vars(p.offsets).get(name, 0.0))
            for k, name in zip(self.drives, p.drives)
        )
        if not all(np.isfinite(each(0.0)) for load in self.loads for each in (*load.force, *load.moment)):
            raise StudyError("one is undefined at t = 0, where the motion starts", "loads")
        for name, law in zip(p.drives, self.laws):
            if not np.isfinite(law.at(0.0)):
                raise StudyError("is undefined at t = 0, where the motion starts", f"drives.{name}")

    @property
    def varying(self) -> list[MotionLaw]:
        """The loads' parts that change with time. Traced with the motion, they get points enough to be drawn."""
        parts = (each for load in self.loads for each in (*load.force, *load.moment) if each.arguments)
        return [MotionLaw(f"[load {k}]", each) for k, each in enumerate(parts)]

    def body(self, name: str, key: str) -> int:
        """Return the index of a moving body. Raises `StudyError`, which blames the setting `key`, if there is none."""
        return 1 + index_of(name, self.chain.bodies[1:], "body", key)

    def joint(self, name: str, key: str) -> int:
        """Return the index of a joint. Raises `StudyError`, which blames the setting `key`, if there is none."""
        return index_of(name, [joint.name for joint in self.chain.joints], "joint", key)

    def _powered(self, name: str, key: str) -> int:
        k = self.joint(name, key)
        if (kind := self.chain.joints[k].kind) not in (REVOLUTE, PRISMATIC):
            raise StudyError(f"{excerpt(name)} is {kind}; only a revolute or a prismatic joint can be powered", key)
        return k

    @cached_property
    def driven(self) -> Array:
        """The Jacobian's columns that the drives prescribe."""
        return np.array([self.topology.column(k) for k in self.drives], int)

    @cached_property
    def passive(self) -> Array:
        """The Jacobian's columns that no drive prescribes."""
        return np.setdiff1d(np.arange(len(self.topology.joint)), self.driven)

    @cached_property
    def actuated(self) -> Array:
        """The Jacobian's columns in which the actuators act."""
        return np.array([self.topology.column(k) for k in self.actuators], int)

    @cached_property
    def _drawn_jacobian(self) -> Array:
        return Frames.at(self.chain, self.chain.drawn()).scaled_jacobian[0]

    @cached_property
    def _count(self) -> mechanics.ConstraintCount:
        return mechanics.count_constraints(self._drawn_jacobian)

    @property
    def mobility(self) -> int:
        """The number of independent motions in the drawn pose, with the idle spins."""
        return self.freedoms + len(self.chain.spins)

    @property
    def freedoms(self) -> int:
        """The number of independent motions in the drawn pose that need a drive: all but the idle spins."""
        return self._count.mobility

    @property
    def redundant_constraints(self) -> int:
        """The number of the loops' constraints that follow from the others, in the drawn pose."""
        return self._count.redundant_constraints

    @property
    def free(self) -> bool:
        """Whether the chain is a loop with one freedom and no drive, whose whole cycle is traced with no loads."""
        return not self.drives and self.freedoms == 1 and bool(self.chain.cuts)

    def _spare(self) -> str:
        """Return words that name the joints which can move while the drives are held, if any can."""
        motions = mechanics.free_motions(self._drawn_jacobian[:, self.passive]) if len(self.passive) else np.zeros(0)
        if not motions.size:
            return ""
        shares = np.linalg.norm(motions, axis=0)
        moving = dict.fromkeys(self.topology.joint[self.passive[shares > 0.05 * shares.max()]].tolist())
        return f"; nothing holds {listed(self.chain.joints[k].name for k in moving)}"

    def check_drives(self) -> None:
        """Raise `StudyError` unless the drives decide the motion and there are actuators enough."""
        if self.free:
            return
        if len(self.drives) != self.freedoms:
            idle = f", besides {counted(len(self.chain.spins), 'idle spin')}" if self.chain.spins else ""
            stated = f"the mobility is {self.freedoms} as it is drawn{idle}"
            raise StudyError(f"it has {counted(len(self.drives), 'drive')}, but {stated}{self._spare()}", "drives")
        if mechanics.rank(self._drawn_jacobian[:, self.passive]) < len(self.passive):
            cause = "they do not decide the motion: as it is drawn, one follows from the others or is at a dead point"
            raise StudyError(cause, "drives")
        if len(self.actuators) < self.freedoms:
            cause = f"it has {counted(len(self.actuators), 'actuator')}, too few for a mobility of {self.freedoms}"
            raise StudyError(cause, "actuators")
