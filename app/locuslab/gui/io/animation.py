"""One round of a branch as an animated GIF."""

import io
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QImage, QPainter

from locuslab.engine import Control
from locuslab.errors import StudyError
from locuslab.jobs import Job, Progress
from locuslab.plugin import Point
from locuslab.study.presentation import Presentation

from ..state.frame import Frame
from ..viewport.render.picture import Picture

FRAMES = 90

_FRAME_MS = 40

Painting = Callable[[Callable[[], QImage], Control], QImage]
"""Calls a function that paints, on a thread where that is allowed."""


def gif(
    picture: Picture, shown: Presentation, cursor: Point | None, painting: Painting = lambda paint, control: paint()
) -> Job[bytes]:
    """Return the job that makes a GIF file, as `picture` views the scene.

    The motion goes from the cursor round its branch, or there and back along an open one. The job raises `StudyError`
    if there is no cursor.
    """

    def paint(frame: Frame) -> QImage:
        image = QImage(round(picture.camera.width), round(picture.camera.height), QImage.Format.Format_RGBX8888)
        with QPainter(image) as painter:
            replace(picture, frame=frame, smooth=True, _image=None).paint(painter)
        return image

    def work(control: Control) -> Generator[Progress, None, bytes]:
        from PIL import Image

        frames: list[Image.Image] = []
        for point in _points(shown, cursor):
            yield Progress(len(frames) / FRAMES, f"frame {len(frames) + 1} of {FRAMES}")
            image = painting(partial(paint, Frame.at(shown, point)), control)
            frame = Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB")
            # One palette for them all, or the background would shimmer.
            frames.append(frame.quantize(palette=frames[0] if frames else frame.quantize(), dither=Image.Dither.NONE))
        data = io.BytesIO()
        frames[0].save(data, "GIF", save_all=True, append_images=frames[1:], duration=_FRAME_MS, loop=0)
        return data.getvalue()

    return Job(work)


def _points(shown: Presentation, cursor: Point | None) -> list[Point]:
    if cursor is None:
        raise StudyError("there is no curve to move along, so there is nothing to animate")
    branch, times = shown.result.branches[cursor.branch], shown.timeline(cursor.branch)
    shares = np.arange(FRAMES) / FRAMES
    shares = (np.interp(cursor.arc, branch.arcs, times) + shares) % 1 if branch.closed else 1 - np.abs(1 - 2 * shares)
    return list(branch.at_lengths(np.interp(shares, times, branch.arcs)))
