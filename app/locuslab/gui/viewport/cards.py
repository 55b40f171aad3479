"""The list of a problem type's candidates, each a card with a moving picture."""

import time
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QScrollArea, QToolButton, QVBoxLayout, QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Card, Tone
from locuslab.plugin.view.positions import check

from ..state.frame import Frame
from ..state.session import Session
from ..widgets.controls import complain, styled, tooltip, wrapped
from ..widgets.theme import Theme
from .render import ink
from .render.camera import Camera
from .render.items import ItemPainter

_PICTURE, _MARGIN = 116, 6  # pixels
_LAP, _FRAME_MS = 3.0, 66
_STALE_OPACITY = 0.4
_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight


class CardPicture(QWidget):
    """A card's picture. Only what moves is painted anew."""

    def __init__(self, parent: "CardButton") -> None:
        super().__init__(parent)
        self._owner, self.share = parent, 0.0
        self._still: tuple[object, QImage, Camera] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        owner = self._owner
        card, theme, frame = owner.card, owner.theme, Frame(owner.card.scene)
        if not self._still or self._still[0] != (card, theme, self.size()):
            image = QImage(self.size() * self.devicePixelRatioF(), QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(self.devicePixelRatioF())
            image.fill(QColor(theme.canvas))
            camera = Camera(self.width(), self.height(), flat=True).fitted(frame.points(), _MARGIN)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                ItemPainter(painter, frame, camera, theme).items(frame.items)
            self._still = (card, theme, self.size()), image, camera
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._still[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            ItemPainter(painter, frame, self._still[2], theme).items(owner.moving(self.share))
            if owner.stale:
                painter.fillRect(self.rect(), ink.faded(theme.canvas, 1 - _STALE_OPACITY))


class CardButton(QAbstractButton):
    """One card. A click chooses it, and its `open` button opens its study."""

    def __init__(self, session: Session, card: Card, theme: Theme) -> None:
        super().__init__()
        self._session, self.card, self.theme, self.stale = session, card, theme, False
        self.picture, self.open = CardPicture(self), styled(QToolButton(self), "chip")
        self.open.setText("Open")
        self.open.setToolTip(tooltip("Open it as a study of its own"))
        self.open.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_card(self, card: Card, theme: Theme, stale: bool) -> None:
        self.card, self.theme, self.stale = card, theme, stale
        words = [*(f"{name}: {value}" for name, value in card.facts), *(words for words, _ in card.verdicts)]
        self.setAccessibleName(card.title)
        self.setAccessibleDescription(". ".join(words))
        self.setToolTip("".join(map(tooltip, [card.title, *words])))
        self.open.setAccessibleName(f"Open {card.title}")
        self.open.setVisible(card.study is not None)
        self._lay_out()
        self.update()
        self.picture.update()

    def moving(self, share: float) -> Any:
        """Return the picture's moving items, or none if the plugin fails to give them."""
        try:
            with blaming(self._session.study.problem):
                return check(self.card.at(share))
        except (PluginError, StudyError) as error:
            if str(error) != self._session.side_trouble:
                QTimer.singleShot(0, self, lambda words=str(error): self._session.warn(words))
            return ()

    def _verdicts(self) -> list[tuple[str, bool]]:
        width, metrics = self.width() - _PICTURE - 3 * _MARGIN, self.fontMetrics()
        return [(line, good) for words, good in self.card.verdicts for line in wrapped(words, metrics, width, 3)]

    def _lay_out(self) -> None:
        lines = len(self.card.facts) + len(self._verdicts())
        self.open.adjustSize()
        self.setFixedHeight(self._top + max(lines, 4) * self.fontMetrics().height() + _MARGIN)
        self.picture.setGeometry(_MARGIN - 2, _MARGIN - 2, _PICTURE, self.height() - 2 * _MARGIN + 4)
        self.open.move(self.width() - self.open.width() - _MARGIN, _MARGIN - 2)

    @property
    def _top(self) -> int:
        return self.open.height() + _MARGIN

    def resizeEvent(self, event: object) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        card, theme, line = self.card, self.theme, self.fontMetrics().height()
        lit, left = card.chosen or self.hasFocus(), _PICTURE + 2 * _MARGIN
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(ink.pen(theme.accent if lit else theme.faint if self.underMouse() else theme.line, 1 + lit))
            painter.setBrush(QColor(theme.canvas))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            painter.setOpacity(_STALE_OPACITY if self.stale else 1.0)
            box = QRectF(left, self._top, self.width() - left - _MARGIN - 2, line)
            for name, value in card.facts:
                for words, colour, side in ((name, theme.faint, _LEFT), (value, theme.text, _RIGHT)):
                    painter.setPen(QColor(colour))
                    painter.drawText(box, side, words)
                box.translate(0, line)
            for words, good in self._verdicts():
                painter.setPen(QColor(theme.tones[Tone.Y] if good else theme.error))
                painter.drawText(box, _LEFT, words)
                box.translate(0, line)
            (bold := QFont(self.font())).setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(QColor(theme.text))
            box = QRectF(left, _MARGIN - 2, box.width() - self.open.isVisible() * self.open.width(), self.open.height())
            title = painter.fontMetrics().elidedText(card.title, Qt.TextElideMode.ElideRight, int(box.width()))
            painter.drawText(box, _LEFT | Qt.AlignmentFlag.AlignVCenter, title)


class Cards(QScrollArea):
    """The cards of the answer that is shown. During a drag the last ones stay, faded."""

    def __init__(self, session: Session, theme: Theme, open_study: Callable[[Mapping[str, Any]], object]) -> None:
        super().__init__(widgetResizable=True)
        self._session, self._theme, self._open_study, self._stale = session, theme, open_study, False
        self.buttons: list[CardButton] = []
        self._page = QVBoxLayout(page := QWidget())
        self._page.setContentsMargins(6, 6, 6, 6)
        self._page.setSpacing(4)
        self._page.addStretch()
        self.setWidget(page)
        self.setMinimumWidth(2 * _PICTURE + 90)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._clock = QTimer(self, interval=_FRAME_MS)
        self._clock.timeout.connect(self._tick)
        session.shown_changed.connect(self._refresh)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._show([button.card for button in self.buttons])

    def _refresh(self) -> None:
        shown, was_stale = self._session.shown, self._stale
        self._stale = bool(shown and shown.result.hurried and not shown.cards)
        if not self._stale:
            self._show(list(shown.cards) if shown else [])
        elif not was_stale:
            self._show([button.card for button in self.buttons])

    def _show(self, cards: list[Card]) -> None:
        while len(self.buttons) > len(cards):
            button = self.buttons.pop()
            button.hide()
            button.deleteLater()
        for card in cards[len(self.buttons) :]:
            self.buttons.append(button := CardButton(self._session, card, self._theme))
            button.clicked.connect(lambda *, button=button: self._choose(button.card))
            button.open.clicked.connect(lambda *, button=button: self._open(button.card))
            self._page.insertWidget(len(self.buttons) - 1, button)
        for button, card in zip(self.buttons, cards):
            button.show_card(card, self._theme, self._stale)
        if cards and not self._stale:
            self._clock.start()
        else:
            self._clock.stop()

    def _tick(self) -> None:
        for button in (button for button in self.buttons if not button.visibleRegion().isEmpty()):
            button.picture.share = time.monotonic() / _LAP % 1
            button.picture.update()

    def _choose(self, card: Card) -> None:
        if card.changes and self._session.up_to_date and not self._stale:
            try:
                self._session.edit(card.changes, f"Choose {card.title}")
            except (StudyError, PluginError) as error:
                complain(self.window(), f"{card.title}: {error}")

    def _open(self, card: Card) -> None:
        if card.study and not self._stale:
            self._open_study(card.study)
