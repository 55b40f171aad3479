"""Work out the units of measures from their formulas, where those leave no doubt."""

from collections import Counter
from collections.abc import Callable, Sequence

from .graph import NUMBER, Step
from .measures import DRAWN, INPUT, Input

Powers = frozenset[tuple[str, float]] | None
"""The power of each unit in a product of units, or None if the unit is not known."""

_ALIKE = ("+", "-", "-a", "abs", "min", "max", "hypot", DRAWN)
_ARCS = ("asin", "acos", "atan", "atan2")
_PURE = ("sin", "cos", "tan", "sign")
_SUPERSCRIPTS = {1: "", 2: "²", 3: "³"}


def powers_of(steps: Sequence[Step], unit_of: Callable[[Input], str], angle: str) -> list[Powers]:
    """Return the unit of each step. `unit_of` gives an input's, or "" if it has none, and `angle` is that of angles.

    A bare number or a parameter may be a conversion factor, so a product with one has no known unit. Halving is the
    exception, since that is how people write a mean.
    """
    found: list[Powers] = []
    for step in steps:
        operands = [found[each] for each in step.operands]
        last = steps[step.operands[-1]] if step.operands else step
        number = last.value if last.operation == NUMBER else None
        powers: Powers = None
        if step.operation == INPUT:
            powers = frozenset({(unit, 1.0)}) if (unit := unit_of(step.value)) else None
        elif step.operation in _ALIKE or step.operation == "?":
            powers = _common(step, steps, operands)
        elif step.operation in _ARCS or step.operation in _PURE:
            powers = frozenset({(angle, 1.0)} if step.operation in _ARCS else ())
        elif step.operation == "/" and number == 2:
            powers = operands[0]
        elif step.operation in ("*", "/"):
            powers = _product((operands[0], 1), (operands[1], 1 if step.operation == "*" else -1))
        elif exponent := {"sqrt": 0.5, "^": number}.get(step.operation):
            powers = _product((operands[0], exponent))
        found.append(powers)
    return found


def _common(step: Step, steps: Sequence[Step], operands: list[Powers]) -> Powers:
    """Return the unit of a sum. A term that is only a number or a parameter takes that of the others."""
    pairs = list(zip(step.operands, operands))[step.operation == "?" :]
    units = {powers for index, powers in pairs if steps[index].operands or steps[index].operation == INPUT}
    return units.pop() if len(units) == 1 else None


def _product(*factors: tuple[Powers, float]) -> Powers:
    total: Counter[str] = Counter()
    for powers, exponent in factors:
        if powers is None:
            return None
        total.update({unit: power * exponent for unit, power in powers})
    return frozenset((unit, float(power)) for unit, power in total.items() if power)


def unit_in_words(powers: Powers) -> str:
    """Write a unit, such as "mm/rad". It is "" if there is none, or it is not known or cannot be written simply."""
    if not powers or any(
        abs(power) not in _SUPERSCRIPTS or ("/" in unit and len(powers) > 1) or (power != 1 and {*unit} & {*"/ "})
        for unit, power in powers
    ):
        return ""
    above, below = (
        [unit + _SUPERSCRIPTS[round(abs(power))] for unit, power in sorted(powers) if power * sign > 0]
        for sign in (1, -1)
    )
    return "/".join([" ".join(above) or "1", *below])
