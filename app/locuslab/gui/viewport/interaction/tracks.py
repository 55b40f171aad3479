"""Where a grabbed handle goes as the pointer moves: along its line, round its ring, or across the view."""

import math

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Along, Around, Floats
from locuslab.plugin.view.positions import spatial

from ..render.camera import Camera
from .picking import Grab

_EDGE_ON = 0.15  # the sine of the angle to the line of sight below which a line or a plane cannot be aimed at
_FARTHEST = 10.0  # times as far from the eye as it was grabbed: a handle stops there, short of the horizon
_UP = np.array([0.0, 0.0, 1.0])


def pulled(grab: Grab, camera: Camera, pixel: Floats, planar: bool) -> Floats:
    """Where the grabbed spot is when the pointer has moved to `pixel`.

    The spot moves on the screen as the pointer has, as far as its track allows. Without a track it keeps to its plane
    in a `planar` scene, and otherwise to its depth.
    """
    track, move = grab.handle.track, pixel - grab.pixel
    if isinstance(track, Along):
        return _on_line(grab.spot, _unit(track.direction), camera, move)
    if isinstance(track, Around):
        return _on_ring(grab.spot, spatial(track.centre)[0], _unit(track.axis), camera, move)
    across = camera.displacement(move, grab.spot)
    if not planar:
        return grab.spot + across
    place = _on_plane(grab.spot, _UP, camera, move)
    return grab.spot + across * (1, 1, 0) if place is None else place


def _unit(vector: ArrayLike) -> Floats:
    direction = spatial(vector)[0]
    return direction / max(float(np.linalg.norm(direction)), 1e-300)


def _on_line(spot: Floats, direction: Floats, camera: Camera, move: Floats) -> Floats:
    """The point of the line through the spot whose pixel is nearest to the spot's, moved by `move`."""
    step = direction * camera.pixel_size(spot) / max(float(np.linalg.norm(direction * camera.stretch)), 1e-300)
    seen = camera.pixel_rate(spot, step)  # one pixel long, unless it is foreshortened
    steps = float(move @ seen) / max(float(seen @ seen), _EDGE_ON**2)
    # In perspective each step away from the eye covers fewer pixels than the last.
    recession = camera.pixel_size(spot + step) / camera.pixel_size(spot) - 1
    return spot + step * steps / max(1 - steps * recession, 1 / _FARTHEST)


def _on_plane(spot: Floats, normal: Floats, camera: Camera, move: Floats) -> Floats | None:
    """Where the ray through the spot's pixel, moved by `move`, meets a plane through the spot. None if edge-on."""
    start = camera.project(spot)[0, :2]
    grabbed, ray = camera.ray(start).direction, camera.ray(start + move).direction
    if not abs(_unit(grabbed * camera.stretch) @ _unit(normal / camera.stretch)) > _EDGE_ON:
        return None
    # Seen from the spot's depth, the ray passes at `across`. Sliding that along the ray brings it into the plane.
    across, slope = camera.displacement(move, spot), float(grabbed @ normal)
    offset = across - ray * (across @ normal) / (slope * max(float(ray @ normal) / slope, 1 / _FARTHEST))
    return spot + offset - normal * (offset @ normal)


def _on_ring(spot: Floats, centre: Floats, axis: Floats, camera: Camera, move: Floats) -> Floats:
    """The point of the spot's circle about an axis that lies towards the pointer."""
    radius, place = spot - centre, _on_plane(spot, axis, camera, move)
    if place is not None:
        return centre + np.linalg.norm(radius) * _unit(place - centre)
    # Seen edge-on the ring is a line, and its nearer half follows the pointer.
    sight = camera.ray(camera.project(spot)[0, :2]).direction
    angle = camera.displacement(move, spot) @ _unit(np.cross(sight, axis)) / np.linalg.norm(radius)
    return centre + math.cos(angle) * radius + math.sin(angle) * np.cross(axis, radius)
