"""Linkages from Linkage, MotionGen, Pyslvs and DXF."""

import math

import ezdxf
import numpy as np
import pytest

import locuslab
from locuslab.cli import main
from locuslab.study.importing import answered, questions_of
from support.foreign import GEARED, LINKAGE2, PYSLVS, four_lines, written


def said(study, words):
    return any(words in warning for warning in study.warnings)


def test_a_slider_crank_from_linkage_has_its_size_speed_and_stroke(tmp_path):
    study = locuslab.load(written(tmp_path, "slider.linkage2"))
    table, branch = study.to_dict(), locuslab.solve(study).branches[0]
    assert (table["length_unit"], table["speed"], table["traced"]) == ("mm", 20, ["B"])
    assert np.ptp(branch.at_lengths(np.linspace(0, branch.length, 4000))["slot1"]) == pytest.approx(50.8, rel=1e-4)
    assert "rod" in table["links"]
    assert said(study, "1 part of the drawing layers")


def test_an_arc_slot_keeps_its_joint_on_the_circle_to_the_right_of_its_chord(tmp_path):
    text = LINKAGE2.replace('x="384" y="0" slider="true"', 'x="350" y="50" slider="true" slideradius="-250"')
    branch = locuslab.solve(locuslab.load(written(tmp_path, "slider.linkage2", text))).branches[0]
    assert np.linalg.norm(branch["joints.C"] * 96 / 25.4 - (350, -200), axis=1) == pytest.approx(250)


def test_a_gear_turns_the_link_that_it_is_fastened_to(tmp_path):
    study = locuslab.load(written(tmp_path, "geared.linkage2"))
    branch = locuslab.solve(study).branches[0]
    assert (study.length_unit, study.to_dict()["joints"]["C"]) == ("in", [3, 1])
    assert np.diff(branch["hand"]) == pytest.approx(-0.5 * np.diff(branch["link1"]))


def test_two_motors_become_drives_at_their_own_speeds(tmp_path):
    text = GEARED.replace('y="0" anchor="true"/>', 'y="0" anchor="true" input="true" rpm="-30"/>').split("<ratios>")[0]
    table = locuslab.load(written(tmp_path, "geared.linkage2", text + "</linkage2>")).to_dict()
    assert (table["drives"], table["times"]["stop"]) == ({"link1": "-60*t", "hand": "180*t"}, 6)


def test_motiongen_gives_the_input_and_warns_of_a_slot(tmp_path):
    study = locuslab.load(written(tmp_path, "four.motiongen"))
    table = study.to_dict()
    assert (table["links"][table["input"]], table["links"]["ground"], table["speed"]) == (["A", "B"], ["D", "A"], 20)
    assert said(study, "Left out 1 slot")
    assert "turns fully" in locuslab.solve(study).summary


def test_pyslvs_gets_its_crank_as_the_input(tmp_path):
    study = locuslab.load(written(tmp_path, "slider.pyslvs"))
    assert study.to_dict()["input"] == "crank"
    assert np.ptp(locuslab.solve(study).branches[0]["slot1"]) == pytest.approx(20, rel=1e-2)


def test_each_further_freedom_gets_an_input(tmp_path):
    text = PYSLVS.replace("L[ground, rod]],", "L[ground, tail]], J[R, P[20, 20], L[rod, tail]]")
    study = locuslab.load(written(tmp_path, "slider.pyslvs", text))
    assert len(study.to_dict()["inputs"]) == 1
    assert locuslab.solve(study).branches


def test_a_dxf_asks_for_the_ground_and_the_input(tmp_path):
    study = locuslab.load(four_lines(tmp_path / "bars.dxf"))
    table, (ground, _) = study.to_dict(), questions_of(study)
    assert (table["links"]["ground"], table["input"], table["length_unit"]) == (["A", "D"], "AB", "mm")
    assert said(study, "1 line not joined")
    assert said(study, "1 CIRCLE")
    inverted = answered(study, ground, ground.options.index("A–B, 30 mm long"))
    assert inverted.to_dict()["links"]["ground"] == ["A", "B"]
    assert [option[:3] for option in questions_of(inverted)[1].options] == ["B–C", "A–D"]


def test_a_triangle_is_one_plate_and_an_end_on_a_line_is_pinned_to_it(tmp_path):
    document = ezdxf.new()
    document.modelspace().add_lwpolyline([(0, 0), (0, 30), (80, 60), (30, 70), (0, 30)])
    document.modelspace().add_line((100, 0), (70, 90))
    document.modelspace().add_line((0, 0), (100, 0), {"layer": "Frame"})
    document.saveas(tmp_path / "plate.dxf")
    study = locuslab.load(tmp_path / "plate.dxf")
    assert sorted(map(len, study.to_dict()["links"].values())) == [2, 2, 3, 3]
    assert math.isfinite(locuslab.solve(study).branches[0].length)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("slider.linkage2", LINKAGE2.replace('x="57.6"', 'x="5,7"'), "Linkage mechanisms.*x of connector '2'"),
        ("slider.linkage2", '<!DOCTYPE a [<!ENTITY b "c">]><linkage2/>', "entities"),
        ("slider.linkage2", "<a>" * 300, "nested more than 200"),
        ("slider.linkage2", "<svg/>", "root is 'svg'"),
        ("slider.linkage2", " " * 10_000_001, "larger than 10,000,000"),
        ("four.motiongen", "{]", "MotionGen.*not valid JSON"),
        ("four.motiongen", "[" * 100_000, "not valid JSON"),
        ("slider.pyslvs", PYSLVS.replace("RP", "Q"), "Pyslvs.*joint 2"),
    ],
    ids=range(8),
)
def test_a_file_that_will_not_do_names_its_format_and_the_cause(tmp_path, name, text, cause):
    with pytest.raises(locuslab.StudyError, match=cause):
        locuslab.load(written(tmp_path, name, text))


def test_convert_saves_the_study_with_its_notes_and_leaves_the_source(tmp_path, capsys):
    source, target = written(tmp_path, "slider.linkage2"), tmp_path / "slider.locus"
    assert main(["convert", str(source), "--out", str(target)]) == 0
    assert locuslab.load(target) == locuslab.load(source)
    assert "drawing layers" in capsys.readouterr().err
    assert "# Left out 1 part" in target.read_text()
    assert main(["convert", str(source), "--out", str(source)]) != 0
    assert source.read_text() == LINKAGE2
