import math
import os
import threading

import numpy as np
import pytest

import locuslab
from locuslab import Cancelled, Control, StudyError
from locuslab.engine import Variable, cores, solve_at, trace
from support.samples import system

SQUARE = {"x": (-2, 2), "y": (-2, 2)}


def search(residual, effort=1, **ranges):
    return trace(system(lambda x, y: [residual(x, y)], **(ranges or SQUARE)), [], True, effort=effort)


def rings(x, y, gap):
    return (x * x + y * y - 1) * (x * x + y * y - 1 - gap) * (x * x + y * y - 1 - 2 * gap)


def test_a_loop_too_small_for_any_seed_is_found():
    curves = search(lambda x, y: (x * x + y * y - 1) * ((x - 0.31) ** 2 + (y - 0.27) ** 2 - 1e-10))
    assert sorted(branch.length for branch in curves.branches) == pytest.approx([2e-5 * math.pi, 2 * math.pi], rel=1e-8)
    assert curves.coverage == "proved"


def test_a_tracer_that_jumps_two_branches_at_once_is_caught():
    """That keeps the determinant's sign, so only the proved arcs can show it."""
    made = system(lambda x, y: [(x * y - 1e-8) * (x + y)], **SQUARE)
    curves = trace(made, [(1, 0.001)], True)
    assert (len(curves.branches), curves.coverage) == (3, "proved")
    assert sorted(len(set(np.sign(branch["x"]))) for branch in curves.branches)[:2] == [1, 1]


def test_a_step_that_jumped_is_traced_again():
    def bump(x, y):  # a line with a spike far narrower than a step
        return y - 0.5 * np.exp(-(((x - 0.3137) / 1e-3) ** 2))

    made = system(lambda x, y: [bump(x, y)], **SQUARE)
    assert trace(made, [(-1, 0)]).branches[0]["y"].max() < 1e-6
    curves = trace(made, [(-1, 0)], True)
    assert (len(curves.branches), curves.coverage) == (1, "proved")
    assert curves.branches[0].length == pytest.approx(5, abs=1e-2)


@pytest.mark.parametrize(
    ("residual", "branches"),
    [
        (lambda x, y: y - 1 / x, 2),
        (lambda x, y: y - np.tan(3 * x), 5),
        (lambda x, y: y - np.log(x), 1),
        (lambda x, y: 1 / (x * x + y * y - 1), 0),
        (lambda x, y: np.sqrt(x) ** 2 + 1 + 0 * y, 0),
        (lambda x, y: np.hypot(x, y) - 1, 1),
        (lambda x, y: abs(x * x + y * y - 1), 1),
        (lambda x, y: x * x + y * y + 1e-30, 0),
    ],
)
def test_poles_and_edges_of_domains_give_no_false_curves(residual, branches):
    curves = search(residual)
    assert (len(curves.branches), curves.components, curves.coverage) == (branches, branches, "proved")


def test_a_jump_is_left_unresolved_without_spending_the_budget():
    curves = search(lambda x, y: y - np.arctan(1 / x) / 2)
    assert (len(curves.branches), curves.coverage, curves.exhausted) == (2, "partial", False)
    assert all(box.ranges["x"][0] <= 0.01 and box.ranges["x"][1] >= -0.01 for box in curves.unresolved)


@pytest.mark.parametrize(
    "residuals",
    [
        lambda x, y, z: [x, y * (z - z + 1)],
        lambda x, y, z: [np.sin(2 * x), y - 0.5],
    ],
)
def test_a_curve_on_which_a_variable_is_constant_is_proved_cheaply(residuals):
    assert trace(system(residuals, z=(-2, 2), **SQUARE), [], True, effort=0.002).coverage == "proved"


def test_a_variable_that_is_constant_only_by_cancelling_is_shown_to_have_no_folds():
    """Its slope's enclosure always holds zero, so that takes a few thousand short arcs."""
    made = system(lambda x, y, z: [x * x + y * y - 1, x * x + y * y + z * z - 2], z=(-2, 2), **SQUARE)
    assert trace(made, [], True, effort=0.01).coverage == "proved"


@pytest.mark.parametrize("residual", [lambda x, y: x + 2 + 0 * y, lambda x, y: x - y, lambda x, y: x * x + y * y - 4])
def test_a_curve_in_a_wall_through_a_corner_or_against_a_wall_is_proved(residual):
    curves = search(residual)
    assert (len(curves.branches), curves.coverage) == (1, "proved")


def test_a_curve_that_leaves_at_a_shallow_angle_is_proved():
    made = system(lambda x, y: [y - x], limits=lambda x, y: [y - x + 0.003 * (0.2 - x)], **SQUARE)
    curves = trace(made, [], True)
    assert curves.coverage == "proved"
    assert curves.branches[0].length == pytest.approx(2.2 * math.sqrt(2))


def test_a_spent_budget_is_partial_and_more_effort_proves():
    hasty, patient = (search(lambda x, y: rings(x, y, 0.01), effort) for effort in (0.001, 1))
    assert (hasty.coverage, hasty.exhausted, patient.coverage, len(patient.branches)) == ("partial", True, "proved", 3)
    assert len(hasty.unresolved) <= 200
    for place in patient.branches[0].points:
        assert any(
            all(low <= at <= high for at, (low, high) in zip(place, box.ranges.values())) for box in hasty.unresolved
        )


def test_another_thread_can_cancel_a_search():
    control = Control()

    def cancel_once_under_way():
        while not control.searched:
            pass
        control.cancel()

    threading.Thread(target=cancel_once_under_way, daemon=True).start()
    with pytest.raises(Cancelled):
        trace(system(lambda x, y: [rings(x, y, 1e-6)], **SQUARE), [], True, control, effort=1000)
    assert 0 < control.progress < 1


def test_a_square_system_has_isolated_roots():
    curves = trace(system(lambda x, y: [x * x + y * y - 1, y - x], **SQUARE), [], True)
    assert sorted(special.point["x"] for special in curves.special_points) == pytest.approx([-(0.5**0.5), 0.5**0.5])
    assert (curves.components, curves.coverage, curves.branches) == (2, "proved", ())


@pytest.mark.parametrize(
    ("value", "expected", "coverage"),
    [(0.6, [-0.8, 0.8], "proved"), (1.000001, [], "proved"), (1, [0], "partial"), (0, [-1, 1], "proved")],
)
def test_every_solution_at_a_value(value, expected, coverage):
    found = solve_at(system(lambda x, y: [x * x + y * y - 1], **SQUARE), "x", value)
    assert [point["y"] for point in found.points] == pytest.approx(expected, abs=1e-7 if value == 1 else 1e-15)
    assert found.coverage == coverage
    assert all(point["x"] == value for point in found.points)


def test_a_solution_on_a_seam_is_listed_once():
    found = solve_at(system(lambda t, y: [y - np.sin(t)], t=Variable.angle(), y=(-2, 2)), "y", 0)
    assert sorted(abs(point["t"]) for point in found.points) == pytest.approx([0, math.pi])


def test_solutions_of_a_callback_are_unproved():
    found = solve_at(system(lambda x, y: [math.hypot(x, y) - 1], **SQUARE), "x", 0.6)
    assert ([round(point["y"], 9) for point in found.points], found.coverage) == ([-0.8, 0.8], "unproved")


@pytest.mark.parametrize(
    ("variable", "value", "words"), [("z", 0, "no variable"), ("x", 3, "outside"), ("x", math.nan, "outside")]
)
def test_a_question_with_no_meaning_is_refused(variable, value, words):
    with pytest.raises(StudyError, match=words):
        solve_at(system(lambda x, y: [x - y], **SQUARE), variable, value)


@pytest.mark.parametrize(
    ("residuals", "count"),
    [
        (lambda x, y: [y - x, y - 1.00001 * x], 1),
        (lambda x, y: [(x - 0.3) * (x - 0.3001), y - 0.2], 2),
        (lambda x, y: [y * (x - 1.999), y * (y - 0.002)], 1),
        (lambda x, y: [x - 2, y + 2], 1),
    ],
)
def test_every_proved_root_is_listed(residuals, count):
    curves = trace(system(residuals, **SQUARE), [(0.3, 0.2)], True)
    assert [special.kind for special in curves.special_points].count("isolated") == count
    assert not curves.untraced


def test_a_small_loop_beside_a_tangency_is_kept():
    curves = search(lambda x, y: y * y * ((x - 0.3) ** 2 + (y - 0.006) ** 2 - 0.0016**2))
    assert sorted(branch.length for branch in curves.branches) == pytest.approx([0.0032 * math.pi, 4])


def test_a_line_of_solutions_at_a_value_is_not_counted_as_points():
    found = solve_at(system(lambda x, y: [x * (y - x * x)], **SQUARE), "x", 0)
    assert found.degenerate
    assert not found.points


def test_a_solution_at_the_edge_of_a_domain_is_listed():
    [point] = solve_at(system(lambda x, y: [y - np.sqrt(x)], **SQUARE), "x", 0).points
    assert point["y"] == pytest.approx(0, abs=1e-13)


def test_the_answer_is_the_same_when_the_second_core_is_taken():
    study = locuslab.load("stephenson-3")
    shared, release = locuslab.solve(study).to_dict(), threading.Event()
    cores.second_thread(os.getpid()).submit(release.wait, 60)
    try:
        assert locuslab.solve(study).to_dict() == shared
    finally:
        release.set()
