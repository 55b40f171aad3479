"""Paint a whole frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from locuslab.gui.state.extent import diagram_bounds
from locuslab.gui.state.frame import Frame
from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Arrow, Curve, Floats, Item, Label, Pin, Scene
from locuslab.plugin.view.positions import spatial

from . import backdrop, legend, software
from .camera import Camera
from .items import ItemPainter
from .solids import is_solid, solids_of

if TYPE_CHECKING:
    from .gl_renderer import Renderer

_GREYED_OPACITY, _FADED_OPACITY = 0.45, 0.2
_MARGIN = 52
_SUPPORT = 10  # pixels more, for a grounded pin's name
_ALIKE, _SLENDER = 2.01, 8  # times


@dataclass
class Picture:
    """A frame with a camera and a theme: all that is needed to paint it, on screen or into a file."""

    theme: Theme
    frame: Frame = field(default_factory=lambda: Frame(Scene(planar=True)))
    ghost: Frame | None = None
    """The last curves that were solved, while `frame` has surfaces but no curves."""
    camera: Camera = field(default_factory=Camera)
    bounds: Floats = field(default_factory=lambda: np.array([[-1.0] * 3, [1.0] * 3]))
    renderer: "Renderer | None" = None
    smooth: bool = True
    regions: bool = False
    """Whether the boxes that the search left unresolved are shown."""
    pinned: Sequence[tuple[str, Frame]] = ()
    """Earlier results to compare with, by name."""
    snapping: bool = False
    """Whether the finer grid, to which places snap, is shown."""
    labels: Mapping[str, QRectF] = field(default_factory=dict)
    """Where the last paint set each named label."""
    details: Sequence[Item] = ()
    """What is shown over the faded frame, such as the free-body diagram of a selected link."""
    _image: tuple[Any, QImage] | None = None

    def face(self, flat: bool, perspective: bool = False) -> None:
        """Take the standard view of the scene: from above, or in three dimensions. Only that has perspective."""
        planar = self.frame.scene.planar
        slant = Camera(azimuth=-70, elevation=42) if planar else Camera()
        self.camera = replace(
            self.camera,
            azimuth=slant.azimuth,
            elevation=slant.elevation,
            flat=flat,
            perspective=perspective and not flat,
        )
        if (normal := self.frame.scene.normal) is not None and not planar:
            eye = spatial(normal)[0]
            self.camera = self.camera.seen_from(eye if eye @ self.camera.basis[2] > 0 else -eye)

    def update_bounds(self) -> Floats:
        """Fit the floor to the scene. Returns the points that a view must hold."""
        scene = self.frame.scene
        points = spatial(scene.extent) if scene.diagram and scene.extent is not None else self.frame.points()
        self.bounds = (
            diagram_bounds(self.frame.items, points) if scene.diagram else backdrop.round_bounds(points, scene.planar)
        )
        if scene.diagram:
            return backdrop.corners(self.bounds)
        if self.camera.flat:
            return points
        floor = backdrop.corners(self.bounds)
        return np.vstack([points, floor[floor[:, 2] == self.bounds[0, 2]]])

    def fit(self) -> None:
        points, diagram = self.update_bounds(), self.frame.scene.diagram
        margin = _MARGIN if self.camera.flat or diagram else 0.6 * _MARGIN
        margin += _SUPPORT * any(isinstance(item, Pin) for item in self.frame.items)
        self.camera = replace(self.camera, stretch=self._stretch(margin) if diagram else Camera.stretch).fitted(
            points, margin
        )

    def _stretch(self, margin: float) -> tuple[float, ...]:
        """Return each axis's scale.

        A circle stays round if the ranges are alike and the curves not slender. Otherwise each axis fills the view.
        """
        camera, spans = self.camera, np.ptp(self.bounds, axis=0)
        used = spans[spans > 0]
        extent = self.frame.scene.extent
        ranges = used if extent is None else np.ptp(spatial(extent), axis=0)[spans > 0]
        if not len(used) or (ranges.max() <= _ALIKE * ranges.min() and used.max() <= _SLENDER * used.min()):
            return Camera.stretch
        room = np.maximum([camera.width - 2 * margin, camera.height - 2 * margin, 1], 20) if camera.flat else 1
        return tuple(room / np.where(spans > 0, spans, 1))

    def forget(self) -> None:
        """Drop the image of the solids, so that the next paint draws them again."""
        self._image = None

    def paint(self, painter: QPainter, annotated: bool = True) -> None:
        """Paint the whole picture. Unless it is `annotated` there are no axes and no legend, as suits a thumbnail."""
        frame, camera, theme = self.frame, self.camera, self.theme
        painter.fillRect(QRectF(0, 0, camera.width, camera.height), QColor(theme.canvas))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if frame.blank:
            return
        if annotated and camera.flat:
            backdrop.paint_flat(painter, camera, theme, frame.scene, self.snapping)
        elif annotated:
            backdrop.paint_floor(painter, camera, theme, self.bounds, frame.scene.axes)
        for number, (name, pinned) in enumerate(self.pinned, 1):
            if pinned.scene.planar == frame.scene.planar:
                ItemPainter(painter, pinned, camera, theme).ghost(name, 0.15 * number % 1)
        drawing = ItemPainter(painter, frame, camera, theme)
        painter.setOpacity(_GREYED_OPACITY if frame.greyed else 1.0)
        if not camera.flat:
            self._paint_solids(painter)
        details = self.details if camera.flat and not frame.greyed else ()
        items = [item for item in frame.items if not (details and isinstance(item, Arrow | Label))]
        painter.setOpacity(_FADED_OPACITY if details else painter.opacity())
        drawing.items(item for item in items if camera.flat or not is_solid(item))
        self.labels = drawing.labels
        if details:
            frame = replace(frame, scene=replace(frame.scene, items=()), moving=details)
            painter.setOpacity(1.0)
            ItemPainter(painter, frame, camera, theme).items(details)
        if self.regions and not frame.greyed:
            drawing.regions()
        painter.setOpacity(_GREYED_OPACITY)
        if self.ghost:
            curves = (item for item in self.ghost.scene.items if isinstance(item, Curve) and item.branch is not None)
            ItemPainter(painter, self.ghost, camera, theme).items(curves)
        painter.setOpacity(1.0)
        if annotated and camera.flat:
            backdrop.number_flat(painter, camera, theme, frame.scene)
        if annotated and not frame.greyed:
            legend.paint_in_corner(painter, frame, theme, camera.width)

    def _paint_solids(self, painter: QPainter) -> None:
        frame, camera, ratio = self.frame, self.camera, painter.device().devicePixelRatioF()
        moving = tuple(item for item in frame.moving if isinstance(item, Pin) or is_solid(item))
        state = frame.scene, moving, frame.greyed, camera, self.theme, ratio, self.smooth
        if self._image is None or self._image[0] != state:
            size = float(np.ptp(self.bounds, axis=0).max())
            solids, strokes = solids_of(frame, [*frame.scene.items, *moving], self.theme, size)
            if painter.paintEngine().type() == painter.paintEngine().Type.SVG:
                software.paint(painter, camera, solids, strokes)
                return
            if self.renderer:
                image = self.renderer.render(camera, ratio, solids, strokes, self.smooth)
            else:
                image = _blank(camera, ratio * (2 if self.smooth else 1))
                with QPainter(image) as inner:
                    software.paint(inner, camera, solids, strokes)
            self._image = state, image
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QPointF(0, 0), self._image[1])


def _blank(camera: Camera, ratio: float) -> QImage:
    image = QImage(round(camera.width * ratio), round(camera.height * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    return image


def still(frame: Frame, theme: Theme, width: int, height: int, renderer: "Renderer | None") -> Picture:
    """Make a picture of a frame in its standard view."""
    picture = Picture(theme, frame, camera=Camera(width, height), renderer=renderer)
    picture.face(frame.scene.planar)
    picture.fit()
    return picture
