"""Keep what was worked out for the last few results."""

from collections.abc import Callable
from typing import Any, TypeVar

_Value = TypeVar("_Value")
_KEPT = 4


def for_last_results(work: Callable[[Any], _Value]) -> Callable[[Any], _Value]:
    """Cache a function of a result by the result's identity, since comparing two costs more than the function."""
    kept: list[tuple[object, _Value]] = []

    def cached(result: Any) -> _Value:
        for known, value in kept[::-1]:
            if known is result:
                return value
        value = work(result)
        kept[:] = [*kept[1 - _KEPT :], (result, value)]
        return value

    return cached
