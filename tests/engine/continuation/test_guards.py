"""What keeps a false or an endless answer from leaving the engine."""

import math
import os
import signal
import threading

import numpy as np
import pytest

from locuslab import Control
from locuslab.engine import Variable, repeats, trace
from locuslab.engine.continuation.tracer import Tracer
from locuslab.engine.kernels.layout import X
from locuslab.engine.search import branch_and_prune as search
from locuslab.engine.search.branch_and_prune import BUDGET, Search, whole_box
from locuslab.engine.search.verification import verified
from locuslab.engine.topology.network import Network
from locuslab.plugin import value_bounds
from support.samples import system

SQUARE = {"x": (-2, 2), "y": (-2, 2)}


def traced(made, seed):
    tracer = Tracer(made, Control())
    tracer.follow(np.array([seed], float))
    return tracer.pieces()[0]


@pytest.mark.parametrize("error", [(0, 1e-6), (5, 5), (math.nan, 0)])
def test_verification_cuts_a_branch_at_a_point_that_is_off_it_or_outside(error):
    piece = traced(system(lambda x, y: [x - y], **SQUARE), (0, 0))
    piece.data[20, X, :2] += error
    network, refused = verified(Network([piece], []))
    assert [len(part.data) for part in network.branches] == [20, len(piece.data) - 21]
    assert len(refused) == 1


def test_verification_judges_a_point_beside_a_pole_at_its_own_scale():
    piece = traced(system(lambda h, b: [b - 1e-14 / h], h=(0, 1), b=(0, 0.2)), (1e-12, 0.01))
    assert not verified(Network([piece], []))[1]
    piece.data[piece.places[:, 0].argmin(), X, 0] *= 1.01
    assert len(verified(Network([piece], []))[1]) == 1


def test_a_branch_that_is_no_solution_once_its_angle_is_wrapped_is_not_proved():
    made = system(lambda t, y: [y - 0.2 * t], t=Variable.angle(), y=(-2, 2))
    curves = trace(made, [(0, 0)], True)
    assert (curves.coverage, bool(curves.refused)) == ("partial", True)
    assert all(np.abs(branch["t"]).max() <= math.pi for branch in curves.branches)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda u, v: np.sin(3 * u + v) * np.exp(np.cos(u)), True),
        (lambda u, v: np.cos(u / 2) ** 2 + abs(np.sin(0.5 * u)), True),
        (lambda u, v: np.sin(u / 2) * np.cos(u / 2) + np.tan(u / 2), True),
        (lambda u, v: v * np.cos(u / 2), False),
        (lambda u, v: np.sin(u * v), False),
        (lambda u, v: np.sin(u) + np.exp(-1e12 * (u - 1) ** 2), False),
        (lambda u, v: np.sin(1.0000001 * u), False),
        (lambda u, v: (1 + np.sin(u / 2)) ** 2, False),
        (lambda u, v: 2 ** np.sin(u / 2), False),
        (lambda u, v: np.sin(1 / u), False),
    ],
)
def test_a_period_is_read_from_a_function_s_form(function, expected):
    assert repeats(function, 2, 0, math.tau) == expected


@pytest.mark.parametrize(
    ("limit", "gap"),
    [
        (lambda t: abs(t) - 1e-3, 2e-3),
        (lambda t: np.minimum(1, 1000 * abs(t) - 1), 2e-3),
        (lambda t: 1 - 2 * np.exp(-((t / 1e-3) ** 2)), 2e-3 * math.sqrt(math.log(2))),
        (lambda t: 1 - np.tanh(t / 1e-4) + np.tanh((t - 0.003) / 1e-4), 3e-3),
    ],
)
def test_a_limit_that_fails_within_one_step_cuts_the_branch(limit, gap):
    curves = trace(system(lambda x, y: [y - 0.3 * x], limits=lambda x, y: [limit(x - 0.3137)], **SQUARE), [], True)
    assert (len(curves.branches), curves.coverage) == (2, "proved")
    assert sum(branch.length for branch in curves.branches) == pytest.approx((4 - gap) * math.hypot(1, 0.3), rel=1e-9)


def spike(height, u, v):
    return height * np.exp(-1e8 * ((u - 0.313) ** 2 + (v - 0.217) ** 2))


def test_bounds_hold_a_spike_that_no_sample_would_hit():
    low, high = value_bounds(spike, 5.0, [(-1, 1), (-1, 1)])
    assert -1e-9 < low <= 0
    assert 5 <= high < 5.6


def test_the_search_keeps_no_more_boxes_than_its_limit_at_any_effort(monkeypatch):
    for name, most in {"_MOST_DEALT": 2**12, "_MOST_QUEUED": 2**15, "_MOST_NUMBERS": 2**17}.items():
        monkeypatch.setattr(search, name, most)
    made = system(lambda x, y: [(x * x + y * y - 1) * (x * x + y * y - 1 - 1e-9)], **SQUARE)
    hungry = Search(made, Control(), 1000 * BUDGET, whole_box(made))
    hungry.prune()
    assert hungry.exhausted
    assert hungry.work < BUDGET
    assert hungry.pending.size + hungry.unresolved.size + 2 * hungry.take_proved().boxes.size < 2**17 + 2**15


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_a_long_call_into_a_kernel(request):
    """If it did not, the kernel would get through all of its seeds first."""
    made = system(lambda *x: [x[k] - x[k + 1] ** 3 for k in range(39)], **{f"x{k}": (-1, 1) for k in range(40)})
    control = Control()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupt_once_under_way():
        while control.progress == 0:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_under_way, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        trace(made, np.full((20_000, 40), 0.01), control=control)
    assert control.progress < 1
