"""Follow the branches that were found again by an ODE, in place of the predictor-corrector or beside it."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from locuslab.errors import StudyError

from ..control import Control
from ..kernels.layout import ARC, CLOSED, INFO, RESIDUAL, Floats
from ..model.system import System
from .ode import Gains, integrate
from .pieces import TAIL, Piece

MethodName = Literal["corrector", "tangent", "stabilised"]
METHODS: tuple[MethodName, ...] = ("corrector", "tangent", "stabilised")


class Method(NamedTuple):
    """How curves are followed. The gains are those of the stabilised ODE."""

    name: MethodName = "corrector"
    alpha: float = 1.0
    beta: float = 20.0
    compare: bool = False
    """Follow each branch by all three, and keep their residuals."""


class Drift(NamedTuple):
    """One method's residual along a branch, as far as it got."""

    arcs: Floats
    residuals: Floats

    def at(self, arcs: Floats | float) -> Floats:
        """Interpolated between the method's own points, and NaN where it has none."""
        slack = 1e-6 * (self.arcs[-1] - self.arcs[0])
        reached = (self.arcs[0] - slack <= arcs) & (arcs <= self.arcs[-1] + slack)
        return np.where(reached, np.interp(arcs, self.arcs, self.residuals), np.nan)


Comparison = tuple[Mapping[MethodName, Drift], ...]


def by_method(system: System, pieces: list[Piece], method: Method, control: Control) -> tuple[list[Piece], Comparison]:
    """The pieces as the method follows them, and for each the drifts of all methods if they are to be compared."""
    n, m = len(system.ranges), system.program.equations
    if m != n - 1:
        raise StudyError(
            f"the ODE methods need one equation fewer than variables, and here there are {m} for {n}", "solver"
        )
    if any(piece.system.deflated for piece in pieces):
        raise StudyError("the ODE methods cannot follow a curve of tangency, on which the cofactors vanish", "solver")
    if any(piece.system.on_edge for piece in pieces):
        raise StudyError("the ODE methods cannot follow a branch along the edge of a formula's domain", "solver")
    gains = {"tangent": Gains(), "stabilised": Gains(method.alpha, method.beta)}
    followed, comparison = [], []
    for piece in pieces:
        wanted = METHODS if method.compare else (method.name,)
        paths = {name: integrate(piece, gains[name], control) if name in gains else piece for name in wanted}
        shown = paths[method.name]
        if len(shown.data) > 1:
            followed.append(shown)
            comparison += [{name: _drift(path, shown) for name, path in paths.items()}] if method.compare else []
    return followed, tuple(comparison)


def _drift(path: Piece, shown: Piece) -> Drift:
    """On the arc lengths of the piece that is shown. Both start from the same seed."""
    arcs = path.data[:, INFO, ARC] - path.seed_arc + shown.seed_arc
    residuals = np.abs(path.data[:, RESIDUAL, : path.system.stated]).max(axis=1)
    if path.ends[TAIL] == CLOSED and abs(arcs[0]) > 1e-9 * path.length:
        arcs = np.concatenate([arcs - path.length, arcs, arcs + path.length])
        residuals = np.tile(residuals, 3)
    return Drift(arcs, residuals)
