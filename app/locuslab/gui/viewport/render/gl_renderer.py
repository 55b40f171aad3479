"""Draw solids with OpenGL into an image.

Qt supplies the context and the framebuffer and compiles the shaders, and PyOpenGL does the drawing. Only the calls
that OpenGL 2.0 shares with OpenGL ES 2.0 are used. They come from PyOpenGL's modules for those versions, since
`OpenGL.GL` declares every version up to 4.6 and takes three times as long to import.

Translucent surfaces are drawn twice: every layer faintly, and then the nearest one more strongly. That
needs no sorting, and still shows which of two surfaces that pass through each other is in front.
"""

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OpenGL.error import Error
from OpenGL.raw.GL.VERSION import GL_1_1, GL_1_5, GL_2_0
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QOffscreenSurface, QOpenGLContext
from PySide6.QtOpenGL import (
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLShader,
    QOpenGLShaderProgram,
)

from locuslab.gui.widgets.theme import RESOURCES
from locuslab.plugin import Floats, Mesh

from .camera import Camera
from .solids import LIGHT_DIRECTION, Solid, Stroke, normal_matrix

_EVERY_LAYER, _NEAREST_LAYER = 0.15, 0.42  # opacities
_LIFT = 7.0  # pixels towards the eye: a curve lies on its surfaces, and must not sink into them
_MESHES_KEPT = 16  # beside those of the present picture
_POSITION, _DETAIL = 0, 1  # the locations of both programs' attributes
_FLOAT_BYTES = 4
_SOFTWARE_DRIVERS = "llvmpipe", "softpipe", "swiftshader", "software"


class _MeshBuffers:
    """A mesh on the graphics card: each vertex once, and an element buffer of the triangles' indices."""

    def __init__(self, mesh: Mesh) -> None:
        self.centre = mesh.vertices.mean(axis=0)
        """Taken off the vertices before they are rounded to single precision."""
        self.radius = float(np.linalg.norm(mesh.vertices - self.centre, axis=1).max())
        normals = mesh.normals / np.maximum(np.linalg.norm(mesh.normals, axis=1, keepdims=True), 1e-300)
        vertices = np.hstack([mesh.vertices - self.centre, normals])
        # An index means here what it means to numpy: the driver is never given one that is out of range.
        indices = np.arange(len(vertices), dtype=np.uint32)[mesh.triangles.ravel()]
        self._count = len(indices)
        self._vertices, self._indices = _new_buffer(), _new_buffer()
        _fill(GL_1_5.GL_ARRAY_BUFFER, self._vertices, vertices.astype(np.float32), GL_1_5.GL_STATIC_DRAW)
        _fill(GL_1_5.GL_ELEMENT_ARRAY_BUFFER, self._indices, indices, GL_1_5.GL_STATIC_DRAW)

    def draw(self) -> None:
        GL_1_5.glBindBuffer(GL_1_5.GL_ARRAY_BUFFER, self._vertices)
        GL_1_5.glBindBuffer(GL_1_5.GL_ELEMENT_ARRAY_BUFFER, self._indices)
        _describe_vertices(details=3)
        GL_1_1.glDrawElements(GL_1_1.GL_TRIANGLES, self._count, GL_1_1.GL_UNSIGNED_INT, None)

    def delete(self) -> None:
        GL_1_5.glDeleteBuffers(2, np.array([self._vertices, self._indices], np.uint32))


class _Instance(NamedTuple):
    """One use of a mesh in a picture, with its shader's matrices: by columns, in single precision."""

    buffers: _MeshBuffers
    colour: QColor
    place: Floats
    turn: Floats


class _Program:
    """The pair of shaders with a name. Raises `OSError` if the driver does not take them."""

    def __init__(self, name: str, uniforms: Sequence[str]) -> None:
        self._program = program = QOpenGLShaderProgram()
        kinds = QOpenGLShader.ShaderTypeBit
        for kind, extension in ((kinds.Vertex, "vert"), (kinds.Fragment, "frag")):
            program.addShaderFromSourceCode(kind, (RESOURCES / "shaders" / f"{name}.{extension}").read_text("utf-8"))
        program.bindAttributeLocation("position", _POSITION)
        program.bindAttributeLocation("detail", _DETAIL)
        if not program.link():
            raise OSError(program.log())
        self._locations = {uniform: program.uniformLocation(uniform) for uniform in uniforms}

    def use(self) -> dict[str, int]:
        """Draw with this program from now on. Returns the location of each of its uniforms."""
        GL_2_0.glUseProgram(self._program.programId())
        return self._locations


class Renderer:
    """Draws with a context that is current on its surface. Making one raises `OSError` if that cannot be used."""

    def __init__(self, context: QOpenGLContext, surface: QOffscreenSurface) -> None:
        self._context, self._surface = context, surface
        try:
            driver = ctypes.cast(GL_1_1.glGetString(GL_1_1.GL_RENDERER), ctypes.c_char_p).value
            if not driver:
                raise OSError("Qt's context belongs to another OpenGL library than PyOpenGL's")
            self._stream = _new_buffer()
            for location in (_POSITION, _DETAIL):
                GL_2_0.glEnableVertexAttribArray(location)
        except Error as error:
            raise OSError(str(error)) from error
        self.emulated = any(word in driver.decode(errors="replace").lower() for word in _SOFTWARE_DRIVERS)
        """Does the processor do the drawing? Smoothed edges are then too slow for a picture that is moving."""
        self._mesh_program = _Program("mesh", ("place", "turn", "light", "spread", "colour"))
        self._stroke_program = _Program("stroke", ("colour", "edge"))
        self._meshes: dict[Mesh, _MeshBuffers] = {}  # the one that was drawn longest ago comes first
        self._target: QOpenGLFramebufferObject | None = None
        self._target_key: tuple[QSize, int] | None = None

    def render(
        self, camera: Camera, ratio: float, solids: Sequence[Solid], strokes: Sequence[Stroke], smooth: bool
    ) -> QImage:
        """A transparent image of the solids and strokes, with `ratio` pixels for each of the camera's.

        With `smooth`, edges are multisampled.
        """
        self._context.makeCurrent(self._surface)
        size = QSize(max(1, round(camera.width * ratio)), max(1, round(camera.height * ratio)))
        target = self._begin(size, 4 if smooth else 0)
        placed = [(solid, *self._place(solid, camera)) for solid in solids]
        while len(self._meshes) > len(solids) + _MESHES_KEPT:
            self._meshes.pop(next(iter(self._meshes))).delete()
        lines = [(piece, each) for each in strokes for piece in camera.project_line(each.points) if len(piece) > 1]
        reaches = [abs(matrix[2, 3]) + mesh.radius * np.linalg.norm(matrix[2, :3]) for _, mesh, matrix in placed]
        reaches += [np.nanmax(np.abs(pixels[:, 2])) for pixels, _ in lines]
        to_clip = _clip_matrix(camera, 1.1 * max(reaches, default=0) + 2 * _LIFT)
        ribbons = [(_ribbon(pixels, stroke.width, camera, to_clip), stroke) for pixels, stroke in lines]
        opaque: list[_Instance] = []
        translucent: list[_Instance] = []
        for (surface, colour), mesh, matrix in placed:
            place, turn = _by_columns(to_clip @ matrix), _by_columns(normal_matrix(surface, camera.basis))
            group = opaque if surface.opaque else translucent
            group.append(_Instance(mesh, colour, place, turn))

        self._draw_meshes(opaque, camera, 1.0)
        GL_1_1.glDepthMask(False)
        self._draw_meshes(translucent, camera, _EVERY_LAYER)
        self._draw_strokes(ribbons, ratio)
        if translucent:
            GL_1_1.glDepthMask(True)
            GL_1_1.glColorMask(False, False, False, False)
            self._draw_meshes(translucent, camera, 0.0)
            GL_1_1.glColorMask(True, True, True, True)
            GL_1_1.glDepthMask(False)
            self._draw_meshes(translucent, camera, _NEAREST_LAYER)
            self._draw_strokes(ribbons, ratio)
        image = target.toImage()
        image.setDevicePixelRatio(ratio)
        return image

    def _begin(self, size: QSize, samples: int) -> QOpenGLFramebufferObject:
        """Bind and clear a framebuffer, and set the depth test and the blending of premultiplied colours."""
        if self._target is None or self._target_key != (size, samples):
            layout = QOpenGLFramebufferObjectFormat()
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.Depth)
            layout.setSamples(samples)
            self._target, self._target_key = QOpenGLFramebufferObject(size, layout), (size, samples)
        self._target.bind()
        GL_1_1.glViewport(0, 0, size.width(), size.height())
        GL_1_1.glDepthMask(True)
        GL_1_1.glClearColor(0, 0, 0, 0)
        GL_1_1.glClear(GL_1_1.GL_COLOR_BUFFER_BIT | GL_1_1.GL_DEPTH_BUFFER_BIT)
        GL_1_1.glEnable(GL_1_1.GL_DEPTH_TEST)
        GL_1_1.glDepthFunc(GL_1_1.GL_LEQUAL)
        GL_1_1.glEnable(GL_1_1.GL_BLEND)
        GL_1_1.glBlendFunc(GL_1_1.GL_ONE, GL_1_1.GL_ONE_MINUS_SRC_ALPHA)
        return self._target

    def _place(self, solid: Solid, camera: Camera) -> tuple[_MeshBuffers, Floats]:
        """A solid's buffers, uploaded if they are new, and the camera's projection of the vertices in them."""
        mesh, transform = solid.surface.mesh, np.eye(4) if solid.surface.transform is None else solid.surface.transform
        buffers = self._meshes[mesh] = self._meshes.pop(mesh) if mesh in self._meshes else _MeshBuffers(mesh)
        axes = transform[:3, :3]
        return buffers, camera.projection(axes @ buffers.centre + transform[:3, 3], axes)

    def _draw_meshes(self, instances: Sequence[_Instance], camera: Camera, opacity: float) -> None:
        uniforms, slope = self._mesh_program.use(), camera.convergence / 2
        GL_2_0.glUniform3f(uniforms["light"], *LIGHT_DIRECTION.tolist())
        GL_2_0.glUniform2f(uniforms["spread"], slope * camera.width, slope * camera.height)
        for buffers, colour, place, turn in instances:
            GL_2_0.glUniformMatrix4fv(uniforms["place"], 1, False, place)
            GL_2_0.glUniformMatrix3fv(uniforms["turn"], 1, False, turn)
            GL_2_0.glUniform4f(uniforms["colour"], colour.redF(), colour.greenF(), colour.blueF(), opacity)
            buffers.draw()

    def _draw_strokes(self, ribbons: Sequence[tuple[Floats, Stroke]], ratio: float) -> None:
        uniforms = self._stroke_program.use()
        for vertices, (_, colour, width) in ribbons:
            _fill(GL_1_5.GL_ARRAY_BUFFER, self._stream, vertices, GL_1_5.GL_STREAM_DRAW)
            _describe_vertices(details=1)
            GL_2_0.glUniform4f(uniforms["colour"], colour.redF(), colour.greenF(), colour.blueF(), 1.0)
            GL_2_0.glUniform2f(uniforms["edge"], width / 2, ratio)
            GL_1_1.glDrawArrays(GL_1_1.GL_TRIANGLE_STRIP, 0, len(vertices))


def _new_buffer() -> int:
    name = np.zeros(1, np.uint32)
    GL_1_5.glGenBuffers(1, name)
    return int(name[0])


def _fill(target: int, buffer: int, data: np.ndarray, usage: int) -> None:
    """Bind a buffer, and replace what it holds."""
    GL_1_5.glBindBuffer(target, buffer)
    GL_1_5.glBufferData(target, data.nbytes, data.tobytes(), usage)


def _describe_vertices(details: int) -> None:
    """Say that each vertex of the bound buffer is a position and then `details` more floats."""
    stride = _FLOAT_BYTES * (3 + details)
    GL_2_0.glVertexAttribPointer(_POSITION, 3, GL_1_1.GL_FLOAT, False, stride, None)
    GL_2_0.glVertexAttribPointer(_DETAIL, details, GL_1_1.GL_FLOAT, False, stride, ctypes.c_void_p(3 * _FLOAT_BYTES))


def _by_columns(matrix: Floats) -> Floats:
    return np.ascontiguousarray(matrix.T, np.float32)


def _clip_matrix(camera: Camera, reach: float) -> Floats:
    """From pixels about the middle of the view, and depths, to clip coordinates.

    A perspective camera's own limits bound the depth. An orthographic one has none, and gets `reach` either way.
    """
    far, near = camera.depth_limits if camera.perspective else (-reach, reach)
    matrix = np.diag([2 / camera.width, -2 / camera.height, -2 / (near - far), 1])
    matrix[2, 3] = (near + far) / (near - far)
    return matrix


def _ribbon(pixels: Floats, width: float, camera: Camera, to_clip: Floats) -> Floats:
    """(2n, 4): a triangle strip along a projected polyline, since OpenGL's own lines may be one pixel wide.

    Each row is a vertex in clip coordinates, and then its signed distance from the line in pixels.
    """
    along = np.gradient(pixels[:, :2], axis=0)
    along /= np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-12)
    across = np.array([-1.0, 1.0]) * (width / 2 + 1)
    strip = np.empty((len(pixels), 2, 4))
    strip[..., 0] = pixels[:, :1] - camera.width / 2 - along[:, 1:] * across
    strip[..., 1] = pixels[:, 1:2] - camera.height / 2 + along[:, :1] * across
    strip[..., 2] = pixels[:, 2:] + _LIFT * (1 + camera.convergence * pixels[:, 2:])  # depths spread out near the eye
    strip[..., :3] = strip[..., :3] * to_clip.diagonal()[:3] + to_clip[:3, 3]
    strip[..., 3] = across
    return strip.reshape(-1, 4).astype(np.float32)
