"""Add the loads that grow with the sizes of other forces: friction, and what parts a gear's teeth."""

from collections.abc import Hashable, Sequence

import numpy as np

from locuslab.plugin import Floats, mechanics, solve_each

from .balance import Responses

_MOST_ITERATIONS, _SETTLED = 40, 1e-12


def with_dependents(found: Responses, sources: Sequence[Hashable]) -> tuple[Floats, np.ndarray]:
    """Return the (poses, forces) of the first case with the dependent ones added, and the poses that friction locks.

    The dependent cases are the last, one for each of the `sources`. The sizes m of those forces solve m = |F + G·m|.
    With the forces' directions held that is linear, and renewing the directions is Newton's method. A force is NaN if
    it is not determined, or hangs on one that is not.
    """
    values, known = found.values[:, 0], found.determined
    if not sources:
        return np.where(known, values, np.nan), np.zeros(len(values), bool)
    xs = [found.columns[source] for source in sources]
    ys = [found.columns.get(("y", source), x) for source, x in zip(sources, xs)]
    is_vector = np.not_equal(xs, ys)
    effects = found.values[:, -len(sources) :]
    base, gains = (np.nan_to_num(each[..., xs] + 1j * is_vector * each[..., ys]) for each in (values, effects))
    sizes = np.abs(base)
    for _ in range(_MOST_ITERATIONS):
        forces = base + np.einsum("pj,pji->pi", sizes, gains)
        settled = np.abs(np.abs(forces) - sizes).max(axis=1) <= _SETTLED * np.abs(sizes).max(axis=1)
        if settled.all():
            break
        directions = np.exp(-1j * np.angle(forces))
        matrices = np.eye(len(sources)) - (gains * directions[:, None]).real.mT
        sizes = solve_each(matrices, (base * directions).real[..., None])[..., 0]
    for _ in range(0 if known.all() else len(sources)):
        loose = ~(known[:, xs] & known[:, ys])
        known = known & ~(loose[..., None] & (np.abs(effects) > mechanics.RANK_TOLERANCE)).any(axis=1)
    values = values + np.einsum("pj,pji->pi", sizes, effects)
    return np.where(known & settled[:, None], values, np.nan), ~settled
