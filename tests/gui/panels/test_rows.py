"""A table's row may carry changes, which its button applies."""

import pytest
from PySide6.QtCore import Qt

from locuslab import Study
from locuslab.plugin import Row, Table
from support.pointer import click, complaint, key, settle
from support.samples import Kepler


class Planets(Kepler):
    def tables(self, result):
        rows = [Row([name, value], changes={"eccentricity": value}) for name, value in [("Mars", 0.09), ("Borisov", 3)]]
        return [Table("Orbits", ["Body", "Eccentricity"], [*rows, Row(["Sun", ""])], verb="Use")]


@pytest.fixture
def window(open_window, install):
    install(Planets())
    return open_window(Study.new("kepler"))


def click_cell(window, row, column):
    view = window.tables.views["Orbits"]
    click(view.viewport(), view.visualRect(view.model().index(row, column)).center().toTuple())


def test_only_the_button_applies_a_row_and_undo_takes_it_back(window):
    click_cell(window, 0, 1)
    click_cell(window, 2, 0)
    assert not window.session.document.modified
    click_cell(window, 0, 0)
    settle(window)
    assert window.session.study.settings.eccentricity == 0.09
    assert window.commands.undo.text() == "&Undo Use Mars"


def test_the_keyboard_reaches_the_button(window):
    click_cell(window, 0, 1)
    key(window, Qt.Key.Key_Left)
    key(window, Qt.Key.Key_Return)
    assert window.session.study.settings.eccentricity == 0.09


def test_changes_that_the_study_refuses_are_explained(window):
    click_cell(window, 1, 0)
    assert complaint(window).startswith("Use Borisov: eccentricity: must be")
    assert not window.session.document.modified


def test_a_row_of_an_outdated_answer_is_not_applied(window, monkeypatch):
    monkeypatch.setattr(window.session.solver, "request", lambda request: None)
    window.session.edit({"eccentricity": 0.5})
    click_cell(window, 0, 0)
    assert window.session.study.settings.eccentricity == 0.5
