from dataclasses import replace

import numpy as np
import pytest

from locuslab.gui.viewport.interaction.picking import Grab
from locuslab.gui.viewport.interaction.tracks import pulled
from locuslab.gui.viewport.render.camera import Camera
from locuslab.plugin import Along, Around, Handle

POINTS = np.random.default_rng(1).uniform(-3, 3, (20, 3))
PERSPECTIVE = Camera(centre=(0.3, -0.2, 0.5), perspective=True)


@pytest.fixture(params=["orthographic", "perspective", "stretched"])
def camera(request):
    stretch = (1.0, 1.7, 0.6) if request.param == "stretched" else Camera.stretch
    return replace(PERSPECTIVE, perspective=request.param != "orthographic", stretch=stretch)


def pixel(camera, point):
    return camera.project(point)[0, :2]


def eye(camera):
    return camera.ray((0, 0)).origin


def test_the_ray_through_a_points_pixel_meets_the_point(camera):
    for point in POINTS:
        ray = camera.ray(pixel(camera, point))
        assert np.cross(point - ray.origin, ray.direction) == pytest.approx(0, abs=1e-9)
        assert camera.project(point + ray.direction)[0, 2] < camera.project(point)[0, 2]


def test_a_pixels_size_grows_with_the_distance_from_the_eye():
    for point in POINTS:
        size = PERSPECTIVE.pixel_size(point)
        moved = pixel(PERSPECTIVE, point + size * PERSPECTIVE.basis[0])
        assert moved - pixel(PERSPECTIVE, point) == pytest.approx((1, 0))
        assert PERSPECTIVE.pixel_size(2 * point - eye(PERSPECTIVE)) == pytest.approx(2 * size)


def test_the_pixel_rate_is_the_projections_derivative(camera):
    for point, direction in zip(POINTS, POINTS[::-1]):
        difference = (pixel(camera, point + 1e-6 * direction) - pixel(camera, point - 1e-6 * direction)) / 2e-6
        assert camera.pixel_rate(point, direction) == pytest.approx(difference, rel=1e-5)


def test_the_matrix_projects_as_the_camera_does(camera):
    homogeneous = np.column_stack([POINTS, np.ones(len(POINTS))]) @ camera.projection(np.zeros(3), np.eye(3)).T
    assert homogeneous[:, :3] / homogeneous[:, 3:] + (400, 300, 0) == pytest.approx(camera.project(POINTS))


def test_a_fitted_view_holds_the_points_and_they_reach_its_margin(camera):
    clearances = np.abs(camera.fitted(POINTS, 30).project(POINTS)[:, :2] - (400, 300)) - (370, 270)
    assert clearances.max() == pytest.approx(0, abs=1e-6)


def test_a_line_that_passes_behind_the_eye_is_cut_and_does_not_flip():
    behind = 2 * eye(PERSPECTIVE) - PERSPECTIVE.centre + PERSPECTIVE.basis[0]
    assert np.isnan(PERSPECTIVE.project(behind)).all()
    there, back = PERSPECTIVE.project_line([PERSPECTIVE.centre, behind, PERSPECTIVE.centre])
    assert there[1, 0] > 400
    assert there[1, 2] == pytest.approx(PERSPECTIVE.depth_limits[1])
    assert back == pytest.approx(there[::-1])


@pytest.mark.parametrize(
    ("track", "planar", "target"),
    [
        (Along((1, 1, 0)), False, (3.5, 1.5, 1)),
        (Around((0, 0, 1), (0, 0, 1)), False, (0, -2, 1)),
        (None, True, (-1, -2, 1)),
    ],
)
def test_a_handle_goes_to_the_point_of_its_track_that_is_under_the_pointer(camera, track, planar, target):
    camera, spot = replace(camera, elevation=40), np.array([2.0, 0, 1])
    grab = Grab(Handle("handle", spot, lambda start, end: {}, track=track), spot, pixel(camera, spot))
    assert pulled(grab, camera, pixel(camera, target), planar) == pytest.approx(target, abs=1e-9)


@pytest.mark.parametrize("track", [Along((-1, 1, 0)), None])
def test_a_handle_dragged_past_the_horizon_does_not_come_back_from_behind(track):
    spot = np.zeros(3)
    grab = Grab(Handle("handle", spot, lambda start, end: {}, track=track), spot, pixel(PERSPECTIVE, spot))
    place = pulled(grab, PERSPECTIVE, np.array([400.0, -5000]), planar=True)
    assert PERSPECTIVE.pixel_size(place) > PERSPECTIVE.pixel_size(spot)
