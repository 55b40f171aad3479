"""Warnings about a table of readings, and about its fit."""

from collections.abc import Iterable, Iterator

import numpy as np

from locuslab.plugin import ANGLE, capitalised, counted, listed

from ..fit import statistics
from ..fit.estimate import Fit
from ..fit.patterns import BY_DIRECTION, Pattern
from ..fit.readings import ReadingTable
from ..model.choosing import CAUSES
from ..model.measurement import DIMENSION
from ..result import Calibrated
from .phrases import FEW, TICK_ZEROS, amplifies, briefly, clusters

_POOR = 0.01  # radians or sizes: with no noise stated, a fit that misses by more is not believed
_FAR = 0.2  # of the size
_SAME_POSE = 0.01  # radians or sizes
_FAR_MORE = 8
_RADIANS = 6.3  # degrees


def _rows(numbers: Iterable[int]) -> str:
    rows = [*map(str, sorted(numbers))]
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


def about_readings(result: Calibrated, readings: ReadingTable) -> Iterator[str]:
    """Yield warnings about the table: its refusals, and rows that could not be used."""
    taken, refused = len(readings.rows), len(readings.refusals)
    yield from readings.notes
    if not (taken or refused):
        yield "There is no pose to simulate." if result.simulated else "The table has no rows below its header."
    elif not taken:
        yield "Every row of the table is a refusal: no output is filled in."
    elif result.fit is None:
        yield "No reading could be fitted on any assembly. Check the units, and the drawing."
    if refused and taken and not result.simulated:
        words = (
            f"{refused:,} of {counted(taken + refused, 'row')} {'is a refusal' if refused == 1 else 'are refusals'}."
        )
        words += clusters(result.scales[0], result.gaps(None))
        if result.fit and result.fit.reached:
            words += f" The fitted machine would reach {_rows(result.fit.reached)}"
            words += ": is something in the way, or was a cell forgotten?"
        yield words
    if result.simulated and not result.model.noisy:
        yield "The simulated readings are exact, since no noise is stated."


def about_fit(result: Calibrated, made: Fit) -> Iterator[str]:
    """Yield warnings about a fit: doubts, another assembly, outliers, and what the readings cannot see."""
    readings, model = made.table, result.model
    if cause := doubt(result, made):
        yield f"{capitalised(cause)}, so do not rely on it. {_advice(result, made)}"
    elif not result.as_drawn(made):
        how = "on another circuit" if made.placement.circuit else "on the other side of a dead point"
        yield f"The machine is not assembled as drawn: it is {how}{f' ({made.word})' if made.word else ''}."
    if not cause:
        yield from _explanations(result)
    if made.suspects:
        state = "which are still in the fit" if made.used[list(made.suspects)].any() else "which are left out"
        in_order = sorted(made.suspects, key=lambda index: readings.rows[index])
        yield f"Suspected outliers, {state}: {listed(_named(result, made, index) for index in in_order)}."
    if missed := missed_when_kept_back(result, made):
        yield f"Of the poses kept back, the fit misses {_rows(missed)} by far more than those that it has seen."
    if made.placement.rivals and not cause:
        yield "Another assembly fits these readings about as well, so they do not show how the machine is assembled."
    if made.holds.any():
        yield from _about_held(made)
    elif unseen := made.score.invisible(made.unknowns):
        advice = f"Measure {counted(len(unseen), 'more dimension')} by ruler, and fix that"
        yield f"The readings cannot see {briefly(unseen)}. {advice}{'' if made.freedoms else ', or read more poses'}."
    if made.weak and not _poor(result, made):
        advice = f"Fix {made.score.weakest}, or read other poses. Till then, the other intervals may be too narrow."
        yield f"In this noise the readings cannot see {briefly(made.weak)}. {advice}"
    elif (words := amplifies(made.score)) and not (cause or made.holds.any()):
        yield f"The fit {words} The residual does not show that, so go by the intervals."
    if made.unplaced:
        advice = "" if model.noise[: model.freedoms].any() else " Near a dead point, state the input's noise."
        rows = _rows(readings.rows[made.unplaced])
        yield f"Left out, as the fitted machine has no such pose or limit: {rows}.{advice}"
    if not made.freedoms and result.unseen:
        back = counted(len(result.unseen.rows), "reading")
        yield f"With {back} kept back, the fit has none to spare. Read more poses, or keep fewer back."
    elif not made.freedoms:
        yield "There is no reading to spare, so nothing checks the fit."


def missed_when_kept_back(result: Calibrated, made: Fit) -> list[int]:
    """Return the rows that were kept back, and that the fit misses by far more than its own residuals.

    A fit with no reading to spare has no residuals to go by.
    """
    if not ((misses := result.accuracy) and misses.kept_back and made.freedoms):
        return []
    model, far = made.model, np.zeros(len(misses.rows), bool)
    units = np.array([model.mechanism.variables[name].unit for name in model.mechanism.outputs])
    for unit, after in ((units[0], misses.after), *([(ANGLE, misses.turns[1])] if misses.turns else ())):
        usual = np.sqrt(np.nanmean(made.residuals[:, model.freedoms :][:, units == unit] ** 2) * (units == unit).sum())
        far |= after > _FAR_MORE * usual + 1e-6 * model.solver.units[model.solver.outputs][units == unit][0]
    return [row for row, own in zip(misses.rows, far) if own]


def _named(result: Calibrated, made: Fit, index: int) -> str:
    """Name a reading by its number in the plan if it has one, by its inputs, and by its row."""
    model, inputs, row = result.model, made.table.values[index, : result.model.freedoms], made.table.rows[index]
    if not np.isfinite(inputs).all():
        return f"the limit in row {row}"
    planned = np.reshape([each.inputs for each in result.in_order(result.plan.taken)], (-1, len(inputs)))
    apart = np.abs(
        model.solver.shortest(planned - inputs, model.solver.inputs) / model.solver.units[model.solver.inputs]
    )
    same = np.flatnonzero(apart.max(axis=1) < _SAME_POSE)
    at = ", ".join(scale.words(value) for scale, value in zip(result.scales, inputs))
    return f"{f'pose no. {same[0] + 1}' if len(same) == 1 else 'the pose'} at {at} (row {row})"


def _about_held(made: Fit) -> Iterator[str]:
    """Yield one line on the unknowns that were left, or one for each cause if they are few."""
    assert made.selection
    names, causes = [each.name for each in made.model.unknowns], made.selection.causes
    unseen = made.score.invisible(made.unknowns)
    if len(unseen) == len(causes) <= FEW and not made.model.mechanism.readouts:
        which = f"{listed(names[index] for index in causes)} {'is' if len(causes) == 1 else 'are'} held as drawn"
        yield f"The readings cannot see {briefly(unseen)}, so {which}. Measure that by ruler, and fix it."
        return
    held = {cause: [names[index] for index, (own, _) in causes.items() if own == cause] for cause in CAUSES}
    why = (
        f"{listed([*own[:FEW], *[f'{len(own) - FEW} more'] * (len(own) > FEW)])}, {cause}"
        for cause, own in held.items()
        if own
    )
    yield f"{len(causes)} of {len(names)} unknowns are held as drawn: {'; '.join(why)}. The table Held has them all."


def _explanations(result: Calibrated) -> Iterator[str]:
    """Yield words on each error of an encoder that would explain the fit."""
    if result.reliance and result.reliance.suspected:
        scale = result.scales[result.reliance.encoder]
        zero = f"The zero of {scale.name} may be off by about {scale.amount(abs(result.reliance.suspected))}"
        yield f"{zero}: that would explain why the dimensions differ from the drawing. {TICK_ZEROS}"
    if result.pattern:
        yield _about_pattern(result, result.pattern)


def _about_pattern(result: Calibrated, pattern: Pattern) -> str:
    scale, share = result.scales[pattern.encoder], f"would explain {min(pattern.share, 0.99):.0%} of it"
    if pattern.cycles == BY_DIRECTION:
        play = f"backlash of about {scale.amount(pattern.size)} {share}"
        return f"The misfit follows the direction of {scale.name}: {play}. Tick “The input has backlash”."
    often, cause = ("once", "an eccentric") if pattern.cycles == 1 else ("twice", "a tilted")
    cause += f" encoder, off by ±{scale.amount(pattern.size)}"
    return f"The misfit repeats {often} a turn of {scale.name}: {cause}, {share}."


def doubt(result: Calibrated, made: Fit) -> str:
    """Return why a fit is not to be believed, or "" if it is."""
    if made.negative:
        return f"the fit makes {listed(made.negative)} negative"
    return _poor(result, made) or _far(result, made) or ("" if made.converged else "the fit did not converge")


def _advice(result: Calibrated, made: Fit) -> str:
    model, mechanism = result.model, result.model.mechanism
    if made.used[list(made.suspects)].any():
        return "Correct the suspected outliers, or leave them out."
    if explained := " ".join(_explanations(result)):
        return explained
    if result.simulated or not (made.negative or _poor(result, made) or _far(result, made)):
        return f"These readings do not pin the machine down: fix {made.score.weakest}, or read other poses."
    angles = [mechanism.variables[name].unit == ANGLE for name in (*mechanism.inputs, *mechanism.outputs)]
    read = model.solver.shortest(made.table.values, model.solver.read)[:, angles]
    if (np.nan_to_num(np.abs(np.degrees(read))).max(axis=0) < _RADIANS).any():
        return "If the angles are in radians, put (rad) in their headings."
    if model.mechanism.readouts:
        return "Check the marker's link and offset, the readings' units, the inputs' directions, and the drawing."
    encoders = "the encoders' directions" + ("" if model.zeroed else " and zeros")
    return f"Check which column is which, the units, {encoders}, and the drawing."


def _poor(result: Calibrated, made: Fit) -> str:
    model = result.model
    if model.noisy:
        bad = made.freedoms and made.scatter > 2 and statistics.chance_of(made.squares, made.freedoms) < 1e-4
        how = f"{made.scatter:.3g} times what the stated noise explains"
    else:
        bad = made.rms > _POOR * model.solver.units[model.solver.outputs[0]]
        how = f"{result.scales[model.freedoms].amount(made.rms)} rms"
    return f"the fit misses by {how}" if bad else ""


def _far(result: Calibrated, made: Fit) -> str:
    """Say if the fit is far from the drawing: readings of something else can often be fitted by a very different
    machine.
    """
    unknowns = [each for each in made.model.unknowns if each.kind == DIMENSION]
    shares = [abs(value - each.drawn) / each.scale for each, value in zip(unknowns, made.unknowns)]
    shares = [share * (known or not made.weak) for share, known in zip(shares, made.determined)]
    far = [each.name for each, share in zip(unknowns, shares) if share >= _FAR]
    return f"the fit is far from the drawing in {listed(far)}" if far else ""
