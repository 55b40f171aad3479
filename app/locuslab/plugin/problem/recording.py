"""Record a model once for all values of its numbers."""

import itertools
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from locuslab import engine
from locuslab.engine import Model, Program, System, Variable

from ..settings.values import fill, split
from .expectations import EXPECTATIONS
from .slips import wrong_answer

_PROGRAMS_KEPT = 128
_uses = itertools.count()


@dataclass(slots=True)
class _Kept:
    program: Program
    last_use: int


_programs: dict[Hashable, _Kept] = {}
"""Systems are known to be alike by having the same program, so one that is in use must never be dropped."""


class _Builder:
    """A `System.build` that can be pickled. A model's closures cannot be, so a copy has them made again if need be."""

    __slots__ = ("_build", "_remake")

    def __init__(self, remake: Callable[[], System], build: Callable[[Sequence[Any]], Model] | None = None) -> None:
        self._remake, self._build = remake, build

    def __call__(self, numbers: Sequence[Any]) -> Model:
        if self._build is None:
            self._build = self._remake().build
        return self._build(numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Builder, (self._remake,)


def system_of(
    owner: Hashable,
    make: Callable[[Any], Model],
    settings: Any,
    variables: Mapping[str, Variable],
    watch: Collection[str] = (),
    *,
    remake: Callable[[], System],
    tested: Callable[[Model], Model],
) -> System:
    """`make` gets the settings, perhaps with symbols for their floats. One `owner` must always make the same model.

    `remake` gives this system again, and is pickled in place of `make` and the settings. `tested` gives a model
    that raises a `Slip` for a wrong answer, and is what is tried and recorded.
    """
    numbers: list[float] = []
    key = owner, tuple(variables), split(settings, numbers)

    def build(values: Sequence[Any]) -> Model:
        return make(fill(settings, iter(values)))

    if (kept := _programs.get(key)) is None:
        program = engine.prepare(lambda values: tested(build(values)), numbers, variables)
        kept = _programs.setdefault(key, _Kept(program, next(_uses)))  # another thread may have been first
        for old, _ in sorted(_programs.copy().items(), key=lambda pair: pair[1].last_use)[:-_PROGRAMS_KEPT]:
            _programs.pop(old, None)
    kept.last_use = next(_uses)
    return System(kept.program, _Builder(remake, build), numbers, variables, watch)


def checked_residuals(function: Callable[..., Any], model: Model) -> Model:
    """The model with residuals that raise an error naming `function` if it gives anything but numbers."""

    def residuals(x: Sequence[Any]) -> Any:
        expected, fault = EXPECTATIONS["residuals"]
        if found := fault(answer := model.residuals(x)):
            raise wrong_answer(function, found, expected)
        return answer

    return model._replace(residuals=residuals)
