"""The band in which a joint's path can lie when every dimension may be off by its tolerance.

It is the worst case to first order. Each dimension moves each pose by the shortest change of the variables that closes
the loops again, and the moves of the joint across its path add up in size.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats

from ..model import Kinematics, PlanarVectors, adjustable

_LINEAR = 0.2  # radians or sizes. Where the variables would change by more, first order says nothing
_SHARP_TURN = 0.3  # radians between neighbouring points


class Band(NamedTuple):
    """How far the tolerances can move one joint from its path."""

    polygons: list[Floats]
    widths: Floats
    """At each of the branch's points, to either side. NaN where the tolerances can change the motion altogether."""


class PathDeviations:
    """The first-order effect of the dimensions' tolerances on the traced paths."""

    def __init__(self, kinematics: Kinematics, branch: Branch, tolerances: Mapping[str, float]) -> None:
        x, scales, names = branch.points, kinematics.scales, list(tolerances)
        sizes = np.array(list(tolerances.values()))[:, None, None]
        inverse = np.linalg.pinv(kinematics.scaled_jacobian(x), rtol=1e-9)
        rates = -(inverse @ kinematics.residuals_by_dimensions(x, names)[..., None])[..., 0]
        changes = np.abs(sizes * rates).sum(axis=0)
        self.linear = (changes.max(axis=1) < _LINEAR) & all(adjustable(kinematics, x[::20], names))
        """For each point of the branch, whether first order describes what the tolerances can do."""
        self._names = kinematics.structure.joints
        self._moves = np.moveaxis(sizes * kinematics.joints_by_dimensions(x, names, rates * scales), 0, -1)
        self._paths, self._ways = kinematics.joints(x), kinematics.velocities(x, branch.directions)

    def band(self, joint: str) -> Band:
        column = self._names.index(joint)
        path, moves = self._paths[:, column], self._moves[:, column]
        normals = 1j * np.exp(1j * np.angle(self._ways[:, column]))
        widths = np.where(self.linear, np.abs((moves * normals.conj()[:, None]).real).sum(axis=1), np.nan)
        left, right = path + widths * normals, path - widths * normals
        smooth = np.abs(np.angle(normals[1:] * normals[:-1].conj())) < _SHARP_TURN
        known = self.linear[1:] & self.linear[:-1]
        polygons = list(np.column_stack([right[:-1], right[1:], left[1:], left[:-1]])[smooth & known])
        for k in np.flatnonzero(~smooth & known):  # at a cusp the band reaches beyond the path's tip
            polygons.append(_zonotope((path[k] + path[k + 1]) / 2, np.append(moves[k], (path[k + 1] - path[k]) / 2)))
        return Band([np.column_stack([each.real, each.imag]) for each in polygons], widths)


def _zonotope(centre: complex, vectors: PlanarVectors) -> PlanarVectors:
    """The corners, anticlockwise, of all sums of the vectors with factors from -1 to 1."""
    edges = np.concatenate([vectors, -vectors])
    corners = np.cumsum(2 * edges[np.argsort(np.angle(edges))])
    return centre + corners - corners.mean()
