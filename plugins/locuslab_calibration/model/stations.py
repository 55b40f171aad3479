"""Something to measure, a pose or a limit, and what became of it."""

from typing import NamedTuple

from locuslab.plugin import Floats, Point

POSE, OUTPUT_LIMIT, INPUT_LIMIT = "pose", "output limit", "input limit"
UNREACHABLE, OTHER_CIRCUIT, MARGIN, NOT_REACHED = "unreachable", "other circuit", "margin", "not reached"


class Station(NamedTuple):
    """A pose or a limit to measure. Once tried on a mechanism, it has a place or a reason for having none."""

    inputs: tuple[float, ...]
    side: int = 0
    """The index of its side of the dead points, counted along the circuit from the drawn side."""
    kind: str = POSE
    encoder: int = 0
    """For a limit: the index of the encoder that reads it, among the model's roles."""
    sense: int = 0
    """For a limit: 1 at a greatest value, and -1 at a least."""
    place: Floats | None = None
    point: Point | None = None
    reason: str = ""
    """Why it is refused, if it is."""
    detail: str = ""

    def refused(self, reason: str, detail: str) -> "Station":
        """Return this station as one that cannot be measured."""
        return self._replace(place=None, point=None, reason=reason, detail=detail)
