"""Answers come late and out of order. These tests need no window."""

import pytest

from locuslab import load, solve
from locuslab.engine import Cancelled
from locuslab.errors import StudyError
from locuslab.gui.state.solve import SolveState
from locuslab.gui.workers.requests import Answer, PoseSource
from locuslab.jobs import Abandoned
from locuslab.study.presentation import present


def ask(state, ground=4, source=PoseSource.STUDY):
    return state.request(load("crank-rocker").replace({"ground": ground}), source)


def answer(request, search=True):
    return Answer(request, present(request.study, solve(request.study, search)))


@pytest.fixture
def state():
    return SolveState()


def test_an_older_answer_is_shown_but_is_not_up_to_date(state):
    first, second = ask(state, 4), ask(state, 4.1)
    assert state.accept(answer(first)).shown.study is first.study
    assert not state.up_to_date
    state.end(first)
    assert state.busy
    state.accept(answer(second))
    state.end(second)
    assert state.up_to_date
    assert not state.busy


def test_an_answer_never_replaces_a_newer_one(state):
    first, second = ask(state, 4), ask(state, 4.1)
    state.accept(answer(second, search=False))
    assert state.accept(answer(first)) is None
    state.end(first, StudyError("too late to matter"))
    assert state.shown.study is second.study
    assert state.trouble is None


def test_an_answer_for_a_closed_document_is_dropped(state):
    request, reopened = ask(state), SolveState()
    assert reopened.accept(answer(request)) is None
    assert reopened.shown is None


def test_cancel_keeps_the_present_study_s_curves_and_no_others(state):
    request = ask(state)
    state.accept(answer(request, search=False))
    state.cancel()
    assert state.up_to_date
    assert state.accept(answer(request)) is None
    ask(state, 4.1)
    state.cancel()
    assert state.shown is None
    assert state.trouble.cancelled


def test_a_failed_search_leaves_the_traced_curves(state):
    request = ask(state)
    state.accept(answer(request, search=False))
    state.end(request, StudyError("too many points"))
    assert state.up_to_date
    assert "too many points" in state.side_trouble


def test_a_failed_trace_takes_the_old_curves_away(state):
    state.accept(answer(ask(state)))
    state.end(ask(state, 4.1), ZeroDivisionError("oops"))
    assert state.shown is None
    assert "oops" in state.trouble.message
    assert not state.busy


def test_a_superseded_request_ends_silently_unless_a_plugin_hung(state):
    first, _ = ask(state), ask(state, 4.1)
    state.end(first, Cancelled())
    assert (state.busy, state.trouble, state.side_trouble) == (True, None, "")
    state.end(first, Abandoned("orbits"))
    assert "'orbits'" in state.side_trouble


def test_only_the_first_answer_for_a_stated_pose_sets_the_cursor(state):
    assert state.accept(answer(ask(state))).sets_pose
    assert not state.accept(answer(ask(state, 4.1, PoseSource.CURSOR))).sets_pose
    stated = ask(state, 4.2)
    assert not state.pose_is_current
    assert state.accept(answer(stated)).sets_pose


def test_a_proved_answer_is_not_searched_harder(state):
    request = ask(state)
    state.accept(answer(request))
    state.end(request)
    assert state.shown.result.coverage == "proved"
    assert state.request_harder() is None
