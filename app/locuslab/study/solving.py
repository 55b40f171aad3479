"""Hand a study to its plugin."""

import os
from collections.abc import Generator, Mapping
from functools import partial
from typing import Any

from locuslab.engine import Control, Solutions
from locuslab.errors import StudyError, excerpt
from locuslab.host.faults import blame, plugin_warnings, third_party_source
from locuslab.jobs import Job, Progress, map_partials
from locuslab.plugin import CurveProblem, Request, Result
from locuslab.plugin.problem.asking import call, refuse
from locuslab.plugin.problem.base import finish
from locuslab.plugin.problem.slips import kind_of

from .examples import load
from .study import Study

MOST_EFFORT = 1000


def solve(
    study: Study | str | os.PathLike[str],
    search: bool = True,
    *,
    effort: float = 1.0,
    control: Control | None = None,
    previous: Result | None = None,
) -> Result:
    """Solve a study, or the file or example that `load` would open.

    With `search=False`, only the branches through the plugin's seeds are traced.
    `effort` multiplies the search's budget. Another thread can watch and cancel through `control`. The branches
    of a `previous` result are further seeds. Raises `StudyError` past a limit, `PluginError` if the plugin fails,
    or `Cancelled`.
    """
    steps = _solving(study := opened(study), search, checked_effort(effort), previous, control)
    result = Job[Result](lambda _: steps).run()
    if isinstance(result.refusal, StudyError):
        raise result.refusal.in_file(study.source)
    return result


def solve_job(
    study: Study, search: bool = True, *, effort: float = 1.0, previous: Result | None = None, dragging: bool = False
) -> Job[Result]:
    """Return `solve` as a job. If the problem type solves by a job, this yields its progress and partial results."""
    return Job(partial(_solving, study, search, checked_effort(effort), previous, dragging=dragging))


def _solving(
    study: Study, search: bool, effort: float, previous: Result | None, control: Control | None, dragging: bool = False
) -> Generator[Result | Progress, None, Result]:
    try:
        hurried = dragging and call(study.problem, "hurries", study.settings)
        searches = call(study.problem, "searches", study.settings) and not hurried
        request = Request(
            search=search and searches,
            control=control,
            previous=previous if searches or hurried else None,
            title=study.title,
            length_unit=study.length_unit,
            warnings=study.warnings,
            effort=effort,
            method=study.method,
            measures=study._measures,
            hurried=hurried,
            read_study=partial(_read_table, study),
        )
        answer = call(study.problem, "solve", study.settings, request)
        if isinstance(answer, Job):
            answer = yield from map_partials(answer.steps(control or Control()), partial(_finished, study))
        return _finished(study, answer)
    except (Exception, SystemExit) as error:
        raise _reported(study, error)  # noqa: B904 (blame sets the cause)


def _read_table(outer: Study, table: Mapping[str, Any]) -> Study:
    """Read a study that stands alone. If it has a table of parameters, the outer study's are added to that."""
    if "parameters" in table:
        table = {**table, "parameters": outer.to_dict().get("parameters", {}) | table["parameters"]}
    return Study._from_table(table, source="", origin=outer._origin._replace(text="", imported_from=None, notes=()))


def _finished(study: Study, result: object) -> Result:
    """Check what a problem type gave as a result, add the warnings about its plugin, and make it read-only."""
    if not isinstance(result, Result):
        refuse(study.problem, "solve", kind_of(result), "a Result, such as Result(self, p, request)")
    result.warnings += tuple(each for each in plugin_warnings(result) if each not in result.warnings)
    finish(result)
    return result


def solve_at(
    study: Study | str | os.PathLike[str],
    variable: str,
    value: float,
    *,
    effort: float = 1.0,
    control: Control | None = None,
) -> Solutions:
    """Return every solution at which a variable has a value, or a proof that there is none.

    An angle's value is in radians. Raises as `solve` does, and `StudyError` if the value is outside the variable's
    range.
    """
    study, value = opened(study), _number(value, "value")
    if not isinstance(study.problem, CurveProblem):
        raise StudyError(f"a study of the type {study.type} has no variables to solve for", "type", study.source)
    try:
        return study.problem.solve_at(study.settings, variable, value, control, checked_effort(effort))
    except (Exception, SystemExit) as error:
        raise _reported(study, error)  # noqa: B904


def opened(study: Study | str | os.PathLike[str]) -> Study:
    """Return a study, which is loaded if it is a path or the name of an example."""
    if isinstance(study, Study):
        return study
    if not isinstance(study, str | os.PathLike):
        raise TypeError(f"a Study, a path or the name of an example is needed, not {excerpt(study)}")
    return load(study)


def _number(value: float, key: str) -> float:
    """A plain float, from any of Python's or numpy's numbers."""
    if not hasattr(value, "__float__"):
        raise StudyError(f"must be a number, not {excerpt(value)}", key)
    return float(value)


def checked_effort(effort: float) -> float:
    """Return a search's effort as a float. Raises `StudyError` if it is out of range."""
    effort = _number(effort, "effort")
    if not 1 / MOST_EFFORT <= effort <= MOST_EFFORT:
        raise StudyError(f"must be from {1 / MOST_EFFORT:g} to {MOST_EFFORT}, not {effort:g}", "effort")
    return effort


def _reported(study: Study, error: BaseException) -> BaseException:
    if not isinstance(error, StudyError):
        return blame(study.problem, error)
    source = third_party_source(study.problem)
    if source and not error.key:  # with no key to blame, it may be the plugin's doing
        error = StudyError(f"{error.cause} (in the '{source.name}' plugin)")
    return error.in_file(study.source)
