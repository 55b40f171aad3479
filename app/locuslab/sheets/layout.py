"""What a sheet's markup says that its values do not."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Layout:
    """What a sheet's markup says beyond its values. Rows count from 1 and columns from 0."""

    rows: Sequence[int] = ()
    """The sheet's number for each row that calamine is given. Empty if that is not known."""
    columns: Sequence[int] = ()
    """The sheet's index for each column that calamine is given. Empty if that is not known."""
    hidden_rows: set[int] = field(default_factory=set)
    faults: dict[int, dict[int, str]] = field(default_factory=dict)
    """By row and column, the text of each error and of each formula with no value.

    calamine gives a blank for such a cell, which would pass for a pose that the machine refused.
    """
