"""An orthographic camera. A planar scene is the view from straight above."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Floats
from locuslab.plugin.view.positions import spatial

_DEGREES_PER_PIXEL = 0.4


@dataclass(frozen=True)
class Camera:
    width: float = 800
    height: float = 600
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    scale: float = 50.0  # pixels for a unit of length
    azimuth: float = -58.0  # degrees from the x axis to the eye
    elevation: float = 22.0
    flat: bool = False
    stretch: tuple[float, ...] = (1.0, 1.0, 1.0)  # of each axis, in a diagram

    @cached_property
    def basis(self) -> Floats:
        """Rows: to the right, up, and towards the eye."""
        if self.flat:
            return np.eye(3)
        a, e = math.radians(self.azimuth), math.radians(self.elevation)
        right = (-math.sin(a), math.cos(a), 0.0)
        eye = (math.cos(e) * math.cos(a), math.cos(e) * math.sin(a), math.sin(e))
        return np.array([right, np.cross(eye, right), eye])

    @cached_property
    def matrix(self) -> Floats:
        """From a displacement in the world to one in pixels: right, down, and towards the eye."""
        return self.basis * np.array([[self.scale], [-self.scale], [self.scale]]) * self.stretch

    def project(self, points: ArrayLike) -> Floats:
        """(n, 3): the pixel of each point, and how near it is."""
        return (spatial(points) - self.centre) @ self.matrix.T + (self.width / 2, self.height / 2, 0)

    def displacement(self, pixels: ArrayLike) -> Floats:
        """The move across the view that covers these pixels."""
        right, down = np.asarray(pixels, float)
        return (right * self.basis[0] - down * self.basis[1]) / self.scale / self.stretch

    def at(self, pixel: ArrayLike) -> Floats:
        """The point under a pixel, as deep as the centre."""
        return self.centre + self.displacement(np.subtract(pixel, (self.width / 2, self.height / 2)))

    def panned(self, pixels: ArrayLike) -> "Camera":
        return replace(self, centre=tuple(self.centre - self.displacement(pixels)))

    def orbited(self, pixels: Floats) -> "Camera":
        elevation = min(max(self.elevation + _DEGREES_PER_PIXEL * pixels[1], -90.0), 90.0)
        return replace(self, azimuth=self.azimuth - _DEGREES_PER_PIXEL * pixels[0], elevation=elevation)

    def zoomed(self, factor: float, pixel: ArrayLike) -> "Camera":
        """The point under the pixel stays there."""
        fixed = self.at(pixel)
        return replace(self, scale=self.scale * factor, centre=tuple(fixed + (self.centre - fixed) / factor))

    def fitted(self, points: Floats, margin: float) -> "Camera":
        """Turned the same way, and showing all the points with `margin` pixels to spare."""
        seen = points * self.stretch @ self.basis.T
        low, high = seen.min(axis=0), seen.max(axis=0)
        room = np.maximum(np.array([self.width, self.height]) - 2 * margin, 20)
        size = ((high - low)[:2] / room).max()
        return replace(
            self, centre=tuple((low + high) / 2 @ self.basis / self.stretch), scale=1 / size if size > 0 else self.scale
        )
