"""The special points of whole branches, each listed once, and the connected pieces that they make."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..continuation.pieces import HEAD, TAIL
from ..continuation.points import NO_BRANCH, Point
from ..fields import output_attribute, read_only
from ..kernels.layout import ARC, BOUNDARY, CROSSING, CUSP, FOLD, INFO, KIND, VARIABLE, Floats
from ..model.space import Space, cluster
from .network import Network

# A crossing that the tracer passes is bracketed to a few times the square root of rounding.
_SAME_POINT = 1e-5

_KINDS: dict[float, str] = {FOLD: "fold", CROSSING: "crossing", CUSP: "cusp"}


class SpecialPoint(NamedTuple):
    """A located point at which a branch turns back, meets another, ends, or that stands alone.

    Its outputs are attributes, as `special.xyz` is.
    """

    kind: str
    """The tracer's "fold", "crossing", "cusp", "isolated" or "boundary", or any kind given to `locate_zeros`."""
    point: Point
    variable: str | None = None
    """The variable that turns back at a fold."""

    @property
    def values(self) -> dict[str, float]:
        """The variables by name."""
        return self.point.values

    @property
    def outputs(self) -> dict[str, Any]:
        """Every output by name."""
        return self.point.outputs

    @property
    def branch(self) -> int | None:
        """The index of its branch, or None if it stands alone."""
        return None if self.point.branch == NO_BRANCH else self.point.branch

    @property
    def arc_length(self) -> float | None:
        """The arc length from its branch's first point, or None if it stands alone."""
        return None if self.point.branch == NO_BRANCH else self.point.arc

    @property
    def fields(self) -> Mapping[str, float]:
        """Numbers that a problem type has added by name, such as a frequency. They are attributes too."""
        return {}

    def with_fields(self, **numbers: float) -> "SpecialPoint":
        """Return the point with further numbers in its `fields`, which a result's `to_dict` then has too."""
        other = _Described(*self)
        vars(other).update(self.fields, **numbers)
        return other

    def __getattr__(self, name: str) -> Any:
        return output_attribute(self, name)


class _Described(SpecialPoint):
    """A special point that has fields. The tuple itself keeps its three parts, which callers unpack."""

    @property
    def fields(self) -> Mapping[str, float]:
        return dict(vars(self))


def special_points(space: Space, network: Network, magnification: float = 1.0) -> tuple[list[SpecialPoint], int]:
    """List the special points along each branch and then the isolated ones, and count the components.

    Points must be `magnification` times nearer than usual to count as one.
    """
    found: list[SpecialPoint] = []
    for index, piece in enumerate(network.branches):
        system, located, names = piece.system, read_only(piece.special_points), list(piece.system.variables)
        if piece.ends[HEAD] == BOUNDARY:
            found.append(SpecialPoint("boundary", Point(system, piece.data[0], index)))
        info = located[:, INFO].tolist() if len(located) else []
        for number in sorted(range(len(info)), key=lambda number: info[number][ARC]):
            kind = _KINDS[info[number][KIND]]
            variable = names[int(info[number][VARIABLE])] if kind == "fold" else None
            found.append(SpecialPoint(kind, Point(system, located[number], index), variable))
        if piece.ends[TAIL] == BOUNDARY:
            found.append(SpecialPoint("boundary", Point(system, piece.data[-1], index)))
    components, shared = len(network.branches), [special for special in found if special.kind != "fold"]
    if len(shared) > 1:
        component = np.arange(components)
        shared.sort(key=lambda special: special.kind == "boundary")
        coordinates: Floats = np.concatenate([space.of(special.point.data[None]) for special in shared])
        crossing = any(special.kind == "crossing" for special in shared)
        repeats = set()
        for special, label in zip(
            shared, cluster(coordinates, (_SAME_POINT if crossing else 1e-7) / magnification).tolist()
        ):
            first = shared[label]
            # Only a surface's seam or pole can bring one end of a curve to the boundary twice.
            if special is not first and (first.kind != "boundary" or space.in_output):
                repeats.add(id(special))
                component[component == component[special.point.branch]] = component[first.point.branch]
        found = [special for special in found if id(special) not in repeats]
        components = len(set(component.tolist()))
    found += [SpecialPoint("isolated", Point(system, point, NO_BRANCH)) for system, point in network.isolated]
    return found, components + len(network.isolated)
