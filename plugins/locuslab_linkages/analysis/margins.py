"""How far each dimension can go before the input stops turning fully, or the circuits change."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from locuslab.plugin import Branch, Control, CurveResult, Floats, Mark, Point, StudyError, Variable, trace

from ..model import Design, Kinematics, adjustable, equations_of, follow_assembly
from .circuits import turns_fully
from .fold_locus import DeadPoint, critical_dead_points

STOPS_TURNING = "The input stops turning fully"
CIRCUITS_MEET = "Circuits join or part"
CIRCUIT_BORN = "A circuit appears or vanishes"
CIRCUIT_CHANGES = "About here, this circuit changes"
STROKE_JAMS = "About here, the stroke runs into a dead point"
ONLY_HERE = "It is overconstrained, and moves only at this length"

_MOST_VARIABLES = 50  # the curves of dead points have twice as many, and the engine takes 100
_LEAST, _MOST = 0.01, 8.0  # times the dimension: wider than its slider
_SCATTERED = 120
_NEARLY_DEAD = 4  # poses of each circuit
_JUST_BEYOND = 1e-5  # of the dimension
_SINGULAR = 1e-6
_MOST_STATIONS, _MOST_CIRCUITS = 48, 16
_SAMPLES, _BISECTED = 16, 5e-4


def margins(
    result: CurveResult, kinematics: Kinematics, point: Point | None, control: Control
) -> Iterator[tuple[str, list[Mark]]]:
    """Yield, for each distance and offset in the loops, the nearest values at which the motion changes in kind."""
    structure = kinematics.structure
    if len(structure.variables) > _MOST_VARIABLES or structure.timed:
        return
    circuit = result.branches[point.branch] if point else None
    poses = [place for branch in result.branches[:_MOST_CIRCUITS] for place in _nearly_dead(kinematics, branch)]
    anywhere = np.random.default_rng(0).uniform(-1, 1, (3, len(kinematics.scales))) * kinematics.scales
    names = [*structure.spans, *structure.offsets]
    effects = np.abs(kinematics.residuals_by_dimensions(anywhere, names)).max(axis=(1, 2))
    followed = adjustable(kinematics, circuit.points[::20], names) if circuit else [True] * len(names)
    for dimension, effect, can_follow in zip(names, effects, followed):
        if effect < 1e-9:
            continue
        if not can_follow:
            yield dimension, [Mark(kinematics.design.dimensions[dimension], ONLY_HERE)]
        else:
            yield dimension, _Margin(kinematics, dimension, poses, control).marks(circuit, point)


class _Margin:
    def __init__(self, kinematics: Kinematics, dimension: str, poses: Sequence[Floats], control: Control) -> None:
        self._kinematics, self._design = kinematics, kinematics.design
        self._dimension, self._control = dimension, control
        self._value = value = self._design.dimensions[dimension]
        signed = dimension in kinematics.structure.offsets
        self._scale = kinematics.size if signed else value
        ends = (value - 2 * self._scale, value + 2 * self._scale) if signed else (_LEAST * value, _MOST * value)
        self._span = span = Variable(self._furthest(ends[0]), self._furthest(ends[1]))
        random, count = np.random.default_rng(0), len(kinematics.scales)
        reach = np.array([variable.high for variable in self._design.ranges().values()])
        scattered = max(4, _SCATTERED * 25 // max(count, 5) ** 2)
        values = np.clip(value + self._scale * np.expm1(random.normal(0, 0.6, scattered)), span.low, span.high)
        starts = [DeadPoint(value, place) for place in poses]
        starts += map(DeadPoint, values.tolist(), random.uniform(-1, 1, (scattered, count)) * reach)
        self._events: list[DeadPoint] = []
        if not self._design.limited:
            self._find(starts)

    def _find(self, starts: Sequence[DeadPoint]) -> None:
        if not starts:
            return
        with suppress(StudyError):  # past the engine's limit on points: `_by_bisection` stands in
            found = critical_dead_points(self._kinematics, self._dimension, self._span, starts, self._control)
            self._events = sorted([*self._events, *found], key=lambda event: event.value)

    def _at(self, value: float) -> Design:
        return self._design.with_dimension(self._dimension, value)

    def _furthest(self, end: float) -> float:
        """Return how far the dimension can go towards `end` before a plate's triangle goes flat."""

        def holds(value: float) -> bool:
            return not any(
                isinstance(part, complex) for place in self._at(value).attachments().values() for part in place
            )

        good, bad = self._value, end
        if holds(end):
            return end
        for _ in range(20):
            good, bad = ((good + bad) / 2, bad) if holds((good + bad) / 2) else (good, (good + bad) / 2)
        return good + 1e-3 * (self._value - good) + 1e-12 * (end - self._value)

    def _outward(self, side: int) -> list[DeadPoint]:
        ordered = self._events if side > 0 else self._events[::-1]
        return [event for event in ordered if side * (event.value - self._value) > -1e-7 * self._scale]

    def marks(self, circuit: Branch | None, point: Point | None) -> list[Mark]:
        input, marks = self._design.structure.input, set()
        if self._design.limited:
            sound = circuit and point and not circuit.folds(input)
            jams = (
                (self._by_bisection(side, circuit, point.place) for side in (-1, 1))
                if circuit and point and sound
                else ()
            )
            return [Mark(mark.value, STROKE_JAMS, side) for side, mark in zip((-1, 1), jams) if mark]
        for side in (-1, 1):
            changes = (Mark(event.value, text) for event in self._outward(side) if (text := self._change(event)))
            found = [next(changes, None)]
            if circuit and point and input not in self._design.structure.travels and turns_fully(circuit, input):
                found.append(self._stop(side, point.place))
            elif circuit and point and not self._events:
                found.append(self._by_bisection(side, circuit, point.place))
            marks |= {mark for mark in found if mark}
        return sorted(marks)

    def _change(self, event: DeadPoint) -> str:
        """Say what becomes of the circuits.

        At a singular point, the quadratic form of the gaps on the null plane tells.
        """
        if event.whole:
            return CIRCUITS_MEET
        kinematics = Kinematics(self._at(event.value))
        across, values, axes = np.linalg.svd(kinematics.scaled_jacobian(event.place))
        last = len(event.place) - 2
        if values[last] > _SINGULAR * kinematics.size:
            return ""
        first, second = axes[-2:] * kinematics.scales
        directions = np.array([first, second, first + second])
        a, c, both = kinematics.steady_motion(event.place, directions).bends @ across[:, last]
        return CIRCUIT_BORN if a * c > (both - a - c) ** 2 / 4 + 1e-9 * kinematics.size**2 else CIRCUITS_MEET

    def _circuit(self, start: float, place: Floats, value: float) -> Branch | None:
        """What the circuit through a pose at one value has become at another."""
        self._control.check()
        moved = follow_assembly(lambda share: Kinematics(self._at(start + share * (value - start))), place)
        if moved is None:
            return None
        return next(iter(trace(equations_of(self._at(value)), [moved], control=self._control).branches), None)

    def _end(self, side: int) -> float:
        return self._span.high if side > 0 else self._span.low

    def _stations(self, side: int) -> Iterator[tuple[float, float | None]]:
        """Values just before and just beyond each event, and then the end; with the event that each is just beyond."""
        nudge, last = side * _JUST_BEYOND * self._scale, self._value
        for event in self._outward(side):
            for value, passed in ((event.value - nudge, None), (event.value + nudge, event.value)):
                if side * (value - last) > abs(nudge) / 2 and side * (self._end(side) - value) > 0:
                    last = value
                    yield value, passed
        yield self._end(side), None

    def _stop(self, side: int, place: Floats, retry: bool = True) -> Mark | None:
        """Trace the circuit at each station in turn, until the input no longer turns fully."""
        input, reached = self._design.structure.input, self._value
        pose = place
        for value, passed in islice(self._stations(side), _MOST_STATIONS):
            circuit = self._circuit(reached, pose, value)
            if circuit and turns_fully(circuit, input):
                reached, pose = value, circuit.at_length(circuit.seed_arc).place
            elif passed is not None:
                return Mark(passed, STOPS_TURNING, side)
            elif circuit and retry:  # dead points have come before any event, so a curve of them was missed
                self._find([DeadPoint(value, point.place) for point in circuit.folds(input)])
                return self._stop(side, place, retry=False)
            else:
                edge = self._bisect(reached, pose, value, lambda other: turns_fully(other, input))
                return Mark(edge, STOPS_TURNING, side)
        return None

    def _by_bisection(self, side: int, circuit: Branch, place: Floats) -> Mark | None:
        """Where two loops reach a dead point together, as in a rhombus, its curve is singular and gives no events."""
        input, reached = self._design.structure.input, self._value

        def is_alike(other: Branch) -> bool:
            return other.closed == circuit.closed and len(other.folds(input)) == len(circuit.folds(input))

        for value in (self._value + (self._end(side) - self._value) * np.linspace(0, 1, _SAMPLES)[1:] ** 2).tolist():
            other = self._circuit(reached, place, value)
            if not (other and is_alike(other)):
                return Mark(self._bisect(reached, place, value, is_alike), CIRCUIT_CHANGES)
            reached, place = value, other.at_length(other.seed_arc).place
        return None

    def _bisect(self, good: float, place: Floats, bad: float, holds: Callable[[Branch], bool]) -> float:
        while abs(bad - good) > _BISECTED * self._scale:
            circuit = self._circuit(good, place, middle := (good + bad) / 2)
            if circuit and holds(circuit):
                good, place = middle, circuit.at_length(circuit.seed_arc).place
            else:
                bad = middle
        return float(f"{(good + bad) / 2:.3g}")


def _nearly_dead(kinematics: Kinematics, branch: Branch) -> list[Floats]:
    """Return a branch's dead points, and the poses that come nearest to being one."""
    jacobians = kinematics.scaled_jacobian(branch.points)[..., kinematics.followers]
    least = np.linalg.svd(jacobians, compute_uv=False)[:, -1]
    dips = np.flatnonzero((least <= np.roll(least, 1)) & (least <= np.roll(least, -1)))
    return [
        *branch.points[dips[np.argsort(least[dips])][:_NEARLY_DEAD]],
        *(point.place for point in branch.folds(kinematics.structure.input)),
    ]
