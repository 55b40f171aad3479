"""What is under the pointer, and where a handle goes when it is pulled."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QSinglePointEvent

from locuslab.engine import nearest_on_chords
from locuslab.plugin import Curve, Floats, Handle, Item, Marker, Pin, Point, Result, Surface
from locuslab.plugin.view.positions import spatial

from ..render.camera import Camera, Ray

CLICK = 3  # pixels that the pointer may move in a click
_POINT_REACH, _LINE_REACH = 12.0, 7.0  # pixels


class Grab(NamedTuple):
    """A handle that the pointer holds, and where it took hold."""

    handle: Handle
    spot: Floats  # in the world
    pixel: Floats


def pixel_of(event: QSinglePointEvent) -> Floats:
    """Return a mouse event's position as an array."""
    return np.array(event.position().toTuple())


@np.errstate(invalid="ignore")  # a plotted value may be infinite, and its chords are then passed over
def along_line(pixels: Floats, pixel: Floats, positions: Floats) -> tuple[float, float]:
    """The position on a drawn polyline that is nearest to a pixel, and the distance to it, if it has any chord."""
    if len(pixels) < 2:
        return 0.0, np.inf
    return nearest_on_chords(pixel - pixels[:-1, :2], np.diff(pixels[:, :2], axis=0), positions)


def _along_curve(points: Floats, camera: Camera, pixel: Floats, positions: Floats) -> tuple[float, float]:
    """As `along_line`, for (n, 3) points of the scene. Perspective shortens the farther half of each chord."""
    indices = np.arange(len(points), dtype=float)
    index, distance = along_line(camera.project(points), pixel, indices)
    if distance == np.inf:
        return 0.0, distance
    chord = min(int(index), len(points) - 2)
    share, (first, second) = index - chord, map(camera.pixel_size, points[chord : chord + 2])
    share = share * first / (share * first + (1 - share) * second)
    return float(np.interp(chord + share, indices, positions)), distance


def label_at(labels: Mapping[str, QRectF], pixel: Floats) -> str:
    """Return the name of the label under a pixel, or ""."""
    return next((name for name, box in labels.items() if box.contains(*pixel.tolist())), "")


def pin_at(pins: Sequence[Pin], camera: Camera, pixel: Floats) -> Pin | None:
    """Return the pin under a pixel, if there is one."""
    gaps = [float(np.linalg.norm(camera.project(pin.position)[0, :2] - pixel)) for pin in pins]
    near = [(gap, pin) for gap, pin in zip(gaps, pins) if gap < _POINT_REACH - 1]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def handle_at(handles: Iterable[Handle], camera: Camera, pixel: Floats, label: str = "") -> Grab | None:
    """Return the hold that a press at a pixel would take.

    A knob is preferred to the `label` under the pixel, and that to a line that passes under it.
    """
    found = []
    for handle in handles:
        spot = spatial(handle.position)[0]
        if handle.label:
            if handle.label == label:
                found.append((_POINT_REACH, Grab(handle, spot, pixel)))
            continue
        if handle.style != "ring" and (handle.path is None or handle.style == "arrow"):
            distance = float(np.linalg.norm(camera.project(spot)[0, :2] - pixel))
            if distance <= _POINT_REACH:
                found.append((distance, Grab(handle, spot, pixel)))
        if handle.path is not None:
            path = spatial(handle.path)
            indices = np.arange(len(path), dtype=float)
            index, distance = _along_curve(path, camera, pixel, indices)
            if distance <= _LINE_REACH:
                spot = np.array([np.interp(index, indices, column) for column in path.T])
                found.append((_POINT_REACH + distance, Grab(handle, spot, pixel)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def marked_point_at(items: Iterable[Item], camera: Camera, pixel: Floats, prefer: int = 0) -> Point | None:
    """The point of the marker under a pixel. Where markers overlap, that on the branch `prefer` wins."""
    marked = []
    for item in items:
        if isinstance(item, Marker) and item.point:
            distance = float(np.linalg.norm(camera.project(item.position)[0, :2] - pixel))
            if distance <= _LINE_REACH + 2:
                marked.append((distance - (item.point.branch == prefer), item.point))
    return min(marked, key=lambda pair: pair[0])[1] if marked else None


def point_at(items: Sequence[Item], result: Result, camera: Camera, pixel: Floats, prefer: int) -> Point | None:
    """The marked point or the point of a branch under a pixel. Where branches overlap, `prefer` wins."""
    if marked := marked_point_at(items, camera, pixel, prefer):
        return marked
    traced = []
    for item in items:
        if isinstance(item, Curve) and item.branch is not None:
            arcs = result.branches[item.branch].arcs if item.arcs is None else np.asarray(item.arcs, float)
            arc, distance = _along_curve(spatial(item.points), camera, pixel, arcs)
            if distance <= _LINE_REACH:
                traced.append((distance - (item.branch == prefer), item.branch, arc))
    if traced:
        _, branch, arc = min(traced)
        return result.branches[branch].at_length(arc)
    return None


def group_at(items: Iterable[Item], camera: Camera, pixel: Floats) -> str:
    """The group of the nearest surface under a pixel, or none."""
    surface = surface_at([item for item in items if isinstance(item, Surface) and item.group], camera, pixel)
    return surface.group if surface else ""


def surface_at(items: Iterable[Item], camera: Camera, pixel: Floats) -> Surface | None:
    """The nearest surface under a pixel, if there is one."""
    ray, nearest, found = camera.ray(pixel), -np.inf, None
    for surface in (item for item in items if isinstance(item, Surface)):
        depths = camera.project(_hits(ray, _triangles_round(ray, surface)))[:, 2]
        depth = depths[np.isfinite(depths)].max(initial=-np.inf)
        if depth > nearest:
            nearest, found = depth, surface
    return found


def _triangles_round(ray: Ray, surface: Surface) -> Floats:
    """Return the few (k, 3, 3) triangles that have corners on every side of a ray. A mesh may have a million."""
    placing = np.eye(4) if surface.transform is None else np.asarray(surface.transform)
    across, mesh = np.linalg.svd(ray.direction[None])[2][1:], surface.mesh
    offsets = (across @ placing[:3, :3]) @ mesh.vertices.T + (across @ (placing[:3, 3] - ray.origin))[:, None]
    sides = sum(((row > 0) * np.uint8(1) + (row < 0) * np.uint8(2)) << 2 * k for k, row in enumerate(offsets))
    first, second, third = (np.asarray(sides)[corners] for corners in mesh.triangles.T)
    return mesh.vertices[mesh.triangles[first & second & third == 0]] @ placing[:3, :3].T + placing[:3, 3]


def _hits(ray: Ray, triangles: Floats) -> Floats:
    """(n, 3): the points at which the line of a ray passes through (k, 3, 3) triangles."""
    corners = triangles - ray.origin
    # The volumes that the line spans with each edge are the hit's barycentric coordinates, up to a factor.
    weights = np.cross(np.roll(corners, 1, axis=1), np.roll(corners, 2, axis=1)) @ ray.direction
    inside = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & weights.any(axis=1)
    return np.einsum("ij,ijk->ik", weights[inside] / weights[inside].sum(axis=1, keepdims=True), triangles[inside])
