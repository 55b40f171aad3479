"""Which frame the viewport shows, and from where."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from locuslab.plugin import Handle, Scene

from ..state.frame import Frame
from ..state.session import Session
from ..state.study_view import CameraChoice
from ..widgets.theme import Theme
from .render import opengl
from .render.camera import Camera
from .render.picture import Picture

MOST_ZOOM = 1e4  # either way from the fitted view

_REST_MS = 200


class SceneView(QWidget):
    """The widget that paints the session's scene and owns the camera. `Viewport` adds what the pointer does."""

    changed = Signal()  # the kind of scene, its groups, the chosen one, or the tool

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session = session
        self.picture = Picture(theme)
        self._last_solved: Frame | None = None
        self._framed = self._user_framed = self._held_still = self._outdated = False
        self.perspective = False
        """Whether the user chose perspective for the open study's 3D views."""
        self._fitted_scale = 1.0
        self._unchecked = False  # has the scene changed while the view had to keep still?
        self._fit_due = False
        self._diagram: object = None  # the axes and ranges that were fitted last
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._at_rest)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(280, 220)
        session.opened.connect(self._forget)
        session.shown_changed.connect(self._on_shown)
        session.cursor_moved.connect(self._on_cursor)
        session.drag_ended.connect(self._keep_in_view)
        session.ghosts.changed.connect(self._on_ghosts)

    def _forget(self) -> None:
        self._last_solved, self._framed, self._fit_due = None, False, False
        self.perspective = bool((choice := self._session.document.view.camera) and choice.perspective)

    @property
    def camera(self) -> Camera:
        return self.picture.camera

    @property
    def groups(self) -> list[str]:
        items = self.picture.frame.scene.items
        return list(dict.fromkeys(item.group for item in items if isinstance(item, Handle) and item.group))

    def set_snapping(self, snapping: bool) -> None:
        self.picture.snapping = snapping
        self.update()

    def set_theme(self, theme: Theme) -> None:
        self.picture.theme = theme
        self.update()

    def show_regions(self, shown: bool) -> None:
        self.picture.regions = shown
        self.update()

    def set_outdated(self, outdated: bool) -> None:
        """Grey the picture while a slow solve leaves it behind the study."""
        if outdated != self._outdated:
            self._outdated = outdated
            self._on_cursor()

    def show_flat(self, flat: bool) -> None:
        """Return to the standard view, flat or in 3D. A spatial scene is never flat."""
        self.picture.face(flat and self.picture.frame.scene.planar, self.perspective)
        self._turned()

    def look_from(self, eye: ArrayLike) -> None:
        """Look at the whole scene from a direction."""
        self.picture.camera = replace(self.camera.seen_from(eye), perspective=self.perspective)
        self._turned()

    def _turned(self) -> None:
        if not self.camera.flat:
            self.picture.renderer = opengl.renderer()
        self.fit()
        self.changed.emit()

    def set_perspective(self, perspective: bool) -> None:
        """Choose the projection of 3D views. The view stays turned as it is, and a fitted one stays fitted."""
        self.perspective = perspective
        self.picture.camera = replace(self.camera, perspective=perspective and not self.camera.flat)
        if self._framed and not self._user_framed:
            self.fit()
        self._keep_camera()
        self.update()

    def fit(self) -> None:
        scene = self.picture.frame.scene
        self._diagram = tuple(scene.axes), np.asarray(scene.extent).tolist()
        self.picture.fit()
        self._user_framed, self._fitted_scale = False, self.camera.scale
        self._keep_camera()
        self.update()

    def fit_next(self) -> None:
        """Fit the view to the answer that is being solved, when that comes."""
        self._fit_due = True

    def _keep_camera(self) -> None:
        """Keep the camera with the study, unless it is in the standard view."""
        if not self._framed:
            return
        camera, standard, document = self.camera, replace(self.picture), self._session.document
        standard.face(self.picture.frame.scene.planar)
        turn, usual = (
            (each.flat, each.perspective, round(each.azimuth, 3), round(each.elevation, 3))
            for each in (camera, standard.camera)
        )
        place = (
            (tuple(map(float, camera.centre)), float(camera.height / camera.scale / camera.stretch[1]))
            if self._user_framed
            else (None, None)
        )
        choice = CameraChoice(*turn, *place) if self._user_framed or turn != usual else None
        if choice != document.view.camera:
            document.view = replace(document.view, camera=choice)

    def _frame_first(self, choice: CameraChoice | None) -> None:
        """Take the view that was kept with the study, or else the standard one."""
        planar = self.picture.frame.scene.planar
        self.picture.face(planar and (choice is None or choice.flat), self.perspective)
        if choice and not choice.flat:
            self.picture.camera = replace(self.camera, azimuth=choice.azimuth, elevation=choice.elevation)
        self._turned()
        if choice and choice.centre and choice.height:
            scale = self.camera.height / choice.height / self.camera.stretch[1]
            if 1 / MOST_ZOOM < scale / self.camera.scale < MOST_ZOOM:
                self._move_camera(replace(self.camera, centre=choice.centre, scale=scale))

    def _on_ghosts(self) -> None:
        self.picture.pinned = [(ghost.name, ghost.frame) for ghost in self._session.ghosts.pinned]
        self.update()

    def _on_shown(self) -> None:
        before = self.picture.frame.scene.planar, self.groups
        self._on_cursor()
        scene = self.picture.frame.scene
        if not self.picture.frame.blank and (not self._framed or scene.planar != before[0]):
            choice, self._framed = None if self._framed else self._session.document.view.camera, True
            self._frame_first(choice)
        elif scene.diagram and self._diagram != (tuple(scene.axes), np.asarray(scene.extent).tolist()):
            self.fit()
        elif self._fit_due and self._session.up_to_date:
            self._fit_due = False
            self.fit()
        elif self._framed:
            self._in_motion()
            self._keep_in_view()
        if before != (scene.planar, self.groups):
            self.changed.emit()

    def _on_cursor(self) -> None:
        shown, picture = self._session.shown, self.picture
        frame = Frame.of(shown, self._session.cursor, self._session.cursor_items) if shown else None
        if frame and shown and shown.result.solved and not frame.blank:
            self._last_solved = frame
        ghost = (
            replace(self._last_solved, greyed=True) if self._last_solved and self._last_solved is not frame else None
        )
        if frame and not frame.blank:
            picture.frame, picture.ghost = replace(frame, greyed=self._outdated), ghost
        else:
            picture.frame, picture.ghost = ghost or Frame(Scene(planar=True)), None
        if ghost and picture.ghost and ghost.scene.axes != picture.frame.scene.axes:
            picture.ghost = None
        if picture.frame.scene.planar and not self.camera.flat:
            self._in_motion()
        self.update()

    def _in_motion(self) -> None:
        renderer = self.picture.renderer
        self.picture.smooth = renderer is not None and not renderer.emulated
        self._rest.start()

    @property
    def _pointer_held(self) -> bool:
        return self._session.dragging or bool(QApplication.mouseButtons())

    def _keep_in_view(self) -> None:
        """Bring back a scene that has left the fitted view, as it is shown: later, a handle would dodge the pointer."""
        self._unchecked = self._pointer_held
        if self._unchecked:
            self._rest.start()
        elif self.picture.frame.items:
            pixels, size = self.camera.project(self.picture.update_bounds())[:, :2], (self.width(), self.height())
            lost = not ((pixels >= 0) & (pixels <= size)).all() or (np.ptp(pixels, axis=0) / size).max() < 0.4
            if lost and not (self._user_framed or self._held_still):
                self.fit()

    def _at_rest(self) -> None:
        """Draw again with smooth edges, now that nothing moves."""
        if self._pointer_held:
            self._rest.start()
            return
        if self._unchecked:
            self._keep_in_view()
        self.picture.smooth = True
        self.update()

    def _move_camera(self, camera: Camera) -> None:
        self.picture.camera, self._user_framed = camera, True
        self._keep_camera()
        self._in_motion()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.picture.camera = replace(self.camera, width=self.width(), height=self.height())
        if self._framed:
            self._in_motion()
            if not self._user_framed:
                self.fit()
