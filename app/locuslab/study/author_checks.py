"""Call the members that only the window or an export would, so that `plugins check` meets their slips too."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from locuslab.engine import Control
from locuslab.errors import StudyError
from locuslab.plugin import CurveProblem, CurveResult, Job, Problem, Result, Table
from locuslab.plugin.problem.asking import ask, call, checked, refuse
from locuslab.plugin.problem.expectations import EXPECTATIONS, unknown_name
from locuslab.plugin.problem.slips import kind_of, wrong_answer, wrong_value
from locuslab.plugin.view.positions import check

from .study import Study

_ROWS_TRIED = 20


def new_study(problem: Problem) -> Study:
    """Return a study with a problem type's defaults. Raises a `Slip` if its own checks refuse them."""
    try:
        return Study.new(problem.name)
    except StudyError as error:
        found, key = f"a default that is refused ({error})", error.key.partition(".")[0]
        raise wrong_value(problem, "settings", found, "a dict of Settings with valid defaults", key) from None


def refusal_of(study: Study, changes: Any) -> str:
    """Say why a study refuses some changes, or return "" if it takes them."""
    if not isinstance(changes, Mapping) or not all(isinstance(path, str) for path in changes):
        return kind_of(changes)
    try:
        study.replace(changes)
    except StudyError as error:
        return f"changes that are refused ({error.key}: {error.cause})"
    return ""


def answers_as_the_window_expects(study: Study, result: Result) -> None:
    """Raise a `Slip` if a member that only the window calls gives a wrong answer."""
    problem, p = study.problem, study.settings
    if (answer := ask(problem, "check", p)) is not None and not isinstance(answer, bool):
        refuse(problem, "check", kind_of(answer), "None, since it refuses settings by raising StudyError")
    if found := problem.starter and refusal_of(new_study(problem), problem.starter):
        raise wrong_value(problem, "starter", found, EXPECTATIONS["automatic"].words)
    if isinstance(problem, CurveProblem) and isinstance(result, CurveResult):
        watched = ask(problem, "watch", p, tuple(result.variables))
        names = [watched] if isinstance(watched, str) else filter(None, watched)
        if found := unknown_name(names, result.variables, "variable"):
            refuse(problem, "watch", found)
    for path in ask(problem, "locked", p):
        try:
            study.lookup(path)
        except StudyError as error:
            refuse(problem, "locked", f"a path that is refused ({error.key}: {error.cause})")
    ask(problem, "automatic", p)
    point = ask(problem, "start", result)
    if point and (found := refusal_of(study, ask(problem, "pose", result, point))):
        refuse(problem, "pose", found)
    for table in ask(problem, "tables", result):
        for row in [row for row in table.rows if row.changes][:_ROWS_TRIED]:
            if found := refusal_of(study, row.changes):
                refuse(problem, "tables", f"a row of '{table.title}' with {found}")
    for card in ask(problem, "cards", result):
        if card.changes and (found := refusal_of(study, card.changes)):
            refuse(problem, "cards", f"the card '{card.title}', with {found}")
        if card.study:
            Study.from_dict(card.study)
        check(card.at(0.3))
    marks = call(problem, "marks", result, point, Control())
    checked(problem, "marks", list(itertools.islice(marks, 1)) if isinstance(marks, Iterator) else marks)  # it is slow


def _value_of(answer: Any) -> Any:
    return answer.run() if isinstance(answer, Job) else answer


def has_commands_and_exports_that_work(study: Study, result: Result) -> None:
    """Run each command and export, and raise a `Slip` if one gives a wrong answer."""
    for command in study.problem.commands:
        with suppress(StudyError):
            if command.enabled(result) and (found := refusal_of(study, _value_of(command.act(result)))):
                raise wrong_answer(
                    command.act, found, EXPECTATIONS["automatic"].words, f"The command '{command.title}'"
                )
    for exporter in study.problem.exporters:
        with suppress(StudyError):
            made = _value_of(exporter.write(result, ask(study.problem, "start", result)))
            if not isinstance(made, bytes | bytearray | memoryview | Table):
                expected = "bytes, as text.encode() gives, or a Table"
                raise wrong_answer(exporter.write, kind_of(made), expected, f"The exporter '{exporter.name}'")
