"""The answer: a plan, what it delivers on each machine, and a fit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from locuslab.plugin import Problem, Records, Request, Result, Sheet, StudyError, Values

from .drawing import known_reach, mechanism_of, rig_of, table_columns
from .fit.estimate import Fit
from .fit.fitting import fit
from .fit.readings import Readings, readings_of
from .fit.simulation import simulated
from .model.observability import INDICES, listed
from .model.stations import POSE, Station
from .plan.brackets import Gap, gaps_of
from .plan.planning import Plan, Survey, make_plan, try_on
from .scales import Scale, scales_of

MACHINE = "As built"


class Unassembled(Result):
    @property
    def solved(self) -> bool:
        return False

    def to_dict(self) -> dict[str, Any]:
        plan = {"poses": [], "refused": [], "rank": 0, "singular_values": [], "observability": 0.0, "condition": None}
        return super().to_dict() | {"plan": plan}


class Calibrated(Result):
    def __init__(self, problem: Problem, p: Values, request: Request) -> None:
        super().__init__(problem, p, request)
        self.rig, self.reach = rig_of(p, p.mechanism), known_reach(mechanism_of(p.mechanism))
        if locking := self.rig.locking(self.reach.samples):
            cause = f"it is overconstrained, and locks if {listed(locking)} should change; list those under fixed"
            raise StudyError(cause, "mechanism")
        self.branches, self.ranges = self.reach.branches, self.rig.mechanism.variables
        self.scales = scales_of(self.rig, self.reach, request.length_unit)
        self.plan: Plan = make_plan(p.plan, self.rig, self.reach, request)
        self.measured = self._tried(p.machine, request) if p.machine else None
        self.variants = {name: self._tried(study, request) for name, study in vars(p.variants).items()}
        self.records: Records | None = None
        self.readings: Readings | None = None
        self.fit: Fit | None = None
        self.simulated = p.readings is None and p.simulate is not None
        if p.readings or self.simulated:
            self._read(p, request)

    def _tried(self, study: Any, request: Request) -> Survey:
        rig = rig_of(self.settings, study)
        return try_on(self.plan, rig, known_reach(rig.mechanism), request)

    def _read(self, p: Values, request: Request) -> None:
        try:
            if self.simulated:
                source = self.measured or Survey(self.rig, self.plan.taken, self.plan.score)
                self.records = simulated(source, round(p.simulate.seed), round(p.simulate.repeats))
            else:
                self.records = p.readings.records(table_columns(p, request.length_unit))
            before = request.previous
            if isinstance(before, Calibrated) and before.records is self.records and before._basis == self._basis:
                self.readings, self.fit = before.readings, before.fit
                return
            self.readings = readings_of(self.records, self.rig, p.readings or Sheet(""))
        except StudyError as error:
            raise error.under("readings") from None
        self.fit = fit(self.rig, self.reach, self.readings, p.drop_outliers, request)

    @property
    def _basis(self) -> tuple[Any, ...]:
        """What a fit depends on, beside its readings. An edit of the plan need not make it again."""
        p = self.settings
        return self.reach, p.fixed, p.zero_offsets, vars(p.noise), p.drop_outliers, self.searched, self.effort

    @property
    def machines(self) -> Mapping[str, Survey]:
        """By the names that people read."""
        variants = {f"{name} (variant)" if name == MACHINE else name: each for name, each in self.variants.items()}
        return ({MACHINE: self.measured} if self.measured else {}) | variants

    def scale_of(self, index: int) -> Scale:
        """Of an unknown."""
        unknown = self.rig.unknowns[index]
        return Scale.of(unknown.name, unknown.unit, self.length_unit)

    def gaps(self, survey: Survey | None) -> list[Gap]:
        """Among the poses of a survey, or with None among the readings."""
        if self.rig.freedoms > 1:
            return []
        if survey:
            poses = [station for station in survey.stations if station.kind == POSE and station.reason != "margin"]
            reached, refused = ([each.inputs[0] for each in poses if bool(each.reason) == no] for no in (False, True))
        elif self.readings:
            reached = self.readings.values[: self.readings.poses, 0].tolist()
            refused = [inputs[0] for _, inputs in self.readings.refusals if inputs]
        else:
            return []
        return gaps_of(reached, refused, self.scales[0].period) if refused else []

    def to_dict(self) -> dict[str, Any]:
        plan = self.plan
        fields: dict[str, Any] = {
            "inputs": list(self.rig.mechanism.inputs),
            "outputs": list(self.rig.mechanism.outputs),
            "unknowns": [unknown.name for unknown in self.rig.unknowns],
            "plan": self._survey(plan) | {"index": plan.index, "margins": [list(ends) for ends in plan.margins]},
        }
        if plan.unguarded:
            fields["plan"]["without_margin"] = self._survey(plan.unguarded)
        if self.measured:
            fields["measured"] = self._survey(self.measured)
        if self.variants:
            fields["variants"] = {name: self._survey(survey) for name, survey in self.variants.items()}
        if self.readings:
            fields["fit"] = self._fit(self.readings, self.fit)
        return super().to_dict() | fields

    def _by_unknown(self, values: Any) -> dict[str, float | None]:
        return {unknown.name: _known(value) for unknown, value in zip(self.rig.unknowns, values)}

    def _survey(self, survey: Survey) -> dict[str, Any]:
        score, rig = survey.score, survey.rig
        limits = [station for station in survey.taken if station.kind != POSE]
        return {
            "poses": [_inputs(station.inputs) for station in survey.taken],
            "sides": [station.side + 1 for station in survey.taken],
            "refused": [
                {"input": _inputs(each.inputs), "side": each.side + 1, "kind": each.kind, "reason": each.reason}
                for each in survey.refused
            ],
            "brackets": [list(pair) for gap in self.gaps(survey) for pair in gap.brackets],
            "limits": [self._limit(limit, rates) for limit, rates in zip(limits, rig.limit_rates(limits))],
            "rank": score.rank,
            "singular_values": score.singular_values.tolist(),
            "observability": score.index(),
            "condition": score.condition,
            "indices": {name: score.index(name) for name in INDICES},
            "invisible": score.invisible(rig.drawn),
            "standard_errors": self._by_unknown(score.errors) if rig.noisy else None,
        }

    def _limit(self, limit: Station, rates: Any) -> dict[str, Any]:
        mechanism = self.rig.mechanism
        places = zip(mechanism.variables.items(), np.asarray(limit.place).tolist())
        return {
            "kind": limit.kind,
            "values": {name: variable.wrap(value) for (name, variable), value in places},
            "derivatives": {
                name: dict(zip(mechanism.dimensions, map(_known, row))) for name, row in zip(mechanism.variables, rates)
            },
        }

    def _fit(self, readings: Readings, made: Fit | None) -> dict[str, Any]:
        rig, names = self.rig, list(self.rig.mechanism.dimensions)
        fixed = {name: each.value for name, each in rig.mechanism.dimensions.items() if name in self.settings.fixed}
        nothing = np.full(len(rig.unknowns), np.nan)
        values = self._by_unknown(np.where(made.score.determined, made.unknowns, np.nan) if made else nothing)
        errors = self._by_unknown(made.errors if made else nothing) | dict.fromkeys(fixed, 0.0)
        fields = {
            "dimensions": {name: (values | fixed)[name] for name in names},
            "zeros": {name: value for name, value in values.items() if name not in names},
            "standard_errors": errors,
            "fixed": list(fixed),
            "rms": made.rms if made else None,
            "readings": int(made.used.sum()) if made else 0,
            "simulated": self.simulated,
            "refused": [{"row": row, "input": inputs and _inputs(inputs)} for row, inputs in readings.refusals],
            "brackets": [list(pair) for gap in self.gaps(None) for pair in gap.brackets],
        }
        if made is None:
            return fields | {"assembly": None}
        intervals = zip(values.items(), made.halves.tolist())
        return fields | {
            "intervals": {
                name: [at - half, at + half] if at is not None and half == half else None
                for (name, at), half in intervals
            },
            "correlations": {name: self._by_unknown(row) for name, row in zip(values, made.correlations)},
            "rank": made.score.rank,
            "condition": made.score.condition,
            "invisible": made.score.invisible(made.unknowns),
            "outliers": sorted(readings.rows[[*made.dropped, *made.outliers]].tolist()),
            "left_out": sorted(readings.rows[~made.used].tolist()),
            "assembly": made.word or ("drawn" if self.as_drawn(made) else "other"),
            "as_drawn": self.as_drawn(made),
        }

    def as_drawn(self, made: Fit) -> bool:
        """Readings may be on another side of the dead points if the plan goes there."""
        planned = {0, None, *(station.side for station in self.plan.taken)}
        return made.assembly.circuit == 0 and made.assembly.side in planned


def _known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _inputs(inputs: tuple[float, ...]) -> float | list[float]:
    return inputs[0] if len(inputs) == 1 else list(inputs)
