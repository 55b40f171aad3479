"""Commands, exports and the gallery work in the background, where they show progress and can be cancelled."""

import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from locuslab import Study
from locuslab.gui.dialogs import gallery
from locuslab.plugin import Command, Exporter, Job, Progress, Row, StudyError, Table
from support.pointer import click, complaint, run, settle, until
from support.samples import Kepler
from support.strangers import with_residual


@pytest.fixture
def gate():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def window(open_window, install, gate):
    def slowly(control):
        while not gate.wait(0.005):
            yield Progress(0.25, "1 of 4 orbits")
        return {"eccentricity": 0.1}

    def parts(result, point):
        while not gate.wait(0.005):
            yield Table("", ["n"], [Row([1])])
        yield Table("", ["n"], [Row([2])])

    def refuse(result):
        raise StudyError("it is round already")

    class Slow(Kepler):
        commands = [
            Command("Round", "circle", "", lambda result: Job(slowly)),
            Command("Refuse", "circle", "", refuse),
            Command("Forget", "circle", "", lambda result: None),
        ]
        exporters = [Exporter.in_parts("long", "Long table", ".csv", parts)]

    install(Slow())
    return open_window(Study.new("kepler"))


def start(window, action):
    action.trigger()
    until(window.status.job.isVisible)


def test_a_command_shows_its_progress_and_is_one_undo_step(window, gate):
    start(window, window.menus.own.actions["Round"])
    until(lambda: window.status.job.bar.value() == 25)
    assert window.status.job.words.text() == "Round: 1 of 4 orbits"
    window.session.advance(0.1)  # moving the cursor is no edit
    gate.set()
    settle(window)
    assert window.session.study.settings.eccentricity == 0.1
    assert window.session.document.undo_name == "Round"
    assert not window.status.job.isVisible()


def test_cancel_leaves_the_study_as_it_was(window):
    start(window, window.menus.own.actions["Round"])
    click(window.status.job.cancel)
    settle(window)
    assert not window.session.document.modified
    assert window.status.currentMessage() == "Cancelled, so the study is as it was"


def test_an_edit_drops_a_command_that_began_before_it(window, gate):
    start(window, window.menus.own.actions["Round"])
    window.session.edit({"eccentricity": 0.9})
    gate.set()
    settle(window)
    assert window.session.study.settings.eccentricity == 0.9


@pytest.mark.parametrize("title, words", [("Refuse", "it is round already"), ("Forget", "'kepler' plugin failed")])
def test_a_failed_command_says_why(window, title, words):
    run(window, window.menus.own.actions[title])
    assert words in complaint(window)


@pytest.fixture
def exported(window, tmp_path, monkeypatch):
    """The file of an export that is under way."""
    (folder := tmp_path / "out").mkdir()
    (file := folder / "a.csv").write_text("old")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (str(file), ""))
    window.commands.own_exports["long"].trigger()
    until(lambda: "MB so far" in window.status.job.words.text())
    return file


def test_an_export_streams_while_the_study_is_edited(window, exported, gate):
    window.session.edit({"eccentricity": 0.3})
    until(lambda: window.session.up_to_date)
    assert exported.read_text() == "old"
    gate.set()
    settle(window)
    assert exported.read_text().split()[:2] == ["n", "1"]
    assert exported.read_text().endswith("1\n2\n")


def test_a_cancelled_export_leaves_the_file_as_it_was(window, exported):
    click(window.status.job.cancel)
    settle(window)
    assert [file.read_text() for file in exported.parent.iterdir()] == ["old"]


def test_quitting_asks_about_an_unfinished_export(window, exported, reply):
    reply("No")
    assert not window.close()
    reply("Yes")
    assert window.close()
    until(lambda: list(exported.parent.iterdir()) == [exported])
    assert exported.read_text() == "old"


def test_a_stranger_s_example_that_never_returns_holds_up_no_other(plugin_folder, open_window, monkeypatch, tmp_path):
    (example := tmp_path / "endless.toml").write_text('type = "kepler"\n')
    code = with_residual("while True:", "    pass")
    code += f"\n\n@hookimpl\ndef locuslab_examples():\n    return [{str(example)!r}]\n"
    (plugin_folder / "endless.py").write_text(code)
    monkeypatch.setattr(gallery, "TIME_LIMIT", 2)
    monkeypatch.setattr(gallery, "examples", lambda: {"endless": example, "crank-rocker": "crank-rocker"})
    window = open_window("hoecken")
    window.commands.gallery.trigger()
    cards = window.gallery.cards
    until(lambda: len(cards) == 2 and not cards["crank-rocker"].picture.pixmap().isNull())
    until(lambda: cards["endless"].picture.text() == "Takes too long to preview")
    assert not window.gallery.runner.tasks
