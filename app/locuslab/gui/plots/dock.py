"""A plot in a dock, whose title bar chooses its axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication, QPainter
from PySide6.QtWidgets import QDockWidget, QMenu, QToolButton

from locuslab.plugin import Plot
from locuslab.study.export import delimited, quantity_rows

from ..images import Artwork
from ..playback import Playback
from ..session import Session
from ..theme import Theme
from ..widgets import Choices, IconButton, label, strip, styled
from .chart import Chart


class _AxisChoices(Choices):
    """As wide as what is chosen, since the list may hold far longer names."""

    def sizeHint(self) -> QSize:
        words = self.currentText() or self.placeholderText()
        return QSize(self.fontMetrics().horizontalAdvance(words) + 34, super().sizeHint().height())


class PlotDock(QDockWidget):
    def __init__(
        self, session: Session, playback: Playback, theme: Theme, number: int, export: Callable[[Artwork], None]
    ) -> None:
        super().__init__(f"Plot {number + 1}")
        self.setObjectName(f"plot-{number}")
        self._session, self._number = session, number
        self.choices: dict[str, Plot] = {}
        """What the user chose for each problem type, in place of the plugin's plot."""
        self._options: Any = None
        self.chart = Chart(session, playback, theme)
        self.chart.setAccessibleName(self.windowTitle())
        self.up, self.across = (
            styled(_AxisChoices("Vertical axis"), "axis"),
            styled(_AxisChoices("Horizontal axis"), "axis"),
        )
        for choices in (self.up, self.across):
            choices.setToolTip(f"{choices.accessibleName()}: choose any quantity")
            choices.setMinimumWidth(50)
            choices.setPlaceholderText("Quantity")
            choices.activated.connect(self._choose)
        self.menu = QMenu(self)
        self.menu.addAction("Copy Picture", lambda: QGuiApplication.clipboard().setImage(self.artwork().image()))
        self.menu.addAction("Copy Data", self._copy_data)
        self.menu.addAction("Export Picture…", lambda: export(self.artwork()))
        copy = IconButton("content-copy", "Copy or export this plot")
        copy.setMenu(self.menu)
        copy.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        close = IconButton("close", "Close this plot", self.close)
        self.setTitleBarWidget(strip(self.up, label("against", "faint"), self.across, None, copy, close))
        self.setWidget(self.chart)
        self._fresh, self._rivals_seen = True, False
        session.opened.connect(lambda: setattr(self, "_fresh", True))
        session.shown_changed.connect(self.refresh)
        session.cursor_moved.connect(self.chart.show_cursor)
        session.drag_ended.connect(self.refresh)
        session.ghosts.changed.connect(self.refresh)

    def refresh(self) -> None:
        shown = self._session.shown
        if shown is None or not shown.plots:
            self.chart.show_plot(self.chart.plot if shown is None else None)
            for choices in (self.up, self.across) if shown else ():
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
            each.y: each.rivals or ", ".join(shown.quantities[name].label for name in each.y)
            for each in (*shown.plots, plot)
        }
        if self._options != (singles, groups, plot):
            self._options = singles, groups, plot
            for choices, options, chosen in ((self.up, singles | groups, plot.y), (self.across, singles, (plot.x,))):
                choices.clear()
                for names, words in options.items():
                    choices.addItem(words, list(names))
                choices.setCurrentIndex(list(options).index(chosen))
                choices.view().setMinimumWidth(choices.view().sizeHintForColumn(0) + 24)
                choices.updateGeometry()
        self.chart.show_plot(plot, self._fresh)
        self._fresh = self._fresh and self._session.busy and not shown.result.searched

    def artwork(self) -> Artwork:
        size = self.chart.viewport().size()

        def paint(painter: QPainter) -> None:
            area = self.chart.viewport().rect()
            painter.fillRect(area, self.chart.backgroundBrush())
            self.chart.render(painter, area, area)

        return Artwork(size.width(), size.height(), paint)

    def _choose(self) -> None:
        self.choices[self._session.study.type] = Plot(self.across.currentData()[0], tuple(self.up.currentData()))
        self.refresh()

    def _copy_data(self) -> None:
        shown, plot = self._session.shown, self.chart.plot
        if shown and plot:
            rows = quantity_rows(shown.result, [shown.quantities[name] for name in (plot.x, *plot.y)])
            QGuiApplication.clipboard().setText(delimited(rows, "\t"))
