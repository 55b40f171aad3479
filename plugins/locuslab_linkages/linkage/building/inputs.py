"""A study's inputs: which they are, where they are held, and how far each may go."""

import math

from locuslab.plugin import Values

from ...model import Structure
from .reading import drawn_values, input_of
from .references import is_length

Span = tuple[float, float]


def inputs_of(p: Values, structure: Structure) -> list[str]:
    """Return the input that moves along the curve, and then those that are held.

    They are the ones that the study names, and as many cylinders as there are freedoms to spare.
    """
    named = list(dict.fromkeys(filter(None, (input_of(p), *p.inputs))))
    spare = len(structure.variables) - structure.equations - len(named)
    return [*named, *[name for name in structure.cylinders if name not in named][: max(spare, 0)]]


def from_drawn(p: Values, name: str, position: float) -> float:
    """Return an input's variable at a position from the drawn pose, which for a link is in degrees."""
    return drawn_values(p)[name] + (position if is_length(p, name) else math.radians(position))


def position_of(p: Values, name: str, value: float) -> float:
    """Return the position from the drawn pose at which an input's variable has a value."""
    change = value - drawn_values(p)[name]
    return change if is_length(p, name) else math.degrees(change)


def cylinder_travel(p: Values, name: str) -> Span | None:
    """Return a cylinder's closed and its open length, if it has any. Unless that is stated, it is drawn closed."""
    cylinder = p.cylinders[name]
    if cylinder.stroke is None:
        return None
    closed = cylinder.closed or drawn_values(p)[name]
    return closed, closed + cylinder.stroke


def limits_of(p: Values, name: str) -> Span | None:
    """Return the least and the greatest value of an input's variable, or None if nothing limits it.

    The stroke limits the input that moves, `[limits]` any input, and its own travel a cylinder. If they have nothing in
    common, the first of those counts.
    """
    stated = [p.stroke if name == input_of(p) else None, vars(p.limits).get(name)]
    spans = [(from_drawn(p, name, min(each)), from_drawn(p, name, max(each))) for each in stated if each]
    spans += filter(None, [cylinder_travel(p, name) if name in p.cylinders else None])
    if not spans:
        return None
    low, high = max(span[0] for span in spans), min(span[1] for span in spans)
    return (low, high) if high - low > 1e-9 * (spans[0][1] - spans[0][0]) else spans[0]


def held_value(p: Values, name: str) -> float:
    """Return the variable of an input where `[inputs]` puts it, within its limits."""
    low, high = limits_of(p, name) or (-math.inf, math.inf)
    return min(max(from_drawn(p, name, vars(p.inputs).get(name, 0.0)), low), high)
