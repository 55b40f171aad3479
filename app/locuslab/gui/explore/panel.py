"""The panel's tabs, which are kept in step with the open study."""

from collections.abc import Callable

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from ..io.exporting import Exporting
from ..state.playback import Playback
from ..state.session import Session
from ..widgets.controls import IconButton, strip
from ..widgets.theme import Theme
from .map_page import MapPage
from .optimise_page import OptimisePage
from .rows import Offer
from .sweep_page import SweepPage


class ExplorePanel(QWidget):
    """The design map, the optimiser and the sweep of one document. Only the page in view follows the study."""

    def __init__(
        self, session: Session, playback: Playback, theme: Theme, exporting: Exporting, close: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session = session
        self.map, self.optimise = MapPage(session, playback, theme, exporting), OptimisePage(session, theme)
        self.sweep = SweepPage(session, playback, theme, exporting)
        self.pages: list[MapPage | OptimisePage | SweepPage] = [self.map, self.optimise, self.sweep]
        self.tabs, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Explore")
        for page in self.pages:
            self.tabs.addTab(page.title)
            area = QScrollArea(widgetResizable=True)
            area.setWidget(page)
            self._stack.addWidget(area)
        self.closer = IconButton("close", "Back to the plots", close)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(strip(self.tabs, None, self.closer))
        column.addWidget(self._stack)
        self.setMinimumWidth(400)
        self.tabs.currentChanged.connect(self._renew)
        session.study_changed.connect(self._renew)
        session.drag_ended.connect(self._renew)

    def _renew(self) -> None:
        if self._session.dragging:
            return
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        for number, page in enumerate(self.pages):
            if number == self.tabs.currentIndex() and self.isVisible():
                page.renew(Offer.of(self._session.study))
            else:
                page.put_away()

    def showEvent(self, event: QShowEvent) -> None:
        self._renew()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a window that is only minimised goes on mapping
            self.map.put_away()

    def set_theme(self, theme: Theme) -> None:
        for page in self.pages:
            page.set_theme(theme)
