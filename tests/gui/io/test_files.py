import json
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import locuslab
from locuslab.gui.io.opening import first_document, opening
from locuslab.gui.state.autosave import orphans
from locuslab.gui.state.preferences import Preferences
from locuslab.jobs import Job
from support.pointer import complaint, run, settle, type_into, until
from support.samples import FOURBAR


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.toml").write_text("# My linkage\n" + FOURBAR)
    return tmp_path / "mine.toml"


def test_the_first_start_opens_the_example_and_later_ones_the_last_study(open_window, file):
    assert first_document(Preferences())[0].example == "ellipsoid-cylinder"
    open_window(file)
    assert first_document(Preferences())[0].path == file
    file.unlink()
    document, trouble = first_document(Preferences())
    assert document.example == "ellipsoid-cylinder"
    assert "mine.toml" in trouble


def test_open_save_and_recent(pair, file, reply):
    reply(file)
    pair.commands.open.trigger()
    settle(pair)
    type_into(pair, pair.form.field("ground").line, "4.2", enter=False)
    pair.commands.save.trigger()
    assert locuslab.load(file).settings.ground == 4.2
    assert "# My linkage" in file.read_text()
    assert not pair.isWindowModified()
    pair.files.new("surfaces")
    pair.menus.recent_menu.aboutToShow.emit()
    run(pair, pair.menus.recent_menu.actions()[0])
    assert pair.session.document.path == file


def test_save_as_adds_the_extension(pair, tmp_path, reply):
    reply(tmp_path / "pair")
    pair.commands.save_as.trigger()
    assert locuslab.load(tmp_path / "pair.locus") == pair.session.study


def test_a_conversion_that_ends_first_does_not_drop_a_later_open(linkage, file, monkeypatch):
    def late(source):
        return Job(lambda control: converted.wait(30) and opening(source).run())

    converted = threading.Event()
    monkeypatch.setattr("locuslab.gui.io.files.opening", late)
    monkeypatch.setattr(linkage.files, "may_discard", lambda: True)
    linkage.session.opened.connect(converted.set)
    linkage.menus.own.actions["Edit as a General Linkage"].trigger()
    linkage.files.open(file)
    until(lambda: not linkage.session.jobs.tasks)
    assert linkage.session.document.path == file


def test_a_dropped_file_opens(pair, file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(file))])
    details = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(pair.windowHandle(), kind(QPointF(600, 300), *details))
    until(lambda: pair.session.document.path == file)


@pytest.mark.parametrize(
    ("answer", "closed", "ground"), [("Cancel", False, 4), ("Save", True, 5), ("Discard", True, 4)]
)
def test_closing_asks_about_unsaved_changes(open_window, file, reply, answer, closed, ground):
    window = open_window(file)
    window.session.edit({"ground": 5})
    reply(answer)
    assert window.close() == closed
    assert locuslab.load(file).settings.ground == ground


def test_a_bad_file_is_explained_and_the_open_study_stays(pair, file):
    file.write_text(FOURBAR + "colour = 1")
    pair.session.edit({"b.radius": 1})
    pair.files.open(file)
    settle(pair)
    assert "mine.toml: colour: unknown key" in complaint(pair)
    assert pair.session.study.settings.b.radius == 1


def test_a_failed_save_says_so_and_stays_unsaved(open_window, file):
    window = open_window(file)
    window.session.edit({"ground": 5})
    file.unlink()
    file.mkdir()
    assert not window.files.save()
    assert "could not be written" in complaint(window)
    assert window.isWindowModified()


KILLED = """
import sys
from PySide6.QtCore import QTimer
from locuslab import cli
from locuslab.gui.shell.window import Window

show = Window.show
Window.show = lambda window: (show(window), QTimer.singleShot(0, lambda: window.session.edit({"ground": 4.5})))
cli.main(sys.argv[1:])
"""


def test_work_is_recovered_after_a_kill(open_window, file, home, reply):
    process = subprocess.Popen([sys.executable, "-c", KILLED, str(file)])
    try:
        until(lambda: list(home.glob("autosave/*.json")))
        assert not list(orphans()), "a living process's copy is its own"
    finally:
        process.kill()
        process.wait()
    window = open_window("hoecken")
    reply("Recover")
    window.files.offer_recovery()
    assert window.session.study.settings.ground == 4.5
    assert window.session.document.path == file
    assert window.isWindowModified()
    assert locuslab.load(file).settings.ground == 4
    window.files.save()
    assert not list(home.glob("autosave/*.json"))


@pytest.mark.parametrize("example", ["ellipsoid-cylinder", "crank-rocker"])
def test_exports(open_window, tmp_path, reply, example):
    window = open_window(example)
    for extension, action in window.commands.exports.items():
        reply(tmp_path / f"out{extension}")
        run(window, action)
    assert (tmp_path / "out.csv").read_text().startswith("Branch,")
    assert json.loads((tmp_path / "out.json").read_text()) == window.session.shown.result.to_dict()
    assert QImage(str(tmp_path / "out.png")).width() == 2 * window.viewport.width()
    strokes = {element.get("stroke") for element in ElementTree.parse(tmp_path / "out.svg").iter()}
    assert set(window.theme.branches[:2]) <= strokes


def test_a_file_that_another_program_changed_is_not_overwritten_unasked(open_window, file, reply):
    window = open_window(file)
    window.session.edit({"ground": 5})
    file.write_text(FOURBAR + "start = 7")
    reply("No", file.with_name("copy.locus"))
    assert window.files.save()
    assert locuslab.load(file).settings.start == 7
    assert locuslab.load(file.with_name("copy.locus")).settings.ground == 5
