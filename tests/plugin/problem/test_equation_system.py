import math
import pickle

import numpy as np
import pytest

from locuslab.plugin import (
    EquationSystem,
    Request,
    Variable,
    correct,
    curve_warnings,
    curves_to_dict,
    directional_derivative,
    follow_path,
    trace,
)

PLANE = {"x": Variable(-5, 5), "y": Variable(-5, 5)}


def circle(x, radius):
    return [x.x**2 + x.y**2 - radius**2]


def test_plain_residuals_are_traced_from_a_place_or_from_names():
    for seed in ([2.1, 0.3], {"x": 2.1}):
        [branch] = trace(EquationSystem(circle, PLANE, 2.0), [seed]).branches
        assert branch.length == pytest.approx(4 * math.pi)


def test_a_search_needs_no_seed_and_locates_the_watched_folds():
    curves = trace(EquationSystem(circle, PLANE, 2.0, watch=["y"]), search=True)
    assert curves.coverage == "proved"
    assert sorted(point["y"] for point in curves.branches[0].folds("y")) == pytest.approx([-2, 2])


def test_limits_end_a_branch_and_outputs_come_with_it():
    system = EquationSystem(circle, PLANE, 1.0, limits=lambda x, p: [x.y], outputs=lambda x, p: {"sum": x.x + x.y})
    [branch] = trace(system, [(0, 1)]).branches
    assert branch.length == pytest.approx(math.pi)
    assert branch["sum"] == pytest.approx(branch.points.sum(axis=1))


def test_one_recording_serves_other_numbers():
    calls = []

    def counted(x, radius):
        calls.append(radius)
        return circle(x, radius)

    system = EquationSystem(counted, PLANE, 1.0)
    system.linearise([0, 0])
    calls.clear()
    residuals, jacobian = system.with_parameters(3.0).linearise([1, 2])
    assert residuals.tolist() == [-4]
    assert jacobian.tolist() == [[2, 4]]
    assert not calls


def test_residuals_that_cannot_be_recorded_are_differenced():
    system = EquationSystem(lambda x, p: [math.sin(x.x) - x.y], PLANE)
    assert system.linearise([1, 0])[1][0] == pytest.approx([math.cos(1), -1])


def test_a_system_is_corrected_and_followed():
    system = EquationSystem(circle, PLANE, 5.0)
    start = correct(system.linearise, [[0, 4]], held=system.columns("x")).places
    assert follow_path(system.linearise, start, system.columns("x"), [3]).places[0] == pytest.approx([3, 4])


def test_a_branch_survives_pickling():
    [branch] = trace(EquationSystem(circle, PLANE, 2.0), [(2, 0)]).branches
    assert np.hypot(*pickle.loads(pickle.dumps(branch)).at_length(1.0).place) == pytest.approx(2)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda system: trace(system, [{"z": 1}]), "'z' is no variable"),
        (lambda system: trace(system, [1.0, 0.0]), "a value for each of x, y"),
        (lambda system: system.linearise([1, 2, 3]), "a value for each of x, y"),
        (lambda system: EquationSystem(circle, PLANE, watch=["z"]), "'z' is no variable"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake(EquationSystem(circle, PLANE, 1.0))


def test_traced_curves_give_the_fields_of_a_curve_result():
    fields = curves_to_dict(trace(EquationSystem(circle, PLANE, 2.0, watch=["y"]), [(2, 0)]))
    assert [branch["length"] for branch in fields["branches"]] == pytest.approx([4 * math.pi])
    assert sorted(fold["values"]["y"] for fold in fields["special_points"]) == pytest.approx([-2, 2])


def test_traced_curves_give_the_warnings_of_a_curve_result():
    whole = trace(EquationSystem(circle, PLANE, 2.0), [(2, 0)])
    undefined = trace(EquationSystem(lambda x, p: [x.y - np.log(x.x - 9)], PLANE), [(2, 0)])
    assert curve_warnings(whole, PLANE, Request()) == []
    assert "undefined" in curve_warnings(undefined, PLANE, Request())[0]


def wave(x, p):
    return [np.sin(x.x) * x.y - p]


def wave_by_math(x, p):
    return [math.sin(x.x) * x.y - p]


def cubic(x, p):
    return {"point": (x.x**3, p * x.x * x.y)}


@pytest.mark.parametrize(("residuals", "error"), [(wave, 1e-13), (wave_by_math, 1e-6)])
def test_outputs_and_residuals_have_derivatives_along_any_direction(residuals, error):
    system = EquationSystem(residuals, PLANE, 2.0, outputs=cubic, limits=lambda x, p: [x.y])
    places, rate = np.random.default_rng(0).normal(size=(3, 4, 2)), (0.5, -2.0)
    (x, y), (u, v) = places.T, rate
    of_residuals, of_outputs = system.second_derivatives(places, rate)
    assert pytest.approx(np.array([x**3, 2 * x * y])) == system.outputs_at(places).T
    assert (
        pytest.approx(np.array([3 * x**2 * u, 2 * (u * y + x * v)]), abs=error) == system.output_rates(places, rate).T
    )
    assert of_residuals.T[0] == pytest.approx(2 * np.cos(x) * u * v - np.sin(x) * y * u**2, abs=error)
    assert pytest.approx(np.array([6 * x * u**2, 4 * u * v + 0 * x]), abs=error) == of_outputs.T


def test_rates_must_fit_the_variables():
    with pytest.raises(ValueError, match="a value for each of x, y"):
        EquationSystem(wave, PLANE, 2.0).second_derivatives([1, 2], [1, 2, 3])


@pytest.mark.parametrize("sin", [np.sin, math.sin])
def test_a_directional_derivative_works_on_floats(sin):
    rates = directional_derivative(lambda x: [sin(x[0]) * x[1], 7.0], [1.0, 2.0], [3.0, 4.0])
    assert rates == pytest.approx([6 * math.cos(1) + 4 * math.sin(1), 0], abs=1e-9)


def test_a_directional_derivative_is_recorded_within_a_residual():
    def level(x, p):
        return directional_derivative(lambda z: [z[0] ** 3 / 3 + z[1] ** 3 / 3 - p * z[0]], [x.x, x.y], [1.0, 1.0])

    curves = trace(EquationSystem(level, PLANE, 4.0), search=True)
    assert (curves.coverage, curves.branches[0].length) == ("proved", pytest.approx(4 * math.pi))
