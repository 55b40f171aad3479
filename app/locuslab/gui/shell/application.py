"""Start the window, and see that no exception ends it."""

import gc
import os
import signal
import sys
import traceback
from contextlib import suppress
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from locuslab.errors import PluginError, StudyError
from locuslab.host import crashes, managing, registry
from locuslab.host.faults import third_party_source
from locuslab.host.registry import CRASHED
from locuslab.jobs import wait_for_threads
from locuslab.jobs.caching import unlock_cached_properties
from locuslab.plugin import Problem
from locuslab.plugin.extra import MissingExtra

from ..io.opening import first_document, opening
from ..state.memory import collect_at_rest, freeze_libraries, share_one_heap, use_small_pages
from ..state.preferences import Preferences
from ..widgets.controls import complain, message_box
from .window import Window

_SURVIVED_MS = 500  # after the first answer, by when that has been drawn


def prepare(application: QApplication) -> None:
    """Give the application its name, its widget style and its heap, and ready it for threads."""
    unlock_cached_properties()
    share_one_heap()
    use_small_pages()
    application.setApplicationName("LocusLab")
    application.setDesktopFileName("locuslab_locuslab")  # as the installer names it
    application.setStyle("Fusion")  # the one style that takes a palette on every platform


def _ask_about_crashes() -> None:
    for plugin in [plugin for plugin in registry().plugins if plugin.state == CRASHED]:
        text = f"LocusLab ended while the plugin '{plugin.name}' was starting. Go on without it?"
        text += "\n\nThe Plugins menu can enable it again."
        box = message_box(None, QMessageBox.Icon.Warning, text)
        without = box.addButton("Go On Without It", QMessageBox.ButtonRole.AcceptRole)
        again = box.addButton("Try It Again", QMessageBox.ButtonRole.DestructiveRole)
        box.setDefaultButton(without)
        box.setEscapeButton(without)
        box.exec()
        with suppress(OSError, PluginError):  # then it stays left out
            managing.set_enabled(plugin, box.clickedButton() is again)
        registry().reload()


def run(source: str | None) -> int:
    """Open a study, or else the last one, and return when the window is closed. Raises `StudyError`."""
    application = QApplication(sys.argv[:1])
    prepare(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    preferences = Preferences()
    _ask_about_crashes()
    watches = []

    def watch(problem: Problem) -> None:
        """Opening the study runs its plugin, which could otherwise end every start."""
        if plugin := third_party_source(problem):
            watches.append(crashes.Watch(plugin))

    def end_watches() -> None:
        for each in watches:
            each.end()

    registry().on_use = watch
    waiting = None
    try:
        document, trouble = (opening(source).run(), "") if source else first_document(preferences)
    except MissingExtra:  # the window offers to install that
        (document, trouble), waiting = first_document(preferences), source
    except (StudyError, PluginError):
        end_watches()
        raise
    finally:
        registry().on_use = None
    is_first_start = not (source or preferences.get("welcomed", False))
    window = Window(document, preferences)
    if is_first_start:
        preferences.set("welcomed", True)
        window.show_welcome()
    window.session.solve_ended.connect(lambda: QTimer.singleShot(_SURVIVED_MS, window, end_watches))

    def show_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        if not window.findChildren(QMessageBox):  # a fault in painting would otherwise open them without end
            complain(
                window,
                f"Something went wrong: {error!r}\n\nYour study is unharmed.",
                "".join(traceback.format_exception(error)),
            )

    def greet() -> None:
        freeze_libraries()
        gc.enable()
        collect_at_rest(window.session)
        window.files.offer_recovery()
        window.files.open(waiting) if waiting else window.files.ask_questions()
        failures = [f"The plugin '{name}' could not be loaded. {why}" for name, why in registry().failures.items()]
        if messages := [*filter(None, [trouble]), *failures]:
            complain(window, "\n\n".join(messages))

    sys.excepthook = show_exception
    window.show()
    QTimer.singleShot(0, window, greet)
    status = application.exec()
    end_watches()
    if not wait_for_threads():  # one is compiling or stuck in a plugin, and may crash an orderly exit
        sys.stdout.flush()
        os._exit(status)
    return status
