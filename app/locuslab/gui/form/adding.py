"""The last row of a list: it adds a part, which is typed or chosen."""

from PySide6.QtWidgets import QGridLayout, QLineEdit

from locuslab.plugin import Name, Named
from locuslab.plugin.settings.lists import Several

from ..state.form_entries import Entry
from ..state.session import Session
from ..widgets.controls import Choices, IconButton
from .fields import LABEL, UNIT, Field


class _Adder(Field):
    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        assert isinstance(entry.setting, Several)
        self._several = entry.setting

    def _append(self, text: str) -> bool:
        stored = self._session.study.lookup(self.entry.path)[1]
        return self._set(self._several.added(stored, text), name=f"Add to {self._name}")


class TypedAdder(_Adder):
    """The row in which a list's new part is typed."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        self.line = QLineEdit(placeholderText=self._several.hint)
        self.line.setAccessibleName(f"Add to {self._name}")
        self.line.setAcceptDrops(False)
        self.line.textEdited.connect(lambda: self._mark(""))
        self.line.returnPressed.connect(self._submit)
        self.button = IconButton("plus", f"Add to {self._name}", self._submit)
        self._add(self.line, LABEL, UNIT)
        self._add(self.button, UNIT)

    def _submit(self) -> None:
        if self._append(self.line.text()):
            self.line.clear()

    def refresh(self, size: float) -> None:
        """Do nothing, since this row shows no value."""


class ChosenAdder(_Adder):
    """The row in which a list's new part is chosen from known names."""

    def __init__(self, session: Session, entry: Entry, grid: QGridLayout) -> None:
        super().__init__(session, entry, grid)
        self.choices = Choices(f"Add to {self._name}")
        self.choices.setPlaceholderText(self._several.hint or "Add…")
        self.choices.activated.connect(self._choose)
        self._add(self.choices, LABEL, UNIT)

    def _choose(self) -> None:
        self._append(self.choices.currentText())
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


def adder_for(session: Session, entry: Entry, grid: QGridLayout) -> Field:
    """Make the row that adds a part to the list of a form entry."""
    assert isinstance(entry.setting, Several)
    return (ChosenAdder if _source(entry.setting) else TypedAdder)(session, entry, grid)
