import csv
import math

import ezdxf
import ezdxf.bbox
import ezdxf.path
import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

import locuslab
from locuslab.cli import main
from support.samples import linkage_of


def steps(tmp_path, *arguments):
    assert main(["run", *arguments, "--as", "steps", "--out", str(tmp_path / "a.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    return {key: np.array([float(row[key] or "nan") for row in rows]) for key in rows[0]}


def drawing(tmp_path, *arguments):
    assert main(["run", *arguments, "--out", str(tmp_path / "a.dxf")]) == 0
    document = ezdxf.readfile(tmp_path / "a.dxf")
    assert not document.audit().has_errors
    return document


def test_a_cranks_table_goes_once_round_from_zero(tmp_path):
    table = steps(tmp_path, "scotch-yoke", "--set", "steps=24")
    angle = np.radians(table["crank (deg)"])
    assert table["crank (deg)"] == pytest.approx(np.arange(0, 360, 15))
    assert table["stroke acceleration (mm/s^2)"] == pytest.approx(-25 * math.tau**2 * np.cos(angle), abs=1e-8)


def test_a_rockers_table_has_each_input_on_each_stretch(tmp_path):
    table = steps(tmp_path, "chebyshev", "--set", "steps=36")
    there, back = (table["left (deg)"][table["Stretch"] == number] for number in (1, 2))
    assert sorted(there) == pytest.approx(np.arange(40, 101, 10))
    assert back == pytest.approx(there[::-1])


def test_a_sliding_inputs_table_spans_its_travel(tmp_path):
    table = steps(tmp_path, "slider-crank", "--set", "input=stroke", "--set", "output=crank", "--set", "steps=10")
    assert np.unique(table["stroke (mm)"].round(9)) == pytest.approx(np.linspace(-36, 14, 11))
    assert len(table["Stretch"]) == 22


def test_the_parts_have_their_holes_and_do_not_overlap(tmp_path):
    space = drawing(tmp_path, "hoecken", "--set", "hole=3", "--set", "width=8").modelspace()
    boxes = [ezdxf.bbox.extents([outline]) for outline in space.query('*[layer=="OUTLINES"]')]
    assert np.array([box.size.xyz[:2] for box in boxes]) == pytest.approx(
        np.array([[28, 8], [18, 8], [58, 8], [33, 8]]), abs=0.02
    )
    holes = space.query('CIRCLE[layer=="HOLES"]')
    assert [sum(box.inside(hole.dxf.center) for hole in holes) for box in boxes] == [2, 2, 3, 2]
    assert {hole.dxf.radius for hole in holes} == {1.5}
    [path] = space.query('*[layer=="PATHS"]')
    circuit = locuslab.solve(locuslab.load("hoecken")).branches[0]
    assert path.closed
    assert np.ptp(path.get_points("xy"), axis=0) == pytest.approx(np.ptp(circuit["joints.P"], axis=0), abs=0.05)


def test_a_slot_is_as_long_as_its_travel(tmp_path):
    slots = drawing(tmp_path, "scotch-yoke", "--set", "hole=4").modelspace().query('LWPOLYLINE[layer=="HOLES"]')
    assert [max(ezdxf.bbox.extents([slot]).size) for slot in slots] == pytest.approx([54 + 2 * 8, 54], abs=0.02)


def test_a_block_has_guide_pins_so_that_it_cannot_turn(tmp_path):
    space = drawing(tmp_path, "slider-crank", "--set", "hole=4").modelspace()
    block = ezdxf.bbox.extents([space.query('*[layer=="OUTLINES"]')[-1]])
    holes = [hole.dxf.center for hole in space.query('CIRCLE[layer=="HOLES"]') if block.inside(hole.dxf.center)]
    assert sorted((hole - block.center).x for hole in holes) == pytest.approx([-8, 0, 8], abs=0.02)


@pytest.mark.parametrize("name", ["bicycle", "steering", "quick-return", "hood", "crank-rocker"])
def test_the_assembled_pose_has_a_hole_at_each_joint(tmp_path, name):
    space = drawing(tmp_path, name, "--as", "assembly", "--set", "length_unit=mm").modelspace()
    holes = np.array([hole.dxf.center.vec2 for hole in space.query('CIRCLE[layer=="HOLES"]')])
    result = locuslab.solve(name, search=False)
    for place in result.problem.start(result).outputs.values():
        assert np.abs(holes - place).max(axis=1).min() < 1e-6
    assert bool(space.query('*[layer=="SYMBOLS"]')) == (name in ("bicycle", "steering", "hood"))


def test_a_curved_slot_is_cut_along_its_arc(tmp_path):
    slots = {"arc": {"joint": "B", "on": "ground", "angle": 180, "radius": 30}}
    study = linkage_of({"O": 0, "A": 10j, "B": 40 + 30j}, "O", slots, {"length_unit": "mm", "hole": 2}, a="OA", b="AB")
    study.save(tmp_path / "a.locus")
    [slot] = (
        drawing(tmp_path, str(tmp_path / "a.locus"), "--as", "assembly")
        .modelspace()
        .query('LWPOLYLINE[layer=="HOLES"]')
    )
    radii = [abs(complex(each.x, each.y) - 40) for each in ezdxf.path.make_path(slot).flattening(1e-3)]
    assert (min(radii), max(radii)) == pytest.approx((29, 31), abs=0.02)


def test_the_table_of_a_stroke_or_of_drives_keeps_to_that(tmp_path):
    assert steps(tmp_path, "hood", "--set", "steps=5")["rear_arm (deg)"] == pytest.approx(
        14.0362435 + np.arange(0, 76, 15)
    )
    table = steps(tmp_path, "wiper", "--set", "drives.crank=90*t^2", "--set", "times=0, 0.5, 1")
    assert table["crank (deg)"] == pytest.approx([90, 112.5, 180])
    assert "crank torque (N m)" in table


@pytest.mark.parametrize("name", ["hood", "excavator", "steering", "engine", "jansen", "crank-rocker"])
def test_the_report_needs_no_other_file_and_keeps_text_as_text(tmp_path, name):
    assert main(["run", name, "--set", "title=<b>Mine</b>", "--as", "report", "--out", str(tmp_path / "a.html")]) == 0
    page = BeautifulSoup((tmp_path / "a.html").read_text("utf-8"), "html.parser")
    assert page.h1.text == "<b>Mine</b>"
    assert all(image["src"].startswith("data:") for image in page("img"))
    assert (
        ("Free-body diagrams" in page.text)
        == ("Peak" in page.text)
        == (name not in ("steering", "jansen", "crank-rocker"))
    )


@pytest.mark.parametrize(("unit", "code"), [("mm", 4), ("Inches", 1), ("m", 6), ("metres", 6), ("µm", 13)])
def test_the_drawing_states_its_unit(tmp_path, unit, code):
    assert drawing(tmp_path, "crank-rocker", "--set", f"length_unit={unit}").units == code


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["hoecken", "--set", "length_unit=cubit", "--out", "a.dxf"], "hoecken: length_unit: a DXF file cannot state"),
        (["hoecken", "--set", "hole=9", "--set", "width=8", "--out", "a.dxf"], "hole: must be less than"),
        (["crank-rocker", "--set", "ground=400", "--out", "a.dxf"], "no motion to export"),
        (["hoecken", "--as", "step", "--out", "a.csv"], "did you mean 'steps'"),
        (["hoecken", "--as", "steps", "--out", "a.dxf"], "must be one of .csv"),
        (["cassini", "--out", "a.dxf"], "the extension must be"),
    ],
)
def test_what_cannot_be_exported_says_why_and_writes_nothing(arguments, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", *arguments]) == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.glob("a.*"))


def test_an_animation_loops_and_moves(tmp_path, qapp):
    assert main(["render", "slider-crank", "--out", str(tmp_path / "a.gif")]) == 0
    with Image.open(tmp_path / "a.gif") as animation:
        assert (animation.n_frames, animation.info["loop"]) == (90, 0)


def test_an_open_circuits_table_is_in_order(tmp_path):
    slots = {"s": {"joint": "P", "on": "arm", "angle": 90}, "t": {"joint": "P", "on": "ground", "angle": 0}}
    linkage_of({"O": 0, "A": 2j, "P": 1j}, "O", slots, {"input": "t", "steps": 6}, arm="OA").save(tmp_path / "a.toml")
    travel = np.diff(steps(tmp_path, str(tmp_path / "a.toml"))["t"])
    assert len(travel) == 6
    assert travel == pytest.approx(travel[0])


@pytest.mark.parametrize("example", ["crank-rocker", "triple-rocker", "double-rocker", "slider-crank", "watt-1"])
def test_a_table_made_a_few_rows_at_a_time_is_the_same(tmp_path, monkeypatch, example):
    whole = steps(tmp_path, example, "--set", "steps=90")
    monkeypatch.setattr("locuslab_linkages.export.steps._ROWS_AT_ONCE", 7)
    for heading, column in steps(tmp_path, example, "--set", "steps=90").items():
        np.testing.assert_allclose(column, whole[heading], 1e-9, 1e-9)
