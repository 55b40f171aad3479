"""A region that the search could not resolve."""

from typing import Any, NamedTuple

import numpy as np

from ..fields import output_attribute, read_only
from ..kernels.layout import Floats


class _Bounds(NamedTuple):
    ranges: dict[str, Floats]
    outputs: dict[str, Floats]


class Box(_Bounds):
    """Bounds on the variables and the outputs, by name. Each entry is (..., 2): a low and a high end.

    An output is also an attribute, as `box.xyz` is.
    """

    __slots__ = ()

    def __new__(cls, ranges: dict[str, Floats], outputs: dict[str, Floats]) -> "Box":
        return super().__new__(cls, _read_only(ranges), _read_only(outputs))

    def __getattr__(self, name: str) -> Any:
        return output_attribute(self, name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Box) and all(map(_same_bounds, self, other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self.ranges))


def _read_only(bounds: dict[str, Floats]) -> dict[str, Floats]:
    return {name: read_only(np.asarray(ends)) for name, ends in bounds.items()}


def _same_bounds(one: dict[str, Floats], other: dict[str, Floats]) -> bool:
    return one.keys() == other.keys() and all(np.array_equal(one[name], other[name], equal_nan=True) for name in one)
