"""The slope along a branch of a quantity that has no formula, from its values at solved points close by."""

from collections.abc import Callable
from typing import Any

import numpy as np

from locuslab.engine import Branch, Floats, Points
from locuslab.engine.functions.jets import Jet

_STEP = 4e-5  # of the branch's length
_BENT = 0.02  # two neighbouring chords whose slopes differ by this share may span a jump or a kink


def slopes(read: Callable[[Points], Any], branch: Branch, jet: Jet, arcs: Floats, values: Floats) -> Floats:
    """Return the derivative by a jet's parameter at its points, which have these `arcs` and `values`.

    It is that of a parabola through three points. Beside an end, a jump or a kink they all lie on the smoother side, so
    that a jump, as where friction reverses, is not taken for a steep slope.
    """

    def chords(steps: int, chosen: Any) -> Floats:
        """Return the runs and the slopes of the chords to the points so many steps before and after."""
        places = np.add.outer(np.array([-steps, steps]) * _STEP * branch.length, arcs[chosen])
        beside = branch.at_lengths(places.ravel().clip(0, branch.length))
        runs = jet.parameter_at(beside.points.reshape(*places.shape, -1), chosen)
        rises = np.broadcast_to(read(beside), places.size).reshape(places.shape) - values[chosen]
        return np.array([runs, np.where((places >= 0) & (places <= branch.length), rises / runs, np.nan)])

    with np.errstate(all="ignore"):
        near = chords(1, slice(None))
        found, bends = _parabola(near[:, 0], near[:, 1])
        if (doubtful := ~(np.abs(near[1, 1] - near[1, 0]) <= _BENT * np.abs(found))).any():
            sides, side_bends = _parabola(near[..., doubtful], chords(2, doubtful))
            roughness = np.abs(np.vstack([bends[doubtful] / 2, side_bends]))  # the middle is preferred
            found[doubtful] = np.choose(np.nan_to_num(roughness, nan=np.inf).argmin(axis=0), [found[doubtful], *sides])
    return found


def _parabola(one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """Return the slope and the bend, where two chords start, of the parabola through their ends."""
    bend = (other[1] - one[1]) / (other[0] - one[0])
    return one[1] - bend * one[0], bend
