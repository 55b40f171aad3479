"""Every operation of the tape, on intervals, against mpmath."""

import mpmath
import numpy as np
import pytest

from locuslab.engine import Program, System, Variable
from locuslab.engine.kernels.layout import OPERATIONS
from locuslab.engine.model.enclosure import enclose
from support.operations import BINARY, LANDMARKS, random_interval, true_value
from support.samples import system


def one_operation(name):
    """A tape written by hand, whose one residual is that operation on the two variables."""
    code = np.array([[OPERATIONS.index(name), 4, 0, 1 if name in BINARY else 0]], np.uint32)
    program = Program(1, 0, 0, 0, {}, code, np.array([0, 0, 1, 1, 1, 1]), np.array([4, 5, 5], np.uint32), np.zeros(6))
    return System(program, None, (), {"a": Variable(0, 1), "b": Variable(0, 1)})


def points_in(low, high, random):
    inside = [value for value in (*LANDMARKS, np.rint(low / 2 + high / 2)) if low <= value <= high]
    return [low, high, min(max(random.uniform(low, high), low), high), *inside[:2]]


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_encloses_its_true_values(name):
    random = np.random.default_rng(OPERATIONS.index(name))
    boxes = np.array([[random_interval(random), random_interval(random)] for _ in range(150)])
    checked = 0
    with mpmath.workprec(160):
        for (first, second), [(low, high)] in zip(
            boxes.tolist(), enclose(one_operation(name), boxes).residuals.tolist()
        ):
            for a in points_in(*first, random):
                for b in points_in(*second, random) if name in BINARY else [0.0]:
                    if (value := true_value(name, float(a), float(b))) is not None:
                        assert low <= value <= high, (first, second, a, b)
                        checked += 1
    assert checked > 50


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_on_a_point_is_tight(name):
    a = 1.7 if name == "acosh" else 0.7
    [[(low, high)]] = enclose(one_operation(name), np.array([[[a, a], [0.3, 0.3]]])).residuals
    assert high - low <= 1e-14


@pytest.mark.parametrize(
    ("name", "a", "b"),
    [
        ("div", (1, 2), (-1, 1)),
        ("inv", (0, 1), (1, 2)),
        ("sqrt", (0, 1), (1, 2)),
        ("log", (-1, 1), (1, 2)),
        ("tan", (1.5, 1.6), (1, 2)),
        ("asin", (0.5, 1), (1, 2)),
        ("atan2", (-1, 1), (-2, -1)),
        ("hypot", (-1, 1), (0, 1)),
        ("fabs", (-1, 1), (1, 2)),
        ("fmin", (0, 2), (1, 3)),
        ("pow", (-1, 1), (0.5, 0.5)),
        ("pow", (-1, 1), (-2, -2)),
    ],
)
def test_a_kink_a_pole_or_a_cut_is_not_smooth(name, a, b):
    clear = [(0.3, 0.4), (1.5, 1.5)]
    assert enclose(one_operation(name), np.array([[a, b], clear], float)).smooth.tolist() == [False, True]


def test_a_whole_formula_and_its_jacobian_are_enclosed():
    def formula(x, y, maths):
        return maths.sin(x * y) / (2 + maths.cos(x)) - 0.1 * maths.exp(y) * maths.sqrt(x * x + 1) + x**3

    random = np.random.default_rng(0)
    places = random.uniform(-2, 2, (40, 2))
    boxes = np.stack([places, places + 10 ** random.uniform(-16, 0, (40, 2))], axis=-1)
    found = enclose(system(lambda x, y: [formula(x, y, np)], x=(-2, 2), y=(-2, 2)), boxes)
    with mpmath.workprec(160):
        for place, residuals, jacobian in zip(places.tolist(), found.residuals, found.jacobians):
            for order, (low, high) in zip([(0, 0), (1, 0), (0, 1)], [*residuals.tolist(), *jacobian[0].tolist()]):
                assert low <= mpmath.diff(lambda x, y: formula(x, y, mpmath), place, order) <= high
