"""Take the manual's screenshots from the real window, on a screen of at least 1400×880."""

import os
import tempfile
import time
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from locuslab.gui.application import prepare
from locuslab.gui.files import open_document
from locuslab.gui.preferences import Preferences
from locuslab.gui.window import Window

IMAGES = Path(__file__).parent / "images"


def shoot(example: str, theme: str, name: str) -> None:
    preferences = Preferences()
    preferences.set("theme", theme)
    window = Window(open_document(example), preferences)
    window.show()
    window.viewport.show_regions(True)
    window.commands.unresolved.setChecked(True)
    while window.session.busy:
        QApplication.processEvents()
        time.sleep(0.01)  # QTest.qWait would hold the GIL, and starve the solver
    QTest.qWait(600)  # the picture is smoothed once it is at rest
    window.grab().save(str(IMAGES / f"{name}.png"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["LOCUSLAB_HOME"]:
        prepare(QApplication([]))
        shoot("ellipsoid-cylinder", "light", "surfaces")
        shoot("double-rocker", "dark", "fourbar")
        shoot("pitchfork", "light", "equations")
