"""Assemble a study's linkage: in its drawn pose, and in the pose from which its motion is traced."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from locuslab.plugin import Floats, StudyError, Values, counted, listed, mechanics

from ...model import Driven, Kinematics, follow_assembly, instantaneous_freedoms, moved_inputs
from ...model.kinematics import RANK_LOST
from .designing import holding, mechanism_of
from .inputs import held_value, limits_of
from .reading import drawn_place, settings_since_posed

Start = tuple[Floats | None, StudyError | None]
"""The parts' variables, if the linkage can be assembled, and why it cannot start from there, if it cannot."""


class Posing:
    """Finds poses of the settings `p`, whose design `kinematics` evaluates."""

    def __init__(self, p: Values, kinematics: Kinematics) -> None:
        self._p, self._design, self._parts = p, kinematics.design, kinematics.structure.parts
        self._inputs = self._design.inputs
        self._free = kinematics if self._design is mechanism_of(p) else Kinematics(mechanism_of(p))

    @cached_property
    def home(self) -> Floats | None:
        """The drawn pose, assembled with the present lengths and with every input as it is drawn."""
        return self._assembled(Values(vars(self._p) | {"pose": None}))

    def _assembled(self, p: Values) -> Floats | None:
        """The pose that some settings state, carried from the lengths at which it was taken to the present ones."""
        rough = drawn_place(p)
        if not (vars(p.lengths) or p.pose):
            return rough
        held = {name: rough[self._parts.index(name)] for name in self._inputs[1:]}
        present = Kinematics(holding(self._p, held)) if held else self._free
        with suppress(StudyError):  # the lengths of the pose no longer fit the links
            if settings := settings_since_posed(p):
                former = Kinematics(holding(settings(0.0), held))

                def linkage(share: float) -> Kinematics:
                    if 0 < share < 1:
                        return Kinematics(holding(settings(share), held))
                    return present if share else former

                return follow_assembly(linkage, rough)
        return follow_assembly(lambda share: present, rough)

    def start(self) -> Start:
        """Return the pose that the study was left in, with each input where the study puts it."""
        p = self._p
        if self._design.structure.timed:
            return self._driven_start()
        # Which turn a gear is in shows in no angle, so where turns count they are made again from the drawing.
        from_home = not p.pose or (bool(vars(p.gears)) and self._design.limited)
        place = self.home if from_home else self._assembled(p)
        if place is None or not (self._design.limited or self._inputs[1:]):
            return place, None
        input, column = self._inputs[0], self._free.input
        wanted = drawn_place(p)[column] if from_home and p.pose else place[column]
        low, high = limits_of(p, input) or (-math.inf, math.inf)
        is_angle, place = input not in self._design.structure.travels, place.copy()
        if is_angle and not (from_home or low <= wanted <= high):  # the pose was stated without its whole turns
            place[column] = wanted = (low + high) / 2 + math.remainder(wanted - (low + high) / 2, math.tau)
        if self._inputs[1:] and input in p.inputs:
            wanted = held_value(p, input)
        targets = {input: min(max(wanted, low), high)} | {name: held_value(p, name) for name in self._inputs[1:]}
        if is_angle and not self._design.limited:
            targets[input] = place[column] + math.remainder(targets[input] - place[column], math.tau)
        return self._moved(place, targets, (low, high))

    def _moved(self, place: Floats, targets: dict[str, float], stroke: tuple[float, float]) -> Start:
        moved, reached = moved_inputs(self._free, place, targets)
        if reached:
            return moved, None
        if instantaneous_freedoms(self._free, place) != len(targets):  # the mobility is at fault, and says so
            return place, None
        input, *others = targets
        if others:  # the moving input may give way to the held ones
            begun = {name: place[self._parts.index(name)] for name in others}

            def linkage(share: float) -> Kinematics:
                return Kinematics(holding(self._p, {k: at + share * (targets[k] - at) for k, at in begun.items()}))

            if (carried := follow_assembly(linkage, place)) is None:
                return moved, StudyError(f"the links do not reach with {listed(others)} held there", "inputs")
            moved = carried
        if stroke[0] <= moved[self._free.input] <= stroke[1]:
            return moved, None
        return place, StudyError(f"{input} runs into a dead point on its way from the drawn pose to there", "stroke")

    def _driven_start(self) -> Start:
        if (home := self.home) is None or self._free.structure.loose:
            return home, None
        if refusal := self._mismatch(home):
            return home, refusal
        drives = (each for each in self._design.added_constraints if isinstance(each, Driven))
        place, reached = moved_inputs(self._free, home, {each.name: float(each.value(0.0)) for each in drives})
        cause = f"at t = 0 they are away from the drawn pose, and {listed(self._inputs)} cannot get there"
        return (place, None) if reached else (home, StudyError(f"{cause} past a dead point", "drives"))

    def _mismatch(self, place: Floats) -> StudyError | None:
        """Say why the drives do not decide the motion, if they do not."""
        free, driven = self._free, [self._parts.index(name) for name in self._inputs]
        jacobian, tolerance = free.scaled_jacobian(place), RANK_LOST * free.size
        freedoms = instantaneous_freedoms(free, place)
        passive = [column for column in range(len(place)) if column not in driven]
        motions = mechanics.free_motions(jacobian[:, passive], tolerance) if len(jacobian) else np.eye(len(passive))
        loose = [self._parts[column] for column, share in zip(passive, np.abs(motions).sum(axis=0)) if share > 1e-5]
        count = f"the linkage has {counted(freedoms, 'freedom')} and {counted(len(driven), 'drive')}"
        if len(driven) > freedoms:
            return StudyError(f"{count}, so {listed(self._inputs)} cannot all be followed", "drives")
        if len(driven) < freedoms:
            return StudyError(f"{count}, on {listed(self._inputs)}, so {listed(loose)} can still move", "drives")
        if loose:
            cause = f"{listed(loose)} can move while {listed(self._inputs)} stand still"
            return StudyError(f"{cause}: it is drawn at a dead point, or one drive follows from the others", "drives")
        return None
