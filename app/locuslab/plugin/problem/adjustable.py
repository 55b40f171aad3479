"""What a planar mechanism's problem type offers, so that another can change its shape to meet a target."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from locuslab.engine import Floats

from ..settings.values import Values
from .mechanism import Mechanism


class Adjustable(NamedTuple):
    """A planar mechanism with all the dimensions that its user has not locked. Points are complex numbers."""

    mechanism: Mechanism
    """Its dimensions include where it stands, and its `restate` draws it anew at the given place."""
    links: Mapping[str, Sequence[str]]
    """Each link's joints. The link named "ground" is fixed."""
    tracer: str
    """The joint whose path matters most."""
    fixed: Mapping[str, complex]
    """The pivots that must stay where they are."""
    joints: Callable[[Floats, Floats], Mapping[str, Any]]
    """Given (..., dimensions) values and (..., variables) places, which broadcast, return each joint's points."""
    transmission: Callable[[Floats, Floats], Floats]
    """Given the dimensions' values and (poses, variables) places, return the (angles, poses) transmission angles."""
    placement: Sequence[str] = ()
    """The dimensions that only say where it stands, and so are not made to a tolerance."""
    make_room: Callable[[float, float], Mapping[str, Any]] = lambda low, high: {}
    """Given the least and the greatest value of the input, return the changes that lift any limit between them."""


@runtime_checkable
class Adjusts(Protocol):
    """A problem type whose mechanisms can be fitted to a target."""

    def adjustable(self, p: Values) -> Adjustable:
        """Return a study's mechanism. It may raise `StudyError`."""
