"""Trace a system's curves, and deal with each singular point that turns up on the way."""

from collections.abc import Sequence

import numpy as np

from ..continuation.pieces import Piece
from ..continuation.tracer import Tracer
from ..control import Control
from ..kernels.layout import CROSSING, HIGH, LOW, STALLED, Floats, X
from ..model.enclosure import boxes_round, enclose
from ..model.sampling import evenly, is_inside
from ..model.space import TOUCHING, Space, cluster, nearest_rows
from ..model.system import System
from .certify import distinct
from .confirming import at_own_scale, is_refuted, made_simple, misses_at_zero, surely_misses
from .deflation import Deflation, deflate
from .degeneracy import surface_round
from .edges import ON_EDGE, edge_gaps, edge_systems
from .junctions import Junction, junctions_at, magnifications_of
from .locating import RANK_LOST, Singularity, gauss_newton, linearise, singularities, weights_near

_CORNER_WORK = 200  # places, times the square of the variables
_MOST_RESTARTS = 48  # each gets past at least one more corner
_POINTS_A_RESTART = 3000  # a restart that traces more counts as several
_CLOSE_LOOKS, _FRUITLESS_LOOK = 64, 4  # over the number of variables; and for how many one counts that finds nothing
_MOST_CORNERS = 200
_MOST_JUNCTIONS = 2000
_SAME_POINT = 1e-4  # a flat singular point is located no better
_PROBE = 1e-3  # how far along its flattest direction a singular point is tested for being one of a curve
_POLE_PROBE = 0.137
_ON_TANGENCY = 2e-3
_SUBDIVISIONS = 16  # of a segment, to bring a curve's points nearer together than that


class SingularityResolver:
    """Holds the regular pieces, the junctions between them, and a resolver for each deflated system."""

    def __init__(self, system: System, control: Control, thorough: bool, deflations: Sequence[Deflation] = ()) -> None:
        """Unless it is `thorough`, a crossing that the tracer passes is left as that found it."""
        self.system, self.control, self.space = system, control, Space(system)
        self._thorough, self._deflations = thorough, deflations
        self._variables = Space(system, in_output=False)
        self.tracer = Tracer(system, control)
        self.junctions: list[Junction] = []
        self.jump_sites: list[Floats] = []
        self.tangencies: dict[int, SingularityResolver] = {}
        self.edges: list[Tracer] | None = None
        """A tracer for each edge of a formula's domain, once those have been looked into."""
        self.surface: Singularity | None = None
        """A point of a surface that the solutions fill."""
        self.untraced: list[Floats] = []
        """Solutions that are on no curve that could be followed, and not isolated either."""
        self._deflated: dict[
            int, SingularityResolver
        ] = {}  # by rank. One becomes a tangency once it has more than a stub
        self._seeds: list[Floats] = []
        self._restarts = 0
        self._close_looks = _CLOSE_LOOKS // len(system.ranges)
        self._known_step_limits = 0  # that the tracer knows
        self._examined: set[bytes] = set()
        self._singular_curves = np.empty((0, 0))

    def follow(self, seeds: Floats) -> None:
        """Trace the seeds' branches, and those that leave the junctions. A new step limit means starting again."""
        self._seeds.append(seeds)
        while True:
            balls = [junction for junction in self.junctions if junction.radius]
            if self._known_step_limits != len(balls) + len(self.jump_sites):
                old = self.tracer
                ones = np.ones(len(self.system.ranges))
                rows = [np.hstack([ball.place, ball.radius, ball.magnification * ones]) for ball in balls]
                step_limits = np.array([*rows, *(np.hstack([site, ones]) for site in self.jump_sites)])
                self.tracer, self._known_step_limits = (
                    Tracer(self.system, self.control, step_limits, len(balls)),
                    len(step_limits),
                )
                self._restarts += 1 + sum(len(piece.data) for piece in old.pieces()) // _POINTS_A_RESTART
                seeds = np.concatenate([*self._seeds, *(ball.seeds for ball in balls)])
            elif seeds is not self._seeds[-1]:
                return
            self.tracer.follow(seeds)
            if self._restarts < _MOST_RESTARTS:
                self._examine_traced()
            seeds = seeds[:0]

    def _examine_traced(self) -> None:
        if not (self._thorough or self.tracer.stuck):
            return
        n, pieces = len(self.system.ranges), self.tracer.pieces()
        stuck = self._new([*self._stalls(pieces), *self.tracer.take_singular()])
        if self._thorough:
            passed = self._new([special[X, :n] for piece in pieces for special in piece.special_points_of(CROSSING)])
            self.examine(np.array(passed + stuck), on_curves=True)
        elif stuck:
            self.examine(np.array(stuck), on_curves=True)
        if stuck and not self.surface:
            self.examine_corners(np.array(stuck))

    @staticmethod
    def _stalls(pieces: list[Piece]) -> list[Floats]:
        return [piece.places[-side] for piece in pieces for side in range(2) if piece.ends[side] == STALLED]

    def _new(self, places: list[Floats]) -> list[Floats]:
        new = [place for place in places if place.tobytes() not in self._examined]
        self._examined.update(place.tobytes() for place in new)
        return new

    def examine(self, places: Floats, on_curves: bool = False) -> None:
        """Look for singular points near some places, which may be `on_curves` that are regular elsewhere."""
        if not len(places) or self.surface or len(self.junctions) >= _MOST_JUNCTIONS:
            return
        places = places[~self.on_edges(places, _ON_TANGENCY)]
        found = singularities(self.system, places[~self.at_junctions(places)], self.control)
        points = []
        for at in (found[k] for k in distinct(self.system, np.array([at.place for at in found]), 0.01 * _SAME_POINT)):
            if self.surface or self.at_junctions(at.place[None])[0]:
                continue
            if self.near_singular_curves(at.place[None], _ON_TANGENCY)[0]:
                continue
            if self._is_pole(at):
                self._add_pole(at.place)
            elif is_refuted(self.system, at, self.control):
                continue
            elif at.flattest is None or not self._extends(at, at.flattest):
                points.append(at)
        if on_curves:  # where a regular branch runs into a tangency
            met = (at for at in found if self._runs_into_tangency(at))
            points += met
        if points:
            centres, weights = np.array([at.place for at in points]), np.array([at.weights for at in points])
            for at, junction in zip(points, junctions_at(self.system, centres, weights, True, self.control)):
                self._add([made_simple(self.system, junction, at.weights) or self._look_closely(at.place) or junction])
        if on_curves and self._thorough:
            self.examine_closely(places)

    def examine_closely(self, places: Floats) -> None:
        """Look for simple singular points that are too small to be found in the ranges' scales."""
        for place in places[~self.near_singular_curves(places, _ON_TANGENCY)]:
            if not self.surface and not self.at_junctions(place[None])[0] and (found := self._look_closely(place)):
                self._add([found])

    def _look_closely(self, place: Floats) -> Junction | None:
        system = self.system
        if self._close_looks <= 0 or not system.recorded or system.augmented:
            return None
        if not enclose(system, boxes_round(place[None], 1e-12 * system.scales)).smooth[0]:
            return None
        found = at_own_scale(system, place, self.control)
        self._close_looks -= 1 if found else _FRUITLESS_LOOK
        return found

    def _runs_into_tangency(self, at: Singularity) -> bool:
        if not self.tangencies or not self.near_singular_curves(at.place[None], _ON_TANGENCY)[0]:
            return False
        ends = self._stalls([piece for piece in self.tracer.pieces() if not self._is_fragment(piece)])
        return bool(ends) and np.abs(self.system.offsets(np.array(ends), at.place)).max(axis=1).min() < _ON_TANGENCY

    def examine_corners(self, places: Floats) -> None:
        """Make junctions of solutions at which the equations are not smooth, or have full rank."""
        system = self.system
        places = places[~self.at_junctions(places) & ~self.near_singular_curves(places, _ON_TANGENCY)]
        places = places[~self.on_edges(places, _ON_TANGENCY)]
        places = places[distinct(system, places, 0.1 * _SAME_POINT)]
        if not len(places) or sum(not junction.singular for junction in self.junctions) >= _MOST_CORNERS:
            return
        weights = weights_near(system, places)
        places, solved = gauss_newton(system, places, weights)
        solved &= is_inside(system, places, TOUCHING)
        places, weights = places[solved], weights[solved]
        if not len(places):
            return
        ranks = np.linalg.matrix_rank(linearise(system, places, weights).jacobians, tol=RANK_LOST)
        corner = ranks == places.shape[1]
        confirmed = np.ones(len(places), bool)  # a callback's kinks cannot be told from its singular points
        if system.recorded:
            confirmed = ~enclose(system, boxes_round(places, 10 * TOUCHING * system.scales)).smooth
            corner |= confirmed
        wanted = confirmed | self._near(places, self._stalls(self.tracer.pieces()))
        if not self._thorough:  # a search does better at any other place. Without one, a few are tried
            wanted[np.flatnonzero(~wanted)[: max(1, _CORNER_WORK // places.shape[1] ** 2)]] = True
        places, weights, corner, confirmed = places[wanted], weights[wanted], corner[wanted], confirmed[wanted]
        if not len(places):
            return
        # Newton's method fails beside a root's edge, where a curve does end.
        corner &= ~self._near(places, [end for piece in self.tracer.pieces() for end in piece.places[[0, -1]]])
        for k, junction in enumerate(junctions_at(system, places, weights, False, self.control)):
            ways = len(set(cluster(system.offsets(junction.seeds, junction.place), 1e-3 * junction.radius)))
            if ways > 1 or (junction.alone and corner[k]):
                self._add([junction._replace(confirmed=bool(confirmed[k]))])
            elif not ways:
                self.untraced.append(junction.place)

    def _near(self, places: Floats, others: list[Floats]) -> np.ndarray:
        if not others:
            return np.zeros(len(places), bool)
        return nearest_rows(self._variables.at(places), self._variables.at(np.array(others)))[0] <= _ON_TANGENCY

    def follow_edges(self, places: Floats) -> None:
        """Trace any branch that runs along the edge of a formula's domain near some places."""
        if self.edges is None:
            self.edges = [Tracer(system, self.control) for system in edge_systems(self.system)]
        for tracer in self.edges:
            tracer.follow(places)

    def on_edges(self, places: Floats, within: float) -> np.ndarray:
        """Tell which places are `within` a distance of a domain's edge along which a branch was traced."""
        near = np.zeros(len(places), bool)
        for tracer in self.edges or ():
            if len(tracer) and len(places):
                near |= edge_gaps(tracer.system, places) <= within
        return near

    def _add(self, junctions: list[Junction]) -> None:
        for junction in junctions:
            place = junction.place
            if not self.at_junctions(place[None])[0]:
                place = self._within_ranges(self.system.wrapped(place))
                seeds = junction.seeds[is_inside(self.system, junction.seeds, 1e-9)]
                self.junctions.append(junction._replace(place=place, seeds=seeds))

    def _within_ranges(self, place: Floats) -> Floats:
        """Put a singular point that was located just beyond a wall on that wall, and solve it again there."""
        system, (low, high) = self.system, self.system.ranges[:, [LOW, HIGH]].T
        inside = place.clip(low, high)
        if np.abs(system.offsets(inside, place)).max() < 1e-14:
            return inside
        fixed = np.flatnonzero(inside != place).tolist()
        return gauss_newton(system, inside[None], weights_near(system, inside[None]), fixed)[0][0].clip(low, high)

    def _is_pole(self, at: Singularity) -> bool:
        """Tell whether a variable can change without moving the point in space, or making it regular."""
        system = self.system
        if not self.space.in_output or system.program.measured >= len(at.place):
            return False
        shifted = at.place + np.diag(_POLE_PROBE * system.scales)
        shifted = shifted[np.abs(self.space.at(shifted) - self.space.at(at.place[None])).max(axis=1) < 10 * TOUCHING]
        shifted = shifted[np.abs(linearise(system, shifted, at.weights).residuals).max(axis=1) < 10 * TOUCHING]
        jacobians = linearise(system, shifted, at.weights).jacobians
        return bool((np.linalg.matrix_rank(jacobians, tol=100 * RANK_LOST) < len(at.place) - 1).any())

    def _add_pole(self, place: Floats) -> None:
        self.junctions.append(Junction(place, 0.0, True, place[None][:0], alone=True))
        self._add_singular_curve(self.space.at(place[None]))

    def _extends(self, at: Singularity, direction: Floats) -> bool:
        """Tell whether the point is one of a surface, a pole or a curve of singular points, and deal with that."""
        system = self.system
        beside = surface_round(system, at)
        fills = beside is not None
        if beside is None:
            starts = at.place + _PROBE * np.outer([1, -1], direction) * system.scales
            found = np.array([at.place, *(other.place for other in singularities(system, starts, self.control))])
            apart = np.linalg.norm(system.offsets(found, at.place), axis=1)
            beside = found[(apart > 0.7 * _PROBE) & (apart < 3 * _PROBE)]
        if not len(beside):
            return False
        if np.ptp(self.space.at(np.vstack([at.place, beside])), axis=0).max() < TOUCHING:
            self._add_pole(at.place)
        elif fills:
            self.surface = at
        else:
            return self._follow_tangency(at)
        return True

    def _follow_tangency(self, at: Singularity) -> bool:
        if at.rank not in self._deflated:
            deflated = deflate(self.system, self._deflations, at)
            if deflated is None:
                self.untraced.append(at.place)
                return True
            self._deflated[at.rank] = SingularityResolver(deflated[0], self.control, self._thorough, deflated[1])
        inner = self._deflated[at.rank]
        inner.examine(at.place[None])
        if not inner.near_singular_curves(at.place[None], _ON_TANGENCY)[0]:
            inner.follow(at.place[None])
        fractions = np.linspace(0, 1, _SUBDIVISIONS, endpoint=False)[:, None, None]
        for piece in inner.pieces():
            vertices = self.space.of(piece.data)
            places = evenly(piece.places, 9)[1:]
            feigned = surely_misses(self.system, places) or any(misses_at_zero(self.system, at) for at in places)
            if np.ptp(vertices, axis=0).max() > _PROBE and not feigned:
                self.tangencies[at.rank] = inner
                self._add_singular_curve(np.concatenate(vertices[:-1] + fractions * np.diff(vertices, axis=0)))
        return bool(self.near_singular_curves(at.place[None], _ON_TANGENCY)[0])

    def _add_singular_curve(self, coordinates: Floats) -> None:
        known = self._singular_curves.reshape(-1, coordinates.shape[1])
        self._singular_curves = np.unique(np.concatenate([known, coordinates]), axis=0)

    def near_singular_curves(self, places: Floats, within: float) -> np.ndarray:
        """Tell which places are `within` a distance of a curve of tangency, or of a singular pole."""
        if not self._singular_curves.size or not len(places):
            return np.zeros(len(places), bool)
        return nearest_rows(self.space.at(places), self._singular_curves, 2 * within)[0] <= within

    def at_junctions(self, places: Floats, least: float = _SAME_POINT, simple: bool = False) -> np.ndarray:
        """Tell which places are in or just outside a junction's ball, or nearer than `least` to a flat one.

        With `simple`, only simple singular points count.
        """
        inside = np.zeros(len(places), bool)
        balls = [junction for junction in self.junctions if junction.radius and junction.simple >= simple]
        if balls and len(places):
            centres = np.array([ball.place for ball in balls])
            nearest = nearest_rows(self._variables.at(places), self._variables.at(centres))[1]
            apart = np.linalg.norm(
                self.system.offsets(places, centres[nearest]) * magnifications_of(balls)[nearest], axis=-1
            )
            inside = apart <= np.array([max(1.5 * ball.radius, 0 if ball.simple else least) for ball in balls])[nearest]
        return inside

    def _is_fragment(self, piece: Piece) -> bool:
        """Tell whether a piece is part of a singular curve or a surface, which rounding made look regular."""
        if not (self.surface or (self.tangencies and self.near_singular_curves(piece.places, _ON_TANGENCY).all())):
            return False
        places = evenly(piece.places, 5)
        jacobians = linearise(self.system, places, weights_near(self.system, places)).jacobians
        return bool(np.linalg.matrix_rank(jacobians, tol=100 * RANK_LOST).max() < places.shape[1] - 1)

    def discarded(self) -> Floats:
        """Return boxes round what the tracer has and `pieces` leaves out."""
        fragments = (piece.boxes() for piece in self.tracer.pieces() if self._is_fragment(piece))
        return np.concatenate([np.empty((0, len(self.system.ranges), 2)), *fragments])

    def pieces(self) -> list[Piece]:
        """Return the regular pieces in the order of their seeds, and then those of the tangencies and edges."""
        regular = [piece for piece in self.tracer.pieces() if not self._is_fragment(piece)]
        if self.edges:
            regular = [piece for piece in regular if not self.on_edges(evenly(piece.places, 9), ON_EDGE).all()]
        return regular + [
            piece for inner in (*self.tangencies.values(), *(self.edges or ())) for piece in inner.pieces()
        ]

    @property
    def greatest_magnification(self) -> float:
        """The factor by which two distinct points may be nearer together than usual."""
        return max((float(np.max(junction.magnification)) for junction in self.junctions), default=1.0)

    def all_junctions(self) -> list[tuple[System, Junction]]:
        own = [(self.system, junction) for junction in self.junctions]
        return own + [pair for inner in self.tangencies.values() for pair in inner.all_junctions()]
