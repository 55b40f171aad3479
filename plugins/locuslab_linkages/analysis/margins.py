"""How far each dimension can go before the input stops turning fully, or the circuits change."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from locuslab.plugin import Branch, Control, CurveResult, Floats, Mark, Point, Request, StudyError, Values, Variable

from ..model import Design, Kinematics, LoopEquations, assemble
from .circuits import turns_fully
from .fold_locus import Event, events

STOPS_TURNING = "The input stops turning fully"
CIRCUITS_MEET = "Circuits join or part"
CIRCUIT_BORN = "A circuit appears or vanishes"
ONLY_HERE = "It is overconstrained, and moves only at this length"

_MOST_VARIABLES = 50  # the curves of dead points have twice as many, and the engine takes 100
_LEAST, _MOST = 0.01, 8.0  # times the dimension: wider than its slider
_SCATTERED = 120
_NEARLY_DEAD = 4  # poses of each circuit
_JUST_BEYOND = 1e-5  # of the dimension
_SINGULAR = 1e-6
_MOST_TESTED = 24


class _Variant(LoopEquations):
    def model(self, p: Values) -> Design:
        return p.design

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        return [dict(zip(p.design.structure.variables, p.place.tolist()))]


_VARIANT = _Variant()


def margins(
    result: CurveResult, kinematics: Kinematics, point: Point | None, control: Control
) -> Iterator[tuple[str, list[Mark]]]:
    """For each distance that has a part in the loops, the nearest such values on either side."""
    structure = kinematics.structure
    if len(structure.variables) > _MOST_VARIABLES:
        return
    cranked = (
        point and structure.input not in structure.slots and turns_fully(result.branches[point.branch], structure.input)
    )
    poses = [place for branch in result.branches[:16] for place in _nearly_dead(kinematics, branch)]
    anywhere = np.random.default_rng(0).uniform(-1, 1, (3, len(kinematics.units))) * kinematics.units
    for dimension in structure.spans:
        value = kinematics.design.dimensions[dimension]
        if np.abs(kinematics.by_dimension(anywhere, dimension)[0]).max() < 1e-9:
            continue
        if point and _is_critical(kinematics, result.branches[point.branch], dimension):
            yield dimension, [Mark(value, ONLY_HERE)]
            continue
        try:
            yield (
                dimension,
                _Margin(kinematics, dimension, poses, control).marks(point.place if point and cranked else None),
            )
        except StudyError:  # the curves of dead points are past the engine's limit
            continue


class _Margin:
    def __init__(self, kinematics: Kinematics, dimension: str, poses: Sequence[Floats], control: Control) -> None:
        self._design, self._dimension, self._control = kinematics.design, dimension, control
        self._value = value = self._design.dimensions[dimension]
        self._span = span = Variable(self._furthest(_LEAST * value), self._furthest(_MOST * value))
        random, count = np.random.default_rng(0), len(kinematics.units)
        reach = np.array([variable.high for variable in self._design.ranges().values()])
        scattered = max(4, _SCATTERED * 25 // max(count, 5) ** 2)
        values = np.clip(value * np.exp(random.normal(0, 0.6, scattered)), span.low, span.high)
        self._starts = [Event(value, place) for place in poses]
        self._starts += map(Event, values.tolist(), random.uniform(-1, 1, (scattered, count)) * reach)
        self._events = self._find(self._starts)

    def _find(self, starts: Sequence[Event]) -> list[Event]:
        return events(self._design, self._dimension, self._span, starts, self._control)

    def _at(self, value: float) -> Design:
        return self._design.changed(self._dimension, value)

    def _furthest(self, end: float) -> float:
        """Towards `end`, short of where a plate's triangle goes flat."""

        def holds(value: float) -> bool:
            return not any(isinstance(part, complex) for place in self._at(value).seats().values() for part in place)

        good, bad = self._value, end
        if holds(end):
            return end
        for _ in range(20):
            good, bad = ((good + bad) / 2, bad) if holds((good + bad) / 2) else (good, (good + bad) / 2)
        return good + 1e-3 * (self._value - good) + 1e-12 * (end - self._value)

    def _outward(self, side: int) -> list[Event]:
        ordered = self._events if side > 0 else self._events[::-1]
        return [event for event in ordered if side * (event.value - self._value) > -1e-7 * self._value]

    def marks(self, cranked_at: Floats | None) -> list[Mark]:
        marks = []
        for side in (-1, 1):
            if cranked_at is not None and (stop := self._stop(side, cranked_at)) is not None:
                marks.append(Mark(stop, STOPS_TURNING, side))
            changes = (Mark(event.value, text) for event in self._outward(side) if (text := self._change(event)))
            if (change := next(changes, None)) and change not in marks:
                marks.append(change)
        return sorted(marks)

    def _change(self, event: Event) -> str:
        """What becomes of the circuits: at a singular point, the form of the gaps on the null plane tells."""
        kinematics = Kinematics(self._at(event.value))
        across, values, axes = np.linalg.svd(kinematics.jacobian(event.place) * kinematics.units)
        last = len(event.place) - 2
        if values[last] > _SINGULAR * kinematics.size:
            return ""
        first, second = axes[-2:] * kinematics.units
        a, c, both = kinematics.curvature(event.place, np.array([first, second, first + second])) @ across[:, last]
        return CIRCUIT_BORN if a * c > (both - a - c) ** 2 / 4 + 1e-9 * kinematics.size**2 else CIRCUITS_MEET

    def _circuit(self, value: float, place: Floats) -> Branch | None:
        """The one that has this pose's input and assembly."""
        kinematics = Kinematics(self._at(value))
        moved = assemble(kinematics, place)
        if moved is None:
            return None
        p = Values({"design": kinematics.design, "place": moved})
        return next(iter(_VARIANT.solve(p, Request(search=False, control=self._control)).branches), None)

    def _stop(self, side: int, place: Floats, retries: int = 2) -> float | None:
        """Trace the circuit on both sides of each event in turn. Dead points that come too soon show a missed curve."""
        input, start = self._design.structure.input, place
        nudge, end = side * _JUST_BEYOND * self._value, self._span.high if side > 0 else self._span.low
        values = [*dict.fromkeys(round(event.value / nudge) for event in self._outward(side))][:_MOST_TESTED]
        exact = {round(event.value / nudge): event.value for event in self._outward(side)}
        stations = [(exact[key] + sign * nudge, exact[key] if sign > 0 else None) for key in values for sign in (-1, 1)]
        for value, passed in stations + ([(end, None)] if len(values) < _MOST_TESTED else []):
            if side * (value - self._value) <= 0 or side * (value - end) > 0:
                continue
            circuit = self._circuit(value, place)
            if circuit and turns_fully(circuit, input):
                place = circuit.at_length(circuit.seed_arc).place
            elif passed is not None or not (circuit and retries):
                return passed
            else:
                dead = [Event(value, point.place) for point in circuit.folds(input)]
                self._events = sorted(
                    [*self._events, *(self._find(dead) if dead else ())], key=lambda event: event.value
                )
                return self._stop(side, start, retries - 1)
        return None


def _nearly_dead(kinematics: Kinematics, branch: Branch) -> list[Floats]:
    """Its dead points, and the poses that come nearest to being one."""
    jacobians = (kinematics.jacobian(branch.points) * kinematics.units)[..., kinematics.followers]
    least = np.linalg.svd(jacobians, compute_uv=False)[:, -1]
    dips = np.flatnonzero((least <= np.roll(least, 1)) & (least <= np.roll(least, -1)))
    return [
        *branch.points[dips[np.argsort(least[dips])][:_NEARLY_DEAD]],
        *(point.place for point in branch.folds(kinematics.structure.input)),
    ]


def _is_critical(kinematics: Kinematics, branch: Branch, dimension: str) -> bool:
    """Is there a pose in which no motion of the links can take up a change of the dimension?"""
    if 2 * len(kinematics.structure.loops) < len(kinematics.units):
        return False
    x = branch.points[:: len(branch.points) // 5 + 1]
    jacobians, gaps = kinematics.jacobian(x), kinematics.by_dimension(x, dimension)[0][..., None]
    return bool(np.median(np.abs(jacobians @ np.linalg.pinv(jacobians, rtol=1e-7) @ gaps - gaps).max(axis=1)) > 1e-6)
