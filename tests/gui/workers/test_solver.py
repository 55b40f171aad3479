"""From a request to its answers, on real threads. These tests need no window."""

import pytest

from locuslab import load
from locuslab.engine import Cancelled
from locuslab.gui.state.solve import SolveState
from locuslab.gui.workers.requests import PoseSource
from locuslab.gui.workers.solver import Solver
from locuslab.jobs import Runner
from support.mailbox import Mailbox


@pytest.fixture
def solving():
    """Make requests for these lengths of a ground link, and return the answers and the ends."""
    mailbox, answers, ends, state = Mailbox(), [], {}, SolveState()
    solver = Solver(
        lambda name: Runner(name, mailbox.put),
        answers.append,
        lambda request, error: ends.update({request.number: error}),
    )

    def solving(grounds):
        study = load("crank-rocker")
        requests = [state.request(study.replace({"ground": each}), PoseSource.STUDY) for each in grounds]
        for request in requests:
            solver.request(request)
        mailbox.until(lambda: len(ends) == len(requests))
        return requests, answers, ends

    yield solving
    solver.close()


def test_a_trace_comes_first_and_then_the_search(solving):
    [request], answers, ends = solving([4])
    assert [(each.presentation.result.searched, len(each.presentation.result.branches)) for each in answers] == [
        (False, 1),
        (True, 2),
    ]
    assert ends == {request.number: None}


def test_of_many_requests_the_last_is_solved_and_each_one_ends(solving):
    requests, answers, ends = solving([4 + step / 100 for step in range(30)])
    assert ends[requests[-1].number] is None
    assert all(end is None or isinstance(end, Cancelled) for end in ends.values())
    assert any(each.request.number == requests[-1].number and each.presentation.result.searched for each in answers)
