"""Find every branch, and show that there is no other: the search, and its audit of what was traced."""

from typing import NamedTuple

import numpy as np

from ..continuation.branch import Branch
from ..kernels.layout import COVERED, DUPLICATED, IN_JUNCTION, INFEASIBLE, JUMPED, MISSED, Arcs, Floats
from ..model.enclosure import Proved, centres, is_nonsmooth, merged, one_per_cell, sizes, underflows
from ..model.sampling import evenly
from ..model.space import ON_BRANCH, TOUCHING, nearest_rows
from ..model.system import System
from ..singular.certify import certify, further_roots, stand_alone
from ..singular.resolver import SingularityResolver
from .between_points import hidden_gaps, ill_conditioned_boxes
from .branch_and_prune import BUDGET, Search, whole_box
from .multistart import scatter_seeds

MOST_UNRESOLVED = 200

_FIRST_STAGE = 1_500_000  # of work, and more in large problems. Between stages, what holds it up is examined
_STAGE_GROWTH = 5
_SUSPECTS = 48  # examined after each stage
_MOST_SUSPECTS = 3000
_TUBE = 0.01  # round a singular curve, which can never be resolved
_MOST_NONSMOOTH = 8000  # boxes. Round a point there are never so many
_BESIDE_NONSMOOTH = 1e-5  # so near a pole, rounding may leave a smooth box as hopeless as a rough one
_ALONG_AN_EDGE = 20  # rough boxes, from which a branch may run along the edge of a domain
_FIRST_SEEDS = 1500
_MOST_SEEDS = 4000
_MOST_REDUNDANT_SEEDS = 100  # round a multiple root, each would be traced anew and give nothing
_MOST_AUDITS = 10
_MOST_RETRACED = 150_000  # points, over all audits
_MOST_JUMP_SITES = 40  # from one audit
_SMALLEST_JUMP_SITE = 1e-14
_SHORTEST_ARC = 1e-11
_MOST_HALVED = 2000  # arcs at once, beyond twice as many as there were at first
_MOST_HALVINGS = 80
_AUDIT_SHARE = 0.1  # of the budget, on top of it
_FINE_SHARE = 0.02  # likewise, for the tiny boxes in which no singular point was found


class _Audit(NamedTuple):
    unresolved: Floats  # with the arcs that were missed or strayed from
    missed: Floats  # a point of each
    jump_sites: list[Floats]
    roots: Proved
    exhausted: bool


class Proof(NamedTuple):
    """What the search could not rule out. With no unresolved box, the traced branches are all that there is."""

    roots: Floats  # solutions that stand alone, where there are as many equations as variables
    unresolved: Floats
    unexplained: Floats  # those of the same boxes that are not at a singular point that was confirmed
    ill_conditioned: Floats  # and those round branches that hang on rounding
    exhausted: bool  # did the budget run out?
    jumps: list[Floats]  # a place at which a branch still strays from its arcs, if there is one


def prove(resolver: SingularityResolver, seeds: Floats, effort: float) -> Proof:
    """Have the resolver trace the seeds' branches and all others in the ranges, and audit them against the search."""
    system, control = resolver.system, resolver.control
    search = Search(system, control, round(effort * BUDGET), whole_box(system))
    skipped = 2 * max(len(system.ranges) - 4, 0) + 2 * bool(system.program.looked_up and len(system.ranges) > 3)
    until = min(_FIRST_STAGE * _STAGE_GROWTH**skipped, BUDGET // 4)
    while len(search.pending) and not search.exhausted and not resolver.surface:
        search.prune(until)
        until *= _STAGE_GROWTH
        if len(search.pending):
            _set_aside_hopeless(resolver, search, effort)
        if len(search.pending):
            _examine_pending(resolver, search, _TUBE / effort)
    stubborn = _examine_unresolved(resolver, search, round(effort * BUDGET * _FINE_SHARE))
    proved = search.take_proved()
    resolver.follow(seeds)
    # A few arcs find most branches. The audit would find them too, but would then have to be made again.
    resolver.follow(
        centres(evenly(proved.zones[proved.parameters >= 0], min(_FIRST_SEEDS, 4 + len(proved.zones) // 12)))
    )
    if len(search.pending) and not resolver.surface:
        scatter_seeds(resolver)
    if not resolver.surface and stubborn:  # a lone point at which the formulas are not smooth
        tiny = search.unresolved[sizes(system, search.unresolved) < 10 * TOUCHING]
        resolver.examine_corners(centres(evenly(one_per_cell(system, tiny, 1e-3), _SUSPECTS)))
        resolver.follow(seeds[:0])
    audit = _audit_until_settled(resolver, proved, round(effort * BUDGET * _AUDIT_SHARE))
    control.searched = 1.0
    roots, doubtful = certify(system, audit.roots)
    arcs_left = audit.unresolved[~_are_at_ends(resolver, audit.unresolved)]
    left = np.concatenate([search.pending, search.unresolved, arcs_left, doubtful, resolver.discarded()])
    exhausted = (len(search.pending) > 0 or audit.exhausted) and not resolver.surface
    jumps = [place[:-1] for place in audit.jump_sites[:1]]
    loose = merged(system, ill_conditioned_boxes(system, resolver.tracer.pieces()), MOST_UNRESOLVED)
    if not len(left):
        return Proof(roots, loose, left, loose, exhausted, jumps)
    unsure = resolver.surface or (exhausted and len(resolver.tracer))  # a solution may be on a branch that was missed
    if system.program.equations >= len(system.ranges) and not unsure:
        roots = np.concatenate([roots, _multiple_roots(resolver, left, roots)])
    boxes = unexplained = merged(system, left, MOST_UNRESOLVED)
    if resolver.junctions and not exhausted:
        explained = resolver.at_junctions(centres(left), simple=True) & (sizes(system, left) < _TUBE)
        unexplained = merged(system, left[~explained], MOST_UNRESOLVED)
    if len(loose):
        boxes = merged(system, np.concatenate([boxes, loose]), MOST_UNRESOLVED)
    return Proof(roots, boxes, unexplained, loose, exhausted, jumps)


def _are_at_ends(resolver: SingularityResolver, boxes: Floats) -> np.ndarray:
    """Tell which boxes are, in space, within touching distance of a traced end, and so count as that branch.

    A curve that passes from one cell of a surface to another through their corner just touches the other two.
    """
    system, space = resolver.system, resolver.space
    at_ends = sizes(system, boxes) < 0.1 * TOUCHING
    if not (space.in_output and system.program.looked_up and at_ends.any() and len(resolver.tracer)):
        return np.zeros(len(boxes), bool)
    ends = np.concatenate([space.of(piece.data[[0, -1]]) for piece in resolver.tracer.pieces()])
    at_ends[at_ends] = nearest_rows(space.at(centres(boxes[at_ends])), ends)[0] < 0.5 * TOUCHING
    return at_ends


def _examine_unresolved(resolver: SingularityResolver, search: Search, work: int) -> bool:
    """Find the singular points in the boxes that were given up, and search the rest more finely.

    Return whether there were any boxes. A loop or a hairpin that is tiny beside the ranges looks singular until then.
    """
    system = resolver.system
    for refined in (False, True):
        if not len(search.unresolved):
            return False
        stubborn = centres(evenly(one_per_cell(system, search.unresolved, 1e-3), _MOST_SUSPECTS))
        resolver.examine(stubborn[~resolver.near_singular_curves(stubborn, _TUBE)])
        places = centres(search.unresolved)
        again = search.is_tiny(search.unresolved) & ~resolver.at_junctions(places, 0.0)
        again[again] = ~resolver.near_singular_curves(places[again], _TUBE)
        if refined and not len(search.pending):
            resolver.examine_closely(centres(evenly(one_per_cell(system, search.unresolved[again], 1e-6), 8)))
        if refined or resolver.surface or not again.any():
            break
        search.refine(again, work)
    return True


def _multiple_roots(resolver: SingularityResolver, boxes: Floats, known: Floats) -> Floats:
    """The solutions of a square system that stand alone in unresolved boxes, since they are not simple roots."""
    system = resolver.system
    guesses = centres(evenly(one_per_cell(system, evenly(boxes, 100 * _SUSPECTS), 1e-3), 4 * _SUSPECTS))
    places = further_roots(system, known, guesses[~resolver.near_singular_curves(guesses, _TUBE)], -1, len(guesses))
    branches = [Branch(piece, 0) for piece in resolver.pieces()]
    values = [dict(zip(system.variables, place)) for place in places]
    apart = [all(branch.nearest(each)[1] > ON_BRANCH for branch in branches) for each in values]
    return places[np.array(apart, bool) & stand_alone(system, places)]


def _audit_until_settled(resolver: SingularityResolver, proved: Proved, budget: int) -> _Audit:
    """Trace what an audit finds missing, or again with more care, until that changes nothing."""
    most_seeds = (
        _MOST_SEEDS if resolver.system.program.equations < len(resolver.system.ranges) else _MOST_REDUNDANT_SEEDS
    )
    audit, points = _audit(resolver, proved, budget), 0
    for done in range(_MOST_AUDITS):
        if points > _MOST_RETRACED or (points and audit.exhausted) or not (audit.jump_sites or len(audit.missed)):
            break
        tracer, count = resolver.tracer, len(resolver.tracer)
        resolver.jump_sites += [np.append(site[:-1], site[-1] / 2**done) for site in audit.jump_sites]
        resolver.follow(evenly(audit.missed, most_seeds))
        if resolver.tracer is tracer and len(tracer) == count:
            break
        audit = _audit(resolver, proved, budget)
        points += len(proved.boxes) // 4 + sum(len(piece.data) for piece in resolver.tracer.pieces())
    return audit


def _examine_pending(resolver: SingularityResolver, search: Search, tube: float) -> None:
    """Find the singular points among the boxes that are left, and spend no more on those."""
    system = resolver.system
    few = evenly(search.pending, 40 * _SUSPECTS)
    suspects = centres(one_per_cell(system, few, max(2 * float(np.median(sizes(system, few))), 1e-3)))
    most = max(2, min(_SUSPECTS, 20_000 // system.program.equations**2))
    resolver.examine(evenly(suspects[~resolver.near_singular_curves(suspects, tube)], most))
    if resolver.junctions or resolver.tangencies:
        places, size = centres(search.pending), sizes(system, search.pending)
        hopeless = (size < 2 * tube) & resolver.near_singular_curves(places, tube)
        small = np.flatnonzero(size < 1e-3)
        hopeless[small] |= resolver.at_junctions(places[small], 0.0)
        search.set_aside(hopeless)


def _set_aside_hopeless(resolver: SingularityResolver, search: Search, effort: float) -> None:
    """Where a formula jumps or underflows, boxes can be neither dropped nor accepted, and they multiply for ever."""
    system = search.system
    if len(search.pending) and underflows(system, evenly(search.pending, 500)).any():
        search.set_aside(underflows(system, search.pending))
    few = evenly(search.pending, 500)
    reach = np.outer(system.scales, [-_BESIDE_NONSMOOTH, _BESIDE_NONSMOOTH])
    nonsmooth = is_nonsmooth(system, few + reach)
    if nonsmooth.sum() <= _ALONG_AN_EDGE:
        return
    resolver.follow_edges(centres(evenly(few[nonsmooth], _SUSPECTS)))
    if (
        nonsmooth.mean() * len(search.pending) > _MOST_NONSMOOTH * effort
        or resolver.on_edges(centres(few[nonsmooth]), _TUBE).any()
    ):
        small = sizes(system, search.pending) < _TUBE / max(effort, 1)
        search.set_aside(small & is_nonsmooth(system, search.pending + reach))


def _audit(resolver: SingularityResolver, proved: Proved, budget: int) -> _Audit:
    """Compare the traced branches with the arcs. What lies beyond a branch's end is searched again, more finely."""
    system = resolver.system
    search = Search(system, resolver.control, budget, proved.boxes[:0])
    search.go_fine()
    n = len(system.ranges)
    most_pending = _MOST_HALVED + 2 * len(proved.boxes)
    unresolved, missed, strayed, roots = [], [np.empty((0, n))], [np.empty((0, n + 2))], []
    for left in range(_MOST_HALVINGS, -1, -1):
        roots.append(proved.where(proved.parameters < 0))
        proved = proved.where(proved.parameters >= 0)
        arcs = resolver.tracer.cover(proved, budget - search.work)
        search.work = budget - int(arcs.allowance[0])
        if _all_covered(proved, arcs):
            search.pending = proved.boxes[:0]
            break
        search.pending, hopeless = _remainders(system, proved, arcs)
        unresolved.append(proved.boxes[hopeless])
        missed.append(arcs.middles[arcs.verdicts == MISSED])
        strayed.append(
            np.column_stack([arcs.middles, sizes(system, proved.boxes), arcs.verdicts])[
                (arcs.verdicts == JUMPED) | (arcs.verdicts == DUPLICATED)
            ]
        )
        # Halving never shows on which side of a wall a curve is that lies in it, and only doubles the arcs.
        hopeless_halving = system.program.equations < n and len(search.pending) > most_pending
        if not len(search.pending) or search.exhausted or hopeless_halving or not left:
            break
        searched = resolver.control.searched
        search.prune()
        resolver.control.searched = searched
        unresolved.append(search.pending)
        proved = search.take_proved()
    broken, at_gaps = hidden_gaps(system, resolver.tracer.pieces())
    strayed += [np.append(place, JUMPED)[None] for place in broken]
    boxes = np.concatenate([*unresolved, search.pending, search.unresolved, at_gaps])
    return _Audit(
        boxes,
        np.concatenate(missed),
        _jump_sites(system, np.concatenate(strayed)),
        Proved(*map(np.concatenate, zip(*roots))),
        search.exhausted,
    )


def _all_covered(proved: Proved, arcs: Arcs) -> bool:
    """Tell whether every arc has its branch. That is the usual case, which needs no more looking into."""
    spans = proved.zones[np.arange(len(proved.zones)), proved.parameters]
    return bool((arcs.verdicts == COVERED).all() and (arcs.reached == spans).all())


def _remainders(system: System, proved: Proved, arcs: Arcs) -> tuple[Floats, np.ndarray]:
    """The parts of the boxes that need another look, and which of the boxes are past that."""
    rows, free = np.arange(len(proved.boxes)), proved.parameters
    (low, high), scale = proved.boxes[rows, free].T, system.scales[free]
    width = (high - low) / scale
    # A branch may pass the arc's middle and yet end before it reaches the box.
    covered = (arcs.verdicts == COVERED) & (arcs.reached[:, 0] <= high) & (arcs.reached[:, 1] >= low)
    halved = ((arcs.verdicts == INFEASIBLE) & (width > _SHORTEST_ARC)) | (
        (arcs.verdicts == IN_JUNCTION) & (width > 1e-4)
    )
    reached = np.where(covered[:, None], arcs.reached, 0.5 * (low + high)[:, None])
    # What is within touching distance of a branch's end counts as that branch.
    margin = np.where(covered, 0.5 * TOUCHING * scale, 0.0)
    parts = []
    for side, cut, left in ((1, reached[:, 0] - margin, low), (0, reached[:, 1] + margin, high)):
        chosen = halved | (covered & ((cut > left) if side else (cut < left)))
        part = proved.boxes[chosen]
        part[np.arange(len(part)), free[chosen], side] = cut[chosen]
        parts.append(part)
    return np.concatenate(parts), ~(covered | halved)


def _jump_sites(system: System, strayed: Floats) -> list[Floats]:
    """Make step limits from rows of a place, a size and a verdict. A jump is likeliest where arcs are shortest."""
    jumped = strayed[strayed[:, -1] == JUMPED]
    left = (jumped if len(jumped) else strayed)[:, :-1]
    jump_sites: list[Floats] = []
    while len(left) and len(jump_sites) < _MOST_JUMP_SITES:
        site = left[np.argmin(left[:, -1])].copy()
        site[-1] = max(site[-1], _SMALLEST_JUMP_SITE)
        jump_sites.append(site)
        left = left[np.linalg.norm(system.offsets(left[:, :-1], site[:-1]), axis=1) > max(8 * site[-1], 0.01)]
    return jump_sites
