"""What a user does in the window, for the scripts that take the manual's pictures."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from locuslab.gui.shell.window import Window

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import pointer

IMAGES = Path(__file__).parent / "images"
Place = Sequence[float]


def rest(window: Window) -> None:
    """Wait for the answer, for the sliders' marks, and for the smooth picture that is drawn at rest."""
    pointer.settle(window)
    pointer.until(lambda: not window.slider_marks.busy)
    deadline = time.monotonic() + 0.6
    pointer.until(lambda: time.monotonic() > deadline)


def image_of(widget: QWidget) -> Image.Image:
    grabbed = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return Image.frombytes("RGBX", (grabbed.width(), grabbed.height()), bytes(grabbed.constBits())).convert("RGB")


def save(widget: QWidget, name: str) -> None:
    """Save a widget's picture in 256 colours, which keeps the file small."""
    image_of(widget).quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


def press_button(window: Window, text: str) -> None:
    """Click the button of the tool bar that has this text."""
    bar = window.menus.tool_bar
    pointer.click(bar.widgetForAction(next(action for action in bar.actions() if action.iconText() == text)))


def when_open(find: Callable[[], QWidget | None], act: Callable[[QWidget], None]) -> None:
    """Act on a dialog or a menu once it opens. The click that opens one does not return until it has closed."""

    def look() -> None:
        if widget := find():
            act(widget)
        else:
            QTimer.singleShot(50, look)

    QTimer.singleShot(50, look)


def name_file(path: Path) -> None:
    """Paste a path into the next file dialog. If it is typed, a list of completions may take the Enter."""

    def enter(dialog: QWidget) -> None:
        line = dialog.focusWidget()
        print(f"\n{dialog.windowTitle()} suggests {line.text()}")
        line.setText(str(path))
        QTest.keyClick(line, Qt.Key.Key_Return)

    when_open(QApplication.activeModalWidget, enter)


def choose_in_menu(text: str) -> None:
    """Click the entry with this text in the next menu."""

    def choose(menu: QWidget) -> None:
        entry = next(action for action in menu.actions() if action.text() == text)
        pointer.click(menu, menu.actionGeometry(entry).center().toTuple())

    when_open(QApplication.activePopupWidget, choose)


def activate(widget: QWidget) -> None:
    widget.activateWindow()
    pointer.until(widget.isActiveWindow)


def click_row(window: Window, title: str, chosen: Callable[[Sequence[Any]], bool]) -> None:
    """Click the first row of a table whose cells are `chosen`."""
    view = window.tables.views[title]
    row = next(number for number, row in enumerate(view.rows.table.rows) if chosen(row.cells))
    pointer.click(view.viewport(), view.visualRect(view.rows.index(row, 1)).center().toTuple())


def new(window: Window, *entries: str) -> None:
    """Click New in the tool bar, and then these entries."""

    def walk(menu: QMenu) -> None:
        for text in entries:
            pointer.until(menu.isVisible)
            action = next(action for action in menu.actions() if action.text() == text)
            pointer.click(menu, menu.actionGeometry(action).center().toTuple())
            menu = action.menu()

    activate(window)
    when_open(QApplication.activePopupWidget, walk)
    press_button(window, "New")
    rest(window)
    activate(window)


def fill(window: Window, texts: dict[str, str]) -> None:
    """Type into the form's fields, which are given by their paths."""
    for path, text in texts.items():
        pointer.type_into(window, window.form.field(path).line, text)


def tick(window: Window, box: QWidget | str) -> None:
    """Click a check box, or the switch of the optional setting with this path."""
    box = window.form.field(box, switch=True).box if isinstance(box, str) else box
    pointer.reveal(window, box)
    pointer.click(box, (8, box.height() / 2))
    pointer.settle(window)


def draw(window: Window, tool: str, places: Sequence[Place]) -> None:
    pointer.use(window, tool, None)
    pixels = [pointer.pixel_of(window, place) for place in places]
    pointer.press(window.viewport, pixels[0])
    for pixel in pixels[1:]:
        pointer.move(window.viewport, pixel)
    pointer.release(window.viewport, pixels[-1])
    pointer.settle(window)


def zoom_out_to(window: Window, *places: Place) -> None:
    """Turn the wheel until these places are in view."""
    viewport = window.viewport
    room = viewport.rect().adjusted(30, 30, -30, -30)
    while not all(room.contains(*map(int, pointer.pixel_of(window, place))) for place in places):
        pointer.wheel(viewport, room.center().toTuple(), -1)


def measure(window: Window, text: str) -> None:
    press_button(window, "Measure")
    pointer.type_into(window, window.focusWidget(), text)


def explore(window: Window, entry: str) -> None:
    """Click an entry of the Explore menu."""
    bar = window.menuBar()
    title = next(action for action in bar.actions() if action.text() == "E&xplore")
    pointer.click(bar, bar.actionGeometry(title).center().toTuple())
    pointer.in_menu(window, title.menu(), entry)
    rest(window)


def export(window: Window, entry: str, path: Path, button: QWidget | None = None) -> None:
    """Choose an entry of the Export menu, or of a button's menu, and wait for the file."""
    choose_in_menu(entry)
    name_file(path)
    pointer.click(button) if button else press_button(window, "Export")
    pointer.until(lambda: path.exists() and not window.exporting.unfinished)
    activate(window)


def optimise(
    window: Window, bounds: dict[str, tuple[int, int]], goal: tuple[str, str], *conditions: tuple[str, str, int]
) -> None:
    """Fill in the Optimise page, run it, and print what it found."""
    explore(window, "Optimise")
    page = window.explorer.pages[1]
    for number, (name, (low, high)) in enumerate(bounds.items()):
        if number:
            pointer.click(page.settings.adder)
            rest(window)
        line = page.settings.lines[-1]
        pointer.choose(window, line.setting, name)
        pointer.type_into(window, line.low, str(low), enter=False)
        pointer.type_into(window, line.high, str(high), enter=False)
    pointer.choose(window, page.goal.score, goal[0])
    pointer.choose(window, page.goal.relation, goal[1])
    for name, relation, value in conditions:
        pointer.click(page.conditions.adder)
        rest(window)
        line = page.conditions.lines[-1]
        pointer.choose(window, line.score, name)
        pointer.choose(window, line.relation, relation)
        pointer.type_into(window, line.value, str(value), enter=False)
    pointer.click(page.run)
    pointer.until(lambda: not page.busy, 120)
    rest(window)
    print(page.verdict.text(), *(row.cells for row in page.table.rows.table.rows), sep="\n    ")
