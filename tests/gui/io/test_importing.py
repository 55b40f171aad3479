"""File > Open takes what a plugin imports, and never writes to it."""

import sys
import zipfile

from PySide6.QtWidgets import QFileDialog

import locuslab
from locuslab.gui.io.questions import Questions
from support.cad import drilled_plate_and_ball, write
from support.foreign import four_lines
from support.pointer import answer_prompt, click, double_click, drag, handle_pixel, notices, run, until, use
from support.strangers import BARS


def test_an_import_is_saved_as_a_new_study_beside_its_file(plugin_folder, open_window, tmp_path, monkeypatch):
    (plugin_folder / "bars.py").write_text(BARS)
    (file := tmp_path / "hinge.bars").write_text("bars 4 1 3.5 3")
    filters = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *asked: filters.append(asked[3]) or (str(file), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (asked[2], ""))
    window = open_window("hoecken")
    run(window, window.commands.open)
    assert "Bar lengths (*.bars)" in filters[0].split(";;")
    assert window.windowTitle().startswith("hinge[*]")
    assert window.isWindowModified()
    assert "The file has no unit." in notices(window)
    click(window.viewport_panel.notices.rows[0].closer)
    assert not notices(window)
    run(window, window.commands.save)
    assert locuslab.load(tmp_path / "hinge.locus").settings.coupler == 3.5
    assert file.read_text() == "bars 4 1 3.5 3"


def test_a_drawing_of_lines_asks_for_its_ground_and_its_input(open_window, tmp_path):
    window = open_window("hoecken")
    window.files.open(four_lines(tmp_path / "bars.dxf"))
    until(lambda: window.findChild(Questions))
    dialog = window.findChild(Questions)
    for number, option, wanted in ((0, 0, {"ground": ["A", "B"]}), (1, 1, {"input": "AD"})):
        before = window.session.study
        dialog.boxes[number].activated.emit(option)
        until(lambda before=before: window.session.study != before)
        table = window.session.study.to_dict()
        assert wanted.items() <= (table | table["links"]).items()
    assert dialog.isVisible()
    window.session.edit({"speed": 3}, "Change Speed")
    assert not dialog.isVisible()


NEEDY = """
from locuslab.plugin import Extra, Imported, Importer, hookimpl

EXTRA = Extra("The bar reader", "bar_reader", {requirement!r}, 1)

def read(path):
    EXTRA.require()
    import bar_reader
    return Imported(dict(type="fourbar", ground=4, input=1, coupler=bar_reader.COUPLER, output=3))

@hookimpl
def locuslab_importers():
    return [Importer("needy", "Needy files", [".needy"], read)]
"""


def test_a_missing_extra_is_offered_and_installed_and_then_the_file_opens(
    plugin_folder, open_window, tmp_path, reply, monkeypatch
):
    monkeypatch.setattr(sys, "path", [*sys.path])
    with zipfile.ZipFile(wheel := tmp_path / "bar_reader-1-py3-none-any.whl", "w") as archive:
        archive.writestr("bar_reader.py", "COUPLER = 3.25")
        archive.writestr("bar_reader-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: bar-reader\nVersion: 1\n")
        archive.writestr("bar_reader-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("bar_reader-1.dist-info/RECORD", "")
    (plugin_folder / "needy.py").write_text(NEEDY.format(requirement=str(wheel)))
    (tmp_path / "hinge.needy").write_text("")
    window = open_window("hoecken")
    reply("Yes")
    window.files.open(tmp_path / "hinge.needy")
    until(lambda: window.session.study.imported_from, 60)
    assert window.session.study.settings.coupler == 3.25


def test_faces_are_chosen_by_pointing_and_a_control_point_is_dragged_and_typed(open_window, tmp_path):
    window = open_window(locuslab.load(write(drilled_plate_and_ball(), tmp_path / "plate.step")))
    use(window, "Face A", (-25, -25, 0))
    use(window, "Face B", (0, 0, 10))
    table = window.session.study.to_dict()
    assert ({z for row in table["a"]["points"] for *_, z in row}, table["b"]["degrees"]) == ({0}, [2, 2])
    use(window, "Move", None)
    corner = handle_pixel(window, "a.points.0.0")
    drag(window, window.viewport, corner, (corner[0], corner[1] + 30))
    assert window.session.study.to_dict()["a"]["points"][0][0][2] < -1
    double_click(window.viewport, handle_pixel(window, "a.points.0.0"))
    answer_prompt(window, "-30, -30, 1, 2")
    table = window.session.study.to_dict()["a"]
    assert (table["points"][0][0], table["weights"]) == ([-30, -30, 1], [[2, 1], [1, 1]])
