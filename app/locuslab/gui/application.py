"""Start the window, and see that no exception ends it."""

import os
import signal
import sys
import threading
import traceback
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from locuslab.host import registry

from .files import first_document, open_document
from .lane import THREAD_NAME
from .preferences import Preferences
from .widgets import complain
from .window import Window


def prepare(application: QApplication) -> None:
    application.setApplicationName("LocusLab")
    application.setStyle("Fusion")  # the one style that takes a palette on every platform


def run(source: str | None) -> int:
    """Open a study, or else the last one, and return when the window is closed. Raises `StudyError`."""
    application = QApplication(sys.argv[:1])
    prepare(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    preferences = Preferences()
    document, trouble = (open_document(source), "") if source else first_document(preferences)
    window = Window(document, preferences)

    def show_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        if not window.findChildren(QMessageBox):  # a fault in painting would otherwise open them without end
            complain(
                window,
                f"Something went wrong: {error!r}\n\nYour study is unharmed.",
                "".join(traceback.format_exception(error)),
            )

    def greet() -> None:
        window.files.offer_recovery()
        failures = [f"The plugin '{name}' could not be loaded. {why}" for name, why in registry().failures.items()]
        if messages := [*filter(None, [trouble]), *failures]:
            complain(window, "\n\n".join(messages))

    sys.excepthook = show_exception
    window.show()
    QTimer.singleShot(0, window, greet)
    status = application.exec()
    for thread in threading.enumerate():
        if thread.name in (THREAD_NAME, "gallery"):
            thread.join(0.2)
            if thread.is_alive():  # it is compiling, or stuck in a plugin, and may crash an orderly exit
                sys.stdout.flush()
                os._exit(status)
    return status
