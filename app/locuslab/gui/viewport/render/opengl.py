"""Draw solids with OpenGL into an image.

Translucent surfaces are drawn twice: every layer faintly, and then the nearest one more strongly. That
needs no sorting, and still shows which of two surfaces that pass through each other is in front.
"""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QGuiApplication, QImage, QMatrix4x4, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLShader,
    QOpenGLShaderProgram,
)

from locuslab.gui.widgets.theme import RESOURCES
from locuslab.plugin import Floats, Mesh

from .camera import Camera
from .solids import LIGHT_DIRECTION, Solid, Stroke, normal_matrix

_TRIANGLES, _TRIANGLE_STRIP, _FLOAT, _RENDERER = 0x4, 0x5, 0x1406, 0x1F01
_COLOUR_AND_DEPTH, _DEPTH_TEST, _BLEND = 0x4100, 0xB71, 0xBE2
_ONE, _ONE_MINUS_SOURCE_ALPHA, _LESS_OR_EQUAL = 1, 0x303, 0x203

_EVERY_LAYER, _NEAREST_LAYER = 0.15, 0.42  # opacities
_LIFT = 7.0  # pixels towards the eye: a curve lies on its surfaces, and must not sink into them
_MESHES_KEPT = 16  # beside those of the present picture


class _Upload(NamedTuple):
    buffer: QOpenGLBuffer
    vertices: int
    centre: Floats  # taken off before rounding to single precision
    radius: float


@cache
def renderer() -> "Renderer | None":
    """The application's renderer, or None where there is no OpenGL or `LOCUSLAB_NO_OPENGL` is set."""
    if os.environ.get("LOCUSLAB_NO_OPENGL") or QGuiApplication.platformName() in ("offscreen", "minimal"):
        return None
    try:
        return Renderer()
    except OSError:
        return None


class Renderer:
    def __init__(self) -> None:
        self._context, self._surface = QOpenGLContext(), QOffscreenSurface()
        if not self._context.create():
            raise OSError("no OpenGL context")
        self._surface.setFormat(self._context.format())
        self._surface.create()
        if not self._context.makeCurrent(self._surface):
            raise OSError("no OpenGL surface")
        self._gl = self._context.functions()
        self._mesh_program, self._stroke_program = _program("mesh"), _program("stroke")
        self._stream = QOpenGLBuffer()
        self._stream.create()
        self._uploads: dict[Mesh, _Upload] = {}
        self._target: QOpenGLFramebufferObject | None = None
        self._target_key: tuple[QSize, int] | None = None
        name = str(self._gl.glGetString(_RENDERER)).lower()
        self.emulated = any(word in name for word in ("llvmpipe", "softpipe", "swiftshader", "software"))
        """Does the processor do the drawing? Smoothed edges are then too slow for a picture that is moving."""

    def render(
        self, camera: Camera, ratio: float, solids: Sequence[Solid], strokes: Sequence[Stroke], smooth: bool
    ) -> QImage:
        """A transparent image with `ratio` pixels for each of the camera's."""
        self._context.makeCurrent(self._surface)
        gl, size = self._gl, QSize(max(1, round(camera.width * ratio)), max(1, round(camera.height * ratio)))
        target = self._bind_target(size, 4 if smooth else 0)
        gl.glViewport(0, 0, size.width(), size.height())
        gl.glDepthMask(True)
        gl.glClearColor(0, 0, 0, 0)
        gl.glClear(_COLOUR_AND_DEPTH)
        gl.glEnable(_DEPTH_TEST)
        gl.glDepthFunc(_LESS_OR_EQUAL)
        gl.glEnable(_BLEND)
        gl.glBlendFunc(_ONE, _ONE_MINUS_SOURCE_ALPHA)

        placed = [(solid, *self._place(solid, camera)) for solid in solids]
        while len(self._uploads) > len(solids) + _MESHES_KEPT:
            del self._uploads[next(iter(self._uploads))]
        lines = [(camera.project(stroke.points), stroke) for stroke in strokes if len(stroke.points) > 1]
        reaches = [abs(matrix[2, 3]) + upload.radius * np.linalg.norm(matrix[2, :3]) for _, upload, matrix in placed]
        reaches += [np.nanmax(np.abs(pixels[:, 2])) for pixels, _ in lines]
        depth = 1.1 * max(reaches, default=0) + 2 * _LIFT
        to_clip = np.diag([2 / camera.width, -2 / camera.height, -1 / depth, 1])
        to_clip[:2, 3] = -1, 1
        ribbons = [(_ribbon(pixels, stroke.width, to_clip), stroke) for pixels, stroke in lines]
        opaque = [each for each in placed if each[0].surface.opaque]
        clear = [each for each in placed if not each[0].surface.opaque]

        self._draw_meshes(opaque, camera, to_clip, 1.0)
        gl.glDepthMask(False)
        self._draw_meshes(clear, camera, to_clip, _EVERY_LAYER)
        self._draw_strokes(ribbons, ratio)
        if clear:
            gl.glDepthMask(True)
            gl.glColorMask(False, False, False, False)
            self._draw_meshes(clear, camera, to_clip, 0.0)
            gl.glColorMask(True, True, True, True)
            gl.glDepthMask(False)
            self._draw_meshes(clear, camera, to_clip, _NEAREST_LAYER)
            self._draw_strokes(ribbons, ratio)
        image = target.toImage()
        image.setDevicePixelRatio(ratio)
        return image

    def _bind_target(self, size: QSize, samples: int) -> QOpenGLFramebufferObject:
        if self._target is None or self._target_key != (size, samples):
            layout = QOpenGLFramebufferObjectFormat()
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            layout.setSamples(samples)
            self._target, self._target_key = QOpenGLFramebufferObject(size, layout), (size, samples)
        self._target.bind()
        return self._target

    def _place(self, solid: Solid, camera: Camera) -> tuple[_Upload, Floats]:
        """The mesh's buffer, and the matrix from that to pixels."""
        mesh, transform = (
            solid.surface.mesh,
            np.eye(4) if solid.surface.transform is None else solid.surface.transform,
        )
        upload = self._uploads[mesh] = self._uploads.pop(mesh) if mesh in self._uploads else _upload(mesh)
        matrix = np.eye(4)
        matrix[:3, :3] = camera.matrix @ transform[:3, :3]
        matrix[:3, 3] = camera.project(transform[:3, :3] @ upload.centre + transform[:3, 3])[0]
        return upload, matrix

    def _draw_meshes(
        self, placed: Sequence[tuple[Solid, _Upload, Floats]], camera: Camera, to_clip: Floats, opacity: float
    ) -> None:
        program = self._mesh_program
        program.bind()
        program.setUniformValue(program.uniformLocation("light"), *LIGHT_DIRECTION.tolist())
        for solid, upload, matrix in placed:
            turn = np.eye(4)
            turn[:3, :3] = normal_matrix(solid.surface, camera.basis)
            for name, value in (("place", to_clip @ matrix), ("turn", turn)):
                program.setUniformValue(program.uniformLocation(name), QMatrix4x4(value.ravel().tolist()))
            _set_colour(program, solid.colour, opacity)
            upload.buffer.bind()
            _describe_vertices(program, 3)
            self._gl.glDrawArrays(_TRIANGLES, 0, upload.vertices)

    def _draw_strokes(self, ribbons: Sequence[tuple[Floats, Stroke]], ratio: float) -> None:
        program = self._stroke_program
        program.bind()
        self._stream.bind()
        for vertices, stroke in ribbons:
            _fill(self._stream, vertices)
            _describe_vertices(program, 1)
            _set_colour(program, stroke.colour, 1.0)
            program.setUniformValue(program.uniformLocation("edge"), stroke.width / 2, float(ratio))
            self._gl.glDrawArrays(_TRIANGLE_STRIP, 0, len(vertices))


def _program(name: str) -> QOpenGLShaderProgram:
    program = QOpenGLShaderProgram()
    for kind, extension in (
        (QOpenGLShader.ShaderTypeBit.Vertex, "vert"),
        (QOpenGLShader.ShaderTypeBit.Fragment, "frag"),
    ):
        program.addShaderFromSourceCode(kind, (RESOURCES / "shaders" / f"{name}.{extension}").read_text("utf-8"))
    program.bindAttributeLocation("position", 0)
    program.bindAttributeLocation("detail", 1)
    if not program.link():
        raise OSError(program.log())
    return program


def _fill(buffer: QOpenGLBuffer, vertices: Floats) -> None:
    data = vertices.astype(np.float32).tobytes()
    buffer.allocate(data, len(data))


def _upload(mesh: Mesh) -> _Upload:
    centre = mesh.vertices.mean(axis=0)
    normals = mesh.normals / np.maximum(np.linalg.norm(mesh.normals, axis=1, keepdims=True), 1e-300)
    buffer = QOpenGLBuffer()
    buffer.create()
    buffer.bind()
    _fill(buffer, np.hstack([mesh.vertices - centre, normals])[mesh.triangles.ravel()])
    return _Upload(buffer, mesh.triangles.size, centre, float(np.linalg.norm(mesh.vertices - centre, axis=1).max()))


def _describe_vertices(program: QOpenGLShaderProgram, details: int) -> None:
    """Each vertex is a position and then so many more floats."""
    for location, offset, count in ((0, 0, 3), (1, 12, details)):
        program.enableAttributeArray(location)
        program.setAttributeBuffer(location, _FLOAT, offset, count, 4 * (3 + details))


def _set_colour(program: QOpenGLShaderProgram, colour: QColor, opacity: float) -> None:
    program.setUniformValue(program.uniformLocation("colour"), colour.redF(), colour.greenF(), colour.blueF(), opacity)


def _ribbon(pixels: Floats, width: float, to_clip: Floats) -> Floats:
    """A strip along a polyline, since OpenGL's own lines may be one pixel wide. The fourth column runs across it."""
    along = np.gradient(pixels[:, :2], axis=0)
    along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    across = np.array([-1.0, 1.0]) * (width / 2 + 1)
    strip = np.empty((len(pixels), 2, 4))
    strip[..., 0] = pixels[:, :1] - along[:, 1:] * across
    strip[..., 1] = pixels[:, 1:2] + along[:, :1] * across
    strip[..., 2] = pixels[:, 2:] + _LIFT
    strip[..., :3] = strip[..., :3] * to_clip.diagonal()[:3] + to_clip[:3, 3]
    strip[..., 3] = across
    return strip.reshape(-1, 4)
