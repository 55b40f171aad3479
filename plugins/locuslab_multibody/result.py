"""The answer to a multibody study."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial, wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

from locuslab.plugin import (
    Control,
    Curves,
    Floats,
    Point,
    Points,
    Problem,
    Request,
    Result,
    StudyError,
    Values,
    counted,
    curve_warnings,
    curves_to_dict,
    mechanics,
    plain,
    with_full_stop,
)

from .fields import batch_size, samples
from .instants import Actuation, Instants
from .limits import Limit
from .loads import compared, imported, sums
from .loads.dynamics_model import DynamicsModel
from .loads.reactions import BODY, WORLD
from .model.chain import Chain
from .model.frames import Frames
from .model.motion import Motion
from .model.stops import REASONS
from .model.systems import TIME
from .remarks import about_the_study, dead_points, remarks

_Value = TypeVar("_Value")
_BATCH = 2000  # samples at a time, which bounds the memory
_MOST_LISTED = 20  # samples at which the efforts' derivatives are listed
_LEAST_STEPS = 33  # of a mean over time
_AGREES = 1e-4  # of the largest reaction: as far as a table of five digits can


class Arrays(NamedTuple):
    """The loads at the study's samples, in order of time and in SI units, with NaN for what is not determined."""

    t: Floats
    efforts: Floats  # (times, actuators)
    reactions: Floats  # (times, joints, 6)
    reactions_child_axes: Floats


class Duty(NamedTuple):
    """Each actuator's root mean square effort in time, and the net work that it does, in joules."""

    rms: Floats
    work: Floats


class Unbuilt(Result):
    """The answer for a chain that cannot be moved yet. The window shows it as it is drawn, so that it can be built."""

    def __init__(self, problem: Problem, p: Values, request: Request, refusal: StudyError) -> None:
        super().__init__(problem, p, request, [with_full_stop(str(refusal))])
        self.refusal = refusal

    @property
    def solved(self) -> bool:
        return False


class ReactionCheck(NamedTuple):
    """Whether ideal joints admit another program's reactions at one time, and whether those balance every body.

    `work` and `distance` are the errors, in newtons, on which those two verdicts rest.
    """

    t: float
    admissible: bool
    balanced: bool
    work: float
    distance: float


class MultibodyResult(Result):
    """A chain's motion as one branch, from which its efforts and reactions are worked out when they are asked for."""

    def __init__(
        self, problem: Problem, p: Values, request: Request, model: DynamicsModel, actuation: Actuation, motion: Motion
    ) -> None:
        super().__init__(problem, p, request)
        self._actuation, self._motion, self._model = actuation, motion, model
        self.mobility, self.redundant_constraints = actuation.model.mobility, actuation.model.redundant_constraints
        self.stop = motion.stop
        """When and why the motion ends before its last time, if it does."""
        self.weights = sums.weights_of(p)
        """For each of the study's sums, the weight of each component."""
        if motion.trajectory:
            self.branches, self.ranges = motion.trajectory.curves.branches[:1], motion.trajectory.ranges
        self.imported_reactions = (
            imported.read(p.reactions, actuation.model.chain) if p.reactions and self.loaded else None
        )
        self.compared = compared.read(p, self.unit) if p.comparison and self.loaded else None
        """Another program's positions and efforts."""
        self.warnings += tuple(self._remarks(request))
        self.listed_derivatives = self._listed_derivatives(request.control)
        """The points at which the efforts' derivatives are listed, and those by order. None unless they are wanted."""

    @property
    def solved(self) -> bool:
        return bool(self.branches)

    @property
    def loaded(self) -> bool:
        """Whether there is a motion in time, and so efforts and reactions."""
        return self.solved and not self._model.free

    @property
    def unit(self) -> str:
        """The symbol of the unit in which lengths are taken."""
        return mechanics.length_symbol(self.length_unit) or "m"

    @property
    def model(self) -> DynamicsModel:
        """The chain with its masses, loads, drives and actuators, in the study's length unit."""
        return self._model

    @property
    def _cycle(self) -> Curves | None:
        """The traced cycle of a chain with one freedom and no drive, or None for any other."""
        return self._motion.trajectory.curves if self._motion.trajectory and self._model.free else None

    @property
    def idle_spins(self) -> list[str]:
        """The names of the bodies that can spin without moving anything else."""
        return [self._model.chain.bodies[spin.body] for spin in self._model.chain.spins]

    def __getattr__(self, name: str) -> Any:
        """Only the fields that need them work out the samples, of which there may be very many."""
        if name == "variables" and self._cycle:
            return list(self.ranges)
        if name in ("special_points", "coverage", "max_residual") and self._cycle:
            return getattr(self._cycle, name)
        if name in ("samples", "imported", "measures", "rms_efforts", "work"):
            return super().__getattr__(name)
        return object.__getattribute__(self, name)

    @cached_property
    def _instants(self) -> Callable[[bytes, int], Instants]:
        return lru_cache(maxsize=8)(partial(_instants_at, self._actuation, self._model.chain, tuple(self.ranges)))

    @cached_property
    def _kept(self) -> dict[Callable[..., Any], Any]:
        return {}

    @cached_property
    def _turns(self) -> Floats:
        """The whole turns by which the branch's angles differ from those of the start."""
        start = np.array([self._motion.start.get(name, 0.0) for name in self.ranges])
        turns = 2 * np.pi * np.rint((self.branches[0].points[0] - start) / (2 * np.pi))
        return np.where([each.periodic and self.loaded for each in self.ranges.values()], turns, 0)

    def turns_for_measures(self) -> dict[str, float]:
        return dict(zip(self.ranges, (-self._turns).tolist()))

    def at(self, points: Point | Points, chosen: Any = slice(None)) -> Instants:
        """Return the motion and loads at points of the branch, or at the `chosen` ones. The last few are remembered."""
        places = np.atleast_2d(points.place if isinstance(points, Point) else points.points)
        laws = range(len(self._model.laws) if self.loaded else 0)
        drives = [np.atleast_1d(points[f"{order} {k}"]) for order in ("rate", "acceleration") for k in laws]
        numbers = np.column_stack([places - self._turns, *drives])[chosen]
        return self._instants(numbers.tobytes(), len(numbers))

    def reached(self, times: Sequence[float] | Floats) -> Floats:
        """Return those of the times that the motion reaches, in order and each once."""
        times = np.unique(times)
        return times[(times >= 0) & (times <= self.ranges[TIME].high)] if self.loaded else times[:0]

    def at_times(self, times: Floats) -> Instants:
        """Return the motion and loads at times that were `reached`. Those that only rounding tells apart get one pose.

        Raises `StudyError` if a drive changes too briefly for a pose to be solved.
        """
        return self.at(*self.points_at(times))

    def measures_at_times(self, times: Floats) -> dict[str, Floats]:
        """Return the study's measures, by name, at times that were `reached`."""
        if not self.measures_at(self.branches[0]):
            return {}
        found, nearest = self.points_at(times)
        return {name: values[nearest] for name, values in self.measures_at(found).items()}

    def points_at(self, times: Floats) -> tuple[Points, Any]:
        """Return the points of the branch at some times, and the index among them of each time's point."""
        branch = self.branches[0]
        found = branch.at_values(TIME, times.clip(branch[TIME][0], branch[TIME][-1]))
        nearest = ((found[TIME][1:] + found[TIME][:-1]) / 2).searchsorted(times)
        missed = times[np.abs(np.append(found[TIME], np.inf)[nearest] - times) > 1e-8 * self.ranges[TIME].high]
        if len(missed):
            cause = f"the pose at t = {missed[0]:.6g} s could not be solved: a drive changes too briefly"
            raise StudyError(cause, "times")
        return found, nearest

    @cached_property
    def poles(self) -> Floats:
        """The times near which loads may grow without bound."""
        return np.append(dead_points(self.at(self.branches[0])), [self.stop.time] if self.stop else [])

    @cached_property
    def passed_limits(self) -> list[tuple[float, Limit]]:
        """Each limit of a joint that a motion in time passes, after the time at which it first does, earliest first."""
        limits, turns = self._model.limits if self.loaded else [], self.turns_for_measures
        return sorted((t, each) for each in limits if (t := each.first_passed(self.branches[0], turns())) is not None)

    @cached_property
    def duty(self) -> Duty:
        """What each actuator gives over the whole motion. Near a pole the means have no value."""
        end, traced = self.ranges[TIME].high, self.branches[0][TIME]
        knots = np.union1d(
            traced, np.linspace(traced[0], traced[-1], _LEAST_STEPS)
        )  # the traced ones follow each event
        nodes, weights = np.polynomial.legendre.leggauss(3)
        halves = np.diff(knots)[:, None] / 2
        times, weights = (knots[:-1, None] + halves * (1 + nodes)).ravel(), (halves * weights).ravel()
        squares, work = np.zeros((2, len(self._model.actuators)))
        for first in range(0, len(times), _BATCH):
            try:
                at, own = self.at_times(times[first : first + _BATCH]), weights[first : first + _BATCH]
            except StudyError:  # an event is too brief for poses to be solved within it
                return Duty(squares * np.nan, work * np.nan)
            squares, work = squares + own @ at.efforts**2, work + own @ at.powers
        bounded = np.nan if len(self.poles) else 1.0
        return Duty(np.sqrt(squares / end) * bounded, work * bounded)

    def batches(self) -> Iterator[tuple[Floats, Instants]]:
        """Yield the study's samples in order of time, as batches of times with their instants."""
        times = self.reached(self.settings.times)
        for first in range(0, len(times), _BATCH):
            yield times[first : first + _BATCH], self.at_times(times[first : first + _BATCH])

    def arrays(self) -> Arrays:
        """Return the samples' loads as read-only arrays, without the cost of `to_dict`'s lists."""
        found = [(times, at.efforts, at.known(WORLD), at.known(BODY)) for times, at in self.batches()]
        joints = np.zeros((0, len(self._model.chain.joints), 6))
        none = np.zeros(0), np.zeros((0, len(self._model.actuators))), joints, joints
        arrays = Arrays(*map(np.concatenate, zip(none, *found)))
        for array in arrays:
            array.setflags(write=False)
        return arrays

    @cached_property
    def checks(self) -> list[ReactionCheck]:
        """The checks of the imported reactions, at each of their times that the motion reaches."""
        if not self.imported_reactions or not len(times := self.reached(self.imported_reactions.times)):
            return []
        theirs = self.imported_reactions.reactions[np.isin(self.imported_reactions.times, times)]
        at = self.at_times(times)
        work, distance = at.reactions.judged(theirs)
        sizes = np.abs(np.nan_to_num([theirs, at.known(WORLD)]) / np.repeat([1, at.model.chain.size], 3))
        room = _AGREES * sizes.max(axis=(0, 2, 3))
        return [
            *map(ReactionCheck, *(each.tolist() for each in (times, work <= room, distance <= room, work, distance)))
        ]

    def _listed_derivatives(self, control: Control | None) -> tuple[Points, dict[str, Floats]] | None:
        """Work out the efforts' derivatives at evenly chosen samples. It is done while solving, so can be cancelled."""
        if not (self.settings.derivatives and len(times := self.reached(self.settings.times))):
            return None
        points, _ = self.points_at(times[:: -(-len(times) // _MOST_LISTED)])
        return points, self.at(points).work_out_derivatives(control)

    def _each_sample(self) -> Iterator[dict[str, Any]]:
        """Yield the fields of the samples that the motion reaches, in the study's order, a batch at a time."""
        p = self.settings
        size = batch_size(self._model, p.derivatives)
        for first in range(0, len(p.times), size):
            asked = p.times[first : first + size]
            if len(times := self.reached(asked)):
                each = samples(times, self.at_times(times), p, self.weights, self.measures_at_times(times))
                found = {sample["t"]: sample for sample in each}
                yield from (found[t] for t in asked if t in found)

    def _remarks(self, request: Request) -> Iterator[str]:
        if self.stop:
            yield f"The motion stops at t = {self.stop.time:.6g} s: {REASONS[self.stop.reason]}."
        if self._cycle:
            yield from curve_warnings(self._cycle, self.ranges, request)
        if not self.loaded:
            return
        yield from (limit.warning(t, self.unit) for t, limit in self.passed_limits)
        yield from remarks(self.at(self.branches[0]))
        yield from about_the_study(self.settings, self._model, self.ranges[TIME].high)
        if self.compared:
            yield from self.compared.notes
            if beyond := int((~np.isin(self.compared.times, self.reached(self.compared.times))).sum()):
                yield f"The other program's table has {counted(beyond, 'row')} outside the motion, left uncompared."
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
            "samples": self._each_sample(),
            "stop": self.stop and {"t": self.stop.time, "reason": self.stop.reason},
        }
        if self.loaded:
            names = [self._model.chain.joints[k].name for k in self._model.actuators]
            fields |= {
                "rms_efforts": dict(zip(names, plain(self.duty.rms))),
                "work": dict(zip(names, plain(self.duty.work))),
            }
        if self.imported_reactions:
            fields["imported"] = [
                {key: plain(np.array(value)) for key, value in each._asdict().items()} for each in self.checks
            ]
        if cycle := self._cycle:
            fields |= {"variables": list(self.ranges), **curves_to_dict(cycle)}
            fields |= {"coverage": cycle.coverage, "max_residual": plain(cycle.max_residual)}
        return fields


def _instants_at(actuation: Actuation, chain: Chain, names: tuple[str, ...], numbers: bytes, count: int) -> Instants:
    places, drives = np.hsplit(np.frombuffer(numbers).reshape(count, -1), [len(names)])
    x = dict(zip(names, places.T))
    t = x.pop(TIME, np.zeros(count))
    return Instants(actuation, Frames(chain, x), t, *np.hsplit(drives, 2))


def once_per_result(work: Callable[[MultibodyResult], _Value]) -> Callable[[MultibodyResult], _Value]:
    """Keep a function's value in the result that it is of, so that the two go together.

    A result holds tens of megabytes. A cache that outlived it would hold them too, and so would a value that refers to
    the result, until the next full collection.
    """

    @wraps(work)
    def kept(result: MultibodyResult) -> _Value:
        if work not in result._kept:
            result._kept[work] = work(result)
        return result._kept[work]

    return kept
