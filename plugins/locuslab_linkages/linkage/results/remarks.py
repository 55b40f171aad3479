"""Warnings about a machine's stroke, cylinders, gears and forces. Each names the part that it is about."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Branch, CurveResult, Point, Varying, listed

from ...forces.dynamics import Machine
from ...forces.loading import GasSpring
from ...model import TIME, Kinematics
from ...model.dyads import dyads_of, signed_dyad_angles
from ..building.drives import Motion, motion_of
from ..building.gearing import MOST_TURNS, gears_of, never_repeat
from ..building.inputs import cylinder_travel, limits_of

_IN_LINE = 1e-2  # radians
_SHORT_OF_JAM = 1 - 1e-4


def jam_in_words(kinematics: Kinematics, point: Point) -> str:
    """Return the end of a sentence about a dead point, which names the joint at which a dyad jams, if one does."""
    dyads = dyads_of(kinematics.design)
    angles = np.abs(signed_dyad_angles(kinematics, dyads, point.place)).tolist()
    joints = [dyad.joint for dyad, angle in zip(dyads, angles) if angle < _IN_LINE]
    return f", where the transmission angle at {listed(joints)} falls to zero" if joints else ""


def cut_short(result: CurveResult, kinematics: Kinematics, motion: Motion) -> Motion | None:
    """Return the part of a motion that comes before the drives can no longer be followed, or None if they can be."""
    if not result.branches:
        return None
    branch = result.branches[0]
    stop = min(branch.folds(TIME), key=lambda each: abs(each.arc - branch.seed_arc), default=None)
    cause = f"run into a dead point{jam_in_words(kinematics, stop)}" if stop else "cannot be followed"
    end = float(stop[TIME] if stop else branch[TIME].max())
    if not stop and end >= motion.end * (1 - 1e-9):
        return None
    note = f"At t = {end:.4g} s the drives on {listed(motion.laws)} {cause}. The motion ends there."
    return motion.until(end * _SHORT_OF_JAM, note)


def _where(result: CurveResult, branch: Branch, input: str, chosen: np.ndarray) -> str:
    return result.in_words(input, result.ranges[input].wrap(float(branch[input][chosen.argmax()])))


def motion_remarks(result: CurveResult, kinematics: Kinematics) -> Iterator[str]:
    """Yield what is amiss with the motion of the first branch."""
    p, branch, input = result.settings, result.branches[0], kinematics.structure.input
    stroke = None if kinematics.structure.timed else limits_of(p, input)
    if stroke and (dead := branch.folds(input)):
        point = min(dead, key=lambda each: abs(each.arc - branch.seed_arc))
        at = result.in_words(input, point[input]) + jam_in_words(kinematics, point)
        yield f"The stroke runs into a dead point at {at}. {input} cannot drive it further, so shorten the stroke."
    if motion := motion_of(p):
        yield from motion.notes
    for name in kinematics.structure.parts:
        own = cylinder_travel(p, name) if name in p.cylinders else None
        for span, words in (
            (own, "its stroke"),
            (limits_of(p, name) if motion and name in motion.laws else None, "its limits"),
        ):
            slack = 1e-6 * (span[1] - span[0]) if span else 0.0
            if span and (beyond := (branch[name] < span[0] - slack) | (branch[name] > span[1] + slack)).any():
                yield f"{name} goes beyond {words}, first near {_where(result, branch, input, beyond)}."
                break
    if vars(p.gears) and not (stroke or motion) and (endless := never_repeat(gears_of(p))):
        names = listed(gear.name for gear in endless)
        yield f"The ratio of {names} does not repeat within {MOST_TURNS} turns. Give a ratio of teeth, or a stroke."


def force_remarks(result: CurveResult, machine: Machine) -> Iterator[str]:
    """Yield each reason why forces on the first branch have no value."""
    branch, input, loading = result.branches[0], machine.structure.input, machine.loading
    for spring in (each for each in loading.springs if isinstance(each, GasSpring)):
        lengths = np.linalg.norm(np.subtract(*(branch[f"joints.{joint}"] for joint in spring.joints)), axis=1)
        if np.isnan(spring.push(lengths)).any():
            needed = f"{lengths.min():.5g} to {lengths.max():.5g} {result.length_unit}"
            own = f"{spring.extended - spring.stroke:.5g} to {spring.extended:.5g}"
            cause = f"The motion takes the gas spring {spring.name} from {needed}, and it goes only from {own}."
            yield f"{cause} Choose Edit > Fit the Gas Springs, or change it in the form."
    for load in loading.loads:
        for part in (each for each in (*load.force, load.torque) if isinstance(each, Varying)):
            if (undefined := ~np.isfinite(machine.value(part, branch)[0]))[1:-1].any():
                yield f"The load {load.name} has no value near {_where(result, branch, input, undefined)}."
                break
    if loading.friction and (locked := machine.at(branch).locked).any():
        names = listed(each.name for each in loading.friction)
        yield f"Friction in {names} locks it near {_where(result, branch, input, locked)}: no effort moves it there."
    if machine.structure.overconstrained:
        yield "Some of its constraints are redundant, so rigid bodies do not determine every force."
    if branch.folds(input) and not machine.kinematics.design.limited:
        yield f"Forces may have no bound at the dead points of {input}. Set a working stroke that keeps clear of them."
