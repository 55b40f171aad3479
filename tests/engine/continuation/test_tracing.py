import math
import threading

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import ellipe

from locuslab import Cancelled, Control, StudyError
from locuslab.engine import Variable, trace
from support.samples import greatest_turn, system

SQUARE = {"x": (-2, 2), "y": (-2, 2)}


@pytest.fixture(params=["recorded", "callback"])
def build(request):
    """Each test that takes this runs on both paths."""

    def build(residuals, **ranges):
        made = system(residuals if request.param == "recorded" else lambda *x: residuals(*map(np.float64, x)), **ranges)
        assert (made.program.fallback_reason is None) == (request.param == "recorded")
        return made

    return build


def circle(x, y):
    return [x**2 + y**2 - 1]


def folds(curves, variable):
    return sorted(special.point[variable] for special in curves.special_points if special.variable == variable)


def test_a_closed_curve_is_traced_exactly_once(build):
    curves = trace(build(circle, **SQUARE), [(1, 0), (0, 1), (-0.6, -0.8), (1, 0)])
    [branch] = curves.branches
    assert branch.closed
    assert branch.length == pytest.approx(2 * math.pi, rel=1e-9)
    assert branch.points[-1].tolist() == branch.points[0].tolist()
    assert curves.max_residual < 1e-13


@pytest.mark.parametrize("seed", [(1.9, 1.9), (0.01, 0.02), (-2, 0), (30, 40)])
def test_a_rough_seed_finds_the_curve(build, seed):
    assert len(trace(build(circle, **SQUARE), [seed]).branches) == 1


@pytest.mark.parametrize("number", range(12))
def test_random_ellipses_have_their_true_length_and_fine_steps(number):
    random = np.random.default_rng(number)
    a = 10 ** random.uniform(-6, 6)
    b, turn = a * 10 ** random.uniform(-2.5, 0), random.uniform(0, math.pi)
    c, s = math.cos(turn), math.sin(turn)
    box = {name: (-a * random.uniform(1.1, 9), a * random.uniform(1.1, 9)) for name in "xy"}
    ellipse = system(lambda x, y: [((c * x + s * y) / a) ** 2 + ((c * y - s * x) / b) ** 2 - 1], **box)
    [branch] = trace(ellipse, [], search=True).branches
    assert branch.length == pytest.approx(4 * a * ellipe(1 - (b / a) ** 2), rel=1e-8)
    assert greatest_turn(branch.points) <= 5


def test_variables_and_equations_of_very_different_size(build):
    thin = build(lambda x, y: [1e6 * ((x / 1e3) ** 2 + (y / 1e-3) ** 2 - 1)], x=(-2e3, 2e3), y=(-2e-3, 2e-3))
    curves = trace(thin, [(500, 0.001)])
    assert folds(curves, "x") == pytest.approx([-1e3, 1e3], rel=1e-12)
    assert folds(curves, "y") == pytest.approx([-1e-3, 1e-3], rel=1e-12)


def test_a_curve_may_close_only_modulo_a_period(build):
    [branch] = trace(build(lambda t, y: [y - np.sin(t)], t=Variable.angle(), y=(-2, 2)), [(3, 0)]).branches
    assert branch.closed
    assert branch["t"][-1] - branch["t"][0] == pytest.approx(2 * math.pi)
    assert np.degrees(np.abs(np.diff(branch["t"]))).max() <= 5
    assert branch.length == pytest.approx(quad(lambda t: math.hypot(1, math.cos(t)), 0, 2 * math.pi)[0], rel=1e-9)


def test_a_curve_that_winds_several_times_closes_only_at_its_end():
    knot = system(lambda s, t: [np.sin(3 * s - 2 * t)], s=Variable.angle(), t=Variable.angle())
    [branch] = trace(knot, [(0, 0)]).branches
    assert branch.length == pytest.approx(2 * math.pi * math.sqrt(13))


def test_ends_lie_exactly_on_the_boundary(build):
    curves = trace(build(lambda x, y: [y - x**2], x=(-1.1, 2), y=(-1, 2.3)), [(0.1, 0)])
    [branch] = curves.branches
    assert not branch.closed
    assert (branch["x"][0], branch["y"][-1]) == (-1.1, 2.3)
    assert [special.kind for special in curves.special_points] == ["boundary", "fold", "boundary"]
    assert branch.at_length(branch.seed_arc)["x"] == pytest.approx(0.1, abs=0.01)


def test_a_seed_on_the_boundary_gives_the_whole_branch():
    for seed in [(-2, -1), (2, 1)]:
        [branch] = trace(system(lambda x, y: [y - x / 2], **SQUARE), [seed]).branches
        assert branch.length == pytest.approx(math.hypot(4, 2), rel=1e-12)


def test_a_curve_that_barely_leaves_between_two_points_is_cut_there():
    [branch] = trace(system(circle, x=(-2, 1 - 1e-7), y=(-2, 2)), [(-0.3, 0.9)]).branches
    assert branch.length == pytest.approx(2 * math.pi - 2 * math.acos(1 - 1e-7), rel=1e-9)


def test_a_curve_that_touches_the_boundary_stays_closed():
    [branch] = trace(system(circle, x=(-1, 1), y=(-1, 1)), [(0.5, 0.5)]).branches
    assert branch.closed


def test_a_limit_ends_a_branch():
    [branch] = trace(system(circle, limits=lambda x, y: [x + y], **SQUARE), [(1, 0)], search=True).branches
    assert branch.length == pytest.approx(math.pi, rel=1e-9)
    assert np.abs(branch.points[[0, -1]].sum(axis=1)).max() < 1e-14


def test_folds_are_located_once_even_at_the_seed(build):
    curves = trace(build(circle, **SQUARE), [(1, 0)])
    assert folds(curves, "x") + folds(curves, "y") == pytest.approx([-1, 1, -1, 1], abs=1e-12)


def test_two_folds_within_one_step_are_both_found():
    curves = trace(system(lambda x, y: [y - x**3 + 3e-6 * x], **SQUARE), [(0.77, 0.4)])
    assert sorted(s.point["x"] for s in curves.special_points if s.variable == "y") == pytest.approx([-1e-3, 1e-3])


def test_a_constant_variable_has_no_folds(build):
    flat = build(lambda x, y, z: [x**2 + y**2 + z**2 - 1, (x**2 + y**2 + (z - 1) ** 2) - 1], **SQUARE, z=(-2, 2))
    curves = trace(flat, [(1, 0, 0.3)])
    assert curves.branches
    assert [s for s in curves.special_points if s.variable == "z"] == []


def test_redundant_equations_must_all_hold(build):
    twice = build(lambda x, y: [*circle(x, y), 3 * (x**2 + y**2) - 3, np.sin(x) ** 2 + np.cos(x) ** 2 - 1], **SQUARE)
    assert trace(twice, [(1, 1)]).branches[0].length == pytest.approx(2 * math.pi, rel=1e-9)
    assert not trace(build(lambda x, y: [*circle(x, y), x**2 + y**2 - 1.001], **SQUARE), [(1, 1)]).branches


def test_a_step_does_not_jump_to_a_close_branch():
    curves = trace(system(lambda x, y: [x * y - 1e-10], **SQUARE), [], search=True)
    assert curves.components == 2
    assert all(len(set(np.sign(branch["x"]))) == 1 for branch in curves.branches)


def test_a_crossing_is_passed_straight_through_and_listed_once():
    curves = trace(system(lambda x, y: [(x**2 + y**2) ** 2 - (x**2 - y**2)], **SQUARE), [], search=True)
    assert [branch.length for branch in curves.branches] == pytest.approx([5.244115108584239], rel=1e-8)
    [crossing] = [special.point for special in curves.special_points if special.kind == "crossing"]
    assert list(crossing.values.values()) == pytest.approx([0, 0], abs=1e-5)


def test_a_curve_that_leaves_a_domain_is_reported_as_stalled(build):
    curves = trace(build(lambda x, y: [y - (x + 1) ** 2.5], **SQUARE), [(1, 1)])
    [stall] = curves.stalls
    assert stall["x"] == pytest.approx(-1, abs=1e-5)


@pytest.mark.parametrize(
    "residuals", [lambda x, y: [(x - 0.3) ** 2 + (y + 0.2) ** 2 + 1 - 1], lambda x, y: [(x - y) ** 2 + 1 - 1, x]]
)
def test_an_isolated_solution_is_not_passed_off_as_a_curve(residuals):
    assert not trace(system(residuals, **SQUARE), [], search=True).branches


def test_solutions_that_fill_a_surface_are_degenerate():
    curves = trace(system(lambda x, y, z: [x + y * z, 2 * x + 2 * y * z], z=(-2, 2), **SQUARE), [], search=True)
    assert curves.degenerate
    assert not curves.branches
    assert curves.freedoms == 2


def test_multi_start_keeps_going_while_it_finds_more():
    crate = system(lambda x, y: [math.sin(x) * math.sin(y) - 0.5], x=(-3 * np.pi, 3 * np.pi), y=(-3 * np.pi, 3 * np.pi))
    curves = trace(crate, [], search=True)
    assert (len(curves.branches), curves.coverage) == (18, "unproved")


def test_too_many_points_are_refused():
    with pytest.raises(StudyError, match="100,000 points"):
        trace(system(lambda x, y: [y - np.sin(3000 * x)], **SQUARE), [(0, 0)])


def test_too_many_variables_are_refused():
    with pytest.raises(StudyError, match="101 variables"):
        system(lambda *x: x[1:], **{f"x{i}": (0, 1) for i in range(101)})


def test_progress_ends_at_one_and_cancelling_raises():
    control = Control()
    trace(system(circle, **SQUARE), [], search=True, control=control)
    assert control.progress == 1
    control.cancel()
    with pytest.raises(Cancelled):
        trace(system(circle, **SQUARE), [(1, 0)], control=control)


def test_another_thread_can_cancel_a_running_kernel():
    """It could not see the progress, nor cancel, if the kernel held the GIL."""
    control, ring = Control(), system(circle, **SQUARE)

    def cancel_once_under_way():
        while control.progress == 0:
            pass
        control.cancel()

    threading.Thread(target=cancel_once_under_way, daemon=True).start()
    with pytest.raises(Cancelled):
        trace(ring, np.ones((3_000_000, 2)), control=control)
    assert 0 < control.progress < 1


@pytest.mark.parametrize("gap", [1e-6, 1e-8])
def test_redundant_equations_do_not_jump_either(gap):
    curves = trace(system(lambda x, y: [x * y - gap, 2 * (x * y - gap)], **SQUARE), [], search=True)
    assert [len(set(np.sign(branch["x"]))) for branch in curves.branches] == [1, 1]


def test_redundant_equations_have_true_crossings_and_no_others():
    def kinds(curve):
        mixed = system(lambda x, y, z: [z * x, curve(x, y) * (2 + x), z, curve(x, y) + z * y], **SQUARE, z=(-1, 1))
        return [special.kind for special in trace(mixed, [], search=True).special_points if special.kind != "fold"]

    assert kinds(lambda x, y: (x**2 + y**2) ** 2 - (x**2 - y**2)) == ["crossing"]
    assert kinds(lambda x, y: x**2 + y**2 - 1) == []


def test_a_callback_does_not_creep_along_the_edge_of_a_domain():
    [branch] = trace(system(lambda x, y: [math.sqrt(x) - y], **SQUARE), [(1, 1)]).branches
    assert len(branch.points) < 1000
    assert branch["x"].min() < 1e-4


def test_sides_that_meet_at_corners_are_listed_once():
    curves = trace(system(lambda x, y: [abs(x) + abs(y) - 1], **SQUARE), [(0.5, 0.5), (1, 0), (0, 1)], search=True)
    assert sum(branch.length for branch in curves.branches) == pytest.approx(4 * math.sqrt(2), rel=1e-6)
