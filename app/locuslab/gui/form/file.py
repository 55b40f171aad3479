"""The row of a file that the user supplies, such as a picture: its name, and buttons to choose and remove it."""

from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QToolButton, QWidget

from locuslab.plugin import File

from ..widgets.controls import IconButton, Readout, styled, tooltip
from .fields import COLUMNS, LABEL, Field, FormRow


class FileField(Field):
    """The form's row for a `File` setting."""

    def __init__(self, form_row: FormRow) -> None:
        super().__init__(form_row._replace(entry=form_row.entry._replace(label="")))
        self.entry, row = form_row.entry, QWidget()
        self.source, self.choose = Readout(faint=True), styled(QToolButton(), "chip")
        self.remove = IconButton("close", f"Remove {self._name}", self._remove)
        self.choose.setText("Choose…")
        self.choose.setAccessibleName(f"Choose {self._name}")
        self.choose.setToolTip(tooltip(self._help))
        self.choose.clicked.connect(self._ask)
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 2)
        for widget in (self.choose, self.source, self.remove):
            layout.addWidget(widget, widget is self.source)
        self._add(row, LABEL, COLUMNS)

    def _ask(self) -> None:
        assert isinstance(self.entry.setting, File)
        path, endings = self._session.document.path, " ".join(f"*{each}" for each in self.entry.setting.extensions)
        patterns = f"{self._name} ({endings});;All files (*)" if endings else ""
        window, folder = self.choose.window(), str(path.parent) if path else ""
        if name := QFileDialog.getOpenFileName(window, f"Choose {self._name}", folder, patterns)[0]:
            self._set(name)

    def refresh(self, size: float) -> None:
        path = self._session.study.lookup(self.entry.path)[2]
        self.source.setText(path.name if path else "No file yet")
        self.source.setToolTip(tooltip(str(path) if path else self._help))
        self.remove.setVisible(path is not None)
