"""The last row of a list: it adds a part, which is typed or chosen."""

from typing import Any

from locuslab.errors import StudyError
from locuslab.plugin import Changes, Formula, Name, Named
from locuslab.plugin.settings.lists import Several

from ..widgets.controls import Choices, IconButton
from .editors import FormulaEditor, LineEditor
from .fields import LABEL, UNIT, Field, FormRow
from .typed import TypedRow


def _several(row: FormRow) -> Several:
    assert isinstance(row.entry.setting, Several)
    return row.entry.setting


class TypedAdder(TypedRow):
    """The row in which a list's new part is typed. It keeps the focus, for the next."""

    def __init__(self, row: FormRow) -> None:
        self._several = several = _several(row)
        super().__init__(row, FormulaEditor() if isinstance(several.item, Formula) else LineEditor(), several.item)
        self.line.setPlaceholderText(several.hint)
        self.line.setAccessibleName(f"Add to {self._name}")
        self.line.returnPressed.connect(self._commit)
        self.line.escaped.connect(self._clear)
        self.button = IconButton("plus", f"Add to {self._name}", self._submit)
        self._add(self.line, LABEL, UNIT)
        self._add(self.button, UNIT)

    def _meant(self, text: str) -> Any:
        return self._several.added(self._session.study.lookup(self.entry.path)[1], text)

    def _on_typed(self) -> None:
        """Check the text, unless it may still be only the name of a new part."""
        text = self.line.text()
        if text.strip() and ("=" in text or not isinstance(self._several, Named)):
            super()._on_typed()
        else:
            self._completing = False
            self._mark("")

    def _offset(self, error: StudyError) -> int | None:
        stored, key = self._meant(self.line.text()), error.key.removeprefix(f"{self.entry.path}.")
        formula = stored.get(key) if isinstance(stored, dict) else stored[-1] if key == str(len(stored) - 1) else None
        return start if isinstance(formula, str) and (start := self.line.text().rfind(formula)) >= 0 else None

    def _submit(self) -> None:
        self.line.setFocus()
        self._commit()

    def _commit(self, besides: Changes | None = None) -> None:
        if self._try(name=f"Add to {self._name}", besides=besides):
            self.line.setText("")

    def _clear(self) -> None:
        self.line.setText("")
        self._mark("")
        self.line.clearFocus()

    def refresh(self, size: float) -> None:
        """Do nothing, since this row shows no value."""


class ChosenAdder(Field):
    """The row in which a list's new part is chosen from known names."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        self._several = _several(row)
        self.choices = Choices(f"Add to {self._name}")
        self.choices.setPlaceholderText(self._several.hint or "Add…")
        self.choices.activated.connect(self._choose)
        self._add(self.choices, LABEL, UNIT)

    def _choose(self) -> None:
        stored = self._session.study.lookup(self.entry.path)[1]
        self._set(self._several.added(stored, self.choices.currentText()), name=f"Add to {self._name}")
        self.choices.setCurrentIndex(-1)

    def refresh(self, size: float) -> None:
        if self._session.dragging:
            return
        study, source = self._session.study, _source(self._several)
        assert source
        assert source.among
        stored = study.lookup(self.entry.path)[1]
        left = [name for name in source.among(study.holder(self.entry.path).settings) if name not in stored]
        self.choices.offer(left)
        self.choices.setVisible(bool(left) and len(stored) < self._several.most)


def _source(setting: Several) -> Name | Named | None:
    """Return the setting that knows the names from which a list's part is chosen, if there is one."""
    if isinstance(setting.item, Name):
        return setting.item
    return setting if isinstance(setting, Named) and setting.among else None


def adder_for(row: FormRow) -> Field:
    """Make the row that adds a part to the list of a form entry."""
    return (ChosenAdder if _source(_several(row)) else TypedAdder)(row)
