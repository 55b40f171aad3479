"""What a linkage must do, and within which bounds."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import Floats

Points = NDArray[np.complex128]
"""An array of points of the plane, each as x + iy."""
Box = tuple[tuple[float, float], tuple[float, float]]
Kind = Literal["path", "poses", "function", "swing"]

BOUNDS = {
    "least_transmission": "the least transmission angle",
    "shortest_link": "the shortest link",
    "longest_link": "the longest link",
    "pivot_region": "the region of the pivots",
    "pin_region": "the region of the moving pins",
    "full_turn": "the input's full turn",
}
"""The words for each bound, by its key."""
PIECES = 16
"""The straight pieces of the `guide` between two targets."""

_LEAST_ANGLE = math.radians(0.5)  # a linkage that is to have no dead point needs some transmission angle
_USUAL_SIZE = 100.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """The targets and the bounds. Angles are in radians. Tasks with the same contents are equal."""

    kind: Kind
    points: Points
    """The places of a path's or of poses' targets. A function's are zero."""
    outputs: Floats
    """From the first target to each, the turn of the body or of the output, or the output's travel."""
    timing: Floats | None
    """The input's turn from the first target to each, if it is given."""
    between: Floats | None = None
    """A formula's outputs at the targets and at the ends of the `PIECES` between them."""
    tolerances: Floats
    """How far each target may be missed, which is infinite if it has no tolerance."""
    angle_tolerance: float = math.inf
    closed: bool = False
    slides: bool = False
    """Whether a function's output is a travel."""
    full_turn: bool = False
    least_transmission: float = 0.0
    shortest_link: float | None = None
    longest_link: float | None = None
    pivot_region: Box | None = None
    pin_region: Box | None = None
    link_tolerance: float | None = None
    seed: int = 0
    length_unit: str = ""

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def _contents(self) -> tuple[Any, ...]:
        values = (getattr(self, each.name) for each in fields(self))
        return tuple(value.tobytes() if isinstance(value, np.ndarray) else value for value in values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and self._contents == other._contents

    def __hash__(self) -> int:
        return hash(self._contents)

    @property
    def traced(self) -> bool:
        """Whether a point of the linkage must pass the targets."""
        return self.kind in ("path", "poses")

    @property
    def angular(self) -> bool:
        """Whether its errors are angles."""
        return not (self.traced or self.slides)

    @property
    def laps(self) -> bool:
        """Whether the motion comes round to the first target again."""
        return self.full_turn and (self.closed or self.kind == "swing")

    @property
    def least_angle(self) -> float:
        """The transmission angle that a fit keeps to."""
        return max(self.least_transmission, _LEAST_ANGLE)

    @cached_property
    def centre(self) -> complex:
        """The middle of the targets, or for a function of the region of its pivots."""
        return complex(self.points.mean() if self.traced else np.mean(corners(self.pivot_region or self.pin_region)))

    @cached_property
    def size(self) -> float:
        """The diagonal of the box round the targets. For a function it is a length that suits the ground."""
        if self.traced:
            return math.hypot(np.ptp(self.points.real), np.ptp(self.points.imag))
        if self.slides:
            return float(np.ptp(self.outputs))
        low, high, box = self.shortest_link, self.longest_link, corners(self.pivot_region or self.pin_region)
        usual = math.sqrt(low * high) if low and high else 4 * low if low else high / 2 if high else None
        return min(filter(None, (usual, abs(box[-1] - box[0]) / 2)), default=_USUAL_SIZE)

    @property
    def error_size(self) -> float:
        """What an error is a share of."""
        return 1.0 if self.angular else self.size

    @cached_property
    def reach(self) -> float:
        """The distance from the centre within which the targets and the regions lie."""
        boxes = [corners(box) for box in (self.pivot_region, self.pin_region) if box]
        return max([self.size, *(float(np.abs(box - self.centre).max()) for box in boxes)])

    @cached_property
    def guide(self) -> Points:
        """A smooth line through the targets, of shape (intervals, `PIECES` + 1). A function's is input + i·output."""
        from scipy.interpolate import CubicSpline

        if self.between is not None and self.timing is not None:
            line = np.linspace(0, self.timing[-1], len(self.between)) + 1j * self.between
            return np.lib.stride_tricks.sliding_window_view(line, PIECES + 1)[::PIECES].copy()
        knots = self.points if self.traced or self.timing is None else self.timing + 1j * self.outputs
        periodic = self.laps and self.traced
        knots = np.append(knots, knots[0]) if periodic else knots
        chords = np.abs(np.diff(knots if self.traced else knots.real))
        along = np.append(0, np.cumsum(chords + 1e-9 * chords.max()))
        kept = np.append(True, chords > 0)
        spline = CubicSpline(along[kept], knots[kept], bc_type="periodic" if periodic else "not-a-knot")
        return spline(np.linspace(along[:-1], along[1:], PIECES + 1).T)

    def stated_bounds(self) -> list[str]:
        """Return the keys of the bounds that restrict it."""
        return [key for key in BOUNDS if getattr(self, key) and not (key == "full_turn" and self.kind == "swing")]

    def without(self, bound: str) -> "Task":
        """Return the task with one bound lifted."""
        lifted: dict[str, Any] = {bound: {"least_transmission": 0.0, "full_turn": False}.get(bound)}
        return replace(self, **lifted)


def corners(box: Box | None) -> Points:
    """Return a box's four corners, the lowest first and the highest last. No box is the origin."""
    return np.array([complex(x, y) for x in box[0] for y in box[1]] if box else [0j])


def outside(box: Box, places: Points) -> Floats:
    """Return how far each place is outside a box."""
    (left, right), (bottom, top) = box
    return np.abs(places - places.real.clip(left, right) - 1j * places.imag.clip(bottom, top))
