"""A calibration's result as plain lists and numbers, for scripts and JSON."""

from itertools import product
from typing import Any, Protocol

import numpy as np

from locuslab.plugin import Values, plain

from .fit.estimate import Fit
from .fit.following import Derived, Predictions
from .fit.patterns import Pattern
from .fit.readings import ReadingTable
from .fit.validation import Accuracy
from .instrument.instrumented import Instrumented, machine_of
from .instrument.setup import FRAME, MARKER, POSITIONS, ROTATIONS
from .model.measurement import PLAY, MeasurementModel, zero_of
from .model.observability import INDICES
from .model.stations import POSE, Station
from .plan.brackets import Gap
from .plan.planning import Measurements, Plan


class _Calibrated(Protocol):
    """The parts of a solved calibration that its fields are made from."""

    settings: Values
    model: MeasurementModel
    plan: Plan
    measured: Measurements | None
    variants: dict[str, Measurements]
    readings: ReadingTable | None
    fit: Fit | None
    simulated: bool
    predictions: Predictions | None
    derived: list[Derived]
    pattern: Pattern | None
    accuracy: Accuracy | None

    @property
    def passed(self) -> bool | None: ...

    def gaps(self, measurements: Measurements | None) -> list[Gap]: ...

    def as_drawn(self, made: Fit) -> bool: ...


def fields_of(result: _Calibrated) -> dict[str, Any]:
    """Return the fields that a calibration adds to `Result.to_dict`."""
    plan = result.plan
    fields: dict[str, Any] = {
        "inputs": list(result.model.mechanism.inputs),
        "outputs": list(result.model.mechanism.outputs),
        "unknowns": [unknown.name for unknown in result.model.unknowns],
        "plan": _measurements(result, plan) | {"index": plan.index, "margins": [list(ends) for ends in plan.margins]},
    }
    if plan.unguarded:
        fields["plan"]["without_margin"] = _measurements(result, plan.unguarded)
    if result.measured:
        fields["measured"] = _measurements(result, result.measured)
    if result.variants:
        fields["variants"] = {
            name: _measurements(result, measurements) for name, measurements in result.variants.items()
        }
    if result.readings:
        fields["fit"] = _fit(result, result.readings, result.fit)
    return fields


def _by_unknown(result: _Calibrated, values: Any) -> dict[str, float | None]:
    return {unknown.name: plain(value) for unknown, value in zip(result.model.unknowns, values)}


def _measurements(result: _Calibrated, measurements: Measurements) -> dict[str, Any]:
    score, model = measurements.score, measurements.model
    limits = [station for station in measurements.taken if station.kind != POSE]
    return {
        "poses": [_inputs(station.inputs) for station in measurements.taken],
        "sides": [station.side + 1 for station in measurements.taken],
        "refused": [
            {"input": _inputs(each.inputs), "side": each.side + 1, "kind": each.kind, "reason": each.reason}
            for each in measurements.refusals
        ],
        "brackets": [list(pair) for gap in result.gaps(measurements) for pair in gap.brackets],
        "limits": [_limit(result, limit, rates) for limit, rates in zip(limits, model.limit_rates(limits))],
        "rank": score.rank,
        "singular_values": score.singular_values.tolist(),
        "observability": score.index(),
        "condition": score.condition,
        "indices": {name: score.index(name) for name in INDICES},
        "invisible": score.invisible(model.drawn),
        "standard_errors": _by_unknown(result, score.errors) if model.noisy else None,
    }


def _limit(result: _Calibrated, limit: Station, rates: Any) -> dict[str, Any]:
    mechanism = result.model.mechanism
    places = zip(mechanism.variables.items(), np.asarray(limit.place).tolist())
    return {
        "kind": limit.kind,
        "values": {name: variable.wrap(value) for (name, variable), value in places},
        "derivatives": {
            name: dict(zip(mechanism.dimensions, map(plain, row))) for name, row in zip(mechanism.variables, rates)
        },
    }


def _fit(result: _Calibrated, readings: ReadingTable, made: Fit | None) -> dict[str, Any]:
    p, model, names = result.settings, result.model, list(machine_of(result.model.mechanism).dimensions)
    fixed = {name: each.value for name, each in model.mechanism.dimensions.items() if name in result.settings.fixed}
    nothing = np.full(len(model.unknowns), np.nan)
    values = _by_unknown(result, np.where(made.determined | made.holds, made.unknowns, np.nan) if made else nothing)
    errors = _by_unknown(result, made.errors if made else nothing) | dict.fromkeys(fixed, 0.0)
    fields = {
        "dimensions": {name: (values | fixed)[name] for name in names},
        "zeros": {
            name: values.get(name) for name in map(zero_of, model.roles) if p.zero_offsets and name not in p.fixed
        },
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
    return (
        fields
        | _following(result, made)
        | {
            "intervals": {
                name: [at - half, at + half] if at is not None and half == half else None
                for (name, at), half in intervals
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
    )


def _following(result: _Calibrated, made: Fit) -> dict[str, Any]:
    """Return the fields of a fit on its choice of unknowns, its instrument, its backlash and its accuracy."""
    unknowns, causes = made.model.unknowns, made.selection.causes if made.selection else {}
    relative = zip(unknowns, made.determined, made.spread.own, made.spread.rests_on)
    known = np.where(made.determined, made.unknowns, np.nan)
    plays = [plain(value) for each, value in zip(unknowns, known) if each.kind == PLAY]
    fields: dict[str, Any] = {
        "chosen": [each.name for each, own in zip(unknowns, made.determined) if own],
        "held": {unknowns[index].name: cause for index, (cause, _) in causes.items()},
        "relative": {
            each.name: {"to": list(to), "standard_error": plain(own)} for each, has, own, to in relative if has and to
        },
        "derived": {each.name: {"value": each.value, "standard_error": plain(each.error)} for each in result.derived},
        "backlash": plays if len(plays) > 1 else next(iter(plays), None),
        "passed": result.passed,
    }
    if found := result.predictions:
        for key, rows in (("predictions", found.readings), ("prediction_errors", found.errors)):
            fields[key] = [plain(row) if there else None for row, there in zip(rows, np.isfinite(found.readings[:, 0]))]
    if misses := result.accuracy:
        sizes = {"before": misses.before, "after": misses.after}
        fields["accuracy"] = {"readings": len(misses.after), "kept_back": misses.kept_back} | {
            key: {"rms": plain(np.sqrt(np.mean(own**2))), "max": plain(own.max())} for key, own in sizes.items()
        }
    if pattern := result.pattern:
        fields["pattern"] = pattern._asdict() | {"encoder": made.model.roles[pattern.encoder]}
    if isinstance(mechanism := made.model.mechanism, Instrumented):
        unseen = {each.name for each, own in zip(unknowns, made.determined) if not own}
        groups = product((FRAME, MARKER), (POSITIONS, ROTATIONS))
        fields["instrument"] = {
            key: [None if f"{part} {axis}" in unseen else value for axis, value in zip(axes, values)]
            for (key, values), (part, axes) in zip(mechanism.placed(made.values)._asdict().items(), groups)
        }
    return fields


def _inputs(inputs: tuple[float, ...]) -> float | list[float]:
    return inputs[0] if len(inputs) == 1 else list(inputs)
