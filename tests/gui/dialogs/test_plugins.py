"""Strangers' plugins in the real window: installing them, editing them, and surviving them."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtTest import QTest

import locuslab
from locuslab import Study
from locuslab.cli import main
from locuslab.host import registry
from support.machines import calibration
from support.pointer import click, complaint, drag, handle_pixel, notices, pixel_of, settle, until
from support.strangers import KEPLER, contents, guide, slow_project, use_index, wheel, with_residual


@pytest.fixture
def window(plugin_folder, open_window, monkeypatch, tmp_path):
    use_index(monkeypatch, tmp_path / "index")
    window = open_window("crank-rocker")
    window.files.may_discard = lambda: True
    return window


def dialog_of(window):
    window.commands.plugins.trigger()
    QTest.qWaitForWindowExposed(window.plugins)
    return window.plugins


def press(dialog, button):
    click(dialog.buttons[button])
    until(lambda: not dialog.busy, 120)


def choose(dialog, name):
    [item] = [
        item for item in map(dialog.list.topLevelItem, range(dialog.list.topLevelItemCount())) if item.text(0) == name
    ]
    click(dialog.list.viewport(), dialog.list.visualItemRect(item).center().toTuple())
    return [item.text(column) for column in range(5)]


def new_menu(window):
    return {action.text(): action for action in window.menus.new_menu.actions()}


def drop(window, folder, code, name="kepler"):
    (folder / f"{name}.py").write_text(code, "utf-8")
    window.commands.reload.trigger()
    settle(window)


def test_a_plugin_made_by_new_is_installed_in_the_dialog_solved_and_removed(window, reply, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["plugins", "new", "ovals"]) == 0
    dialog = dialog_of(window)
    reply(tmp_path / "ovals")
    press(dialog, "From a Folder")
    assert "Successfully installed locuslab-ovals-0.1.0" in dialog.log.toPlainText()
    assert choose(dialog, "ovals") == [
        "ovals",
        "0.1.0",
        "Active",
        "ovals",
        str(tmp_path / "ovals"),
    ]
    assert "Ovals" in new_menu(window)
    dialog.close()
    window.files.open(tmp_path / "ovals" / "example.toml")
    settle(window)
    assert window.status.answer.text() == "1 loop, proved complete"
    drag(window, window.viewport, handle_pixel(window, "focus 1"), pixel_of(window, (1.5, 0)))
    assert window.status.answer.text() == "2 loops, proved complete"
    choose(dialog_of(window), "ovals")
    reply("Remove")
    press(dialog, "Remove")
    assert "Ovals" not in new_menu(window)
    assert not contents(tmp_path / "home" / "plugins")
    assert window.files.save()
    assert "Drag a focus" in (tmp_path / "ovals" / "example.toml").read_text()


def test_the_dialog_writes_checks_updates_and_disables_a_plugin(window, reply, tmp_path):
    dialog = dialog_of(window)
    reply(tmp_path / "ovals")
    press(dialog, "New Plugin")
    press(dialog, "Install")
    new_menu(window)["Ovals"].trigger()
    code = tmp_path / "ovals" / "locuslab_ovals" / "__init__.py"
    code.write_text(code.read_text().replace("Length(1.1,", "Length(0.9,"))
    press(dialog, "Update")
    settle(window)
    assert window.status.answer.text().startswith("2 loops")
    assert "again" not in dialog.outcome.text()
    reply(tmp_path / "ovals")
    press(dialog, "Check")
    assert dialog.outcome.text() == "Every check holds."
    assert "are recorded" in dialog.log.toPlainText()
    for button, state in (("Disable", "Disabled"), ("Enable", "Active")):
        press(dialog, button)
        assert choose(dialog, "ovals")[2:4] == [state, "ovals"]
        assert ("Ovals" in new_menu(window)) == (state == "Active")


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z" not in status.read_text()


def test_a_cancelled_or_failed_install_leaves_things_as_they_were(window, tmp_path, home):
    project, dialog, before = slow_project(tmp_path / "slow"), dialog_of(window), contents(home)
    dialog.spec.setText(str(project))
    click(dialog.buttons["Install"])
    until(lambda: (project / "pid").exists() and (project / "pid").read_text() and dialog.log.toPlainText(), 60)
    press(dialog, "Cancel")
    until(lambda: not is_running((project / "pid").read_text()))
    assert dialog.outcome.text().startswith("Cancelled")
    assert contents(home) == before
    dialog.spec.setText(str(wheel(tmp_path / "index", "locuslab-bad", code="1 / 0")))
    press(dialog, "Install")
    assert "ZeroDivisionError" in dialog.outcome.text()
    assert contents(home) == before


def test_the_guide_leads_to_a_draggable_problem_with_a_reload_at_each_step(window, plugin_folder):
    first, *later = guide()
    drop(window, plugin_folder, first)
    new_menu(window)["Kepler's equation"].trigger()
    window.session.edit({"eccentricity": 0.5})
    settle(window)
    assert window.status.answer.text() == "1 open branch, proved complete"
    for step in later:
        drop(window, plugin_folder, step)
        assert window.session.up_to_date
        assert not notices(window)
        assert window.session.document.undo_name
    drag(window, window.viewport, handle_pixel(window, "sun"), pixel_of(window, (0.8, 0)))
    assert window.session.study.settings.eccentricity == pytest.approx(0.8, abs=0.01)
    assert main(["plugins", "check", str(plugin_folder / "kepler.py")]) == 0
    assert locuslab.solve(calibration({"type": "kepler"})).summary.startswith("24 poses: rank 1 of 1")


@pytest.mark.parametrize(
    "code, cause",
    [
        ("\nimport no_such_module", "No module named 'no_such_module' (bad.py, line 2)"),
        ("def (", "SyntaxError"),
        ("import sys; sys.exit(4)", "it called sys.exit(4)"),
        (f"LOCUSLAB_API = 7\n{KEPLER}", "needs version 7 of the plugin API"),
        (KEPLER.replace('"kepler"', '"fourbar"'), "'fourbar' is already taken by the plugin 'linkages'"),
    ],
)
def test_a_plugin_that_does_not_load_is_named_with_the_cause(window, plugin_folder, code, cause):
    drop(window, plugin_folder, code, "bad")
    words = complaint(window)
    assert "'bad'" in words
    assert cause in words
    assert window.session.up_to_date
    assert choose(dialog_of(window), "bad")[2] == "Failed"
    assert cause in window.plugins.error.text()


@pytest.mark.parametrize(
    "residual, cause",
    [
        ("raise KeyError('mass')", "KeyError: 'mass' (orbits.py, line 12)"),
        ("raise SystemExit", "it called sys.exit()"),
        ("return [np.nan * x.mean]", "NaN"),
        ("return []", "there are 0 equations"),
        ("return [x.mean, x.eccentric - 1, x.mean + 1]", "wrong shape: it gives 3 residuals for 2 variables"),
        ("return None", "must be numbers"),
        ("return [x.mean] * (1 + (x.eccentric > 1))", "at one point and"),
    ],
)
def test_a_bad_residual_names_its_plugin_and_an_edit_of_the_file_mends_it(window, plugin_folder, residual, cause):
    drop(window, plugin_folder, with_residual(residual), "orbits")
    window.files.new("kepler")
    settle(window)
    assert "'orbits' plugin" in notices(window)
    assert cause in notices(window)
    drop(window, plugin_folder, KEPLER, "orbits")
    assert window.session.shown.result.solved


def test_a_fault_is_blamed_on_its_own_plugin_when_another_calls_it(window, plugin_folder):
    drop(window, plugin_folder, guide()[-1].replace("np.sin(x.eccentric) - x.mean", "np.sine(0)"))
    with pytest.raises(locuslab.PluginError, match="The 'kepler' plugin failed"):
        locuslab.solve(calibration({"type": "kepler"}))


def test_a_residual_that_loops_for_ever_is_stopped_and_named(window, plugin_folder):
    drop(window, plugin_folder, with_residual("while True:", "    np.sin(1.0)"), "orbits")
    threads = {thread for thread in threading.enumerate() if thread.name == "trace"}
    window.files.new("kepler")
    until(window.status.cancel.isVisible)
    click(window.status.cancel)
    until(lambda: "'orbits' plugin's code did not return" in notices(window))
    until(lambda: not all(thread.is_alive() for thread in threads))
    window.files.open("hoecken")
    settle(window)
    assert window.session.shown.result.solved


def test_an_edit_that_breaks_the_open_studys_plugin_loses_nothing(window, plugin_folder, reply, tmp_path):
    drop(window, plugin_folder, KEPLER)
    window.files.new("kepler")
    window.session.edit({"eccentricity": 0.3})
    drop(window, plugin_folder, "def (")
    assert "goes on with its plugin as that was" in complaint(window)
    reply(tmp_path / "orbit.locus")
    assert window.files.save()
    assert "eccentricity = 0.3" in (tmp_path / "orbit.locus").read_text()


@pytest.mark.parametrize("nested", [False, True])
def test_a_study_whose_plugin_is_missing_says_which_and_is_not_altered(window, plugin_folder, tmp_path, nested):
    drop(window, plugin_folder, guide()[-1], "orbits")
    study, file = Study.new("kepler"), tmp_path / "study" / "orbit.locus"
    file.parent.mkdir()
    (calibration(study.to_dict()) if nested else study).save(file)
    (file.parent / "orbits.py").write_text("raise SystemExit('a file beside a study must not be run')")
    before = contents(file.parent)
    for command, words in (("disable", "which is disabled"), ("remove", "which is not installed")):
        main(["plugins", command, "orbits"])
        registry().reload()
        window.files.open(file)
        settle(window)
        assert f"'kepler' needs the plugin 'orbits', {words}" in complaint(window)
    assert contents(file.parent) == before
    assert not list(plugin_folder.glob("*.py"))


START = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from locuslab.gui.shell import application
from locuslab.gui.shell.window import Window


def watch():
    box = QApplication.activeModalWidget()
    windows = [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)]
    if isinstance(box, QMessageBox):
        print("asked:", box.text(), flush=True)
        (box.defaultButton() or box.buttons()[0]).click()
    elif windows and (not windows[0].session.busy or (sys.argv[2:] and windows[0].status.cancel.isVisible())):
        print("shown:", windows[0].session.study.type, flush=True)
        windows[0].commands.quit.trigger()


def prepare(app, prepare=application.prepare):
    prepare(app)
    QTimer(app, interval=100, timeout=watch).start()


application.prepare = prepare
sys.exit(application.run(sys.argv[1] or None))
"""


def start(*arguments):
    """The app, in a process of its own. It takes each question's default, and quits once it has an answer."""
    return subprocess.run(
        [sys.executable, "-c", START, *map(str, arguments)], capture_output=True, text=True, timeout=100, env=os.environ
    )


@pytest.mark.parametrize(
    "code",
    [
        "import os; os._exit(9)",
        with_residual("__import__('os')._exit(9)"),
        KEPLER.replace("    def seeds", "    def check(self, p):\n        __import__('os')._exit(9)\n\n    def seeds"),
    ],
    ids=["import", "residual", "reading"],
)
def test_after_a_plugin_kills_the_start_the_next_one_offers_to_go_on_without_it(plugin_folder, tmp_path, code):
    (plugin_folder / "killer.py").write_text(code)
    (study := tmp_path / "orbit.locus").write_text('type = "kepler"')
    assert start(study).returncode == 9
    second = start("")
    assert "plugin 'killer' was starting. Go on without it?" in second.stdout
    assert "shown: surfaces" in second.stdout
    assert second.returncode == 0
    assert registry().plugin("killer").state == "disabled"


def test_quit_works_while_a_residual_never_returns_and_blames_nobody(plugin_folder, tmp_path):
    (plugin_folder / "kepler.py").write_text(with_residual("__import__('time').sleep(600)"))
    (study := tmp_path / "orbit.locus").write_text('type = "kepler"')
    done = start(study, "impatient")
    assert (done.returncode, done.stdout) == (0, "shown: kepler\n")
    assert registry().plugin("kepler").state == "active"
