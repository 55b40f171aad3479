"""A study's `[definitions]` and `[measures]`: formulas under names that the user chooses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from locuslab.errors import StudyError, excerpt
from locuslab.formulas import check_definitions, split_head, with_names
from locuslab.plugin import Formula, Named, Reading, Renamed, Values
from locuslab.plugin.measures.measurables import in_formulas
from locuslab.plugin.measures.measuring import Measures

_OWNED = re.compile(r"(.+)([. ]\w+)")
_ASSIGNMENT = re.compile(r"\s*([^\W\d]\w*\s*(?:\([\w\s,]*\))?)\s*=(?!=)(.*)", re.DOTALL)


@dataclass(frozen=True)
class FormulaText(Formula):
    """A formula that is read as its text, since its names can only be checked beside the others of its table."""

    def read(self, stored: Any, reading: Reading) -> Any:
        return self.text_of(stored)


@dataclass(frozen=True, kw_only=True)
class NamedFormulas(Named):
    """A table of formulas, read as their texts by name."""

    stem: str
    """What the name of a formula that is typed without one begins with."""

    def read(self, stored: Any, reading: Reading) -> Values:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table, not {excerpt(stored)}")
        self._check_count(len(stored))
        return Values({name: reading.read(self.item, text, name) for name, text in stored.items()})

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        """Return the table with the formulas of a typed text, which may have one "name = formula" on each line."""
        table, name = dict(stored), ""
        for line in text.strip().splitlines() or [""]:
            if match := _ASSIGNMENT.fullmatch(line):
                name, line = match[1].strip(), match[2]
                if name in table:
                    raise StudyError(f"there is already one named {name}")
            elif not name:
                name = next(each for k in range(1, len(table) + 2) if (each := f"{self.stem}{k}") not in table)
            table[name] = f"{table.get(name, '')}\n{self.item.from_text(line)}".strip()
        return table


def with_renaming(stored: Mapping[str, Any], renamed: Renamed, measures: Measures | None) -> dict[str, Any]:
    """Return a study's stored table in which the measures, and the definitions that they may use, follow new names.

    A quantity follows too if its name is that of a part and one word more, such as "coil push" or "crank.effort".
    """
    names, tables = {in_formulas(old): in_formulas(new) for old, new in renamed.names.items()}, {}
    quantities = {
        name: in_formulas(renamed.names[owned[1]] + owned[2])
        for name, (source, *_) in (measures.offered.quantities.items() if measures else ())
        if name == in_formulas(source) and (owned := _OWNED.fullmatch(source)) and owned[1] in renamed.names
    }

    def follow(head: str, text: Any) -> Any:
        for changed, points in ((names, renamed.points), (quantities, False)) if isinstance(text, str) else ():
            text = with_names(
                text, {old: new for old, new in changed.items() if old not in split_head(head)[1]}, points
            )
        return text

    for key in ("measures", "definitions"):
        tables[key] = {head: follow(head, text) for head, text in stored.get(key, {}).items()}
    return {**stored, **{key: table for key, table in tables.items() if table}}


@dataclass(frozen=True, kw_only=True)
class DefinitionTable(NamedFormulas):
    """The `[definitions]` table, in which a name may have arguments."""

    def read(self, stored: Any, reading: Reading) -> Values:
        texts = super().read(stored, reading)
        check_definitions(tuple(vars(texts).items()))
        return texts


DEFINITIONS = DefinitionTable(
    {},
    FormulaText("0", ()),
    most=500,
    stem="d",
    section="Definitions",
    seldom_used=True,
    hint="Add one, such as gate(v) = 1/(1 + exp(-v))",
    help="A name for a part of a formula, or a function of your own. Any number or formula may use it.",
)

MEASURES = NamedFormulas(
    {},
    FormulaText("0", ()),
    most=100,
    stem="m",
    section="Measures",
    hint="Add a quantity of your own: name = formula",
    help="A quantity of your own, which is plotted and tabled. diff(a, b) is the derivative of a by b along the curve, "
    "and drawn(a) is a in the drawn pose. A unit may follow in square brackets.",
)
