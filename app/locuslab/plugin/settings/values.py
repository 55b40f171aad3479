"""A study's settings as a plugin reads them, and their division into structure and numbers."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from locuslab.formulas import Evaluated, Expression


class Values:
    """Read-only values by name: `p.radius`, or `p["radius"]`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.__dict__.update(values)

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no '{name}' among {', '.join(self.__dict__)}")

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("values are read-only")

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __contains__(self, name: object) -> bool:
        return name in self.__dict__

    def __reduce__(self) -> tuple[Any, ...]:
        return Values, (self.__dict__,)

    def __repr__(self) -> str:
        return f"Values({self.__dict__})"


def split(value: Any, numbers: list[float]) -> Hashable:
    """Append the floats in `value` to `numbers`, and return everything else about it: its hashable structure.

    Two values of one structure share a recording. A float that a formula gave counts as that formula, whose own numbers
    are appended the first time that it is met.
    """
    met: dict[int, int] = {}

    def structure(value: Any) -> Hashable:
        kind = type(value)
        if kind is float:
            numbers.append(value)
            return float
        if kind is tuple:
            return tuple([structure(item) for item in value])
        if kind is Values:
            return *value.__dict__, *[structure(item) for item in value.__dict__.values()]
        if kind is Expression:
            numbers.extend(value.parsed.literals)
            return value.parsed, value.arguments, value.names, *[structure(item) for item in value.values]
        if kind is Evaluated:
            if id(value) in met:
                return Evaluated, met[id(value)]
            met[id(value)] = len(met)
            return Evaluated, structure(value.formula)
        if kind is dict:
            return *value, *[structure(item) for item in value.values()]
        if isinstance(value, tuple):  # a named one
            return kind, *[structure(item) for item in value]
        return structure(float(value)) if isinstance(value, float | np.floating) else value

    return structure(value)


def fill(value: Any, numbers: Iterator[Any]) -> Any:
    """Return `value` with its floats replaced by other numbers or by symbols, taken in the order of `split`."""
    met: dict[int, Any] = {}

    def filled(value: Any) -> Any:
        kind = type(value)
        if kind is tuple:
            return tuple([filled(item) for item in value])
        if kind is Values:
            return Values({name: filled(item) for name, item in value.__dict__.items()})
        if kind is Expression:
            literals = tuple([next(numbers) for _ in value.parsed.literals])
            return replace(value, literals=literals, values=tuple([filled(item) for item in value.values]))
        if kind is Evaluated:
            if id(value) not in met:
                met[id(value)] = filled(value.formula)()
            return met[id(value)]
        if kind is dict:
            return {name: filled(item) for name, item in value.items()}
        if isinstance(value, tuple):
            return kind(*[filled(item) for item in value])
        return next(numbers) if isinstance(value, float | np.floating) else value

    return filled(value)
