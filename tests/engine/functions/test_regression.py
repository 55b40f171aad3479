"""Fitting a curve to samples whose places on it are unknown."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from locuslab.engine import Cancelled
from locuslab.plugin import Control, Regression, Term

ELLIPSE = Regression(linear=("x", "y", "a"), others=("b",), held=("sign",))
COUNT = 70  # more than the lanes of one pass


def on_ellipse(n, place, following, row):
    return [n["x"] + n["a"] * np.cos(place) - row[0], n["y"] + n["sign"] * n["b"] ** 2 * np.sin(place) - row[1]]


def evenly(n, place, following, row):
    return [row[0] * (following - place - n["b"] / 10)]


def wide(n, place, following, row):
    return [30 * np.maximum(row[0] - n["a"], 0)]


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    angles = np.sort(random.uniform(0, 6, COUNT))
    points = np.column_stack([1 + 3 * np.cos(angles), 2 * np.sin(angles)]) + 0.02 * random.normal(size=(COUNT, 2))
    return Term(on_ellipse, range(COUNT), points), np.append(angles + 0.1, 7)


def test_the_fit_is_the_one_that_scipy_finds(sample):
    term, places = sample
    terms, loose = [term, Term(evenly, range(COUNT), np.full((COUNT, 1), 0.3))], np.arange(COUNT + 1) % 9 > 0
    fitted = ELLIPSE.fit(terms, [0, 0, 1, 1, 1], places, loose, 200, 1e-14)

    def residuals(z):
        n, own = dict(zip(ELLIPSE.names, [*z[:4], 1])), places.copy()
        own[loose] = z[4:]
        return np.concatenate([row for each in terms for row in each.residuals(n, own[:-1], own[1:], each.data.T)])

    peer = least_squares(residuals, [1, 0, 3, 1.4, *places[loose]], xtol=1e-14, ftol=1e-14)
    assert fitted.costs.sum() == pytest.approx(2 * peer.cost, rel=1e-9)
    assert fitted.numbers[0] == pytest.approx([*peer.x[:4], 1], abs=1e-5)
    assert (fitted.places[0, ~loose] == places[~loose]).all()


def test_no_steps_solve_for_the_linear_numbers_alone(sample):
    term, places = sample
    [numbers] = ELLIPSE.fit([term], [50, -50, 0, 2**0.5, 1], places - 0.1, np.ones(COUNT + 1), steps=0).numbers
    assert numbers == pytest.approx([1, 0, 3, 2**0.5, 1], abs=0.02)


def test_a_penalty_holds_a_number_at_its_bound(sample):
    term, places = sample
    fitted = ELLIPSE.fit([term, Term(wide, [0], [[3.5]], penalty=True)], [0, 0, 1, 1, 1], places, np.ones(COUNT + 1))
    assert fitted.numbers[0, 2] == pytest.approx(3.5, abs=0.03)


def test_an_answer_depends_on_its_own_start_alone_and_undefined_ones_come_last(sample):
    term, places = sample
    starts = np.random.default_rng(1).normal(size=(40, 5))
    starts[3, 3] = np.nan
    together = ELLIPSE.fit([term], starts, np.tile(places, (40, 1)), np.ones(COUNT + 1))
    alone = ELLIPSE.fit([term], starts[31], places, np.ones(COUNT + 1))
    assert (together.numbers[31] == alone.numbers[0]).all()
    assert together.best(40).costs[-1] == np.inf


def test_a_sample_at_the_last_place_is_refused():
    with pytest.raises(ValueError, match="not the last"):
        ELLIPSE.fit([Term(on_ellipse, [1], [[0, 0]])], np.ones(5), [0, 1], [1, 1])


def test_a_fit_is_cancelled(sample):
    (control := Control()).cancel()
    with pytest.raises(Cancelled):
        ELLIPSE.fit([sample[0]], np.ones(5), sample[1], np.ones(COUNT + 1), control=control)


def test_a_fit_that_makes_no_sense_is_refused(sample):
    with pytest.raises(ValueError, match="name of its own"):
        Regression(["a"], ["a"])
    for terms, steps in (([], 5), ([sample[0]], -1)):
        with pytest.raises(ValueError, match="at least one term"):
            ELLIPSE.fit(terms, np.ones(5), sample[1], np.ones(COUNT + 1), steps)
