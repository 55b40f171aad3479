"""The panels round the viewport, and their remembered arrangement."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from locuslab.plugin import Plot, Problem
from locuslab.plugin.problem.measure_views import MEASURES
from locuslab.study.view import MOST_PLOTS

from ..plots.dock import PlotDock
from ..state.preferences import Preferences
from ..state.session import Session
from ..state.study_view import USUAL_PLOTS, PlotChoice, further_plot, usual_across

_Area = Qt.DockWidgetArea
_LAYOUT_VERSION = 1


class Docks:
    """The docks of the form, the tables, the cards and the plots."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        form: QWidget,
        tables: QWidget,
        cards: QWidget,
        new_plot: Callable[[int], PlotDock],
    ) -> None:
        self._window, self._session, self._new_plot = window, session, new_plot
        self.form, self.tables = _plain_dock("Settings", form), _plain_dock("Tables", tables)
        self.cards = _plain_dock("Candidates", cards)
        """It comes and goes with the problem type, so the View menu does not list it."""
        self.explore = _plain_dock("Explore", QWidget())
        """While it has a panel, it takes the place of the plots and the cards."""
        self._exploring = False
        self._measures: list[str] | None = None
        self.plots = [new_plot(number) for number in range(USUAL_PLOTS)]
        window.setDockNestingEnabled(True)
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.reset()
        session.opened.connect(self._on_opened)
        session.shown_changed.connect(self._plot_new_measure)
        for signal in (session.status_changed, session.view_changed, session.drag_ended):
            signal.connect(self._show_used)

    @property
    def all(self) -> list[QDockWidget]:
        return [self.form, self.tables, *self.plots]

    def reset(self) -> None:
        window = self._window
        areas = [_Area.LeftDockWidgetArea, _Area.BottomDockWidgetArea] + [_Area.RightDockWidgetArea] * len(self.plots)
        for dock, area in zip([self.explore, self.cards, *self.all], [_Area.RightDockWidgetArea] * 2 + areas):
            window.removeDockWidget(dock)
            dock.setFloating(False)
            if isinstance(dock, PlotDock) and dock in self.plots[USUAL_PLOTS:]:
                self._tab(dock)
            else:
                window.addDockWidget(area, dock)
            dock.setVisible(dock not in (self.explore, self.cards, *self.plots[USUAL_PLOTS:]))
        window.resizeDocks([self.form, self.plots[0]], [320, max(350, window.width() // 4)], Qt.Orientation.Horizontal)
        window.resizeDocks([self.tables], [window.height() // 5], Qt.Orientation.Vertical)
        self._share_height()
        self._show_used()

    def show_explorer(self, shown: bool) -> None:
        """Give the right side of the window to the `explore` dock, or back to the plots."""
        if shown != self._exploring:
            self._exploring = shown
            corner = _Area.RightDockWidgetArea if shown else _Area.BottomDockWidgetArea
            self._window.setCorner(Qt.Corner.BottomRightCorner, corner)
            self._show_used()
            side, width = (
                (self.explore, max(440, self._window.width() // 3))
                if shown
                else (self.plots[0], max(350, self._window.width() // 4))
            )
            self._window.resizeDocks([side], [width], Qt.Orientation.Horizontal)

    def add_plot(self) -> None:
        """Bring back a plot that was closed, or else show something that no plot shows yet."""
        if not (shown := self._session.shown):
            return
        if closed := next((dock for dock in self.plots if dock.choice.closed and dock.plotted), None):
            self.show_plot(closed.choice._replace(closed=False), closed)
        else:
            self.show_plot(further_plot(shown, [dock.plotted for dock in self.plots]))

    def show_plot(self, choice: PlotChoice, dock: PlotDock | None = None) -> None:
        """Show a plot in a dock: by default one that has it already, or one that is free, or a further one."""
        self.show_explorer(False)
        same = (each for each in self.plots if isinstance(each.plotted, Plot) and each.plotted.y == choice.y)
        free = (each for each in self.plots if each.isHidden())
        dock = dock or next(same, None) or next(free, None)
        dock = dock or (self._append_plot() if len(self.plots) < MOST_PLOTS else self.plots[-1])
        dock.choose(choice)
        QTimer.singleShot(0, dock, dock.raise_)

    def _plot_new_measure(self) -> None:
        """The docks that the user has left alone show a new measure by themselves. If there is none, use another."""
        if not (shown := self._session.shown):
            return
        known, self._measures = (
            self._measures,
            [name for name, each in shown.quantities.items() if each.group == MEASURES],
        )
        plotted = {name for dock in self.plots if isinstance(dock.plotted, Plot) for name in dock.plotted.y}
        is_added = known is not None and self._measures[:-1] == known and self._measures != known
        if is_added and self._measures[-1] not in plotted and not self._exploring:
            first = self.plots[0].plotted
            self.show_plot(
                PlotChoice(first.x if isinstance(first, Plot) else usual_across(shown), (self._measures[-1],))
            )

    def _on_opened(self) -> None:
        self._measures = None
        self.show_explorer(False)
        while len(self.plots) <= max(self._session.document.view.plots, default=0):
            self._append_plot()

    def _show_used(self) -> None:
        """Show the docks that have something to plot. While nothing has, as in an empty sheet, none comes or goes."""
        if self._session.dragging:
            return
        waiting, offers = not any(dock.plotted for dock in self.plots), self._offers_cards and not self._exploring
        self.explore.setVisible(self._exploring)
        if offers == self.cards.isHidden():
            self.cards.setVisible(offers)
            self._share_height()
        wanted = [
            not (dock.choice.closed or self._exploring)
            and (bool(dock.plotted) or (waiting and dock.number < (1 if offers else USUAL_PLOTS)))
            for dock in self.plots
        ]
        if wanted != [not dock.isHidden() for dock in self.plots]:
            for dock, visible in zip(self.plots, wanted):
                dock.setVisible(visible)
            self._share_height()

    @property
    def _offers_cards(self) -> bool:
        return type(self._session.study.problem).cards is not Problem.cards

    def focus_next(self) -> None:
        """Move the keyboard's focus to the next panel, which Tab would reach only through every field."""
        panels = [
            panel
            for panel in (self._window.centralWidget(), *self.all, self.cards, self.explore)
            if panel and panel.isVisible()
        ]
        focused = self._window.focusWidget()
        here = next((number for number, panel in enumerate(panels) if focused and panel.isAncestorOf(focused)), -1)
        for panel in panels[here + 1 :] + panels[: here + 1]:
            for widget in (panel.focusProxy(), *panel.findChildren(QWidget)):
                if widget and widget.isVisible() and widget.isEnabled() and _takes_keys(widget):
                    widget.setFocus(Qt.FocusReason.TabFocusReason)
                    return

    def save(self, preferences: Preferences) -> None:
        self.show_explorer(False)
        preferences.set_bytes("geometry", self._window.saveGeometry())
        preferences.set_bytes("layout", self._window.saveState(_LAYOUT_VERSION))

    def restore(self, preferences: Preferences) -> None:
        self._window.restoreGeometry(preferences.get_bytes("geometry"))
        self._window.restoreState(preferences.get_bytes("layout"), _LAYOUT_VERSION)

    def _append_plot(self) -> PlotDock:
        self.plots.append(self._new_plot(len(self.plots)))
        self._tab(self.plots[-1])
        return self.plots[-1]

    def _tab(self, dock: PlotDock) -> None:
        """Make a further plot a tab of one of the first, since stacking them would make the window taller."""
        self._window.addDockWidget(_Area.RightDockWidgetArea, dock)
        self._window.tabifyDockWidget(self.plots[-(self.plots.index(dock) + 1) % USUAL_PLOTS], dock)

    def _share_height(self) -> None:
        shown = [dock for dock in self.plots if not dock.isHidden()]
        cards = [] if self.cards.isHidden() else [self.cards]
        self._window.resizeDocks([*cards, *shown], [500] * len(cards) + [200] * len(shown), Qt.Orientation.Vertical)


def _takes_keys(widget: QWidget) -> bool:
    return bool(widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value)


def _plain_dock(title: str, content: QWidget) -> QDockWidget:
    """Make a dock that keeps its place and has no title bar. The View menu hides it."""
    dock = QDockWidget(title)
    dock.setObjectName(title.lower())
    dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
    dock.setTitleBarWidget(QWidget())
    dock.setWidget(content)
    return dock
