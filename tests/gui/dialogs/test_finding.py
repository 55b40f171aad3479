"""Finding a command in the palette, and an example in the gallery."""

import itertools

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from locuslab.study import examples
from support import pointer


def test_the_palette_reaches_every_action_and_runs_the_one_that_is_typed(open_window):
    window = open_window("jansen")
    palette = window.command_palette
    pointer.click(window.menuBar().cornerWidget())
    listed = {option.key for option, _ in palette.rows}
    own = [each for each in vars(window.commands).values() if isinstance(each, QAction)]
    assert {*own, *window.viewport_panel.toolbox.choices.values(), *window.menus.own.actions.values()} <= listed
    QTest.keyClicks(palette.search, "theme dark")
    QTest.keyClick(palette.search, Qt.Key.Key_Return)
    assert (window.theme.name, palette.isVisible()) == ("dark", False)


def test_every_tool_shows_its_name_in_a_small_window(open_window):
    for name in ("jansen", "crank-rocker", "calibration"):
        window = open_window(name)
        window.resize(1280, 720)
        pointer.until(lambda window=window: window.width() == 1280)
        pointer.settle(window)
        for bar in (window.viewport_panel.toolbox, window.menus.tool_bar):
            buttons = [bar.widgetForAction(action) for action in bar.actions() if action.isVisible()]
            for button in (each for each in buttons if isinstance(each, QToolButton)):
                assert button.isVisible()
                assert button.width() > button.fontMetrics().horizontalAdvance(button.text().replace("&", "")) + 16


def test_the_gallery_is_searched_and_no_title_is_clipped_and_no_card_overlaps(linkage):
    linkage.commands.gallery.trigger()
    gallery = linkage.gallery
    pointer.until(lambda: len(gallery.cards) == len(examples()))
    gallery.stop_solving()
    gallery.resize(800, 500)
    pointer.until(lambda: max(card.geometry().right() for card in gallery.cards.values()) < 600)
    cards = gallery.cards.values()
    assert not any(one.geometry().intersects(other.geometry()) for one, other in itertools.combinations(cards, 2))
    assert all(card.title.text().replace("\n", " ") == card.accessibleName() for card in cards)
    assert all(card.title.height() >= card.title.heightForWidth(card.title.width()) for card in cards)
    QTest.keyClicks(gallery.search, "JANSEN leg")
    assert [name for name, card in gallery.cards.items() if card.isVisible()] == ["jansen"]
    QTest.keyClick(gallery.search, Qt.Key.Key_Return)
    pointer.until(lambda: linkage.session.document.example == "jansen")
