"""The Export menu's work: make the bytes, ask where they go, and write them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressDialog

from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Exporter, Point
from locuslab.study import export
from locuslab.study.presentation import Presentation
from locuslab.writing import write_atomically

from . import animation
from .files import Files
from .images import Artwork
from .session import Session
from .viewport.view import Viewport
from .widgets import complain

EXPORTS = {
    ".csv": "CSV table",
    ".json": "JSON result",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".gif": "Animated GIF",
}


class Exporting:
    def __init__(self, session: Session, files: Files, viewport: Viewport) -> None:
        self._session, self._files, self._viewport = session, files, viewport

    def artwork(self) -> Artwork:
        """The viewport as it is."""
        picture = replace(self._viewport.picture, smooth=True, _image=None)
        return Artwork(self._viewport.width(), self._viewport.height(), picture.paint)

    def standard(self, extension: str) -> None:
        """One of `EXPORTS`."""
        shown, cursor = self._session.shown, self._session.cursor
        if extension in (".png", ".svg"):
            self.picture(self.artwork(), extension)
        elif shown and extension == ".gif":
            self._save(EXPORTS[extension], extension, lambda: self._animate(shown, cursor))
        elif shown:
            self._save(EXPORTS[extension], extension, lambda: export.text_file(shown.result, extension))

    def own(self, exporter: Exporter) -> None:
        if shown := self._session.shown:
            self._save(
                exporter.title,
                exporter.extension,
                lambda: export.own_file(shown.result, exporter, self._session.cursor),
            )

    def picture(self, artwork: Artwork, *extensions: str) -> None:
        self._files.export({each: EXPORTS[each] for each in extensions or (".png", ".svg")}, artwork.save)

    def _animate(self, shown: Presentation, cursor: Point | None) -> bytes | None:
        progress = QProgressDialog("Drawing the animation…", "Cancel", 0, animation.FRAMES, self._viewport.window())
        progress.setWindowTitle("Export")
        progress.setWindowModality(Qt.WindowModality.WindowModal)
        progress.setMinimumDuration(300)

        def go_on(done: int) -> bool:
            progress.setValue(done)
            return not progress.wasCanceled()

        try:
            return animation.gif(replace(self._viewport.picture), shown, cursor, go_on)
        finally:
            progress.reset()
            progress.deleteLater()

    def _save(self, title: str, extension: str, make: Callable[[], bytes | None]) -> None:
        """What cannot be made asks no question."""
        try:
            data = make()
        except (StudyError, PluginError) as error:
            complain(self._viewport.window(), f"{title} cannot be exported: {getattr(error, 'cause', error)}.")
            return
        if data is not None:
            self._files.export({extension: title}, lambda path: write_atomically(path, data))
