"""The camera, which maps the scene to pixels and pixels to rays. It is orthographic unless asked to be perspective.

A pixel is (right, down) from the view's top left corner. A projected point is (right, down, depth), and its depth
grows towards the viewer. In both projections a straight line in the scene is straight in those three coordinates.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Floats
from locuslab.plugin.view.positions import spatial

_DEGREES_PER_PIXEL = 0.4
_FIELD_OF_VIEW = math.radians(45)  # across the view's diagonal, as with a 50 mm lens
_NEAR = 0.05  # the near plane's distance from the eye, as a share of the centre's
_NEAREST_FITTED = 0.4  # the same share, for the nearest point of a fitted scene


class Ray(NamedTuple):
    """The line of sight through a pixel.

    `direction` is a unit vector away from the viewer. `origin` is the eye of a perspective camera. An orthographic
    camera has no eye: the origin is then as deep as its centre, and it sees what lies behind that too.
    """

    origin: Floats
    direction: Floats


@dataclass(frozen=True)
class Camera:
    """A view of `width` by `height` pixels with `centre` in its middle. A `flat` one looks straight down the z axis.

    Methods take one point or many, with two coordinates or three. In perspective, zooming moves the eye towards the
    centre, and whatever is nearer to the eye than the near plane is out of sight.
    """

    width: float = 800
    height: float = 600
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 50.0  # pixels for a unit of length, at the depth of the centre
    azimuth: float = -58.0  # degrees from the x axis to the eye
    elevation: float = 22.0
    flat: bool = False
    stretch: tuple[float, ...] = (1.0, 1.0, 1.0)  # of each axis, in a diagram
    perspective: bool = False

    @cached_property
    def basis(self) -> Floats:
        """(3, 3), with unit rows: to the right, up, and from the centre towards the viewer."""
        if self.flat:
            return np.eye(3)
        a, e = math.radians(self.azimuth), math.radians(self.elevation)
        right = (-math.sin(a), math.cos(a), 0.0)
        eye = (math.cos(e) * math.cos(a), math.cos(e) * math.sin(a), math.sin(e))
        return np.array([right, np.cross(eye, right), eye])

    @cached_property
    def _linear(self) -> Floats:
        """From an offset from the centre to one in pixels (right, down, nearer), before any perspective."""
        return self.basis * np.array([[self.scale], [-self.scale], [self.scale]]) * self.stretch

    @cached_property
    def convergence(self) -> float:
        """One over the focal length in pixels. It is zero for an orthographic camera."""
        diagonal = max(math.hypot(self.width, self.height), 1.0)
        return 2 * math.tan(_FIELD_OF_VIEW / 2) / diagonal if self.perspective else 0.0

    @property
    def depth_limits(self) -> tuple[float, float]:
        """The projected depths of the far distance and of the near plane. Both are infinite without perspective."""
        if not self.perspective:
            return -math.inf, math.inf
        return -1 / self.convergence, (1 / _NEAR - 1) / self.convergence

    def _divisors(self, offsets: Floats) -> Floats:
        """The distance in front of the eye of each offset in pixels, as a share of the centre's."""
        return 1 - self.convergence * offsets[..., 2]

    def _offsets(self, points: ArrayLike) -> Floats:
        return (spatial(points) - self.centre) @ self._linear.T

    def _divided(self, offsets: Floats) -> Floats:
        return offsets / self._divisors(offsets)[:, None] + (self.width / 2, self.height / 2, 0)

    def project(self, points: ArrayLike) -> Floats:
        """(n, 3): each point's pixel and depth, or NaN for a point that is nearer than the near plane."""
        offsets = self._offsets(points)
        if not self.perspective:
            return offsets + np.array([self.width / 2, self.height / 2, 0])
        offsets[self._divisors(offsets) < _NEAR] = np.nan
        return self._divided(offsets)

    def project_line(self, points: ArrayLike) -> list[Floats]:
        """Project a polyline, cut at the near plane. Returns the (n, 3) pieces that are in sight."""
        if not self.perspective:
            return [self.project(points)]
        offsets, hidden = self._cut(self._offsets(points))
        breaks = np.flatnonzero(np.diff(hidden)) + 1
        runs = zip(np.split(offsets, breaks), np.split(hidden, breaks))
        return [self._divided(run) for run, out_of_sight in runs if not out_of_sight.any()]

    def project_polygon(self, points: ArrayLike) -> Floats:
        """Project a polygon, cut at the near plane. Returns (n, 3) corners, and none if it is all out of sight."""
        if not self.perspective:
            return self.project(points)
        offsets = self._offsets(points)
        offsets, hidden = self._cut(np.vstack([offsets, offsets[:1]]))
        return self._divided(offsets[:-1][~hidden[:-1]])

    def _cut(self, offsets: Floats) -> tuple[Floats, np.ndarray]:
        """A polyline with a point put in wherever it crosses the near plane, and which points are out of sight."""
        clearances = self._divisors(offsets) - _NEAR
        hidden = clearances < 0
        before = np.flatnonzero(np.diff(hidden))
        shares = clearances[before] / (clearances[before] - clearances[before + 1])
        crossings = offsets[before] + shares[:, None] * (offsets[before + 1] - offsets[before])
        return np.insert(offsets, before + 1, crossings, axis=0), np.insert(hidden, before + 1, False)

    def projection(self, origin: Floats, axes: Floats) -> Floats:
        """The 4×4 matrix that projects the homogeneous coordinates of a frame at `origin` with the columns of `axes`.

        Unlike `project`, it gives pixels from the middle of the view, and leaves the division to the caller.
        """
        matrix = np.empty((4, 4))
        matrix[:3, :3] = self._linear @ axes
        matrix[:3, 3] = self._linear @ (origin - self.centre)
        matrix[3] = -self.convergence * matrix[2]
        matrix[3, 3] += 1
        return matrix

    def pixel_size(self, point: ArrayLike) -> float:
        """The length that one pixel covers at the depth of a point, before any stretch."""
        return self._divisor_at(point) / self.scale

    def _divisor_at(self, point: ArrayLike) -> float:
        return max(float(self._divisors(self._offsets(point))[0]), _NEAR) if self.perspective else 1.0

    def pixel_rate(self, point: ArrayLike, direction: ArrayLike) -> Floats:
        """(2,): the derivative of a point's pixel as the point moves by `direction`."""
        rate = self._linear @ spatial(direction)[0]
        if not self.perspective:
            return rate[:2]
        divisor = self._divisor_at(point)
        return (rate[:2] + self._offsets(point)[0, :2] * self.convergence * rate[2] / divisor) / divisor

    def displacement(self, pixels: ArrayLike, point: ArrayLike | None = None) -> Floats:
        """The move across the view that covers these pixels, at the depth of `point` or else of the centre."""
        right, down = np.asarray(pixels, float) * (1.0 if point is None else self._divisor_at(point))
        return (right * self.basis[0] - down * self.basis[1]) / self.scale / self.stretch

    def at(self, pixel: ArrayLike) -> Floats:
        """The point under a pixel, as deep as the centre."""
        return self.centre + self.displacement(np.subtract(pixel, (self.width / 2, self.height / 2)))

    def ray(self, pixel: ArrayLike) -> Ray:
        """The line of all the points that project to a pixel."""
        origin, direction = self.at(pixel), -self.basis[2] / self.stretch
        if self.perspective:
            to_eye = -direction / (self.convergence * self.scale)
            origin = self.centre + to_eye
            direction = self.displacement(np.subtract(pixel, (self.width / 2, self.height / 2))) - to_eye
        return Ray(origin, direction / np.linalg.norm(direction))

    def panned(self, pixels: ArrayLike) -> "Camera":
        """The camera after the picture has been dragged by so many pixels."""
        return replace(self, centre=tuple(self.centre - self.displacement(pixels)))

    def orbited(self, pixels: Floats) -> "Camera":
        """The camera turned about its centre by a drag of so many pixels."""
        elevation = min(max(self.elevation + _DEGREES_PER_PIXEL * pixels[1], -90.0), 90.0)
        return replace(self, azimuth=self.azimuth - _DEGREES_PER_PIXEL * pixels[0], elevation=elevation)

    def seen_from(self, eye: ArrayLike) -> "Camera":
        """The camera turned to look from a direction. From above or below, x points to the right."""
        x, y, z = spatial(eye)[0].tolist()
        level = math.hypot(x, y)
        azimuth = math.degrees(math.atan2(y, x)) if level > 1e-9 * abs(z) else -90.0
        return replace(self, azimuth=azimuth, elevation=math.degrees(math.atan2(z, level)), flat=False)

    def zoomed(self, factor: float, pixel: ArrayLike) -> "Camera":
        """The camera magnified by `factor`, so that what is under the pixel stays there."""
        fixed = self.at(pixel)
        return replace(self, scale=self.scale * factor, centre=tuple(fixed + (self.centre - fixed) / factor))

    def fitted(self, points: Floats, margin: float) -> "Camera":
        """A camera that is turned the same way, and shows all the (n, 3) points with `margin` pixels to spare."""
        seen = points * self.stretch @ self.basis.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        room = np.maximum(np.array([self.width, self.height]) - 2 * margin, 20)
        middle, size = (low + high) / 2, ((high - low)[:2] / room).max()
        if self.perspective:
            middle, size = self._fit_in_perspective(seen, middle, room)
        return replace(
            self, centre=tuple(middle @ self.basis / self.stretch), scale=1 / size if size > 0 else self.scale
        )

    def _fit_in_perspective(self, seen: Floats, middle: Floats, room: Floats) -> tuple[Floats, float]:
        """The centre, in the camera's basis, and the least pixel size there, at which the points fit the room."""
        nearer = self.convergence * (seen[:, 2:] - middle[2])
        # A point fits if it is within room / 2 * (size - nearer) of the centre, across and up.
        low, high = (seen[:, :2] - nearer * room / 2).min(axis=0), (seen[:, :2] + nearer * room / 2).max(axis=0)
        size = max(((high - low) / room).max(), nearer.max() / (1 - _NEAREST_FITTED))
        return np.append((low + high) / 2, middle[2]), float(size)
