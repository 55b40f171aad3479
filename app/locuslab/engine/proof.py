"""Find every branch, and show that there is no other: the search, and its audit of what was traced."""

from typing import NamedTuple

import numpy as np

from .certify import certify
from .enclosure import centres, is_rough, merged, one_per_cell, sizes
from .kernels.layout import ASIDE, COVERED, DOUBLED, JUMPED, MISSED, SHELTERED, Arcs, Floats
from .multistart import scatter_seeds
from .sampling import evenly
from .search import BUDGET, Proved, Search, whole_box
from .space import TOUCHING
from .survey import Survey
from .system import System

MOST_UNRESOLVED = 200

_FIRST_STAGE = 1_500_000  # of work, and more beyond four variables. Between stages, what holds it up is examined
_STAGE_GROWTH = 5
_SUSPECTS = 48  # examined after each stage
_MOST_SUSPECTS = 3000
_TUBE = 0.01  # round a singular curve, which can never be resolved
_MOST_ROUGH = 8000  # boxes. Round a point there are never so many
_FIRST_SEEDS = 1500
_MOST_SEEDS = 4000
_MOST_AUDITS = 10
_MOST_RETRACED = 150_000  # points, over all audits
_MOST_HAZARDS = 40  # from one audit
_SHORTEST_ARC = 1e-11
_MOST_HALVINGS = 80
_AUDIT_SHARE = 0.1  # of the budget, on top of it


class _Audit(NamedTuple):
    unresolved: Floats  # with the arcs that were missed or strayed from
    missed: Floats  # a point of each
    hazards: list[Floats]
    roots: Proved
    exhausted: bool


class Proof(NamedTuple):
    roots: Floats  # regular solutions that stand alone, where there are as many equations as variables
    unresolved: Floats
    exhausted: bool  # did the budget run out?
    jumps: list[Floats]  # a place at which a branch still strays from its arcs, if there is one


def prove(survey: Survey, seeds: Floats, effort: float) -> Proof:
    """Add to the survey all that the box holds, after the seeds' branches."""
    system, control = survey.system, survey.control
    search = Search(system, control, round(effort * BUDGET), whole_box(system))
    until = min(_FIRST_STAGE * _STAGE_GROWTH ** (2 * max(len(system.frame) - 4, 0)), BUDGET // 4)
    while len(search.pending) and not search.exhausted and not survey.surface:
        search.prune(until)
        until *= _STAGE_GROWTH
        if len(search.pending):
            _examine_pending(survey, search, _TUBE / effort)
            _set_aside_jumps(search, effort)
    stubborn = centres(evenly(one_per_cell(system, search.unresolved, 1e-3), _MOST_SUSPECTS))
    survey.examine(stubborn[~survey.near_singular_curves(stubborn, _TUBE)])
    proved = search.take_proved()
    survey.follow(seeds)
    # A few arcs find most branches. The audit would find them too, but would then have to be made again.
    survey.follow(centres(evenly(proved.zones[proved.parameters >= 0], min(_FIRST_SEEDS, 4 + len(proved.zones) // 12))))
    if len(search.pending) and not survey.surface:
        scatter_seeds(survey)
    if not survey.surface and len(stubborn):  # a lone point at which the formulas are not smooth
        tiny = search.unresolved[sizes(system, search.unresolved) < 10 * TOUCHING]
        survey.examine_corners(centres(evenly(one_per_cell(system, tiny, 1e-3), _SUSPECTS)))
        survey.follow(seeds[:0])
    audit = _audit_until_settled(survey, proved, round(effort * BUDGET * _AUDIT_SHARE))
    control.searched = 1.0
    roots, doubtful = certify(system, audit.roots)
    left = np.concatenate([search.pending, search.unresolved, audit.unresolved, doubtful, survey.discarded()])
    exhausted = (len(search.pending) > 0 or audit.exhausted) and not survey.surface
    return Proof(roots, merged(system, left, MOST_UNRESOLVED), exhausted, [place[:-1] for place in audit.hazards[:1]])


def _audit_until_settled(survey: Survey, proved: Proved, budget: int) -> _Audit:
    """Trace what an audit finds missing, or again with more care, until that changes nothing."""
    audit, points = _audit(survey, proved, budget), 0
    for _ in range(_MOST_AUDITS):
        if points > _MOST_RETRACED or (points and audit.exhausted) or not (audit.hazards or len(audit.missed)):
            break
        tracer, count = survey.tracer, len(survey.tracer)
        survey.hazards += audit.hazards
        survey.follow(evenly(audit.missed, _MOST_SEEDS))
        if survey.tracer is tracer and len(tracer) == count:
            break
        audit = _audit(survey, proved, budget)
        points += len(proved.boxes) // 4 + sum(len(piece.data) for piece in survey.tracer.pieces())
    return audit


def _examine_pending(survey: Survey, search: Search, tube: float) -> None:
    """Find the singular points among the boxes that are left, and spend no more on those."""
    system = survey.system
    few = evenly(search.pending, 40 * _SUSPECTS)
    suspects = centres(one_per_cell(system, few, max(2 * float(np.median(sizes(system, few))), 1e-3)))
    most = max(2, min(_SUSPECTS, 20_000 // system.program.equations**2))
    survey.examine(evenly(suspects[~survey.near_singular_curves(suspects, tube)], most))
    if survey.junctions or survey.tangencies:
        places, size = centres(search.pending), sizes(system, search.pending)
        hopeless = (size < 2 * tube) & survey.near_singular_curves(places, tube)
        small = np.flatnonzero(size < 1e-3)
        hopeless[small] |= survey.at_junctions(places[small], 0.0)
        search.set_aside(hopeless)


def _set_aside_jumps(search: Search, effort: float) -> None:
    """Along a line where a formula jumps, boxes can be neither dropped nor accepted, and they multiply for ever."""
    system, pending = search.system, search.pending
    if len(pending) and is_rough(system, evenly(pending, 500)).mean() * len(pending) > _MOST_ROUGH * effort:
        search.set_aside(is_rough(system, pending) & (sizes(system, pending) < _TUBE / effort))


def _audit(survey: Survey, proved: Proved, budget: int) -> _Audit:
    """Compare the traced branches with the arcs. What lies beyond a branch's end is searched again, more finely."""
    system = survey.system
    search = Search(system, survey.control, budget, proved.boxes[:0])
    n = len(system.frame)
    unresolved, missed, strayed, roots = [], [np.empty((0, n))], [np.empty((0, n + 2))], []
    for left in range(_MOST_HALVINGS, -1, -1):
        roots.append(proved.where(proved.parameters < 0))
        proved = proved.where(proved.parameters >= 0)
        arcs = survey.tracer.cover(proved, budget - search.work)
        search.work = budget - int(arcs.allowance[0])
        if _all_covered(proved, arcs):
            search.pending = proved.boxes[:0]
            break
        search.pending, hopeless = _remainders(system, proved, arcs)
        unresolved.append(proved.boxes[hopeless])
        missed.append(arcs.middles[arcs.verdicts == MISSED])
        strayed.append(
            np.column_stack([arcs.middles, sizes(system, proved.boxes), arcs.verdicts])[
                (arcs.verdicts == JUMPED) | (arcs.verdicts == DOUBLED)
            ]
        )
        if not len(search.pending) or search.exhausted or not left:
            break
        searched = survey.control.searched
        search.prune()
        survey.control.searched = searched
        unresolved.append(search.pending)
        proved = search.take_proved()
    boxes = np.concatenate([*unresolved, search.pending, search.unresolved])
    return _Audit(
        boxes,
        np.concatenate(missed),
        _hazards(system, np.concatenate(strayed)),
        Proved(*map(np.concatenate, zip(*roots))),
        search.exhausted,
    )


def _all_covered(proved: Proved, arcs: Arcs) -> bool:
    """The usual case, which needs no more looking into."""
    spans = proved.zones[np.arange(len(proved.zones)), proved.parameters]
    return bool((arcs.verdicts == COVERED).all() and (arcs.reached == spans).all())


def _remainders(system: System, proved: Proved, arcs: Arcs) -> tuple[Floats, np.ndarray]:
    """The parts of the boxes that need another look, and which of the boxes are past that."""
    rows, free = np.arange(len(proved.boxes)), proved.parameters
    (low, high), scale = proved.boxes[rows, free].T, system.scales[free]
    width = (high - low) / scale
    # A branch may pass the arc's middle and yet end before it reaches the box.
    covered = (arcs.verdicts == COVERED) & (arcs.reached[:, 0] <= high) & (arcs.reached[:, 1] >= low)
    halved = ((arcs.verdicts == ASIDE) & (width > _SHORTEST_ARC)) | ((arcs.verdicts == SHELTERED) & (width > 1e-4))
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


def _hazards(system: System, strayed: Floats) -> list[Floats]:
    """Beacons from rows of a place, a size and a verdict. A jump is likeliest where the arcs are shortest."""
    jumped = strayed[strayed[:, -1] == JUMPED]
    left = (jumped if len(jumped) else strayed)[:, :-1]
    hazards: list[Floats] = []
    while len(left) and len(hazards) < _MOST_HAZARDS:
        hazard = left[np.argmin(left[:, -1])].copy()
        hazard[-1] = max(hazard[-1], TOUCHING)
        hazards.append(hazard)
        left = left[np.linalg.norm(system.offsets(left[:, :-1], hazard[:-1]), axis=1) > max(8 * hazard[-1], 0.01)]
    return hazards
