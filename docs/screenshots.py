"""Take the manual's screenshots from the real window, on a screen of at least 1400×880."""

import math
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from locuslab import load
from locuslab.gui.dialogs.plugins import PluginsDialog
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.document import Document
from locuslab.gui.state.preferences import Preferences

IMAGES = Path(__file__).parent / "images"


def shoot(example: str, theme: str, name: str, **changes: object) -> None:
    preferences = Preferences()
    preferences.set("theme", theme)
    window = Window(Document(load(example).replace(changes)), preferences)
    window.show()
    window.viewport.show_regions(name == "equations")
    window.commands.unresolved.setChecked(name == "equations")
    while window.session.busy or window.marking.busy:
        QApplication.processEvents()
        time.sleep(0.01)  # QTest.qWait would hold the GIL, and starve the solver
    QTest.qWait(600)  # the picture is smoothed once it is at rest
    window.grab().save(str(IMAGES / f"{name}.png"))
    window.close()


def shoot_plugins() -> None:
    window = Window(Document(load("crank-rocker")), Preferences())
    window.commands.plugins.trigger()
    QTest.qWait(600)
    window.findChild(PluginsDialog).grab().save(str(IMAGES / "plugins.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LOCUSLAB_HOME"]:
        prepare(QApplication([]))
        shoot("ellipsoid-cylinder", "light", "surfaces")
        shoot("double-rocker", "dark", "fourbar")
        shoot("stephenson-3", "light", "linkage", arrows="velocity", assemblies=True, tolerance=0.3)
        shoot("calibration", "light", "calibration", simulate={}, machine={"input": 12.1, "coupler": 34.8})
        shoot("boom", "light", "multibody")
        shoot("pitchfork", "light", "equations")
        shoot("torus-plane", "light", "window", **{"b.rotation.x": math.degrees(math.asin(0.4))})
        shoot("light-aircraft", "light", "trim")
        shoot("cutter", "light", "envelope")
        shoot("six-axis-arm", "dark", "arm")
        shoot_plugins()
