"""Where a mechanism with one input gets to, as it is assembled, and why it does not get elsewhere."""

from collections.abc import Sequence

import numpy as np

from locuslab.plugin import Branch, Control, Curves, Floats, Mechanism, Point, Request

from .kinematics import Flags, PoseSolver
from .sides import Side, sides_of
from .stations import INPUT_LIMIT, MARGIN, NOT_REACHED, OTHER_CIRCUIT, OUTPUT_LIMIT, UNREACHABLE, Station

_STEEPEST = 1e5  # radians or sizes for one of the input: beyond that a pose is a dead point but for rounding
_MOST_PROVED_ALONE = 60


class Circuit:
    """The circuit on which a mechanism with one input is assembled, cut into sides at its dead points."""

    def __init__(self, mechanism: Mechanism, control: Control | None = None) -> None:
        self.mechanism, self.solver, self._input = mechanism, PoseSolver(mechanism), mechanism.inputs[0]
        self._searched: dict[float, Curves] = {}
        self.branches = mechanism.circuits(False, control).branches[:1] if mechanism.drawn else ()
        """The circuit on which it is assembled, or nothing if it does not move."""
        self.sides = self.sides_of(self.branches[0]) if self.branches else []

    @property
    def assembled(self) -> bool:
        """Whether the input can move at all."""
        return any(side.high - side.low > 1e-9 * self.solver.units[side.column] for side in self.sides)

    @property
    def samples(self) -> Floats:
        """(points, variables): a few places from all over the circuit."""
        return self.branches[0].points[::20]

    @property
    def drawn(self) -> Floats:
        """The drawn pose's exact place."""
        return self.branches[0].at_length(self.branches[0].seed_arc).place

    def sides_of(self, branch: Branch) -> list[Side]:
        """Cut a circuit of this mechanism into its sides."""
        column = self.solver.inputs[0]
        return sides_of(branch, self._input, column, float(self.solver.periods[column]))

    def searched(self, request: Request) -> Curves | None:
        """Return every circuit, with the assembled one first, or None if no search is wanted."""
        if not (request.search and self.mechanism.searchable):
            return None
        if request.effort not in self._searched:
            self._searched[request.effort] = self.mechanism.circuits(True, request.control, request.effort)
        return self._searched[request.effort]

    def side_at(self, point: Point) -> int:
        """Return the index of the side on which a point of the assembled circuit lies."""
        arcs = point.arc, point.arc + self.branches[0].length * self.branches[0].closed
        stretches = enumerate(side.stretch for side in self.sides)
        return next((index for index, (start, end) in stretches for arc in arcs if start <= arc <= end), 0)

    def limits(self) -> list[Station]:
        """Return the stations at which an output turns back, and then those at which the input stops."""
        if not self.branches:
            return []
        branch, found = self.branches[0], []
        for encoder, name in [*enumerate(self.mechanism.outputs, 1), (0, self._input)]:
            column, kind = self.solver.read[encoder], OUTPUT_LIMIT if encoder else INPUT_LIMIT
            for fold in branch.folds(name):
                beside = branch.at_length(fold.arc + 1e-4 * branch.length).place[column] - fold.place[column]
                sense = 1 if self.solver.shortest(beside, column) < 0 else -1
                side = self.side_at(fold) if encoder else self._first_side_ending_at(fold)
                found.append(Station((fold[self._input],), side, kind, encoder, sense, fold.place, fold))
        return found

    def _first_side_ending_at(self, fold: Point) -> int:
        arcs = {fold.arc, fold.arc + self.branches[0].length}
        return next(index for index, side in enumerate(self.sides) if arcs & {*side.stretch})

    def reach(self, wanted: Sequence[Station], request: Request) -> list[Station]:
        """Return each wanted station with its place, or with the reason why it has none."""
        stations, inputs = list(wanted), np.array([station.inputs[0] for station in wanted])
        missed = set(range(len(wanted)))
        for number, side in enumerate(self.sides):
            values = side.within(inputs)
            own = [k for k, station in enumerate(wanted) if station.side == number and np.isfinite(values[k])]
            for index, point in zip(own, self._points(side, values[own])):
                missed.remove(index)
                if point:
                    stations[index] = wanted[index]._replace(place=point.place, point=point)
                else:
                    stations[index] = wanted[index].refused(MARGIN, "It is a dead point or a change point")
        for index in missed:
            stations[index] = wanted[index].refused(*self._why_not(wanted[index], request, len(missed)))
        return stations

    def reaches(self, inputs: Floats) -> Flags:
        """Tell for each row of (poses, 1) `inputs` whether any side has it."""
        return np.any([np.isfinite(side.within(inputs[:, 0])) for side in self.sides], axis=0)

    def _points(self, side: Side, values: Floats) -> list[Point | None]:
        """Return the side's point at each value of the input, or None where that is a dead point or a change point."""
        branch, solver = self.branches[0], self.solver
        found = branch.at_values(self._input, values, side.stretch)
        if not len(found.arcs):
            return [None] * len(values)
        apart = np.abs(solver.shortest(found[self._input] - values[:, None], side.column)) / solver.units[side.column]
        along = np.abs(found.arcs - np.interp(values, side.places[:, side.column], side.arcs)[:, None]) / branch.length
        nearest = np.where(apart < 1e-9, np.abs(along - np.rint(along) * branch.closed), 2).argmin(axis=1)
        poses = solver.held(found.points[nearest], self.mechanism.values)
        steepness = np.abs(poses.tangents[..., 0] / solver.units).max(axis=1) * solver.units[side.column]
        steepness = np.maximum(steepness, np.abs(poses.rates / solver.units[:, None]).max(axis=(1, 2)) * solver.size)
        regular = poses.solved & (steepness < _STEEPEST) & (apart.min(axis=1) < 1e-9)
        for crossing in branch.crossings():
            regular &= solver.apart(poses.places, crossing.place) > 1e-5
        return [found.point(index) if good else None for index, good in zip(nearest.tolist(), regular)]

    def _why_not(self, station: Station, request: Request, others: int) -> tuple[str, str]:
        """Return a refusal's reason and a sentence on it. `others` counts the refusals: proofs are slow."""
        value, span = station.inputs[0], self.mechanism.variables[self._input]
        if not span.low <= span.wrap(value) <= span.high:
            return UNREACHABLE, "It is outside the range that the mechanism gives its input"
        sides = [number for number, side in enumerate(self.sides, 1) if np.isfinite(side.within(np.array([value])))[0]]
        if sides and station.side < len(self.sides):
            return NOT_REACHED, f"The circuit has it only on side {sides[0]}"
        curves = self.searched(request)
        if curves and any(each.at_value(self._input, value) for each in curves.branches[len(self.branches) :]):
            return OTHER_CIRCUIT, "It would have to be taken apart and assembled another way"
        if sides:
            return NOT_REACHED, f"The circuit has no side {station.side + 1}"
        if curves is None:
            return NOT_REACHED, "The assembled circuit does not get there, and no other was sought"
        proved = curves.coverage == "proved" and not (curves.components and not curves.branches)
        if not proved and others <= _MOST_PROVED_ALONE and not curves.exhausted:
            there = self.mechanism.solve_at(value, request.control, request.effort)
            proved = there.coverage == "proved" and not there.points
        if not proved:
            return NOT_REACHED, "No assembly was found, which is no proof that there is none"
        bounded = "" if all(branch.closed for branch in curves.branches) else " within the variables' ranges"
        return UNREACHABLE, f"No assembly{bounded} has this input, as is proved"

    def counterpart(self, limit: Station) -> Station:
        """Return the limit of this machine that corresponds to one of its drawing, or a refusal."""
        assert limit.place is not None
        read, place = self.solver.read, limit.place

        def distance(own: Station) -> float:
            assert own.place is not None
            return float(np.abs(self.solver.shortest((own.place - place)[read], read) / self.solver.units[read]).max())

        alike = [own for own in self.limits() if (own.encoder, own.sense) == (limit.encoder, limit.sense)]
        if alike := [own for own in alike if own.side == limit.side or not own.encoder]:
            return min(alike, key=distance)
        return limit.refused(NOT_REACHED, "As it is assembled, it has no such limit")
