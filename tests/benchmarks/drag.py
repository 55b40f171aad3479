"""A drag's frame, beside a bare repaint of the same window (target: at most 1.5 times).

A drag's frame runs from the mouse event until the edit is traced and searched, and all that it changed is
painted. For the larger linkages it does not wait for the search, which runs beside the drag. A bare repaint
paints every widget, the 3D picture included, with nothing changed.
"""

import statistics
import time

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

import locuslab
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.document import Document
from locuslab.gui.state.preferences import Preferences
from support import pointer
from support.samples import walker

FRAMES = 120


def compare(name, study, handle=None, proves=True, slider=None):
    window = Window(Document(study), Preferences())
    window.show()
    QTest.qWaitForWindowExposed(window)
    pointer.settle(window)
    viewport = window.viewport
    if slider:
        pointer.reveal(window, held := window.form.reveal(slider).slider)
    else:
        held = viewport
    start = np.array([held.knob_x, held.height() / 2]) if slider else pointer.handle_pixel(window, handle)
    pointer.press(held, start)
    dragged, bare = [], []
    for frame in range(FRAMES):
        before, began = window.session.study, time.perf_counter()
        pointer.move(held, start + np.array([4 + 2 * abs(frame % 20 - 10), 0]))
        while window.session.busy if proves else not window.session.up_to_date:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        if window.session.study == before:  # it has lined up with a joint, and stays there
            continue
        dragged.append(time.perf_counter() - began)
        assert window.session.up_to_date
        viewport.picture.forget()
        widgets = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
        began = time.perf_counter()
        for widget in widgets:  # window.repaint() would skip the opaque ones, among them the viewport
            QWidget.update(widget)
        QApplication.processEvents()
        bare.append(time.perf_counter() - began)
    window.session.end_drag(keep=False)
    pointer.settle(window)
    window.close()
    assert len(dragged) > FRAMES / 3
    dragged, bare = statistics.median(dragged), statistics.median(bare)
    print(
        f"  {name:23} drag {1e3 * dragged:.1f} ms   bare repaint {1e3 * bare:.1f} ms   {dragged / bare:.2f} times"
        f"   ({window.width()}×{window.height()})"
    )


def main():
    prepare(QApplication.instance() or QApplication([]))
    compare("ellipsoid-cylinder", locuslab.load("ellipsoid-cylinder"), "b.radius")
    compare("crank-rocker", locuslab.load("crank-rocker"), "B")
    compare("stephenson-3", locuslab.load("stephenson-3"), "joints.C", proves=False)
    compare("wiper, loaded", locuslab.load("wiper"), "joints.B", proves=False)
    compare("foot-path, a target", locuslab.load("foot-path"), "points.9", proves=False)
    compare("lid-hinge, a pose", locuslab.load("lid-hinge"), "poses.1", proves=False)
    compare("seven-freedoms", locuslab.load("seven-freedoms"), "joint rocker_pivot", proves=False)
    simulated = locuslab.load("calibration").replace({"simulate": {"seed": 1}})
    compare("calibration, simulated", simulated, proves=False, slider="mechanism.coupler")
    compare("freeform, a point", locuslab.load("freeform"), "a.points.2.2", proves=False)
    compare("walker, 42 joints", walker(), "joints.E0", proves=False)
