"""Every operation of the tape, on affine forms, against mpmath."""

import math

import mpmath
import numpy as np
import pytest

from locuslab.engine.jit.entry import Kernel
from locuslab.engine.kernels.layout import OPERATIONS, AffineWorkspace
from support.operations import BINARY, random_interval, true_value

OPERATE = Kernel("locuslab.engine.kernels.interval.affine", "operate")
OWN = 3  # the result's own symbol. The operands share the two before it
LINEAR = [("add", -1), ("sub", -1), ("neg", -1), ("twice", -1), ("mul", -1), ("mul", -2), ("div", -1)]
NONLINEAR = [(name, OWN) for name in OPERATIONS if name not in ("add", "sub", "neg", "twice")]


def workspace(*forms):
    """Two operands, each a centre, two coefficients and an error, with bounds that are a little wider than they."""
    numbers, slack, bounds = np.zeros((3, OWN + 1)), np.zeros((3, 2)), np.zeros((3, 2))
    for row, (*form, error) in enumerate(forms):
        radius = (abs(form[1]) + abs(form[2]) + error) * (1 + 1e-15)
        numbers[row, :OWN], slack[row] = form, (error, np.abs(form).sum() * (1 + 1e-15))
        bounds[row] = np.nextafter([form[0] - radius, form[0] + radius], [-np.inf, np.inf]) if radius else form[0]
    none, nothing = np.zeros((0, 2), np.int64), np.zeros((0, 2))
    return AffineWorkspace(none, none, 0, numbers, slack, bounds, nothing, nothing, np.zeros(0), np.zeros(0, np.int64))


def random_form(random, constant):
    low, high = random_interval(random)
    shares = random.normal(size=3) * (random.random(3) < [0.9, 0.5, 0.3]) * [not constant, not constant, 1]
    shares *= (high - low) / 2 / max(np.abs(shares).sum(), 1e-9)
    return low / 2 + high / 2, shares[0], shares[1], abs(shares[2])


def exactly(form, symbols):
    return sum(mpmath.mpf(float(each)) * float(symbol) for each, symbol in zip(form, [1, *symbols]))


@pytest.mark.parametrize(("name", "symbol"), LINEAR + NONLINEAR)
def test_a_form_holds_the_true_value_at_every_value_of_its_symbols(name, symbol):
    random, checked = np.random.default_rng([OPERATIONS.index(name), symbol + 2]), 0
    for _ in range(150):
        scales = symbol < 0 and name in ("mul", "div")
        first, second = random_form(random, symbol == -2), random_form(random, scales and symbol == -1)
        second = (
            (random.choice([2, 3, 5, 0.5, 2.5, -1.5]), 0, 0, 0) if name == "pow" and random.random() < 0.7 else second
        )
        affine = workspace(first, second)
        OPERATE(affine, OPERATIONS.index(name), 2, 0, int(name in BINARY), symbol)
        form, (low, high) = affine.forms[2], affine.bounds[2].tolist()
        with mpmath.workprec(2400):  # which holds the sum of any floats
            noise = abs(mpmath.mpf(form[OWN])) + affine.slack[2, 0]
            for *shared, one, other in np.vstack([random.choice([-1, 1], (4, 4)), random.uniform(-1, 1, (3, 4))]):
                a, b = exactly(first, [*shared, one]), exactly(second, [*shared, other])
                if (value := true_value(name, a, b)) is None:
                    continue
                assert low <= value <= high, (first, second)
                if noise < math.inf:
                    assert abs(value - exactly(form, shared)) <= noise, (first, second)
                    assert sum(abs(mpmath.mpf(each)) for each in form) <= affine.slack[2, 1]
                    checked += 1
    assert checked > 100


@pytest.mark.parametrize("name", ["mul", "div", "sq", "sqrt", "inv", "sin", "cos", "exp", "log", "tanh", "cosh", "pow"])
def test_the_error_of_a_smooth_operation_is_of_the_second_order(name):
    affine = workspace((0.7, 1e-4, 0, 0), (2.5, 0, 1e-4 * (name != "pow"), 0))
    OPERATE(affine, OPERATIONS.index(name), 2, 0, int(name in BINARY), OWN)
    assert abs(affine.forms[2, 1]) > 1e-5
    assert abs(affine.forms[2, OWN]) + affine.slack[2, 0] < 1e-7
