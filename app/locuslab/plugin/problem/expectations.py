"""What each method of a problem type must return.

Each test gets the answer and then the method's own arguments. It says what is wrong, or gives "" if nothing is.
It must accept whatever LocusLab can use, since a plugin that works today must go on working.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import numpy as np

from locuslab.engine import Point, Variable
from locuslab.engine.model.program import flat
from locuslab.errors import excerpt, suggestion

from ..interaction.editing import Mark
from ..measures.measurables import Measurables
from ..view.cards import Card
from ..view.heat_map import HeatMap
from ..view.plots import Figure, Plot, Quantity, Row, Series, Table
from ..view.positions import check, spatial
from ..view.scene import Canvas, MarkerShape, Scene
from .merit import Merit
from .slips import kind_of


class Expectation(NamedTuple):
    """What one method of a problem type must return, and how to find the fault in an answer."""

    words: str
    """The expected answer in words that complete "Its answer must be"."""
    fault: Callable[..., str]


def _is_number(value: Any) -> bool:
    """Return whether a value is a number, or a symbol that stands for one while a model is recorded."""
    return isinstance(value, complex) or (hasattr(value, "__float__") and not isinstance(value, str))


def _not_numbers(answer: Any, *arguments: Any) -> str:
    return next((kind_of(value) for value in flat(answer) if not _is_number(value)), "")


def _not_differences(answer: Any, *arguments: Any) -> str:
    if any(isinstance(value, bool | np.bool_) for value in flat(answer)):
        return "the True or False of a comparison"
    return _not_numbers(answer)


def _not_outputs(answer: Any, *arguments: Any) -> str:
    if not isinstance(answer, Mapping):
        return kind_of(answer)
    for name, value in answer.items():
        if not isinstance(name, str):
            return f"the name {excerpt(name)}, which is not text"
        if found := _not_outputs(value) if isinstance(value, Mapping) else _not_numbers(value):
            return f"{found} for '{name}'"
    return ""


def _not_variables(answer: Any, *arguments: Any) -> str:
    if not isinstance(answer, Mapping):
        return kind_of(answer)
    for name, variable in answer.items():
        if not isinstance(variable, Variable) or not isinstance(name, str):
            return f"{kind_of(variable)} for {excerpt(name)}"
    return ""


def _is_list(answer: Any) -> bool:
    return type(answer) in (list, tuple) or (isinstance(answer, Iterable) and not isinstance(answer, str | Mapping))


def _not_each(kind: type) -> Callable[..., str]:
    def fault(answer: Any, *arguments: Any) -> str:
        if not _is_list(answer):
            return "" if isinstance(answer, Collection) and not answer else kind_of(answer)
        for each in answer:
            if not isinstance(each, kind):
                return f"a list that holds {kind_of(each)}"
        return ""

    return fault


def _not_a(kind: Any) -> Callable[..., str]:
    return lambda answer, *arguments: "" if isinstance(answer, kind) else kind_of(answer)


def _not_seeds(answer: Any, *arguments: Any) -> str:
    if found := _not_mappings(answer):
        return found
    for seed in answer:
        for name, value in seed.items():
            if not _is_number(value) or np.ndim(value):
                return f"{kind_of(value)} for {excerpt(name)}"
    return ""


_not_mappings = _not_each(Mapping)


def _not_paths(answer: Any, *arguments: Any) -> str:
    return _not_each(str)(answer.keys() if isinstance(answer, Mapping) else answer)


def _not_a_collection(answer: Any, *arguments: Any) -> str:
    return "" if hasattr(answer, "__contains__") else kind_of(answer)


def unknown_name(names: Iterable[Any], known: Collection[str], noun: str) -> str:
    """Describe the first of `names` that is not among `known`, if there is one."""
    for name in names:
        if not isinstance(name, str) or name not in known:
            return (
                f"the name {excerpt(name)}, which is no {noun} ({suggestion(str(name), known)[2:] or 'there is none'})"
            )
    return ""


def _not_axes(answer: Any, p: Any, names: Sequence[str]) -> str:
    if not isinstance(answer, Collection) or len(answer) not in (2, 3):
        return kind_of(answer)
    return unknown_name(answer, names, "variable")


def _not_a_name_and_shape(answer: Any, *arguments: Any) -> str:
    return "" if isinstance(answer, tuple | list) and len(answer) == 2 else kind_of(answer)


def _refused(test: Callable[[Any], object], value: Any) -> str:
    try:
        test(value)
    except (TypeError, ValueError) as error:
        return f"something that cannot be drawn: {error}"
    return ""


def _not_items(answer: Any, *arguments: Any) -> str:
    return _refused(check, answer) if _is_list(answer) else kind_of(answer)


def _not_a_scene(answer: Any, *arguments: Any) -> str:
    if not isinstance(answer, Scene):
        return kind_of(answer)
    for items in (answer.items, answer.idle):
        if not _is_list(items):
            return f"a Scene whose items are {kind_of(items)} and not a list"
    return _not_items(answer.items) or _not_items(answer.idle)


def _not_canvases(answer: Any, *arguments: Any) -> str:
    return _not_each(Canvas)(answer) or next(filter(None, (_not_a_scene(each.scene) for each in answer)), "")


def _not_cards(answer: Any, *arguments: Any) -> str:
    return _not_each(Card)(answer) or next(filter(None, (_not_a_scene(each.scene) for each in answer)), "")


def _not_a_clock(answer: Any, result: Any, branch: Any) -> str:
    return "" if np.shape(answer) == branch.arcs.shape else kind_of(answer)


def _not_figures(answer: Any, *arguments: Any) -> str:
    if found := _not_each(Figure)(answer):
        return found
    for figure in answer:
        if found := _not_each(Series)(figure.series):
            return f"the figure '{figure.title}', whose series are {found}"
        if not isinstance(figure.heat_map, HeatMap | None):
            return f"the figure '{figure.title}', whose heat_map is {kind_of(figure.heat_map)} and not a HeatMap"
        for series in figure.series:
            if np.asarray(series.x, float).ndim != 1 or np.shape(series.x) != np.shape(series.y):
                return f"the figure '{figure.title}', a series of which needs as many x as y"
    return ""


def _not_tables(answer: Any, *arguments: Any) -> str:
    if found := _not_each(Table)(answer):
        return found
    for table in answer:
        if found := _not_rows(table.rows):
            return f"the table '{table.title}', whose rows are {found}"
        for row in table.rows:
            if row.changes is not None and not isinstance(row.changes, Mapping):
                return f"the table '{table.title}', a row of which has {kind_of(row.changes)} as its changes"
    return ""


_not_rows = _not_each(Row)


def _not_marks(answer: Any, *arguments: Any) -> str:
    if not _is_list(answer):
        return kind_of(answer)
    for pair in answer:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or _not_each(Mark)(pair[1]):
            return f"a list that holds {kind_of(pair)}"
    return ""


_CHANGES = Expectation('a dict of stored values by path, such as {"radius": 2}', _not_a(Mapping))

EXPECTATIONS: Mapping[str, Expectation] = {
    "residuals": Expectation(
        "numbers that are zero on the curve, in a list: for a == b, write a - b", _not_differences
    ),
    "limits": Expectation("numbers that may not be negative, in a list: for a >= b, write a - b", _not_differences),
    "outputs": Expectation("a dict of numbers or vectors by name", _not_outputs),
    "ranges": Expectation('a dict of Variables by name, such as {"x": Variable(0, 1)}', _not_variables),
    "seeds": Expectation('a list of dicts of numbers by variable, such as [{"x": 0.5}]', _not_seeds),
    "watch": Expectation("a list of names of variables", _not_a_collection),
    "axes": Expectation("a list of two or three names of variables", _not_axes),
    "remarks": Expectation("a list of sentences", _not_each(str)),
    "fields": Expectation("a dict of plain lists, finite numbers and text, as plain() makes them", _not_a(Mapping)),
    "name_special": Expectation(
        f"a name and one of the shapes {', '.join(get_args(MarkerShape))}", _not_a_name_and_shape
    ),
    "place": Expectation("two or three coordinates", lambda answer, *arguments: _refused(spatial, answer)),
    "summary": Expectation("a few words of text", _not_a(str)),
    "figures_of_merit": Expectation("a list of Merit", _not_each(Merit)),
    "kind_of_answer": Expectation("a few words of text", _not_a(str)),
    "scene": Expectation("a Scene with a list of items, such as Curve and Marker", _not_a_scene),
    "scene_at": Expectation("a list of items, such as Curve and Marker", _not_items),
    "start": Expectation("a Point of a branch, or None", _not_a(Point | None)),
    "measurables": Expectation("a Measurables", _not_a(Measurables)),
    "drawn_place": Expectation("a dict of numbers by variable, or None", _not_a(Mapping | None)),
    "play_direction": Expectation("a variable's name and a sign, or None", _not_a(tuple | None)),
    "clock": Expectation("an array with a rising number for each point of the branch", _not_a_clock),
    "quantities": Expectation("a list of Quantity", _not_each(Quantity)),
    "plots": Expectation('a list of Plot that name quantities, such as [Plot("x", ("y",))]', _not_each(Plot)),
    "figures": Expectation("a list of Figure, each with a list of Series", _not_figures),
    "canvases": Expectation("a list of Canvas, each with a Scene", _not_canvases),
    "cards": Expectation("a list of Card, each with a Scene", _not_cards),
    "tables": Expectation("a list of Table, each with a list of Row that have a cell for each column", _not_tables),
    "locked": Expectation("a list of paths of settings", _not_paths),
    "marks": Expectation("pairs of a setting's path and a list of Mark", _not_marks),
    "automatic": _CHANGES,
    "pose": _CHANGES,
    "renamed": _CHANGES,
}
