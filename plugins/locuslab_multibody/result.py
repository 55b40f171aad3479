"""The answer to a multibody study."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Point, Points, Problem, Request, Result, Values

from .instants import Duty, Instants
from .loads import imported, sums
from .loads.reactions import BODY, WORLD
from .loads.rig import counted
from .loads.sharing import EQUILIBRATING, MANIPULATING
from .model.curves import TIME
from .model.frames import Frames
from .model.motion import REASONS, Motion

_BATCH = 2000  # samples at a time, which bounds the memory
_AGREES = 1e-4  # of the largest reaction: as far as a table of five digits can


class Arrays(NamedTuple):
    """In order of time, with NaN for what is not determined."""

    t: Floats
    efforts: Floats  # (times, actuators)
    reactions: Floats  # (times, joints, 6)
    reactions_child_axes: Floats


class Check(NamedTuple):
    """Of the reactions that another program gives at one time."""

    t: float
    admissible: bool
    balanced: bool
    work: float
    distance: float


class MultibodyResult(Result):
    def __init__(self, problem: Problem, p: Values, request: Request, duty: Duty, motion: Motion) -> None:
        super().__init__(problem, p, request)
        self._duty, self._motion, self._rig = duty, motion, duty.rig
        self.mobility, self.redundant_constraints = duty.rig.mobility, duty.rig.redundant_constraints
        self.stop = motion.stop
        """When and why the motion ends before its last time, if it does."""
        self._weights = sums.weights_of(p)
        self._instants = lru_cache(maxsize=8)(self._worked_out)
        if motion.curve:
            self.branches, self.ranges = motion.curve.branches[:1], motion.curve.ranges
        self._imported = imported.read(p.reactions, duty.rig.chain) if p.reactions and self.loaded else None
        self.warnings += tuple(self._remarks())

    @property
    def solved(self) -> bool:
        return bool(self.branches)

    @property
    def loaded(self) -> bool:
        """Has it a motion in time, and so efforts and reactions?"""
        return self.solved and not self._rig.free

    @property
    def duty(self) -> Duty:
        return self._duty

    @property
    def weights(self) -> dict[str, Floats]:
        """Of each of the study's sums."""
        return self._weights

    @cached_property
    def _turns(self) -> Floats:
        """The whole turns by which the branch's angles differ from those of the start."""
        start = np.array([self._motion.start.get(name, 0.0) for name in self.ranges])
        turns = 2 * np.pi * np.rint((self.branches[0].points[0] - start) / (2 * np.pi))
        return np.where([each.periodic and self.loaded for each in self.ranges.values()], turns, 0)

    def at(self, points: Point | Points, chosen: Any = slice(None)) -> Instants:
        """Of its branch. The last few are remembered."""
        places = np.atleast_2d(points.place if isinstance(points, Point) else points.points)
        laws = range(len(self._rig.laws) if self.loaded else 0)
        drives = [np.atleast_1d(points[f"{order} {k}"]) for order in ("rate", "acceleration") for k in laws]
        numbers = np.column_stack([places - self._turns, *drives])[chosen]
        return self._instants(numbers.tobytes(), len(numbers))

    def _worked_out(self, numbers: bytes, count: int) -> Instants:
        places, drives = np.hsplit(np.frombuffer(numbers).reshape(count, -1), [len(self.ranges)])
        x = dict(zip(self.ranges, places.T))
        t = x.pop(TIME, np.zeros(count))
        return Instants(self._duty, Frames(self._rig.chain, x), t, *np.hsplit(drives, 2))

    def reached(self, times: Sequence[float] | Floats) -> Floats:
        """Those that the motion reaches, in order and each once."""
        times = np.unique(times)
        return times[(times >= 0) & (times <= self.ranges[TIME].high)] if self.loaded else times[:0]

    def at_times(self, times: Floats) -> Instants:
        """At times that it reaches. Those that only rounding tells apart get one pose."""
        branch = self.branches[0]
        found = branch.at_values(TIME, times.clip(branch[TIME][0], branch[TIME][-1]))
        halfway = (found[TIME][1:] + found[TIME][:-1]) / 2
        return self.at(found, halfway.searchsorted(times))

    def batches(self) -> Iterator[tuple[Floats, Instants]]:
        """The samples, in order of time."""
        times = self.reached(self.settings.times)
        for first in range(0, len(times), _BATCH):
            yield times[first : first + _BATCH], self.at_times(times[first : first + _BATCH])

    def arrays(self) -> Arrays:
        """The samples' loads, without the cost of `to_dict`'s lists."""
        found = [(times, at.efforts, at.known(WORLD), at.known(BODY)) for times, at in self.batches()]
        joints = np.zeros((0, len(self._rig.chain.joints), 6))
        none = np.zeros(0), np.zeros((0, len(self._rig.actuators))), joints, joints
        return Arrays(*map(np.concatenate, zip(none, *found)))

    @cached_property
    def checks(self) -> list[Check]:
        """Of the imported reactions, at each of their times that the motion reaches."""
        if not self._imported or not len(times := self.reached(self._imported.times)):
            return []
        theirs, at = self._imported.reactions[np.isin(self._imported.times, times)], self.at_times(times)
        work, distance = at.reactions.judged(theirs)
        sizes = np.abs(np.nan_to_num([theirs, at.known(WORLD)]) / np.repeat([1, self._rig.chain.size], 3))
        room = _AGREES * sizes.max(axis=(0, 2, 3))
        return [*map(Check, *(each.tolist() for each in (times, work <= room, distance <= room, work, distance)))]

    def _remarks(self) -> Iterator[str]:
        if self.stop:
            yield f"The motion stops at t = {self.stop.time:.6g} s: {REASONS[self.stop.reason]}."
        if self._rig.free and self._motion.curve:
            yield from self._motion.curve.warnings
        if not self.loaded:
            return
        along, chain = self.at(self.branches[0]), self._rig.chain
        if not np.isfinite(along.efforts).all():
            t = along.t[~np.isfinite(along.efforts).all(axis=1)][0]
            yield f"At t = {t:.6g} s there are no efforts: the actuators cannot hold it, or a load is undefined."
        if chain.spins:
            torques = np.nan_to_num(np.abs(along.reactions.spin_torques)).max(axis=0)
            usual = np.nan_to_num(np.abs(along.dynamics.demands) * along.frames.weights[::-1]).max() * chain.size
            for spin, torque in ((spin, torque) for spin, torque in zip(chain.spins, torques) if torque > 1e-6 * usual):
                yield (
                    f"'{chain.bodies[spin.body]}' is not symmetric about its two balls, so it would spin. "
                    f"The loads are those with that spin held, which takes up to {torque:.3g} N m."
                )
        if along.sharing and not along.sharing.complete:
            yield (
                f"Not every leg can push in any direction, so no distribution is {EQUILIBRATING} or "
                f"{MANIPULATING}: they are only weighted minima."
            )
        if self._imported:
            yield from self._imported.notes
            if beyond := len(self._imported.times) - len(self.checks):
                yield f"The imported reactions have {counted(beyond, 'time')} outside the motion, left unchecked."

    def _samples(self, times: Floats, at: Instants) -> Iterator[dict[str, Any]]:
        rig, p = self._rig, self.settings
        names = [joint.name for joint in rig.chain.joints]
        actuators, edges = [names[k] for k in rig.actuators], [*map(rig.layout.column, range(len(names) + 1))]
        parts = {"q": at.coordinates, "rate": at.rates, "acceleration": at.accelerations}
        fields = {key: [_plain(values[:, a:b]) for a, b in pairwise(edges)] for key, values in parts.items()}
        for key, axes in (("reaction", WORLD), ("reaction_child_axes", BODY)):
            fields[key] = _plain(at.known(axes).transpose(1, 0, 2))
        joints = [[dict(zip(fields, own)) for own in zip(*columns)] for columns in zip(*fields.values())]
        columns: dict[str, Any] = {
            "t": times.tolist(),
            "efforts": [dict(zip(actuators, row)) for row in _plain(at.efforts)],
            "joints": [dict(zip(names, row)) for row in zip(*joints)],
            "balance_residual": _plain(at.reactions.residual),
        }
        if self._weights:
            columns["sums"] = _rows({name: at.reactions.combined(each, p.axes) for name, each in self._weights.items()})
        if p.derivatives:
            columns["effort_derivatives"] = _rows(at.derivatives)
        if sharing := at.sharing:
            shared = {name: sharing.efforts(name) for name in sharing.offered}
            measured = [
                _rows({"efforts": u, "interaction_force": sharing.interaction(u), "internal_load": sharing.internal(u)})
                for u in shared.values()
            ]
            columns["distributions"] = [dict(zip(shared, row)) for row in zip(*measured)]
        return (dict(zip(columns, row)) for row in zip(*columns.values()))

    def to_dict(self) -> dict[str, Any]:
        samples = {sample["t"]: sample for batch in self.batches() for sample in self._samples(*batch)}
        fields = super().to_dict() | {
            "mobility": self.mobility,
            "idle_spins": [self._rig.chain.bodies[spin.body] for spin in self._rig.chain.spins],
            "redundant_constraints": self.redundant_constraints,
            "samples": [samples[t] for t in self.settings.times if t in samples],
            "stop": self.stop and {"t": self.stop.time, "reason": self.stop.reason},
        }
        if self._imported:
            fields["imported"] = [
                {key: _plain(np.array(value)) for key, value in each._asdict().items()} for each in self.checks
            ]
        if self._rig.free and self._motion.curve:
            curve = self._motion.curve.to_dict()
            fields |= {
                key: curve[key] for key in ("variables", "branches", "special_points", "coverage", "max_residual")
            }
        return fields


def _plain(values: Floats) -> Any:
    finite = np.isfinite(values)
    return values.tolist() if finite.all() else np.where(finite, values, None).tolist()  # type: ignore[call-overload]


def _rows(columns: dict[str, Floats]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row)) for row in zip(*map(_plain, columns.values()))]
