"""Choose the poses that make an observability index greatest: greedily, and then by exchange from several starts."""

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import Control, Floats

from ..model.observability import INDICES, Observability

Indices = NDArray[np.int64]

_MOST_STARTS = 12
_WORK = 400_000  # sets that one sweep of all the starts may try, times the square of the rank
_MOST_SWEEPS = 20


class PoseSelector:
    """Selects poses from a pool of candidates, by their rows of the identification Jacobian."""

    def __init__(self, rows: Floats, always: Floats, whole: Observability, index: str, control: Control | None) -> None:
        """Take the candidates' `rows`, the rows that are `always` read, and the observability of them all."""
        seen, kept = rows @ whole.seen.T, always @ whole.seen.T
        self._each, self._base = seen.mT @ seen, (kept.mT @ kept).sum(axis=0)
        self._rows_each, self._rows_kept = rows.shape[1], len(always)
        self._rank, self._index, self._control = whole.rank, index, control or Control()

    def _worth(self, grams: Floats, count: int) -> Floats:
        """Return the index of sets of `count` poses, from their Gram matrices. Short sets use the values they have."""
        self._control.check()
        rows = count * self._rows_each + self._rows_kept
        squares = np.linalg.eigvalsh(grams)[..., ::-1][..., : min(rows, self._rank)]
        return INDICES[self._index](np.sqrt(np.maximum(squares, 1e-300)), rows)

    def _gram(self, sets: Indices) -> Floats:
        return self._base + self._each[sets].sum(axis=-3)

    def _best_added(self, sets: Indices) -> tuple[Indices, Floats]:
        """Return for each set the candidate that adds most to it, and the index with that."""
        worths = self._worth(self._gram(sets)[:, None] + self._each, sets.shape[1] + 1)
        np.put_along_axis(worths, sets, -1.0, axis=1)
        return worths.argmax(axis=1), worths.max(axis=1)

    def _without_worst(self, chosen: Indices) -> tuple[Indices, float]:
        worths = self._worth(self._gram(chosen) - self._each[chosen], len(chosen) - 1)
        return np.delete(chosen, worths.argmax()), float(worths.max())

    def greedy(self, count: int) -> Indices:
        """Return one set of `count` candidates, as a row, by adding the best in turn."""
        sets = np.zeros((1, 0), np.int64)
        while sets.shape[1] < count:
            sets = np.column_stack([sets, self._best_added(sets)[0]])
        return sets

    def choose(self, count: int) -> list[int]:
        """Return the sorted indices of the best `count` candidates that the exchanges find."""
        total = len(self._each)
        if count >= total or not self._rank:
            return list(range(min(count, total)))
        starts = min(_MOST_STARTS, _WORK // (count * total * self._rank**2))
        if not starts:
            return sorted(self._added_and_dropped(self.greedy(count)[0]).tolist())
        random = np.random.default_rng(0)
        sets = np.vstack([self.greedy(count), *(random.permutation(total)[:count] for _ in range(starts - 1))])
        worths = self._worth(self._gram(sets), count)
        active = np.arange(starts)
        for _ in range(_MOST_SWEEPS):
            before = worths[active]
            for slot in range(count):
                sets[active, slot], worths[active] = self._best_added(np.delete(sets[active], slot, axis=1))
            active = active[worths[active] > before * (1 + 1e-9)]
            if not len(active):
                break
        return sorted(sets[worths.argmax()].tolist())

    def _added_and_dropped(self, chosen: Indices) -> Indices:
        """Improve a large plan: add the best candidate and drop the worst pose, until they are the same."""
        worth = float(self._worth(self._gram(chosen), len(chosen)))
        for _ in range(len(chosen)):
            other, better = self._without_worst(np.append(chosen, self._best_added(chosen[None])[0]))
            if better <= worth * (1 + 1e-9):
                break
            chosen, worth = other, better
        return chosen

    def growth(self, chosen: list[int], most: int) -> tuple[Indices, Floats]:
        """Return numbers of poses, from the fewest with full rank up to `most`, and the index at each.

        Smaller sets are the plan less its worst poses, and larger ones have the best of the others added.
        """
        self._control = Control()  # this is asked for later, when the solve's may have been cancelled
        fewer, more = np.array(chosen), np.array([chosen])
        least = max(-((self._rows_kept - self._rank) // self._rows_each), 1)
        worths = {len(chosen): float(self._worth(self._gram(fewer), len(chosen)))}
        while len(fewer) > least:
            fewer, worth = self._without_worst(fewer)
            worths[len(fewer)] = worth
        while more.shape[1] < min(most, len(self._each)):
            best, with_best = self._best_added(more)
            more = np.column_stack([more, best])
            worths[more.shape[1]] = float(with_best[0])
        counts = sorted(count for count in worths if count >= least)
        return np.array(counts, np.int64), np.array([worths[count] for count in counts])
