"""A study's `[parameters]`: numbers that the user names, which may be formulas in each other."""

import graphlib
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from locuslab.errors import StudyError, excerpt
from locuslab.formulas import check_name, parse
from locuslab.plugin.settings.lists import Named
from locuslab.plugin.settings.single import Number, Reading

MAX_PARAMETERS = 200

PARAMETER = Number(1)


@dataclass(frozen=True)
class Parameters(Named):
    """The `[parameters]` table, read as floats by name. Its formulas may name each other."""

    def read(self, stored: Any, reading: Reading) -> Any:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table, not {excerpt(stored)}")
        self._check_count(len(stored))
        try:
            order = list(
                graphlib.TopologicalSorter({name: _uses(name, stored, reading) for name in stored}).static_order()
            )
        except graphlib.CycleError as error:
            cycle = error.args[1]
            raise StudyError(f"is defined by itself ({' → '.join(reversed(cycle))})", cycle[0]) from None
        values: dict[str, float] = {**reading.parameters, **dict.fromkeys(stored, 0.0)}
        for name in order:
            values[name] = replace(reading, parameters=values).read(PARAMETER, stored[name], name)
        return values

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        return super().added(stored, text.strip() or next(f"k{k}" for k in itertools.count(1) if f"k{k}" not in stored))


PARAMETERS = Parameters(
    {},
    PARAMETER,
    most=MAX_PARAMETERS,
    section="Parameters",
    hint="Add one, such as k = 2",
    help="A parameter gets a slider, and any number or formula may use its name.",
)


def _uses(name: str, stored: Mapping[str, Any], reading: Reading) -> list[str]:
    check_name(name)
    if any(head == name for head, _ in reading.definitions):
        raise StudyError("is also the name of a definition", name)
    try:
        names = parse(stored[name], False, reading.definitions).names if isinstance(stored[name], str) else ()
        return [used for used in names if used in stored]
    except StudyError as error:
        raise error.under(name) from None
