"""One round of a branch as an animated GIF."""

import io
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QImage, QPainter

from locuslab.errors import StudyError
from locuslab.plugin import Point
from locuslab.study.presentation import Presentation

from ..state.frame import Frame
from ..viewport.render.picture import Picture

FRAMES = 90

_FRAME_MS = 40


def gif(
    picture: Picture, shown: Presentation, cursor: Point | None, go_on: Callable[[int], bool] = lambda done: True
) -> bytes | None:
    """From the cursor round its branch, or there and back along an open one, as `picture` views it.

    `go_on` gets the number of frames that are done, and ends the work by giving False. Raises `StudyError`.
    """
    from PIL import Image

    if cursor is None:
        raise StudyError("there is no curve to move along, so there is nothing to animate")
    branch, times = shown.result.branches[cursor.branch], shown.timeline(cursor.branch)
    shares = np.arange(FRAMES) / FRAMES
    shares = (np.interp(cursor.arc, branch.arcs, times) + shares) % 1 if branch.closed else 1 - np.abs(1 - 2 * shares)
    frames: list[Image.Image] = []
    for point in branch.at_lengths(np.interp(shares, times, branch.arcs)):
        if not go_on(len(frames)):
            return None
        image = QImage(round(picture.camera.width), round(picture.camera.height), QImage.Format.Format_RGBX8888)
        with QPainter(image) as painter:
            replace(picture, frame=Frame.at(shown, point), smooth=True, _image=None).paint(painter)
        frame = Image.frombytes("RGBX", (image.width(), image.height()), bytes(image.constBits())).convert("RGB")
        # One palette for them all, or the background would shimmer.
        frames.append(frame.quantize(palette=frames[0] if frames else frame.quantize(), dither=Image.Dither.NONE))
    data = io.BytesIO()
    frames[0].save(data, "GIF", save_all=True, append_images=frames[1:], duration=_FRAME_MS, loop=0)
    return data.getvalue()
