import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QMessageBox

from locuslab import Study
from locuslab.gui.io.opening import opening
from locuslab.gui.shell.application import prepare
from locuslab.gui.shell.window import Window
from locuslab.gui.state.document import Document
from locuslab.gui.state.preferences import Preferences
from support import pointer


@pytest.fixture(scope="session")
def application(qapp):
    prepare(qapp)
    return qapp


@pytest.fixture
def open_window(application, qtbot):
    """Open the real window on a study, a file or an example. An exception in any Qt callback fails the test."""
    windows = []

    def open_window(source, wait=True):
        window = Window(Document(source) if isinstance(source, Study) else opening(source).run(), Preferences())
        windows.append(window)
        with qtbot.waitExposed(window):
            window.show()
        window.activateWindow()
        pointer.until(window.isActiveWindow)
        if wait:
            pointer.settle(window)
        return window

    yield open_window
    for window in windows:
        for dialog in window.findChildren(QDialog):
            dialog.close()
        window.exporting.unfinished = []
        window.files.may_discard = lambda *question: True
        if window.isVisible():
            window.close()
        window.deleteLater()


@pytest.fixture
def pair(open_window):
    return open_window("ellipsoid-cylinder")


@pytest.fixture
def linkage(open_window):
    return open_window("crank-rocker")


@pytest.fixture
def reply(application):
    """Queue answers to the dialogs that will open: a message's button, or a file dialog's path."""
    answers, timer = [], QTimer(interval=10)

    def answer():
        dialog = QApplication.activeModalWidget()
        if not (dialog and answers):
            return
        words = str(answers.pop(0))
        if isinstance(dialog, QMessageBox):
            named = [button for button in dialog.buttons() if words in button.text().replace("&", "")]
            QTimer.singleShot(0, named[0].click if named else dialog.reject)
            assert named, f"no button says {words}"
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(words)
            QTimer.singleShot(0, dialog.accept)
        else:
            enter = dialog.focusWidget().setText if dialog.focusWidget() else dialog.selectFile
            enter(words)
            QTimer.singleShot(0, dialog.accept)

    timer.timeout.connect(answer)
    timer.start()
    yield lambda *words: answers.extend(words)
    timer.stop()
    assert not answers, "a dialog was expected"
