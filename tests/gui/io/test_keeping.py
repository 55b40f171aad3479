"""The window loses nothing: not to an export, a recovery or a conversion."""

import json
import os
import shutil
import threading

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import locuslab
from locuslab.plugin import Sheet
from support.pointer import run, settle
from support.samples import CASES, FOURBAR

COMMENTED = """# The lid's hinge
type = "fourbar"
description = "Second prototype"
# between the bolts
ground = "g" # by ruler
input = 1 # crank
coupler = "g - 0.5"
output = 3
start = "a0"
coupler_point = [
  "g / 2", # halfway
  1.2,
]

[parameters]
g = 4 # from the frame
a0 = 30

[tolerances]
along = "g / 1000"
"""


@pytest.fixture
def fit(open_window, tmp_path):
    for path in (CASES / "calibration").glob("fit_noisy.*"):
        shutil.copy(path, tmp_path)
    return open_window(tmp_path / "fit_noisy.toml")


def texts(window):
    return [box.text() for box in window.findChildren(QMessageBox) if box.isVisible()]


def test_the_readings_name_is_not_suggested(fit, tmp_path, monkeypatch):
    suggested = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: suggested.append(asked[2]) or ("", ""))
    fit.commands.exports[".csv"].trigger()
    run(fit, fit.commands.own_exports["sheet"])
    assert suggested == [str(tmp_path / "fit_noisy-2.csv"), str(tmp_path / "fit_noisy-sheet.csv")]


def test_the_readings_are_not_replaced_even_if_they_are_chosen(fit, tmp_path, monkeypatch):
    file = tmp_path / "fit_noisy.csv"
    before = file.read_bytes()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (str(file), ""))
    run(fit, fit.commands.own_exports["sheet"])
    assert file.read_bytes() == before
    assert texts(fit) == ["fit_noisy.csv was not replaced: the study reads that file. Export to another name."]


def test_a_filled_in_sheet_is_kept_and_the_window_does_not_read_it(fit, tmp_path, monkeypatch):
    file, suggested, readers, grids = tmp_path / "fit_noisy-sheet.csv", [], set(), Sheet.grids
    shutil.copy(tmp_path / "fit_noisy.csv", file)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: suggested.append(asked[2]) or (str(file), ""))
    monkeypatch.setattr(Sheet, "grids", lambda sheet: readers.add(threading.current_thread()) or grids(sheet))
    run(fit, fit.commands.own_exports["sheet"])
    assert suggested == [str(tmp_path / "fit_noisy-sheet-2.csv")]
    assert file.read_bytes() == (tmp_path / "fit_noisy.csv").read_bytes()
    assert texts(fit) == [
        f"{file.name} was not replaced: it holds measurements, which would be lost. Export to another name."
    ]
    assert readers
    assert threading.main_thread() not in readers


def test_json_is_not_worked_out_until_it_has_a_file(linkage, monkeypatch):
    made = []
    monkeypatch.setattr(type(linkage.session.shown.result), "to_dict", made.append)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: ("", ""))
    linkage.commands.exports[".json"].trigger()
    assert not made


@pytest.mark.parametrize("fingerprinted", [True, False])
def test_a_recovered_study_asks_before_it_replaces_outside_edits(
    open_window, tmp_path, home, reply, monkeypatch, fingerprinted
):
    (file := tmp_path / "mine.toml").write_text(FOURBAR)
    killed = open_window(file)
    killed.session.edit({"ground": 4.5})
    killed.files.autosave.write()
    stored = json.loads(next(home.glob("autosave/*.json")).read_bytes())
    if not fingerprinted:
        del stored["fingerprint"]
    (copy := home / "autosave" / "orphan.json").write_text(json.dumps(stored))
    os.utime(copy, (1e9, 1e9))
    file.write_text(FOURBAR + "start = 7")
    window, asked, show = open_window("hoecken"), [], QMessageBox.exec
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()) or show(box))
    reply("Recover", "No", tmp_path / "copy.locus")
    window.files.offer_recovery()
    window.files.save()
    assert "The file is newer" in asked[0]
    assert "Another program has changed mine.toml" in asked[1]
    assert locuslab.load(file).settings.start == 7
    assert locuslab.load(tmp_path / "copy.locus").settings.ground == 4.5


@pytest.fixture
def converted(open_window, tmp_path):
    (tmp_path / "lid.locus").write_text(COMMENTED)
    window = open_window(tmp_path / "lid.locus")
    window.menus.own.actions["Edit as a General Linkage"].trigger()
    settle(window)
    return window


def test_a_conversion_is_one_undo_step(converted):
    linkage = converted.session.study
    assert converted.session.document.undo_name == "Edit as a General Linkage"
    converted.commands.undo.trigger()
    settle(converted)
    assert converted.session.study == locuslab.Study.from_text(COMMENTED)
    assert not converted.isWindowModified()
    assert "Edit as a General Linkage" in converted.menus.own.actions
    converted.commands.redo.trigger()
    settle(converted)
    assert converted.session.shown.study == linkage


def test_a_conversion_keeps_the_comments(converted, tmp_path):
    converted.files.save()
    text = (tmp_path / "lid.locus").read_text()
    assert text.startswith("# The lid's hinge\n")
    assert '# between the bolts\nO-Q = "g" # by ruler\nO-A = 1 # crank\n' in text
    assert "g = 4 # from the frame" in text
    assert "# halfway" in text
    assert "# tolerances.along = g / 1000" in text
    assert locuslab.load(tmp_path / "lid.locus").description == "Second prototype"


@pytest.mark.parametrize("changes", [{}, {"g": 4.2}, {"a0": 50}])
def test_a_conversion_follows_the_parameters_as_the_four_bar_did(converted, changes):
    results = [
        locuslab.solve(each.replace(changes)) for each in (converted.session.study, locuslab.Study.from_text(COMMENTED))
    ]
    linkage, four_bar = (result.problem.start(result) for result in results)
    assert linkage["joints.P"] == pytest.approx(four_bar["joints.P"], abs=1e-7)
