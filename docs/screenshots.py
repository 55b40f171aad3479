"""Take the manual's pictures from the real window, on a screen of at least 1400×880.

Name `pages` or `tutorial` to take only those pictures. The tutorial is followed with the pointer, and each step prints
what the window then says, to compare with the text of tutorial.md.
"""

import math
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QToolButton
from steps import IMAGES, activate, choose_in_menu, click_row, image_of, name_file, press_button, rest, save, when_open

from locuslab import load
from locuslab.gui.dialogs.plugins import PluginsDialog
from locuslab.gui.io.opening import first_document
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.document import Document
from locuslab.gui.state.preferences import Preferences
from locuslab.study import examples
from support import pointer


def shoot(example: str, theme: str, name: str, **changes: object) -> None:
    preferences = Preferences()
    preferences.set("theme", theme)
    window = Window(Document(load(example).replace(changes)), preferences)
    window.show()
    window.viewport.show_regions(name == "equations")
    window.commands.unresolved.setChecked(name == "equations")
    rest(window)
    save(window, name)
    window.close()


def shoot_free_body() -> None:
    preferences = Preferences()
    preferences.set("theme", "light")
    window = Window(Document(load("hood")), preferences)
    window.show()
    rest(window)
    pointer.click(window.viewport, pointer.pixel_of(window, (900, 45)))
    pointer.move(window.viewport, (5, 5))
    window.session.advance(0.45)
    rest(window)
    save(window, "forces")
    window.close()


def shoot_exploring() -> None:
    """Map the crank-rocker, make a wiper of it, and study that one's tolerances."""
    preferences = Preferences()
    preferences.set("theme", "light")
    window = Window(Document(load("crank-rocker")), preferences)
    window.show()
    rest(window)
    window.explore(0)
    assert window.explorer
    pointer.until(lambda: not (window.explorer and 0 in window.explorer.pages and window.explorer.pages[0].busy), 120)
    rest(window)
    save(window, "map")
    window.explore(1)
    best = window.explorer.pages[1]
    best.goal.score.setCurrentText("Least transmission angle")
    for value in ("100", "1"):
        best.settings.add()
        best.conditions.add()
        best.conditions.lines[-1].relation.setCurrentText("equal to")
        best.conditions.lines[-1].value.setText(value)
    best.run.click()
    rest(window)
    window.fit()
    rest(window)
    save(window, "optimise")
    window.explore(2)
    sweep = window.explorer.pages[2]
    sweep.settings.add()
    sweep.conditions.add()
    sweep.conditions.lines[0].value.setText("99.5")
    sweep.run.click()
    rest(window)
    save(window, "sweep")
    window.files.may_discard = lambda *question: True  # type: ignore[method-assign]
    window.close()


def film_synthesis() -> None:
    """Draw a foot's path on an empty sheet, and play the best linkage."""
    preferences, frames = Preferences(), []
    preferences.set("theme", "light")
    study = load("foot-path").replace({"points": [], "description": None, "title": None})
    window = Window(Document(study), preferences)
    window.resize(1280, 720)
    window.show()
    window.docks.form.hide()
    window.docks.tables.hide()
    rest(window)
    viewport = window.viewport
    viewport.picture.camera = viewport.camera.fitted(np.array([[-130, -30, 0], [130, 235, 0]]), 20)

    def snap(count: int = 1) -> None:
        QTest.qWait(60)
        frames.extend([image_of(window).resize((960, 540), Image.Resampling.LANCZOS)] * count)

    pointer.use(window, "Draw Path", None)
    angles = np.linspace(0, 2 * np.pi, 60) - 2.7
    places = np.column_stack([60 * np.cos(angles), 14 + 22 * np.sin(angles) + 6 * np.sin(angles) ** 2])
    pixels = [pointer.pixel_of(window, place) for place in places]
    pointer.press(viewport, pixels[0])
    for number, pixel in enumerate(pixels):
        pointer.move(viewport, pixel)
        if number % 4 == 0:
            snap()
    pointer.release(viewport, pixels[-1])
    rest(window)
    pointer.use(window, "Move", None)
    for _ in range(48):
        window.session.advance(1 / 24)
        snap()
    palette = frames[-1].quantize(160, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "synthesis.gif", save_all=True, append_images=others, duration=80, loop=0, optimize=True)
    window.session.step_history(-1)
    window.close()


def shoot_plugins() -> None:
    window = Window(Document(load("crank-rocker")), Preferences())
    window.commands.plugins.trigger()
    rest(window)
    save(window.findChild(PluginsDialog), "plugins")
    window.close()


def shoot_pages() -> None:
    shoot("ellipsoid-cylinder", "light", "surfaces")
    shoot("freeform", "light", "freeform")
    shoot("double-rocker", "dark", "fourbar")
    shoot("stephenson-3", "light", "linkage", arrows="velocity", assemblies=True, tolerance=0.3)
    shoot("calibration", "light", "calibration", simulate={}, machine={"input": 12.1, "coupler": 34.8})
    shoot("arm-tracker", "light", "tracker", simulate={}, machine={"links.1.a": 560.6, "links.3.d": 514.5})
    shoot("double-wishbone", "light", "wishbone", graph=True)
    shoot("excavator", "light", "excavator")
    shoot_free_body()
    shoot("catalytic-oscillator", "light", "dynamics")
    shoot_exploring()
    shoot("lid-hinge", "light", "synthesis-poses")
    film_synthesis()
    shoot("boom", "light", "multibody")
    shoot("pitchfork", "light", "equations")
    shoot("torus-plane", "light", "window", **{"b.rotation.x": math.degrees(math.asin(0.4))})
    shoot("light-aircraft", "light", "trim")
    shoot("cutter", "light", "envelope")
    shoot("six-axis-arm", "dark", "arm")
    shoot_plugins()


def report(window: Window, step: str, picture: str = "") -> None:
    """Print the status bar, the cursor's values and the tables, and save the window's picture if it is named."""
    rest(window)
    print(f"\n{step}: {window.status.answer.text()} | {window.transport.readout.text()}")
    for view in window.tables.views.values():
        for row in view.rows.table.rows:
            print("   ", *row.cells, sep="  ")
    if picture:
        save(window, f"tutorial-{picture}")


def tutorial_surfaces(window: Window) -> None:
    report(window, "The first start")
    scrubber = window.transport.scrubber
    pointer.drag(window, scrubber, (scrubber.knob_x, 9), (scrubber.width() / 3, 9))
    report(window, "The cursor, moved along its loop")
    knob = pointer.handle_pixel(window, "b.radius")
    pointer.drag(window, window.viewport, knob, knob - (25, 0))
    report(window, "The cylinder's knob, pulled inwards")
    press_button(window, "Undo")
    report(window, "Undo")
    radius = window.form.field("b.radius")
    tick = min(mark.value for mark in radius.slider.marks)
    pointer.drag(window, radius.slider, (radius.slider.knob_x, 9), (radius.slider.x_of(tick), 9))
    report(window, f"The radius at its first tick, {radius.line.text()}", "crossing")


def tutorial_gallery(window: Window) -> None:
    press_button(window, "Gallery")
    gallery = window.gallery
    pointer.until(lambda: len(gallery.cards) == len(examples()))
    entry = gallery.types.findItems("Four-bar linkage", Qt.MatchFlag.MatchExactly)[0]
    pointer.click(gallery.types.viewport(), gallery.types.visualItemRect(entry).center().toTuple())
    card = gallery.cards["crank-rocker"]
    pointer.until(lambda: not card.picture.pixmap().isNull(), 120)
    when_open(
        lambda: window.findChild(QMessageBox), lambda box: pointer.click(box.button(QMessageBox.StandardButton.Discard))
    )
    pointer.click(card)
    pointer.settle(window)
    activate(window)


def tutorial_linkage(window: Window) -> None:
    pointer.click(window.transport.play)
    click_row(window, "Special points", lambda cells: 39 < cells[2] < 40)
    report(window, "The crank-rocker at a limit of its output", "crank-rocker")
    crank = window.form.field("input")
    print(*crank.slider.marks, sep="\n")
    pointer.type_into(window, crank.line, "28")
    report(window, "A crank of 28 mm", "dead-points")
    press_button(window, "Undo")
    rest(window)
    buttons = window.viewport_panel.findChildren(QToolButton)
    pointer.click(next(button for button in buttons if button.defaultAction() is window.commands.pin))
    pointer.double_click(window.viewport, pointer.label_pixel(window, "input"))
    pointer.answer_prompt(window, "15")
    report(window, "A crank of 15 mm", "answer")


def tutorial_measure(window: Window) -> None:
    press_button(window, "Measure")
    pointer.type_into(window, window.focusWidget(), "lift = y(P) - drawn(y(P))")
    report(window, "The lift of P", "measure")


def tutorial_solve_at(window: Window) -> None:
    press_button(window, "Solve At")
    dialog = window.solve_at
    activate(dialog)
    pointer.type_into(window, dialog.value, "90", enter=False)
    rest(window)
    save(dialog, "tutorial-solve-at")
    dialog.close()
    activate(window)


def tutorial_files(window: Window, folder: Path) -> None:
    study, table = folder / "rocker.locus", folder / "rocker-steps.csv"
    name_file(study)
    press_button(window, "Save")
    pointer.until(study.exists)
    activate(window)
    print(study.read_text("utf-8"))
    choose_in_menu("Table at even input steps…")
    name_file(table)
    press_button(window, "Export")
    pointer.until(lambda: table.exists() and not window.exporting.unfinished)
    header, *rows = (line.split(",")[:5] for line in table.read_text("utf-8-sig").splitlines())
    print(f"{len(rows)} rows", header, rows[0], rows[1], rows[90], sep="\n")


def shoot_tutorial(folder: Path) -> None:
    preferences = Preferences()
    preferences.set("theme", "light")
    window = Window(first_document(preferences)[0], preferences)
    window.show()
    activate(window)
    tutorial_surfaces(window)
    tutorial_gallery(window)
    tutorial_linkage(window)
    tutorial_measure(window)
    tutorial_solve_at(window)
    tutorial_files(window, folder)
    window.close()


if __name__ == "__main__":
    wanted = sys.argv[1:] or ["tutorial", "pages"]
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOCUSLAB_HOME"] = home
        prepare(QApplication([]))
        if "tutorial" in wanted:
            shoot_tutorial(Path(home))
        if "pages" in wanted:
            shoot_pages()
