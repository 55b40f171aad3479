"""The grid and the numbered axes behind a scene."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from locuslab.gui.widgets.scales import ticks
from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Floats, Scene, Tone, round_up

from . import gizmo, ink
from .camera import Camera

_SPACING = 44  # the fewest pixels between numbered lines
_AXIS_TONES = Tone.X, Tone.Y, Tone.Z


def _number(value: float) -> str:
    return f"{value:.10g}".replace("-", "−")


def _power(exponent: float) -> str:
    return f"{10.0 ** min(exponent, 300):.3g}".replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def round_bounds(points: Floats, planar: bool) -> Floats:
    """The (2, 3) box on round numbers that holds a scene. The grid is its floor."""
    low, high = points.min(axis=0), points.max(axis=0)
    step = round_up(max((high - low).max(), 1e-12 * np.abs(points).max(), 1e-100) / 14)
    box = np.array([np.floor(low / step + 1e-6), np.ceil(high / step - 1e-6)]) * step
    if planar:
        box[:, 2] = 0
    return box


def corners(box: Floats) -> Floats:
    """Return the eight corners of a (2, 3) box."""
    return np.array(list(itertools.product(*box.T)))


def paint_flat(painter: QPainter, camera: Camera, theme: Theme, scene: Scene, snapping: bool) -> None:
    """Paint the grid of a planar view.

    What lies beyond a diagram's ranges is shaded, since nothing was sought there.
    """
    (xs, ys), ranges = _flat_lines(camera, scene.logarithmic), scene.extent if scene.diagram else None
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    if ranges is not None:
        whole = QRectF(0, 0, camera.width, camera.height)
        inside = QRectF(*map(ink.point, camera.project(ranges))).normalized()
        painter.fillRect(whole, ink.mixed(theme.canvas, theme.text, 0.035))
        painter.fillRect(inside.intersected(whole), QColor(theme.canvas))
    if snapping:
        across, up = _flat_lines(camera, step=_snap_step)
        painter.setPen(ink.pen(ink.mixed(theme.grid, theme.canvas, 0.5)))
        painter.drawLines([QLineF(x, 0, x, camera.height) for _, x in across])
        painter.drawLines([QLineF(0, y, camera.width, y) for _, y in up])
    for value, x in xs:
        painter.setPen(ink.pen(theme.grid if value else theme.line))
        painter.drawLine(QLineF(x, 0, x, camera.height))
    for value, y in ys:
        painter.setPen(ink.pen(theme.grid if value else theme.line))
        painter.drawLine(QLineF(0, y, camera.width, y))
    painter.restore()


def number_flat(painter: QPainter, camera: Camera, theme: Theme, scene: Scene) -> None:
    """Paint the numbers along the lower and the left edge of a planar view, over the scene."""
    (xs, ys), axes = _flat_lines(camera, scene.logarithmic), scene.axes
    across, up = (_power if each else _number for each in scene.logarithmic)
    paper = ink.faded(theme.canvas, 0.85)
    right = ink.text(painter, QPointF(camera.width - 4, camera.height - 3), axes[0], theme.text, (1, 1), paper).left()
    top = ink.text(painter, QPointF(3, 4), axes[1], theme.text, (0, 0), paper).bottom()
    clear = 24.0
    for value, x in xs:
        half = painter.fontMetrics().horizontalAdvance(across(value)) / 2 + 4
        if clear < x - half and x + half < right:
            clear = ink.text(
                painter, QPointF(x, camera.height - 3), across(value), theme.faint, (0.5, 1), paper
            ).right()
    for value, y in ys:
        if top + 10 < y < camera.height - 28:
            ink.text(painter, QPointF(3, y), up(value), theme.faint, (0, 0.5), paper)


def _grid_step(scale: float) -> float:
    return round_up(_SPACING / scale)


def _snap_step(scale: float) -> float:
    step = _grid_step(scale)
    return step / {"1": 2, "2": 4, "5": 5}[f"{step:.0e}"[0]]


def snap_step(camera: Camera) -> float:
    """The spacing of the finer grid."""
    return _snap_step(camera.scale)


def _flat_lines(
    camera: Camera, logarithmic: Sequence[bool] = (False, False), step: Callable[[float], float] = _grid_step
) -> list[list[tuple[float, float]]]:
    """For x and for y, each grid line's value and pixel."""
    across, up = (camera.scale * stretch for stretch in camera.stretch[:2])
    low, high = camera.at((0, camera.height)), camera.at((camera.width, 0))
    least = [float(is_log and span > 2) for is_log, span in zip(logarithmic, high - low)]  # whole decades
    return [
        [(x, round((x - low[0]) * across)) for x in ticks(low[0], high[0], max(step(across), least[0]))],
        [(y, round((high[1] - y) * up)) for y in ticks(low[1], high[1], max(step(up), least[1]))],
    ]


def paint_floor(painter: QPainter, camera: Camera, theme: Theme, box: Floats, axes: Sequence[str]) -> None:
    """Paint a grid under a 3D scene, numbered along its two nearer edges, with a post at its left for z."""
    size = max(float((np.ptp(box, axis=0) * camera.stretch).max()), 1e-100)
    steps = [round_up(size / 16 / stretch) for stretch in camera.stretch]
    painter.setPen(ink.pen(ink.mixed(theme.grid, theme.line, 0.45)))
    for axis in range(2):
        for value in {*ticks(box[0, axis], box[1, axis], steps[axis]), *box[:, axis]}:
            ends = box.copy()
            ends[:, axis], ends[:, 2] = value, box[0, 2]
            ink.polylines(painter, camera.project_line(ends))
    right, sight = camera.basis[0], camera.ray((camera.width / 2, camera.height / 2))
    eye = sight.origin - box.mean(axis=0) if camera.perspective else -sight.direction
    near = np.array([box[int(eye[0] > 0), 0], box[int(eye[1] > 0), 1], box[0, 2]])
    left = np.array([box[int(right[0] < 0), 0], box[int(right[1] < 0), 1], box[0, 2]])
    middle = np.array([*box.mean(axis=0)[:2], box[0, 2]])
    for axis, (name, through) in enumerate(zip(axes, (near, near, left))):
        ends = np.array([through, through])
        ends[:, axis] = box[:, axis]
        _paint_axis(painter, camera, theme, ends, axis, name, middle, steps[axis])


def _paint_axis(
    painter: QPainter, camera: Camera, theme: Theme, ends: Floats, axis: int, name: str, middle: Floats, step: float
) -> None:
    """Number one edge of the box, on the side that is away from the `middle` of the floor."""
    pieces = camera.project_line(ends)
    if not pieces:
        return
    start, end = pieces[0][:, :2]
    pixels, (low, high) = float(np.linalg.norm(end - start)), ends[:, axis]
    if pixels < _SPACING:
        return
    outward = np.array([end[1] - start[1], start[0] - end[0]]) / pixels
    outward *= -1 if outward @ camera.pixel_rate(ends.mean(axis=0), ends.mean(axis=0) - middle) < 0 else 1
    colour = theme.tones[_AXIS_TONES[axis]]
    anchor = (0.5 - 0.5 * outward[0], 0.5 - 0.5 * outward[1])
    painter.setPen(ink.pen(ink.mixed(colour, theme.canvas, 0.45), 1.2))
    painter.drawLine(ink.point(start), ink.point(end))
    widest = 0.0
    values = ticks(low, high, max(step, round_up(_SPACING * (high - low) / pixels)))
    shares = (np.array(values) - low) / (high - low)
    places = camera.project(ends[0] + np.outer(shares, ends[1] - ends[0]))[:, :2] + 4 * outward
    for value, share, at in zip(values, shares.tolist(), places.tolist()):
        if share > 0.02 and (axis == 2 or share < 0.98):  # the corners belong to two axes
            widest = max(widest, ink.text(painter, ink.point(at), _number(value), theme.faint, anchor).width())
    clearance = 4 + abs(outward[0]) * widest + abs(outward[1]) * 18
    at = ink.point((start + end) / 2 + clearance * outward)
    if ink.text_box(painter, at, name, anchor).left() < 0:  # it stands beyond the axis's end, where there is room
        at, anchor = ink.point(end - (0, 8)), (0.5, 1)
        if ink.text_box(painter, at, name, anchor).intersects(gizmo.CORNER):
            at, anchor = QPointF(end[0] + 6, max(end[1], gizmo.CORNER.bottom() + 4)), (0, 0)
    ink.text(painter, at, name, colour, anchor)
