"""Large systems are proved by their own structure, and that never loses what plain intervals find."""

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar

import locuslab
from locuslab.engine import trace
from locuslab.engine.search import branch_and_prune
from locuslab.engine.search.structure import plan_of
from support.samples import CASES, answer, bratu, system


@pytest.mark.parametrize("name", ["double_butterfly", "two_jansen_legs"])
def test_every_circuit_of_a_large_linkage_is_proved(name):
    path = CASES / "reach" / f"{name}.toml"
    result = locuslab.solve(path)
    assert (result.coverage, len(result.branches)) == ("proved", answer(path)["loops"])


@pytest.mark.parametrize("count", [20, 60])
def test_bratus_problem_is_proved_and_has_the_fold_that_shooting_gives(count):
    def end(rate, first):
        before, now = 0.0, first
        for _ in range(count):
            before, now = now, 2 * now - before - rate * np.exp(now) / (count + 1) ** 2
        return now

    bounds = 2 / (count + 1), 6 / (count + 1)
    fold = minimize_scalar(lambda first: -brentq(end, 0, 5, (first,)), bounds=bounds, options={"xatol": 1e-9})
    result = locuslab.solve(bratu(count))
    [branch] = result.branches
    assert result.coverage == "proved"
    assert [point["lam"] for point in branch.folds("lam")] == pytest.approx([-fold.fun], abs=1e-8)


def circles(slope):
    """A line that t moves cuts a circle, and that point moves a line that cuts another."""
    slope = np.float64(slope)

    def residuals(u, v, p, q, t):
        return [u * u + v * v - 1, u + slope * v - 0.6 * t, p * p + q * q - 1, slope * p + q - 0.5 * v]

    return system(residuals, u=(-2, 2), v=(-2, 2), p=(-2, 2), q=(-2, 2), t=(-1, 1))


def test_the_plan_has_the_blocks_in_order_and_tears_only_by_a_strong_coefficient():
    own = circles(1e-9)
    blocks, torn = plan_of(own, branch_and_prune.whole_box(own), 4).blocks[:4].T.tolist()
    assert (blocks, torn) == ([0, 0, 1, 1], [1, 0, 0, 1])


@pytest.mark.parametrize("slope", [0, 1e-17, 1e-4, 0.5, 1])
def test_a_coefficient_of_any_size_leaves_the_search_cheap(slope):
    found = trace(circles(slope), [], True, effort=0.03)
    assert (found.coverage, len(found.branches)) == ("proved", 4)


@pytest.mark.parametrize("name", ["watt-1", "stephenson-2", "quick-return", "helicoid-sphere", "jansen"])
def test_affine_contraction_finds_what_plain_intervals_do(name, monkeypatch):
    results = [locuslab.solve(name)]
    monkeypatch.setattr(branch_and_prune, "LEAST_AFFINE", 100)
    results.append(locuslab.solve(name))
    assert [each.coverage for each in results] == ["proved", "proved"]
    with_it, without = (sorted(branch.length for branch in each.branches) for each in results)
    assert with_it == pytest.approx(without, rel=1e-7)
