"""Give a residual the same zeros in a form that floats and the search handle better."""

from typing import Any

import casadi

_DEEPEST = 40  # a factor further down in an expression is left in it
_FIRST_LOOK = 10

_Factors = dict[int, Any]  # by `element_hash`


def without_kink(residual: Any) -> Any:
    """Return f for |f|, which has the same zeros but a kink all along them."""
    return residual.dep(0) if residual.is_op(casadi.OP_FABS) else residual


def without_exponentials(residual: Any, x: Any) -> tuple[Any, list[Any]]:
    """Divide a residual by the exponentials of `x` that are factors of all its terms. Return both.

    An exponential is never zero, but in floats it underflows to zero and overflows, and so feigns and hides solutions.
    """
    factoring = _Factoring(x)
    if not factoring.has_candidates(residual):
        return residual, []
    residual, removed = casadi.cse(residual), []
    while factors := factoring.common(residual):
        key, factor = factors.popitem()
        residual = factoring.without(residual, key)
        removed.append(factor)
    return residual, removed


class _Factoring:
    """Finds the exponential factors of an expression. A factor's key is negative where it divides."""

    def __init__(self, x: Any) -> None:
        self._x = x
        self._common: dict[int, tuple[Any, _Factors]] = {}  # with each node, whose hash is its own only while it lives
        self._without: dict[tuple[int, int], Any] = {}

    def _is_exponential(self, node: Any) -> bool:
        if node.is_op(casadi.OP_POW):
            base = node.dep(0)
            may_be_positive = float(base) > 0 if base.is_constant() else not casadi.depends_on(base, self._x)
            return may_be_positive and casadi.depends_on(node.dep(1), self._x)
        return (node.is_op(casadi.OP_EXP) or node.is_op(casadi.OP_COSH)) and casadi.depends_on(node, self._x)

    def has_candidates(self, node: Any, depth: int = 0) -> bool:
        """Tell whether the last term has such a factor. Most residuals need no closer look than this."""
        if depth > _FIRST_LOOK:
            return False
        if self._is_exponential(node):
            return True
        if node.op() in (casadi.OP_ADD, casadi.OP_SUB):
            return self.has_candidates(node.dep(1), depth + 1)
        products = casadi.OP_MUL, casadi.OP_DIV, casadi.OP_NEG, casadi.OP_TWICE, casadi.OP_INV, casadi.OP_SQ
        return node.op() in products and any(self.has_candidates(node.dep(k), depth + 1) for k in range(node.n_dep()))

    def common(self, node: Any, depth: int = 0) -> _Factors:
        """The exponential factors that all of a node's terms have."""
        if node.element_hash() not in self._common:
            self._common[node.element_hash()] = node, self._find_common(node, depth)
        return dict(self._common[node.element_hash()][1])

    def _find_common(self, node: Any, depth: int) -> _Factors:
        if self._is_exponential(node):
            return {node.element_hash(): node}
        operation = node.op() if depth < _DEEPEST else None
        if operation in (casadi.OP_NEG, casadi.OP_TWICE, casadi.OP_SQ):
            return self.common(node.dep(0), depth + 1)
        if operation in (casadi.OP_ADD, casadi.OP_SUB):
            right = self.common(node.dep(1), depth + 1)
            left = self.common(node.dep(0), depth + 1) if right else {}
            return {key: factor for key, factor in right.items() if key in left}
        if operation == casadi.OP_MUL:
            return self.common(node.dep(0), depth + 1) | self.common(node.dep(1), depth + 1)
        if operation in (casadi.OP_DIV, casadi.OP_INV):
            below = {-key: factor for key, factor in self.common(node.dep(node.n_dep() - 1), depth + 1).items()}
            return below | (self.common(node.dep(0), depth + 1) if operation == casadi.OP_DIV else {})
        return {}

    def without(self, node: Any, key: int) -> Any:
        """The node with one of its `common` factors made 1."""
        if (node.element_hash(), key) not in self._without:
            self._without[node.element_hash(), key] = self._take_out(node, key)
        return self._without[node.element_hash(), key]

    def _take_out(self, node: Any, key: int) -> Any:
        if node.element_hash() == key:
            return casadi.SX(1)
        operation, operands = node.op(), [node.dep(k) for k in range(node.n_dep())]
        if operation == casadi.OP_INV:
            return 1 / self.without(operands[0], -key)
        if len(operands) == 1:
            return casadi.SX.unary(operation, self.without(operands[0], key))
        left, right = operands
        if operation in (casadi.OP_ADD, casadi.OP_SUB):
            return casadi.SX.binary(operation, self.without(left, key), self.without(right, key))
        if key in self.common(left):
            return casadi.SX.binary(operation, self.without(left, key), right)
        return casadi.SX.binary(operation, left, self.without(right, key if operation == casadi.OP_MUL else -key))
