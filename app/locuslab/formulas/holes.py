"""Fill the holes of quotients such as x/(1 - exp(-x)) and sin(x)/x, which are 0/0 at a point but smooth through it.

Intervals can prove nothing near such a point, and floats lose their digits there. So the factor that vanishes is
written as u·exprel(u) or u·sinc(u), and u is cancelled against a multiple of it on the quotient's other side.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from .functions import SINC
from .graph import LITERAL, NUMBER, Step

_CONSTANT = -1  # the key of a sum's constant term
_DEEPEST = 12  # operations that are looked through
_EXACT = 2**53

_Sum = dict[int, Fraction]
_Factor = tuple[int, int]  # a step, and its power of 1 or -1


class Filled(NamedTuple):
    """A quotient without its hole: a formula, and the step that each of its names stands for."""

    text: str
    steps: dict[str, int]


def filled(steps: Sequence[Step], numerator: int, denominator: int) -> Filled | None:
    """Return the quotient of two steps with one hole filled, or None if it has none that is known."""
    factors = [*_factors(steps, numerator, 1), *_factors(steps, denominator, -1)]
    for hole in factors:
        if not (vanishing := _vanishing(steps, hole[0])):
            continue
        scale, smooth, argument = vanishing
        inner = _factors(steps, argument, 1)
        for outer, own in itertools.product(factors, inner):
            if outer[1] == -hole[1] and own[1] == 1 and (ratio := _ratio(steps, own[0], outer[0])):
                rest = _without(factors, hole, outer) + [
                    (step, power * hole[1]) for step, power in _without(inner, own)
                ]
                number = (scale * ratio) ** hole[1]
                if max(abs(number.numerator), number.denominator) < _EXACT:
                    terms = "".join(f"{'*' if power > 0 else '/'}f{k}" for k, (_, power) in enumerate(rest))
                    names = {f"f{k}": step for k, (step, _) in enumerate(rest)}
                    return Filled(f"({number}){terms}{'*' if hole[1] > 0 else '/'}({smooth})", names | {"x": argument})
    return None


def _without(factors: list[_Factor], *taken: _Factor) -> list[_Factor]:
    left = list(factors)
    for factor in taken:
        left.remove(factor)
    return left


def _factors(steps: Sequence[Step], index: int, power: int, depth: int = _DEEPEST) -> list[_Factor]:
    operation, operands, _ = steps[index]
    if operation not in ("*", "/") or not depth:
        return [(index, power)]
    second = power if operation == "*" else -power
    return [*_factors(steps, operands[0], power, depth - 1), *_factors(steps, operands[1], second, depth - 1)]


def _vanishing(steps: Sequence[Step], index: int) -> tuple[Fraction, str, int] | None:
    """If a step is c·x·g(x) for a known g that is 1 at zero, return c, the formula of g, and the step of x."""
    terms = _sum(steps, index)
    constant = terms.pop(_CONSTANT, 0)
    if len(terms) != 1:
        return None
    [(step, scale)] = terms.items()
    operation, operands, _ = steps[step]
    if (operation, constant) in (("exp", -scale), ("expm1", 0)):
        return scale, "exprel(x)", operands[0]
    return (scale, SINC, operands[0]) if (operation, constant) == ("sin", 0) else None


def _ratio(steps: Sequence[Step], first: int, second: int) -> Fraction | None:
    """Return the number by which one step is a multiple of another that is no constant, if there is one."""
    above, below = _sum(steps, first), _sum(steps, second)
    ratios = {above[key] / below[key] for key in above} if above.keys() == below.keys() else set()
    return ratios.pop() if len(ratios) == 1 and above.keys() - {_CONSTANT} else None


def _sum(steps: Sequence[Step], index: int, depth: int = _DEEPEST) -> _Sum:
    """Write a step as a sum of multiples of others, with its numbers as the decimals that were typed."""
    operation, operands, value = steps[index]
    if operation in (NUMBER, LITERAL):
        return {_CONSTANT: Fraction(repr(value))} if value else {}
    if operation not in ("+", "-", "-a", "*", "/") or not depth:
        return {index: Fraction(1)}
    parts = [_sum(steps, operand, depth - 1) for operand in operands]
    numbers = [part.get(_CONSTANT) if len(part) == 1 else None for part in parts]
    if operation in ("+", "-", "-a"):
        weighted = list(zip(parts, map(Fraction, {"+": (1, 1), "-": (1, -1), "-a": (-1,)}[operation])))
    elif numbers[1]:
        weighted = [(parts[0], numbers[1] if operation == "*" else 1 / numbers[1])]
    elif numbers[0] and operation == "*":
        weighted = [(parts[1], numbers[0])]
    else:
        return {index: Fraction(1)}
    total: _Sum = defaultdict(Fraction)
    for part, weight in weighted:
        for key, share in part.items():
            total[key] += weight * share
    return {key: share for key, share in total.items() if share}
