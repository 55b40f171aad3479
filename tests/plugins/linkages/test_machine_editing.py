"""The drawn pose, selections, and the tools that fit a linkage out as a machine."""

import math

import ezdxf
import numpy as np
import pytest
from PIL import Image as Pillow

import locuslab
from locuslab import Study, StudyError
from locuslab.plugin import Curve, Image
from support.samples import linkage_of
from support.sketching import answered, commanded, dragged, handle_of, moved, pins, shown, used


def joints(study):
    return {name: tuple(place) for name, place in vars(study.settings.joints).items()}


def changed(before, after):
    return {
        name
        for name, place in joints(after).items()
        if place != pytest.approx(joints(before).get(name, (1e9, 0)), abs=1e-9)
    }


def test_typing_a_pivot_in_another_pose_moves_only_that_pivot():
    study = moved(locuslab.load("bicycle"), 0.3)
    typed = answered(study, handle_of(study, "joints.M").typed(), "5, 56")
    assert changed(study, typed) == {"M"}
    assert shown(typed).seed["shock"] == pytest.approx(shown(study).seed["shock"])


@pytest.mark.parametrize(
    ("name", "joint"), [("walking-leg", "F"), ("wiper", "A"), ("engine", "B"), ("geared-five-bar", "P")]
)
def test_a_joint_dragged_in_another_pose_follows_the_pointer_and_is_alone_redrawn(name, joint):
    study = moved(locuslab.load(name), 0.15)
    target = pins(shown(study))[joint] + (1.5, 1, 0)
    after = dragged(study, f"joints.{joint}", target)
    assert changed(study, after) == {joint}
    assert pins(shown(after))[joint] == pytest.approx(target, abs=1e-4)


def test_a_point_added_in_another_pose_is_where_it_was_clicked():
    study = moved(locuslab.load("walking-leg"), 0.3)
    before = pins(shown(study))
    after = used(study, "Tracer", (before["U"] + before["H"]) / 2, (120, 190))
    assert changed(study, after) == {"B"}
    assert pins(shown(after))["B"][:2] == pytest.approx((120, 190), abs=1e-4)


@pytest.mark.parametrize("name", ["hood", "excavator", "scissor-lift", "engine"])
def test_the_drawn_pose_changes_when_asked_and_the_machine_stays_the_same(name):
    study = locuslab.load(name).replace({"workspace": None})
    left = moved(study, 0.4)
    back, redrawn = (commanded(left, title) for title in ("Reset Pose", "Make This the Drawn Pose"))
    assert np.array([*pins(shown(back)).values()]) == pytest.approx(np.array([*pins(shown(study)).values()]), abs=1e-9)
    assert np.array([*joints(redrawn).values()]) == pytest.approx(
        np.array([*pins(shown(left)).values()])[:, :2], abs=1e-5
    )
    before, after = (locuslab.solve(each, search=False).to_dict()["forces"] for each in (study, redrawn))
    for key, peak in before.items():
        assert np.abs([*after[key].values()]) == pytest.approx(np.abs([*peak.values()]), rel=1e-4)


def test_a_cylinder_aims_at_its_other_eye_when_one_is_moved():
    after = shown(dragged(locuslab.load("bicycle"), "joints.U", (60, 300)))
    assert after.seed["shock"] == pytest.approx(math.dist((55, 110), (60, 300)))


def test_a_box_selects_and_clicks_add():
    study = locuslab.load("wiper")
    assert used(study, "Select", (-50, -100), (320, 10)) == ["L", "M", "A", "B"]
    assert used(study, "Select", (560, 500), selected=["L"]) == ["L", "Q"]
    assert used(study, "Select", (900, 900), selected=["L"]) == []


def test_selected_joints_are_shifted_or_deleted_together():
    study = locuslab.load("wiper")
    shifted = used(study, "Shift", (700, 100), (740, 100), selected=["R", "Q", "C"])
    assert changed(study, shifted) == {"R", "Q", "C"}
    assert shifted.settings.masses.right_arm.com == pytest.approx((600, 230))
    left = used(study, "Delete", (560, 500), selected=["R", "Q", "C"]).to_dict()
    assert (set(left["links"]), set(left["masses"]), set(left["loads"])) == (
        {"ground", "crank", "rod", "left_arm"},
        {"left_arm"},
        {"left_blade"},
    )


@pytest.mark.parametrize("name", ["hood", "steering", "scissor-lift", "geared-five-bar"])
def test_a_machine_that_is_mirrored_or_scaled_moves_as_its_image(name):
    def box(study):
        paths = np.stack(list(locuslab.solve(study, search=False).branches[0].outputs.values()))
        return np.array([paths.min(axis=1), paths.max(axis=1)])

    study = locuslab.load(name)
    assert box(used(study, "Mirror", (0, 5000), (0, 6000)))[::-1, :, 0] == pytest.approx(-box(study)[:, :, 0], abs=0.1)
    assert box(used(study, "Scale", (0, 9000), text="2")) == pytest.approx(2 * box(study) - (0, 9000), abs=0.2)


def test_a_mirrored_copy_shares_the_crank():
    study = linkage_of({"O": 0, "Q": 40, "A": 10j, "B": 40 + 30j}, crank="OA", coupler="AB", rocker="QB")
    both = shown(used(study, "Mirrored Copy", (0, 50), (0, 80), selected=["A", "B", "Q"]))
    assert set(both.study.settings.links) == {"ground", "crank", "coupler", "rocker", "coupler2", "rocker2"}
    assert (both.summary.startswith("The input turns fully"), both.seed["joints.D"].tolist()) == (
        True,
        pytest.approx([-40, 30]),
    )


def test_a_copy_takes_masses_and_springs_along():
    copied = used(locuslab.load("hood"), "Copy", (0, 900), (0, 1900)).settings
    assert copied.masses.hood2.com == pytest.approx((660, 1070))
    assert [copied.joints[joint] for joint in copied.gas_springs.strut2.joints] == [(800, 910), (350, 1080)]


def test_a_bent_link_is_typed_as_length_and_angle():
    bent = used(locuslab.load("geared-five-bar"), "Bend", (75, 0), (60, -30), text="20, -120")
    assert pytest.approx((65, -20 * math.sin(math.radians(120)))) == bent.settings.joints.C
    assert (
        pytest.approx((75, 10)) == used(bent, "Bend", (75, 0), bent.settings.joints.C, text="10, 90").settings.joints.C
    )


def test_all_that_is_fitted_to_a_part_follows_its_new_name():
    study = locuslab.load("wiper").replace({"friction.L": {"coefficient": 0.1, "diameter": 8}})
    renamed = used(used(study, "Rename", (0, 400), text="blade"), "Rename", (0, 0), text="spindle")
    table = renamed.to_dict()
    assert table["loads"]["left_blade"] == {"link": "blade", "torque": "-3.5*sign(diff(blade, t))"}
    assert (table["output"], "blade" in table["masses"], [*table["friction"]]) == ("blade", True, ["spindle"])
    before, after = (locuslab.solve(each).to_dict()["forces"]["crank.effort"] for each in (study, renamed))
    assert after == pytest.approx(before)
    ram = used(locuslab.load("bicycle"), "Rename", (45, 212), text="damper", pixel=1).to_dict()
    assert (ram["input"], ram["measures"]["leverage"], ram["stroke"]) == ("damper", "-diff(travel, damper)", [-55, 0])


def test_the_ends_of_a_stroke_are_dragged():
    study = locuslab.load("hood")
    assert dragged(study, "end 1", (0, 300)).settings.stroke == pytest.approx(
        (0, 90 - math.degrees(math.atan2(60, 240)))
    )
    ram = locuslab.load("scissor-lift")
    way = np.subtract((360, 650), (950, 30))
    longer = dragged(ram, "end 1", handle_of(ram, "end 1").position + 20 * way / np.linalg.norm(way))
    assert longer.settings.cylinders.ram.stroke == pytest.approx(350)


def test_the_input_tool_holds_the_former_input_while_a_freedom_is_to_spare():
    chain = linkage_of(
        {"O": 0, "Q": 40, "A": 10j, "B": 40 + 30j},
        settings={"input": "crank", "stroke": [0, 90]},
        crank="OA",
        coupler="AB",
    )
    both = used(chain, "Input", (20, 20))
    assert {key: both.to_dict().get(key) for key in ("input", "inputs", "limits", "stroke")} == {
        "input": "coupler",
        "inputs": {"crank": 0},
        "limits": {"crank": [0, 90]},
        "stroke": None,
    }
    closed = used(both, "Link", (40, 30), (40, 0))
    assert not vars(closed.settings.inputs)
    assert locuslab.solve(closed).branches


def test_gears_racks_and_belts_are_added_between_pivots():
    sheet = used(used(Study.new("linkage"), "Ground", (0, 0)), "Ground", (60, 0))
    geared = used(sheet, "Gear", (0, 0), (60, 0), text="-20/40")
    assert geared.to_dict()["gears"] == {"gears": {"links": ["wheel", "wheel2"], "ratio": "-20/40"}}
    assert np.ptp(shown(geared).result.branches[0]["wheel"]) == pytest.approx(2 * math.tau)
    assert used(sheet, "Belt", (0, 0), (60, 0), text="3").settings.gears.belt.belt
    racked = used(used(sheet, "Block", (0, -15), (20, -15)), "Gear", (0, 0), (0, -15))
    assert racked.to_dict()["gears"] == {"rack": {"links": ["wheel", "slot"], "ratio": 15}}
    with pytest.raises(StudyError, match="centres of left_arm and right_arm would part"):
        used(
            locuslab.load("wiper").replace({"links.ground": ["L", "M"], "links.tie": None}),
            "Gear",
            (0, 250),
            (560, 250),
        )


def test_a_gas_spring_gets_the_stroke_that_the_motion_needs():
    bare = used(locuslab.load("hood"), "Delete", (700, -52), pixel=1)
    assert not vars(bare.settings.gas_springs)
    result = locuslab.solve(used(bare, "Gas Spring", (700, -120), (500, 50), text="250"))
    assert not result.warnings
    assert 250 < result.to_dict()["forces"]["gas_spring.push"]["peak"] < 325


def picture(tmp_path, name="frame.png"):
    Pillow.new("RGB", (300, 200), "red").save(tmp_path / name)
    return Study.new("linkage").replace({"underlay": str(tmp_path / name)})


@pytest.mark.parametrize("name", ["frame.png", "frame.jpg", "frame.bmp"])
def test_an_image_is_scaled_about_the_first_of_two_clicks(tmp_path, name):
    scaled = used(picture(tmp_path, name), "Scale Underlay", (100, 50), (200, 50), text="450")
    [image] = [each for each in shown(scaled).scene.items if isinstance(each, Image)]
    assert np.array(image.points) == pytest.approx(np.array([[-350, -175], [1000, 725]]))
    assert (image.pixels.shape, scaled.length_unit) == ((200, 300, 4), "mm")


def test_a_drawing_comes_in_its_own_unit_and_its_centres_are_snapped_to(tmp_path):
    document = ezdxf.new(units=1)
    document.blocks.new("hole").add_circle((0, 0), 0.5)
    document.modelspace().add_blockref("hole", (2, 1))
    document.modelspace().add_lwpolyline([(0, 0), (4, 0), (4, 3)])
    document.saveas(tmp_path / "part.dxf")
    study = Study.new("linkage").replace({"length_unit": "mm", "underlay": str(tmp_path / "part.dxf")})
    [lines] = [each for each in shown(study).scene.items if isinstance(each, Curve)]
    assert np.nanmax(lines.points, axis=0) == pytest.approx([101.6, 76.2])
    assert pytest.approx((50.8, 25.4)) == used(study, "Ground", (51, 25), pixel=0.5).settings.joints.A


@pytest.mark.parametrize(
    ("name", "data"), [("a.png", b"no picture"), ("a.dxf", b"0\nSECTION\n"), ("a.dxf", b""), ("gone.png", None)]
)
def test_an_underlay_that_cannot_be_read_costs_only_a_warning(tmp_path, name, data):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    now = shown(locuslab.load("hoecken").replace({"underlay": str(tmp_path / name)}))
    assert now.seed
    assert now.result.warnings[0].startswith(f"The underlay {name} cannot be")


def test_a_planetary_gear_is_drawn_on_its_arm():
    arm = used(used(Study.new("linkage"), "Ground", (0, 0)), "Link", (0, 0), (50, 0))
    geared = used(used(arm, "Gear", (0, 0), (50, 0), text="-20/30"), "Gear", (50, 0), (90, 40), text="30/80")
    circuit = shown(geared).result.branches[0]
    assert np.ptp(circuit["wheel"]) / np.ptp(circuit["AB"]) == pytest.approx(5)


def test_a_force_is_typed_with_a_unit_in_any_direction():
    study = used(
        locuslab.load("hoecken"), "Force", pins(shown(locuslab.load("hoecken")))["P"], (500, -5000), text="2 kN"
    )
    assert math.hypot(*study.settings.loads.force.force) == pytest.approx(2000, rel=1e-5)


def test_a_drag_keeps_the_limits_of_driven_inputs():
    changes = {"gears": None, "drives": {"left_crank": "t", "right_crank": "t"}, "limits.right_crank": [0, 9]}
    assert dragged(
        locuslab.load("geared-five-bar").replace(changes), "joints.P", (50, 100)
    ).settings.limits.right_crank == (0, 9)


def test_an_edit_that_would_leave_a_drive_behind_is_refused():
    with pytest.raises(StudyError, match="drive of shock would no longer fit"):
        used(commanded(locuslab.load("bicycle"), "Drive in Time"), "Scale", (0, 900))
    with pytest.raises(StudyError, match="heads a column"):
        used(locuslab.load("wiper").replace({"drive_table": "t,crank\n0,0\n1,9\n"}), "Rename", (300, -52), text="motor")


def test_a_copy_has_its_own_gears():
    copied = used(locuslab.load("geared-five-bar"), "Copy", (0, 200), (0, 500))
    assert copied.settings.gears.gears2.links == ("left_crank2", "right_crank2")


def test_gas_springs_are_fitted_to_a_new_motion():
    study = locuslab.load("hood").replace({"joints.G": [800, -200]})
    assert "Fit the Gas Springs" in locuslab.solve(study).warnings[0]
    assert not locuslab.solve(commanded(study, "Fit the Gas Springs")).warnings
