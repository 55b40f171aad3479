"""Do the jobs of how-to.md in the real window, print their numbers, and take their pictures.

Name some jobs, such as `wiper`, to do only those. The screen must be at least 1400×880.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import samples
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox
from steps import (
    activate,
    click_row,
    draw,
    explore,
    export,
    fill,
    measure,
    name_file,
    new,
    optimise,
    press_button,
    rest,
    save,
    tick,
    when_open,
    zoom_out_to,
)

from locuslab import load
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.document import Document
from locuslab.gui.state.preferences import Preferences
from support import pointer

Job = Callable[[Window, Path], None]
JOBS: dict[str, Job] = {}


def job(function: Job) -> Job:
    """List a job under its function's name."""
    JOBS[function.__name__.replace("_", "-")] = function
    return function


def discard_changes(window: Window) -> None:
    """Answer the question whether to save, if it will be asked."""
    if window.session.document.modified:
        discard = QMessageBox.StandardButton.Discard
        when_open(QApplication.activeModalWidget, lambda box: pointer.click(box.button(discard)))


def open_first_card(window: Window) -> None:
    rest(window)
    card = window.cards.buttons[0]
    print(card.card.title, dict(card.card.facts))
    pointer.click(card.open)
    rest(window)


def between(window: Window, *joints: str) -> np.ndarray:
    return np.mean([window.session.cursor[f"joints.{name}"] for name in joints], axis=0)


@job
def lid_hinge(window: Window, folder: Path) -> None:
    new(window, "Linkage synthesis", "Empty")
    zoom_out_to(window, (-150, -160), (420, 420))
    for x, y, angle in ((0, 0, 0), (-15, 45, 25), (-50, 75, 65)):
        turn = np.radians(angle)
        pointer.use(window, "Add Pose", (x, y), (x + 300 * np.cos(turn), y + 300 * np.sin(turn)))
    draw(window, "Outline", [(0, 0), (200, 0), (400, 0), (400, 20), (200, 20), (0, 20), (0, 2)])
    pointer.use(window, "Pivot Region", (10, -150), (220, -20))
    open_first_card(window)
    window.fit()
    rest(window)
    pointer.use(window, "Tracer", between(window, "B", "P"), (400, 0))
    pointer.use(window, "Output", (400, 0))
    pointer.use(window, "Mass", (270, -8))
    pointer.answer_prompt(window, "3 kg")
    tick(window, "masses.coupler.com")
    fill(window, {"masses.coupler.com.x": "200", "masses.coupler.com.y": "10"})
    pointer.use(window, "Gas Spring", (120, -220), (60, -10))
    pointer.answer_prompt(window, "100")
    pointer.use(window, "Move", None)
    optimise(window, {"gas_spring force": (10, 300)}, ("Peak holding force at C", "least"))
    pointer.click(window.explorer.closer)
    rest(window)
    window.session.advance(0.45)
    pointer.reveal(window, window.form.field("gas_springs.gas_spring.force").line)
    print(window.session.study.to_dict()["gas_springs"])


@job
def wiper(window: Window, folder: Path) -> None:
    new(window, "Linkage synthesis", "Empty")
    pointer.choose(window, window.form.field("task").choices, "Swing to and fro")
    tick(window, "shortest_link")
    tick(window, "longest_link")
    fill(window, {"swing": "100", "time_ratio": "1", "shortest_link": "40", "longest_link": "300"})
    open_first_card(window)
    bounds = {"O-Q": (100, 300), "O-A": (40, 100), "A-B": (100, 300)}
    conditions = ("Swing", "equal to", 100), ("Time ratio", "equal to", 1)
    optimise(window, bounds, ("Least transmission angle", "greatest"), *conditions)
    pointer.click(window.explorer.closer)
    window.fit()
    rest(window)
    pointer.use(window, "Resistance", between(window, "Q", "B"))
    pointer.answer_prompt(window, "4")
    pointer.use(window, "Move", None)
    fill(window, {"speed": "45"})
    tick(window, "target")
    click_row(window, "Peaks", lambda cells: cells[0] == "crank torque")


@job
def walking_leg(window: Window, folder: Path) -> None:
    new(window, "Linkage synthesis", "Empty")
    zoom_out_to(window, (-120, -40), (120, 200))
    turn = np.linspace(0, 2 * np.pi, 80)
    draw(window, "Draw Path", np.column_stack([50 * np.cos(turn), 25 * np.maximum(np.sin(turn), -0.25)]))
    pointer.use(window, "Pivot Region", (-100, 60), (100, 180))
    tick(window, "pin_region")
    sides = {"x.from": "-150", "x.to": "150", "y.to": "250", "y.from": "20"}
    fill(window, {f"pin_region.{side}": text for side, text in sides.items()})
    tick(window, "shortest_link")
    fill(window, {"shortest_link": "20"})
    tick(window, window.form.field("families").boxes["stephenson-3"])
    open_first_card(window)
    tick(window, "hole")
    tick(window, "width")
    tick(window, "kerf")
    tick(window, "bed")
    fill(window, {"hole": "4", "width": "12", "kerf": "0.15", "bed.width": "500", "bed.height": "300"})
    export(window, "DXF of the parts and paths…", folder / "leg.dxf")


@job
def bicycle(window: Window, folder: Path) -> None:
    samples.draw_bicycle(picture := folder / "bicycle.png")
    new(window, "Planar linkage", "Empty")
    window.form.reveal("underlay")
    rest(window)
    name_file(picture)
    pointer.click(window.form.field("underlay").choose)
    rest(window)
    activate(window)
    pointer.use(window, "Scale Underlay", (200, 200))
    pointer.click(window.viewport, pointer.pixel_of(window, (800, 200)))
    pointer.answer_prompt(window, "1200")
    axle, main, horst, seat = (200, 200), (630, 240), (250, 204), (500, 476)
    rocker, top, foot = (606, 450), (710, 480), (720, 270)
    for pivot in (main, rocker):
        pointer.use(window, "Ground", pivot)
    for ends in ((main, horst), (horst, seat), (seat, rocker)):
        pointer.use(window, "Link", *ends)
    pointer.use(window, "Tracer", np.mean([horst, seat], axis=0), axle)
    pointer.use(window, "Tracer", np.mean([seat, rocker], axis=0), top)
    pointer.use(window, "Cylinder", foot, top)
    pointer.use(window, "Move", None)
    tick(window, "stroke")
    fill(window, {"stroke.from": "-55", "stroke.to": "0"})
    measure(window, "travel = y(E) - drawn(y(E))")
    measure(window, "leverage = -diff(travel, cylinder)")
    pointer.pick(window, window.docks.plots[0].across, "travel")


@job
def excavator(window: Window, folder: Path) -> None:
    new(window, "Planar linkage", "Excavator")
    fill(window, {"loads.soil.force.x": "30 kN", "loads.soil.force.y": "10 kN"})
    print(*(row.cells for row in window.tables.views["Reach"].rows.table.rows), sep="\n")
    pointer.run(window, window.menus.own.actions["Drive in Time"])
    for ram, travel in (("boom_ram", -0.25), ("stick_ram", 0.3), ("bucket_ram", 0.25)):
        fill(window, {f"drives.{ram}": f"to {travel} from 0 until 4"})
    click_row(window, "Peaks", lambda cells: cells[0] == "stick_ram force")


@job
def steering(window: Window, folder: Path) -> None:
    new(window, "Planar linkage", "Rack-and-pinion steering")
    condition = "Least transmission angle", "at least", 15
    optimise(window, {"arm": (580, 630)}, ("Range of ackermann_error", "least"), condition)


@job
def six_bar(window: Window, folder: Path) -> None:
    samples.write_camera_sheet(sheet := folder / "camera.xlsx")
    new(window, "Planar linkage", "Stephenson III six-bar")
    pointer.use(window, "Tracer", (53, 68.5), (47, 76.5))
    discard_changes(window)
    press_button(window, "Plan a Calibration")
    rest(window)
    activate(window)
    tick(window, "instrument")
    fill(window, {"noise.position": "0.02"})
    button = window.form.reveal("readings").choose
    rest(window)
    name_file(sheet)
    pointer.click(button)
    activate(window)
    rest(window)
    tick(window, "validation")
    tick(window, "report.accuracy")
    fill(window, {"validation": "8", "report.accuracy": "0.1"})
    name_file(report := folder / "report.html")
    press_button(window, "Report")
    pointer.until(lambda: report.exists() and not window.exporting.unfinished)
    activate(window)


@job
def robot(window: Window, folder: Path) -> None:
    samples.write_arm(urdf := folder / "arm.urdf")
    name_file(urdf)
    press_button(window, "Open")
    activate(window)
    rest(window)
    for joint, angle in (("waist", 90), ("shoulder", 60), ("elbow", -75)):
        fill(window, {f"drives.{joint}": f"to {angle} from 0 until 1.5"})
    fill(window, {"times": "61 until 1.5"})
    click_row(window, "Peaks", lambda cells: cells[0] == "shoulder effort")


@job
def wishbone(window: Window, folder: Path) -> None:
    new(window, "Spatial closed chain", "Double wishbone")
    fill(window, {"drives.lower pivot": "11*sin(pi*t) deg"})
    measure(window, "wheel_force = coil_push*motion_ratio [kN]")
    measure(window, "wheel_rate = diff(55*(520 - distance(tower, seat))*motion_ratio, travel) [N/mm]")
    click_row(window, "Measures", lambda cells: cells[0] == "camber")
    print(window.session.shown.quantities["coil push"].read(window.session.shown.result.branches[0]).round())


@job
def neuron(window: Window, folder: Path) -> None:
    new(window, "Equations", load("fitzhugh-nagumo").title)
    click_row(window, "Bifurcations", lambda cells: "Hopf" in str(cells))
    export(window, "Export as PDF…", folder / "neuron.pdf", window.docks.plots[2].more)


@job
def pipes(window: Window, folder: Path) -> None:
    new(window, "Surface pair", load("pipe-joint").title)
    tick(window, "wall")
    fill(window, {"wall": "5.5", "parameters.angle": "60"})
    export(window, "Cutting template as PDF pages…", folder / "pipes.pdf")


@job
def plugin(window: Window, folder: Path) -> None:
    samples.write_plugin(file := folder / "duffing.py")
    window.commands.plugins.trigger()
    dialog = window.plugins
    QTest.qWaitForWindowExposed(dialog)
    name_file(file)
    pointer.click(dialog.buttons["From a File"])
    pointer.until(lambda: not dialog.busy, 120)
    pointer.click(dialog.buttons["Close"])
    new(window, "Duffing resonance")
    measure(window, "speed = frequency*amplitude")
    explore(window, "Sweep or Tolerance Study")
    sweep = window.explorer.pages[2]
    pointer.type_into(window, sweep.settings.lines[0].high, "0.01")
    pointer.type_into(window, sweep.samples, "100")
    pointer.click(sweep.run)
    pointer.until(lambda: sweep.swept, 120)
    explore(window, "Design Map")
    chart = window.explorer.pages[0]
    pointer.choose(window, chart.count, "25 × 25")
    pointer.choose(window, chart.colour, "Greatest speed")
    pointer.until(lambda: not chart.busy, 120)


def do(name: str, folder: Path) -> None:
    """Do a job in a new window, print the tables, and save the picture."""
    preferences = Preferences()
    preferences.set("theme", "light")
    window = Window(Document(load("crank-rocker")), preferences)
    window.show()
    activate(window)
    rest(window)
    print(f"\n== {name}")
    JOBS[name](window, folder)
    if name in ("lid-hinge", "walking-leg", "bicycle"):
        tick(window, window.form.field("labels").box)
    window.status.clearMessage()
    window.status.setVisible(name != "six-bar")  # it has the spreadsheet's temporary folder
    window.fit()
    rest(window)
    for table in window.session.shown.tables:
        print(table.title, *table.columns, sep=" | ")
        for row in table.rows[:6]:
            print("   ", *(f"{cell:.5g}" if isinstance(cell, float) else cell for cell in row.cells), sep="  ")
    save(window, f"how-to-{name}")
    discard_changes(window)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["LOCUSLAB_HOME"] = home
        prepare(QApplication([]))
        for each in sys.argv[1:] or JOBS:
            do(each, Path(home))
