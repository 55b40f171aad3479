"""A study's `[parameters]`: numbers that the user names, which may be formulas in each other."""

import graphlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.formulas import check_name, parse
from locuslab.plugin.settings import Number, Reading, Setting

MAX_PARAMETERS = 200

PARAMETER = Number(1)


@dataclass(frozen=True)
class Parameters(Setting):
    default: Any = field(default_factory=dict)

    def tidy(self, stored: Any) -> Any:
        if not isinstance(stored, Mapping):
            return stored
        return {str(name): PARAMETER.tidy(value) for name, value in stored.items()}

    def read(self, stored: Any, reading: Reading) -> dict[str, float]:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table, not {excerpt(stored)}")
        if len(stored) > MAX_PARAMETERS:
            raise StudyError(f"there are {len(stored):,}, and the limit is {MAX_PARAMETERS}")
        try:
            order = list(graphlib.TopologicalSorter({name: _uses(name, stored) for name in stored}).static_order())
        except graphlib.CycleError as error:
            cycle = error.args[1]
            raise StudyError(f"is defined by itself ({' → '.join(reversed(cycle))})", cycle[0]) from None
        values: dict[str, float] = dict.fromkeys(stored, 0.0)
        for name in order:
            values[name] = Reading(values).read(PARAMETER, stored[name], name)
        return values

    def from_text(self, text: str) -> Any:
        raise StudyError("name one of them, as in parameters.k=2")

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        if key not in stored:
            raise StudyError(f"there is no such parameter{suggestion(key, stored)}", key)
        return key, PARAMETER

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Only one that exists can be set by name, since a slip would otherwise change nothing, silently."""
        if not path:
            return self.tidy(value)
        name, setting = self.part(stored, path[0])
        if value is None:
            return {other: number for other, number in stored.items() if other != name}
        return {**stored, name: setting.replaced(stored[name], path[1:], value)}


def _uses(name: str, stored: Mapping[str, Any]) -> list[str]:
    check_name(name)
    try:
        return [used for used in parse(stored[name]).names if used in stored] if isinstance(stored[name], str) else []
    except StudyError as error:
        raise error.under(name) from None
