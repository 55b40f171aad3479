"""The Export menu's work: ask where a file goes, and write it as it is made."""

import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QInputDialog, QProgressDialog

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Exporter, Point
from locuslab.study import export
from locuslab.study.presentation import Presentation
from locuslab.writing import write_atomically

from ..state.document import Document
from ..state.session import Session
from ..viewport.view import Viewport
from ..widgets.controls import complain
from . import animation
from .files import Files
from .images import Artwork

EXPORTS = {
    ".csv": "CSV table",
    ".json": "JSON result",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".gif": "Animated GIF",
}
_UNITS = ("mm", "cm", "m", "in", "ft")
_PATIENCE, _REFRESH = 0.3, 0.05  # seconds before progress is shown, and between its updates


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
        elif shown:
            pieces = (
                self._animate(shown, cursor) if extension == ".gif" else export.text_pieces(shown.result, extension)
            )
            self._files.export({extension: EXPORTS[extension]}, lambda path: self._write(path, pieces))

    def own(self, exporter: Exporter) -> None:
        """Its first piece is made before the file is asked for, so that what cannot be made asks no question."""
        if self._session.shown is None:
            return
        rest = export.own_pieces(self._session.shown.result, exporter, self._session.cursor)
        try:
            pieces = itertools.chain([next(rest, b"")], rest)
        except (StudyError, PluginError) as error:
            if isinstance(error, StudyError) and error.key == "length_unit":
                self._ask_unit(exporter)
            else:
                cause = getattr(error, "cause", error)
                complain(self._viewport.window(), f"{exporter.title} cannot be exported: {cause}.")
            return
        self._files.export({exporter.extension: exporter.title}, lambda path: self._write(path, pieces), exporter)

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

    def _progress(self, label: str, steps: int) -> QProgressDialog:
        progress = QProgressDialog(label, "Cancel", 0, steps, self._viewport.window())
        progress.setWindowTitle("Export")
        progress.setWindowModality(Qt.WindowModality.WindowModal)
        progress.setMinimumDuration(round(1000 * _PATIENCE))
        return progress

    def _animate(self, shown: Presentation, cursor: Point | None) -> Iterator[bytes]:
        """The GIF, as one piece. Raises `Cancelled`."""
        progress = self._progress("Drawing the animation…", animation.FRAMES)

        def go_on(done: int) -> bool:
            progress.setValue(done)
            return not progress.wasCanceled()

        try:
            data = animation.gif(replace(self._viewport.picture), shown, cursor, go_on)
        finally:
            progress.reset()
            progress.deleteLater()
        if data is None:
            raise Cancelled
        yield data

    def _write(self, path: Path, pieces: Iterable[bytes]) -> None:
        """Show how much is written, if that takes long. Cancel raises `Cancelled`, and leaves the file as it was."""
        progress: QProgressDialog | None = None

        def watched() -> Iterator[bytes]:
            nonlocal progress
            written, due = 0, time.monotonic() + _PATIENCE
            for piece in pieces:
                if written and time.monotonic() >= due:
                    progress = progress or self._progress("", 0)
                    progress.setLabelText(f"Writing the file… {written / 1e6:,.0f} MB so far")
                    progress.show()
                    QApplication.processEvents()
                    if progress.wasCanceled():
                        raise Cancelled
                    due = time.monotonic() + _REFRESH
                yield piece
                written += len(piece)

        try:
            write_atomically(path, watched())
        finally:
            if progress:
                progress.close()
                progress.deleteLater()
