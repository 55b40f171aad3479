import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from locuslab.gui.io.images import Artwork
from locuslab.gui.viewport.render.picture import Picture
from locuslab_surfaces.placement import rotation_matrix
from support.pointer import (
    answer_prompt,
    click,
    double_click,
    drag,
    handle_pixel,
    key,
    label_pixel,
    pixel_of,
    settle,
    use,
)


def turn_on(window):
    click(window.viewport_panel.perspective_button)
    settle(window)
    assert window.viewport.camera.perspective
    return window


@pytest.fixture
def deep(pair):
    return turn_on(pair)


def in_3d(window):
    key(window, Qt.Key.Key_3)
    settle(window)
    return turn_on(window)


def zoom(window, notches):
    spot = QPointF(window.viewport.rect().center())
    wheel = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window.viewport, QWheelEvent(spot, spot, *wheel, Qt.ScrollPhase.NoScrollPhase, False))


def pictures(window, folder):
    """The view without axes, as OpenGL, the software renderer and an SVG file show it: (height, width, 3) each."""
    shown, size, images = window.viewport.picture, window.viewport.size(), []
    for kind in ("opengl", "software", "svg"):
        renderer = shown.renderer if kind == "opengl" else None
        picture = Picture(shown.theme, shown.frame, camera=shown.camera, bounds=shown.bounds, renderer=renderer)
        image = QImage(size, QImage.Format.Format_RGBA8888)
        with QPainter(image) as painter:
            if kind == "svg":
                artwork = Artwork(*size.toTuple(), lambda painter, picture=picture: picture.paint(painter, False))
                (folder / "view.svg").write_bytes(artwork.svg())
                QSvgRenderer(str(folder / "view.svg")).render(painter)
            else:
                picture.paint(painter, annotated=False)
        images.append(np.array(image.constBits(), int).reshape(size.height(), size.width(), 4)[..., :3])
    return images


def covered(window, image):
    return np.abs(image - QColor(window.theme.canvas).getRgb()[:3]).max(axis=2) > 6


def test_the_button_makes_the_near_side_larger_and_is_no_edit(pair):
    def heights():
        return [np.ptp(pair.viewport.camera.project([(0, y, -1), (0, y, 1)])[:, 1]) for y in (-3, 3)]

    assert heights()[0] == pytest.approx(heights()[1])
    turn_on(pair)
    assert heights()[0] > 1.1 * heights()[1]
    key(pair, Qt.Key.Key_5)
    assert heights()[0] == pytest.approx(heights()[1])
    assert not pair.commands.undo.isEnabled()


def test_a_knob_follows_the_pointer(deep):
    drag(deep, deep.viewport, handle_pixel(deep, "b.radius"), pixel_of(deep, (1.0, 0, 3.5)))
    assert deep.session.study.settings.b.radius == pytest.approx(1.0, abs=0.03)


def test_a_click_picks_a_surface_whose_arrow_follows_the_pointer(deep):
    click(deep.viewport, pixel_of(deep, (0.8, -1.27, -3.2)))
    assert deep.viewport_panel.chips["Surface B"].isChecked()
    arrow = next(handle for handle in deep.viewport.handles if handle.name == "b.position.y")
    drag(deep, deep.viewport, pixel_of(deep, arrow.position), pixel_of(deep, np.add(arrow.position, (0, 0.8, 0))))
    assert deep.session.study.settings.b.position == pytest.approx((0, 0.8, 0), abs=0.04)


def test_a_ring_follows_the_pointer(deep):
    click(deep.viewport_panel.chips["Surface A"])
    before = rotation_matrix(deep.session.study.settings.a.rotation)
    ring = next(handle for handle in deep.viewport.handles if handle.name == "a.rotation.z")
    drag(deep, deep.viewport, pixel_of(deep, ring.path[40]), pixel_of(deep, ring.path[44]))
    turn = rotation_matrix(deep.session.study.settings.a.rotation) @ before.T
    assert turn == pytest.approx(rotation_matrix((0.0, 0.0, 30.0)), abs=0.03)


def test_a_click_on_a_loop_moves_the_cursor_there(deep):
    target = deep.session.shown.result.branches[1].point(20)
    click(deep.viewport, pixel_of(deep, target["xyz"]))
    assert deep.session.cursor["xyz"] == pytest.approx(target["xyz"], abs=0.05)


@pytest.mark.parametrize("notches", [0, 11], ids=["fitted", "from inside"])
def test_opengl_software_and_svg_cover_the_same_pixels(deep, tmp_path, notches):
    assert deep.viewport.picture.renderer is not None
    zoom(deep, notches)
    opengl, *others = (covered(deep, image) for image in pictures(deep, tmp_path))
    assert opengl.mean() > 0.1
    for other in others:
        assert (opengl != other).mean() < 0.01


def test_every_renderer_draws_the_loops_where_the_camera_puts_them(deep, tmp_path):
    branch = deep.session.shown.result.branches[0]
    x, y, depth = deep.viewport.camera.project(branch["xyz"]).T
    near = depth > np.median(depth)
    colour = deep.theme.branch(deep.session.shown.colours[0]).getRgb()[:3]
    for image in pictures(deep, tmp_path):
        errors = np.abs(image[y[near].astype(int), x[near].astype(int)] - colour).max(axis=1)
        assert (errors < 40).mean() > 0.8


def test_a_linkage_is_offered_perspective_only_in_3d_and_its_pivot_keeps_to_its_plane(open_window):
    window = open_window("stephenson-3")
    assert not window.viewport_panel.perspective_button.isVisible()
    in_3d(window)
    pivot = next(handle for handle in window.viewport.handles if handle.name == "joints.R")
    target = np.add(pivot.position, (3, 4))
    drag(window, window.viewport, pixel_of(window, pivot.position), pixel_of(window, target))
    moved = next(handle for handle in window.viewport.handles if handle.name == "joints.R")
    assert moved.position == pytest.approx(target, abs=2 * window.viewport.camera.pixel_size(target))


def test_a_length_is_typed_at_its_label(linkage):
    in_3d(linkage)
    linkage.viewport.repaint()
    handle = next(each for each in linkage.viewport.handles if each.label in linkage.viewport.picture.labels)
    length = 1.05 * linkage.session.study.lookup(handle.typed)[1]
    assert np.linalg.norm(label_pixel(linkage, handle.label) - pixel_of(linkage, handle.position)) < 60
    double_click(linkage.viewport, label_pixel(linkage, handle.label))
    answer_prompt(linkage, str(length))
    assert linkage.session.study.lookup(handle.typed)[1] == pytest.approx(length)


def test_a_tool_sketches_in_the_plane_and_perspective_returns_with_3d(open_window):
    window = in_3d(open_window("stephenson-3"))
    before = {handle.name for handle in window.viewport.handles}
    use(window, "Ground", None)
    assert not window.viewport.camera.perspective
    place = window.viewport.camera.at((90, 90))[:2]
    use(window, "Ground", place)
    use(window, "Move", None)
    key(window, Qt.Key.Key_3)
    assert window.viewport.camera.perspective
    [joint] = (each for each in window.viewport.handles if each.name not in before and each.name.startswith("joints."))
    assert joint.position == pytest.approx(place, abs=1)
