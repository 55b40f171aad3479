"""A plugin's further picture, such as a dial, beside the viewport."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Canvas, Changes, Floats, Handle, Marker
from locuslab.plugin.view.positions import check

from ..state.frame import Frame
from ..state.playback import Playback
from ..state.session import Session
from ..widgets.theme import Theme
from .interaction import picking
from .interaction.picking import Grab
from .interaction.prompt import Prompt
from .interaction.pulling import Resolution, pull
from .interaction.tracks import pulled
from .render import ink, legend
from .render.camera import Camera
from .render.items import ItemPainter

_MARGIN, _FOR_LABELS = 8, 40  # pixels
_GREYED_OPACITY = 0.45
_HINT = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap


class CanvasView(QWidget):
    """The widget of one `Canvas`, with its legend and its caption below the picture."""

    def __init__(self, session: Session, playback: Playback, theme: Theme, number: int) -> None:
        super().__init__()
        self._session, self._playback, self._number, self.theme = session, playback, number, theme
        self.canvas: Canvas | None = None
        self.camera = Camera(flat=True)
        self.words = ""
        """Why the last gesture did nothing."""
        self._frame: Frame | None = None
        self._grab: Grab | None = None
        self._press: Floats | None = None  # where the left button went down, until the pointer leaves there
        self._pointer: Floats | None = None
        self.prompt = Prompt(session, self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 200)
        session.cursor_moved.connect(self.refresh)

    def refresh(self) -> None:
        """Show the present answer's canvas. With no answer, the last picture stays, greyed."""
        shown, cursor = self._session.shown, self._session.cursor
        self.canvas = shown.canvases[self._number] if shown and self._number < len(shown.canvases) else None
        if shown and self.canvas:
            try:
                with blaming(shown.study.problem):
                    moving = check(self.canvas.at(cursor)) if cursor else ()
            except PluginError as error:
                self._session.report(error)
                return
            self._frame = Frame(self.canvas.scene, moving, shown.colours, shown.study.length_unit)
            self.setAccessibleName(self.canvas.title)
        elif self._frame:
            self._frame = replace(self._frame, greyed=True)
        self.update()

    @property
    def handles(self) -> list[Handle]:
        return [item for item in self._frame.items if isinstance(item, Handle)] if self._frame and self.canvas else []

    def _handle_at(self, pixel: Floats | None) -> Grab | None:
        return None if pixel is None else picking.handle_at(self.handles, self.camera, pixel)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.theme.canvas))
            if self._frame:
                self._paint(painter, self._frame)

    def _paint(self, painter: QPainter, frame: Frame) -> None:
        theme, width = self.theme, self.width() - 2 * _MARGIN
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        hint = painter.boundingRect(QRectF(_MARGIN, 0, width, 0), _HINT, frame.scene.caption)
        if not self._grab:  # the picture must not move under the pointer as its key grows
            below = legend.height_below(painter, frame, width) + hint.height() + 2 * _MARGIN
            height = max(min(self.height() - below, 1.15 * self.width()), self.height() / 2)
            self.camera = Camera(self.width(), height, flat=True).fitted(frame.points(), _FOR_LABELS)
        painter.setOpacity(_GREYED_OPACITY if frame.greyed else 1.0)
        drawing = ItemPainter(painter, frame, self.camera, theme)
        drawing.items(frame.items)
        lit = self._handle_at(self._pointer)
        for handle in self.handles:
            drawing.handle(handle, lit is not None and handle is lit.handle)
        bottom = legend.paint_below(painter, frame, theme, QPointF(_MARGIN, self.camera.height), width)
        painter.setPen(QColor(theme.faint))
        painter.drawText(QRectF(_MARGIN, bottom + _MARGIN / 2, width, hint.height()), _HINT, frame.scene.caption)
        if self._pointer is not None and (words := self.words or (lit.handle.hint if lit else "")):
            ink.bubble(painter, self._pointer, words, self.rect(), theme)

    def _edit(self, make: Callable[[], Changes], name: str) -> None:
        try:
            with blaming(self._session.study.problem):
                changes = make()
            self._session.edit(changes, name)
        except StudyError as error:
            self.words = error.cause
        except PluginError as error:
            self._session.report(error)
        self.update()

    def _remove(self, grab: Grab | None) -> None:
        if grab and grab.handle.removal and self._session.up_to_date and not self._grab:
            self._edit(grab.handle.removal, f"Remove {grab.handle.name}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer, self.words = picking.pixel_of(event), ""
        if event.button() == Qt.MouseButton.RightButton:
            self._remove(self._handle_at(self._pointer))
        elif event.button() == Qt.MouseButton.LeftButton and self._session.up_to_date:
            self._press, self._grab = self._pointer, self._handle_at(self._pointer)
            if self._grab:
                self._session.begin_drag(f"Move {self._grab.handle.name}")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        grab = self._handle_at(picking.pixel_of(event))
        if event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        elif grab and grab.handle.typed:
            self._let_go(keep=True)
            self.prompt.ask_about(grab.handle, event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._pointer = self._handle_at(self._pointer), picking.pixel_of(event)
        if self._press is not None and np.abs(self._pointer - self._press).max() <= picking.CLICK:
            return
        self._press, said, self.words = None, self.words, ""
        if self._grab:
            place = pulled(self._grab, self.camera, self._pointer, planar=True)
            self.words = pull(self._session, self._grab, place, Resolution(self.camera.pixel_size(place)))
        over = self._handle_at(self._pointer)
        shape = Qt.CursorShape
        self.setCursor(shape.ClosedHandCursor if self._grab else shape.OpenHandCursor if over else shape.ArrowCursor)
        if before or over or said or self.words:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        pixel, grabbed, canvas, shown = self._press, self._grab, self.canvas, self._session.shown
        self._let_go(keep=True)
        if pixel is None or not (canvas and shown and self._frame):
            return
        markers = [item for item in self._frame.items if isinstance(item, Marker)]
        if point := picking.point_at(markers, shown.result, self.camera, pixel, 0):
            self._session.go_to(point)
        elif canvas.click and not grabbed:
            click, place = canvas.click, self.camera.at(pixel)
            self._edit(lambda: click(place), f"Click on the {canvas.title.lower()}")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._let_go(keep=False)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove(self._handle_at(self._pointer))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer, self.words = None, ""
        self.update()

    def _let_go(self, keep: bool) -> None:
        grab, self._grab, self._press = self._grab, None, None
        if grab:
            self._session.let_go(keep)
        self.update()
