"""An image, or a DXF or SVG drawing, to sketch over."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import Curve, Floats, Handle, Image, Item, StudyError, Tone, Values, mechanics, read_drawing

from ..model import PlanarVectors
from .hardware import points

_DRAWINGS = ".dxf", ".svg"
EXTENSIONS = ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", *_DRAWINGS
MOST_BYTES, MOST_PIXELS = 50_000_000, 80_000_000

_FORMATS = "PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP"
_LONGEST_SIDE = 2400  # pixels that are kept


class Underlay(NamedTuple):
    """A picture in its own pixels or units."""

    lines: PlanarVectors
    """A drawing's polylines with NaN between them, or an image's lower left and upper right corner."""
    pixels: NDArray[np.uint8] | None = None
    features: PlanarVectors = np.zeros(0, complex)
    """The ends of a drawing's lines and the centres of its circles."""
    metres: float | None = None
    """The size of a drawing's unit, if it states one."""


def _image(path: Path) -> Underlay:
    from PIL import Image as Pillow
    from PIL import ImageOps

    with Pillow.open(path, formats=_FORMATS) as file:
        if file.width * file.height > MOST_PIXELS:
            raise ValueError(f"it has {file.width * file.height:,} pixels, and the limit is {MOST_PIXELS:,}")
        image = ImageOps.exif_transpose(file).convert("RGBA")
    corner = complex(*image.size)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return Underlay(np.array([0, corner]), np.asarray(image))


@lru_cache(maxsize=2)
def _read(path: Path, version: tuple[int, int]) -> Underlay | str:
    """Return a file's picture, or why it has none. `version` changes when the file does."""
    try:
        return _image(path)
    except Exception as error:  # Pillow has many of its own for a damaged file
        return re.sub(f"(File )?'?{re.escape(str(path))}'?", "it", str(error)).strip(" .") or "it is damaged"


def read(path: Path) -> Underlay:
    """Return the picture in a file, which is read again only if it has changed. Raises `StudyError`."""
    if path.suffix.lower() in _DRAWINGS:
        try:
            lines, features, metres = read_drawing(path)
        except StudyError as error:
            raise error.under("underlay") from None
        return Underlay(np.concatenate([part for line in lines for part in (line, [np.nan])]), None, features, metres)
    try:
        status = path.stat()
    except OSError as error:
        raise StudyError(f"{path.name} cannot be read: {error.strerror}", "underlay") from None
    if not path.is_file() or status.st_size > MOST_BYTES:
        raise StudyError(f"{path.name} is no file of at most {MOST_BYTES // 10**6} MB", "underlay")
    if isinstance(found := _read(path, (status.st_mtime_ns, status.st_size)), str):
        raise StudyError(f"{path.name} cannot be shown: {found}", "underlay")
    return found


def placed(p: Values, length_unit: str) -> Underlay:
    """Return a study's underlay in the study's coordinates. Raises `StudyError`."""
    underlay, metres = read(p.underlay), mechanics.metres_per(length_unit)
    scale = p.underlay_scale * (underlay.metres / metres if underlay.metres and metres else 1.0)
    origin = complex(*p.underlay_at)
    return underlay._replace(lines=origin + scale * underlay.lines, features=origin + scale * underlay.features)


def items(p: Values, length_unit: str) -> Iterator[Item]:
    """Yield a study's underlay, and the knob at its lower left corner that moves it. Raises `StudyError`."""
    underlay = placed(p, length_unit)
    outline = points(underlay.lines)
    yield (
        Curve(outline, Tone.MUTED, 1.0)
        if underlay.pixels is None
        else Image(outline, underlay.pixels, p.underlay_opacity)
    )

    def drag(start: Floats, now: Floats) -> dict[str, list[float]]:
        return {"underlay_at": (p.underlay_at + (now - start)[:2]).tolist()}

    yield Handle(
        "underlay", outline[np.isfinite(underlay.lines)].min(axis=0), drag, "Move the underlay", colour=Tone.MUTED
    )


def remarks(p: Values) -> list[str]:
    """Say why a study's underlay cannot be shown, if it has one that cannot."""
    try:
        if p.underlay:
            read(p.underlay)
    except StudyError as error:
        return [f"The underlay {error.cause}."]
    return []
