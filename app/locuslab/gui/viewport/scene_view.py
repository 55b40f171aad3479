"""Which frame the viewport shows, and from where."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from locuslab.plugin import Handle, Scene

from ..state.frame import Frame
from ..state.session import Session
from ..widgets.theme import Theme
from .render import opengl
from .render.camera import Camera
from .render.picture import Picture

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
        self._perspective = False  # as the user chose it for 3D views
        self._fitted_scale = 1.0
        self._unchecked = False  # has the scene changed while the view had to keep still?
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
        self._last_solved, self._framed = None, False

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
        self.picture.face(flat and self.picture.frame.scene.planar, self._perspective)
        if not self.camera.flat:
            self.picture.renderer = opengl.renderer()
        self.fit()
        self.changed.emit()

    def set_perspective(self, perspective: bool) -> None:
        """Choose the projection of 3D views. The view stays turned as it is, and a fitted one stays fitted."""
        self._perspective = perspective
        self.picture.camera = replace(self.camera, perspective=perspective and not self.camera.flat)
        if self._framed and not self._user_framed:
            self.fit()
        self.update()

    def fit(self) -> None:
        scene = self.picture.frame.scene
        self._diagram = tuple(scene.axes), np.asarray(scene.extent).tolist()
        self.picture.fit()
        self._user_framed, self._fitted_scale = False, self.camera.scale
        self.update()

    def _on_ghosts(self) -> None:
        self.picture.pinned = [(ghost.name, ghost.frame) for ghost in self._session.ghosts.pinned]
        self.update()

    def _on_shown(self) -> None:
        before = self.picture.frame.scene.planar, self.groups
        self._on_cursor()
        scene = self.picture.frame.scene
        if not self.picture.frame.blank and (not self._framed or scene.planar != before[0]):
            self._framed = True
            self.show_flat(scene.planar)
        elif scene.diagram and self._diagram != (tuple(scene.axes), np.asarray(scene.extent).tolist()):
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
        elif self.picture.frame.items and not self.picture.frame.scene.diagram:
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
        self._in_motion()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.picture.camera = replace(self.camera, width=self.width(), height=self.height())
        if self._framed:
            self._in_motion()
            if not self._user_framed:
                self.fit()
