"""Choose which of the parameters varies."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from locuslab.plugin import Added, Changes, CurveResult, Expression, Point, Row, Table, Values, Variable, round_up

from ..ranges import stored_range, variable_of
from .analysis import unused
from .rates import Rate, followers, parameters_of, states_of, varied


def _is_needed(p: Values, name: str) -> bool:
    """Tell whether some rate vanishes or is undefined everywhere when a parameter is zero, as with a rate constant."""

    def without(formula: Expression) -> Expression:
        return replace(
            formula, values=tuple(value * (own != name) for own, value in zip(formula.names, formula.values))
        )

    places = [variable_of(p.variables[each]).at_share(0.37 + 0.5 / (k + 2)) for k, each in enumerate(p.variables)]
    parts = (part for rate in p.equations if isinstance(rate, Rate) for part in (rate.formula, rate.factor) if part)
    return not all(0 < abs(without(part)(*places)) < math.inf for part in parts)


def range_round(p: Values, name: str) -> Variable:
    """Return a range in which to vary a parameter. It goes down to zero, unless that leaves no model."""
    if not (value := parameters_of(p)[name]):
        return Variable(-1, 1)
    near, far = round_up(abs(value) / 20) * _is_needed(p, name), round_up(2.5 * abs(value))
    return Variable(near, far) if value > 0 else Variable(-far, -near + 0.0)


def _exchange(p: Values, name: str, point: Point | None) -> Changes:
    """Return the changes that make a parameter vary. The one that varied keeps its value, if it is used."""
    parameters, old = parameters_of(p), varied(p)
    is_second = p.second is not None and p.second.name == name
    span = variable_of(p.second.range) if is_second else range_round(p, name)
    changes: dict[str, Any] = {f"parameters.{name}": None, f"variables.{name}": Added(stored_range(span))}
    for follower, formula in followers(parameters, name).items():
        changes |= {f"parameters.{follower}": None, f"definitions.{follower}": Added(formula)}
    if old in unused(p):
        changes |= {f"variables.{old}": None, **({"second": None} if is_second else {})}
    elif old:
        own = variable_of(p.variables[old])
        value = point[old] if point else own.at_share(0.5)
        value = float(f"{value:.{4 + max(math.ceil(math.log10(abs(value) / (own.high - own.low) or 1)), 0)}g}")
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
    is_kept = varied(p) and varied(p) not in unused(p)
    note = f"{varied(p)} then keeps the value that it has at the cursor." if is_kept else ""
    empty = "Give a number in the equations a name, under Parameters."
    return Table("Vary", ("Parameter", "Value"), rows, empty, verb="Vary", note=note, units_by_row=True)
