"""What is under the pointer, and where a handle goes when it is pulled."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QSinglePointEvent

from locuslab.engine import nearest_on_chords
from locuslab.gui.state.extent import world_vertices
from locuslab.plugin import Along, Around, Curve, Floats, Handle, Item, Marker, Pin, Point, Result, Surface
from locuslab.plugin.view.positions import spatial

from ..render.camera import Camera

CLICK = 3  # pixels that the pointer may move in a click
_POINT_REACH, _LINE_REACH = 12.0, 7.0  # pixels
_EDGE_ON = 0.15  # the cosine below which a plane is too nearly edge-on to aim at


class Grab(NamedTuple):
    handle: Handle
    spot: Floats  # in the world
    pixel: Floats


def pixel_of(event: QSinglePointEvent) -> Floats:
    return np.array(event.position().toTuple())


def along_line(pixels: Floats, pixel: Floats, positions: Floats) -> tuple[float, float]:
    """The position on a drawn polyline that is nearest to a pixel, and the distance to it."""
    return nearest_on_chords(pixel - pixels[:-1, :2], np.diff(pixels[:, :2], axis=0), positions)


def label_at(labels: Mapping[str, QRectF], pixel: Floats) -> str:
    return next((name for name, box in labels.items() if box.contains(*pixel.tolist())), "")


def pin_at(pins: Sequence[Pin], camera: Camera, pixel: Floats) -> Pin | None:
    gaps = [float(np.linalg.norm(camera.project(pin.position)[0, :2] - pixel)) for pin in pins]
    return pins[int(np.argmin(gaps))] if gaps and min(gaps) < _POINT_REACH - 1 else None


def handle_at(handles: Iterable[Handle], camera: Camera, pixel: Floats, label: str = "") -> Grab | None:
    """A knob is preferred to the `label` under the pixel, and that to a line that passes under it."""
    found = []
    for handle in handles:
        if handle.label:
            found += [(_POINT_REACH, Grab(handle, spatial(handle.position)[0], pixel))] if handle.label == label else []
            continue
        spot = spatial(handle.position)[0]
        if handle.style != "ring" and (handle.path is None or handle.style == "arrow"):
            distance = float(np.linalg.norm(camera.project(spot)[0, :2] - pixel))
            if distance <= _POINT_REACH:
                found.append((distance, Grab(handle, spot, pixel)))
        if handle.path is not None:
            path = spatial(handle.path)
            indices = np.arange(len(path), dtype=float)
            index, distance = along_line(camera.project(path), pixel, indices)
            if distance <= _LINE_REACH:
                spot = np.array([np.interp(index, indices, column) for column in path.T])
                found.append((_POINT_REACH + distance, Grab(handle, spot, pixel)))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def pulled(grab: Grab, camera: Camera, pixel: Floats, planar: bool) -> Floats:
    """Where the grabbed spot is when the pointer has moved to `pixel`."""
    track, move, eye = grab.handle.track, camera.displacement(pixel - grab.pixel), camera.basis[2]
    if isinstance(track, Along):
        direction = _unit(track.direction)
        return grab.spot + direction * (move @ direction) / max(1 - (direction @ eye) ** 2, _EDGE_ON**2)
    if isinstance(track, Around):
        centre, axis = spatial(track.centre)[0], _unit(track.axis)
        radius = grab.spot - centre
        if abs(axis @ eye) > _EDGE_ON:
            return centre + np.linalg.norm(radius) * _unit(radius + _within(move, axis, eye))
        # Seen edge-on the ring is a line, and its nearer half follows the pointer.
        angle = move @ _unit(np.cross(axis, eye)) / np.linalg.norm(radius)
        return centre + math.cos(angle) * radius + math.sin(angle) * np.cross(axis, radius)
    if planar:
        return grab.spot + (_within(move, np.eye(3)[2], eye) if abs(eye[2]) > _EDGE_ON else move * (1, 1, 0))
    return grab.spot + move


def _unit(vector: object) -> Floats:
    direction = spatial(np.asarray(vector))[0]
    return direction / max(float(np.linalg.norm(direction)), 1e-300)


def _within(move: Floats, normal: Floats, eye: Floats) -> Floats:
    """The move in a plane that looks the same from the eye."""
    return move - eye * (move @ normal) / (eye @ normal)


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
            arc, distance = along_line(camera.project(item.points), pixel, result.branches[item.branch].arcs)
            if distance <= _LINE_REACH:
                traced.append((distance - (item.branch == prefer), item.branch, arc))
    if traced:
        _, branch, arc = min(traced)
        return result.branches[branch].at_length(arc)
    return None


def group_at(items: Iterable[Item], camera: Camera, pixel: Floats) -> str:
    """The group of the nearest surface under a pixel, or none."""
    nearest, group = -np.inf, ""
    for surface in (item for item in items if isinstance(item, Surface) and item.group):
        corners = camera.project(world_vertices(surface))[surface.mesh.triangles]
        x, y = (corners[..., :2] - pixel).transpose(2, 0, 1)
        turns = x * np.roll(y, 1, axis=1) - y * np.roll(x, 1, axis=1)
        depths = corners[(turns > 0).all(axis=1) | (turns < 0).all(axis=1), :, 2].mean(axis=1)
        if depths.size and depths.max() > nearest:
            nearest, group = depths.max(), surface.group
    return group
