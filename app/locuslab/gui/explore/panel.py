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

Page = MapPage | OptimisePage | SweepPage
_KINDS: tuple[type[Page], ...] = MapPage, OptimisePage, SweepPage


class ExplorePanel(QWidget):
    """The design map, the optimiser and the sweep of one document. Only the page in view follows the study."""

    def __init__(
        self, session: Session, playback: Playback, theme: Theme, exporting: Exporting, close: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session, self._playback, self._theme, self._exporting = session, playback, theme, exporting
        self.pages: dict[int, Page] = {}
        """By their tabs' numbers. Each is made when it is first shown."""
        self.tabs, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Explore")
        self._areas = [QScrollArea(widgetResizable=True) for _ in _KINDS]
        for kind, area in zip(_KINDS, self._areas):
            self.tabs.addTab(kind.title)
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

    def _make(self, kind: type[Page]) -> Page:
        if issubclass(kind, OptimisePage):
            return kind(self._session, self._theme)
        return kind(self._session, self._playback, self._theme, self._exporting)

    def _renew(self) -> None:
        if self._session.dragging:
            return
        self._stack.setCurrentIndex(chosen := self.tabs.currentIndex())
        if self.isVisible() and chosen not in self.pages:
            self.pages[chosen] = self._make(_KINDS[chosen])
            self._areas[chosen].setWidget(self.pages[chosen])
        for number, page in self.pages.items():
            if number == chosen and self.isVisible():
                page.renew(Offer.of(self._session.study))
            else:
                page.put_away()

    def showEvent(self, event: QShowEvent) -> None:
        self._renew()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a window that is only minimised goes on mapping
            for page in self.pages.values():
                page.put_away()

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        for page in self.pages.values():
            page.set_theme(theme)
