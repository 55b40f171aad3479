"""Find out whether there is OpenGL, and make the application's one renderer if there is."""

import os
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

if TYPE_CHECKING:
    from .gl_renderer import Renderer


@cache
def renderer() -> "Renderer | None":
    """The application's renderer, or None where there is no OpenGL or `LOCUSLAB_NO_OPENGL` is set.

    PyOpenGL is imported by the first call, so a window that shows only planar scenes never loads it.
    """
    if os.environ.get("LOCUSLAB_NO_OPENGL") or QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    context, surface = QOpenGLContext(), QOffscreenSurface()
    if not context.create():
        return None
    surface.setFormat(context.format())
    surface.create()
    if not context.makeCurrent(surface):
        return None
    # By default PyOpenGL asks the driver for errors after every call. Set this to 1 to debug the renderer.
    os.environ.setdefault("PYOPENGL_ERROR_CHECKING", "0")
    try:
        from .gl_renderer import Renderer

        return Renderer(context, surface)
    except (ImportError, OSError):
        return None
