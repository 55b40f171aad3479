"""Add the loads that grow with the sizes of other forces: friction, and what parts a gear's teeth."""

from collections.abc import Hashable, Sequence

import numpy as np

from locuslab.plugin import Floats, mechanics, solve_norms

from .balance import Responses


def with_dependents(found: Responses, sources: Sequence[Hashable]) -> tuple[Floats, np.ndarray]:
    """Return the (poses, forces) of the first case with the dependent ones added, and the poses that friction locks.

    The dependent cases are the last, one for each of the `sources`, and each acts as many times as its source is
    large. A force is NaN if it is not determined, or hangs on one that is not.
    """
    values, known = found.values[:, 0], found.determined
    if not sources:
        return np.where(known, values, np.nan), np.zeros(len(values), bool)
    xs = [found.columns[source] for source in sources]
    ys = [found.columns.get(("y", source), x) for source, x in zip(sources, xs)]
    effects, cases = found.values[:, -len(sources) :], np.array([0, *range(-len(sources), 0)])
    vectors = found.values[:, cases[:, None, None], np.transpose([xs, ys])]
    vectors[:, :, np.equal(xs, ys), 1] = 0
    sizes = solve_norms(vectors)
    locked = np.isnan(sizes[:, 0]) & np.isfinite(values).all(axis=1)
    for _ in range(0 if known.all() else len(sources)):
        loose = ~(known[:, xs] & known[:, ys])
        known = known & ~(loose[..., None] & (np.abs(effects) > mechanics.RANK_TOLERANCE)).any(axis=1)
    return np.where(known, values + np.einsum("pj,pji->pi", sizes, effects), np.nan), locked
