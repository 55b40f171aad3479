"""The Export menu's work: ask where a file goes, and make and write it in the background."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QInputDialog

from locuslab.engine import Control
from locuslab.errors import StudyError
from locuslab.jobs import Job, Progress, Task
from locuslab.plugin import Exporter
from locuslab.study import export
from locuslab.study.overwriting import filled_in
from locuslab.study.workbook import from_csv
from locuslab.writing import replacing

from ..plots import paper
from ..plots.paper import PaperPlot
from ..state.document import Document
from ..state.form_entries import named_cause
from ..state.session import Session
from ..state.study_jobs import start_for_study
from ..viewport.view import Viewport
from ..widgets.controls import complain
from . import animation
from .files import Files
from .images import Artwork, png

EXPORTS = {
    ".csv": "CSV table",
    ".xlsx": "Excel workbook",
    ".json": "JSON result",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".gif": "Animated GIF",
}
_TABLES = {extension: EXPORTS[extension] for extension in (".csv", ".xlsx")}
_UNITS = ("mm", "cm", "m", "in", "ft")


class Exporting:
    """Starts the export jobs. Each writes the result that was shown when it began, whatever is edited meanwhile."""

    def __init__(self, session: Session, files: Files, viewport: Viewport) -> None:
        self._session, self._files, self._viewport = session, files, viewport
        self._waiting: tuple[Exporter, Document] | None = None
        self.unfinished: list[Path] = []
        """The files that are being written."""
        session.status_changed.connect(self._go_on)

    def artwork(self) -> Artwork:
        """Return a drawing of the viewport as it is now."""
        picture = replace(self._viewport.picture, smooth=True, _image=None)
        return Artwork(self._viewport.width(), self._viewport.height(), picture.paint)

    def standard(self, extension: str) -> None:
        """Export in one of the formats of `EXPORTS`."""
        session, formats = self._session, {extension: EXPORTS[extension]}
        if extension in (".png", ".svg"):
            self.picture(self.artwork(), extension)
        elif session.shown and extension == ".gif":
            picture = replace(self._viewport.picture)
            self._ask_and_write(formats, animation.gif(picture, session.shown, session.cursor, session.jobs.in_window))
        elif session.shown:
            self._ask_and_write(formats, export.result_pieces(session.shown.result, extension))

    def own(self, exporter: Exporter) -> None:
        """Export in a problem type's own format. It is begun first, so what cannot be made asks no question."""
        session = self._session
        if session.shown:
            job = export.own_export(session.shown.result, exporter, session.cursor)
            formats = {exporter.extension: exporter.title}
            formats |= {".xlsx": EXPORTS[".xlsx"]} if exporter.extension == ".csv" else {}
            write = partial(self._ask_and_write, formats, exporter=exporter)
            start_for_study(session, job, write, partial(self._refuse, exporter), "nothing was exported")

    def figure(self, figure: PaperPlot, extension: str) -> None:
        """Export a plot as a figure for a paper."""
        if path := self._files.export_path({extension: f"{paper.FORMATS[extension]} figure"}):
            self._write(path, Job(lambda control: figure.file(extension)))

    def table(self, name: str, contents: Callable[[], bytes]) -> None:
        """Export a CSV file that is made in the background, or a workbook of it. `name` ends the proposed name."""
        if path := self._files.export_path(_TABLES, name=name):
            pieces = (make() for make in [contents])
            self._write(path, pieces if path.suffix.lower() == ".csv" else from_csv(name, pieces))

    def table_path(self, name: str) -> Path | None:
        """Ask where a CSV file goes."""
        return self._files.export_path({".csv": "CSV table"}, name=name)

    def picture(self, artwork: Artwork, extension: str) -> None:
        """Export a drawing as PNG or SVG."""
        path = self._files.export_path({extension: EXPORTS[extension]})
        if path is None:
            return
        if path.suffix.lower() != ".svg":
            image = artwork.image()
            self._write(path, Job(lambda control: png(image)))
        else:
            self._write(path, Job(lambda control: artwork.svg()))

    def _refuse(self, exporter: Exporter, error: Exception) -> None:
        if isinstance(error, StudyError) and error.key == "length_unit":
            self._ask_unit(exporter)
        else:
            cause = named_cause(self._session.study, error)
            complain(self._viewport.window(), f"{exporter.title} cannot be exported: {cause}.")

    def _ask_unit(self, exporter: Exporter) -> None:
        """Ask for the length unit. The export goes on when the study has been solved with it."""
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

    def _ask_and_write(
        self, formats: Mapping[str, str], contents: Iterator[bytes] | Job[bytes], exporter: Exporter | None = None
    ) -> None:
        if path := self._files.export_path(formats, exporter):
            if exporter and isinstance(contents, Iterator) and path.suffix.lower() != exporter.extension:
                contents = from_csv(exporter.title, contents)
            self._write(path, contents, exporter)

    def _write(self, path: Path, contents: Iterable[bytes] | Job[bytes], exporter: Exporter | None = None) -> None:
        def ended(task: Task[str]) -> None:
            self.unfinished.remove(path)
            if not task.error and (objection := task.result()):
                self._files.refuse_to_replace(path, objection)
            else:
                self._files.report_writing(path, task.result, "Exported")

        self.unfinished.append(path)
        self._session.jobs.start(Job(partial(_stream, path, contents, exporter), f"Exporting {path.name}"), ended)


def _stream(
    path: Path, contents: Iterable[bytes] | Job[bytes], exporter: Exporter | None, control: Control
) -> Generator[Any, None, str]:
    """Write a file piece by piece, or return why it must be kept. If that fails or is cancelled, it stays as it was."""
    if objection := filled_in(path, exporter):
        return objection
    if isinstance(contents, Job):
        contents = [(yield from contents.steps(control))]
    with replacing(path) as file:
        for piece in contents:
            file.write(piece)
            yield Progress(text=f"{file.tell() / 1e6:,.0f} MB so far")
    return ""
