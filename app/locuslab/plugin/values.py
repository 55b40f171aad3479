"""A study's settings as a plugin reads them, and their division into structure and numbers."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NoReturn

from locuslab.formulas import Expression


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
    """Append the value's floats to `numbers`, and return all the rest of it: its structure."""
    kind = type(value)
    if kind is float:
        numbers.append(value)
        return float
    if kind is tuple:
        return tuple([split(item, numbers) for item in value])
    if kind is Values:
        return *value.__dict__, *[split(item, numbers) for item in value.__dict__.values()]
    if kind is Expression:
        numbers += value.values
        return value.text, value.names
    if kind is dict:
        return *value, *[split(item, numbers) for item in value.values()]
    if isinstance(value, tuple):  # a named one
        return kind, *[split(item, numbers) for item in value]
    return value


def fill(value: Any, numbers: Iterator[Any]) -> Any:
    """The same structure with other numbers, or with symbols, in the order of `split`."""
    kind = type(value)
    if kind is float:
        return next(numbers)
    if kind is tuple:
        return tuple([fill(item, numbers) for item in value])
    if kind is Values:
        return Values({name: fill(item, numbers) for name, item in value.__dict__.items()})
    if kind is Expression:
        return replace(value, values=tuple([next(numbers) for _ in value.values]))
    if kind is dict:
        return {name: fill(item, numbers) for name, item in value.items()}
    if isinstance(value, tuple):
        return kind(*[fill(item, numbers) for item in value])
    return value
