"""The viewport's widget: what the pointer does to the scene."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu

from locuslab.plugin import Floats, Gesture, Handle, Pin
from locuslab.plugin.view.positions import spatial

from ..state.playback import Playback
from ..state.session import Session
from ..state.slider_marks import SliderMarks
from ..widgets.controls import literal
from ..widgets.theme import Theme
from .interaction import guides, offers, picking, pointing
from .interaction.detents import Detents
from .interaction.picking import Grab
from .interaction.prompt import Prompt
from .interaction.pulling import Resolution, pull
from .interaction.selection import Selection
from .interaction.sketching import Sketcher
from .interaction.tracks import pulled
from .render import backdrop, gizmo, ink
from .render.items import ItemPainter
from .scene_view import MOST_ZOOM, SceneView

_ZOOM_PER_NOTCH = 1.2
_DWELL_MS = 90  # for which the pointer rests before the thing under it is sought


class Viewport(SceneView):
    """The view of the scene in which the user pulls handles, picks points, sketches and moves the camera."""

    selection_changed = Signal()
    plot_wanted = Signal(str)  # the name of a quantity

    def __init__(self, session: Session, playback: Playback, marking: SliderMarks, theme: Theme) -> None:
        super().__init__(session, theme)
        self._playback, self._marking = playback, marking
        self._detents: Detents | None = None
        self.group = ""
        self._hover: Grab | None = None
        self._grab: Grab | None = None
        self.words = ""
        self._press: Floats | None = None  # where a button went down, until the pointer leaves there
        self._last: Floats | None = None  # where the pointer was, while a button is down
        self._stroke: Floats | None = None  # where a tool's gesture began
        self._drawn: list[Floats] = []  # the pixels that it has passed
        self._first_click: Floats | None = None  # the place of the first of a tool's two clicks
        self._other_pins = np.zeros((0, 3))  # as they were when a handle was grabbed
        self._pointer = np.zeros(2)
        self._camera_before = self.picture.camera
        self.selection = Selection(session, self.picture)
        self.menu = QMenu(self)
        self.menu_actions: list[QAction] = []
        """What a right click offers anywhere, after what it offers for the thing under the pointer."""
        self._side: gizmo.Side | None = None  # under the pointer
        self._named = ""  # the words for the thing under the pointer
        self._dwell = QTimer(self, singleShot=True, interval=_DWELL_MS)
        self._dwell.timeout.connect(self._point)
        self.prompt = Prompt(session, self)
        self.prompt.reframing.connect(self.fit_next)
        self.sketcher = Sketcher(session, self.prompt)
        self.sketcher.chosen.connect(self._on_tool)
        self.sketcher.refused.connect(self._say)
        self.sketcher.selected.connect(self._select_pins)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewport")
        self.setAccessibleDescription("Each size that a handle changes is in the Settings panel too.")
        session.opened.connect(self._on_opened)
        session.cursor_moved.connect(self._hover_again)

    @property
    def handles(self) -> list[Handle]:
        """The handles that can be grabbed now."""
        items = [] if self.picture.frame.greyed or self.sketcher.tool else self.picture.frame.items
        return [item for item in items if isinstance(item, Handle) and item.group in ("", self.group)]

    @property
    def _resolution(self) -> Resolution:
        """How finely the pointer sets lengths: at the handle that is held, or else at the middle of the view."""
        pixel = self.camera.pixel_size(self._grab.spot if self._grab else self.camera.centre)
        resolution = Resolution(pixel, backdrop.snap_step(self.camera) if self.picture.snapping else 0.0)
        free = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        if free or not self.camera.flat:
            return resolution
        return resolution._replace(pins=self._other_pins if self._grab else self._pins())

    def _pins(self) -> Floats:
        """Return the pins to line up with. Those of a candidate are passing by, and the user has not placed them."""
        if (shown := self._session.shown) and shown.cards:
            return np.zeros((0, 3))
        pins = (item for item in self.picture.frame.items if isinstance(item, Pin))
        return np.vstack([np.zeros((0, 3)), *(spatial(pin.position) for pin in pins)])

    def choose_group(self, group: str) -> None:
        self.group = group
        self.changed.emit()
        self.update()

    def _on_opened(self) -> None:
        self.group, self._grab, self._hover = "", None, None
        self._playback.held, self.selection.pointed = False, None
        self.selection.select(None)

    def _point(self) -> None:
        """Find the thing under the resting pointer."""
        idle = self._last is None and self.underMouse() and not (self.sketcher.tool or self._side)
        before, self.selection.pointed = (
            self.selection.pointed,
            self.selection.thing_at(self._pointer) if idle else None,
        )
        self._named = self.selection.words(self.selection.pointed) if self.selection.pointed else ""
        if before or self.selection.pointed:
            self.update()

    @property
    def pointer_words(self) -> str:
        """The words beside the pointer: what it is over, and what a drag would do or is doing."""
        if self._grab or self.sketcher.tool:
            return self.words
        if self._side:
            return f"{self._side.name} view"
        pointed, hover = self.selection.pointed, self._hover
        thing = self._named if pointed and not (hover and (hover.handle.label or hover.handle.style != "grip")) else ""
        return "\n".join(filter(None, [thing, hover.handle.hint if hover else "", self.words]))

    def _hover_again(self) -> None:
        if self.selection.pointed:  # it may have moved away, and a point of the last answer is no longer true
            self.selection.pointed = None
            self._dwell.start()
        if self._hover and not self._grab:
            self._hover = self._handle_at(self._hover.pixel)

    def _on_tool(self) -> None:
        self._held_still = self.sketcher.tool is not None  # the sheet must not move under the pen
        if self.sketcher.tool:
            self._playback.play(False)
            self._user_framed = True
            if not (self.camera.flat or self.sketcher.tool.spatial):
                self.show_flat(True)
        self._stroke = self._hover = self._first_click = None
        self._show_pointer()
        self._say("")
        self.changed.emit()

    def _say(self, words: str) -> None:
        self.words = words
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture, theme = self.picture, self.picture.theme
        with QPainter(self) as painter:
            picture.details = () if self.sketcher.tool else self.selection.details()
            picture.paint(painter)
            self.selection.paint(painter)
            if not (self.camera.flat or picture.frame.blank):
                gizmo.paint(painter, self.camera, theme, self._side)
            active = self._grab or self._hover
            drawing = ItemPainter(painter, picture.frame, self.camera, theme)
            drawing.labels = dict(picture.labels)
            for handle in (
                each for each in self.handles if not picture.details or (active and each.name == active.handle.name)
            ):
                drawing.handle(handle, active is not None and handle.name == active.handle.name)
            if self.sketcher.tool and self.underMouse():
                first = self._stroke if self._first_click is None else self.camera.project(self._first_click)[0, :2]
                pixels = [pixel for pixel in (first, self._pointer) if pixel is not None]
                if self._stroke is not None and self.sketcher.tool.gesture == "freehand":
                    pixels = self._drawn
                guides.paint_gesture(painter, picture, self.sketcher.tool, pixels, self._resolution)
            elif self._grab and self._press is None and self._grab.handle.rounds == "place" and self.camera.flat:
                place = pulled(self._grab, self.camera, self._pointer, True)
                guides.paint_alignments(painter, picture, place, self._resolution)
            if words := self.pointer_words:
                ink.bubble(painter, self._pointer, words, self.rect(), theme)

    def _handle_at(self, pixel: Floats) -> Grab | None:
        label = picking.label_at(self.picture.labels, pixel)
        if label and picking.marked_point_at(self.picture.frame.items, self.camera, pixel):
            label = ""  # a marker is small, and the label can still be grabbed beside it
        return picking.handle_at(self.handles, self.camera, pixel, label)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._last is not None:
            return
        self._press = self._last = self._pointer = picking.pixel_of(event)
        self._camera_before, self.words, self.selection.pointed = self.camera, "", None
        self._side = gizmo.side_at(self.camera, self._pointer)
        if (
            event.button() == Qt.MouseButton.LeftButton
            and not self._side
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self._grab = self._handle_at(self._last)
            self._stroke = self._last if (tool := self.sketcher.tool) and (self.camera.flat or tool.spatial) else None
            self._drawn = [self._last]
        if self._grab:
            self._playback.held, pins = True, self._pins()
            self._other_pins = pins[(pins != self._grab.spot).any(axis=1)]
            self._detents = Detents(self._session.study, dict(self._marking.marks))
            self._session.begin_drag(self._grab.handle.hint or "Drag")
            self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        grab = self._handle_at(picking.pixel_of(event)) if event.button() == Qt.MouseButton.LeftButton else None
        if grab is None or grab.handle.typed is None:
            self.mousePressEvent(event)
            return
        self._let_go(keep=True)
        self._playback.play(False)
        self.prompt.ask_about(grab.handle, event.position().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = self._pointer = picking.pixel_of(event)
        if self._last is None:
            self._hover_over(pixel)
            return
        if self._press is not None and np.abs(pixel - self._press).max() <= picking.CLICK:
            return
        move, self._last, self._press = pixel - self._last, pixel, None
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if self._stroke is not None:
            self._drawn.append(pixel)
            self.update()
        elif self._grab:
            place = pulled(self._grab, self.camera, pixel, self.picture.frame.scene.planar)
            before = self._session.study
            self.words = pull(self._session, self._grab, place, self._resolution, self._detents)
            if self._session.study is before:  # otherwise the answer repaints, in a moment
                self.update()
        elif event.buttons() == Qt.MouseButton.LeftButton and not shifted and not self.camera.flat:
            self._move_camera(self.camera.orbited(move))
        else:
            self._move_camera(self.camera.panned(move))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() or self._last is None:
            return
        stroke, press, grab, clicked = self._stroke, self._press, self._grab, self._press is not None
        self._let_go(keep=True)
        if press is not None and stroke is None and event.button() == Qt.MouseButton.LeftButton:
            self._click(press, grab is not None, bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))
        elif press is not None and event.button() == Qt.MouseButton.RightButton:
            self._offer(press)
        self._hover_over(picking.pixel_of(event))
        if stroke is not None:
            start, end = (self.camera.at(pixel) for pixel in (stroke, stroke if clicked else picking.pixel_of(event)))
            if clicked and self.sketcher.tool and self.sketcher.tool.gesture == "two clicks":
                first, self._first_click = self._first_click, start if self._first_click is None else None
                if first is None:
                    return
                start = first
            gesture = replace(self._gesture(stroke, start, end), path=[*map(self.camera.at, self._drawn)])
            self.sketcher.apply(gesture, event.position().toPoint())

    def _gesture(self, pixel: Floats, start: Floats, end: Floats) -> Gesture:
        """Make a tool's gesture between two places, which begins at a pixel."""
        resolution, label, link = self._resolution, picking.label_at(self.picture.labels, pixel), self.selection.link
        selected = [pin.name for pin in self.selection.pins]
        sights = [self.camera.ray(self.camera.project(place)[0, :2]).direction for place in (start, end)]
        return Gesture(
            start, end, resolution.pixel, resolution.place, label, selected, link.name if link else "", (), sights
        )

    def _offer(self, pixel: Floats) -> None:
        """Select the thing under a pixel, and open the menu of what can be done to it."""
        session, menu, at = self._session, self.menu, QPoint(*map(round, pixel))
        self._playback.play(False)
        menu.clear()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        thing, grab = self.selection.thing_at(pixel), self._handle_at(pixel)
        if not (thing and thing.item in self.selection.pins):
            self._select(thing)
        if thing and session.shown:
            menu.addAction(literal(pointing.title(thing, session.shown))).setEnabled(False)
            offers.add_readings(menu, session, thing, self.selection.words(thing, "\t"), self.plot_wanted.emit)
        if grab and grab.handle.typed:
            menu.addAction("Type a Value…", partial(self.prompt.ask_about, grab.handle, at))
        if group := picking.group_at(self.picture.frame.items, self.camera, pixel):
            menu.addAction(f"Show the Handles of {literal(group)}", partial(self.choose_group, group))
        if (thing or grab) and self.camera.flat:
            click = self._gesture(pixel, self.camera.at(pixel), self.camera.at(pixel))
            for tool in offers.offered_tools(session, click):
                menu.addAction(literal(tool.offer), partial(self.sketcher.apply, click, at, tool))
        menu.addSeparator()
        menu.addActions([action for action in self.menu_actions if action.isEnabled()])
        menu.popup(self.mapToGlobal(at))

    def _select(self, thing: pointing.Thing | None) -> None:
        self.selection.select(thing)
        self.selection_changed.emit()
        self.update()

    def _select_pins(self, names: list[str]) -> None:
        self.selection.select_pins(names)
        self.selection_changed.emit()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self._last is None:
            self.choose_group("")
            self._select(None)
            self.sketcher.choose(None)
        else:
            self.picture.camera = self._camera_before
            self._keep_camera()
            self._let_go(keep=False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120)
        if self._last is None and 1 / MOST_ZOOM < self.camera.scale * factor / self._fitted_scale < MOST_ZOOM:
            self._move_camera(self.camera.zoomed(factor, picking.pixel_of(event)))

    def leaveEvent(self, event: QEvent) -> None:
        if self._hover or self.sketcher.tool or self._side or self.selection.pointed:
            self._hover = self._side = self.selection.pointed = None
            self._say("")

    def _hover_over(self, pixel: Floats) -> None:
        before = self._hover or self._side or self.selection.pointed
        self._side = gizmo.side_at(self.camera, pixel)
        self._hover = None if self._side else self._handle_at(pixel)
        self.words = self.words if self.sketcher.tool else ""
        self._show_pointer()
        if not self._dwell.isActive():
            self._dwell.start()
        if before or self._hover or self._side or self.sketcher.tool:
            self.update()

    def _show_pointer(self) -> None:
        shape = Qt.CursorShape
        self.setCursor(
            shape.CrossCursor if self.sketcher.tool else shape.OpenHandCursor if self._hover else shape.ArrowCursor
        )

    def _click(self, pixel: Floats, on_handle: bool, adding: bool) -> None:
        """Select what is under a pixel. Unless that is a handle, go to its point or show its handles.

        While `adding`, a pin only joins the selected ones or leaves them.
        """
        session, frame = self._session, self.picture.frame
        if self._side:
            self.look_from(self._side.eye)
            return
        if adding:
            self._select_pins(self.selection.toggled(self.selection.thing_at(pixel)))
            return
        self._select(self.selection.thing_at(pixel))
        if on_handle or frame.greyed or session.shown is None:
            return
        prefer = session.cursor.branch if session.cursor else 0
        if point := picking.point_at(frame.items, session.shown.result, self.camera, pixel, prefer):
            session.go_to(point)
        else:
            self.choose_group(picking.group_at(frame.items, self.camera, pixel))

    def _let_go(self, keep: bool) -> None:
        grab, self._grab, self._hover, self._press, self._last = self._grab, None, None, None, None
        self._stroke = None
        if grab:
            self._session.let_go(keep)
            self._playback.held = False
        self._show_pointer()
        self.update()
