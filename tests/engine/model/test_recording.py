import math

import numpy as np
import pytest
from scipy import special

from locuslab.engine import trace
from locuslab.engine.model.sampling import sample
from locuslab.engine.model.symbol import _UFUNCS
from support.samples import system

BOX = {"x": (0.1, 0.9), "y": (0.1, 0.9)}


@pytest.mark.parametrize("name", sorted(_UFUNCS))
def test_each_numpy_function_is_recorded_with_its_derivative(name):
    function = getattr(special if name == "erf" else np, name)

    def residuals(x, y):
        return [function(*(x + (name == "arccosh"), y)[: function.nin]) + 1]

    made, places = system(residuals, **BOX), np.array([[0.3, 0.7], [0.8, 0.2]])
    assert made.program.fallback_reason is None
    found = sample(made, places)
    assert found.residuals[:, 0] == pytest.approx(residuals(*places.T)[0], rel=1e-14)
    for column, step in enumerate(1e-6 * np.eye(2)):
        slope = (residuals(*(places + step).T)[0] - residuals(*(places - step).T)[0]) / 2e-6
        assert found.jacobians[:, 0, column] == pytest.approx(slope, rel=1e-7, abs=1e-9)


def test_residuals_written_on_arrays_are_recorded():
    def residuals(x, y):
        turned = np.array([[np.cos(x), -np.sin(x)], [np.sin(x), np.cos(x)]]) @ np.array([y, 2.0])
        return np.linalg.norm(np.ones(2) * x + np.exp(turned)) - y * np.array([3.0])

    assert system(residuals, **BOX).program.fallback_reason is None


@pytest.mark.parametrize(
    ("residuals", "reason"),
    [
        (lambda x, y: [y - math.sin(x)], "math module"),
        (lambda x, y: [y - (x if x > 0.5 else 0.5)], "branches on a value"),
        (lambda x, y: [y - max(x, 0.5)], "branches on a value"),
        (lambda x, y: [y - np.cbrt(x)], "numpy.cbrt"),
        (lambda x, y: [y - x * (1 if isinstance(x, float) else 2)], "other values"),
    ],
)
def test_what_cannot_be_recorded_runs_by_callback(residuals, reason):
    made = system(residuals, **BOX)
    assert reason in made.program.fallback_reason
    [branch] = trace(made, [(0.7, 0.7)]).branches
    assert max(abs(residuals(*point)[0]) for point in branch.points.tolist()) < 1e-13


def test_a_domain_error_in_a_callback_is_only_a_place_without_a_curve():
    made = system(lambda x, y: [y - math.log(x)], x=(-2, 2), y=(-2, 2))
    assert [branch.length for branch in trace(made, [], True).branches] == pytest.approx([3.4434348430267736], rel=1e-8)


def test_an_exception_in_a_callback_reaches_the_caller():
    def residuals(x, y):
        if abs(x - y) < 1e-3 and x > 0.8:
            raise KeyError("out of the table")
        return [y - x]

    with pytest.raises(KeyError, match="out of the table"):
        trace(system(residuals, **BOX), [(0.2, 0.2)])


def test_the_kernels_own_sine_and_cosine_are_good_to_rounding():
    waves = system(lambda x, y: [np.sin(x), np.cos(x)], x=(-1, 1), y=(-1, 1))
    random = np.random.default_rng(0)
    angles = np.concatenate(
        [random.normal(size=3000) * 10 ** random.uniform(-8, 6, 3000), np.arange(-50, 50) * np.pi / 2]
    )
    found = sample(waves, np.column_stack([angles, 0 * angles])).residuals
    assert found == pytest.approx(np.column_stack([np.sin(angles), np.cos(angles)]), rel=5e-16, abs=1e-26)
