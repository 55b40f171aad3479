"""Drive the real window as a person would. Events enter through its QWindow, so Qt itself routes them."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

LEFT, RIGHT, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.KeyboardModifier.NoModifier


def until(condition, seconds=30):
    """The time allowed only stops a hang."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents, 10)
        time.sleep(0.001)


def settle(window):
    QApplication.processEvents()
    until(lambda: not (window.session.busy or window.session.jobs.tasks))
    QApplication.processEvents()


def run(window, action):
    """Choose an action, and wait for the job and the solve that it starts."""
    action.trigger()
    settle(window)


def complaint(window):
    """Close the one message that is open, and return its text."""
    [box] = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    box.close()
    return box.text()


def _target(widget, pixel):
    place = widget.rect().center() if pixel is None else QPoint(round(pixel[0]), round(pixel[1]))
    return widget.window().windowHandle(), widget.mapTo(widget.window(), place)


def move(widget, pixel):
    QTest.mouseMove(*_target(widget, pixel))


def press(widget, pixel=None, button=LEFT, keys=PLAIN):
    handle, place = _target(widget, pixel)
    QTest.mouseMove(handle, place)
    QTest.mousePress(handle, button, keys, place)


def release(widget, pixel=None, button=LEFT, keys=PLAIN):
    handle, place = _target(widget, pixel)
    QTest.mouseRelease(handle, button, keys, place)


def click(widget, pixel=None, button=LEFT):
    press(widget, pixel, button)
    release(widget, pixel, button)


def wheel(widget, pixel, notches):
    handle, place = _target(widget, pixel)
    QTest.wheelEvent(handle, place, QPoint(0, 120 * notches))
    QApplication.processEvents()


def drag(window, widget, start, end, steps=6, button=LEFT, let_go=True):
    press(widget, start, button)
    for pixel in np.linspace(start, end, steps + 1)[1:]:
        move(widget, pixel)
        settle(window)
    if let_go:
        release(widget, end, button)
        settle(window)


def key(window, name, keys=PLAIN):
    QTest.keyClick(window.windowHandle(), name, keys)


def pixel_of(window, place):
    return window.viewport.camera.project(place)[0, :2]


def handle_pixel(window, name):
    return pixel_of(window, next(handle for handle in window.viewport.handles if handle.name == name).position)


def reveal(window, widget):
    """Unfold the form's section that holds a widget, and scroll to it."""
    for field in window.form.fields:
        if widget in field.widgets:
            window.form.reveal(field.entry.path, field.entry.switch)
    QApplication.processEvents()


def type_into(window, line, text, enter=True):
    reveal(window, line)
    click(line)
    line.selectAll()
    QTest.keyClicks(line, text)
    if enter:
        QTest.keyClick(line, Qt.Key.Key_Return)
    settle(window)


def choose(window, choices, text):
    """Open a drop-down list with the pointer, and pick an item."""
    reveal(window, choices)
    click(choices)
    view = choices.view()
    until(view.isVisible)
    view.setCurrentIndex(choices.model().index(choices.findText(text), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    assert not view.isVisible()
    window.activateWindow()
    settle(window)


def pick(window, picker, words, tick=False):
    """Open a plot's list of quantities, search for one, and click it or its check box."""
    click(picker)
    popup = picker.list
    until(popup.isVisible)
    QTest.keyClicks(popup.search, words)
    box = popup.tree.visualItemRect(next(item for option, item in popup.rows if option.words == words))
    click(popup.tree.viewport(), (box.left() + (10 if tick else 60), box.center().y()))
    assert popup.isVisible() == tick
    popup.close()
    window.activateWindow()
    settle(window)


def in_menu(window, menu, *texts):
    """Click an entry of an open menu, through any submenus."""
    for text in texts:
        until(menu.isVisible)
        action = next(action for action in menu.actions() if action.text().replace("&", "") == text)
        click(menu, menu.actionGeometry(action).center().toTuple())
        menu = action.menu()
    window.activateWindow()
    until(window.isActiveWindow)
    settle(window)


def point_at(window, pixel):
    """Rest the pointer in the viewport, and return the words beside it."""
    viewport = window.viewport
    move(viewport, np.add(pixel, (60, 60)))
    viewport.selection.pointed = None
    move(viewport, pixel)
    until(lambda: viewport.selection.pointed)
    return viewport.pointer_words


def pixels_in(widget, colour):
    """How many of the widget's pixels have a colour."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
    return int((np.abs(pixels - QColor(colour).getRgb()[:3]).max(axis=1) < 16).sum())


def notices(window):
    return " ".join(notice.text for notice in window.viewport_panel.notices.notices)


def double_click(widget, pixel):
    handle, place = _target(widget, pixel)
    QTest.mouseMove(handle, place)
    QTest.mouseDClick(handle, LEFT, PLAIN, place)


def label_pixel(window, name):
    window.viewport.repaint()
    return np.array(window.viewport.picture.labels[name].center().toTuple())


def use(window, tool, start, end=None):
    """Choose a tool by its button, and click or stroke with it. The places are in the world."""
    toolbox = window.viewport_panel.toolbox
    button = toolbox.buttons[tool]
    if button.text() == tool:
        click(button)
    else:  # its menu runs a loop of its own, so the entry is clicked from within that
        menu = button.menu()

        def pick_entry():
            click(menu, menu.actionGeometry(toolbox.choices[tool]).center().toTuple())

        menu.aboutToShow.connect(lambda: QTimer.singleShot(0, pick_entry), Qt.ConnectionType.SingleShotConnection)
        click(button, (button.width() - 6, button.height() / 2))
        until(lambda: not menu.isVisible())
        window.activateWindow()
        until(window.isActiveWindow)
    assert (window.viewport.sketcher.tool.name if window.viewport.sketcher.tool else "Move") == tool
    if start is not None:
        drag(window, window.viewport, pixel_of(window, start), pixel_of(window, start if end is None else end), steps=2)


def answer_prompt(window, text):
    prompt = window.viewport.prompt
    assert prompt.isVisible()
    QTest.keyClicks(prompt.line, text)
    QTest.keyClick(prompt.line, Qt.Key.Key_Return)
    settle(window)
