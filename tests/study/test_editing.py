import csv
import io
import os

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.study import examples, export
from support.samples import FOURBAR


@pytest.fixture
def pair():
    return locuslab.load("ellipsoid-cylinder")


def test_replace_leaves_the_original_alone(pair):
    position = [1, 2, 3]
    changed = pair.replace({"b.radius": np.float32(1.25), "a.position": position})
    position[0] = 9
    changed.to_dict()["b"]["radius"] = 7
    assert (pair.settings.b.radius, changed.settings.b.radius) == (1.5, 1.25)
    assert changed.to_dict()["a"]["position"] == [1, 2, 3]


@pytest.mark.parametrize("path", ["a.position.y", "a.position.1", "A.Position[1]"])
def test_a_path_reaches_into_a_list_that_the_file_left_out(pair, path):
    assert pair.replace({path: 2}).settings.a.position == (0, 2, 0)


def test_a_parameter_moves_all_that_uses_it():
    study = Study.from_text(FOURBAR.replace("3.5", '"b"') + '[parameters]\nb = "2*a"\na = 1.5')
    assert study.replace({"parameters.a": 2}).settings.coupler == study.replace({"a": 2}).settings.coupler == 4


def test_another_shape_keeps_what_it_shares(pair):
    moved = pair.replace({"b.position": [1, 0, 0]})
    assert moved.replace({"b.shape": "sphere"}).to_dict()["b"] == {
        "shape": "sphere",
        "radius": 1.5,
        "position": [1, 0, 0],
    }
    assert moved.replace({"b.implicit": "z"}).to_dict()["b"] == {"implicit": "z", "position": [1, 0, 0]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"b.radius": -1}, "b.radius: must be positive"),
        ({"b.raduis": 1}, "b.raduis: unknown key; did you mean 'radius'"),
        ({"b.radius": None}, "b.radius: is missing"),
        ({"a.radii.w": 1}, "a.radii.w: there is no such part"),
        ({"b.radius.x": 1}, "b.radius.x: there is no such part"),
        ({"parameters.k": 1}, "parameters.k: there is no such name"),
        ({"type": "fourbar"}, "type: cannot be changed"),
    ],
)
def test_bad_changes(pair, changes, message):
    with pytest.raises(StudyError, match=f"ellipsoid-cylinder: {message}"):
        pair.replace(changes)


@pytest.mark.parametrize("name", examples())
def test_an_example_survives_saving(tmp_path, name):
    study = locuslab.load(name)
    study.save(tmp_path / "copy.locus")
    assert (tmp_path / "copy.locus").read_text("utf-8") == examples()[name].read_text("utf-8")
    study = study.replace({"title": 'A "quoted" <b>name</b>\n'})
    study.save(tmp_path / "copy.locus")
    assert locuslab.load(tmp_path / "copy.locus") == study


def test_saving_keeps_comments_and_formulas(tmp_path):
    Study.from_text("# Mine\n" + FOURBAR + 'start = "45*2"  # upright\n').replace({"ground": 0.1 + 4.1}).save(
        tmp_path / "a"
    )
    text = (tmp_path / "a").read_text()
    assert "# Mine" in text
    assert 'start = "45*2"  # upright' in text
    assert "format = 1" in text
    assert locuslab.load(tmp_path / "a").settings.ground == 0.1 + 4.1


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch, pair):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.locus").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*a\.locus"):
        pair.save(tmp_path / "a.locus")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.locus", "old")]


def test_csv_has_units_and_degrees():
    result = locuslab.solve(locuslab.load("crank-rocker"))
    rows = list(csv.DictReader(io.StringIO(export.as_csv(result))))
    assert len(rows) == sum(len(branch.points) for branch in result.branches)
    assert float(rows[0]["Input (deg)"]) == pytest.approx(60)
    assert float(rows[0]["A x (mm)"]) == pytest.approx(6)


def test_text_stays_text_in_a_sheet():
    assert export.delimited([["=1+1", "a,b", -1.5]], ",") == '\'=1+1,"a,b",-1.5\n'


def test_saving_keeps_the_comments_of_capitalised_keys_and_inside_lists():
    text = FOURBAR.replace("ground = 4", "Ground = 4 # measured") + "coupler_point = [\n  1, # along\n  2,\n]\n"
    saved = Study.from_text(text).replace({"ground": 5, "coupler_point.across": 3}).to_text()
    assert "Ground = 5 # measured" in saved
    assert "1, # along\n  3," in saved


def test_a_kind_is_changed_before_its_keys(pair):
    assert pair.replace({"b.major": 1.2, "b.shape": "torus"}).settings.b.major == 1.2
