import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import locuslab
from locuslab.gui.viewport.render import opengl
from locuslab_surfaces.placement import rotation_matrix
from support.pointer import click, drag, handle_pixel, key, move, notices, pixel_of, pixels_in, release, settle

CONTROL = Qt.KeyboardModifier.ControlModifier


def radii(window):
    return np.concatenate([np.hypot(*branch["xyz"].T[:2]) for branch in window.session.shown.result.branches])


def pull_radius(window, radius, **options):
    drag(window, window.viewport, handle_pixel(window, "b.radius"), pixel_of(window, (radius, 0, 3.5)), **options)


def test_the_opening_example_shows_both_loops_through_opengl(pair):
    assert pair.viewport.picture.renderer is not None
    assert pair.status.answer.text() == "2 loops, proved complete"
    for colour in pair.theme.branches[:2]:
        assert pixels_in(pair.viewport, colour) > 200
        assert pixels_in(pair.docks.plots[1].chart, colour) > 50


def test_the_loops_follow_the_radius_while_it_is_pulled(pair):
    pull_radius(pair, 1.0, let_go=False)
    radius = pair.session.study.settings.b.radius
    assert radius == pytest.approx(1.0, abs=0.03)
    assert radii(pair) == pytest.approx(radius)
    assert pair.form.field("b.radius").line.text() == f"{radius:g}"
    assert pair.docks.plots[1].chart.traces[0].line.x.max() == pytest.approx(radius, abs=0.01)
    assert pair.viewport.words == f"Radius {radius:g}"
    release(pair.viewport)


def test_a_drag_is_one_undo_step(pair):
    pull_radius(pair, 1.0)
    pulled = pair.session.study
    assert pair.isWindowModified()
    key(pair, Qt.Key.Key_Z, CONTROL)
    settle(pair)
    assert radii(pair) == pytest.approx(1.5)
    assert not pair.commands.undo.isEnabled()
    assert not pair.isWindowModified()
    click(pair.menus.tool_bar.widgetForAction(pair.commands.redo))
    assert pair.session.study == pulled


def test_escape_cancels_a_drag(pair):
    pull_radius(pair, 1.0, let_go=False)
    key(pair, Qt.Key.Key_Escape)
    move(pair.viewport, (40, 40))
    release(pair.viewport, (40, 40))
    settle(pair)
    assert radii(pair) == pytest.approx(1.5)
    assert not pair.commands.undo.isEnabled()


def test_a_handle_lights_up_under_the_pointer(pair):
    move(pair.viewport, (5, 5))
    before = pair.viewport.grab().toImage()
    move(pair.viewport, handle_pixel(pair, "b.height"))
    assert pair.viewport.cursor().shape() == Qt.CursorShape.OpenHandCursor
    assert pair.viewport.grab().toImage() != before


def test_a_click_on_a_surface_gives_arrows_that_move_it(pair):
    click(pair.viewport, pixel_of(pair, (0.8, -1.27, -3.2)))
    assert pair.viewport_panel.chips["Surface B"].isChecked()
    start = handle_pixel(pair, "b.position.x")
    drag(pair, pair.viewport, start, start + pixel_of(pair, (0.4, 0, 0)) - pixel_of(pair, (0, 0, 0)))
    assert pair.session.study.settings.b.position == pytest.approx((0.4, 0, 0), abs=0.03)


def test_a_ring_turns_a_surface_about_the_worlds_axis(pair):
    click(pair.viewport_panel.chips["Surface A"])
    before = rotation_matrix(pair.session.study.settings.a.rotation)
    ring = next(handle for handle in pair.viewport.handles if handle.name == "a.rotation.z")
    drag(pair, pair.viewport, pixel_of(pair, ring.path[40]), pixel_of(pair, ring.path[44]))
    turn = rotation_matrix(pair.session.study.settings.a.rotation) @ before.T
    assert turn == pytest.approx(rotation_matrix((0.0, 0.0, 30.0)), abs=0.03)


def test_orbit_pan_zoom_and_fit(pair):
    viewport, first = pair.viewport, pair.viewport.camera
    drag(pair, viewport, (20, 20), (70, 20))
    assert viewport.camera.azimuth < first.azimuth - 10
    origin = pixel_of(pair, (0, 0, 0))
    drag(pair, viewport, (20, 20), (50, 60), button=Qt.MouseButton.RightButton)
    assert pixel_of(pair, (0, 0, 0)) - origin == pytest.approx((30, 40))
    under, spot = viewport.camera.at((100, 90)), QPointF(100, 90)
    wheel = QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(viewport, QWheelEvent(spot, spot, *wheel, Qt.ScrollPhase.NoScrollPhase, False))
    assert viewport.camera.scale > 1.5 * first.scale
    assert pixel_of(pair, under) == pytest.approx((100, 90))
    key(pair, Qt.Key.Key_F)
    assert viewport.camera.scale == pytest.approx(first.scale, rel=0.2)
    assert not pair.commands.undo.isEnabled()


def test_a_click_on_a_loop_moves_the_cursor_there(pair):
    target = pair.session.shown.result.branches[1].point(20)
    click(pair.viewport, pixel_of(pair, target["xyz"]))
    assert pair.session.cursor.branch == 1
    assert pair.session.cursor["xyz"] == pytest.approx(target["xyz"], abs=0.05)


def test_with_no_intersection_the_last_curves_stay_greyed_and_the_handles_work(pair):
    pull_radius(pair, 3.4, steps=2)
    assert "no intersection" in notices(pair)
    assert pair.viewport.picture.ghost.greyed
    assert pixels_in(pair.viewport, pair.theme.branches[0]) == 0
    assert not pair.docks.plots[0].chart.traces
    pull_radius(pair, 1.0)
    assert len(pair.session.shown.result.branches) == 2
    assert not notices(pair)


def test_branches_keep_their_colours_through_a_drag(pair):
    def upper_colour():
        shown = pair.session.shown
        return shown.colours[max(shown.result.branches, key=lambda branch: branch["xyz"][:, 2].mean()).index]

    before = upper_colour()
    for angle in range(60, 420, 30):
        pair.session.edit({"a.rotation.z": angle})
        settle(pair)
        assert upper_colour() == before


def test_without_opengl_it_says_how_to_get_it_and_still_works(open_window, monkeypatch):
    monkeypatch.setattr(opengl, "renderer", lambda: None)
    window = open_window(locuslab.load("ellipsoid-cylinder"))
    assert "OpenGL is not available" in notices(window)
    pull_radius(window, 1.0, steps=2)
    assert radii(window) == pytest.approx(1.0, abs=0.03)
    assert window.docks.plots[0].chart.traces


def test_undo_brings_back_the_colours_after_the_loops_have_merged(pair):
    colours = pair.session.shown.colours
    for move_by in (-1.5, 0, 1.5):
        pair.session.edit({"b.position.x": move_by, "b.radius": 1.6})
        settle(pair)
        pair.commands.undo.trigger()
        settle(pair)
        assert pair.session.shown.colours == colours


def test_curves_stay_when_only_the_search_passes_a_limit(open_window):
    window = open_window(locuslab.load("egg-crate").replace({"frequency": 30}))
    assert window.session.shown.result.branches
    assert "100,000 points" in notices(window)
