import errno
import json
import os

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import locuslab
from locuslab.gui.io.opening import first_document
from locuslab.gui.state.frame import Frame
from locuslab.gui.state.preferences import Preferences
from locuslab.gui.viewport.render.solids import solids_of
from locuslab.gui.widgets.theme import LIGHT
from locuslab.host import registry
from locuslab.plugin import Pin, Scene
from support.pointer import settle, until
from support.samples import FOURBAR
from support.walk import Walk

KEYS = ("theme", "snap", "last", "recent", "folder", "plots", "layout", "geometry")
ODD = ["\0", "x" * 5000, "AAAA/wAAAAH9AAAA", ["\0", {"fourbar": [1, 2]}, {"fourbar": ["?", "?"]}, None], {}, 7, None]


def test_a_random_walk(application, tmp_path):
    walk = Walk(5, tmp_path)
    try:
        walk.run(100)
    finally:
        walk.end()
    assert len(walk.types) >= 4


def test_a_walk_goes_on_after_it_gives_up_a_slow_sketch(application, tmp_path):
    walk = Walk(5, tmp_path)
    try:
        walk._open("excavator")
        walk.settle()
        walk.settle = lambda: (walk._open("crank-rocker"), QTest.qWait(20))
        walk.log.append("sketch")
        walk._sketch()
        assert walk.window.session.study.type == "fourbar"
    finally:
        walk.end()


def test_a_form_that_is_rebuilt_under_the_pointer_ends_the_drag(pair):
    """As when leaving a field, by a press on a slider, changes which rows there are."""
    slider = pair.form.field("b.radius").slider
    pair.session.edit({"a.shape": "sphere"})
    slider.held = True
    slider.grabbed.emit()
    settle(pair)
    assert not pair.session.dragging
    assert pair.form.field("a.radius")


def test_a_rod_that_rounding_leaves_no_size_is_not_drawn():
    pins = [Pin((0, 0, 0), grounded=True), Pin((0, 0, 1e30), grounded=True)]
    solids, _ = solids_of(Frame(Scene(pins)), pins, LIGHT, 1.0)
    assert [solid.surface.transform[2, 3] for solid in solids] == [pytest.approx(-1 / 85)]


def test_on_a_full_disk_nothing_is_lost_and_the_next_save_works(open_window, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (file := tmp_path / "a.locus").write_text(FOURBAR)
    window = open_window(file)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        window.session.edit({"ground": 5})
        until(lambda: "Autosave failed: No space left" in window.status.currentMessage())
        assert not window.files.save()
        assert "No space left" in window.findChild(QMessageBox).text()
        assert file.read_text() == FOURBAR
        assert window.isWindowModified()
    assert window.files.save()
    assert locuslab.load(file).settings.ground == 5


def start(open_window):
    document, _ = first_document(Preferences())
    window = open_window(document.study)
    window.files.offer_recovery()
    window.menus.recent_menu.aboutToShow.emit()
    assert window.files._folder()
    assert window.session.shown.result.solved
    assert window.close()


@pytest.mark.parametrize("value", ODD, ids=lambda value: repr(value)[:12])
def test_it_starts_whatever_a_setting_holds(open_window, home, value):
    for key in KEYS:
        Preferences().set(key, value)
    (home / "autosave").mkdir()
    (home / "autosave" / "a.json").write_text(json.dumps({"path": value, "text": value}))
    start(open_window)


def test_it_starts_with_rubbish_in_every_file_of_its_own(open_window, home, plugin_folder):
    (home / "autosave").mkdir()
    for name in ("settings.ini", "plugins.json", "autosave/a.json", "autosave/a.lock"):
        (home / name).write_bytes(b"[General]\ntheme=@Variant(\xff\0\xfe" + bytes(range(256)))
    (home / "autosave" / "b.json").write_text("[" * 100_000)
    (home / "autosave" / "c.json").symlink_to(home / "gone")
    assert not registry().failures
    start(open_window)
    assert (home / "autosave" / "a.json").exists(), "what cannot be read may still be someone's work"
