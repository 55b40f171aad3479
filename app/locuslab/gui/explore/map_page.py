"""The design map: its choices, its picture with the present design as a dot, and its exports."""

import html
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.explore import map_views
from locuslab.explore.designs import Span
from locuslab.explore.maps import DesignMap, design_map
from locuslab.jobs import Job, Task, map_partials
from locuslab.plugin import Changes, Figure, Series, Tone
from locuslab.study import Study
from locuslab.study.export import Cell, csv_file

from ..io.exporting import Exporting
from ..panels.job_progress import POLL_MS, progress_bar, show_progress
from ..plots import paper
from ..plots.figure import FigureChart
from ..state import stored_pose
from ..state.playback import Playback
from ..state.session import Session
from ..state.study_view import PlotChoice
from ..viewport.render import ink
from ..widgets.controls import IconButton, label, styled
from ..widgets.theme import Theme
from ..workers.outcomes import EXPECTED
from ..workers.window_runner import window_runner
from .rows import Offer, Picker, SpanLine, in_words

_KINDS = ""  # the key of the colouring that is no score
_COUNTS = 25, 50, 100, 200, 400


class Drawn(NamedTuple):
    """A map with its figure and its words, which are made in the background."""

    map: DesignMap
    figure: Figure
    summary: str


class MapChart(FigureChart):
    """The map's picture. Pressing or dragging on it moves the dot, and so changes the study."""

    has_legend = False

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        super().__init__(session, playback, theme)
        self.map: DesignMap | None = None
        self.dot = np.full((1, 2), np.nan)
        self.stale = False
        """Whether the study has changed in other settings than the map's two."""
        self.setAccessibleName("Design map")
        self.setMinimumHeight(200)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _paint_over(self, painter: QPainter) -> str:
        if words := super()._paint_over(painter):
            return words
        if self.stale:
            painter.fillRect(self._box.sceneBoundingRect(), ink.faded(self._theme.canvas, 0.75))
            ink.text(painter, self._box.sceneBoundingRect().center(), "Of the study as it was", self._theme.text)
        elif self._box.sceneBoundingRect().contains(at := QPointF(*self.pixels(self.dot)[0])):
            ink.disc(painter, at, 7, self._theme.text, ink.pen(self._theme.canvas, 2.5))
        return ""

    def _reading_at(self, position: QPointF) -> tuple[str, QPointF | None]:
        words, spot = super()._reading_at(position)
        if spot is None and self.cells and self.map and (index := self.cells.index_at(self._place(position))):
            return (
                f"{map_views.words_for(self.map, index)}\nat {self.map.x[index[1]]:.5g}, {self.map.y[index[0]]:.5g}",
                None,
            )
        return words, spot

    def _choose(self, position: QPointF) -> bool:
        return True


def _mapping(job: Job[DesignMap], headings: Sequence[str], control: Control) -> Generator[Any, None, Drawn]:
    kinds: list[str] = []

    def drawn(found: DesignMap) -> Drawn:
        return Drawn(
            found, map_views.figure_of(found, headings, kinds), map_views.summary(found) if found.finished else ""
        )

    return drawn((yield from map_partials(job.steps(control), drawn)))


class MapPage(QWidget):
    """Maps the open study whenever it is in view, and again when the study or the choices change."""

    title = "Design Map"

    def __init__(self, session: Session, playback: Playback, theme: Theme, exporting: Exporting) -> None:
        super().__init__()
        self._session, self._theme, self._exporting = session, theme, exporting
        self._runner = window_runner(self, "map")
        self._task: Task[Drawn] | None = None
        self._mapped: Study | None = None
        self._spans: Sequence[Span] = ()
        self.drawn: Drawn | None = None
        self.across, self.up = SpanLine("Across", wide=True), SpanLine("Up", wide=True)
        self.colour = Picker("Colour")
        self.count = Picker("Designs", {str(count): f"{count} × {count}" for count in _COUNTS})
        self.count.setCurrentIndex(_COUNTS.index(100))
        self.chart, self.legend, self.status = (
            MapChart(session, playback, theme),
            QLabel(),
            label(role="faint", wrap=True),
        )
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setWordWrap(True)
        self._bar, self.stop = progress_bar("Progress of the map"), styled(QToolButton(), "chip")
        self.stop.clicked.connect(lambda: self.cancel() if self.busy else self.restart())
        self.menu, self.more = self._new_menu(), IconButton("dots-vertical", "Proof and export")
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._lay_out()
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._show_progress)
        for signal in (self.across.changed, self.up.changed, self.colour.activated, self.count.activated):
            signal.connect(self.restart)
        self.chart.menu_wanted.connect(self.menu.popup)
        session.study_changed.connect(self._follow)

    def _new_menu(self) -> QMenu:
        menu = QMenu(self)
        self.prove = menu.addAction("Prove Every Design", self.restart)
        self.prove.setCheckable(True)
        menu.addSeparator()
        self.exports = {
            extension: menu.addAction(f"Export as {words}…", partial(self._export_picture, extension))
            for extension, words in paper.FORMATS.items()
        }
        self.exports["table"] = menu.addAction(
            "Export the Table…", partial(self._export_rows, "map", map_views.table_rows)
        )
        self.exports["boundaries"] = menu.addAction(
            "Export the Boundaries…", partial(self._export_rows, "boundaries", map_views.boundary_rows)
        )
        return menu

    def _lay_out(self) -> None:
        grid, third, foot, column = QGridLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.colour, self.count, self.more):
            third.addWidget(widget, int(widget is self.colour))
        for row, words in enumerate(("Across", "Up", "Colour")):
            grid.addWidget(label(words), row, 0)
        grid.addWidget(self.across, 0, 1)
        grid.addWidget(self.up, 1, 1)
        grid.addLayout(third, 2, 1)
        grid.setSpacing(4)
        for part in (self.status, self._bar, self.stop):
            foot.addWidget(part, int(part is self.status))
        column.addLayout(grid)
        column.addWidget(self.chart, 1)
        column.addWidget(self.legend)
        column.addLayout(foot)

    @property
    def busy(self) -> bool:
        return self._task is not None

    def renew(self, offer: Offer) -> None:
        """Take the open study's choices, and map it unless the map still holds."""
        self._offer, before = offer, (self.across.key, self.up.key, self.colour.key)
        self.across.renew(offer, [self.up.key])
        self.up.renew(offer, [self.across.key])
        self.colour.renew({_KINDS: "Kind of answer"} | {name: each.merit.label for name, each in offer.scores.items()})
        if before != (self.across.key, self.up.key, self.colour.key) or not self._holds():
            self.restart()

    def put_away(self) -> None:
        """Stop the work while the page is out of view. An unfinished map is begun again later."""
        if self.busy:
            self.cancel()
            self._mapped = None

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.chart.set_theme(theme)
        self._show(self.drawn)

    def _holds(self) -> bool:
        """Tell whether the study differs from the mapped one only in the map's two settings, and in its pose."""
        session, study = self._session, self._session.study
        with suppress(StudyError, PluginError):
            pose = stored_pose.pose_at(session.shown, session.cursor)
            paths = [*(span.path for span in self._spans), *(path for path in pose if not isinstance(pose[path], str))]
            own = {
                path: None if value is None else stored for path in paths for _, stored, value in [study.lookup(path)]
            }
            return self._mapped is not None and self._mapped.replace(own) == study.replace(own)
        return False

    def _follow(self) -> None:
        """Move the dot. While another setting is dragged, the map is shown as out of date."""
        if not (self.isVisible() and self._spans):
            return
        if self._session.dragging and not self.chart.is_picking and not self.chart.stale:
            self.chart.stale = not self._holds()
        with suppress(StudyError):  # `renew` comes next
            self.chart.dot = np.array([[self._session.study.lookup(span.path)[2] for span in self._spans]], float)
        self.chart.viewport().update()

    def restart(self) -> None:
        """Begin the map that the choices describe."""
        self.cancel()
        self._mapped, self._spans, self.chart.stale = self._session.study, (), False
        self._show(None)
        try:
            self._spans = across, up = self.across.span(), self.up.span()
        except StudyError as error:
            self.status.setText(in_words(error, self._offer))
            return
        self._headings = [line.variable.heading for line in (self.across, self.up)]
        job = design_map(
            self._mapped, across, up, self.colour.key or None, int(self.count.key or 0), self.prove.isChecked()
        )
        self._task = Task(Job(partial(_mapping, job, self._headings)), self._ended, self._show)
        self._runner.supersede(self._task)
        self._poll.start()
        self._show_progress()
        self._follow()

    def cancel(self) -> None:
        """Stop, and leave what is solved in view."""
        if self.busy:
            self.status.setText("Stopped. Designs that are not solved have a neighbour's colour.")
        self._runner.cancel_all()
        self._task = None
        self._show_progress()

    def _show_progress(self) -> None:
        self._bar.setVisible(self.busy)
        self.stop.setText("Cancel" if self.busy else "Map Again")
        if self._task:
            show_progress(self._bar, self._task.progress)
            self.status.setText(self._task.progress.text or "Mapping…")
        else:
            self._poll.stop()

    def _ended(self, task: Task[Drawn]) -> None:
        if task is not self._task:
            return
        self._task = None
        self._show_progress()
        try:
            self._show(drawn := task.result())
            self.status.setText(drawn.summary)
        except EXPECTED as error:
            self.status.setText(in_words(error, self._offer))

    def _show(self, drawn: Drawn | None) -> None:
        first, self.drawn, chart = self.drawn is None, drawn, self.chart
        chart.map, figure = (drawn.map if drawn else None), Figure("", "", "", [], when_empty="Not mapped")
        if drawn and drawn.figure.heat_map:
            figure = replace(drawn.figure, heat_map=replace(drawn.figure.heat_map, pick=self._changes))
        zoom = (None, None) if first else chart.zoom
        chart.show_figure(figure, PlotChoice(x_range=zoom[0], y_range=zoom[1]), refit=first)
        for action in self.exports.values():
            action.setEnabled(drawn is not None)
        swatches = [
            ("■", ink.mixed(self._theme.canvas, colour.name(), colour.alphaF()).name(), name)
            for name, colour in (chart.cells.legend(self._theme) if chart.cells else ())
        ]
        lines = {("╌" if each.dashed else "━", self._theme.text, each.legend): None for each in figure.series}
        entries = (
            f'<nobr><span style="color: {colour}">{sign}</span> {html.escape(name)}</nobr>'
            for sign, colour, name in (*swatches, *lines)
        )
        self.legend.setText("&nbsp; &nbsp; ".join(entries))

    def _changes(self, x: float, y: float) -> Changes:
        pairs = zip((self.across.variable, self.up.variable), (x, y))
        return {each.path: round(value) if each.setting.whole else value for each, value in pairs}

    def _export_picture(self, extension: str) -> None:
        if self.drawn:
            dot = Series(self.chart.dot[:, 0], self.chart.dot[:, 1], Tone.INK, "dot", "This design")
            figure = replace(self.drawn.figure, series=[*self.drawn.figure.series, dot])
            plot = paper.PaperPlot(self.chart.axes, self.chart.ranges, paper.figure_strokes(figure), figure.heat_map)
            self._exporting.figure(plot, extension)

    def _export_rows(self, name: str, rows: Callable[[DesignMap, Sequence[str]], Iterable[Sequence[Cell]]]) -> None:
        if self.drawn:
            self._exporting.table(name, partial(csv_file, rows(self.drawn.map, self._headings)))
