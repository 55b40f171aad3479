"""Warnings about a table of readings, and about its fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from locuslab.plugin import ANGLE

from ..fit import statistics
from ..fit.estimate import Fit
from ..fit.readings import Readings
from ..model.observability import listed
from ..result import Calibrated
from ..scales import count
from .phrases import amplifies, clusters

_POOR = 0.01  # radians or sizes: with no noise stated, a fit that misses by more is not believed
_FAR = 0.2  # of the size
_RADIANS = 6.3  # degrees


def _rows(readings: Readings, indices: Sequence[int]) -> str:
    rows = [*map(str, sorted(readings.rows[list(indices)].tolist()))]
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


def about_readings(result: Calibrated, readings: Readings) -> Iterator[str]:
    taken, refused = len(readings.rows), len(readings.refusals)
    yield from readings.notes
    if not (taken or refused):
        yield "The table has no rows below its header."
    elif not taken:
        yield "Every row of the table is a refusal: no output is filled in."
    elif result.fit is None:
        yield "No reading could be fitted on any assembly. Check the units, and the drawing."
    if refused and taken and not result.simulated:
        words = f"{refused:,} of {count(taken + refused, 'row')} {'is a refusal' if refused == 1 else 'are refusals'}."
        yield words + clusters(result.scales[0], result.gaps(None))
    if result.simulated and not result.rig.noisy:
        yield "The simulated readings are exact, since no noise is stated."


def about_fit(result: Calibrated, made: Fit) -> Iterator[str]:
    readings, rig = made.readings, result.rig
    if doubt := _doubt(result, made):
        yield doubt
    elif not result.as_drawn(made):
        how = "on another circuit" if made.assembly.circuit else "on the other side of a dead point"
        yield f"The machine is not assembled as drawn: it is {how}{f' ({made.word})' if made.word else ''}."
    if made.assembly.rivals and not doubt:
        yield "Another assembly fits these readings about as well, so they do not show how the machine is assembled."
    if unseen := made.score.invisible(made.unknowns):
        advice = f"Measure {count(len(unseen), 'more dimension')} by ruler, and fix that"
        yield f"The readings cannot see {'; '.join(unseen)}. {advice}{'' if made.freedoms else ', or read more poses'}."
    if words := amplifies(made.score):
        yield f"The fit {words} The residual does not show that, but the intervals do."
    if made.outliers:
        yield f"Suspected outliers, which are still in the fit: {_rows(readings, made.outliers)}."
    if made.dropped:
        yield f"Left out as outliers: {_rows(readings, made.dropped)}."
    if made.unplaced:
        advice = "" if rig.noise[: rig.freedoms].any() else " Near a dead point, state the input's noise."
        yield f"Left out, as the fitted machine has no such pose or limit: {_rows(readings, made.unplaced)}.{advice}"
    if not made.freedoms:
        yield "There is no reading to spare, so nothing checks the fit."
    if not made.converged:
        yield "The fit did not converge, so its dimensions are only the best that were found."


def _doubt(result: Calibrated, made: Fit) -> str:
    """Why a fit is not to be believed, if it is not."""
    rig, mechanism = result.rig, result.rig.mechanism
    if not (cause := _poor(result, made) or _far(result, made)):
        return ""
    angles = [mechanism.variables[name].unit == ANGLE for name in (*mechanism.inputs, *mechanism.outputs)]
    read = rig.solver.shortest(made.readings.values, rig.solver.read)[:, angles]
    if (np.nan_to_num(np.abs(np.degrees(read))).max(axis=0) < _RADIANS).any():
        return f"{cause}. If the angles are in radians, put (rad) in their headings."
    advice = "the encoders' directions" + ("" if rig.zeroed else " and zeros")
    return f"{cause}, so do not rely on it. Check the units, {advice}, and the drawing."


def _poor(result: Calibrated, made: Fit) -> str:
    """An outlier is reason enough for a large miss, and has a warning of its own."""
    rig = result.rig
    if rig.noisy:
        bad = made.freedoms and made.scatter > 2 and statistics.chance_of(made.squares, made.freedoms) < 1e-4
        how = f"{made.scatter:.3g} times what the stated noise explains"
    else:
        bad = made.rms > _POOR * rig.solver.units[rig.solver.outputs[0]]
        how = f"{result.scales[rig.freedoms].amount(made.rms)} rms"
    return f"The fit misses by {how}" if bad and not made.outliers else ""


def _far(result: Calibrated, made: Fit) -> str:
    """Readings of something else can often be fitted well, by a machine that is nothing like the drawing."""
    unknowns = result.rig.unknowns[: len(result.rig.free)]
    shares = [abs(value - each.drawn) / each.scale for each, value in zip(unknowns, made.unknowns)]
    far = [each.name for each, share in zip(unknowns, shares) if share >= _FAR]
    return f"The fit is far from the drawing in {listed(far)}" if far else ""
