"""The plots: of the plan, and of a fit's residuals."""

from collections.abc import Iterator, Sequence

import numpy as np

from locuslab.plugin import Figure, Floats, Point, Series, Tone, with_unit

from ..fit.estimate import Fit
from ..model.stations import POSE
from ..result import Calibrated
from .marks import CHOSEN, CIRCUIT, LIMIT, NAMES, SHAPES, colour_of

_TONES = CHOSEN, CIRCUIT, LIMIT, 3, 4, 5


def figures(result: Calibrated) -> list[Figure]:
    fitted = [*_residuals(result, result.fit)] if result.fit else []
    along = [_motion(result), _sensitivity(result)] if result.branches else []
    spread = [_spread(result, result.fit)] if result.fit else []
    return [*fitted[:1], *spread, _growth(result), *along, _singular_values(result), *fitted[1:]]


def _broken(result: Calibrated, encoders: Sequence[int], *columns: Floats) -> list[Floats]:
    """Insert NaN in all the columns wherever one of the first, which are these encoders' shown values, wraps."""
    scales = [result.scales[encoder] for encoder in encoders]
    jumps = [
        np.abs(np.diff(column)) > (scale.period * scale.factor / 2 or np.inf) for scale, column in zip(scales, columns)
    ]
    return [np.insert(column, np.flatnonzero(np.any(jumps, axis=0)) + 1, np.nan) for column in columns]


def _growth(result: Calibrated) -> Figure:
    plan = result.plan
    counts, worths = plan.growth
    poses = sum(station.kind == POSE for station in plan.taken)
    series = [Series(counts, worths, CIRCUIT), Series([poses], [plan.score.index(plan.index)], CHOSEN, "ring", "Plan")]
    for name, measurements in list(result.machines.items())[:1]:
        reached = sum(station.kind == POSE for station in measurements.taken)
        series.append(
            Series([reached], [measurements.score.delivered(plan.index, plan.score)], Tone.FAULT, "triangle", name)
        )
    return Figure(
        "Observability against poses",
        "Number of poses",
        plan.index,
        series if plan.taken else (),
        when_empty="No pose is planned",
    )


def _motion(result: Calibrated) -> Figure:
    (across, up), read = result.scales[:2], result.model.solver.read[:2]

    def shown(places: Floats) -> tuple[Floats, Floats]:
        return across.shown(places[..., read[0]]), up.shown(places[..., read[1]])

    def cursor(point: Point) -> tuple[float, float]:
        x, y = shown(point.place)
        return float(x), float(y)

    x, y = _broken(result, (0, 1), *shown(result.branches[0].points))
    breaks, points = np.isnan(x), iter(result.branches[0])
    series = [Series(x, y, CIRCUIT, points=[None if gap else next(points) for gap in breaks])]
    for kind, shape in SHAPES.items():
        if own := [station for station in result.plan.taken if station.kind == kind]:
            places = np.array([station.place for station in own])
            series.append(
                Series(*shown(places), colour_of(own[0]), shape, NAMES[kind], points=[each.point for each in own])
            )
    return Figure("Output against input", across.heading, up.heading, series, cursor)


def _sensitivity(result: Calibrated) -> Figure:
    """Plot the output's derivative by each dimension along the drawn side, short of the poles at its dead points."""
    model, (across, up), side = result.model, result.scales[:2], result.reach.sides[0]  # type: ignore[union-attr]
    inset = (side.high - side.low) * np.multiply(side.dead, 0.03)
    inputs = np.linspace(side.low + inset[0], side.high - inset[1], 91)
    found = model.solver.held(side.roughly(inputs), model.mechanism.values)
    rates = np.where(found.solved[:, None], found.rates[:, model.solver.outputs[0], model.free], np.nan) * up.factor
    scales = [result.scale_of(index) for index in range(len(model.free))]
    x, *columns = _broken(result, (0,), across.shown(inputs), *rates.T)
    series = [
        Series(x, column / scale.factor, _TONES[number % len(_TONES)], legend=scale.name, dashed=number >= len(_TONES))
        for number, (scale, column) in enumerate(zip(scales, columns))
    ]
    units = {scale.unit or "unit" for scale in scales}
    return Figure(
        "Sensitivity to each dimension",
        across.heading,
        f"{up.unit or 'unit'} per {units.pop() if len(units) == 1 else 'unit'}",
        series,
    )


def _singular_values(result: Calibrated) -> Figure:
    compared = {"Plan": result.plan, **result.machines}
    series = []
    for number, (name, measurements) in enumerate(list(compared.items())[: len(_TONES)]):
        values = np.log10(measurements.score.singular_values[: measurements.score.rank])
        places = np.arange(1, len(values) + 1), values
        series += [Series(*places, _TONES[number]), Series(*places, _TONES[number], "dot", name)]
    return Figure("Singular values", "Number", "log₁₀ σ", series, when_empty="No pose is planned")


def _residuals(result: Calibrated, made: Fit) -> Iterator[Figure]:
    values, rows, k = made.table.values[made.used], made.table.rows[made.used], result.model.freedoms
    suspect = np.isin(np.flatnonzero(made.used), made.suspects)
    inputs = np.where(
        np.isnan(values[:, 0]), made.places[:, result.model.solver.inputs[0]] + made.encoder_zeros[0], values[:, 0]
    )
    across = result.scales[0]
    for against, heading, x in (("input", across.heading, across.shown(inputs)), ("row", "Row of the table", rows)):
        for scale, column in zip(result.scales[k:], made.residuals[:, k:].T):
            y, limit = column * scale.factor, made.encoders >= 0
            series = [
                Series([x.min(), x.max()], [0, 0], Tone.MUTED),
                Series(x[~suspect & ~limit], y[~suspect & ~limit], CHOSEN, "dot"),
            ]
            if np.isfinite(y[limit]).any():
                series.append(Series(x[limit], y[limit], LIMIT, "square", "Limit"))
            if suspect.any():
                series.append(Series(x[suspect], y[suspect], Tone.FAULT, "cross", "Suspected outlier"))
            title = f"Residuals{f' of {scale.name}' if len(result.scales) > k + 1 else ''} against {against}"
            yield Figure(title, heading, with_unit("Residual", scale.unit), series)


def _spread(result: Calibrated, made: Fit) -> Figure:
    """Make a normal quantile plot of the residuals. Normal errors lie along its line."""
    from scipy.special import ndtri

    scale, column = result.scales[result.model.freedoms], made.residuals[:, result.model.freedoms]
    ordered = np.sort(column[np.isfinite(column)]) * scale.factor
    expected = ndtri((np.arange(len(ordered)) + 0.5) / max(len(ordered), 1))
    series = []
    if len(ordered):
        ends = expected[[0, -1]]
        series = [
            Series(ends, ends * np.sqrt(np.mean(ordered**2)), Tone.MUTED),
            Series(expected, ordered, CHOSEN, "dot"),
        ]
    return Figure("Residuals against a normal law", "Normal quantile", with_unit("Residual", scale.unit), series)
