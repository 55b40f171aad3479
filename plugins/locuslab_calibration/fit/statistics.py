"""How far a least-squares fit can be trusted, from its weighted errors and their Jacobian."""

import numpy as np

from locuslab.plugin import Floats

CONFIDENCE = 0.95

_FALSE_ALARMS = 0.005  # the chance that a table with no outlier is said to have one
_MOST_OUTLIERS = 50


def coverage_factor(freedoms: int | None) -> float:
    """Return the standard errors to either side of an interval: Student's t, or normal with no freedoms given."""
    from scipy.special import ndtri, stdtrit

    return float(stdtrit(freedoms, (1 + CONFIDENCE) / 2) if freedoms else ndtri((1 + CONFIDENCE) / 2))


def chance_of(squares: float, freedoms: int) -> float:
    """Return the probability that the stated noise alone leaves a sum of squares so large."""
    from scipy.special import chdtrc

    return float(chdtrc(freedoms, squares))


def telling_ratio(freedoms: int) -> float:
    """By how many times two sums of squares must differ for chance to do that only once in a hundred."""
    from scipy.special import fdtri

    return max(float(fdtri(freedoms, freedoms, 0.99)), 2.0) if freedoms > 0 else 1e9


def left_over(rows: Floats, errors: Floats) -> float:
    """Return the standard deviation of the errors that no step along the columns of `rows` removes."""
    step, _, rank, _ = np.linalg.lstsq(rows, errors, rcond=1e-8)
    return float(np.linalg.norm(errors - rows @ step) / np.sqrt(max(len(rows) - int(rank), 1)))


def outliers(errors: Floats, jacobian: Floats, counts: Floats, floor: float) -> list[int]:
    """The readings that miss by more than the others explain. Each has its `counts` of independent rows.

    The worst is taken out in turn, and the linearised fit made again, so that one cannot hide another. The Jacobian has
    full rank. An error below the `floor` is rounding.
    """
    from scipy.special import fdtrc

    (count, rows, rank), worst, sure = jacobian.shape, [], 0
    kept, freedoms = np.ones(count, bool), int(counts.sum()) - rank
    for _ in range(min(max(int(freedoms / counts.max()) // 4, 1), _MOST_OUTLIERS) if rank else 0):
        basis = np.linalg.qr((jacobian * kept[:, None, None]).reshape(count * rows, rank)).Q
        flat = (errors * kept[:, None]).ravel()
        misses, own = (flat - basis @ (basis.T @ flat)).reshape(count, rows, 1), basis.reshape(count, rows, rank)
        # By how much the sum of squares falls without each. One that alone sees a direction cannot be checked.
        free = (1 + 1e-9) * np.eye(rows) - own @ own.mT
        alone = (misses * (misses / free if rows == 1 else np.linalg.solve(free, misses))).sum(axis=(1, 2))
        index = int((alone / counts).argmax())
        freedoms -= int(counts[index])
        if freedoms < 1 or np.linalg.norm(misses[index]) < floor:
            break
        others = max((misses**2).sum() - alone[index], 1e-30 * alone[index]) / freedoms
        worst.append(index)
        if fdtrc(counts[index], freedoms, alone[index] / counts[index] / others) * kept.sum() < _FALSE_ALARMS:
            sure = len(worst)
        elif len(worst) >= sure + 5:
            break
        kept[index] = False
    return worst[:sure]
