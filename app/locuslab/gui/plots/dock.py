"""A plot in a dock, whose title bar chooses its axes. The choices belong to the open study."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QDockWidget, QMenu, QStackedWidget, QToolButton

from locuslab.plugin import Figure, Plot
from locuslab.study.common import common_settings
from locuslab.study.export import delimited, quantity_rows

from ..state.playback import Playback
from ..state.session import Session
from ..state.study_view import USUAL_PLOTS, PlotChoice, default_plots, resolved, usual_across
from ..widgets.controls import IconButton, label, literal, strip
from ..widgets.theme import Theme
from . import paper, picker
from .area import PlotArea
from .chart import Chart
from .figure import FigureChart
from .paper import PaperPlot
from .picker import AxisPicker

_SWITCHES = {
    "log_x": "Logarithmic Horizontal Axis",
    "log_y": "Logarithmic Vertical Axis",
    "equal_scales": "Equal Scales",
}


class PlotDock(QDockWidget):
    """A dock that shows one plot or figure, and lets the user choose which."""

    measure_wanted = Signal()

    def __init__(
        self, session: Session, playback: Playback, theme: Theme, number: int, export: Callable[[PaperPlot, str], None]
    ) -> None:
        super().__init__(f"Plot {number + 1}")
        self.setObjectName(f"plot-{number}")
        self._session, self._playback, self._theme, self.number = session, playback, theme, number
        self._export = export
        self.plotted: Plot | Figure | None = None
        """What it shows, or showed when there last was an answer with anything to plot."""
        self._fresh, self._compares = True, False
        self.menu = QMenu(self.windowTitle(), self)
        self._fill_menu()
        self._areas = QStackedWidget()
        self.figure_chart: FigureChart | None = None
        """Made when it is first needed."""
        self.chart = Chart(session, playback, theme)
        self._adopt(self.chart)
        self.up = AxisPicker("Vertical axis", "Tick several to plot them together. A second unit gets the right axis.")
        self.across = AxisPicker("Horizontal axis")
        for axis in (self.up, self.across):
            axis.open = partial(self._offer, axis)
        self.up.list.chosen.connect(self._choose_up)
        self.up.list.ticked.connect(self._tick)
        self.across.list.chosen.connect(lambda name: self._amend(x=name, x_range=None, y_range=None, log_x=None))
        self.more = IconButton("dots-vertical", "Scales, copying and export")
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.closer = IconButton("close", "Close this plot", self.close)
        self._against = label("vs", "faint")
        self.setTitleBarWidget(strip(self.up, self._against, self.across, None, self.more, self.closer))
        self.setWidget(self._areas)
        session.opened.connect(self._on_opened)
        for signal in (session.shown_changed, session.drag_ended, session.ghosts.changed):
            signal.connect(self.refresh)
        session.cursor_moved.connect(lambda: self.area.show_cursor())

    def _fill_menu(self) -> None:
        menu = self.menu
        menu.addAction("Fit", lambda: self.area.fit())
        self.switches = {key: menu.addAction(words) for key, words in _SWITCHES.items()}
        for key, action in self.switches.items():
            action.setCheckable(True)
            action.triggered.connect(lambda on, key=key: self._amend(**{key: on}, x_range=None, y_range=None))
        menu.addSeparator()
        self.copy_picture = menu.addAction(
            "Copy Picture", lambda: QGuiApplication.clipboard().setPixmap(self.area.grab())
        )
        self.copy_data = menu.addAction("Copy Data", self._copy_data)
        self.exports = {
            extension: menu.addAction(f"Export as {words}…", partial(self._export_figure, extension))
            for extension, words in paper.FORMATS.items()
        }
        menu.addSeparator()
        menu.addAction("Close This Plot", self.close)
        menu.aboutToShow.connect(self._check_switches)

    def _adopt(self, area: PlotArea) -> None:
        area.setAccessibleName(self.menu.title())
        area.zoomed.connect(self._on_zoom)
        area.menu_wanted.connect(self.menu.popup)
        self._areas.addWidget(area)

    @property
    def area(self) -> PlotArea:
        """The drawing area that is shown: the chart, or the figure's."""
        return self.figure_chart if self.figure_chart and self._areas.currentIndex() else self.chart

    @property
    def choice(self) -> PlotChoice:
        """What the user has chosen for this dock in the open study."""
        return self._session.document.view.plot(self.number)

    def choose(self, choice: PlotChoice) -> None:
        """Show something else, and keep that with the study."""
        self._session.document.view = self._session.document.view.with_plot(self.number, choice)
        self.refresh()
        self._session.view_changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.choose(self.choice._replace(closed=True))

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        for area in filter(None, (self.chart, self.figure_chart)):
            area.set_theme(theme)
        self.refresh()

    def _on_opened(self) -> None:
        self._fresh, self.plotted = True, None
        self.setWindowTitle(self.menu.title())
        for axis in (self.up, self.across):
            axis.show_words(picker.UNCHOSEN)

    def refresh(self) -> None:
        """Draw the session's answer."""
        shown, document = self._session.shown, self._session.document
        if shown and self.number == USUAL_PLOTS - 1:  # asking for a comparison must show it
            compared, self._compares = self._compares, any(plot.rivals for plot in shown.plots)
            if self._compares and not (compared or self._fresh):
                document.view = document.view.with_plot(self.number, PlotChoice())
        choice = self.choice
        plotted = resolved(choice, self.number, shown, default_plots(shown)) if shown else None
        if shown and (shown.quantities or shown.figures):
            self.plotted = plotted
        if choice.closed:
            plotted = None
        if shown and plotted:
            self._show_area(isinstance(plotted, Figure))
            name, brief = picker.names_of(shown, plotted)
            self.up.show_words(name, brief)
            # The title is that of its tab, and also the tab's tool tip, which would take a "<" for markup.
            self.setWindowTitle(self.menu.title() if "<" in name else literal(name))
        if isinstance(plotted, Plot) and shown:
            self.across.show_words(shown.quantities[plotted.x].label)
        if self.figure_chart and self.area is self.figure_chart:
            self.figure_chart.show_figure(plotted if isinstance(plotted, Figure) else None, choice, self._fresh)
        else:
            self.chart.show_plot(plotted if isinstance(plotted, Plot) else None, choice, self._fresh)
        if shown and plotted:
            self._fresh = self._fresh and self._session.busy and not shown.result.searched

    def _show_area(self, figure: bool) -> None:
        if figure and self.figure_chart is None:
            self.figure_chart = FigureChart(self._session, self._playback, self._theme)
            self._adopt(self.figure_chart)
        if self._areas.currentIndex() != figure:
            self._areas.setCurrentIndex(figure)
            self._against.setVisible(not figure)
            self.across.setVisible(not figure)

    def _amend(self, **changes: Any) -> None:
        """Change a part of the choice. What the dock shows is then the user's choice, even if it was the default."""
        if isinstance(self.plotted, Plot):
            self.choose(self.choice._replace(**{"x": self.plotted.x, "y": self.plotted.y, "figure": "", **changes}))

    def _on_zoom(self) -> None:
        """Keep the ranges without drawing again, since the area shows them already."""
        (x_range, y_range), document = self.area.zoom, self._session.document
        document.view = document.view.with_plot(self.number, self.choice._replace(x_range=x_range, y_range=y_range))

    def _offer(self, axis: AxisPicker) -> None:
        if shown := self._session.shown:
            plot = self.plotted if isinstance(self.plotted, Plot) else Plot("", ())
            measurable = "measures" in common_settings(shown.study.problem)
            options = picker.options(shown, plot.y if axis is self.up else None, measurable)
            current = next(iter(plot.y), self.plotted) if axis is self.up else plot.x
            axis.list.offer(options, axis.mapToGlobal(axis.rect().bottomLeft()), current)

    def _choose_up(self, key: object) -> None:
        if isinstance(key, Figure):
            self.choose(PlotChoice(figure=key.title))
        elif isinstance(key, Plot):
            self.choose(PlotChoice(key.x, key.y))
        elif not isinstance(key, str):
            self.measure_wanted.emit()
        elif shown := self._session.shown:
            across = self.plotted.x if isinstance(self.plotted, Plot) else usual_across(shown)
            self.choose(PlotChoice(across, (key,), log_x=self.choice.log_x))

    def _tick(self, name: str, ticked: bool) -> None:
        shown, plot = self._session.shown, self.plotted
        if not (shown and isinstance(plot, Plot)):
            self._choose_up(name)
        elif names := (*plot.y, name) if ticked else tuple(each for each in plot.y if each != name):
            fits = len({shown.quantities[each].unit for each in names if each in shown.quantities}) <= 2
            self.up.list.say("" if fits else "A plot has two vertical axes, so it takes two units at most.")
            if fits:
                self._amend(y=names, y_range=None)
        self.up.list.show_ticks(set(self.plotted.y if isinstance(self.plotted, Plot) else ()))

    def _check_switches(self) -> None:
        states = *(style.logarithmic for style in self.chart.styles), self.chart.to_scale
        for action, state in zip(self.switches.values(), states):
            action.setEnabled(self.area is self.chart and self.chart.contents is not None)
            action.setChecked(action.isEnabled() and state)

    def paper_plot(self) -> PaperPlot | None:
        """Return what the dock shows, within the ranges that it shows, as a figure for a paper."""
        area, contents = self.area, self.chart.contents
        if isinstance(area, FigureChart):
            figure = area.figure
            return PaperPlot(area.axes, area.ranges, paper.figure_strokes(figure), figure.heat_map) if figure else None
        if contents is None:
            return None
        axes = [
            area.axes[0]._replace(heading=contents.across_heading),
            *(style._replace(heading=contents.heading(side)) for side, style in enumerate(area.axes[1:])),
        ]
        return PaperPlot(axes, area.ranges, paper.plot_strokes(contents), equal_scales=area.has_equal_scales)

    def _export_figure(self, extension: str) -> None:
        if figure := self.paper_plot():
            self._export(figure, extension)

    def _copy_data(self) -> None:
        area, contents = self.area, self.chart.contents
        if isinstance(area, FigureChart):
            QGuiApplication.clipboard().setText(delimited(area.data_rows(), "\t"))
        elif contents:
            rows = quantity_rows(contents.shown.result, [contents.across, *contents.ups])
            QGuiApplication.clipboard().setText(delimited(rows, "\t"))
