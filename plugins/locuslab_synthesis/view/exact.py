"""The picture of exact poses: the map for three, Burmester's curves for four and the dyads of five."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from locuslab.plugin import Changes, Curve, Floats, Handle, Item, Label, Link, Marker, Patch, StudyError, Tone

from ..answer import SynthesisResult
from ..exact.defect_map import defect_map
from ..exact.dyads import Displacements, Dyad
from ..families import FOURBAR
from ..stating.settings import PINS
from .targets import xy

_CURVES = {False: ("Centre points", Tone.Z), True: ("Circle points", Tone.Y)}


def items(result: SynthesisResult) -> Iterator[Item]:
    """Yield what three, four or five poses allow, and the handles on a four-bar's pins in the first pose."""
    answer = result.answer
    moves, task, shown = answer.moves, answer.task, answer.shown
    if not (moves and task):
        return
    design = answer.by_hand.design if answer.by_hand else shown.proposal.design if shown else None
    joints = design.joints if design and design.family is FOURBAR else None
    if len(moves) == 5 and (answer.by_hand or not result.hurried):
        for number, dyad in enumerate(moves.dyads[0], 1):
            yield Curve(xy(dyad), Tone.Z, 1.0, dashed=True, legend="Exact dyad", framed=False)
            yield from (Marker(xy(dyad.fixed), "ring", Tone.Z), Label(xy(dyad.fixed), f"dyad {number}"))
    if len(moves) == 4:
        for moving, (words, tone) in _CURVES.items():
            yield from (Curve(xy(line), tone, 1.0, legend=words, framed=False) for line in moves.curves[moving])
    if len(moves) == 3 and joints:
        pin = result.settings.mapped.upper()
        other = Dyad(*(joints[name] for name in ("QB" if pin in "OA" else "OA")))
        regions = defect_map(moves, task, pin, other, result.hurried and not answer.by_hand)
        yield Patch([*map(xy, regions.sound)], Tone.MUTED, f"{pin} here gives no defect")
        yield Patch([*map(xy, regions.allowed)], Tone.Z, f"{pin} here keeps the bounds too")
    if len(moves) < 5 and joints and np.isfinite(moves.partners(joints["Q"], False)):
        yield from (
            Link(xy([joints[first], joints[second]]), Tone.MUTED, ghost=True) for first, second in ("OA", "AB", "BQ")
        )
        for pin in PINS:
            drag, words = partial(_drag, moves, [joints["O"], joints["Q"]], pin), f"Move {pin}, and its partner follows"
            yield Handle(f"pin {pin}", xy(joints[pin]), drag, words, colour=_CURVES[pin in "AB"][1], rounds="place")


def _drag(moves: Displacements, pivots: list[complex], pin: str, start: Floats, now: Floats) -> Changes:
    place, moving = complex(now[0], now[1]), pin in "AB"
    place = moves.nearest_on_curve(place, moving) if len(moves) == 4 else place
    own = [*pivots]
    own[pin in "BQ"] = complex(moves.partners(place, True)) if moving else place
    if not np.isfinite(own).all():
        raise StudyError("Here the pin moves in a straight line, so it has no pivot.")
    return {"pivots": xy(own).tolist(), "mapped": pin.lower(), "chosen": None}
