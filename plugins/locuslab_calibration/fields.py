"""A result as plain lists and numbers."""

from typing import TYPE_CHECKING, Any

import numpy as np

from locuslab.plugin import plain

from .fit.estimate import Fit
from .fit.readings import Readings
from .model.observability import INDICES
from .model.stations import POSE, Station
from .plan.planning import Survey

if TYPE_CHECKING:
    from .result import Calibrated


def fields_of(result: "Calibrated") -> dict[str, Any]:
    plan = result.plan
    fields: dict[str, Any] = {
        "inputs": list(result.rig.mechanism.inputs),
        "outputs": list(result.rig.mechanism.outputs),
        "unknowns": [unknown.name for unknown in result.rig.unknowns],
        "plan": _survey(result, plan) | {"index": plan.index, "margins": [list(ends) for ends in plan.margins]},
    }
    if plan.unguarded:
        fields["plan"]["without_margin"] = _survey(result, plan.unguarded)
    if result.measured:
        fields["measured"] = _survey(result, result.measured)
    if result.variants:
        fields["variants"] = {name: _survey(result, survey) for name, survey in result.variants.items()}
    if result.readings:
        fields["fit"] = _fit(result, result.readings, result.fit)
    return fields


def _by_unknown(result: "Calibrated", values: Any) -> dict[str, float | None]:
    return {unknown.name: plain(value) for unknown, value in zip(result.rig.unknowns, values)}


def _survey(result: "Calibrated", survey: Survey) -> dict[str, Any]:
    score, rig = survey.score, survey.rig
    limits = [station for station in survey.taken if station.kind != POSE]
    return {
        "poses": [_inputs(station.inputs) for station in survey.taken],
        "sides": [station.side + 1 for station in survey.taken],
        "refused": [
            {"input": _inputs(each.inputs), "side": each.side + 1, "kind": each.kind, "reason": each.reason}
            for each in survey.refusals
        ],
        "brackets": [list(pair) for gap in result.gaps(survey) for pair in gap.brackets],
        "limits": [_limit(result, limit, rates) for limit, rates in zip(limits, rig.limit_rates(limits))],
        "rank": score.rank,
        "singular_values": score.singular_values.tolist(),
        "observability": score.index(),
        "condition": score.condition,
        "indices": {name: score.index(name) for name in INDICES},
        "invisible": score.invisible(rig.drawn),
        "standard_errors": _by_unknown(result, score.errors) if rig.noisy else None,
    }


def _limit(result: "Calibrated", limit: Station, rates: Any) -> dict[str, Any]:
    mechanism = result.rig.mechanism
    places = zip(mechanism.variables.items(), np.asarray(limit.place).tolist())
    return {
        "kind": limit.kind,
        "values": {name: variable.wrap(value) for (name, variable), value in places},
        "derivatives": {
            name: dict(zip(mechanism.dimensions, map(plain, row))) for name, row in zip(mechanism.variables, rates)
        },
    }


def _fit(result: "Calibrated", readings: Readings, made: Fit | None) -> dict[str, Any]:
    rig, names = result.rig, list(result.rig.mechanism.dimensions)
    fixed = {name: each.value for name, each in rig.mechanism.dimensions.items() if name in result.settings.fixed}
    nothing = np.full(len(rig.unknowns), np.nan)
    values = _by_unknown(result, np.where(made.determined, made.unknowns, np.nan) if made else nothing)
    errors = _by_unknown(result, made.errors if made else nothing) | dict.fromkeys(fixed, 0.0)
    fields = {
        "dimensions": {name: (values | fixed)[name] for name in names},
        "zeros": {name: value for name, value in values.items() if name not in names},
        "standard_errors": errors,
        "fixed": list(fixed),
        "rms": made.rms if made else None,
        "readings": int(made.used.sum()) if made else 0,
        "simulated": result.simulated,
        "refused": [
            {"row": row, "input": inputs and _inputs(inputs), "reachable": bool(made and row in made.reached)}
            for row, inputs in readings.refusals
        ],
        "brackets": [list(pair) for gap in result.gaps(None) for pair in gap.brackets],
    }
    if made is None:
        return fields | {"assembly": None}
    intervals = zip(values.items(), made.halves.tolist())
    return fields | {
        "intervals": {
            name: [at - half, at + half] if at is not None and half == half else None for (name, at), half in intervals
        },
        "correlations": {name: _by_unknown(result, row) for name, row in zip(values, made.correlation_matrix)},
        "rank": made.score.rank,
        "condition": made.score.condition,
        "invisible": made.score.invisible(made.unknowns) + made.weak,
        "singular_values": made.score.singular_values.tolist(),
        "converged": made.converged,
        "outliers": sorted(readings.rows[list(made.suspects)].tolist()),
        "left_out": sorted(readings.rows[~made.used].tolist()),
        "assembly": made.word or ("drawn" if result.as_drawn(made) else "other"),
        "as_drawn": result.as_drawn(made),
    }


def _inputs(inputs: tuple[float, ...]) -> float | list[float]:
    return inputs[0] if len(inputs) == 1 else list(inputs)
