"""Choose how a model runs: from a tape if it can be recorded faithfully, and otherwise by callback."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .callback import callback_program, is_undefined
from .program import Model, Observation, Program, flat, observe
from .sampling import sample, scatter
from .system import System, check_size
from .variable import Variable

_TRIALS = 64  # points at which the plain model is tried, to find a few where it is defined
_COMPARISONS = 4


class _Trial(NamedTuple):
    place: list[float]
    residuals: list[Any]
    seen: Observation


def prepare(
    build: Callable[[Sequence[Any]], Model], numbers: Sequence[float], variables: Mapping[str, Variable]
) -> Program:
    """Make a program for the models that `build` makes from any numbers. This takes milliseconds, so keep it.

    Raises what the model raises on plain floats, or `StudyError` if the system is too large.
    """
    from .tape import record

    n = len(variables)
    check_size(n)
    trials = _try_plain(build(numbers), variables)
    check_size(n, len(trials[0].residuals))
    try:
        program = record(build, n, len(numbers))
        verbatim = record(build, n, len(numbers), factor=False) if program.factored else program
    except Exception as error:  # the plain model works, so only the symbols can be at fault
        reason = str(error) or type(error).__name__
    else:
        if _agrees(System(verbatim, build, numbers, variables), trials):
            return program
        reason = "its recording gives other values than it does"
    return callback_program(n, len(trials[0].residuals), trials[0].seen, reason)


def _try_plain(model: Model, variables: Mapping[str, Variable]) -> list[_Trial]:
    """Evaluate the model on floats at a few places, and return finite results if there are any."""
    finite: list[_Trial] = []
    fallback: _Trial | Exception = ValueError()
    for place in scatter(variables.values(), _TRIALS).tolist():
        try:
            with np.errstate(all="ignore"):
                trial = _Trial(place, flat(model.residuals(place)), observe(model, place))
        except (ArithmeticError, ValueError) as error:
            if not is_undefined(error):
                raise
            fallback = fallback if isinstance(fallback, _Trial) else error
            continue
        values = np.array(trial.residuals + trial.seen.values)
        if values.dtype.kind not in "iufc":
            raise TypeError("residuals, limits and outputs must be numbers")
        fallback = trial
        if values.dtype.kind != "c" and np.isfinite(values).all():
            finite.append(trial)
            if len(finite) == _COMPARISONS:
                break
    if isinstance(fallback, Exception):
        raise fallback
    return finite or [fallback]


def _agrees(system: System, trials: list[_Trial]) -> bool:
    if system.program.looked_up:  # far beyond its cells, where the limits are negative, a table is all rounding
        trials = [
            each for each in trials if min(each.seen.values[each.seen.measured :][: each.seen.limits], default=0) >= 0
        ]
        if not trials:
            return True
    places = np.array([trial.place for trial in trials])
    found = sample(system, places)
    recorded = np.hstack([np.abs(found.residuals), found.outputs])  # a recorded residual may differ in sign
    plain = [[*map(abs, trial.residuals), *trial.seen.values] for trial in trials]
    if any(len(row) != recorded.shape[1] for row in plain):
        return False
    size = np.abs(np.where(np.isfinite(recorded), recorded, 0)).max(axis=0)
    # CasADi may simplify to zero what floats leave as rounding.
    tolerance = 1e-7 * size + 1e-14 * size[: system.program.equations].max()
    return bool(np.isclose(recorded, plain, rtol=1e-7, atol=tolerance, equal_nan=True).all())
