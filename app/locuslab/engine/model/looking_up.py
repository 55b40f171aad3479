"""Record a table's value with CasADi, which has no such operation, so that it still differentiates it.

The value is recorded as its Taylor series about its own arguments. CasADi's operations that no symbol uses stand for
the two things that this needs. A coefficient is `ceil` of the arguments and the table's number, whose derivative CasADi
knows to be zero. A step from an argument is `fmod` of that, whose derivative is one. On the tape, the coefficients
become look-ups and the steps become zero, which leaves just the derivatives that were asked for.
"""

import itertools
from typing import Any, Protocol
from weakref import WeakKeyDictionary, WeakValueDictionary

import casadi

from ..kernels.layout import ADD, DIV, LOOK_UP, MUL, NEG, SQ, SUB, TWICE
from .symbol import Symbol, expression_of, guards_of


class Table(Protocol):
    """What a recording needs of a function of two arguments."""

    @property
    def packed(self) -> Any: ...

    def slope(self, axis: int) -> "Table | None": ...


MARKERS = casadi.OP_CEIL, casadi.OP_REMAINDER, casadi.OP_COPYSIGN, casadi.OP_FMOD

_ORDER = 4  # enough for the Jacobian of a system that is deflated three times
_COUNT = itertools.count(2)
_numbers: WeakKeyDictionary[Table, int] = WeakKeyDictionary()
_tables: WeakValueDictionary[int, Table] = WeakValueDictionary()

Code = list[tuple[int, int, int, int]]


def looked_up(table: Table, first: Any, second: Any) -> Symbol:
    """Return the symbol for a table's value. The caller holds the lock of recording."""
    if table not in _numbers:
        _numbers[table] = next(_COUNT)
        _tables[_numbers[table]] = table
    arguments = [expression_of(each) for each in (first, second)]
    place = casadi.SX.binary(casadi.OP_REMAINDER, *arguments)
    down, across = (casadi.fmod(each, 1) if not each.is_constant() else casadi.SX(0) for each in arguments)
    value = casadi.SX(0)
    for i in range(_ORDER, -1, -1):
        row = casadi.SX(0)
        for j in range(_ORDER - i, -1, -1):
            number = (_numbers[table] * (_ORDER + 1) + i) * (_ORDER + 1) + j
            row = casadi.ceil(casadi.SX.binary(casadi.OP_COPYSIGN, casadi.SX(number), place)) + row * across / (j + 1)
        value = row + value * down / (i + 1)
    return Symbol(value, guards_of(first) | guards_of(second))


def _derivative(number: int) -> Table | None:
    rest, j = divmod(number, _ORDER + 1)
    rest, i = divmod(rest, _ORDER + 1)
    table: Table | None = _tables[rest]
    for axis in [0] * i + [1] * j:
        table = table and table.slope(axis)
    return table


def _vanishes(operation: int, left_is_zero: bool, right_is_zero: bool) -> bool:
    return (left_is_zero and operation in (MUL, DIV, NEG, SQ, TWICE)) or (right_is_zero and operation == MUL)


def resolved(code: Code, slots: list[int], registers: list[float]) -> tuple[Code, list[int], dict[int, Table]]:
    """Turn the markers of a tape, which have CasADi's codes negated, into look-ups.

    Return the code and the slots without all that is zero or not needed, and each table by its operation.
    """
    zero, same, marked, folded = len(registers), dict[int, int](), dict[int, tuple[int, int]](), []
    registers.append(0.0)
    for operation, result, *operands in code:
        left, right = (same.get(each, each) for each in operands)
        if operation in (-casadi.OP_REMAINDER, -casadi.OP_COPYSIGN):
            marked[result] = left, right
        elif operation == -casadi.OP_FMOD or _vanishes(operation, left == zero, right == zero):
            same[result] = zero
        elif right == zero and operation in (ADD, SUB):
            same[result] = left
        elif left == zero and operation == ADD:
            same[result] = right
        elif operation == -casadi.OP_CEIL:
            number, place = marked[left]
            folded.append((-int(registers[number]), result, *marked[place]))
        else:
            folded.append((operation, result, left, right))
    slots = [same.get(slot, slot) for slot in slots]
    needed, kept, tables, operations, end = set(slots), [], {}, dict[int, int](), LOOK_UP
    for operation, result, left, right in reversed(folded):
        if result not in needed:
            continue
        if operation < 0 and operation not in operations:
            if (table := _derivative(-operation)) is None:
                continue  # its register stays zero
            operations[operation], tables[end], end = end, table, end + len(table.packed)
        needed.update((left, right))
        kept.append((operations.get(operation, operation), result, left, right))
    return kept[::-1], slots, tables
