"""A list of tables, such as a chain's joints: a row of the form that opens it as a grid to edit."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Choice, Group, Items, Named, Number, Setting, Vector, unit_text, with_unit

from ..state.form_entries import Entry, label_of
from ..state.session import Session
from ..widgets.controls import label, styled, tooltip
from .fields import Field, FormRow
from .pasting import pasted_rows

_Index = QModelIndex | QPersistentModelIndex


def _heading(key: str, setting: Setting, length_unit: str) -> str:
    number = setting.item if isinstance(setting, Vector) else setting
    return with_unit(label_of(key, setting), unit_text(number.unit, length_unit) if isinstance(number, Number) else "")


class _Chooser(QStyledItemDelegate):
    def __init__(self, setting: Choice, parent: QWidget) -> None:
        super().__init__(parent)
        self._options = setting.options

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        box = QComboBox(parent)
        box.addItems([*self._options])
        box.activated.connect(lambda: self.commitData.emit(box))
        return box

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        model.setData(index, editor.property("currentText"))


class GridDialog(QDialog):
    """A grid for a list of tables, which stays open and follows the study. An emptied cell goes back to its default."""

    def __init__(self, parent: QWidget, session: Session, entry: Entry) -> None:
        super().__init__(parent)
        self.setObjectName(entry.path)
        assert isinstance(entry.setting, Items | Named)
        self._session, self._path, self._name, item = session, entry.path, entry.label, entry.setting.item
        self._vectors, self._named = isinstance(item, Vector), isinstance(entry.setting, Named)
        """Whether the rows are vectors under names. They are then only edited here, and not added or removed."""
        item = Group(dict.fromkeys(item.names, item.item)) if isinstance(item, Vector) else item
        assert isinstance(item, Group)
        self._row = item
        self._columns: list[tuple[str, Setting]] = [*self._row.settings.items()]
        self.setWindowTitle(entry.label)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table, self.error = QTableWidget(0, len(self._columns)), label(role="error", wrap=True)
        self.table.setAccessibleName(entry.label)
        self.table.setCornerButtonEnabled(False)
        self.table.setTabKeyNavigation(False)
        self.table.setToolTip(tooltip("Double-click a cell to edit it. An emptied one goes back to its default."))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        for number, (_, setting) in enumerate(self._columns):
            if isinstance(setting, Choice):
                self.table.setItemDelegateForColumn(number, _Chooser(setting, self.table))
        self.add, self.remove, close = QPushButton("Add"), QPushButton("Remove"), QPushButton("Close")
        self.paste = QPushButton("Paste Rows")
        QShortcut(QKeySequence.StandardKey.Paste, self.table, self._paste, context=Qt.ShortcutContext.WidgetShortcut)
        buttons, layout = QHBoxLayout(), QVBoxLayout(self)
        for button, tip, act in (
            (self.add, "Add a copy of the chosen row, or a new one", self._add),
            (self.remove, "Remove the chosen row", self._remove),
            (
                self.paste,
                "Paste rows from a spreadsheet: over the chosen cell, or else after the last row",
                self._paste,
            ),
            (close, "Every edit is in the study already", self.close),
        ):
            button.setAutoDefault(False)
            button.setToolTip(tooltip(tip))
            button.clicked.connect(act)
            buttons.addWidget(button)
        buttons.insertStretch(3)
        for button in (self.add, self.remove) if self._named else ():
            button.hide()
        for widget in (label(entry.help, "faint", wrap=True), self.table, self.error):
            layout.addWidget(widget)
        layout.addLayout(buttons)
        self.table.itemChanged.connect(self._typed)
        self.table.itemSelectionChanged.connect(lambda: self.remove.setEnabled(bool(self.table.selectedItems())))
        self.remove.setEnabled(False)
        session.study_changed.connect(self._show)
        session.opened.connect(self.close)
        self._show()
        self.table.setWordWrap(False)
        self.resize(150 * len(self._columns) + 60, 460)

    @property
    def _stored(self) -> list[dict[str, Any]]:
        stored = self._session.study.lookup(self._path)[1]
        rows = stored.values() if self._named else stored
        return [dict(zip(self._row.settings, row)) for row in rows] if self._vectors else list(rows)

    def _show(self) -> None:
        try:
            rows = self._stored
        except StudyError:  # another study is being opened
            return
        self.table.blockSignals(True)
        self.table.setRowCount(len(rows))
        self.table.setHorizontalHeaderLabels(
            [_heading(*each, self._session.study.length_unit) for each in self._columns]
        )
        if self._named:
            self.table.setVerticalHeaderLabels(list(self._session.study.lookup(self._path)[1]))
        for row, stored in enumerate(rows):
            for column, (key, setting) in enumerate(self._columns):
                if not (item := self.table.item(row, column)):
                    self.table.setItem(row, column, item := QTableWidgetItem())
                    if isinstance(setting, Number | Vector):
                        item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setText(setting.to_text(stored[key]) if key in stored else "")
        self.table.blockSignals(False)
        self.error.hide()

    def _edit(self, rows: list[dict[str, Any]], verb: str, renamed: Sequence[str] = ()) -> None:
        """Store the grid's rows in the study. Typing that is refused stays in its cell, to be mended."""
        study = self._session.study
        try:
            stored = self._by_name(rows) if self._named else [*map(self._vector, rows)] if self._vectors else rows
            with blaming(study.problem):
                table = study.to_dict() | {self._path: stored}
                following = study.problem.renamed(table, self._path, *renamed) if renamed else {}
            self._session.edit({self._path: stored, **following}, f"{verb} {self._name}")
        except PluginError as error:
            self._session.report(error)
        except StudyError as error:
            self._refuse(error)
        else:
            self._show()

    def _vector(self, row: dict[str, Any]) -> list[Any]:
        return [row.get(key, each.default) for key, each in self._columns]

    def _by_name(self, rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
        """Return the table of vectors that some rows stand for. Raises `StudyError` if they change a locked one."""
        study, before = self._session.study, self._session.study.lookup(self._path)[1]
        if len(rows) > len(before):
            raise StudyError(f"there are {len(before)} rows, and the pasted ones run past the last")
        table = {name: self._vector(row) for name, row in zip(before, rows)}
        with blaming(study.problem):
            locked = study.problem.locked(study.settings)
        if held := [name for name in table if table[name] != before[name] and f"{self._path}.{name}" in locked]:
            raise StudyError("is locked", held[0])
        return table

    def _refuse(self, error: StudyError) -> None:
        self.error.setText(f"Not applied. {error.key}: {error.cause}" if error.key else f"Not applied: {error.cause}")
        self.error.show()

    def _paste(self) -> None:
        rows, chosen = self._stored, self.table.selectedItems()
        first, column = (chosen[0].row(), chosen[0].column()) if chosen else (0 if self._named else len(rows), 0)
        try:
            pasted = pasted_rows(QGuiApplication.clipboard().text(), self._columns[column:])
        except StudyError as error:
            self._refuse(error)
            return
        for number, cells in enumerate(pasted, first):
            whole = (rows[number] if number < len(rows) else {}) | cells
            rows[number : number + 1] = [{key: value for key, value in whole.items() if value is not None}]
        self._edit(rows, "Paste into")

    def _typed(self, item: QTableWidgetItem) -> None:
        (key, setting), rows, text = self._columns[item.column()], self._stored, item.text().strip()
        old, taken = rows[item.row()].get("name"), [row.get("name") for row in rows]
        renames = key == "name" and old and text and text not in taken and taken.count(old) == 1
        rows[item.row()] = {other: value for other, value in rows[item.row()].items() if text or other != key}
        rows[item.row()] |= {key: setting.from_text(text)} if text else {}
        self._edit(rows, "Change", (str(old), text) if renames else ())

    def _add(self) -> None:
        rows, chosen = self._stored, self.table.selectedItems()
        row = dict(rows[chosen[0].row() if chosen else -1]) if rows else self._row.new()
        if rows and isinstance(name := row.get("name"), str):
            names = (f"{name.rstrip('0123456789')}{number}" for number in count(2))
            row["name"] = next(each for each in names if all(other.get("name") != each for other in rows))
        self._edit([*rows, row], "Add to")
        self.table.setCurrentCell(self.table.rowCount() - 1, 0)

    def _remove(self) -> None:
        rows = self._stored
        del rows[self.table.currentRow()]
        self._edit(rows, "Remove from")


class GridField(Field):
    """The form's row for a list of tables, with the button that opens its `GridDialog`."""

    def __init__(self, row: FormRow) -> None:
        super().__init__(row)
        self.button = styled(QToolButton(), "chip")
        self.button.setAccessibleName(f"Edit {self._name}")
        self.button.clicked.connect(self._open)
        self._fill(self.button)

    def _open(self) -> None:
        window = self.button.window()
        shown = [each for each in window.findChildren(GridDialog, self.entry.path) if each.isVisible()]
        dialog = shown[0] if shown else GridDialog(window, self._session, self.entry)
        dialog.show()
        dialog.raise_()

    def refresh(self, size: float) -> None:
        rows = len(self._session.study.lookup(self.entry.path)[1])
        self.button.setText(f"Edit {rows} {'row' if rows == 1 else 'rows'}…" if rows else "Add…")
