"""Compare what two results hold, and make a result's arrays read-only, whatever its problem type has put in it.

Both look only at public attributes. Private ones and cached properties are caches, which fill as a result is used.
"""

from collections.abc import Mapping
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import numpy as np

from locuslab.engine import Box, Branch, Point, Points, SpecialPoint, Variable
from locuslab.formulas import Expression

from ..settings.values import Values

# These hold no array, or keep theirs read-only, and they know when they are equal.
_LEAVES = {type(None), bool, int, str, bytes, Variable, Point, Points, Branch, SpecialPoint, Box, Expression}


def without_cached(owner: object) -> dict[str, Any]:
    """An object's attributes, less the values of its cached properties, which can be worked out again."""
    kind: type = type(owner)
    cached = _cached_properties(kind)
    return {name: value for name, value in vars(owner).items() if name not in cached}


@cache
def _cached_properties(kind: type) -> frozenset[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return frozenset(name for name, member in members if isinstance(member, cached_property))


def _public(owner: object) -> dict[str, Any]:
    return {name: value for name, value in without_cached(owner).items() if name[0] != "_"}


def _has_attributes(value: object) -> bool:
    return hasattr(value, "__dict__") and not callable(value) and not isinstance(value, ModuleType)


def freeze(result: object, shared: tuple[object, ...]) -> None:
    """Make every array that the result holds read-only, except within the objects that it has `shared` with others."""
    values, seen = list(_public(result).values()), {id(result), *map(id, shared)}
    for value in values:  # which grows as it is walked
        if type(value) in _LEAVES or type(value) is float or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, tuple | list):
            values += value
        elif isinstance(value, dict):
            values += dict.values(value)
        elif isinstance(value, np.ndarray):
            value.setflags(write=False)
        elif _has_attributes(value):
            values += _public(value).values()


def same_contents(one: object, other: object) -> bool:
    """Return whether two objects of one class have equal public attributes. NaN equals NaN, and no plugin code runs."""
    return _same(_public(one), _public(other), {(id(one), id(other))})


def _same(one: Any, other: Any, begun: set[tuple[int, int]]) -> bool:
    """Compare two values deeply. `begun` holds the pairs under comparison, so that a cycle of references ends."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if type(one) in _LEAVES:
        return one == other
    if isinstance(one, float | np.floating):
        return bool(one == other or (one != one and other != other))
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind in "fc" and other.dtype.kind in "fc")
    if isinstance(one, tuple | list):
        return len(one) == len(other) and all(_same(*pair, begun) for pair in zip(one, other))
    if isinstance(one, Values):
        return _same(vars(one), vars(other), begun)
    if isinstance(one, Mapping):
        return one.keys() == other.keys() and all(_same(one[key], other[key], begun) for key in one)
    if not _has_attributes(one):
        # A function, or an object that shows nothing of itself, follows from the settings.
        return callable(one) or type(one).__eq__ is object.__eq__ or bool(one == other)
    if (id(one), id(other)) in begun:
        return True
    begun.add((id(one), id(other)))
    return _same(_public(one), _public(other), begun)
