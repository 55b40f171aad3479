import contextlib

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.plugin import Handle
from locuslab.study.presentation import present
from support.samples import linkage_of
from support.sketching import PROBLEM, TOOLS, dragged, pins, shown, used

_MOVING = {"Select", "Shift", "Mirror", "Scale", "Bend", "Stroke"}


@pytest.mark.parametrize("name", PROBLEM.templates)
def test_any_joint_of_any_template_can_be_deleted(name):
    study = locuslab.load(name)
    study = (
        study.replace({"measures": None, "output": None, "loads": None})
        if study.to_dict().get("view") or name == "toggle-clamp"
        else study
    )
    study = study.replace({"workspace": None})
    before = pins(shown(study))
    for joint, place in before.items():
        left = used(study, "Delete", place, pixel=1e-3)
        after = pins(now := present(left, locuslab.solve(left, search=name in PROBLEM.templates[:12])))
        assert joint not in after
        assert now.summary
        assert Study.from_text(left.to_text()) == left
        assert np.array(list(after.values())) == pytest.approx(np.array([before[other] for other in after]), abs=1e-6)


@pytest.mark.parametrize("seed", range(22))
def test_random_gestures_leave_a_study_that_solves_and_saves(seed):
    random, study = np.random.default_rng(seed), locuslab.load(PROBLEM.templates[seed % 22])
    study = study.replace({"search": False, "workspace": None})
    for step in range(25 if seed < 12 else 8):
        before = pins(shown(study))
        places = [*before.values(), np.array([*random.uniform(-50, 100, 2), 0])]
        ends = [
            np.mean([places[k] for k in random.integers(len(places), size=random.integers(1, 3))], axis=0) for _ in "ab"
        ]
        tool = str(random.choice([name for name in TOOLS if name != "Select"]))
        with contextlib.suppress(StudyError):
            text = f"new {step}" if tool == "Rename" else None
            study = used(
                study,
                tool,
                ends[0],
                ends[random.integers(2)],
                text,
                pixel=1e-3 * np.ptp(places[:-1] or [0, 100]) or 0.1,
            )
        after = pins(shown(study))
        stays = tool not in _MOVING and not (study.settings.stroke or vars(study.settings.cylinders))
        for joint in before.keys() & after.keys() if stays else ():
            assert after[joint] == pytest.approx(before[joint], abs=1e-5), (tool, step)
        assert after or len(before) < 4, (tool, step)
    assert Study.from_text(study.to_text()) == study


def test_renaming_keeps_formulas_locks_and_tolerances():
    changes = {"parameters": {"k": 8}, "lengths.O-A": "2*k", "joints.O": ["k - 8", 0], "tolerances.O-A": "k/100"}
    study = locuslab.load("stephenson-3").replace(changes | {"locked": ["O", "O-A"]})
    table = used(study, "Rename", np.zeros(3), text="motor").to_dict()
    assert (table["joints"]["motor"], table["lengths"]["motor-A"]) == (["k - 8", 0], "2*k")
    assert (table["locked"], table["tolerances"]) == (["motor", "motor-A"], {"motor-A": "k/100"})


@pytest.mark.parametrize(("text", "words"), [("Q", "already a joint"), ("a.b", "no dots"), ("", "1 to 100")])
def test_a_bad_name_is_refused(text, words):
    with pytest.raises(StudyError, match=words):
        used(locuslab.load("hoecken"), "Rename", np.zeros(3), text=text)


@pytest.mark.parametrize("name", ["quick-return", "scotch-yoke", "jansen"])
def test_an_edit_in_another_pose_leaves_the_motion_as_it_was(name):
    study = locuslab.load(name)
    circuit = locuslab.solve(study, search=False).branches[0]
    point = circuit.at_length(0.4 * circuit.length)
    redrawn = locuslab.solve(used(study, "Lock", np.zeros(3), point=point), search=False).branches[0]
    for angle in (0.3, 2, 4):
        [old], [new] = circuit.at_value("crank", angle), redrawn.at_value("crank", angle)
        assert np.array(list(new.outputs.values())) == pytest.approx(np.array(list(old.outputs.values())), abs=1e-9)


def test_a_slot_through_its_levers_pivot_still_is_when_its_pin_is_dragged():
    now = shown(locuslab.load("quick-return"))
    handle = next(item for item in now.items_at(now.seed) if isinstance(item, Handle) and item.name == "joints.A")
    moved = now.study.replace(handle.drag(np.array([12, 16, 0]), np.array([18, 10, 0])))
    assert moved.settings.slots.guide.angle == pytest.approx(np.degrees(np.arctan2(54, 18)))


def test_a_dragged_pin_takes_the_tracer_on_its_bar_along():
    places = pins(shown(dragged(locuslab.load("slider-crank"), "A", (10, 30))))
    assert places["P"] == pytest.approx((places["A"] + places["B"]) / 2)


@pytest.mark.parametrize("name", ["hoecken", "crank-rocker"])
def test_a_joint_dragged_right_across_stops_short_of_the_other_assembly(name):
    a, b, q = (pins(shown(dragged(locuslab.load(name), "B", (8, -60))))[joint] for joint in "ABQ")
    assert 0 < np.cross(q - a, b - a)[2] / np.linalg.norm(q - a) < 2.5


def test_any_edge_of_a_plate_can_be_locked():
    joints = {"O": 0, "Q": 40, "A": 10j, "B": 30 + 30j, "P": 5 + 35j, "R": 15 + 45j}
    study = linkage_of(joints, crank="OA", coupler="ABPR", rocker="QB").replace({"lengths.A-P": 26})
    before = pins(shown(study))
    after = pins(shown(used(study, "Lock", (before["P"] + before["R"]) / 2).replace({"lengths.A-P": 28})))
    assert np.linalg.norm(after["P"] - after["R"]) == pytest.approx(np.linalg.norm(before["P"] - before["R"]))


def test_a_slider_keeps_its_offset_if_that_is_locked_or_the_hand_only_strays():
    study = locuslab.load("slider-crank")
    locked = used(study, "Lock", np.array([75.0, 0, 0]))
    offsets = [
        dragged(*case).lookup("lengths.stroke offset")[2]
        for case in ((study, "B", (80, 1)), (study, "B", (70, 9)), (locked, "B", (70, 9)))
    ]
    assert offsets == [0, 9, 0]
    assert locked.settings.locked == ("stroke offset",)


def test_a_tolerance_may_name_its_length_either_way_round():
    assert vars(locuslab.load("hoecken").replace({"tolerances.A-O": 0.1}).settings.tolerances) == {"O-A": 0.1}


def test_the_paths_beyond_a_stroke_are_drawn_without_examining_their_singular_points(monkeypatch):
    study = locuslab.load("scissor-lift")
    result = locuslab.solve(study)
    monkeypatch.delattr("locuslab.engine.singular.resolver.SingularityResolver.examine")
    beyond = [item for item in PROBLEM.scene(result).items if getattr(item, "legend", "") == "Beyond the stroke"]
    joint = PROBLEM.traced(study.settings)[0]
    assert np.ptp(beyond[0].points[:, 1]) > np.ptp(result.branches[0][f"joints.{joint}"][:, 1])
