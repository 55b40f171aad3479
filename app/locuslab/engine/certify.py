"""From zones that are proved to hold one root each to the roots themselves."""

import numpy as np

from .enclosure import centres
from .kernels.layout import Floats
from .sampling import is_inside
from .search import Proved
from .singular import rounding, settle, weights_near
from .space import TOUCHING, Space, gather
from .system import System


def certify(system: System, proved: Proved, fixed: int = -1) -> tuple[Floats, Floats]:
    """The roots inside the walls, each once; and the boxes whose root could not be confirmed.

    Of redundant equations only a subset was proved, and the rest must hold too.
    """
    places = centres(proved.zones)
    if not len(places):
        return places, proved.boxes
    if fixed >= 0:
        places[:, fixed] = proved.boxes[:, fixed, 0]
    places, solved = settle(system, places, weights_near(system, places), fixed)
    slack = (0.1 * TOUCHING + 100 * rounding(system, places))[:, None] * system.scales
    solved &= ((proved.zones[..., 0] - slack <= places) & (places <= proved.zones[..., 1] + slack)).all(axis=1)
    roots = places[solved & is_inside(system, places, 1e-12 + 10 * float(rounding(system, places).max()))]
    return roots[distinct(system, roots, TOUCHING)], proved.boxes[~solved]


def distinct(system: System, places: Floats, within: float) -> list[int]:
    """The index of the first of each group of places that are so near in space."""
    return np.unique(gather(Space(system).at(places), within)).tolist() if len(places) else []
