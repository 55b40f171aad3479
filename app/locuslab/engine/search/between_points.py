"""Show that the traced branches hold between their points, and that rounding does not decide where they lie.

The audit shows that every arc has its branch. But an arc is proved only for as many equations as a curve needs, and
without the limits. A redundant equation or a limit may fail over a stretch that is shorter than a step.
"""

from collections.abc import Iterator

import numpy as np

from ..continuation.branch import Branch
from ..continuation.pieces import Piece
from ..kernels.layout import ARC, COS, DIV, EPSILON, EQUATIONS, INFO, JACOBIAN, SIN, TWICE, Floats, X
from ..model.enclosure import boxes_round, enclose, has_doubtful_constant
from ..model.sampling import sample
from ..model.system import System
from ..singular.locating import is_solution
from .verification import validity

_PADDING = 0.05  # of a segment's size: more than it strays from its chord
_SHORTEST = 1e-10  # scaled, of a stretch that is looked into
_MOST_HALVINGS, _MOST_SEGMENTS = 40, 4000
_RUN = 12  # segments
_INSIDE = -1e-9  # a limit that is never less is not reached
_SHARP = 1e-7  # scaled: the doubt in the constants may move a proved branch by no more
_FEW, _MOST_PIECES = 5, 20
_SECOND_ORDER = 1e-22  # scaled: the square of the distance by which a traced point may miss its curve


def hidden_gaps(system: System, pieces: list[Piece]) -> tuple[list[Floats], Floats]:
    """Find where a branch fails between two of its points. Return rows of a place and a size, and boxes to give up."""
    found: list[Floats] = []
    boxes = [np.empty((0, len(system.ranges), 2))]
    if pieces and _can_hide_a_gap(system) and _has_suspects(system, pieces):
        for piece in pieces:
            for place, box in _gaps_of(piece):
                found += [] if place is None else [place]
                boxes.append(box)
    return found, np.concatenate(boxes)


def _can_hide_a_gap(system: System) -> bool:
    """Tell whether a formula can change within one step. Polynomials and the sines of angles cannot."""
    program, n = system.program, len(system.ranges)
    if program.equations < n and not program.limits:
        return False
    if program.looked_up:
        return True
    code = program.code[program.sections[EQUATIONS] : program.sections[JACOBIAN]]
    operation, left, right = code[:, 0], code[:, 2], code[:, 3]
    by_constant = (operation == DIV) & (right >= n) & ~np.isin(right, code[:, 1])
    of_angle = np.isin(operation, (SIN, COS)) & (left < n) & (system.scales[np.minimum(left, n - 1)] < 50)
    return not (((operation <= TWICE) & (operation != DIV)) | by_constant | of_angle).all()


def _round_segments(system: System, here: Floats, there: Floats) -> Floats:
    return boxes_round(system.wrapped((here + there) / 2), (0.5 + _PADDING) * np.abs(there - here))


def _has_suspects(system: System, pieces: list[Piece]) -> bool:
    """Look at all the pieces at once, and first at runs of segments together: most have nothing to look into."""
    here, there = (np.concatenate([piece.places[part] for piece in pieces]) for part in (np.s_[:-1], np.s_[1:]))
    starts = np.concatenate([np.arange(len(piece.data) - 1) % _RUN == 0 for piece in pieces])
    padding, firsts = _PADDING * np.abs(there - here), np.flatnonzero(starts)
    low = np.minimum.reduceat(np.minimum(here, there) - padding, firsts)
    high = np.maximum.reduceat(np.maximum(here, there) + padding, firsts)
    in_doubt = _are_suspect(system, _round_segments(system, low, high))[starts.cumsum() - 1]
    here, there = here[in_doubt], there[in_doubt]
    return len(here) > 0 and bool(_are_suspect(system, _round_segments(system, here, there)).any())


def _gaps_of(piece: Piece) -> Iterator[tuple[Floats | None, Floats]]:
    """Halve each segment until the formulas have no narrow feature over it, and check every new point."""
    system, n = piece.system, len(piece.system.ranges)
    starts, ends, branch = piece.data[:-1], piece.data[1:], Branch(piece, 0)
    for left in range(_MOST_HALVINGS, -1, -1):
        here, there = starts[:, X, :n], ends[:, X, :n]
        sizes, boxes = (np.abs(there - here) / system.scales).max(axis=1), _round_segments(system, here, there)
        suspect = _are_suspect(system, boxes) & (sizes > _SHORTEST) & (ends[:, INFO, ARC] > starts[:, INFO, ARC])
        starts, ends, boxes, sizes = starts[suspect], ends[suspect], boxes[suspect], sizes[suspect]
        if not len(boxes):
            return
        if not left or len(boxes) > _MOST_SEGMENTS:
            yield None, boxes
            return
        middles = np.array([point.data for point in branch.at_lengths((starts[:, INFO, ARC] + ends[:, INFO, ARC]) / 2)])
        if (valid := validity(system, middles)) is not None:
            for k in np.flatnonzero(~valid):
                yield np.append(middles[k, X, :n], sizes[k] / 8), boxes[[k]]
            starts, ends, middles = starts[valid], ends[valid], middles[valid]
        starts, ends = np.concatenate([starts, middles]), np.concatenate([middles, ends])


def _are_suspect(system: System, boxes: Floats) -> np.ndarray:
    program, found = system.program, enclose(system, boxes)
    limits = found.outputs[:, program.measured : program.measured + program.limits, 0]
    at_stake = ~np.all(limits >= _INSIDE, axis=1) | (program.equations >= len(system.ranges))
    return at_stake & ~found.featureless


def ill_conditioned_boxes(system: System, pieces: list[Piece]) -> Floats:
    """Return boxes round the branches that hang on rounding.

    That is so if a constant may be undefined, if the doubt in the constants could move a branch visibly, or if
    redundant equations agree along it only nearly.
    """
    if has_doubtful_constant(system):
        return system.ranges[None, :, :2].copy()
    pieces, none = pieces[:: 1 + len(pieces) // _MOST_PIECES], np.empty((0, len(system.ranges), 2))
    if not pieces:
        return none
    shares = (np.arange(_FEW) + 0.5) / _FEW
    places = np.concatenate([piece.places[(shares * len(piece.data)).astype(int)] for piece in pieces])
    residuals = enclose(system, boxes_round(places, 0 * places)).residuals
    with np.errstate(all="ignore"):
        gradients = np.linalg.norm(sample(system, places).jacobians * system.scales, axis=-1)
        if system.program.equations >= len(system.ranges):  # one of them may be all rounding
            gradients = gradients.max(axis=1, keepdims=True)
        loose = np.any(residuals[..., 1] - residuals[..., 0] > _SHARP * gradients, axis=1)
    if system.program.equations >= len(system.ranges):
        loose |= ~is_solution(system, places) | _contradict_each_other(system, places, residuals)
    chosen = [piece for piece, own in zip(pieces, loose.reshape(-1, _FEW)) if own.sum() > _FEW / 2]
    return np.concatenate([none, *(piece.boxes() for piece in chosen)])


def _contradict_each_other(system: System, places: Floats, residuals: Floats) -> np.ndarray:
    """Say at which of the (points, n) places no one move within rounding brings all the equations to zero.

    `residuals` has their (points, m, 2) enclosures. Each equation alone may be explained by a move of its own, so they
    are combined along the Jacobian's left singular vectors: no move changes a combination whose singular value is zero.
    """
    jacobians = np.nan_to_num(sample(system, places).jacobians * system.scales, posinf=0, neginf=0)
    combinations, values, _ = np.linalg.svd(jacobians)
    slopes = np.pad(values, ((0, 0), (0, combinations.shape[1] - values.shape[1])))
    moves = 100 * EPSILON * (1 + np.abs(places / system.scales).sum(axis=1, keepdims=True))
    with np.errstate(all="ignore"):
        middles, widths = residuals.mean(axis=-1), residuals[..., 1] - residuals[..., 0]
        rounding = np.einsum("kmc,km->kc", np.abs(combinations), 2 * widths + _SHARP * np.abs(middles))
        allowed = rounding + slopes * moves + _SECOND_ORDER * slopes[:, :1]
        return np.any(np.abs(np.einsum("kmc,km->kc", combinations, middles)) > allowed, axis=1)
