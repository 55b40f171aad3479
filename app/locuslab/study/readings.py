"""Each quantity along each branch. A large mechanism has hundreds, so only those in use are worked out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from locuslab.host import blaming
from locuslab.plugin import Floats, Points, Quantity, Result

_MOST_REFINED = 12  # branches


class _Lines(dict[int, Floats]):
    """One quantity's values, by the index of the branch."""

    def __init__(self, read: Callable[[int], Floats], branches: Iterable[int]) -> None:
        super().__init__({branch: read(branch) for branch in branches})
        self._read = read

    def __missing__(self, branch: int) -> Floats:
        return self.setdefault(branch, self._read(branch))


class Readings:
    """The quantities' values along the branches, as `readings[name][branch]`, in the units that people read.

    Each is worked out when it is first read, which may raise `PluginError`.
    """

    def __init__(
        self, result: Result, quantities: Mapping[str, Quantity], expected: Collection[str], focused: bool = False
    ) -> None:
        """Work out the `expected` quantities now, so that the window's thread need not.

        If the view is `focused` on one branch, that is done only for the first.
        """
        self._result, self._quantities = result, quantities
        self._shown = range(len(result.branches))[: 1 if focused else None]
        measured = result._measured_curves
        with blaming(result.problem):
            self.points = [
                measured.line(each) if measured and each.index < _MOST_REFINED else each for each in result.branches
            ]
            """The points of each branch at which the values are. A measure may need more than the branch has."""
        self._known = {name: self._lines(name) for name in expected if name in quantities}
        self.used: set[str] = set()

    def _lines(self, name: str) -> _Lines:
        return _Lines(partial(_read, self._result, self._quantities[name], self.points), self._shown)

    def __getitem__(self, name: str) -> Mapping[int, Floats]:
        self.used.add(name)
        if name not in self._known:
            self._known[name] = self._lines(name)
        return self._known[name]


def _read(result: Result, quantity: Quantity, points: Sequence[Points], branch: int) -> Floats:
    with blaming(result.problem):
        return np.asarray(quantity.shown(quantity.read(points[branch])), float)
