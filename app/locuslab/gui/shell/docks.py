"""The panels round the viewport, and their remembered arrangement."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from locuslab.plugin import Plot

from ..plots.dock import PlotDock
from ..state.preferences import Preferences

_Area = Qt.DockWidgetArea
_PLOTS, _MOST_PLOTS = 3, 8
_LAYOUT_VERSION = 1


class Docks:
    """The docks of the form, the tables and the plots."""

    def __init__(
        self, window: QMainWindow, form: QWidget, tables: QWidget, new_plot: Callable[[int], PlotDock]
    ) -> None:
        self._window, self._new_plot = window, new_plot
        self.form, self.tables = _plain_dock("Settings", form), _plain_dock("Tables", tables)
        self.plots = [new_plot(number) for number in range(_PLOTS)]
        window.setDockNestingEnabled(True)
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.reset()

    @property
    def all(self) -> list[QDockWidget]:
        return [self.form, self.tables, *self.plots]

    def reset(self) -> None:
        window = self._window
        areas = [_Area.LeftDockWidgetArea, _Area.BottomDockWidgetArea] + [_Area.RightDockWidgetArea] * len(self.plots)
        for dock, area in zip(self.all, areas):
            window.removeDockWidget(dock)
            dock.setFloating(False)
            if isinstance(dock, PlotDock) and dock in self.plots[_PLOTS:]:
                self._tab(dock)
            else:
                window.addDockWidget(area, dock)
            dock.setVisible(dock not in self.plots[_PLOTS:])
        window.resizeDocks([self.form, self.plots[0]], [320, 350], Qt.Orientation.Horizontal)
        window.resizeDocks([self.tables], [window.height() // 5], Qt.Orientation.Vertical)
        self._share_height()

    def add_plot(self) -> None:
        """Bring back a plot that was closed, or else make another."""
        dock = next((dock for dock in self.plots if dock.isHidden()), None)
        if dock is None and len(self.plots) < _MOST_PLOTS:
            dock = self._append_plot()
            dock.refresh()
        if dock:
            dock.show()
            QTimer.singleShot(0, dock, dock.raise_)
            self._share_height()

    def focus_next(self) -> None:
        """Move the keyboard's focus to the next panel, which Tab would reach only through every field."""
        panels = [panel for panel in (self._window.centralWidget(), *self.all) if panel and panel.isVisible()]
        focused = self._window.focusWidget()
        here = next((number for number, panel in enumerate(panels) if focused and panel.isAncestorOf(focused)), -1)
        for panel in panels[here + 1 :] + panels[: here + 1]:
            for widget in (panel.focusProxy(), *panel.findChildren(QWidget)):
                if widget and widget.isVisible() and widget.isEnabled() and _takes_keys(widget):
                    widget.setFocus(Qt.FocusReason.TabFocusReason)
                    return

    def save(self, preferences: Preferences) -> None:
        preferences.set_bytes("geometry", self._window.saveGeometry())
        preferences.set_bytes("layout", self._window.saveState(_LAYOUT_VERSION))
        preferences.set(
            "plots", [{kind: [plot.x, *plot.y] for kind, plot in dock.choices.items()} for dock in self.plots]
        )

    def restore(self, preferences: Preferences) -> None:
        stored: list[Any] = preferences.get("plots", [])
        for number, choices in enumerate(stored[:_MOST_PLOTS]):
            dock = self.plots[number] if number < len(self.plots) else self._append_plot()
            if isinstance(choices, dict):
                for kind, names in choices.items():
                    if isinstance(names, list) and len(names) > 1:
                        dock.choices[kind] = Plot(str(names[0]), tuple(map(str, names[1:])))
        self._window.restoreGeometry(preferences.get_bytes("geometry"))
        self._window.restoreState(preferences.get_bytes("layout"), _LAYOUT_VERSION)

    def _append_plot(self) -> PlotDock:
        self.plots.append(self._new_plot(len(self.plots)))
        self._tab(self.plots[-1])
        return self.plots[-1]

    def _tab(self, dock: PlotDock) -> None:
        """Make a further plot a tab of one of the first, since stacking them would make the window taller."""
        self._window.addDockWidget(_Area.RightDockWidgetArea, dock)
        self._window.tabifyDockWidget(self.plots[-(self.plots.index(dock) + 1) % _PLOTS], dock)

    def _share_height(self) -> None:
        shown = [dock for dock in self.plots if not dock.isHidden()]
        self._window.resizeDocks(shown, [100] * len(shown), Qt.Orientation.Vertical)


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
