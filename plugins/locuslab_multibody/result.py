"""The answer to a multibody study."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Point, Points, Problem, Request, Result, StudyError, Values, counted, plain

from .fields import each_sample
from .instants import Duty, Instants
from .listing import listed_derivatives
from .loads import imported, sums
from .loads.reactions import BODY, WORLD
from .model.frames import Frames
from .model.motion import Motion
from .model.stops import REASONS
from .model.systems import TIME
from .remarks import dead_points, remarks

_BATCH = 2000  # samples at a time, which bounds the memory
_AGREES = 1e-4  # of the largest reaction: as far as a table of five digits can
_CYCLE_FIELDS = "variables", "branches", "special_points", "coverage", "max_residual"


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
        self.weights = sums.weights_of(p)
        """For each of the study's sums, the weight of each component."""
        if motion.curve:
            self.branches, self.ranges = motion.curve.branches[:1], motion.curve.ranges
        self.imported_reactions = imported.read(p.reactions, duty.rig.chain) if p.reactions and self.loaded else None
        self.warnings += tuple(self._remarks())
        self.listed_derivatives = listed_derivatives(self, request.control)
        """The points at which the efforts' derivatives are listed, and those by order. None unless they are wanted."""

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
    def idle_spins(self) -> list[str]:
        """The names of the bodies that can spin without moving anything else."""
        return [self._rig.chain.bodies[spin.body] for spin in self._rig.chain.spins]

    def __getattr__(self, name: str) -> Any:
        """Only the fields that need them work out the samples, of which there may be very many."""
        if name in _CYCLE_FIELDS and self._rig.free and self._motion.curve:
            return getattr(self._motion.curve, name)
        return super().__getattr__(name) if name in ("samples", "imported") else object.__getattribute__(self, name)

    @cached_property
    def _instants(self) -> Callable[[bytes, int], Instants]:
        return lru_cache(maxsize=8)(self._worked_out)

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
        nearest = ((found[TIME][1:] + found[TIME][:-1]) / 2).searchsorted(times)
        for t in times[np.abs(np.append(found[TIME], np.inf)[nearest] - times) > 1e-8 * self.ranges[TIME].high]:
            raise StudyError(f"the pose at t = {t:.6g} s could not be solved: a drive changes too briefly", "times")
        return self.at(found, nearest)

    @cached_property
    def poles(self) -> Floats:
        """The times near which loads may grow without bound."""
        return np.append(dead_points(self.at(self.branches[0])), [self.stop.time] if self.stop else [])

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
        arrays = Arrays(*map(np.concatenate, zip(none, *found)))
        for array in arrays:
            array.setflags(write=False)
        return arrays

    @cached_property
    def checks(self) -> list[Check]:
        """Of the imported reactions, at each of their times that the motion reaches."""
        if not self.imported_reactions or not len(times := self.reached(self.imported_reactions.times)):
            return []
        theirs, at = (
            self.imported_reactions.reactions[np.isin(self.imported_reactions.times, times)],
            self.at_times(times),
        )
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
        yield from remarks(self.at(self.branches[0]))
        if self.imported_reactions:
            yield from self.imported_reactions.notes
            if beyond := len(self.imported_reactions.times) - len(self.checks):
                yield f"The imported reactions have {counted(beyond, 'time')} outside the motion, left unchecked."

    def to_dict(self) -> dict[str, Any]:
        fields = self.to_lazy_dict()
        return fields | {"samples": list(fields["samples"])}

    def to_lazy_dict(self) -> dict[str, Any]:
        fields = super().to_dict() | {
            "mobility": self.mobility,
            "idle_spins": self.idle_spins,
            "redundant_constraints": self.redundant_constraints,
            "samples": each_sample(self),
            "stop": self.stop and {"t": self.stop.time, "reason": self.stop.reason},
        }
        if self.imported_reactions:
            fields["imported"] = [
                {key: plain(np.array(value)) for key, value in each._asdict().items()} for each in self.checks
            ]
        if self._rig.free and self._motion.curve:
            curve = self._motion.curve.to_dict()
            fields |= {key: curve[key] for key in _CYCLE_FIELDS}
        return fields
