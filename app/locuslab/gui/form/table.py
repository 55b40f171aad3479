"""The rows of a table that the user supplies: where it is from, and buttons to import, paste and remove it."""

from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from locuslab.plugin import TableFile

from ..io import table_import
from ..widgets.controls import IconButton, Readout, styled, tooltip
from .fields import COLUMNS, LABEL, Field, FormRow


class TableField(Field):
    """The form's rows for a `TableFile` setting."""

    def __init__(self, form_row: FormRow) -> None:
        session, entry = form_row.session, form_row.entry
        super().__init__(form_row._replace(entry=entry._replace(label="")))
        self.entry, row = entry, QWidget()
        self.source = Readout(faint=True)
        self.choose, self.paste = styled(QToolButton(), "chip"), styled(QToolButton(), "chip")
        self.remove = IconButton("close", f"Remove {self._name}", self._remove)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 2)
        for button, words, act in (
            (self.choose, "Import…", table_import.import_table),
            (self.paste, "Paste", table_import.paste_table),
        ):
            button.setText(words)
            button.setAccessibleName(f"{words.strip('…')} {self._name}")
            button.setToolTip(tooltip(entry.help))
            button.clicked.connect(lambda *, act=act: act(row.window(), session, entry.path))
            layout.addWidget(button)
        layout.addWidget(self.source, 1)
        layout.addWidget(self.remove)
        self._add(row, LABEL, COLUMNS)

    def refresh(self, size: float) -> None:
        _, stored, sheet = self._session.study.lookup(self.entry.path)
        pasted = TableFile.holds_table(stored)
        self.source.setText(
            f"{len(stored.splitlines()):,} pasted lines" if pasted else sheet.name if sheet else "No table yet"
        )
        self.source.setToolTip(tooltip(str(sheet.source) if sheet and not pasted else self.entry.help))
        self.remove.setVisible(sheet is not None)
