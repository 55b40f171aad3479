"""The settings that studies of every problem type have, beside those that its plugin declares."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from locuslab.errors import PluginError, StudyError
from locuslab.formulas import split_head
from locuslab.formulas.linking import Definitions
from locuslab.host import blaming
from locuslab.plugin import CurveProblem, Measurables, Problem, Reading, Setting, Text, Values
from locuslab.plugin.curves.solver import SOLVER
from locuslab.plugin.measures.measuring import Measures
from locuslab.plugin.problem.asking import ask
from locuslab.plugin.settings.compound import read_member

from .named_formulas import DEFINITIONS, MEASURES
from .parameters import PARAMETERS
from .view import VIEW

LENGTH_UNIT = Text(
    "",
    20,
    label="Length unit",
    help="The unit of the study's lengths. A length that is typed with another is converted to it. Changing it "
    "converts no other length.",
)

COMMON: Mapping[str, Setting] = {
    "title": Text("", label="Title", seldom_used=True),
    "description": Text("", 2000, label="Notes", help="What the study shows.", seldom_used=True),
    "length_unit": LENGTH_UNIT,
    "parameters": PARAMETERS,
}


@cache
def common_settings(problem: Problem) -> Mapping[str, Setting]:
    """Return the settings that a study of this type has besides those that its plugin declares.

    A plugin may have its own setting named "definitions", "measures" or "view", which then keeps its meaning.
    """
    further: dict[str, Setting] = {"definitions": DEFINITIONS, "view": VIEW}
    if type(problem).measurables is not Problem.measurables:
        further["measures"] = MEASURES
    if isinstance(problem, CurveProblem):
        further["solver"] = SOLVER
    return {**COMMON, **{key: each for key, each in further.items() if key not in problem.settings}}


def read_common(
    problem: Problem, stored: Mapping[str, Any], outer_parameters: Mapping[str, float], outer_definitions: Definitions
) -> tuple[dict[str, Any], Reading]:
    """Return the values of the common settings, and the reading with which the plugin's own are then read."""
    settings, common = common_settings(problem), dict[str, Any](parameters=outer_parameters)
    for key in ("definitions", "length_unit", "parameters"):
        if key in settings:
            common[key] = read_member(settings[key], stored, key, reading_of(common, []))
        if key == "definitions" and outer_definitions:
            own = vars(common[key]) if key in common else {}
            hidden = {split_head(head)[0] for head in own}
            common[key] = Values(
                {head: text for head, text in outer_definitions if split_head(head)[0] not in hidden} | own
            )
    reading = reading_of(common, [])
    common |= {key: read_member(each, stored, key, reading) for key, each in settings.items() if key not in common}
    return common, reading_of(common, reading.warnings)


def reading_of(common: Mapping[str, Any], warnings: list[tuple[str, str]]) -> Reading:
    """Return a reading with the names and the length unit among the values of the common settings."""
    definitions, measures = (
        tuple(vars(common[key]).items()) if key in common else () for key in ("definitions", "measures")
    )
    unit = common.get("length_unit", "")
    return Reading(common["parameters"], warnings, definitions=definitions, length_unit=unit, measures=measures)


def measurables_of(problem: Problem, p: Values) -> Measurables:
    """Return what a study's measures may name, as formulas spell it. That is nothing if it can have no measures."""
    try:
        with blaming(problem):
            return ask(problem, "measurables", p).spelt() if "measures" in common_settings(problem) else Measurables({})
    except (StudyError, PluginError):  # solving the study says why
        return Measurables({})


def read_measures(problem: Problem, p: Values, common: Mapping[str, Any], reading: Reading) -> Measures | None:
    """Return a study's measures, or None if it has none. Raises `StudyError`."""
    if "measures" not in common or not (formulas := tuple(vars(common["measures"]).items())):
        return None
    offered = ask(problem, "measurables", p)
    try:
        return Measures.link(formulas, reading.definitions, reading.parameters, offered)
    except StudyError as error:
        raise error.under("measures") from None
