"""A value over a plane of two numbers, shown by colour."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..interaction.editing import Changes

MAX_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class HeatMap:
    """The coloured background of a `Figure`, with a cell for each pair of `x` and `y`.

    The pointer reads a cell's value. Raises `ValueError` if the shapes do not fit, or past four million cells.
    """

    x: ArrayLike
    """The centres of the columns: two or more, rising in equal steps, as `numpy.linspace` gives them."""
    y: ArrayLike
    """The centres of the rows, likewise."""
    values: ArrayLike
    """Of shape (len(y), len(x)). NaN marks a cell that is not solved, which is left blank."""
    label: str = ""
    """What the values are, with their unit, such as "Least transmission angle (°)"."""
    categories: Sequence[str] = ()
    """If the values are kinds and not amounts: the name of each. A value is then an index into this list."""
    pick: Callable[[float, float], Changes] | None = None
    """Turn a clicked or dragged place (x, y) into changes of the study. It may refuse by raising `StudyError`."""
    blanks: Mapping[str, ArrayLike] = field(default_factory=dict)
    """For each reason why cells have no value, a mask like `values`. Each reason is drawn in a grey of its own."""

    def __post_init__(self) -> None:
        x, y, values = (np.asarray(each, float) for each in (self.x, self.y, self.values))
        for name, centres in (("x", x), ("y", y)):
            steps = np.diff(centres) if centres.ndim == 1 else np.zeros(0)
            if not (steps.size and 0 < steps[0] < np.inf and np.allclose(steps, steps[0], rtol=1e-4, atol=0)):
                raise ValueError(f"the {name} of a HeatMap must be two or more numbers that rise in equal steps")
        if values.shape != (y.size, x.size):
            raise ValueError(f"the values of a HeatMap must have the shape {(y.size, x.size)}, not {values.shape}")
        if any(np.shape(mask) != values.shape for mask in self.blanks.values()):
            raise ValueError(f"each of a HeatMap's blanks must have the shape of its values, {values.shape}")
        if values.size > MAX_CELLS:
            raise ValueError(f"a HeatMap has at most {MAX_CELLS:,} cells, not {values.size:,}")
        if self.categories and not np.isin(values[~np.isnan(values)], np.arange(len(self.categories))).all():
            raise ValueError(f"with categories, a HeatMap's values must be NaN or from 0 to {len(self.categories) - 1}")
