"""File > Open takes what a plugin imports, and never writes to it."""

from PySide6.QtWidgets import QFileDialog

import locuslab
from support.pointer import notices, run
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
    run(window, window.commands.save)
    assert locuslab.load(tmp_path / "hinge.locus").settings.coupler == 3.5
    assert file.read_text() == "bars 4 1 3.5 3"
