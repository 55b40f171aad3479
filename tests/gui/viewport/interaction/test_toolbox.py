"""The bar of sketching tools."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid, ownedByPython


def test_qt_alone_deletes_a_replaced_button(open_window):
    """Were it Python's too, and freed on another thread, it would be deleted twice."""
    toolbox = open_window("stephenson-3").viewport_panel.toolbox
    old, count = {*toolbox.buttons.values()}, len(QApplication.allWidgets())
    toolbox.rebuild()
    assert old
    assert not any(isValid(button) and ownedByPython(button) for button in old)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(QApplication.allWidgets()) <= count
