"""The Export menu's work: make the bytes, ask where they go, and write them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QInputDialog, QProgressDialog

from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Exporter, Point
from locuslab.study import export
from locuslab.study.presentation import Presentation
from locuslab.writing import write_atomically

from . import animation
from .document import Document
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
_UNITS = ("mm", "cm", "m", "in", "ft")


class Exporting:
    def __init__(self, session: Session, files: Files, viewport: Viewport) -> None:
        self._session, self._files, self._viewport = session, files, viewport
        self._waiting: tuple[Exporter, Document] | None = None
        session.status_changed.connect(self._go_on)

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
        def make() -> bytes | None:
            try:
                return export.own_file(shown.result, exporter, self._session.cursor) if shown else None
            except StudyError as error:
                if error.key != "length_unit":
                    raise
            self._ask_unit(exporter)
            return None

        shown = self._session.shown
        self._save(exporter.title, exporter.extension, make)

    def _ask_unit(self, exporter: Exporter) -> None:
        """The export goes on when the study is solved with it."""
        question = "This export states the unit of the lengths. Which is it?"
        unit, chosen = QInputDialog.getItem(self._viewport.window(), exporter.title, question, _UNITS, editable=False)
        if chosen and unit != self._session.study.length_unit:
            self._session.edit({"length_unit": unit}, "Change Length unit")
            self._waiting = exporter, self._session.document

    def _go_on(self) -> None:
        if self._waiting and not self._session.busy:
            (exporter, document), self._waiting = self._waiting, None
            if document is self._session.document and self._session.up_to_date:
                QTimer.singleShot(0, self._viewport, lambda: self.own(exporter))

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
