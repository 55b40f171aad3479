"""Record a model once for all values of its numbers."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any

from locuslab import engine
from locuslab.engine import Model, Program, System, Variable

from .values import fill, split

_PROGRAMS_KEPT = 128
_programs: dict[Hashable, Program] = {}


def system_of(
    owner: Hashable,
    make: Callable[[Any], Model],
    settings: Any,
    variables: Mapping[str, Variable],
    watch: Collection[str] = (),
) -> System:
    """`make` gets the settings, perhaps with symbols for their floats. One `owner` must always make the same model."""
    numbers: list[float] = []
    key = owner, tuple(variables), split(settings, numbers)

    def build(values: Sequence[Any]) -> Model:
        return make(fill(settings, iter(values)))

    program = _programs.get(key)
    if program is None:
        if len(_programs) >= _PROGRAMS_KEPT:
            _programs.clear()
        program = _programs[key] = engine.prepare(build, numbers, variables)
    return System(program, build, numbers, variables, watch)
