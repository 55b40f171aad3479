"""The orientation gizmo: the world's axes as the camera sees them. A click on an end looks from there."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Floats, Tone

from . import ink
from .camera import Camera

_CENTRE, _ARM, _BALL = np.array([44.0, 44.0]), 28, 8.5  # pixels
_TONES = Tone.X, Tone.Y, Tone.Z

CORNER = QRectF(0, 0, *(_CENTRE + _ARM + _BALL))
"""The part of the view that the gizmo may cover."""


class Side(NamedTuple):
    """A side from which to look, at the end of one axis."""

    name: str
    axis: int
    sign: int

    @property
    def eye(self) -> Floats:
        """The direction from the scene to the viewer."""
        return self.sign * np.eye(3)[self.axis]


SIDES = {
    side.name: side
    for side in (
        Side("Front", 1, -1),
        Side("Back", 1, 1),
        Side("Right", 0, 1),
        Side("Left", 0, -1),
        Side("Top", 2, 1),
        Side("Bottom", 2, -1),
    )
}


def ends(camera: Camera) -> list[tuple[Side, Floats]]:
    """Return each side with the pixel of its ball, the farthest first."""
    seen = sorted(((side, camera.basis @ side.eye) for side in SIDES.values()), key=lambda pair: pair[1][2])
    return [(side, _CENTRE + _ARM * way[:2] * (1, -1)) for side, way in seen]


def side_at(camera: Camera, pixel: Floats) -> Side | None:
    """Return the side whose ball is under a pixel. Where the camera is already, that is the opposite one."""
    under = [side for side, at in ends(camera) if np.linalg.norm(at - pixel) <= _BALL + 1.5]
    if camera.flat or not under:
        return None
    return under[0] if camera.basis[2] @ under[-1].eye > 1 - 1e-9 else under[-1]


def paint(painter: QPainter, camera: Camera, theme: Theme, lit: Side | None) -> None:
    """Paint the gizmo in the upper left corner."""
    for side, pixel in ends(camera):
        colour, at = QColor(theme.tones[_TONES[side.axis]]), ink.point(pixel)
        outline = ink.pen(theme.text, 1.6) if side == lit else ink.pen(colour, 1.2)
        if side.sign < 0:
            ink.disc(painter, at, _BALL - 2.5, ink.mixed(theme.canvas, colour, 0.2), outline)
            continue
        painter.setPen(ink.pen(colour, 2))
        painter.drawLine(ink.point(_CENTRE), at)
        ink.disc(painter, at, _BALL, colour, outline)
        ink.text(painter, at - QPointF(0, 1), "xyz"[side.axis], theme.canvas)
