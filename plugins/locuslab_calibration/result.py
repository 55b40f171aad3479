"""The answer: a plan, what it delivers on each machine, and a fit."""

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from locuslab.plugin import Problem, Records, Request, Result, Sheet, StudyError, Values, listed

from .display import DisplayUnit, scales_of
from .fields import fields_of
from .fit.estimate import Fit
from .fit.fitting import fit
from .fit.following import Derived, Predictions, derived, predictions
from .fit.linearised import Linearised
from .fit.patterns import Pattern, pattern_of
from .fit.readings import ReadingTable, readings_of
from .fit.simulation import simulated
from .fit.validation import Accuracy, accuracy, kept_back
from .fit.zeros import Reliance, reliance_of
from .mechanisms import as_read, known_reach, model_of, policy_of, table_columns
from .model.choosing import choose
from .model.circuit import Circuit
from .model.kinematics import Flags
from .model.measurement import MeasurementModel
from .model.stations import MARGIN, POSE, Station
from .plan.brackets import Gap, gaps_of
from .plan.planning import Measurements, Plan, make_plan, try_on
from .plan.pool import in_radians

MACHINE = "As built"
ALL_LOCK = "it is overconstrained, and locks if any dimension changes; delete a redundant link, and calibrate the rest"

_FEW = 0.15  # of the readings: so many may lie just beyond a dead point


class Unassembled(Result):
    """The result when the drawing does not move, so that there is nothing to plan."""

    @property
    def solved(self) -> bool:
        return False

    def to_dict(self) -> dict[str, Any]:
        plan = {"poses": [], "refused": [], "rank": 0, "singular_values": [], "observability": 0.0, "condition": None}
        return super().to_dict() | {"plan": plan}


class Calibrated(Result):
    """A solved calibration: the plan, what it delivers on each machine, and the fit if there are readings.

    Making one does all the work. It raises `StudyError` if the mechanism is overconstrained or the readings are faulty.
    """

    def __init__(self, problem: Problem, p: Values, request: Request) -> None:
        super().__init__(problem, p, request)
        self.model, self.reach, self.policy = model_of(p, as_read(p)), known_reach(as_read(p)), policy_of(p)
        if locking := self.model.locking(self.reach.samples):
            cause = f"it is overconstrained, and locks if {listed(locking)} should change; list those under fixed"
            raise StudyError(ALL_LOCK if len(locking) == len(self.model.unknowns) else cause, "mechanism")
        self.branches, self.ranges = self.reach.branches, self.model.mechanism.variables
        self.scales = scales_of(self.model, self.reach, request.length_unit)
        self.plan: Plan = make_plan(p.plan, self.model, self.reach, request)
        self.measured = self._tried(p.machine, "machine", request) if p.machine else None
        self.variants = {
            name: self._tried(study, f"variants.{name}", request) for name, study in vars(p.variants).items()
        }
        self.records: Records | None = None
        self.readings: ReadingTable | None = None
        self.fit: Fit | None = None
        self.unseen: ReadingTable | None = None
        """The readings that are kept back from the fit. `readings` has the others."""
        self.simulated = p.readings is None and p.simulate is not None
        if p.readings or self.simulated:
            self._read(p, request)
        asked = [Station(tuple((in_radians(self.reach) * inputs).tolist()), side) for inputs, side in p.predict or ()]
        self.predictions: Predictions | None = predictions(self.fit, asked, request) if self.fit else None
        self.derived: list[Derived] = derived(self.fit) if self.fit else []
        self.accuracy: Accuracy | None = accuracy(self.fit, self.unseen, request) if self.fit else None
        self.unproved = ""
        """Why a small miss would not show that the machine is accurate, if it would not."""
        self.pattern: Pattern | None = None
        self.reliance: Reliance | None = None
        if self.fit and (linearised := Linearised.of(self.fit)):
            self.pattern = pattern_of(self.fit, linearised)
            self.reliance = None if self.simulated else reliance_of(self.fit, linearised)
        for name, part in (("plan", self.plan), ("measured", self.measured), ("fit", self.fit)):
            if part:
                part.describe_by(partial(self._field, name))
        for name, measurements in self.variants.items():
            measurements.describe_by(partial(self._field, "variants", name))

    @property
    def rig(self) -> MeasurementModel:
        """Another name for `model`."""
        return self.model

    def _field(self, name: str, member: str | None = None) -> Any:
        """Return an entry of `to_dict`, or a member of one, even if an attribute hides its name."""
        entry = super().__getattr__(name)
        return entry if member is None else entry[member]

    def _tried(self, study: Any, key: str, request: Request) -> Measurements:
        model = model_of(self.settings, as_read(self.settings, study, key))
        return try_on(self.plan, model, known_reach(model.mechanism), request)

    def _read(self, p: Values, request: Request) -> None:
        try:
            if self.simulated:
                source = self.measured or Measurements(self.model, self.plan.taken, self.plan.score)
                self.records = simulated(
                    source,
                    round(p.simulate.seed),
                    round(p.simulate.repeats),
                    p.simulate.backlash * in_radians(self.reach),
                )
            else:
                self.records = p.readings.records(table_columns(p, request.length_unit))
            before = request.previous
            if isinstance(before, Calibrated) and before.records is self.records and before._basis == self._basis:
                self.readings, self.unseen, self.fit = before.readings, before.unseen, copy.copy(before.fit)
                return
            table = readings_of(self.records, self.model, p.readings or Sheet(""))
        except StudyError as error:
            raise error.under("readings") from None
        back = kept_back(table, self.model.freedoms, round(p.validation)) if p.validation else np.zeros(0, bool)
        self.readings, self.unseen = (table.only(~back), table.only(back)) if back.any() else (table, None)
        self.fit = fit(self.model, self.reach, self.readings, self.policy, request)

    @property
    def passed(self) -> bool | None:
        """Whether the fit has the accuracy that is required, or None if none is or the readings cannot tell."""
        required = self.settings.report.accuracy
        if required is None or self.accuracy is None:
            return None
        within = bool(self.accuracy.after.max() * self.scales[self.model.freedoms].factor <= required)
        return None if within and self.unproved else within

    @property
    def _basis(self) -> tuple[Any, ...]:
        """What a fit depends on, beside its readings. An edit of the plan need not make it again."""
        p = self.settings
        unknowns = p.fixed, p.zero_offsets, p.backlash
        return self.reach, unknowns, vars(p.noise), self.policy, p.validation, self.searched, self.effort

    @property
    def machines(self) -> Mapping[str, Measurements]:
        """The plan as tried on each machine, by its shown name. Beside real readings, the study's is "Supposed"."""
        own = "Supposed" if self.settings.readings else MACHINE
        variants = {f"{name} (variant)" if name == own else name: each for name, each in self.variants.items()}
        return ({own: self.measured} if self.measured else {}) | variants

    @cached_property
    def planned_unknowns(self) -> Flags:
        """Which unknowns a fit would choose, from readings of the plan."""
        return choose(self.model, self.plan.score.factor, float(self.model.noisy))

    def in_order(self, stations: Sequence[Station]) -> list[Station]:
        """Sort stations as the measurement sheet has them: by side, and along each side by rising input."""
        if self.model.freedoms > 1:
            return list(stations)
        return sorted(stations, key=lambda station: (station.side, self.scales[0].cell(station.inputs[0])))

    def scale_of(self, index: int) -> DisplayUnit:
        """Return how the unknown with this index is shown."""
        unknown = self.model.unknowns[index]
        return DisplayUnit.of(unknown.name, unknown.unit, self.length_unit)

    def gaps(self, measurements: Measurements | None) -> list[Gap]:
        """Return the runs of refused inputs among some measurements, or with None among the readings."""
        if self.model.freedoms > 1:
            return []
        if measurements:
            poses = [station for station in measurements.stations if station.kind == POSE and station.reason != MARGIN]
            reached, refused = ([each.inputs[0] for each in poses if bool(each.reason) == no] for no in (False, True))
        elif self.readings:
            reached = self.readings.values[: self.readings.poses, 0].tolist()
            refused = [inputs[0] for _, inputs in self.readings.refusals if inputs]
        else:
            return []
        scale = self.scales[0]
        if isinstance(self.reach, Circuit) and self.reach.sides[0].endless:
            return gaps_of(reached, refused, scale.period) if refused else []
        # The two ends of a travel are no neighbours.
        reached, refused = ((scale.shown(np.array(own)) / scale.factor).tolist() for own in (reached, refused))
        return gaps_of(reached, refused, 0.0)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | fields_of(self)

    def as_drawn(self, made: Fit) -> bool:
        """Tell whether a fit has the drawn assembly. It may be on another side if the plan goes there too."""
        planned = {0, None, *(station.side for station in self.plan.taken)}
        if name := self.model.mechanism.assembly:
            words = {name(np.asarray(place)) for place in (self.reach.drawn, *(each.place for each in self.plan.taken))}
            if np.mean([word in words for word in made.words]) < _FEW:
                return False
        return made.placement.circuit == 0 and made.placement.side in planned
