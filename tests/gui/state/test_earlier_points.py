"""The cursor is sent to a point of an answer that a new one has replaced, as when a drag is given up."""

import pytest

from locuslab.gui.state.cursor import Cursor
from locuslab.plugin import Drive
from support.pointer import until


def test_the_cursor_goes_back_on_the_new_curves(open_window):
    session = open_window("logarithm").session
    session.edit({"swing": 75}, "Change")
    session.begin_drag("Turn")
    variable, value = next(iter(session.cursor.values.items()))
    session.drive(Drive(variable, value + 0.05))
    until(lambda: session.up_to_date and not session.busy)
    session.end_drag(keep=False)
    cursor = session.cursor
    again = session.shown.result.branches[cursor.branch].at_length(cursor.arc)
    assert cursor["joints.B"] == pytest.approx(again["joints.B"])


def test_a_cursor_that_has_left_the_curves_has_nowhere_to_go_back_to(linkage):
    assert Cursor().nearest(linkage.session.shown, linkage.session.cursor) is None


def test_a_point_of_a_replaced_answer_is_found_on_its_own_branch(linkage):
    session = linkage.session
    wanted = session.shown.result.branches[1].at_length(0.3)
    session.go_to_earlier(wanted, None)
    assert session.cursor.branch == 1
    assert session.cursor.place == pytest.approx(wanted.place, abs=1e-3)
