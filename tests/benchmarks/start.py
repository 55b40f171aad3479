"""Starting the app, beside a bare PySide6 and pyqtgraph window (target: a warm start in twice its time)."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 9
REPORT = """
import os, sys, time

def watch(conditions):
    from PySide6.QtCore import QTimer
    def poll():
        if conditions[0]():
            print(time.time(), flush=True)
            conditions.pop(0)
        if conditions:
            return QTimer.singleShot(5, poll)
        import psutil
        print(psutil.Process().memory_info().rss / 1e6, flush=True)
        os._exit(0)
    QTimer.singleShot(0, poll)
"""

# The window is hooked just after the command imports it, so that all is imported in its usual order.
APP = """
import builtins, sys
from locuslab import cli

def import_and_hook(*arguments, plain=builtins.__import__, **named):
    module = plain(*arguments, **named)
    if Window := getattr(sys.modules.get("locuslab.gui.shell.window"), "Window", None):
        builtins.__import__ = plain
        if "show" not in vars(Window):
            def show_and_watch(window, show=Window.show):
                show(window)
                watch([window.windowHandle().isExposed, lambda: window.session.shown, lambda: not window.session.busy])
            Window.show = show_and_watch
    return module
builtins.__import__ = import_and_hook
cli.main([])
"""

BARE = """
import pyqtgraph
from PySide6.QtWidgets import QApplication
application = QApplication([])
plot = pyqtgraph.plot([0, 1])
watch([plot.windowHandle().isExposed])
application.exec()
"""


def moments(program, **environment):
    """Seconds, and last the resident megabytes. Python keeps its bytecode, as it does unless it is told not to."""
    environment = os.environ | environment | {"PYTHONDONTWRITEBYTECODE": ""}
    began = time.time()
    done = subprocess.run([sys.executable, "-c", REPORT + program], env=environment, capture_output=True, check=True)
    *times, memory = map(float, done.stdout.split())
    return [*(moment - began for moment in times), memory]


def report(name, window, curve, proof, memory):
    print(f"  {name:14} window {window:.2f} s   first curve {curve:.2f} s   proved {proof:.2f} s   {memory:.0f} MB")


def main():
    with tempfile.TemporaryDirectory() as cache:
        report("first start", *moments(APP, LOCUSLAB_CACHE=cache))
        turns = [moments(APP, LOCUSLAB_CACHE=cache) + moments(BARE) for _ in range(ROUNDS)]
    *ours, bare, memory = map(statistics.median, zip(*turns))
    report("later starts", *ours)
    print(f"  bare window    {bare:.2f} s   {memory:.0f} MB   the first curve takes {ours[1] / bare:.2f} times")
