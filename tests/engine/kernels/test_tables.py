"""Tables of two arguments: their values, derivatives and enclosures on a tape."""

import mpmath
import numpy as np
import pytest

from locuslab import engine
from locuslab.engine import BezierGrid, Outline
from locuslab.engine.model.enclosure import enclose
from support.samples import system

CELLS = [[0, 0.3], [0.3, 0.7], [0.8, 1]], [[0, 0.1], [0.1, 1]]


def exact(coefficients, u, v):
    i, j = int(u >= 0.3) + int(u >= 0.75), int(v >= 0.1)
    s, t = ((x - mpmath.mpf(low)) / (mpmath.mpf(high) - low) for x, (low, high) in ((u, CELLS[0][i]), (v, CELLS[1][j])))
    p, q = np.subtract(coefficients.shape[2:], 1).tolist()
    return sum(
        float(c) * mpmath.binomial(p, a) * s**a * (1 - s) ** (p - a) * mpmath.binomial(q, b) * t**b * (1 - t) ** (q - b)
        for (a, b), c in np.ndenumerate(coefficients[i, j])
    )


@pytest.mark.parametrize("degrees", [(0, 1), (3, 3), (7, 2)])
def test_a_grid_and_its_slopes_are_within_their_enclosures(degrees):
    random = np.random.default_rng(sum(degrees))
    coefficients = random.normal(size=(3, 2, *np.add(degrees, 1)))
    grid = BezierGrid(coefficients, CELLS)
    model = system(lambda u, v: [grid(u, v)], u=(0, 1), v=(0, 1))
    places = random.uniform(-0.05, 1.05, (60, 2))
    boxes = places[..., None] + random.uniform(size=(60, 2, 2)) * [-1, 1] * random.choice(
        [0, 1e-9, 0.01, 1], (60, 1, 1)
    )
    found, sampled = enclose(model, boxes), engine.sample(model, places)
    with mpmath.workdps(40):
        for k, place in enumerate(places.tolist()):
            wanted = [
                mpmath.diff(lambda u, v: exact(coefficients, u, v), place, order) for order in ((0, 0), (1, 0), (0, 1))
            ]
            for value, (low, high) in zip(wanted, [found.residuals[k, 0], *found.jacobians[k, 0]]):
                assert low <= value <= high
            assert [*sampled.residuals[k], *sampled.jacobians[k, 0]] == pytest.approx([*map(float, wanted)], abs=1e-10)
    thin = np.ptp(boxes, axis=2).max(axis=1) == 0
    assert np.ptp(found.residuals[thin], axis=-1).max() < 1e-11
    assert not enclose(model, np.array([[[0.29, 0.31], [0.5, 0.6]]])).smooth[0]


def test_a_periodic_grid_is_enclosed_across_its_seam_and_any_periods_away():
    random = np.random.default_rng(3)
    corners = random.normal(size=(3, 2))
    halves = (corners + np.roll(corners, -1, axis=0)) / 2  # a closed quadratic B-spline
    coefficients = np.stack([np.roll(halves, 1, axis=0), corners, halves], axis=1)[:, None]
    grid = BezierGrid(coefficients, ([[1, 1.5], [1.5, 2], [2, 2.5]], [[0, 1]]), 1e-15, (True, False))
    assert (grid.closes(0), grid.closes(1)) == (True, False)
    model = system(lambda u, v: [grid(u, v)], u=(1, 2.5), v=(0, 1))
    starts, widths = random.uniform(-6, 9, 200), random.choice([1e-9, 0.1, 1, 4], 200)
    boxes = np.stack([np.column_stack([starts, starts + widths]), np.tile([0.3, 0.4], (200, 1))], axis=1)
    found = enclose(model, boxes)
    assert found.smooth.all()
    assert np.ptp(found.jacobians[widths < 0.1, 0, 1], axis=-1).max() < 1e-7
    for share in np.linspace(0, 1, 23):
        places = boxes @ [1 - share, share]
        sampled = engine.sample(model, places)
        assert sampled.residuals[:, 0] == pytest.approx(grid((places[:, 0] - 1) % 1.5 + 1, places[:, 1]), abs=1e-12)
        for values, bounds in ((sampled.residuals, found.residuals), (sampled.jacobians, found.jacobians)):
            assert ((bounds[..., 0] <= values) & (values <= bounds[..., 1])).all()


def test_the_chain_rule_goes_through_a_grid_whose_arguments_are_formulas():
    grid = BezierGrid([[[[0, 0, 0], [0, 0, 1]]]], ([[0, 1]], [[0, 1]]))
    model = system(lambda u, v: [grid(u * v, 2 * u) - grid(v, u)], u=(0, 1), v=(0, 1))
    assert engine.sample(model, np.array([[0.5, 0.3]])).jacobians[0, 0] == pytest.approx([0.9 - 0.3, 0.5 - 0.25])


def test_an_outline_is_a_signed_distance_that_ends_a_curve():
    outline = Outline([[(0, 0), (1, 0), (1, 1), (0, 1)], [(0.4, 0.4), (0.4, 0.6), (0.6, 0.6), (0.6, 0.4)]])
    assert outline([0.1, 0.5, 1.3], [0.5, 0.5, 1.4]) == pytest.approx([0.1, -0.1, -0.5])
    curves = engine.trace(system(lambda x, y: [y - 0.5], lambda x, y: [outline(x, y)], x=(-1, 2), y=(-1, 2)), [], True)
    assert ([branch.length for branch in curves.branches], curves.coverage) == (pytest.approx([0.4, 0.4]), "proved")
