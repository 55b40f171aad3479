"""Take a study to SI units, in which its loads are worked out."""

from typing import Any

from locuslab.plugin import Values

from ..model.chain import PRISMATIC
from ..model.parts import joint_types


def in_si(p: Values, metres: float) -> Values:
    """Return the settings with every length in metres, from a unit that has so many."""
    slides = [name for name, kind in joint_types(p).items() if kind == PRISMATIC]

    def scaled(table: str, **powers: int) -> tuple[Values, ...]:
        def times(value: Any, power: int) -> Any:
            return (
                tuple(each * metres**power for each in value)
                if isinstance(value, tuple)
                else value and value * metres**power
            )

        return tuple(Values(vars(row) | {key: times(row[key], powers[key]) for key in powers}) for row in p[table])

    tables = {
        "bodies": scaled("bodies", com=1, inertia=2, products=2),
        **{table: scaled(table, at=1) for table in ("joints", "points", "loads")},
        "springs": scaled("springs", stiffness=-1, free_length=1, damping=-1),
        "couplings": tuple(
            Values(vars(row) | {"ratio": row.ratio * metres ** ((row.joints[1] in slides) - (row.joints[0] in slides))})
            for row in p.couplings
        ),
    }
    return Values(vars(p) | tables)
