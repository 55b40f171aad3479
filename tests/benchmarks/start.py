"""Starting the app, beside a bare PySide6 and pyqtgraph window (target: the first curve within 30 s)."""

import os
import subprocess
import sys
import tempfile
import time

REPORT = """
import os, sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

def watch(conditions):
    def poll():
        if conditions[0]():
            print(time.time(), flush=True)
            conditions.pop(0)
        QTimer.singleShot(10, poll) if conditions else os._exit(0)
    QTimer.singleShot(0, poll)
"""

APP = """
from locuslab import cli
from locuslab.gui.window import Window

show = Window.show
def show_and_watch(window):
    show(window)
    watch([window.windowHandle().isExposed, lambda: window.session.shown, lambda: not window.session.busy])
Window.show = show_and_watch
cli.main([])
"""

BARE = """
import pyqtgraph
application = QApplication([])
plot = pyqtgraph.plot([0, 1])
watch([plot.windowHandle().isExposed])
application.exec()
"""


def moments(program, **environment):
    began = time.time()
    done = subprocess.run(
        [sys.executable, "-c", REPORT + program], env=os.environ | environment, capture_output=True, check=True
    )
    return [float(moment) - began for moment in done.stdout.split()]


def main():
    with tempfile.TemporaryDirectory() as cache:
        for name in ("first start", "later start"):
            window, curve, proof = moments(APP, LOCUSLAB_CACHE=cache)
            print(f"  {name:23} window {window:.1f} s   first curve {curve:.1f} s   proved {proof:.1f} s")
    print(f"  {'bare window':23} window {moments(BARE)[0]:.1f} s")
