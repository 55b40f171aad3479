"""Trace the branches through given seeds and, on request, find all the others."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .continuation.branch import Branch
from .continuation.methods import Comparison, Method, by_method
from .continuation.pieces import Piece
from .continuation.points import Point
from .control import Control
from .kernels.layout import CROSSING, INFO, JUNCTION, KIND, STALLED, Floats, X
from .model.enclosure import boxes_round, centres, enclose, merged
from .model.sampling import points_at
from .model.space import ON_BRANCH, TOUCHING, nearest_rows
from .model.system import System
from .model.thresholds import settled
from .search.box import Box
from .search.branch_and_prune import whole_box
from .search.diagnosis import UnresolvedCause, unresolved_causes
from .search.multistart import scatter_seeds
from .search.proof import MOST_UNRESOLVED, Proof, prove
from .search.verification import verified
from .singular.degeneracy import generic_freedoms
from .singular.locating import gauss_newton, weights_near
from .singular.resolver import SingularityResolver
from .topology.meetings import with_meetings
from .topology.network import Network, connect
from .topology.special import SpecialPoint, special_points

Coverage = Literal["proved", "partial", "unproved"]

_CORRECTOR = Method()
_ACROSS_DECADES = 160  # values of a logarithmic variable


@dataclass(frozen=True, kw_only=True, slots=True)
class Curves:
    """All that tracing a system found, and how far that is known to be complete."""

    branches: tuple[Branch, ...]
    """In the order of their seeds, and then as the search found them."""
    special_points: tuple[SpecialPoint, ...]
    """Folds, crossings and ends in order along each branch, and then the isolated points."""
    components: int
    """The number of connected sets that the branches and the isolated points make."""
    coverage: Coverage
    """With "proved" the ranges hold no other solution, and with "partial" none outside the `unresolved` boxes."""
    unresolved: tuple[Box, ...]
    """Where coverage is partial, all that is not on the branches is in these."""
    exhausted: bool
    """Whether the search ran out of budget."""
    jumps: tuple[dict[str, float], ...]
    """A place at which a branch steps across to another, if care did not mend that."""
    comparison: Comparison
    """For each branch, each method's residuals, if they were to be compared."""
    max_residual: float
    freedoms: int
    """The variables less the Jacobian's rank: on the solutions if any were found, and else in general."""
    degenerate: bool
    """Whether the solutions fill a surface or more."""
    stalls: tuple[Point, ...]
    """Ends of branches that could be followed no further, though not on the boundary."""
    untraced: tuple[dict[str, float], ...]
    """A few solutions that are not isolated, but through which no curve could be followed."""
    undefined: bool
    """Whether the equations were undefined at every seed."""
    unresolved_causes: tuple[UnresolvedCause, ...] = ()
    """Why the unresolved boxes may hide more. Those round a simple crossing or isolated point hide nothing."""
    refused: tuple[dict[str, float], ...] = ()
    """A few points that were left out, since the last check found that they are no solutions within the ranges."""


def trace(
    system: System,
    seeds: Sequence[Sequence[float]],
    search: bool = False,
    control: Control | None = None,
    effort: float = 1.0,
    method: Method = _CORRECTOR,
    past_stalls: bool = True,
) -> Curves:
    """Follow each rough seed's branch, once. With `search`, find the others too, on a budget of `effort`.

    A system that could not be recorded is searched by multi-start Newton, which proves nothing. Nor does an ODE
    `method`, which follows the branches that were found again. Without `search` or `past_stalls`, a branch ends at a
    singular point that the tracer cannot step over.
    Raises `Cancelled`, `StudyError` beyond `MAX_POINTS`, or what the model raises.
    """
    if guessed := settled(system):
        curves = trace(guessed, seeds, search, control, effort, method, past_stalls)
        return curves if curves.coverage == "unproved" else _on_a_threshold(guessed, curves)
    places = np.array(seeds, np.float64).reshape(-1, len(system.ranges))
    resolver, proof = SingularityResolver(system, control or Control(), thorough=search), None
    if search and system.recorded:
        proof = prove(resolver, places, effort)
    elif search or past_stalls:
        resolver.follow(places)
        if search:
            scatter_seeds(resolver)
    else:
        resolver.tracer.follow(places)
    pieces = resolver.pieces()
    if proof and not len(proof.unresolved):  # then all is regular, though redundant equations can feign a crossing
        pieces = [piece for piece in pieces if not piece.system.augmented]
        pieces = [
            piece._replace(special_points=piece.special_points[piece.special_points[:, INFO, KIND] != CROSSING])
            for piece in pieces
        ]
    network = connect(resolver.space, pieces, resolver.all_junctions(), resolver.greatest_magnification)
    if resolver.tangencies or resolver.edges:
        network = network._replace(branches=_by_seeds(system, network.branches, places, keep_others=search))
    elif not search and resolver.junctions:
        network = network._replace(branches=[piece for piece in network.branches if piece.seed < len(places)])
    if proof and len(proof.roots):
        network = _with_roots(resolver, network, proof.roots)
    if resolver.tangencies or resolver.edges:
        network = network._replace(branches=with_meetings(resolver.space, network.branches))
    network, refused = verified(network, search)
    if proof and refused:
        boxes = boxes_round(system.wrapped(np.array(refused)), TOUCHING * system.scales)
        proof = proof._replace(
            unresolved=merged(system, np.concatenate([proof.unresolved, boxes]), MOST_UNRESOLVED),
            unexplained=merged(system, np.concatenate([proof.unexplained, boxes]), MOST_UNRESOLVED),
        )
    comparison: Comparison = ()
    if method.compare or method.name != "corrector":
        followed, comparison = by_method(system, network.branches, method, resolver.control)
        network = network._replace(branches=followed)
    curves = _collect(resolver, network, proof, comparison, refused)
    return curves if method.name == "corrector" else replace(curves, coverage="unproved", unresolved=())


def _on_a_threshold(system: System, curves: Curves) -> Curves:
    """Take back what was proved of a `settled` system, since the stated one may differ from it anywhere."""
    box = whole_box(system)
    cause = UnresolvedCause("threshold", dict(zip(system.variables, centres(box)[0].tolist())), 1)
    causes = cause, *curves.unresolved_causes
    return replace(curves, coverage="partial", unresolved=boxes_of(system, box), unresolved_causes=causes)


def _by_seeds(system: System, branches: list[Piece], seeds: Floats, keep_others: bool) -> list[Piece]:
    """Sort branches by the seeds that lead to them. A branch on a singular curve is given the seed that lies on it."""
    solved = gauss_newton(system, seeds, weights_near(system, seeds))[0] if len(seeds) else seeds
    numbered = []
    for piece in branches:
        if piece.system.augmented:
            branch, piece = Branch(piece, 0), piece._replace(seed=sys.maxsize)
            for number, place in enumerate(solved):
                arc, gap = branch.nearest(dict(zip(system.variables, place)))
                if gap < ON_BRANCH:
                    piece = piece._replace(seed=number, seed_arc=_arc_at(system, branch, place, arc))
                    break
        numbered.append(piece)
    seeded = sorted((piece for piece in numbered if piece.seed < len(seeds)), key=lambda piece: piece.seed)
    others = [piece for piece in numbered if piece.seed >= len(seeds)]
    return seeded + others if keep_others or not seeded else seeded


def _arc_at(system: System, branch: Branch, place: Floats, arc: float) -> float:
    """Refine `arc`, which the nearest chord gives, to the arc length at which a branch passes a place."""
    step = 1e-6 * branch.length
    for _ in range(2):
        here, ahead = branch.at_length(arc), branch.at_length(arc + step)
        towards, onwards = (system.offsets(each, here.place) for each in (place, ahead.place))
        if onwards.any():
            arc = min(max(arc + step * float(towards @ onwards / (onwards @ onwards)), 0.0), branch.length)
    return arc


def _with_roots(resolver: SingularityResolver, network: Network, roots: Floats) -> Network:
    """Add proved roots to a network as isolated points, in place of any that the tracer took for singular."""
    system, space = resolver.system, resolver.space
    points = points_at(system, roots)

    def is_other(place: Floats) -> bool:
        return bool(nearest_rows(space.at(place[None]), space.of(points))[0][0] > 100 * TOUCHING)

    resolver.untraced = list(filter(is_other, resolver.untraced))
    others = [(owner, point) for owner, point in network.isolated if is_other(point[X, : len(system.ranges)])]
    return network._replace(isolated=[*others, *((system, point) for point in points)])


def boxes_of(system: System, boxes: Floats) -> tuple[Box, ...]:
    """Give (boxes, n, 2) bounds their variables' names, and enclose the outputs over them."""
    if not len(boxes):
        return ()
    columns = system.program.columns
    return tuple(
        Box(dict(zip(system.variables, box)), {name: outputs[column] for name, column in columns.items()})
        for box, outputs in zip(boxes, enclose(system, boxes).outputs)
    )


def _in_every_decade(system: System, branch: Branch) -> Branch:
    """Add the points that a branch needs to be drawn against its logarithmic variables."""
    spans = {name: span for name, span in system.variables.items() if span.logarithmic}
    passes = (
        branch.at_values(name, np.geomspace(span.low, span.high, _ACROSS_DECADES)) for name, span in spans.items()
    )
    return branch.refined(np.concatenate([points.arcs for points in passes]))


def _collect(
    resolver: SingularityResolver, network: Network, proof: Proof | None, comparison: Comparison, refused: list[Floats]
) -> Curves:
    system = resolver.system
    branches = tuple(Branch(piece, index) for index, piece in enumerate(network.branches))
    if any(span.logarithmic for span in system.variables.values()):
        branches = tuple(_in_every_decade(system, branch) for branch in branches)
    special, components = special_points(resolver.space, network, resolver.greatest_magnification)
    residuals = [branch.residuals for branch in branches] + [s.point.residuals for s in special if s.kind == "isolated"]
    if resolver.surface:
        freedoms = len(system.ranges) - resolver.surface.rank
    else:
        freedoms = 1 if branches else 0 if network.isolated else generic_freedoms(system)
    return Curves(
        branches=branches,
        special_points=tuple(special),
        components=components,
        coverage="unproved" if proof is None else "partial" if len(proof.unresolved) else "proved",
        unresolved=boxes_of(system, proof.unresolved) if proof else (),
        exhausted=bool(proof and proof.exhausted),
        jumps=tuple(dict(zip(system.variables, place.tolist())) for place in (proof.jumps if proof else ())),
        comparison=comparison,
        max_residual=max((float(np.maximum.reduce(np.abs(values.ravel()))) for values in residuals), default=0.0),
        freedoms=freedoms,
        degenerate=resolver.surface is not None,
        stalls=tuple(
            branch.point(-side)
            for branch, piece in zip(branches, network.branches)
            for side, end in enumerate(piece.ends)
            if end in (STALLED, JUNCTION)
        ),
        untraced=tuple(
            place
            for place in (dict(zip(system.variables, values.tolist())) for values in resolver.untraced[:8])
            if all(branch.nearest(place)[1] > ON_BRANCH for branch in branches)
        ),
        undefined=resolver.tracer.undefined and not residuals,
        unresolved_causes=unresolved_causes(resolver, special, proof) if proof else (),
        refused=tuple(dict(zip(system.variables, place.tolist())) for place in refused[:8]),
    )
