"""Where the cursor goes. These tests need no window."""

import math

import pytest

from locuslab import Study, load, solve
from locuslab.gui.state.cursor import Cursor
from locuslab.gui.state.solve import Arrival
from locuslab.plugin import Drive
from locuslab.study.presentation import present
from support.samples import Kepler


def shown_of(study, search=True):
    return present(study, solve(study, search))


def cursor_on(shown):
    cursor = Cursor()
    cursor.follow(Arrival(shown, None, same_study=False, sets_pose=True))
    return cursor


def test_it_starts_in_the_study_s_pose_with_the_linkage_drawn():
    cursor = cursor_on(shown := shown_of(load("crank-rocker")))
    assert cursor.point is shown.seed
    assert cursor.items
    assert not cursor.moved


def test_it_stays_put_when_the_search_adds_a_circuit():
    study = load("crank-rocker")
    cursor = cursor_on(traced := shown_of(study, search=False))
    cursor.move_to(traced, cursor.advanced(traced, 0.3, playing=False))
    before = cursor.point
    cursor.follow(Arrival(shown_of(study), traced, same_study=True, sets_pose=False))
    assert cursor.point.values == pytest.approx(before.values)
    assert cursor.moved


def test_it_takes_the_pose_that_a_new_study_states():
    study = load("crank-rocker")
    cursor = cursor_on(first := shown_of(study))
    cursor.move_to(first, cursor.advanced(first, 0.3, playing=False))
    second = shown_of(study.replace({"start": 200}))
    cursor.follow(Arrival(second, first, same_study=False, sets_pose=True))
    assert math.degrees(cursor.point["input"]) % 360 == pytest.approx(200)
    assert not cursor.moved


def test_a_drive_stops_at_the_end_of_an_open_branch(install):
    install(Kepler())
    cursor = cursor_on(shown := shown_of(Study.new("kepler")))
    assert cursor.driven(shown, Drive("mean", 2))["mean"] == pytest.approx(2)
    assert cursor.driven(shown, Drive("mean", 50))["eccentric"] == pytest.approx(7)


@pytest.mark.parametrize("playing, heading", [(True, -1), (False, 1)])
def test_only_playing_turns_round_at_an_end(install, playing, heading):
    install(Kepler())
    cursor = cursor_on(shown := shown_of(Study.new("kepler")))
    cursor.advanced(shown, 0.7, playing)
    assert cursor.heading == heading
