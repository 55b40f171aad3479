"""A plot in a dock, whose title bar chooses its axes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QMenu,
    QStackedWidget,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
)

from locuslab.plugin import Figure, Plot
from locuslab.study.export import delimited, quantity_rows

from ..io.images import Artwork
from ..state.playback import Playback
from ..state.session import Session
from ..widgets.controls import Choices, IconButton, label, strip, styled
from ..widgets.theme import Theme
from .area import PlotArea
from .chart import Chart
from .figure import FigureChart
from .series import title

_TRIM, _SHORT = 32, 84  # pixels: of a list round its words, and of one that is not shortened


class _AxisChoices(Choices):
    """A drop-down list that is only as wide as what is chosen, since it may hold far longer names."""

    def sizeHint(self) -> QSize:
        words = self.currentText() or self.placeholderText()
        return QSize(self.fontMetrics().horizontalAdvance(words) + _TRIM, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        """Let a long name be cut short, but never a short one."""
        return self.sizeHint().boundedTo(QSize(_SHORT, 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        words = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, self.width() - _TRIM + 2)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class PlotDock(QDockWidget):
    """A dock that shows one plot or figure, and lets the user choose which."""

    def __init__(
        self, session: Session, playback: Playback, theme: Theme, number: int, export: Callable[[Artwork], None]
    ) -> None:
        super().__init__(f"Plot {number + 1}")
        self.setObjectName(f"plot-{number}")
        self._session, self._playback, self._theme, self._number = session, playback, theme, number
        self.choices: dict[str, Plot] = {}
        """What the user chose for each problem type, in place of the plugin's plot."""
        self._chosen_figure: str | None = None
        self._options: Any = None
        self.figure_chart: FigureChart | None = None
        """Made when it is first needed."""
        self.chart = Chart(session, playback, theme)
        self.chart.setAccessibleName(self.windowTitle())
        self.up, self.across = (
            styled(_AxisChoices("Vertical axis"), "axis"),
            styled(_AxisChoices("Horizontal axis"), "axis"),
        )
        for choices in (self.up, self.across):
            choices.setToolTip(f"{choices.accessibleName()}: choose any quantity")
            choices.setPlaceholderText("Quantity")
            choices.activated.connect(self._choose)
        self.menu = QMenu(self.windowTitle(), self)
        self.menu.addAction("Copy Picture", lambda: QGuiApplication.clipboard().setImage(self.artwork().image()))
        self.menu.addAction("Copy Data", self._copy_data)
        self.menu.addAction("Export Picture…", lambda: export(self.artwork()))
        copy = IconButton("content-copy", "Copy or export this plot")
        copy.setMenu(self.menu)
        copy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        close = IconButton("close", "Close this plot", self.close)
        self._against = label("vs", "faint")
        self.setTitleBarWidget(strip(self.up, self._against, self.across, None, copy, close))
        self._areas = QStackedWidget()
        self._areas.addWidget(self.chart)
        self.setWidget(self._areas)
        self._fresh, self._rivals_seen = True, False
        session.opened.connect(self._on_opened)
        session.shown_changed.connect(self.refresh)
        session.cursor_moved.connect(lambda: self.area.show_cursor())
        session.drag_ended.connect(self.refresh)
        session.ghosts.changed.connect(self.refresh)

    @property
    def area(self) -> PlotArea:
        """The drawing area that is shown: the chart, or the figure's."""
        return self.figure_chart if self.figure_chart and self._areas.currentIndex() else self.chart

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        for area in filter(None, (self.chart, self.figure_chart)):
            area.set_theme(theme)
        self.refresh()

    def _on_opened(self) -> None:
        self._fresh, self._chosen_figure = True, None

    def _figure(self) -> Figure | None:
        """Return the figure to show, if any.

        Unless the user has chosen, figures take the docks that the plots leave.
        """
        shown = self._session.shown
        if not (shown and shown.figures) or self._chosen_figure == "":
            return None
        chosen = next((figure for figure in shown.figures if figure.title == self._chosen_figure), None)
        place = self._number - len(shown.plots)
        return chosen or (shown.figures[place % len(shown.figures)] if place >= 0 else None)

    def _show_area(self, figure: bool) -> None:
        if figure and self.figure_chart is None:
            self.figure_chart = FigureChart(self._session, self._playback, self._theme)
            self.figure_chart.setAccessibleName(self.windowTitle())
            self._areas.addWidget(self.figure_chart)
        if self._areas.currentIndex() != figure:
            self._areas.setCurrentIndex(figure)
            self._against.setVisible(not figure)
            self.across.setVisible(not figure)
            self.up.setToolTip("Choose what to plot" if figure else "Vertical axis: choose any quantity")

    def _offer(self, choices: Choices, options: Mapping[Any, str], chosen: Any) -> None:
        choices.clear()
        for names, words in options.items():
            choices.addItem(words, names if isinstance(names, str) else list(names))
        choices.setCurrentIndex(list(options).index(chosen))
        choices.view().setMinimumWidth(choices.view().sizeHintForColumn(0) + 24)
        choices.updateGeometry()

    def refresh(self) -> None:
        shown, figure = self._session.shown, self._figure()
        if shown and (figure or shown.plots or not self.figure_chart):
            self._show_area(figure is not None)
        if self.area is self.chart:
            self._refresh_plot()
        elif self.figure_chart:
            self.figure_chart.show_figure(figure, self._fresh)
        if shown and figure:
            options: dict[Any, str] = {each.title: each.title for each in shown.figures}
            options |= {plot.y: shown.quantities[plot.y[0]].label for plot in shown.plots}
            if self._options != (options, figure.title):
                self._options = options, figure.title
                self._offer(self.up, options, figure.title)
            self._fresh = False

    def _refresh_plot(self) -> None:
        shown = self._session.shown
        if shown is None or not shown.plots:
            self.chart.show_plot(self.chart.plot if shown is None else None)
            if shown:
                for choices in (self.up, self.across):
                    choices.clear()
                    self._options = None
            return
        plot = self.choices.get(shown.study.type)
        rivals = next((each for each in shown.plots if each.rivals), None)
        if rivals and plot and self._number == shown.plots.index(rivals) and not self._rivals_seen:
            plot = self.choices[shown.study.type] = rivals  # asking for a comparison must show it
        self._rivals_seen = rivals is not None
        if plot is None or not {plot.x, *plot.y} <= shown.quantities.keys():
            plotted = {name for each in shown.plots for name in each.y}
            others = [
                Plot(shown.plots[0].x, (name,)) for name in shown.quantities if name not in {*plotted, shown.plots[0].x}
            ]
            plot = [*shown.plots, *others][self._number % (len(shown.plots) + len(others))]
        plot = replace(plot, rivals=next((each.rivals for each in shown.plots if each.y == plot.y), ""))
        singles = {(name,): quantity.label for name, quantity in shown.quantities.items()}
        groups = {
            each.y: each.rivals or title([shown.quantities[name].label for name in each.y])
            for each in (*shown.plots, plot)
        }
        if self._options != (singles, groups, plot):
            self._options = singles, groups, plot
            self._offer(self.up, {**singles, **groups, **{each.title: each.title for each in shown.figures}}, plot.y)
            self._offer(self.across, singles, (plot.x,))
        self.chart.show_plot(plot, self._fresh)
        self._fresh = self._fresh and self._session.busy and not shown.result.searched

    def artwork(self) -> Artwork:
        area = self.area

        def paint(painter: QPainter) -> None:
            whole = area.viewport().rect()
            painter.fillRect(whole, area.backgroundBrush())
            area.render(painter, whole, whole)

        return Artwork(area.viewport().width(), area.viewport().height(), paint, reads_widgets=True)

    def _choose(self) -> None:
        shown, chosen = self._session.shown, self.up.currentData()
        self._chosen_figure = chosen if isinstance(chosen, str) else ""
        if shown and not self._chosen_figure:
            across = self.across.currentData()[0] if self.area is self.chart else shown.plots[0].x
            self.choices[shown.study.type] = Plot(across, tuple(chosen))
        self.refresh()

    def _copy_data(self) -> None:
        shown, plot, figure = self._session.shown, self.chart.plot, self._figure()
        if figure and self.figure_chart:
            rows = self.figure_chart.data_rows()
        elif shown and plot:
            rows = quantity_rows(shown.result, [shown.quantities[name] for name in (plot.x, *plot.y)])
        else:
            return
        QGuiApplication.clipboard().setText(delimited(rows, "\t"))
