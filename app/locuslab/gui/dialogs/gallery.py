"""The examples, with pictures, and the recent files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from locuslab.engine import Control
from locuslab.jobs import Job, Task
from locuslab.plugin import Arrow, Label, Pin
from locuslab.study import Study, examples, solve
from locuslab.study.examples import load_job
from locuslab.study.presentation import present

from ..io.images import Artwork
from ..state.frame import Frame
from ..viewport.render import opengl
from ..viewport.render.picture import still
from ..widgets.controls import label, screen_area, styled, tooltip, wrapped
from ..widgets.search_list import matches
from ..widgets.theme import Theme
from ..workers.window_runner import window_runner

TIME_LIMIT = 20.0
"""The seconds for which an example may be read, and again for which it may be solved."""

_OVERTAKE_AFTER = 1.0  # seconds for which a slow example holds up the others
_PICTURE = 208, 132
_CARD_WIDTH = _PICTURE[0] + 20
_GAP, _LINES = 10, 4  # pixels between cards, and lines of words on one
_USUAL_COLUMNS = 4


class Card(QPushButton):
    """The button that opens an example, with its picture, title and notes."""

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
        self.words = f"{study.title} {name} {study.description} {study.problem.title}"
        """What a search looks in."""
        self.title = label(study.title or name, "heading", wrap=True)
        self.title.ensurePolished()
        lines = wrapped(self.title.text(), self.title.fontMetrics(), _PICTURE[0] - 4, _LINES)
        self.title.setText("\n".join(lines))
        notes = label(
            "\n".join(wrapped(study.description, self.fontMetrics(), _PICTURE[0] - 4, _LINES - len(lines))), "faint"
        )
        notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 10, 6)
        layout.setSpacing(3)
        for widget in (self.picture, self.title, notes):
            layout.addWidget(widget, int(widget is notes))
        self.setFixedSize(_CARD_WIDTH, _PICTURE[1] + 26 + _LINES * self.fontMetrics().lineSpacing())


def _thumbnail(study: Study, control: Control) -> Frame:
    presentation = present(study, solve(study, control=control))
    if presentation.canvases:  # the viewport would look like that of the study which it holds
        return Frame(presentation.canvases[0].scene, (), presentation.colours)
    return Frame.at(presentation, presentation.seed)


def _side_list(name: str, tip: str) -> QListWidget:
    widget = QListWidget()
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0" * 26))
    widget.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return widget


class Gallery(QDialog):
    """Cards appear as their examples are read, and get their pictures as those are solved.

    All of that is done in the background, where an example that takes too long is passed over.
    """

    example_chosen = Signal(str)
    file_chosen = Signal(object)

    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent)
        self.setWindowTitle("Gallery")
        self._theme = theme
        self._frames: dict[str, Frame] = {}
        self._groups: dict[str, tuple[QLabel, QGridLayout]] = {}
        self.cards: dict[str, Card] = {}
        self.types = _side_list("Problem types", "Go to its examples")
        self.recent = _side_list("Recent files", "Click one to open it")
        self.recent.itemClicked.connect(self._choose_file)
        self.recent.itemActivated.connect(self._choose_file)
        self.search = QLineEdit(placeholderText="Search the examples", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the examples")
        self.search.textChanged.connect(self._arrange)
        self.search.returnPressed.connect(self._choose_first)
        self.nothing = label("No example matches.", "faint")
        self._members: dict[str, list[Card]] = defaultdict(list)
        self._lay_out()
        self.runner = window_runner(self, "gallery", overtake_after=_OVERTAKE_AFTER, time_limit=TIME_LIMIT)
        for name, path in examples().items():
            self.runner.submit(Task(load_job(path), self._on_read, subject=name))

    def _lay_out(self) -> None:
        page, self._scroll = QWidget(), QScrollArea(widgetResizable=True)
        self._page = QVBoxLayout(page)
        self._page.setContentsMargins(0, 0, 4, 0)
        self._page.setSpacing(_GAP)
        self._page.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._page.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
        self._page.addWidget(self.nothing)
        self.nothing.hide()
        self._scroll.setWidget(page)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for signal in (self.types.currentItemChanged, self.types.itemClicked):
            signal.connect(self._scroll_to_type)
        column = QVBoxLayout()
        for side in (self.types, self.recent):
            column.addWidget(label(side.accessibleName(), "heading"))
            column.addWidget(side)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(16, 12, 12, 12)
        layout.addLayout(column)
        cards = QVBoxLayout()
        cards.addWidget(self.search)
        cards.addWidget(self._scroll)
        layout.addLayout(cards)
        wanted = QSize(_USUAL_COLUMNS * (_CARD_WIDTH + _GAP) + self.types.width() + 46, 660)
        self.resize(wanted.boundedTo(screen_area(self).size()))

    def _arrange(self) -> None:
        """Lay out the cards that match the search, in as many columns as fit."""
        columns = max((self.width() - self.types.width() - 46) // (_CARD_WIDTH + _GAP), 1)
        for title, (heading, grid) in self._groups.items():
            found = [card for card in self._members[title] if matches(self.search.text(), card.words)]
            for card in self._members[title]:
                grid.removeWidget(card)
                if card in found:
                    grid.addWidget(card, *divmod(found.index(card), columns))
                card.setVisible(card in found)
            heading.setVisible(bool(found))
        self.nothing.setVisible(all(card.isHidden() for card in self.cards.values()) and bool(self.cards))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _choose_first(self) -> None:
        shown = (card for cards in self._members.values() for card in cards if not card.isHidden())
        if self.search.text() and (card := next(shown, None)):
            card.click()

    def _scroll_to_type(self) -> None:
        if self.search.text():
            self.search.clear()
            self._page.activate()
        heading, _ = self._groups[self.types.currentItem().text()]
        self._scroll.verticalScrollBar().setValue(heading.y())

    def _grid_of(self, title: str) -> QGridLayout:
        """Return the grid for the cards of one problem type, and make it if it is the first time."""
        if title not in self._groups:
            heading, grid = self._groups[title] = label(title, "heading"), QGridLayout()
            grid.setAlignment(Qt.AlignmentFlag.AlignLeft)
            self._page.addWidget(heading)
            self._page.addLayout(grid)
            self.types.addItem(title)
        return self._groups[title][1]

    def _on_read(self, task: Task[Study]) -> None:
        if task.error or task.cancelled:  # a plugin's broken example is not the user's trouble
            return
        name, study = task.subject, task.result()
        card = self.cards[name] = Card(name, study)
        card.clicked.connect(lambda: self._choose_example(name))
        title = study.problem.title or study.type
        self._grid_of(title).addWidget(card)
        self._members[title].append(card)
        self._arrange()
        self.runner.submit(Task(Job(partial(_thumbnail, study)), self._on_solved, subject=name))

    def present(self, recent: Sequence[Path], theme: Theme) -> None:
        """Show the gallery with these recent files, in this theme."""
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
                self._draw(name, frame)
        self.open()
        self.search.selectAll()
        self.search.setFocus()

    def stop_solving(self) -> None:
        """Stop the background work, for good."""
        self.runner.close()

    def _choose_example(self, name: str) -> None:
        self.accept()
        self.example_chosen.emit(name)

    def _choose_file(self, item: QListWidgetItem) -> None:
        if self.isVisible() and (path := item.data(Qt.ItemDataRole.UserRole)):
            self.accept()
            self.file_chosen.emit(Path(path))

    def _on_solved(self, task: Task[Frame]) -> None:
        if task.error is None:
            self._draw(task.subject, task.result())
        else:
            self.cards[task.subject].picture.setText("Takes too long to preview" if task.timed_out else "Not solved")

    def _draw(self, name: str, frame: Frame) -> None:
        self._frames[name] = frame
        wordless = [replace(item, name="") if isinstance(item, Pin) else item for item in frame.moving]
        scene = replace(frame.scene, items=[item for item in frame.scene.items if not isinstance(item, Label)])
        frame = replace(frame, scene=scene, moving=[item for item in wordless if not isinstance(item, Label | Arrow)])
        width, height = (round(1.6 * side) for side in _PICTURE)  # drawn large, so that the strokes come out finer
        picture = still(frame, self._theme, width, height, None if frame.scene.planar else opengl.renderer())
        picture.camera = picture.camera.fitted(
            picture.update_bounds() if frame.scene.diagram else frame.points(), 16 if frame.scene.planar else 4
        )
        image = Artwork(width, height, lambda painter: picture.paint(painter, annotated=False)).image()
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(round(_PICTURE[0] * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        self.cards[name].picture.setPixmap(QPixmap.fromImage(image))
