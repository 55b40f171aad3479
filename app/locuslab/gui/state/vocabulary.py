"""The names that a formula of a study may use, and how to create those that it lacks. It needs no Qt."""

from contextlib import suppress
from typing import Any, NamedTuple

from locuslab.errors import PluginError, StudyError
from locuslab.formulas import CONSTANTS, SIGNATURES
from locuslab.formulas import measures as of_measures
from locuslab.host import blaming
from locuslab.plugin import Changes, CurveFormula, Formula, Named, Setting, capitalised, in_formulas, listed
from locuslab.study import Study
from locuslab.study.common import common_settings, measurables_of
from locuslab.study.presentation import Presentation

_MOST_NAMED = 5


def completions(study: Study, path: str, setting: Setting, start: str) -> list[str]:
    """Return the names that begin with some letters, the study's own first. A function comes with its arguments."""
    holder = study.holder(path)
    common, own, functions = common_settings(holder.problem), [*holder.parameters], [*SIGNATURES]
    own += holder.lookup("definitions")[1] if "definitions" in common else ()
    with suppress(StudyError, PluginError), blaming(holder.problem):
        if isinstance(setting, Formula):
            own += setting.variables(holder.settings) if callable(setting.variables) else setting.variables
        if "measures" in common and (
            path.partition(".")[0] in ("measures", "definitions") or isinstance(setting, CurveFormula)
        ):
            offered = measurables_of(holder.problem, holder.settings)
            own += [*holder.lookup("measures")[1], *offered.numbers, *offered.points]
            own += () if isinstance(setting, CurveFormula) else offered.quantities
            functions[:0] = *of_measures.SIGNATURES, *(of_measures.POINT_SIGNATURES if offered.points else ())
    found = [name for name in dict.fromkeys([*own, *CONSTANTS, *functions]) if name.lower().startswith(start.lower())]
    return [] if start in found else found


class Creation(NamedTuple):
    """The changes that create some names, and the words that offer them."""

    words: str
    changes: Changes


def creations(study: Study, setting: Setting, names: tuple[str, ...]) -> list[Creation]:
    """Return the ways to create a formula's unknown names all at once: as parameters, or perhaps as variables."""
    keys = {"parameters": "parameter"} | (
        {setting.declared_in: "variable"} if isinstance(setting, Formula) and setting.declared_in else {}
    )
    found = []
    for key, noun in keys.items() if names else ():
        table: Any
        declared, table, _ = study.lookup(key)
        assert isinstance(declared, Named)
        for name in names:
            table = declared.added(table, name)
        which = listed(names) if len(names) <= _MOST_NAMED else f"all {len(names)}"
        found.append(Creation(f"Create {which} as {f'{noun}s' if len(names) > 1 else f'a {noun}'}", {key: table}))
    return found


def only_plotted(shown: Presentation | None, names: tuple[str, ...]) -> str:
    """Return the label of a quantity that one of a formula's unknown names spells out in several words, or ""."""
    quantities = shown.quantities.items() if shown else ()
    return next((capitalised(each.label) for name, each in quantities if name != in_formulas(name) in names), "")
