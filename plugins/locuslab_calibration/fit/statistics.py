"""How far a least-squares fit can be trusted, from its weighted errors and their Jacobian."""

import numpy as np

from locuslab.plugin import Floats

CONFIDENCE = 0.95

_FALSE_ALARMS = 0.005  # the chance that a table with no outlier is said to have one
_MOST_OUTLIERS = 50


def coverage_factor(freedoms: int | None) -> float:
    """Standard errors to either side of an interval: Student's t, or the normal one where the noise is given."""
    from scipy.special import ndtri, stdtrit

    return float(stdtrit(freedoms, (1 + CONFIDENCE) / 2) if freedoms else ndtri((1 + CONFIDENCE) / 2))


def chance_of(squares: float, freedoms: int) -> float:
    """That the stated noise alone leaves a sum of squares so large."""
    from scipy.special import chdtrc

    return float(chdtrc(freedoms, squares))


def telling_ratio(freedoms: int) -> float:
    """By how many times two sums of squares must differ for chance to do that only once in a hundred."""
    from scipy.special import fdtri

    return max(float(fdtri(freedoms, freedoms, 0.99)), 2.0) if freedoms > 0 else 1e9


def outliers(errors: Floats, jacobian: Floats, counts: Floats, floor: float) -> list[int]:
    """The readings that miss by more than the others explain. Each has its `counts` of independent rows.

    The worst is taken out in turn, and the linearised fit made again, so that one cannot hide another. The Jacobian has
    full rank. An error below the `floor` is rounding.
    """
    from scipy.special import fdtrc

    kept, worst, sure = np.ones(len(errors), bool), [], 0
    freedoms = int(counts.sum()) - jacobian.shape[2]
    for _ in range(min(max(int(freedoms / counts.max()) // 4, 1), _MOST_OUTLIERS)):
        basis = np.linalg.qr((jacobian * kept[:, None, None]).reshape(-1, jacobian.shape[2])).Q
        flat = (errors * kept[:, None]).ravel()
        squares = ((flat - basis @ (basis.T @ flat)).reshape(errors.shape) ** 2).sum(axis=1)
        leverage = (basis**2).reshape(len(errors), -1).sum(axis=1) / counts
        alone = np.where(kept & (leverage < 1 - 1e-9), squares / np.maximum(1 - leverage, 1e-9), 0.0)
        index = int((alone / counts).argmax())
        freedoms -= int(counts[index])
        if freedoms < 1 or squares[index] < floor**2:
            break
        others = max(squares.sum() - alone[index], 1e-300) / freedoms
        worst.append(index)
        if fdtrc(counts[index], freedoms, alone[index] / counts[index] / others) * kept.sum() < _FALSE_ALARMS:
            sure = len(worst)
        elif len(worst) >= sure + 5:
            break
        kept[index] = False
    return worst[:sure]
