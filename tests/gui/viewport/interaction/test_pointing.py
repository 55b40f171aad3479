"""Naming, selecting and right-clicking things, the orientation gizmo, and what the view fits."""

import itertools
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import Qt

import locuslab
from locuslab.gui.viewport.interaction import picking
from locuslab.gui.viewport.render import gizmo
from locuslab.plugin import Arrow, Curve, Label, Pin, Surface
from support import pointer
from support.samples import STEERING


def joint(window, name):
    return window.session.cursor[f"joints.{name}"]


def steering(open_window, **changes):
    return open_window(locuslab.Study.from_dict(STEERING | changes))


def test_pointing_names_a_joint_a_link_and_a_curve_with_their_values(linkage):
    assert pointer.point_at(linkage, pointer.pixel_of(linkage, joint(linkage, "Q"))).startswith(
        "Joint Q\nx 40 mm\ny 0 mm"
    )
    middle = 0.3 * joint(linkage, "Q") + 0.7 * joint(linkage, "B")
    assert pointer.point_at(linkage, pointer.pixel_of(linkage, middle)).startswith("Link output\nOutput 99.12°")
    there = linkage.session.shown.result.branches[0].at_value("input", 2.6)[0]["joints.P"]
    assert pointer.point_at(linkage, pointer.pixel_of(linkage, there)).startswith("Circuit 1\nInput 14")


def test_a_click_selects_and_the_selection_follows_the_motion_until_escape(linkage):
    caption = linkage.viewport_panel.caption
    pointer.click(linkage.viewport, pointer.pixel_of(linkage, joint(linkage, "A")))
    assert caption.text().startswith("Joint A   x 6 mm")
    linkage.session.go_to(linkage.session.shown.result.branches[0].at_value("input", 0)[0])
    assert caption.text() == "Joint A   x 12 mm   y 0 mm"
    pointer.key(linkage, Qt.Key.Key_Escape)
    assert linkage.viewport.selection.selected is None


def test_a_right_click_measures_plots_renames_and_deletes(open_window):
    window = steering(open_window)

    def choose(place, *texts):
        pointer.click(window.viewport, pointer.pixel_of(window, place), pointer.RIGHT)
        pointer.in_menu(window, window.viewport.menu, *texts)

    choose(joint(window, "C"), "Measure", "Travel in y")
    assert window.docks.plots[0].plotted.y == ("C_dy",)
    pointer.pick(window, window.docks.plots[1].up, "C speed")
    choose(joint(window, "C"), "Rename…")
    pointer.answer_prompt(window, "knuckle")
    assert window.session.study.to_dict()["measures"] == {"C_dy": "y(knuckle) - drawn(y(knuckle))"}
    assert window.docks.plots[1].plotted.y == ("knuckle.v",)
    choose(joint(window, "D"), "Plot", "D speed")
    assert window.docks.plots[0].plotted.y == ("D.v",)
    choose((joint(window, "F") + joint(window, "D")) / 2, "Delete")
    assert "FD" not in window.session.study.settings.links


def test_the_menu_works_after_many_studies_with_tools_were_opened(linkage):
    for name in ("slider-crank", "quick-return") * 8:
        linkage.files.open(name)
        pointer.settle(linkage)
        pointer.click(linkage.viewport, pointer.pixel_of(linkage, joint(linkage, "A")), pointer.RIGHT)
        assert "Measure" in [action.text() for action in linkage.viewport.menu.actions()]
        linkage.viewport.menu.close()


def test_a_joints_place_may_be_a_formula(open_window):
    window = steering(open_window, parameters={"k": 52})
    pointer.double_click(window.viewport, pointer.pixel_of(window, joint(window, "B")))
    pointer.answer_prompt(window, "k, 2 cm")
    pointer.type_into(window, window.form.field("parameters.k").line, "51")
    assert joint(window, "B") == pytest.approx([51, 20])


@pytest.mark.parametrize("speed", [5, -5])
def test_playback_sets_out_with_the_speeds_sign_and_always_goes_with_its_arrows(open_window, speed):
    window = steering(open_window, arrows="velocity", slide_speed=speed)
    session, first = window.session, window.session.cursor["slot"]
    session.advance(1e-4)
    assert (session.cursor["slot"] - first) * speed > 0
    for _ in range(23):
        before = {tuple(item.position): item.vector for item in session.cursor_items if isinstance(item, Arrow)}
        pins = [item for item in session.cursor_items if isinstance(item, Pin)]
        session.advance(1e-5)
        moves = [
            (joint(window, pin.name) - pin.position) @ before[pin.position] for pin in pins if pin.position in before
        ]
        assert min(moves) > 0
        session.advance(1 / 23)


def test_the_gizmo_gives_the_top_front_and_side_views_and_a_surface_is_named(pair):
    assert pointer.point_at(pair, pointer.pixel_of(pair, (0, 0, 0))).startswith("Surface ")
    for name, right, up in (("Front", 0, 2), ("Right", 1, 2), ("Top", 0, 1)):
        pointer.click(pair.viewport, dict(gizmo.ends(pair.viewport.camera))[gizmo.SIDES[name]])
        assert pair.viewport.camera.basis[:2] == pytest.approx(np.eye(3)[[right, up]], abs=1e-12)


def test_a_planar_chain_opens_face_on_and_a_spatial_one_does_not(open_window):
    assert open_window("boom").viewport.camera.basis[2] == pytest.approx([0, -1, 0], abs=1e-12)
    assert np.abs(open_window("rssr").viewport.camera.basis[2]).max() < 0.9


def test_a_diagram_fits_its_curves_and_not_its_ranges(open_window):
    table = {"type": "equations", "equations": ["(x - 30)^2 + y^2 = 1"], "variables": {"x": [-99, 99], "y": [-99, 99]}}
    viewport = open_window(locuslab.Study.from_dict(table)).viewport
    across, up = np.ptp(viewport.camera.project([(29, -1), (31, 1)])[:, :2], axis=0)
    assert across == pytest.approx(up)
    assert up > 0.7 * min(viewport.width(), viewport.height())


@pytest.mark.parametrize("name", ["jansen", "stephenson-3", "peaucellier"])
def test_labels_are_clear_of_each_other(open_window, name):
    viewport = open_window(name).viewport
    viewport.repaint()
    boxes = [box.adjusted(4, 3, -4, -3) for box in viewport.picture.labels.values()]
    assert len(boxes) > 0.6 * sum(isinstance(item, Label) and bool(item.name) for item in viewport.picture.frame.items)
    assert not any(one.intersects(other) for one, other in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(
    ("formula", "closed"),
    [
        ("(x^2 + 9/4*y^2 + z^2 - 1)^3 - x^2*z^3 - 9/80*y^2*z^3", True),
        ("cbrt(x^2 + y^2 + z^2 - 1)", True),
        ("1/(z - 0.1)", False),
    ],
)
def test_an_implicit_surface_has_no_holes_and_a_pole_is_no_surface(formula, closed):
    table = {
        "type": "surfaces",
        "box": [[-1.5, 1.5]] * 3,
        "a": {"implicit": formula},
        "b": {"shape": "plane", "size": 1, "position": [0, 0, 9]},
    }
    result = locuslab.solve(locuslab.Study.from_dict(table), search=False)
    triangles = next(item for item in result.problem.scene(result).items if isinstance(item, Surface)).mesh.triangles
    edges = Counter(map(tuple, np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)).tolist()))
    assert set(edges.values()) == ({2} if closed else set())


def test_a_centrode_that_is_wholly_at_infinity_is_not_under_the_pointer(open_window):
    window = open_window(locuslab.load("wiper").replace({"centrodes": "tie"}))
    assert "centrode" not in pointer.point_at(window, pointer.pixel_of(window, (0, 0)))
    assert pointer.point_at(window, pointer.pixel_of(window, joint(window, "A"))).startswith("Joint A")


@pytest.mark.parametrize("points", [np.zeros((0, 2)), [[1, 1]], [[np.nan, np.nan]] * 3])
def test_a_line_with_no_chord_cannot_be_picked(linkage, points):
    curve = Curve(points, branch=0, arcs=np.zeros(len(points)))
    shown, camera = linkage.session.shown, linkage.viewport.picture.camera
    assert picking.point_at([curve], shown.result, camera, camera.project([1, 1])[0, :2], 0) is None
