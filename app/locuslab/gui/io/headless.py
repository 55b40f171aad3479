"""Draw a solved study into a file, with or without a display."""

from pathlib import Path

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QPainter

from locuslab.plugin import Result
from locuslab.study import Study
from locuslab.study.presentation import present
from locuslab.writing import write_atomically

from ..state.frame import Frame
from ..viewport.render import ink
from ..viewport.render.picture import still
from ..widgets.theme import THEMES
from .animation import gif
from .images import Artwork, png

_WIDTH, _HEIGHT, _FOOTER = 800, 600, 28


def render(study: Study, result: Result, path: Path, theme_name: str) -> None:
    """Write a picture of a result, with its summary below, as PNG, SVG or GIF by the path's extension."""
    # The offscreen platform needs no display, and makes the same picture on every machine.
    application = QGuiApplication.instance() or QGuiApplication(["locuslab", "-platform", "offscreen"])
    presentation, theme = present(study, result), THEMES[theme_name]
    picture = still(Frame.at(presentation, presentation.seed), theme, _WIDTH, _HEIGHT - _FOOTER, renderer=None)

    def paint(painter: QPainter) -> None:
        picture.paint(painter)
        painter.fillRect(0, _HEIGHT - _FOOTER, _WIDTH, _FOOTER, theme.panel)
        words = " · ".join(filter(None, (study.title, presentation.summary)))
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideLeft, _WIDTH - 24)
        ink.text(painter, QPointF(8, _HEIGHT - _FOOTER / 2), words, theme.text, (0, 0.5))

    artwork, extension = Artwork(_WIDTH, _HEIGHT, paint), path.suffix.lower()
    if extension == ".gif":
        write_atomically(path, gif(picture, presentation, presentation.seed).run())
    else:
        write_atomically(path, artwork.svg() if extension == ".svg" else png(artwork.image()))
    del application
