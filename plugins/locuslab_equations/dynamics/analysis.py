"""What differential equations add to a result's fields and words."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

from locuslab.plugin import CurveResult, Merit, StudyError, Values, counted, listed, plain

from ..ranges import variable_of
from .loci import MOST_STATES, Bifurcations
from .rates import Rate, states_of, varied
from .stability import HOPF


def check(p: Values) -> None:
    """Raise `StudyError` if a state has two rates, or there are too many states for a second parameter."""
    states = [equation.state if isinstance(equation, Rate) else "" for equation in p.equations]
    for number, state in enumerate(states):
        if state and state in states[:number]:
            raise StudyError(f"equation {states.index(state) + 1} gives the rate of {state} too", f"equations.{number}")
    if p.second is not None and len(states) > MOST_STATES:
        raise StudyError(f"there are {len(states)} states, and the limit for two parameters is {MOST_STATES}", "second")


def unused(p: Values) -> list[str]:
    """Return the variables that are in no equation's formula."""
    pairs = ((each.formula, each.factor) if isinstance(each, Rate) else (each,) for each in p.equations)
    used = {place for pair in pairs for part in pair if part for _, place in part.arguments}
    return [name for place, name in enumerate(p.variables) if place not in used]


def remarks(result: CurveResult) -> list[str]:
    """Say what keeps the differential equations of a study from giving a bifurcation diagram."""
    p = result.settings
    others = [name for name in p.variables if name not in states_of(p)]
    if not states_of(p):
        mixed = p.mode == "curve" and any(isinstance(equation, Rate) for equation in p.equations)
        return ["Stability is left out, since not every equation has the form x' = …"] * mixed
    if not others:
        return ["No parameter varies. Click Vary beside one, for its bifurcation diagram."]
    if len(states_of(p)) == 1 and varied(p) in unused(p):
        return [f"No equation uses {varied(p)}. Click Vary beside the parameter that should vary in its place."]
    if idle := [name for name in others if name in unused(p)]:
        return [f"No equation uses {listed(idle)}. Choose Edit ▸ Remove Unused Variables."]
    if len(others) > 1:
        return [f"There is no rate for {listed(others)}. Only one variable may lack one: the one that varies."]
    return []


def counts(result: CurveResult) -> str:
    """Count the bifurcations in words, as in "2 folds and 1 Hopf point"."""
    kinds = Counter(each.kind for each in result.special_points if each.variable in (None, varied(result.settings)))
    nouns = {"fold": "fold", "crossing": "crossing", HOPF: "Hopf point"}
    found = [counted(kinds[kind], noun) for kind, noun in nouns.items() if kinds[kind]]
    return listed(found) if found else "no bifurcation"


def merits(p: Values) -> Iterator[Merit]:
    """Yield the least and the greatest value of the parameter at a Hopf point, and at a fold."""
    name = varied(p)

    def extreme(choose: Callable[..., Any], kind: str, result: CurveResult) -> float | None:
        own = (each for each in result.special_points if each.kind == kind and each.variable in (None, name))
        return choose((each.point[name] for each in own), default=None)

    for (kind, noun), (end, choose) in product(
        ((HOPF, "Hopf point"), ("fold", "fold")), (("first", min), ("last", max))
    ):
        unit = variable_of(p.variables[name]).unit
        yield Merit(
            f"{end}_{kind}", f"{name} at the {end} {noun}", partial(extreme, choose, kind), unit, of_every_branch=True
        )


def fields(found: Bifurcations) -> dict[str, Any]:
    """Return the fields `loci` and `codimension_two`."""
    names = list(found.variables)
    loci = [
        {"kind": kind, "variables": names, "points": plain(points)}
        | ({} if lyapunov is None else {"lyapunov": plain(lyapunov)})
        for kind, points, lyapunov in found.loci
    ]
    points = [{"kind": kind, "values": dict(zip(names, plain(place)))} for kind, place in found.points]
    return {"loci": loci, "codimension_two": points}
