"""The examples, with pictures, and the recent files."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from locuslab.engine import Cancelled, Control
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Arrow, Label, Pin
from locuslab.study import Study, examples, load, solve
from locuslab.study.presentation import present

from ..io.images import Artwork
from ..state.frame import Frame
from ..viewport.render import opengl
from ..viewport.render.picture import still
from ..widgets.controls import label, styled, tooltip
from ..widgets.theme import Theme

_PICTURE = 208, 132
_COLUMNS = 4


class Card(QPushButton):
    def __init__(self, name: str, study: Study) -> None:
        super().__init__()
        styled(self, "card")
        self.setAutoDefault(False)
        self.setAccessibleName(study.title or name)
        self.setToolTip(tooltip(study.description or study.title or name))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.picture = label("Solving…", "faint")
        self.picture.setFixedSize(*_PICTURE)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        notes = label(study.description, "faint", wrap=True)
        notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 6)
        layout.setSpacing(3)
        for widget in (self.picture, label(study.title or name, "heading"), notes):
            layout.addWidget(widget, int(widget is notes))
        self.setFixedSize(_PICTURE[0] + 20, _PICTURE[1] + 24 + 4 * self.fontMetrics().lineSpacing())


def _side_list(name: str, tip: str) -> QListWidget:
    widget = QListWidget()
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0" * 26))
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return widget


class Gallery(QDialog):
    example_chosen = Signal(str)
    file_chosen = Signal(object)
    _solved = Signal(str, object)  # an example's name, and its Frame or None

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self._theme = theme
        self._frames: dict[str, Frame] = {}
        studies = {}
        for name, path in examples().items():
            with suppress(StudyError, PluginError):  # a plugin's broken example is not the user's trouble
                studies[name] = load(path)
        self.cards = {name: Card(name, study) for name, study in studies.items()}
        self.types = _side_list("Problem types", "Go to its examples")
        self.recent = _side_list("Recent files", "Click one to open it")
        self.recent.itemClicked.connect(self._choose_file)
        self.recent.itemActivated.connect(self._choose_file)
        groups: dict[str, list[str]] = {}
        for name, study in studies.items():
            groups.setdefault(study.problem.title or study.type, []).append(name)
        self._lay_out(groups)
        studies = {name: studies[name] for names in groups.values() for name in names}
        self._solved.connect(self._on_solved)
        self._control = Control()
        threading.Thread(target=self._solve, args=(studies, self._control), name="gallery", daemon=True).start()

    def _lay_out(self, groups: dict[str, list[str]]) -> None:
        page, scroll = QWidget(), QScrollArea(widgetResizable=True)
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setSpacing(10)
        grid.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        titles: list[QLabel] = []
        for heading, names in groups.items():
            titles.append(label(heading, "heading"))
            grid.addWidget(titles[-1], grid.rowCount(), 0, 1, _COLUMNS)
            first = grid.rowCount()
            for number, name in enumerate(names):
                grid.addWidget(self.cards[name], first + number // _COLUMNS, number % _COLUMNS)
                self.cards[name].clicked.connect(lambda *, name=name: self._choose_example(name))
        scroll.setWidget(page)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(16, 12, 12, 12)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.types.addItems(list(groups))
        for signal in (self.types.currentItemChanged, self.types.itemClicked):
            signal.connect(lambda: scroll.verticalScrollBar().setValue(titles[self.types.currentRow()].y()))
        column = QVBoxLayout()
        for side in (self.types, self.recent):
            column.addWidget(label(side.accessibleName(), "heading"))
            column.addWidget(side)
        layout.addLayout(column)
        layout.addWidget(scroll)
        wanted = QSize(page.sizeHint().width() + self.types.width() + 52, min(page.sizeHint().height() + 56, 660))
        self.resize(wanted.boundedTo(self.screen().availableSize()))

    def present(self, recent: Sequence[Path], theme: Theme) -> None:
        self.recent.clear()
        for path in recent:
            item = QListWidgetItem(path.name, self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(tooltip(str(path)))
        if not recent:
            QListWidgetItem("None yet", self.recent).setFlags(Qt.ItemFlag.NoItemFlags)
        if theme is not self._theme:
            self._theme = theme
            for name, frame in self._frames.items():
                self._on_solved(name, frame)
        self.open()

    def stop_solving(self) -> None:
        self._control.cancel()

    def _choose_example(self, name: str) -> None:
        self.accept()
        self.example_chosen.emit(name)

    def _choose_file(self, item: QListWidgetItem) -> None:
        if self.isVisible() and (path := item.data(Qt.ItemDataRole.UserRole)):
            self.accept()
            self.file_chosen.emit(Path(path))

    def _solve(self, studies: dict[str, Study], control: Control) -> None:
        for name, study in studies.items():
            try:
                control.check()
                presentation = present(study, solve(study, control=control))
                frame: Frame | None = Frame.at(presentation, presentation.seed)
                if presentation.canvases:  # the viewport would look like that of the study which it holds
                    frame = Frame(presentation.canvases[0].scene, (), presentation.colours)
            except (StudyError, PluginError):
                frame = None
            except Cancelled:
                return
            with suppress(RuntimeError):  # the window is gone
                self._solved.emit(name, frame)

    def _on_solved(self, name: str, frame: Frame | None) -> None:
        target: QLabel = self.cards[name].picture
        if frame is None:
            target.setText("Could not be solved")
            return
        self._frames[name] = frame
        wordless = [replace(item, name="") if isinstance(item, Pin) else item for item in frame.moving]
        scene = replace(frame.scene, items=[item for item in frame.scene.items if not isinstance(item, Label)])
        frame = replace(frame, scene=scene, moving=[item for item in wordless if not isinstance(item, Label | Arrow)])
        width, height = (round(1.6 * side) for side in _PICTURE)  # drawn large, so that the strokes come out finer
        picture = still(frame, self._theme, width, height, None if frame.scene.planar else opengl.renderer())
        picture.camera = picture.camera.fitted(frame.points(), 16 if frame.scene.planar else 4)
        image = Artwork(width, height, lambda painter: picture.paint(painter, annotated=False)).image()
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(round(_PICTURE[0] * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        target.setPixmap(QPixmap.fromImage(image))
