"""Choose which of the parameters varies."""

from functools import partial
from typing import Any

from locuslab.plugin import Added, Changes, CurveResult, Point, Row, Table, Values, Variable, round_up

from ..ranges import stored_range, variable_of
from .rates import followers, parameters_of, states_of, varied


def range_round(value: float) -> Variable:
    """Return a range in which to vary a parameter that has this value."""
    reach = round_up(2.5 * abs(value)) if value else 1.0
    return Variable(0 if value > 0 else -reach, 0 if value < 0 else reach)


def _exchange(p: Values, name: str, point: Point | None) -> Changes:
    """Return the changes that make a parameter vary. The one that varied keeps its value at a point."""
    parameters, old = parameters_of(p), varied(p)
    is_second = p.second is not None and p.second.name == name
    span = variable_of(p.second.range) if is_second else range_round(parameters[name])
    changes: dict[str, Any] = {f"parameters.{name}": None, f"variables.{name}": Added(stored_range(span))}
    for follower, formula in followers(parameters, name).items():
        changes |= {f"parameters.{follower}": None, f"definitions.{follower}": Added(formula)}
    if old:
        own = variable_of(p.variables[old])
        value = float(f"{point[old] if point else own.at_share(0.5):.4g}")
        changes |= {f"variables.{old}": None, f"parameters.{old}": Added(value)}
        if is_second:
            changes["second"] = None if own.periodic else {"name": old, "range": stored_range(own)}
    if p.second is not None and p.second.name in followers(parameters, name):
        changes["second"] = None
    start = {each: float(f"{point[each]:.6g}") for each in states_of(p)} | {name: parameters[name]} if point else None
    axes = [name if each == old else each for each in p.axes] if p.axes else None
    return changes | {"start": start, "axes": axes, "watch": None}


def table(result: CurveResult) -> Table:
    """Tabulate the parameters, each with a button that makes it the one that varies."""
    p = result.settings
    rows = [
        Row((name, float(value)), changes=_exchange(p, name, None), changes_at=partial(_exchange, p, name))
        for name, value in parameters_of(p).items()
    ]
    note = f"{varied(p)} then keeps the value that it has at the cursor." if varied(p) else ""
    empty = "Give a number in the equations a name, under Parameters."
    return Table("Vary", ("Parameter", "Value"), rows, empty, verb="Vary", note=note, units_by_row=True)
