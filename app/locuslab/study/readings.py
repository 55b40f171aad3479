"""Each quantity along each branch. A large mechanism has hundreds, so only those in use are worked out."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from locuslab.host import blaming
from locuslab.plugin import Floats, Quantity, Result

_MOST_REFINED = 12  # branches


class Readings:
    """The quantities' values along the branches, as `readings[name][branch]`, in the units that people read.

    Each is worked out when it is first read, which may raise `PluginError`.
    """

    def __init__(self, result: Result, quantities: Mapping[str, Quantity], expected: Collection[str]) -> None:
        """Work out the `expected` quantities now, so that the window's thread need not."""
        self._result, self._quantities = result, quantities
        measured = result._measured_curves
        with blaming(result.problem):
            self.points = [
                measured.line(each) if measured and each.index < _MOST_REFINED else each for each in result.branches
            ]
            """The points of each branch at which the values are. A measure may need more than the branch has."""
        self._known = {name: self._read(name) for name in expected if name in quantities}
        self.used: set[str] = set()

    def _read(self, name: str) -> Sequence[Floats]:
        quantity = self._quantities[name]
        with blaming(self._result.problem):
            return [np.asarray(quantity.shown(quantity.read(points)), float) for points in self.points]

    def __getitem__(self, name: str) -> Sequence[Floats]:
        self.used.add(name)
        if name not in self._known:
            self._known[name] = self._read(name)
        return self._known[name]
