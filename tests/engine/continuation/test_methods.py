"""One problem across every method."""

import math

import numpy as np
import pytest

import locuslab
from locuslab import StudyError
from locuslab.engine import METHODS, Method, Variable, trace
from support.samples import greatest_turn, system

SQUARE = {"x": (-2, 2), "y": (-2, 2)}


@pytest.fixture(params=METHODS)
def method(request):
    return Method(request.param)


def test_a_loop_closes_once_with_its_length_and_folds(method):
    curves = trace(system(lambda x, y: [x * x + y * y - 1], **SQUARE), [(1, 0)], True, method=method)
    [branch] = curves.branches
    assert branch.closed
    assert branch.points[0].tolist() == branch.points[-1].tolist()
    assert branch.length == pytest.approx(2 * math.pi, rel=1e-7)
    assert greatest_turn(branch.points) <= 5
    assert sorted(s.point[s.variable] for s in curves.special_points) == pytest.approx([-1, -1, 1, 1], abs=1e-6)
    assert curves.coverage == ("proved" if method.name == "corrector" else "unproved")


def test_an_open_branch_ends_on_the_walls_and_limits(method):
    made = system(lambda x, y: [y - x / 2], limits=lambda x, y: [1 - x], **SQUARE)
    [branch] = trace(made, [(0, 0)], method=method).branches
    assert branch.points[[0, -1]].ravel() == pytest.approx([-2, -1, 1, 0.5], abs=1e-9)
    assert branch.at_length(branch.seed_arc)["x"] == pytest.approx(0, abs=1e-9)


def test_a_curve_closes_modulo_a_period(method):
    made = system(lambda t, y: [y - np.sin(t)], t=Variable.angle(), y=(-2, 2))
    [branch] = trace(made, [(3, 0)], method=method).branches
    assert branch.closed
    assert branch.length == pytest.approx(7.640395578055425, rel=1e-7)


@pytest.mark.parametrize("name", ["tangent", "stabilised"])
def test_an_ode_stops_at_a_crossing_and_says_so(name):
    result = locuslab.solve(locuslab.load("lemniscate").replace({"solver.method": name}))
    assert result.branches[0].length == pytest.approx(5.244115108584239 / 2, rel=0.02)
    assert "passes no singular point" in result.warnings[0]


def test_the_tangent_ode_drifts_and_a_gain_holds_the_stabilised_one():
    def at_the_end(**changes):
        result = locuslab.solve(locuslab.load("ellipsoid-cylinder").replace({"solver": {"compare": True, **changes}}))
        return {name: np.median(values[-20:]) for name, values in result.to_dict()["branches"][0]["residuals"].items()}

    held, loose = at_the_end(beta=100), at_the_end(beta=0)
    assert held["corrector"] < 1e-13 < held["stabilised"] < held["tangent"] < 1e-6
    assert loose["stabilised"] == pytest.approx(loose["tangent"])


def test_what_an_ode_cannot_do_is_refused():
    for residuals in (lambda x, y: [x - y, 2 * x - 2 * y], lambda x, y: [(x - y) ** 2]):
        with pytest.raises(StudyError, match="ODE methods"):
            trace(system(residuals, **SQUARE), [], True, method=Method("tangent"))


def test_an_ode_does_not_turn_a_corner_at_a_change_point():
    lengths = {"ground": 4, "input": 2, "coupler": 4, "output": 2, "solver.method": "tangent"}
    result = locuslab.solve(locuslab.load("crank-rocker").replace(lengths))
    assert not any(branch.closed for branch in result.branches)
    assert not result.special_points
