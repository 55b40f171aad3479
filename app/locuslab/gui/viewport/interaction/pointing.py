"""The thing under the pointer, and its name and values in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPolygonF

from locuslab.gui.state.frame import Frame
from locuslab.plugin import Arrow, Curve, Floats, Item, Link, Marker, Patch, Pin, Point, Slot, Surface
from locuslab.plugin.view.plots import with_suffix
from locuslab.plugin.view.positions import spatial
from locuslab.study.presentation import Presentation

from ..render.camera import Camera
from . import picking

_REACH = 9.0  # pixels
_MOST_VALUES = 4


class Thing(NamedTuple):
    """An item of the scene, with the solved point that it stands for at the place pointed at, if any."""

    item: Item
    point: Point | None = None

    @property
    def name(self) -> str:
        """The name by which its problem type knows it, which may be empty."""
        return self.item.name if isinstance(self.item, Pin | Link | Slot | Curve | Surface) else ""

    @property
    def identity(self) -> tuple[object, ...]:
        """What stays the same when the scene is drawn again, so that a selection can be found in it."""
        item = self.item
        if isinstance(item, Marker):
            return Marker, item.legend, item.point and (item.point.branch, round(item.point.arc, 6))
        group = item.group if isinstance(item, Surface) else ""
        return type(item), self.name or group, getattr(item, "legend", ""), getattr(item, "branch", None)


def thing_at(frame: Frame, shown: Presentation, camera: Camera, pixel: Floats, prefer: int) -> Thing | None:
    """Return the topmost thing under a pixel: a symbol, then a line, and then an area. `prefer` is a branch."""
    items = [item for item in frame.items if not (isinstance(item, Link) and item.ghost)]
    near = [pair for pair in _distances(items, camera, pixel) if pair[0] <= _REACH]
    symbols = [pair for pair in near if isinstance(pair[1], Pin | Marker)]
    if symbols:
        item = min(symbols, key=lambda pair: pair[0] - isinstance(pair[1], Pin))[1]
        return Thing(item, item.point if isinstance(item, Marker) else None)
    _, nearest = min(near, key=lambda pair: pair[0], default=(0.0, None))
    if not isinstance(nearest, Link | Slot) and (point := picking.point_at(items, shown.result, camera, pixel, prefer)):
        curves = (
            item
            for _, item in sorted(near, key=lambda pair: pair[0])
            if isinstance(item, Curve) and item.branch == point.branch
        )
        nearest = next(curves, nearest)
        return Thing(nearest, point) if nearest else None
    found = nearest or _area_at(items, camera, pixel)
    return Thing(found) if found else None


def _distances(items: Sequence[Item], camera: Camera, pixel: Floats) -> Iterator[tuple[float, Item]]:
    for item in items:
        if isinstance(item, Pin | Marker):
            yield float(np.linalg.norm(camera.project(item.position)[0, :2] - pixel)), item
        elif isinstance(item, Curve) and item.width <= 1 and item.branch is None:  # a guide must not hide a part
            continue
        elif (line := outline(item)) is not None and (
            not isinstance(item, Curve) or item.legend or item.name or item.branch is not None
        ):
            pixels = camera.project(line)
            yield picking.along_line(pixels, pixel, np.zeros(len(pixels)))[1], item


def outline(item: Item) -> Floats | None:
    """Return the (n, 3) polyline along which an item is drawn, if a line, an arrow, a slot or a link is drawn."""
    if isinstance(item, Arrow):
        return spatial(item.position) + np.outer([0, 1], spatial(item.vector))
    if not isinstance(item, Curve | Link | Slot):
        return None
    points = spatial(item.points)
    if not len(points := points[np.isfinite(points).all(axis=1)]):
        return None
    return np.vstack([points, points[:1]]) if isinstance(item, Link) or len(points) == 1 else points


def _area_at(items: Sequence[Item], camera: Camera, pixel: Floats) -> Item | None:
    def holds(corners: Floats) -> bool:
        polygon = QPolygonF([QPointF(x, y) for x, y, _ in camera.project_polygon(corners).tolist()])
        return polygon.containsPoint(QPointF(*pixel), Qt.FillRule.WindingFill)

    plates = (item for item in items if isinstance(item, Link) and holds(spatial(item.points)))
    patches = (
        item
        for item in items
        if isinstance(item, Patch) and item.legend and any(holds(spatial(each)) for each in item.polygons)
    )
    return next(plates, None) or picking.surface_at(items, camera, pixel) or next(patches, None)


def title(thing: Thing, shown: Presentation) -> str:
    """Return what a thing is called, such as "Joint B"."""
    item = thing.item
    if isinstance(item, Pin | Link | Slot) or (isinstance(item, Curve) and item.name):
        return f"{getattr(item, 'kind', 'Joint' if isinstance(item, Pin) else 'Slot')} {thing.name}".strip()
    if isinstance(item, Surface):
        return item.name or item.group or "Surface"
    if legend := getattr(item, "legend", ""):
        return legend
    if isinstance(item, Curve) and item.branch is not None:
        return f"{getattr(shown.study.problem, 'branch_noun', 'branch').capitalize()} {item.branch + 1}"
    return "Point" if isinstance(item, Marker) else type(item).__name__


def own_quantities(thing: Thing, shown: Presentation) -> list[str]:
    """Return the names of the quantities that belong to a named thing, such as "B.x" of the joint B."""
    starts = f"{thing.name}.", f"{thing.name} "
    return [name for name in shown.quantities if thing.name and (name == thing.name or name.startswith(starts))]


def values(thing: Thing, shown: Presentation, cursor: Point | None, frame: Frame) -> list[str]:
    """Return the few numbers that say where a thing is or how great, each in words."""
    item = thing.item
    if isinstance(item, Arrow):
        return [item.value or item.text] if item.value or item.text else []
    if isinstance(item, Pin | Marker) and not thing.point:
        place = np.asarray(item.position, float)
        tidy = np.where(np.abs(place) > 1e-10 * np.abs(place).max(), place, 0.0).tolist()
        headings = (axis.removesuffix(")").partition(" (") for axis in frame.scene.axes)
        return [f"{name} {with_suffix(f'{value:.6g}', unit)}" for (name, _, unit), value in zip(headings, tidy)]
    if not (point := thing.point or cursor):
        return []
    plotted = [name for plot in shown.plots[:1] for name in (plot.x, *plot.y) if name != "arc"]
    names = [*plotted, *point.values] if thing.point else own_quantities(thing, shown)[:1]
    known = [shown.quantities[name] for name in dict.fromkeys(names) if name in shown.quantities]
    return [shown.in_words(quantity, point) for quantity in known[:_MOST_VALUES]]
