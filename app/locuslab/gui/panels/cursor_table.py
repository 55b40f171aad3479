"""The table of every quantity's value at the cursor. A value is read only when its row is painted."""

import math
from collections.abc import Sequence
from typing import Any

from locuslab.errors import PluginError
from locuslab.host import blaming
from locuslab.plugin import SOLVER_GROUP, Quantity, Row, Table, unit_text
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.study.presentation import Presentation

from ..state.session import Session

TITLE = "At the cursor"


class _Cells(Sequence[Any]):
    """A quantity's label, its value wherever the cursor is now, and its unit."""

    def __init__(self, session: Session, shown: Presentation, quantity: Quantity) -> None:
        self._session, self._shown, self._quantity = session, shown, quantity

    def __len__(self) -> int:
        return 3

    def __getitem__(self, column: Any) -> Any:
        shown, quantity, cursor = self._shown, self._quantity, self._session.cursor
        if column != 1:
            return (quantity.label, None, unit_text(quantity.unit, shown.study.length_unit))[column]
        if cursor is None:
            return math.nan
        try:
            with blaming(shown.study.problem):
                return shown.tidied(quantity, float(quantity.shown(quantity.read(cursor))), cursor)
        except PluginError:  # plotting the quantity says why
            return math.nan


def cursor_table(session: Session, shown: Presentation) -> Table:
    """Return the table, with the user's measures first."""
    quantities = sorted(
        shown.quantities.values(), key=lambda each: (each.group != MEASURES, each.group == SOLVER_GROUP)
    )
    rows = [Row(_Cells(session, shown, each)) for each in quantities if session.cursor]
    return Table(TITLE, ("Quantity", "Value", "Unit"), rows, "There is no curve.", units_by_row=True)
